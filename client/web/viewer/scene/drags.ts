// What dragging a handle does. Each drag changes the stack, so everyone in the room sees it.
import type { Vector3 } from 'three';
import { settingAt } from '../../src/index.js';
import { tell } from '../messages.js';
import type { StackEditor } from '../stack/editor.js';
import type { Entry } from '../stack/entries.js';
import type { CharacterView } from './character-view.js';

export interface Drag {
  /** To a point in the world. */
  move(to: Vector3): void;
  end(wasInterrupted: boolean): void;
}

export interface Subject {
  editor: StackEditor;
  characterView: CharacterView;
}

export function rounded(vector: Vector3): number[] {
  return vector.toArray().map((part) => Math.round(1e4 * part) / 1e4);
}

/** A target, a pole or a collider. One that is bound goes back to its variable afterwards. */
export function dragSetting({ editor, characterView }: Subject, entry: Entry, path: string): Drag {
  const modifier = entry.name;
  const isOffset = path.endsWith('.position_offset');
  const boneName = isOffset ? settingAt(entry.settings, path.replace(/\w+$/, 'bone')) : undefined;
  let point: number[] | undefined;
  return {
    move(to) {
      const bone = characterView.boneNamed(boneName);
      if (bone)
        to.sub(bone.place)
          .applyQuaternion(bone.turn.invert())
          .divide(characterView.skeleton.root.scale);
      point = rounded(to);
      editor.preview(modifier, path, point);
    },
    end(wasInterrupted) {
      editor.endPreviews(modifier, path);
      if (point && !wasInterrupted && !entry.bindings[path]) editor.set(modifier, path, point);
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
      editor.preview(entry.name, 'force_global', rounded(pull.multiplyScalar(gain)));
    },
    end() {
      editor.endPreviews(entry.name, 'force_global');
    },
  };
}
