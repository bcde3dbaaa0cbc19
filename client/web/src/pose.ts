import type { SinewError } from './error.js';
import type { Json } from './settings.js';
import type { Notice } from './schema.js';

/** The numbers in a transform: translation, rotation (x, y, z, w) and scale. */
export const STRIDE = 10;
export const ROTATION = 3;
export const SCALE = 7;

export const IDENTITY: readonly number[] = [0, 0, 0, 0, 0, 0, 1, 1, 1, 1];

/** A character at one time. */
export interface Pose {
  character: number;
  tick: number;
  /** The room's, in seconds. */
  time: number;
  /** No path leads from a pose to one that differs in this. */
  jumpTick: number;
  /** The skeleton's transform in the world. */
  root: number[];
  /** A transform for each bone, in its parent's space unless the view asked for another. */
  transforms: Float32Array;
  /** Whose the transforms are. Absent: bones 0, 1, 2 and so on. */
  bones?: ArrayLike<number>;
  /** Absent if there would be nothing in it. */
  details?: PoseDetails;
}

export interface PoseDetails {
  notices: Notice[];
  /** For a watcher, those that the spawn shared. */
  variables: Record<string, Json>;
  skippedTicks: number;
  hash?: bigint;
  /** For a step, why the room changed the frame. */
  correction?: SinewError;
  /** Why the frame was left out of its step. The pose then has only its character. */
  refusal?: SinewError;
}

const SLAB_FLOATS = 16384;
const MOST_SPARES = 256;
let slab = new ArrayBuffer(0);
let slabUsed = SLAB_FLOATS;
/** By length. */
const spares = new Map<number, Float32Array[]>();

/** With any contents. Fresh memory costs more than decoding a pose, and a buffer of its own more still. */
export function allocateFloats(count: number): Float32Array {
  const spare = spares.get(count)?.pop();
  if (spare) return spare;
  if (count > SLAB_FLOATS / 2 || count === 0) return new Float32Array(count);
  if (slabUsed + count > SLAB_FLOATS) {
    slab = new ArrayBuffer(4 * SLAB_FLOATS);
    slabUsed = 0;
  }
  slabUsed += count;
  return new Float32Array(slab, 4 * (slabUsed - count), count);
}

export function recycleFloats(floats: Float32Array): void {
  const alike = spares.get(floats.length);
  if (!alike) spares.set(floats.length, [floats]);
  else if (alike.length < MOST_SPARES) alike.push(floats);
}
