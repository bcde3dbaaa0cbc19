import { MathUtils } from 'three';
import type { schema } from '../../src/index.js';
import type { StackEditor } from '../stack/editor.js';
import { poll } from './poll.js';

const KEPT = 128;
/** Seconds. */
const NEAR = 0.02;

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
export class GizmoHistory {
  #readings: Reading[] = [];
  #isRecalling = false;
  readonly stop: () => void;

  /** A refusal, as for a modifier that was just removed, shows nothing. */
  constructor(editor: StackEditor, read: () => Promise<schema.Gizmo[]>) {
    this.stop = poll(editor, async () => {
      const gizmos = await read().catch(() => []);
      // A reply comes behind the pose of the tick that it shows.
      this.#keep({ time: editor.character.poses.newest?.time ?? 0, gizmos });
    });
  }

  /** For what the server has a history of: asks for a time, unless one near it has been read. */
  recall(time: number, read: () => Promise<schema.Gizmo[]>): void {
    if (this.#isRecalling || this.#readings.some((it) => Math.abs(it.time - time) < NEAR)) return;
    this.#isRecalling = true;
    void read()
      .catch(() => [])
      .then((gizmos) => {
        this.#keep({ time, gizmos });
        this.#isRecalling = false;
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

  #keep(reading: Reading): void {
    const others = this.#readings.filter(({ time }) => time !== reading.time).slice(-KEPT);
    this.#readings = [...others, reading].sort((a, b) => a.time - b.time);
  }
}
