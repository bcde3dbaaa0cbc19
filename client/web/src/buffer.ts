import { Arrivals, clamp, Cursor } from './cursor.js';
import { invalid } from './error.js';
import { type Playhead, steadySeconds, USUAL_MAX_DELAY } from './playhead.js';
import { mixTransform, type Pose, STRIDE } from './pose.js';

export interface BufferOptions {
  /** Poses kept: 4 to 4096. Default: 32. */
  capacity?: number;
  /** Seconds that a pose may stand in for missing ones. May be Infinity. Default: 1. */
  maxHold?: number;
}

/** One character's recent poses, which may come late, out of order, twice or never. */
export class PoseBuffer {
  readonly #playhead: Playhead | undefined;
  readonly #capacity: number;
  readonly #maxHold: number;
  /** By rising time. */
  readonly #poses: Pose[] = [];
  readonly #arrivals = new Arrivals();
  readonly #cursor: Cursor;
  #blended = new Float32Array(0);

  /** Without a playhead, the caller chooses its own times. */
  constructor(playhead?: Playhead, { capacity = 32, maxHold = 1 }: BufferOptions = {}) {
    if (!(capacity >= 4 && capacity <= 4096)) {
      throw invalid('capacity', `must be from 4 to 4096, not ${capacity}`);
    }
    if (!(maxHold > 0)) throw invalid('maxHold', `must be above 0, not ${maxHold}`);
    this.#playhead = playhead;
    this.#capacity = capacity;
    this.#maxHold = maxHold;
    // Quicker than a playhead, since it has each lost pose to make up for.
    this.#cursor = new Cursor(0.2, 0.25, playhead?.maxDelay ?? USUAL_MAX_DELAY);
  }

  /** At the last draw: seconds that a pose which came by the quickest way waits to be drawn. */
  get delay(): number {
    const { now, time } = this.#cursor;
    return now === undefined ? 0 : now - time - this.#arrivals.quickest;
  }

  get newest(): Pose | undefined {
    return this.#poses.at(-1);
  }

  /** Keeps the pose itself, so do not change it afterwards. Gives the one that made room for it. */
  push(pose: Pose, arrival = steadySeconds()): Pose | undefined {
    if (!Number.isFinite(pose.time)) throw invalid('time', `must be finite, not ${pose.time}`);
    const poses = this.#poses;
    const place = this.#countUntil(pose.time);
    const previous = place > 0 ? poses[place - 1].time : -Infinity;
    if (previous === pose.time) {
      // A character's rest pose has the time of its first frame.
      return poses.splice(place - 1, 1, pose)[0];
    }
    if (place === poses.length) {
      this.#playhead?.observe(previous, pose.time, arrival);
      this.#arrivals.note(previous, pose.time, arrival);
      poses.push(pose);
    } else {
      poses.splice(place, 0, pose);
    }
    return poses.length > this.#capacity ? this.#dropLeastMissed() : undefined;
  }

  /**
   * The pose at a time, good until the next sample. It never guesses: past the newest pose, and on
   * the way to a teleport, it gives the pose before, whose time is the one for a shot. There is none
   * before the oldest pose, or once a hold has lasted maxHold.
   */
  sample(time: number): Pose | undefined {
    return this.#sample(time, this.#playhead?.waited ?? 0);
  }

  /**
   * The same at a time of its own, which is as recent as this character's poses allow, whatever the
   * others' do. Call it once a frame. The result's time is the one for a shot at this character.
   */
  draw(now = steadySeconds()): Pose | undefined {
    const { newest } = this;
    if (!newest) return undefined;
    const cursor = this.#cursor;
    const oldest = this.#poses[0].time;
    const delay = clamp(this.#arrivals.delay, this.#playhead?.minDelay ?? 0, cursor.maxDelay);
    cursor.advance(now, Math.max(now - this.#arrivals.quickest - delay, oldest), newest.time);
    return this.#sample(Math.max(cursor.time, oldest), cursor.waited);
  }

  #sample(time: number, waited: number): Pose | undefined {
    const place = this.#countUntil(time);
    if (place === 0) return undefined;
    const before = this.#poses[place - 1];
    const after = this.#poses.at(place);
    if (after && this.#hasPath(before, after)) {
      return time > before.time ? this.#blend(before, after, time) : before;
    }
    const held = time - before.time + waited;
    return held > this.#maxHold ? undefined : before;
  }

  #hasPath(before: Pose, after: Pose): boolean {
    return (
      after.jumpTick === before.jumpTick &&
      after.time - before.time <= this.#maxHold &&
      after.transforms.length === before.transforms.length
    );
  }

  #blend(before: Pose, after: Pose, time: number): Pose {
    const share = (time - before.time) / (after.time - before.time);
    if (this.#blended.length !== before.transforms.length) {
      this.#blended = new Float32Array(before.transforms.length);
    }
    const transforms = this.#blended;
    const root = before.root.slice();
    transforms.set(before.transforms);
    mixTransform(root, after.root, 0, share);
    for (let at = 0; at < transforms.length; at += STRIDE) {
      mixTransform(transforms, after.transforms, at, share);
    }
    return { ...before, time, root, transforms };
  }

  #countUntil(time: number): number {
    let count = this.#poses.length;
    while (count > 0 && !(this.#poses[count - 1].time <= time)) count--;
    return count;
  }

  /** The oldest; or, while the first two are being drawn, the one that leaves the shortest gap. */
  #dropLeastMissed(): Pose | undefined {
    const poses = this.#poses;
    const earliest =
      this.#cursor.now === undefined
        ? (this.#playhead?.earliest ?? Infinity)
        : this.#cursor.earliest(poses[poses.length - 1].time);
    if (poses[1].time <= earliest) return poses.shift();
    const gap = (index: number) => poses[index + 1].time - poses[index - 1].time;
    let best = 2;
    for (let i = best + 1; i + 1 < poses.length; i++) {
      if (gap(i) < gap(best)) best = i;
    }
    return poses.splice(best, 1)[0];
  }
}
