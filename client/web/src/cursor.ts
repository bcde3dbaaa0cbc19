// The same rules as libsinew-client's cursor and arrivals.

/** The worst lag that was seen is not the worst that will come. */
export const MARGIN = 1.25;

const ARRIVALS = 32;
/** So many of those are not covered, or one lost pose would set the delay. */
const UNCOVERED = 6;
/** A pose after a longer pause says nothing of the rate. */
const LONGEST_INTERVAL = 2;

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

/** A time to draw, which follows a goal smoothly. */
export class Cursor {
  now: number | undefined;
  time = 0;
  /** Seconds for which it has stood still, for want of poses. */
  waited = 0;

  constructor(
    readonly maxSlew: number,
    readonly steerSeconds: number,
    readonly maxDelay: number,
  ) {}

  /** It never passes newest, and cuts forward if it is over maxDelay behind its goal. */
  advance(now: number, goal: number, newest: number): void {
    if (!(now > (this.now ?? -Infinity))) return;
    const elapsed = now - (this.now ?? now);
    const time = Math.min(elapsed > 0 ? this.#steer(goal, elapsed) : goal, newest);
    this.waited = time === this.time ? this.waited + elapsed : 0;
    this.now = now;
    this.time = time;
  }

  /** The earliest time that it may yet give. */
  earliest(newest: number): number {
    const beforeACut = newest - 2 * this.maxDelay;
    return this.now === undefined ? beforeACut : Math.max(this.time, beforeACut);
  }

  #steer(goal: number, elapsed: number): number {
    const coasting = this.time + elapsed;
    const behind = goal - coasting;
    if (behind > this.maxDelay) return goal;
    const slew = behind / Math.max(elapsed, this.steerSeconds);
    return coasting + elapsed * clamp(slew, -this.maxSlew, this.maxSlew);
  }
}

/** How one character's poses have been coming, and so how far behind them it has to be drawn. */
export class Arrivals {
  /** The least of its recent poses' arrivals less their times. */
  quickest = 0;
  /** Seconds that it needs beyond that. */
  delay = 0;
  readonly #lags = new Float64Array(ARRIVALS).fill(Infinity);
  readonly #needs = new Float64Array(ARRIVALS).fill(-Infinity);
  readonly #sorted = new Float64Array(ARRIVALS);
  #count = 0;

  /** The newest pose was at previous, and is now at time. */
  note(previous: number, time: number, arrival: number): void {
    const place = this.#count++ % ARRIVALS;
    const need = time - previous <= LONGEST_INTERVAL ? arrival - previous : -Infinity;
    this.#lags[place] = arrival - time;
    this.#needs[place] = need;
    this.quickest = this.#lags.reduce((a, b) => Math.min(a, b));
    const rank = Math.min(Math.floor(this.#count / 3), UNCOVERED);
    this.#sorted.set(this.#needs);
    const usual = this.#sorted.sort()[ARRIVALS - 1 - rank];
    // Two long waits in a row are more likely a lower rate than two losses.
    const lately = Math.min(need, this.#needs[(place + ARRIVALS - 1) % ARRIVALS]);
    this.delay = MARGIN * Math.max(Math.max(usual, lately) - this.quickest, 0);
  }
}
