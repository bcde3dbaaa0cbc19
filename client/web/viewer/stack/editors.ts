// Gives the session the selected character's editor. An editor lasts as long as its character.
import { effect, signal, untracked } from '@preact/signals';
import type { Character, Client, schema } from '../../src/index.js';
import type { LevelEditor } from '../level/level-editor.js';
import type { Session } from '../session.js';
import { StackEditor } from './editor.js';
import { TuningStorage } from './storage.js';

/** The last to be selected, with its room's level. It can be saved after its character has gone. */
export const lastEdited = signal<{ editor: StackEditor; level?: LevelEditor } | undefined>(
  undefined,
);

/** Gives a function to call before the connection is closed. */
export function keepEditors(session: Session): () => void {
  const editors = new Map<Character, StackEditor>();
  const met = new WeakSet<Character>();
  const open = (client: Client, character: Character, { types }: schema.Description) => {
    const editor =
      editors.get(character) ??
      new StackEditor(client, character, session.mayEdit(character), types);
    editors.set(character, editor);
    return editor;
  };
  effect(() => {
    const [client, characters] = [session.client.value, session.characters.value];
    const [selected, description] = [session.selected.value, session.description.value];
    untracked(() => {
      for (const [character, editor] of editors) {
        if (!characters.includes(character) && editors.delete(character)) editor.close();
      }
      if (!client || !description) return;
      // Tuning is put back on every character that has some, selected or not.
      for (const character of characters.filter((it) => !met.has(it))) {
        met.add(character);
        if (new TuningStorage(client, character).readTuning()) open(client, character, description);
      }
      const editor = (session.editor.value = selected && open(client, selected, description));
      if (editor) lastEdited.value = { editor, level: session.level.value };
    });
  });
  return () => editors.forEach((editor) => editor.leave());
}
