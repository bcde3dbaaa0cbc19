import { invalid } from './error.js';
import { steadySeconds } from './time.js';
import type { Pointer } from './wasm/calls.js';
import { make, module } from './wasm/module.js';

export interface PlayheadOptions {
  /** Seconds. Default: 0. */
  minDelay?: number;
  /** Seconds; keep it above the time between poses. Default: 0.5. */
  maxDelay?: number;
}

/** For buffers. */
export let pointerOf: (playhead: Playhead) => Pointer;

/** Chooses the time to draw: as recent as it can be without running out of poses. */
export class Playhead {
  readonly minDelay: number;
  readonly maxDelay: number;
  readonly #playhead: Pointer;
  #time = 0;

  static {
    pointerOf = (playhead) => playhead.#playhead;
  }

  constructor({ minDelay = 0, maxDelay = 0.5 }: PlayheadOptions = {}) {
    // C would take 0 for its default.
    if (maxDelay === 0) throw invalid('maxDelay', 'must be above 0');
    this.#playhead = make(this, 'playheadDestroy', (c) => c.playheadCreate(minDelay, maxDelay));
    this.minDelay = minDelay;
    this.maxDelay = maxDelay;
  }

  /** What the last advance gave. */
  get time(): number {
    return this.#time;
  }

  /** Seconds that a pose which came by the quickest way waits to be drawn. */
  get delay(): number {
    return module().playheadDelay(this.#playhead);
  }

  /** Seconds for which it has stood still, for want of poses. */
  get waited(): number {
    return module().playheadWaited(this.#playhead);
  }

  /** The earliest time that it may yet give. */
  get earliest(): number {
    return module().playheadEarliest(this.#playhead);
  }

  /** For a buffer of your own that has a new newest pose. */
  observe(previous: number, time: number, arrival: number): void {
    module().playheadObserve(this.#playhead, previous, time, arrival);
  }

  /**
   * The time at which to sample every buffer, and to put in a shot at what they show. Call it once
   * a frame. It gives 0 until there has been a pose, and never falls after that.
   */
  advance(now = steadySeconds()): number {
    return (this.#time = module().playheadAdvance(this.#playhead, now));
  }
}
