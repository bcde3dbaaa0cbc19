// The same rules as libsinew-client's playhead. It runs some lag behind the caller's clock, and
// steers toward nearly the worst lag that any recent pose needed so as not to be waited for.
import { clamp, Cursor, MARGIN } from './cursor.js';
import { invalid } from './error.js';

const WINDOWS = 32;
const WINDOW_SECONDS = 0.25;
const FIRST_DELAY = 0.1;
const LONGEST_DELAY = 60;
export const USUAL_MAX_DELAY = 0.5;

/** The extremes among the arrivals of one short stretch of time. */
interface LagWindow {
  start: number;
  quickest: number;
  need: number;
}

export interface PlayheadOptions {
  /** Seconds. Default: 0. */
  minDelay?: number;
  /** Seconds; keep it above the time between poses. Default: 0.5. */
  maxDelay?: number;
}

/** Seconds on a steady clock. */
export function steadySeconds(): number {
  return performance.now() / 1000;
}

/** Chooses the time to draw: as recent as it can be without running out of poses. */
export class Playhead {
  readonly minDelay: number;
  readonly maxDelay: number;
  readonly #cursor: Cursor;
  /** The newest first. */
  readonly #windows: LagWindow[] = [];
  #newest = -Infinity;

  constructor({ minDelay = 0, maxDelay = USUAL_MAX_DELAY }: PlayheadOptions = {}) {
    if (!(maxDelay > 0 && maxDelay <= LONGEST_DELAY)) {
      throw invalid('maxDelay', `must be above 0 and up to ${LONGEST_DELAY}, not ${maxDelay}`);
    }
    if (!(minDelay >= 0 && minDelay <= maxDelay)) {
      throw invalid('minDelay', `must be from 0 to maxDelay, ${maxDelay}, not ${minDelay}`);
    }
    this.minDelay = minDelay;
    this.maxDelay = maxDelay;
    this.#cursor = new Cursor(0.1, 0.5, maxDelay);
  }

  /** What the last advance gave. */
  get time(): number {
    return this.#cursor.time;
  }

  /** Seconds that a pose which came by the quickest way waits to be drawn. */
  get delay(): number {
    const { now, time } = this.#cursor;
    return now === undefined ? 0 : now - time - this.#quickestLag();
  }

  /** Seconds for which it has stood still, for want of poses. */
  get waited(): number {
    return this.#cursor.waited;
  }

  /** The earliest time that it may yet give. */
  get earliest(): number {
    return this.#cursor.earliest(this.#newest);
  }

  /** For a buffer that has a new newest pose. */
  observe(previous: number, time: number, arrival: number): void {
    const windows = this.#windows;
    if (windows.length === 0 || arrival >= windows[0].start + WINDOW_SECONDS) {
      windows.unshift({ start: arrival, quickest: Infinity, need: -Infinity });
      windows.length = Math.min(windows.length, WINDOWS);
    }
    const present = windows[0];
    present.quickest = Math.min(present.quickest, arrival - time);
    if (time - previous <= this.maxDelay) {
      present.need = Math.max(present.need, arrival - previous);
    }
    this.#newest = Math.max(this.#newest, time);
  }

  /**
   * The time at which to sample every buffer, and to put in a shot at what they show. Call it once
   * a frame. It gives 0 until there has been a pose, and never falls after that.
   */
  advance(now = steadySeconds()): number {
    if (this.#windows.length > 0) this.#cursor.advance(now, now - this.#wantedLag(), this.#newest);
    return this.time;
  }

  /** Of the last second only, so that it follows a new route or a sender that paused. */
  #quickestLag(): number {
    const recent = this.#windows.filter((it) => it.start >= this.#windows[0].start - 1);
    return Math.min(...recent.map((it) => it.quickest));
  }

  /** By the second worst window, so that one hiccup does not cost eight seconds of delay. */
  #wantedLag(): number {
    let worst = -Infinity;
    let second = -Infinity;
    for (const { need } of this.#windows) {
      second = Math.max(second, Math.min(worst, need));
      worst = Math.max(worst, need);
    }
    const quickest = this.#quickestLag();
    const delay = second > -Infinity ? MARGIN * (second - quickest) : FIRST_DELAY;
    return quickest + clamp(delay, this.minDelay, this.maxDelay);
  }
}
