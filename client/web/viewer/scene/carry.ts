// Dragging a whole character. Its root is its owner's to stream, so modifiers move its top bones.
import type { Vector3 } from 'three';
import type { CharacterEvent } from '../../src/index.js';
import { CARRIER_PREFIX } from '../stack/entries.js';
import { afterPosing } from '../stack/recipes.js';
import { type Drag, rounded, type Subject } from './drags.js';

const RETURN_SECONDS = 0.5;
/** The server lets go by itself this long after the last word from a tab that has died. */
const HOLD_SECONDS = 3;
const RENEWAL_MILLISECONDS = 200;
const MOST_TOP_BONES = 8;

let dragCount = 0;

export function dragCharacter({ editor, characterView }: Subject, from: Vector3): Drag {
  const index = afterPosing(editor.entries.value);
  const prefix = `${CARRIER_PREFIX}${editor.client.welcome?.member ?? 0}.${++dragCount}`;
  const carriers = characterView.character.rig.bones
    .filter(({ parent }) => parent < 0)
    .slice(0, MOST_TOP_BONES)
    .map(({ name: bone }, i) => ({ name: `${prefix}.${i}`, bone }));
  /** If this tab cannot, another removes a carrier that has switched itself off. */
  const fade = (duration: number, transition: string, ease: string) =>
    carriers.map(({ name }): CharacterEvent => {
      const shape = { duration, transition, ease, then_deactivate: true };
      return { tween: { modifier: name, field: 'influence', to: 0, ...shape } };
    });
  let [position, sent, sentAt, isSending] = [[0, 0, 0], '', 0, false];
  /** A carrier is put in afresh if the tab has been silent for so long that it was removed. */
  const hold = async () => {
    [sent, sentAt, isSending] = [position.join(), performance.now(), true];
    const events = carriers.map(({ name, bone }): CharacterEvent => {
      if (editor.entry(name))
        return { set: { modifier: name, settings: { position, influence: 1, active: true } } };
      const settings = { bone, position, position_mode: 'add', position_space: 'world' };
      return { insert: { modifier: { name, modify_bone: settings }, index } };
    });
    await editor.send(...events, ...fade(HOLD_SECONDS, 'expo', 'in'));
    isSending = false;
  };
  return {
    move(to) {
      position = rounded(to.sub(from).divide(characterView.skeleton.root.scale));
      const isDue = position.join() !== sent || performance.now() > sentAt + RENEWAL_MILLISECONDS;
      if (isDue && !isSending) void hold();
    },
    end() {
      if (!sent) return;
      void editor.send(...fade(RETURN_SECONDS, 'sine', 'in_out'));
      setTimeout(() => editor.removeCarriers(carriers), 1000 * RETURN_SECONDS);
    },
  };
}
