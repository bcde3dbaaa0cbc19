// Estimates a room's time from pings, by the same rules as libsinew-client.
import { clamp } from './cursor.js';

const QUICK_PINGS = 8;
const QUICK_PAUSE = 0.05;
const USUAL_PAUSE = 1;
const KEPT_TRIPS = 8;
const SLEW = 0.1;
const JUMP_SECONDS = 0.05;
/** The most by which two clocks' rates are taken to differ, as in NTP. */
const DRIFT = 500e-6;

export class RoomClock {
  readonly #isLive: boolean;
  readonly #trips: number[] = [];
  #heard: number;
  /** Bounds on the room's time less ours. */
  #least: number;
  #most = Infinity;
  #boundedAt: number;
  #offset: number;
  #setAt: number;

  constructor(isLive: boolean, roomTime: number, now: number) {
    this.#isLive = isLive;
    this.#heard = roomTime;
    // Behind by the welcome's journey, which is the side on which frames are not refused.
    this.#least = this.#offset = roomTime - now;
    this.#boundedAt = this.#setAt = now;
  }

  /** Seconds to leave before the next ping. */
  get pause(): number {
    return this.#isLive && this.#trips.length < QUICK_PINGS ? QUICK_PAUSE : USUAL_PAUSE;
  }

  get roundTrip(): number {
    return [...this.#trips].sort((a, b) => a - b).at(this.#trips.length >> 1) ?? 0;
  }

  /** The server read its clock between the asking and now, which bounds the offset both ways. */
  hear(roomTime: number, askedAt: number, now: number): void {
    this.read(now);
    if (this.#trips.push(now - askedAt) > KEPT_TRIPS) this.#trips.shift();
    this.#heard = roomTime;
    const drift = DRIFT * (now - this.#boundedAt);
    this.#boundedAt = now;
    this.#least = Math.max(this.#least - drift, roomTime - now);
    this.#most = Math.min(this.#most + drift, roomTime - askedAt);
    if (this.#least > this.#most) {
      // One of the clocks has stood still, as when a machine sleeps.
      this.#least = roomTime - now;
      this.#most = roomTime - askedAt;
    }
  }

  read(now: number): number {
    if (!this.#isLive) return this.#heard;
    const best = this.#trips.length > 0 ? (this.#least + this.#most) / 2 : this.#least;
    const gap = best - this.#offset;
    const reach = SLEW * (now - this.#setAt);
    this.#offset += gap > JUMP_SECONDS ? gap : clamp(gap, -reach, reach);
    this.#setAt = now;
    return now + this.#offset;
  }
}
