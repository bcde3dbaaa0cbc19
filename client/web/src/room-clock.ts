import type { Pointer } from './wasm/calls.js';
import { make, module } from './wasm/module.js';

/** Estimates a room's time from pings. */
export class RoomClock {
  readonly #clock: Pointer;

  constructor(isLive: boolean, roomTime: number, now: number) {
    this.#clock = make(this, 'clockDestroy', (c) => c.clockCreate(isLive, roomTime, now));
  }

  get roundTrip(): number {
    return module().clockRoundTrip(this.#clock);
  }

  /** Gives the seconds to leave before the next ping. */
  hear(roomTime: number, askedAt: number, now: number): number {
    return module().clockHear(this.#clock, roomTime, askedAt, now);
  }

  read(now: number): number {
    return module().clockRead(this.#clock, now);
  }
}
