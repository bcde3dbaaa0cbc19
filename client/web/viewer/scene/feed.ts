import { MathUtils } from 'three';
import type { schema } from '../../src/index.js';
import type { StackEditor } from '../stack/editor.js';
import { poll } from './poll.js';

const KEPT = 128;

interface Reading {
  /** The room's time that it shows. */
  time: number;
  gizmos: schema.Gizmo[];
}

function mix(before: schema.Gizmo, after: schema.Gizmo, share: number): schema.Gizmo {
  const between = (from: number[], to: number[]) =>
    from.map((part, i) => MathUtils.lerp(part, to[i], share));
  return {
    ...after,
    start: between(before.start, after.start),
    end: between(before.end, after.end),
  };
}

/** Gizmos show the newest tick. This keeps a run of them, to match the pose that is drawn. */
export class Feed {
  #readings: Reading[] = [];
  readonly stop: () => void;

  /** A refusal, as for a modifier that was just removed, shows nothing. */
  constructor(editor: StackEditor, read: () => Promise<schema.Gizmo[]>) {
    this.stop = poll(editor, async () => {
      const gizmos = await read().catch(() => []);
      // A reply comes behind the pose of the tick that it shows.
      const time = editor.character.poses.newest?.time ?? 0;
      const earlier = this.#readings.filter((reading) => reading.time < time);
      this.#readings = [...earlier.slice(-KEPT), { time, gizmos }];
    });
  }

  sample(time: number): schema.Gizmo[] {
    const next = this.#readings.findIndex((reading) => reading.time >= time);
    if (next <= 0) return this.#readings.at(next)?.gizmos ?? [];
    const [before, after] = this.#readings.slice(next - 1);
    if (before.gizmos.length !== after.gizmos.length) return after.gizmos;
    const share = MathUtils.inverseLerp(before.time, after.time, time);
    return after.gizmos.map((gizmo, i) => mix(before.gizmos[i], gizmo, share));
  }
}
