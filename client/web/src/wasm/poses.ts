// Poses on their way to and from C, through its two web_pose structs.
import { invalid } from '../error.js';
import { allocateFloats, type Pose, STRIDE } from '../pose.js';
import { heap, module } from './module.js';

const MOST_BONES = 4096;
/** Offsets in a web_pose, in doubles. */
const TICK = 0;
const TIME = 1;
const JUMP_TICK = 2;
const ROOT = 3;
const BONES = ROOT + STRIDE;

const starts: number[] = [];

/** In doubles. */
function startOf(slot: number): number {
  return (starts[slot] ??= module().poseAddress(slot) / 8);
}

/** Gives the number of bones. */
export function writePose(
  root: ArrayLike<number>,
  transforms: ArrayLike<number>,
  slot = 0,
): number {
  const count = transforms.length / STRIDE;
  if (root.length !== STRIDE) {
    throw invalid('root', 'must be a list of ten numbers: a translation, a rotation and a scale');
  }
  if (!Number.isInteger(count) || count > MOST_BONES) {
    const reason = `must have ten numbers for each of up to ${MOST_BONES} bones`;
    throw invalid('transforms', `${reason}, not ${transforms.length}`);
  }
  const start = startOf(slot);
  const { doubles, floats } = heap();
  for (let i = 0; i < STRIDE; i++) doubles[start + ROOT + i] = root[i];
  floats.set(transforms, 2 * (start + BONES));
  return count;
}

export function writeClock(tick: number, time: number, jumpTick: number): void {
  const start = startOf(0);
  const { doubles } = heap();
  doubles[start + TICK] = tick;
  doubles[start + TIME] = time;
  doubles[start + JUMP_TICK] = jumpTick;
}

function readRoot(): number[] {
  const at = startOf(0) + ROOT;
  const { doubles: d } = heap();
  // prettier-ignore
  return [d[at], d[at + 1], d[at + 2], d[at + 3], d[at + 4], d[at + 5], d[at + 6], d[at + 7], d[at + 8], d[at + 9]];
}

/** Uses that array again if it has the right length. */
export function readTransforms(count: number, spare?: Float32Array): Float32Array {
  const at = 2 * (startOf(0) + BONES);
  const transforms = spare?.length === count * STRIDE ? spare : allocateFloats(count * STRIDE);
  transforms.set(heap().floats.subarray(at, at + count * STRIDE));
  return transforms;
}

/** Likewise for the list of the bones that a pose has. */
export function readIndices(count: number, spare?: Int32Array): Int32Array {
  const at = 2 * (startOf(0) + BONES) + MOST_BONES * STRIDE;
  const indices = spare?.length === count ? spare : new Int32Array(count);
  indices.set(heap().words.subarray(at, at + count));
  return indices;
}

export function readPose(character: number, count: number, spare?: Float32Array): Pose {
  const start = startOf(0);
  const { doubles } = heap();
  return {
    character,
    tick: doubles[start + TICK],
    time: doubles[start + TIME],
    jumpTick: doubles[start + JUMP_TICK],
    root: readRoot(),
    transforms: readTransforms(count, spare),
    bones: undefined,
    details: undefined,
  };
}

/** For what C has written over the poses. */
export function readBytes(size: number): Uint8Array {
  return heap().bytes.slice(8 * startOf(0), 8 * startOf(0) + size);
}

interface Mixable {
  root: ArrayLike<number>;
  transforms: ArrayLike<number>;
}

/** A share of the way from one to the other. */
export function mix(from: Mixable, to: Mixable, share: number, spare?: Float32Array) {
  const count = writePose(from.root, from.transforms);
  writePose(to.root, to.transforms, 1);
  module().mix(count, share);
  return { root: readRoot(), transforms: readTransforms(count, spare) };
}
