// The SDK's codec against the test vectors of the C library's.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { create } from '@bufbuild/protobuf';
import {
  CompactDecoder,
  CompactEncoder,
  CompactTable,
  type Pose,
  schema,
  Status,
  STRIDE,
} from '../../client/web/src/index.js';

interface Sample {
  tick?: number;
  jump_tick?: number;
  time?: number;
  root: number[];
  bones: number[][];
}

interface Vectors {
  rigs: Record<string, { name: string; parent: number; rest: number[] }[]>;
  streams: {
    name: string;
    rig: string;
    precision: number;
    tick_rate: number;
    history: number;
    bones?: number[];
    messages: {
      input?: Sample;
      receipt?: number;
      bytes?: string;
      status?: string;
      decoded?: Sample;
      answer?: number;
    }[];
  }[];
}

const vectors = JSON.parse(readFileSync('tests/core/samples/compact-1.json', 'utf8')) as Vectors;

function tableOf(rig: string): CompactTable {
  const bones = vectors.rigs[rig].map(({ name, parent, rest }) => ({
    name,
    parent,
    translation: rest.slice(0, 3),
    rotation: rest.slice(3, 7),
    scale: rest.slice(7),
  }));
  return new CompactTable(create(schema.RigSchema, { bones }));
}

/** Only the root's translation is in doubles. */
function rootOf({ root }: Sample): number[] {
  return root.map((value, i) => (i < 3 ? value : Math.fround(value)));
}

function assertDecoded(pose: Pose, wanted: Sample): void {
  // Adding zero makes -0 into 0.
  const plain = (numbers: Iterable<number>) => [...numbers].map((value) => value + 0);
  const carried = pose.bones ? Array.from(pose.bones, (bone) => wanted.bones[bone]) : wanted.bones;
  assert.equal(pose.transforms.length, carried.length * STRIDE);
  assert.deepEqual(plain(pose.transforms), plain(Float32Array.from(carried.flat())));
  assert.deepEqual(plain(pose.root), plain(rootOf(wanted)));
  if (wanted.time !== undefined) assert.equal(pose.time, wanted.time);
  else assert.deepEqual([pose.tick, pose.jumpTick], [wanted.tick, wanted.jump_tick]);
}

for (const { name, rig, tick_rate: tickRate, messages, ...settings } of vectors.streams) {
  test(`decodes to the same bits: ${name}`, () => {
    const decoder = new CompactDecoder(tableOf(rig), settings.history);
    for (const { bytes = '', status, decoded, answer } of messages) {
      if (!status) continue;
      const read = () => decoder.read(Buffer.from(bytes, 'hex'));
      if (decoded) assertDecoded(read(), decoded);
      else if (status === 'ok') read();
      else assert.throws(read, { status: Status[status.toUpperCase() as keyof typeof Status] });
      if (answer !== undefined) assert.equal(decoder.receipt, answer);
    }
  });

  test(`encodes to the same bytes: ${name}`, () => {
    const encoder = new CompactEncoder(tableOf(rig), { ...settings, tickRate });
    for (const { input, receipt, bytes } of messages) {
      if (input) {
        const transforms = Float32Array.from(input.bones.flat());
        encoder.push({ ...input, jumpTick: input.jump_tick, root: rootOf(input), transforms });
      }
      if (receipt === undefined) continue;
      assert.equal(Buffer.from(encoder.write(receipt)).toString('hex'), bytes);
    }
  });
}
