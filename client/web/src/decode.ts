// Reads a server's messages. Poses come too often for the general decoder, which would take longer
// than all the rest of drawing them, so their few fields are read here. It gets everything else.
import { create, fromBinary, isFieldSet, mergeFromBinary } from '@bufbuild/protobuf';
import { SinewError } from './error.js';
import { allocateFloats, IDENTITY, type Pose, type PoseDetails, ROTATION, SCALE } from './pose.js';
import * as wire from './schema.js';
import { fromValue } from './settings.js';

/** A pose as it travels. If it is compact, most of it is yet to be filled in. */
export interface PackedPose extends Pose {
  compact?: Uint8Array;
  /** With a whole compact pose, the id of its rig's definition. */
  rig?: number;
}

export interface PackedResults {
  poses: PackedPose[];
  verdicts: wire.Verdict[];
}

export interface Envelope {
  sequence: number;
  more: boolean;
  fleeting: boolean;
  slice?: Uint8Array;
  body:
    | Exclude<wire.ServerMessage['body'], { case: 'results' }>
    | { case: 'results'; value: PackedResults };
}

const VARINT = 0;
const FIXED_64 = 1;
const SIZED = 2;
const FIXED_32 = 5;

const envelopeTag = {
  sequence: (wire.ServerMessageSchema.field.sequence.number << 3) | VARINT,
  more: (wire.ServerMessageSchema.field.more.number << 3) | VARINT,
  fleeting: (wire.ServerMessageSchema.field.fleeting.number << 3) | VARINT,
  slice: (wire.ServerMessageSchema.field.slice.number << 3) | SIZED,
  results: (wire.ServerMessageSchema.field.results.number << 3) | SIZED,
};
const poseField = wire.PoseSchema.field;
const placementField = wire.PlacementSchema.field;

const NO_FLOATS = new Float32Array(0);
const numberBytes = new Uint8Array(8);
const numberView = new DataView(numberBytes.buffer);

class Cursor {
  at = 0;

  constructor(readonly bytes: Uint8Array) {}

  /** Exact up to 2^53. */
  varint(): number {
    let value = 0;
    for (let scale = 1; this.at < this.bytes.length; scale *= 128) {
      const byte = this.bytes[this.at++];
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    throw new RangeError('a number is cut off');
  }

  signed(): number {
    const zigzag = this.varint();
    return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
  }

  real(size: number): number {
    for (let i = 0; i < size; i++) numberBytes[i] = this.bytes[this.at++];
    return size === 4 ? numberView.getFloat32(0, true) : numberView.getFloat64(0, true);
  }

  /** Reads a length, and gives where what it measures ends. */
  end(): number {
    const end = this.varint() + this.at;
    if (end > this.bytes.length) throw new RangeError('a field is cut off');
    return end;
  }

  sized(): Uint8Array {
    const end = this.end();
    return this.bytes.subarray(this.at, (this.at = end));
  }

  skip(tag: number): void {
    const type = tag & 7;
    if (type === VARINT) this.varint();
    else if (type === SIZED) this.at = this.end();
    else if (type === FIXED_64 || type === FIXED_32) this.at += type === FIXED_64 ? 8 : 4;
    else throw new RangeError('a field is of no known type');
  }
}

function readRoot(cursor: Cursor, root: number[]): void {
  for (const end = cursor.end(); cursor.at < end;) {
    const tag = cursor.varint();
    const isPlace = tag >> 3 === placementField.translation.number;
    const isRotation = tag >> 3 === placementField.rotation.number;
    if (!isPlace && !isRotation && tag >> 3 !== placementField.scale.number) {
      cursor.skip(tag);
      continue;
    }
    let part = isPlace ? 0 : isRotation ? ROTATION : SCALE;
    for (const stop = cursor.end(); cursor.at < stop;) root[part++] = cursor.real(isPlace ? 8 : 4);
  }
}

function readTransforms(cursor: Cursor, pose: Pose): void {
  for (const end = cursor.end(); cursor.at < end;) {
    const tag = cursor.varint();
    if (tag >> 3 === wire.ChannelSchema.field.values.number) {
      const bytes = cursor.sized();
      const floats = (pose.transforms = allocateFloats(bytes.length >> 2));
      new Uint8Array(floats.buffer, floats.byteOffset, floats.byteLength).set(bytes);
    } else if (tag >> 3 === wire.ChannelSchema.field.bones.number) {
      const bones: number[] = (pose.bones = []);
      for (const stop = cursor.end(); cursor.at < stop;) bones.push(cursor.varint());
    } else {
      cursor.skip(tag);
    }
  }
}

function detailsOf(rare: wire.Pose): PoseDetails {
  const variables = rare.variables.map(
    ({ variable, value }) => [variable, fromValue(value)] as const,
  );
  return {
    notices: rare.notices,
    variables: Object.fromEntries(variables),
    skippedTicks: Number(rare.skippedTicks),
    hash: isFieldSet(rare, poseField.hash) ? rare.hash : undefined,
    correction: rare.correction && SinewError.of(rare.correction),
    refusal: rare.refusal && SinewError.of(rare.refusal),
  };
}

/** False for a field that is not one of the frequent ones. */
function readPoseField(cursor: Cursor, number: number, pose: PackedPose): boolean {
  if (number === poseField.character.number) pose.character = cursor.varint();
  else if (number === poseField.compact.number) pose.compact = cursor.sized();
  else if (number === poseField.tick.number) pose.tick = cursor.signed();
  else if (number === poseField.time.number) pose.time = cursor.real(8);
  else if (number === poseField.root.number) readRoot(cursor, pose.root);
  else if (number === poseField.transforms.number) readTransforms(cursor, pose);
  else if (number === poseField.jumpTick.number) pose.jumpTick = cursor.signed();
  else if (number === poseField.rig.number) pose.rig = cursor.varint();
  else return false;
  return true;
}

function readPose(cursor: Cursor): PackedPose {
  const pose: PackedPose = {
    character: 0,
    tick: 0,
    time: 0,
    jumpTick: 0,
    root: IDENTITY.slice(),
    transforms: NO_FLOATS,
    bones: undefined,
    details: undefined,
  };
  let rare: wire.Pose | undefined;
  for (const end = cursor.end(); cursor.at < end;) {
    const start = cursor.at;
    const tag = cursor.varint();
    if (readPoseField(cursor, tag >> 3, pose)) continue;
    cursor.skip(tag);
    rare ??= create(wire.PoseSchema);
    mergeFromBinary(wire.PoseSchema, rare, cursor.bytes.subarray(start, cursor.at));
  }
  pose.details = rare && detailsOf(rare);
  return pose;
}

function readResults(cursor: Cursor): PackedResults {
  const results: PackedResults = { poses: [], verdicts: [] };
  for (const end = cursor.end(); cursor.at < end;) {
    const tag = cursor.varint();
    if (tag >> 3 === wire.ResultsSchema.field.poses.number) {
      results.poses.push(readPose(cursor));
    } else if (tag >> 3 === wire.ResultsSchema.field.verdicts.number) {
      results.verdicts.push(fromBinary(wire.VerdictSchema, cursor.sized()));
    } else {
      cursor.skip(tag);
    }
  }
  return results;
}

/** Throws if the bytes are no ServerMessage. */
export function decodeEnvelope(bytes: Uint8Array): Envelope {
  const cursor = new Cursor(bytes);
  const envelope: Envelope = {
    sequence: 0,
    more: false,
    fleeting: false,
    body: { case: undefined },
  };
  while (cursor.at < bytes.length) {
    const tag = cursor.varint();
    if (tag === envelopeTag.sequence) envelope.sequence = cursor.varint();
    else if (tag === envelopeTag.more) envelope.more = cursor.varint() !== 0;
    else if (tag === envelopeTag.fleeting) envelope.fleeting = cursor.varint() !== 0;
    else if (tag === envelopeTag.slice) envelope.slice = cursor.sized();
    else if (tag !== envelopeTag.results) cursor.skip(tag);
    else envelope.body = { case: 'results', value: readResults(cursor) };
  }
  if (cursor.at > bytes.length) throw new RangeError('a field is cut off');
  if (envelope.body.case === undefined && !envelope.slice) {
    envelope.body = fromBinary(wire.ServerMessageSchema, bytes).body as Envelope['body'];
  }
  return envelope;
}
