// The same rules as libsinew-client's playhead. It runs some lag behind the caller's clock, and
// steers toward nearly the worst lag that any recent pose needed so as not to be waited for.
import { invalid } from './error.js';

const WINDOWS = 32;
const WINDOW_SECONDS = 0.25;
const FIRST_DELAY = 0.1;
const LONGEST_DELAY = 60;
const MARGIN = 1.25;
const MAX_SLEW = 0.1;
const STEER_SECONDS = 0.5;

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

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

/** Seconds on a steady clock. */
export function steadySeconds(): number {
  return performance.now() / 1000;
}

/** Chooses the time to draw: as recent as it can be without running out of poses. */
export class Playhead {
  readonly #minDelay: number;
  readonly #maxDelay: number;
  /** The newest first. */
  readonly #windows: LagWindow[] = [];
  #newest = -Infinity;
  #now: number | undefined;
  #time = 0;
  #waited = 0;

  constructor({ minDelay = 0, maxDelay = 0.5 }: PlayheadOptions = {}) {
    if (!(maxDelay > 0 && maxDelay <= LONGEST_DELAY)) {
      throw invalid('maxDelay', `must be above 0 and up to ${LONGEST_DELAY}, not ${maxDelay}`);
    }
    if (!(minDelay >= 0 && minDelay <= maxDelay)) {
      throw invalid('minDelay', `must be from 0 to maxDelay, ${maxDelay}, not ${minDelay}`);
    }
    this.#minDelay = minDelay;
    this.#maxDelay = maxDelay;
  }

  /** What the last advance gave. */
  get time(): number {
    return this.#time;
  }

  /** Seconds that a pose which came by the quickest way waits to be drawn. */
  get delay(): number {
    return this.#now === undefined ? 0 : this.#now - this.#time - this.#quickestLag();
  }

  /** Seconds for which it has stood still, for want of poses. */
  get waited(): number {
    return this.#waited;
  }

  /** The earliest time that it may yet give. */
  get earliest(): number {
    const beforeACut = this.#newest - 2 * this.#maxDelay;
    return this.#now === undefined ? beforeACut : Math.max(this.#time, beforeACut);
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
    if (time - previous <= this.#maxDelay) {
      present.need = Math.max(present.need, arrival - previous);
    }
    this.#newest = Math.max(this.#newest, time);
  }

  /**
   * The time at which to sample every buffer, and to put in a shot at what they show. Call it once
   * a frame. It gives 0 until there has been a pose, and never falls after that.
   */
  advance(now = steadySeconds()): number {
    if (this.#windows.length === 0 || !(now > (this.#now ?? -Infinity))) return this.#time;
    const goal = now - this.#wantedLag();
    const elapsed = now - (this.#now ?? now);
    const time = Math.min(elapsed > 0 ? this.#steer(goal, elapsed) : goal, this.#newest);
    this.#waited = time === this.#time ? this.#waited + elapsed : 0;
    this.#now = now;
    this.#time = time;
    return time;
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
    return quickest + clamp(delay, this.#minDelay, this.#maxDelay);
  }

  #steer(goal: number, elapsed: number): number {
    const coasting = this.#time + elapsed;
    const behind = goal - coasting;
    if (behind > this.#maxDelay) return goal;
    const slew = clamp(behind / Math.max(elapsed, STEER_SECONDS), -MAX_SLEW, MAX_SLEW);
    return coasting + elapsed * slew;
  }
}
