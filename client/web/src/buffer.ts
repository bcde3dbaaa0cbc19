import { invalid } from './error.js';
import { type Playhead, pointerOf } from './playhead.js';
import type { Pose } from './pose.js';
import { steadySeconds } from './time.js';
import type { Pointer } from './wasm/calls.js';
import { make, module, throwIfFailed, unsigned } from './wasm/module.js';
import { mix } from './wasm/poses.js';

export interface BufferOptions {
  /** Poses kept: 4 to 4096. Default: 32. */
  capacity?: number;
  /** Seconds that a pose may stand in for missing ones. May be Infinity. Default: 1. */
  maxHold?: number;
}

/** One character's recent poses, which may come late, out of order, twice or never. */
export class PoseBuffer {
  /** C's buffer has only the poses' times. It points to the playhead, which must so be kept. */
  readonly #times: { buffer: Pointer; playhead?: Playhead };
  readonly #capacity: number;
  readonly #poses = new Map<number, Pose>();
  #newest: Pose | undefined;
  #blended: Float32Array | undefined;

  /** Without a playhead, the caller chooses its own times. */
  constructor(playhead?: Playhead, { capacity = 32, maxHold = 1 }: BufferOptions = {}) {
    // C would take 0 for its default.
    if (!capacity || !maxHold) throw invalid(capacity ? 'maxHold' : 'capacity', 'must be above 0');
    const buffer = make(this, 'bufferDestroy', (c) =>
      c.bufferCreate(playhead ? pointerOf(playhead) : 0, unsigned('capacity', capacity), maxHold),
    );
    this.#times = { buffer, playhead };
    this.#capacity = capacity;
  }

  /** At the last draw: seconds that a pose which came by the quickest way waits to be drawn. */
  get delay(): number {
    return module().bufferDelay(this.#times.buffer);
  }

  get newest(): Pose | undefined {
    return this.#newest;
  }

  /** Keeps the pose itself, so do not change it afterwards. Gives the one that made room for it. */
  push(pose: Pose, arrival = steadySeconds()): Pose | undefined {
    const { time, jumpTick } = pose;
    const poses = this.#poses;
    const droppedAt = module().bufferPush(this.#times.buffer, time, jumpTick, arrival);
    throwIfFailed();
    // A character's rest pose has the time of its first frame.
    const replaced = poses.get(time);
    poses.set(time, pose);
    if (time >= (this.#newest?.time ?? time)) this.#newest = pose;
    if (poses.size <= this.#capacity) return replaced;
    const dropped = poses.get(droppedAt);
    poses.delete(droppedAt);
    return dropped;
  }

  /**
   * The pose at a time, good until the next sample. It never guesses: past the newest pose, and on
   * the way to a teleport, it gives the pose before, whose time is the one for a shot. There is none
   * before the oldest pose, or once a hold has lasted maxHold.
   */
  sample(time: number): Pose | undefined {
    return this.#poseAt(module().bufferSample(this.#times.buffer, time));
  }

  /**
   * The same at a time of its own, which is as recent as this character's poses allow, whatever the
   * others' do. Call it once a frame. The result's time is the one for a shot at this character.
   */
  draw(now = steadySeconds()): Pose | undefined {
    return this.#poseAt(module().bufferDraw(this.#times.buffer, now));
  }

  #poseAt(time: number): Pose | undefined {
    if (Number.isNaN(time)) return undefined;
    const near = (isAfter: boolean) =>
      this.#poses.get(module().bufferTimeNear(this.#times.buffer, time, isAfter));
    const before = near(false);
    if (!before || before.time === time) return before;
    const after = near(true);
    // A new subscription may bring other bones.
    if (after?.transforms.length !== before.transforms.length) return before;
    const share = (time - before.time) / (after.time - before.time);
    const { root, transforms } = mix(before, after, share, this.#blended);
    this.#blended = transforms;
    return { ...before, time, root, transforms };
  }
}
