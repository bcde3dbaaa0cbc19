// Gives the session the selected character's editor. An editor lasts as long as its character.
import { effect, untracked } from '@preact/signals';
import type { Character, Client } from '../../src/index.js';
import type { Session } from '../session.js';
import { StackEditor } from './editor.js';
import { TuningStorage } from './storage.js';

/** Gives a function to call before the connection is closed. */
export function keepEditors(session: Session): () => void {
  const editors = new Map<Character, StackEditor>();
  const met = new WeakSet<Character>();
  const open = (client: Client, character: Character) => {
    const editor =
      editors.get(character) ?? new StackEditor(client, character, session.mayEdit(character));
    editors.set(character, editor);
    return editor;
  };
  effect(() => {
    const [client, characters] = [session.client.value, session.characters.value];
    const selected = session.selected.value;
    untracked(() => {
      for (const [character, editor] of editors) {
        if (!characters.includes(character) && editors.delete(character)) editor.close();
      }
      // Tuning is put back on every character that has some, selected or not.
      for (const character of characters.filter((it) => !met.has(it))) {
        met.add(character);
        if (client && new TuningStorage(client, character).readTuning()) open(client, character);
      }
      session.editor.value = client && selected && open(client, selected);
    });
  });
  return () => editors.forEach((editor) => editor.leave());
}
