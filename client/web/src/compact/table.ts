import { invalid } from '../error.js';
import { IDENTITY, ROTATION, SCALE, STRIDE } from '../pose.js';
import type { Bone, Rig } from '../schema.js';
import { crc32 } from './arithmetic.js';

const f32 = Math.fround;

/** In floats, step by step as libsinew does it, since the fingerprint is of the very bits. */
function normalised(given: number[]): number[] {
  const q = given.map(f32);
  const square = q.reduce((sum, part) => f32(sum + f32(part * part)), 0);
  const scale = Math.abs(square - 1) <= f32(5e-7) ? 1 : f32(1 / f32(Math.sqrt(square)));
  return q.map((part) => part * scale);
}

function restOf({ translation, rotation, scale }: Bone): number[] {
  return [
    ...(translation.length > 0 ? translation : [0, 0, 0]),
    ...(rotation.length > 0 ? normalised(rotation) : [0, 0, 0, 1]),
    ...(scale.length > 0 ? scale : [1, 1, 1]),
  ];
}

/** A rig's rest pose, as a server holds it. */
export function restPose(rig: Rig): Float32Array {
  return Float32Array.from(rig.bones.flatMap(restOf));
}

/** The bones' indices, depth first, so that each parent comes before its children. */
export function boneOrder(rig: Rig): number[] {
  const children = new Map<number, number[]>();
  rig.bones.forEach(({ parent }, bone) => {
    children.set(parent, [bone, ...(children.get(parent) ?? [])]);
  });
  const order: number[] = [];
  const waiting = [...(children.get(-1) ?? [])];
  for (let bone = waiting.pop(); bone !== undefined; bone = waiting.pop()) {
    order.push(bone);
    waiting.push(...(children.get(bone) ?? []));
  }
  if (order.length < rig.bones.length) throw invalid('rig.bones', 'some hang from no top bone');
  return order;
}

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
  readonly units: Float64Array;
  readonly turnWeights: Float64Array;
  readonly moveWeights: Float64Array;

  constructor(rig: Rig) {
    const root = (this.root = rig.bones.length);
    this.order = boneOrder(rig);
    this.parents = rig.bones.map(({ parent }) => (parent < 0 ? root : parent));
    this.rest = Float32Array.of(...restPose(rig), ...IDENTITY);
    const bits = new Int32Array(this.rest.buffer);
    const words = Int32Array.from(
      rig.bones.flatMap(({ parent }, i) => [
        parent,
        ...bits.subarray(i * STRIDE, (i + 1) * STRIDE),
      ]),
    );
    this.fingerprint = crc32(new Uint8Array(words.buffer));
    this.units = new Float64Array(root + 1);
    this.turnWeights = new Float64Array(root + 1);
    this.moveWeights = new Float64Array(root + 1);
    this.#weighTurns(this.#measureSizes());
  }

  #measureSizes(): Float64Array {
    const sizes = new Float64Array(this.root + 1).fill(1);
    for (const bone of this.order) {
      const scale = this.rest.subarray(bone * STRIDE + SCALE, (bone + 1) * STRIDE);
      const above = sizes[this.parents[bone]];
      this.units[bone] = Math.max(...scale.map(Math.abs)) || 1;
      this.moveWeights[bone] = 4 * above;
      sizes[bone] = Math.min(Math.max(above * this.units[bone], 2 ** -30), 2 ** 30);
    }
    return sizes;
  }

  #weighTurns(sizes: Float64Array): void {
    const { root, parents } = this;
    const reaches = new Float64Array(root + 1);
    const movers = new Float64Array(root + 1);
    for (const bone of [...this.order].reverse()) {
      const [x, y, z] = this.rest.subarray(bone * STRIDE, bone * STRIDE + ROTATION);
      const parent = parents[bone];
      const reach = reaches[bone] + Math.sqrt(x * x + y * y + z * z) * sizes[parent];
      reaches[parent] = Math.max(reaches[parent], reach);
      movers[bone] += reaches[bone] > 0 ? 1 : 0;
      movers[parent] += movers[bone];
    }
    const span = Math.max(...reaches.subarray(0, root)) || 1;
    const budgets = new Float64Array(root + 1).fill(1);
    this.turnWeights[root] = 64 * Math.max(reaches[root], span);
    for (const bone of this.order) {
      const share = budgets[parents[bone]] / Math.max(movers[bone], 1);
      const lever = reaches[bone] > 0 ? (3.5 * reaches[bone]) / Math.sqrt(share) : 0;
      budgets[bone] = budgets[parents[bone]] - share;
      this.turnWeights[bone] = Math.max(span * (1 / 6), lever);
    }
  }
}
