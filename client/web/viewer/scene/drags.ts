// What dragging does. Each drag is made of edits to the stack, so everyone in the room sees it.
import type { Vector3 } from 'three';
import { settingAt } from '../../src/settings.js';
import { tell } from '../messages.js';
import type { StackEditor } from '../stack/editor.js';
import type { Entry } from '../stack/entries.js';
import type { CharacterView } from './character-view.js';

const RETURN_SECONDS = 0.5;
const MOST_TOP_BONES = 8;

export interface Drag {
  /** To a point in the world. */
  move(to: Vector3): void;
  end(): void;
}

export interface Subject {
  editor: StackEditor;
  characterView: CharacterView;
}

function rounded(vector: Vector3): number[] {
  return vector.toArray().map((part) => Math.round(1e4 * part) / 1e4);
}

/** A target, a pole or a collider. One that is bound is only borrowed from its variable. */
export function dragSetting({ editor, characterView }: Subject, entry: Entry, path: string): Drag {
  const modifier = entry.name;
  const variable = entry.bindings.get(path);
  const isOffset = path.endsWith('.position_offset');
  const boneName = isOffset ? settingAt(entry.settings, path.replace(/\w+$/, 'bone')) : undefined;
  if (variable) editor.send({ bind: { modifier, field: path } });
  return {
    move(to) {
      const bone = characterView.boneNamed(boneName);
      if (bone)
        to.sub(bone.place)
          .applyQuaternion(bone.turn.invert())
          .divide(characterView.skeleton.root.scale);
      editor.set(modifier, path, rounded(to));
    },
    end() {
      if (!variable) return;
      editor.set(modifier, path, settingAt(entry.settings, path) ?? null);
      editor.send({ bind: { modifier, field: path, variable } });
    },
  };
}

/** Where a jiggle bone's handle would be if it were at rest, and the point that it swings about. */
export interface Anchor {
  handle: Vector3;
  pivot?: Vector3;
}

/**
 * Holds a jiggle bone with the steady force that its spring balances at the pointer. A force that
 * chased the handle instead would shake, since it acts a round trip late.
 */
export function dragJiggle(
  { editor, characterView }: Subject,
  entry: Entry,
  anchor: () => Anchor,
): Drag {
  let gain = 0;
  const read = async (key: string) => Number(await editor.read(entry.name, `properties.${key}`));
  Promise.all([read('spring_freq'), read('force_scale')]).then(([hertz, scale]) => {
    gain = scale > 0 ? (2 * Math.PI * Math.max(hertz, 1)) ** 2 / scale : 0;
  }, tell);
  return {
    move(to) {
      const { handle, pivot } = anchor();
      const pull = to.clone().sub(handle).divide(characterView.skeleton.root.scale);
      if (pivot) {
        const [rest, goal] = [handle.clone().sub(pivot), to.clone().sub(pivot)];
        const degrees = (rest.angleTo(goal) * 180) / Math.PI;
        pull.copy(rest.cross(goal).cross(goal)).setLength(degrees);
      }
      editor.set(entry.name, 'force_global', rounded(pull.multiplyScalar(gain)));
    },
    end() {
      editor.set(entry.name, 'force_global', entry.settings.force_global ?? null);
    },
  };
}

/** Its root is its owner's to stream, so it is carried by its top bones, and then eased back. */
export function dragCharacter({ editor, characterView }: Subject, from: Vector3): Drag {
  const index = editor.entries.value.map(({ type }) => type).lastIndexOf('retarget') + 1;
  const carriers = characterView.character.rig.bones
    .filter(({ parent }) => parent < 0)
    .slice(0, MOST_TOP_BONES)
    .map(({ name: bone }) => {
      const settings = { bone, position_mode: 'add', position_space: 'world' };
      return editor.add('carry', 'modify_bone', settings, index);
    });
  return {
    move(to) {
      const offset = rounded(to.sub(from).divide(characterView.skeleton.root.scale));
      for (const modifier of carriers) editor.set(modifier, 'position', offset);
    },
    end() {
      for (const modifier of carriers) {
        const fade = { to: 0, duration: RETURN_SECONDS, transition: 'sine', ease: 'in_out' };
        editor.send({ tween: { modifier, field: 'influence', ...fade } });
        setTimeout(() => editor.remove(modifier), 1000 * RETURN_SECONDS);
      }
    },
  };
}
