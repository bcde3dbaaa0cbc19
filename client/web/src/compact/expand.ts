// From a frame's words to a pose.
import { allocateFloats, IDENTITY, type Pose, ROTATION, SCALE, STRIDE } from '../pose.js';
import { bitsOf, doubleOf, floatOf, squareAt } from './arithmetic.js';
import { damaged } from './bits.js';
import * as layout from './frame.js';

const LARGEST_TICK = 1e15;
const rootFloats = new Float32Array(STRIDE);

function isZero(words: Int32Array, at: number): boolean {
  return (words[at] | words[at + 1] | words[at + 2]) === 0;
}

/** Turns the rest rotation that is there by the stereographic projection in three words. */
function turn(out: Float32Array, to: number, words: Int32Array, at: number, steps: number): void {
  const square =
    words[at] * words[at] + words[at + 1] * words[at + 1] + words[at + 2] * words[at + 2];
  const x = words[at] * (2 * steps);
  const y = words[at + 1] * (2 * steps);
  const z = words[at + 2] * (2 * steps);
  const w = steps * steps - square;
  const scale = 1 / (steps * steps + square);
  const restX = out[to];
  const restY = out[to + 1];
  const restZ = out[to + 2];
  const restW = out[to + 3];
  out[to] = (restW * x + restX * w + (restY * z - restZ * y)) * scale;
  out[to + 1] = (restW * y + restY * w + (restZ * x - restX * z)) * scale;
  out[to + 2] = (restW * z + restZ * w + (restX * y - restY * x)) * scale;
  out[to + 3] = (restW * w - restX * x - (restY * y + restZ * z)) * scale;
}

function shift(out: Float32Array, to: number, word: number, steps: number, unit: number): void {
  out[to] += (word / steps) * unit;
  if (!Number.isFinite(out[to])) throw damaged('has a number that is not finite');
}

function addBits(out: Float32Array, to: number, words: Int32Array, at: number, count = 3): void {
  for (let i = 0; i < count; i++) {
    out[to + i] = floatOf(bitsOf(out[to + i]) + words[at + i]);
    if (!Number.isFinite(out[to + i])) throw damaged('has a number that is not finite');
  }
}

/** index counts the rotations, from the root's. */
function turnExactly(out: Float32Array, to: number, frame: layout.Frame, index: number): void {
  addBits(out, to, frame.words, layout.TURNS + 3 * index);
  addBits(out, to + 3, frame.words, frame.stream.exactWs + index, 1);
  if (Math.abs(squareAt(out, to) - 1) > 1e-5) throw damaged('has a rotation that is not unit');
}

function expandExactly(frame: layout.Frame, out: Float32Array): void {
  const { stream, words } = frame;
  stream.offsets.forEach((offset, i) => {
    addBits(out, offset, words, stream.moves + 3 * i);
    turnExactly(out, offset + ROTATION, frame, 1 + i);
    addBits(out, offset + SCALE, words, stream.scales + 3 * i);
  });
}

function expandGrid({ stream, words, level, extent }: layout.Frame, out: Float32Array): void {
  const { turnSteps, moveSteps } = stream.gridAt(level);
  const { bones, offsets, moves, scales } = stream;
  for (let i = 0, at = layout.TURNS + 3; at < moves; i++, at += 3) {
    if (!isZero(words, at)) turn(out, offsets[i] + ROTATION, words, at, turnSteps[bones[i]]);
  }
  for (let i = 0, at = moves; at < scales && at < extent; i++, at += 3) {
    for (let part = isZero(words, at) ? 3 : 0; part < 3; part++) {
      shift(out, offsets[i] + part, words[at + part], moveSteps[bones[i]], 1);
    }
  }
  for (let i = 0, at = scales; at < stream.exactWs && at < extent; i++, at += 3) {
    const unit = stream.table.units[bones[i]];
    for (let part = isZero(words, at) ? 3 : 0; part < 3; part++) {
      shift(out, offsets[i] + SCALE + part, words[at + part], turnSteps[bones[i]], unit);
    }
  }
}

function expandRoot(frame: layout.Frame): number[] {
  const { stream, words, level } = frame;
  for (let i = 0; i < STRIDE; i++) rootFloats[i] = IDENTITY[i];
  addBits(rootFloats, SCALE, words, layout.ROOT_SCALE);
  if (level === layout.EXACT) {
    turnExactly(rootFloats, ROTATION, frame, 0);
  } else if (!isZero(words, layout.TURNS)) {
    const steps = stream.gridAt(level).turnSteps[stream.table.root];
    turn(rootFloats, ROTATION, words, layout.TURNS, steps);
  }
  const root = IDENTITY.slice();
  for (let i = 0; i < ROTATION; i++) {
    const low = words[layout.PLACE_LOW + i];
    const high = words[layout.PLACE_HIGH + i];
    root[i] =
      level === layout.EXACT
        ? doubleOf(low, high)
        : (high * 2 ** 32 + low) / (4 / stream.precision);
    if (!Number.isFinite(root[i])) throw damaged('has a root that is not finite');
  }
  for (let i = ROTATION; i < STRIDE; i++) root[i] = rootFloats[i];
  return root;
}

function tickAt(words: Int32Array, at: number): number {
  const tick = words[at + 1] * 2 ** 32 + (words[at] >>> 0);
  if (words[at + 2] !== 0 || Math.abs(tick) > LARGEST_TICK) throw damaged('has a wrong tick');
  return tick;
}

export function expand(frame: layout.Frame, character: number): Pose {
  const { stream, words } = frame;
  const isTimed = words[layout.CLOCK + 2] === 1;
  const tick = isTimed ? 0 : tickAt(words, layout.CLOCK);
  const time = isTimed ? doubleOf(words[0], words[1]) : tick / stream.tickRate;
  if (!Number.isFinite(time)) throw damaged('has a time that is not finite');
  const transforms = allocateFloats(stream.rest.length);
  transforms.set(stream.rest);
  (frame.level === layout.EXACT ? expandExactly : expandGrid)(frame, transforms);
  return {
    character,
    tick,
    time,
    jumpTick: tickAt(words, layout.JUMP),
    root: expandRoot(frame),
    transforms,
    bones: stream.isPartial ? stream.bones : undefined,
    details: undefined,
  };
}
