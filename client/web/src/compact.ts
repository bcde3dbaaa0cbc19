// Compact poses, as sinew/compact.h has them.
import { invalid } from './error.js';
import { IDENTITY, type Pose } from './pose.js';
import { type Rig, RigSchema } from './schema.js';
import type { Pointer } from './wasm/calls.js';
import { call, collect, make, module, own, putBytes, putMessage, unsigned } from './wasm/module.js';
import { readBytes, readIndices, readPose, writeClock, writePose } from './wasm/poses.js';

/** Receipts for a receiver that has nothing, and for one that has missed nothing. */
export const WHOLE = 0;
export const IN_STEP = 1;

/** A whole pose in local space. One without a tick goes by its time. */
export interface CompactInput {
  tick?: number;
  time?: number;
  jumpTick?: number;
  root: ArrayLike<number>;
  transforms: ArrayLike<number>;
}

export interface EncoderOptions {
  /** Metres in the world. Default: a millimetre. */
  precision?: number;
  /** Default: 60. */
  tickRate?: number;
  /** The bones to carry. Default: all. */
  bones?: readonly number[];
  /** Earlier frames to keep, for deltas. Default: 2, which suits a reliable transport. */
  history?: number;
}

let pointerOf: (table: CompactTable) => Pointer;

/**
 * How much of the body each bone moves, which all compact streams of a rig share. Its arrays go by
 * bone, with one more place at the end for the character's root.
 */
export class CompactTable {
  readonly root: number;
  readonly order: number[];
  readonly parents: number[];
  readonly rest: Float32Array;
  readonly fingerprint: number;
  readonly #table: Pointer;

  static {
    pointerOf = (table) => table.#table;
  }

  constructor(rig: Rig) {
    const { value, given } = collect((c) => c.tableCreate(...putMessage(RigSchema, rig)));
    this.#table = own(this, 'tableDestroy', value);
    this.root = rig.bones.length;
    this.order = [...new Int32Array(given[1].buffer)];
    this.parents = rig.bones.map(({ parent }) => (parent < 0 ? this.root : parent));
    this.rest = Float32Array.from([...new Float32Array(given[0].buffer), ...IDENTITY]);
    this.fingerprint = module().tableFingerprint(value);
  }

  get units(): Float64Array {
    return this.#weights(0);
  }

  get turnWeights(): Float64Array {
    return this.#weights(1);
  }

  get moveWeights(): Float64Array {
    return this.#weights(2);
  }

  #weights(which: number): Float64Array {
    const weights = new Float64Array(this.root + 1);
    [...this.order, this.root].forEach((bone, place) => {
      weights[bone] = module().tableWeight(this.#table, place, which);
    });
    return weights;
  }
}

/** Writes one character's poses or frames as compact ones. */
export class CompactEncoder {
  readonly #encoder: Pointer;
  readonly #boneCount: number;

  constructor(table: CompactTable, options: EncoderOptions = {}) {
    const { precision = 0.001, tickRate = 60, bones, history = 2 } = options;
    const list = bones && new Uint8Array(Int32Array.from(bones).buffer);
    const counts = [unsigned('tickRate', tickRate), unsigned('history', history)] as const;
    this.#encoder = make(this, 'encoderDestroy', (c) =>
      c.encoderCreate(
        pointerOf(table),
        precision,
        ...counts,
        putBytes(list)[0],
        bones?.length ?? 0,
      ),
    );
    this.#boneCount = table.root;
  }

  /** Quantises the stream's next pose. */
  push({ tick, time = 0, jumpTick = 0, root, transforms }: CompactInput): void {
    const count = writePose(root, transforms);
    if (count !== this.#boneCount) {
      throw invalid('transforms', `must be of ${this.#boneCount} bones, not ${count}`);
    }
    if (!Number.isInteger(tick ?? 0)) throw invalid('tick', `must be whole, not ${tick}`);
    writeClock(tick ?? 0, time, jumpTick);
    call((c) => c.encoderPush(this.#encoder, count, tick !== undefined));
  }

  /** The newest pose, as a delta from those that the receipt names; or whole, if they are gone. */
  write(receipt = IN_STEP): Uint8Array {
    return readBytes(call((c) => c.encoderWrite(this.#encoder, receipt)));
  }
}

/** Reads one character's compact poses, which may come late, twice or not at all. */
export class CompactDecoder {
  readonly #decoder: Pointer;

  /** history is how many frames to keep: as many as the encoder does. */
  constructor(
    readonly table: CompactTable,
    history = 2,
  ) {
    this.#decoder = make(this, 'decoderDestroy', (c) =>
      c.decoderCreate(pointerOf(table), unsigned('history', history)),
    );
  }

  /** What to tell an encoder at the far end of an unreliable transport. */
  get receipt(): number {
    return module().decoderReceipt(this.#decoder);
  }

  /** Throws a SinewError, and changes nothing, if the bytes are damaged or do not follow on. */
  read(bytes: Uint8Array, character = 0): Pose {
    const all = this.table.root;
    const count = call((c) => c.decoderRead(this.#decoder, putBytes(bytes)[0], bytes.length, all));
    const pose = readPose(character, count);
    if (count < all) pose.bones = [...readIndices(count)];
    return pose;
  }
}
