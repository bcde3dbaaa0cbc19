// Undo and redo. All that one drag or one held key does to a setting is one step.
import { signal } from '@preact/signals';
import type { HitboxFile } from '../../src/index.js';
import { type Change, combined } from './changes.js';

const MOST_STEPS = 500;

export interface Step {
  forward: Change[];
  back: Change[];
  hitboxes?: { forward: HitboxFile[]; back: HitboxFile[] };
}

export interface Steps {
  done: Step[];
  undone: Step[];
}

let gesture = 0;
addEventListener('pointerdown', () => gesture++, { capture: true });
addEventListener('keydown', ({ repeat }) => (gesture += Number(!repeat)), { capture: true });
addEventListener('change', () => gesture++);

export class History {
  readonly steps;
  /** What the newest step changed, and in which gesture. */
  #open: string | undefined;

  constructor(steps: Steps) {
    this.steps = signal(steps);
  }

  /** Steps of one gesture are joined if they have the same subject, and that is not empty. */
  add(step: Step, subject: string): void {
    const done = [...this.steps.value.done];
    const open = subject && `${gesture} ${subject}`;
    const last = open && open === this.#open ? done.pop() : undefined;
    done.push({
      ...step,
      forward: combined(last?.forward ?? [], step.forward),
      back: combined(step.back, last?.back ?? []),
    });
    this.#open = open;
    this.steps.value = { done: done.slice(-MOST_STEPS), undone: [] };
  }

  /** These two give the step to take. */
  undo(): Step | undefined {
    const { done, undone } = this.steps.value;
    this.#open = undefined;
    this.steps.value = { done: done.slice(0, -1), undone: [...undone, ...done.slice(-1)] };
    return done.at(-1);
  }

  redo(): Step | undefined {
    const { done, undone } = this.steps.value;
    this.steps.value = { done: [...done, ...undone.slice(-1)], undone: undone.slice(0, -1) };
    return undone.at(-1);
  }
}
