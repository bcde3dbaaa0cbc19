import { MathUtils } from 'three';
import type { schema } from '../../src/index.js';

const KEPT = 128;
const MOST_IN_FLIGHT = 8;

export interface Reading {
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

/** Gizmos are asked for, and show the newest tick. This holds them back to match the drawn pose. */
export class Feed {
  #readings: Reading[] = [];
  #inFlight = 0;

  /** Call it once a frame. A refusal, as for a modifier that was just removed, shows nothing. */
  sample(time: number, read: () => Promise<Reading>): schema.Gizmo[] {
    if (this.#inFlight < MOST_IN_FLIGHT) void this.#ask(read);
    const next = this.#readings.findIndex((reading) => reading.time >= time);
    if (next <= 0) return this.#readings.at(next)?.gizmos ?? [];
    const [before, after] = this.#readings.slice(next - 1);
    if (before.gizmos.length !== after.gizmos.length) return after.gizmos;
    const share = MathUtils.inverseLerp(before.time, after.time, time);
    return after.gizmos.map((gizmo, i) => mix(before.gizmos[i], gizmo, share));
  }

  async #ask(read: () => Promise<Reading>): Promise<void> {
    this.#inFlight++;
    try {
      const reading = await read();
      const earlier = this.#readings.filter(({ time }) => time < reading.time);
      this.#readings = [...earlier.slice(-KEPT), reading];
    } catch {
      this.#readings = [];
    }
    this.#inFlight--;
  }
}
