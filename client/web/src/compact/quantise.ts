// From a pose to a frame's words, on the coarsest grid that keeps every joint within the precision.
import { ROTATION, SCALE, STRIDE } from '../pose.js';
import { bitsOf, round, squareAt, wordsOf } from './arithmetic.js';
import { expand } from './expand.js';
import * as layout from './frame.js';
import type { CompactTable } from './table.js';

const MOST_TRIES = 6;
const MATRIX = 12;

/** A whole pose in local space. One without a tick goes by its time. */
export interface CompactInput {
  tick?: number;
  time?: number;
  jumpTick?: number;
  root: ArrayLike<number>;
  transforms: ArrayLike<number>;
}

/** The bones and then the root, as the table has them. Only the root's place is no float. */
function gather({ root, transforms }: CompactInput): Float64Array {
  const all = new Float64Array(transforms.length + STRIDE);
  all.set(transforms);
  all.set(root, transforms.length);
  const isPlace = (i: number) => i >= transforms.length && i < transforms.length + ROTATION;
  return all.map((value, i) => (isPlace(i) ? value : Math.fround(value)));
}

function begin(stream: layout.Stream, input: CompactInput, level: number): layout.Frame {
  const frame = new layout.Frame(stream);
  const halves = (tick: number) => [tick, Math.floor(tick / 2 ** 32)];
  const { tick, time = 0, jumpTick = 0 } = input;
  frame.level = level;
  frame.words.set(tick === undefined ? [...wordsOf(time), 1] : halves(tick), layout.CLOCK);
  frame.words.set(halves(jumpTick), layout.JUMP);
  for (let i = 0; i < 3; i++) {
    frame.words[layout.ROOT_SCALE + i] = bitsOf(input.root[SCALE + i]) - bitsOf(1);
  }
  return frame;
}

/** The stereographic projection of the turn from rest, at an offset in both. */
function project(rest: Float32Array, given: Float64Array, at: number, steps: number): number[] {
  const [ax, ay, az, aw] = [-rest[at], -rest[at + 1], -rest[at + 2], rest[at + 3]];
  const [x, y, z, w] = [given[at], given[at + 1], given[at + 2], given[at + 3]];
  const turn = [
    aw * x + ax * w + (ay * z - az * y),
    aw * y + ay * w + (az * x - ax * z),
    aw * z + az * w + (ax * y - ay * x),
    aw * w - ax * x - (ay * y + az * z),
  ];
  const length = Math.sqrt(squareAt(turn, 0));
  const factor = steps / (turn[3] < 0 ? turn[3] - length : turn[3] + length);
  return [turn[0] * factor, turn[1] * factor, turn[2] * factor];
}

/** False if some number does not fit. */
function writeOnGrid({ stream, words, level }: layout.Frame, given: Float64Array): boolean {
  const { rest, root, units } = stream.table;
  const { turnSteps, moveSteps } = stream.gridAt(level);
  let fits = true;
  const put = (at: number, value: number, largest = 2 ** 30) => {
    fits &&= Math.abs(value) <= largest;
    words[at] = round(value);
  };
  [root, ...stream.bones].forEach((bone, index) => {
    const at = bone * STRIDE;
    const turn = project(rest, given, at + ROTATION, turnSteps[bone]);
    for (let i = 0; i < 3; i++) {
      put(layout.TURNS + 3 * index + i, turn[i]);
      if (bone === root) {
        const place = given[at + i] * (4 / stream.precision);
        put(layout.PLACE_LOW + i, place, 2 ** 50);
        words[layout.PLACE_HIGH + i] = (round(place) - words[layout.PLACE_LOW + i]) / 2 ** 32;
      } else {
        const growth = (given[at + SCALE + i] - rest[at + SCALE + i]) / units[bone];
        put(stream.moves + 3 * (index - 1) + i, (given[at + i] - rest[at + i]) * moveSteps[bone]);
        put(stream.scales + 3 * (index - 1) + i, growth * turnSteps[bone]);
      }
    }
  });
  return fits;
}

function writeExactly({ stream, words }: layout.Frame, given: Float64Array): void {
  const { rest, root } = stream.table;
  [root, ...stream.bones].forEach((bone, index) => {
    const at = bone * STRIDE;
    const square = squareAt(given, at + ROTATION);
    const length = Math.abs(square - 1) > 1e-6 ? Math.sqrt(square) : 1;
    const change = (part: number, divisor = 1) =>
      bitsOf(given[at + part] / divisor) - bitsOf(rest[at + part]);
    words[stream.exactWs + index] = change(ROTATION + 3, length);
    for (let i = 0; i < 3; i++) {
      words[layout.TURNS + 3 * index + i] = change(ROTATION + i, length);
      if (bone === root) {
        [words[layout.PLACE_LOW + i], words[layout.PLACE_HIGH + i]] = wordsOf(given[at + i]);
      } else {
        words[stream.moves + 3 * (index - 1) + i] = change(i);
        words[stream.scales + 3 * (index - 1) + i] = change(SCALE + i);
      }
    }
  });
}

/** Three axes and then the origin. */
function matrixAt(all: Float64Array, at: number): number[] {
  const [x, y, z, w, sx, sy, sz] = all.subarray(at + ROTATION, at + STRIDE);
  const k = 2 / squareAt(all, at + ROTATION);
  // prettier-ignore
  return [
    sx * (1 - k * (y * y + z * z)), sx * k * (x * y + z * w), sx * k * (x * z - y * w),
    sy * k * (x * y - z * w), sy * (1 - k * (x * x + z * z)), sy * k * (y * z + x * w),
    sz * k * (x * z + y * w), sz * k * (y * z - x * w), sz * (1 - k * (x * x + y * y)),
    all[at], all[at + 1], all[at + 2],
  ];
}

function worldMatrices(table: CompactTable, all: Float64Array): Float64Array {
  const world = new Float64Array((table.root + 1) * MATRIX);
  world.set(matrixAt(all, table.root * STRIDE), table.root * MATRIX);
  for (const bone of table.order) {
    const local = matrixAt(all, bone * STRIDE);
    for (let i = 0; i < MATRIX; i++) {
      const row = table.parents[bone] * MATRIX + (i % 3);
      const column = i - (i % 3);
      world[bone * MATRIX + i] =
        world[row] * local[column] +
        world[row + 3] * local[column + 1] +
        world[row + 6] * local[column + 2] +
        (column === 9 ? world[row + 9] : 0);
    }
  }
  return world;
}

function largestError(frame: layout.Frame, given: Float64Array, wanted: Float64Array): number {
  const { table, bones, offsets } = frame.stream;
  const { root, transforms } = expand(frame, 0);
  const back = given.slice();
  back.set(root, table.root * STRIDE);
  bones.forEach((bone, i) => {
    back.set(transforms.subarray(offsets[i], offsets[i] + STRIDE), bone * STRIDE);
  });
  const got = worldMatrices(table, back);
  let largest = 0;
  for (let at = 9; at < table.root * MATRIX; at += MATRIX) {
    const gap = (i: number) => got[at + i] - wanted[at + i];
    largest = Math.max(largest, Math.hypot(gap(0), gap(1), gap(2)));
  }
  return largest;
}

function levelFor(least: number): number {
  let level = -127;
  while (level < 128 && !(layout.fineness(level) >= least)) level++;
  return level;
}

export function quantise(stream: layout.Stream, input: CompactInput): layout.Frame {
  const given = gather(input);
  const wanted = worldMatrices(stream.table, given);
  const allowed = (63 / 64) * stream.precision;
  let level = levelFor(0.9375 * Math.max(...given.subarray(-3).map(Math.abs)));
  for (let tries = 0; tries < MOST_TRIES && level < 128; tries++) {
    const frame = begin(stream, input, level);
    if (!writeOnGrid(frame, given)) break;
    frame.seal();
    const error = largestError(frame, given, wanted);
    if (error <= allowed) return frame;
    level = levelFor(layout.fineness(level) * (error / allowed) * 1.125);
  }
  const frame = begin(stream, input, layout.EXACT);
  writeExactly(frame, given);
  frame.seal();
  return frame;
}
