// Turns characters, pieces and events into messages, with the reader of libsinew-assets.
import { create, fromBinary, type MessageInitShape } from '@bufbuild/protobuf';
import { base64Encode, BinaryReader } from '@bufbuild/protobuf/wire';
import { invalid, SinewError } from './error.js';
import type { CharacterEvent, CharacterFile, PieceFile, RigFile } from './file.js';
import * as wire from './schema.js';
import type { Calls, Pointer } from './wasm/calls.js';
import { collect, putText } from './wasm/module.js';

export type CommandInit = NonNullable<MessageInitShape<typeof wire.CommandSchema>['kind']>;
type Triples = NonNullable<PieceFile['mesh']>['vertices'];

/** What C calls a text that came from no file. */
const PATH = 'given';

export function jsonOf(value: unknown): string {
  return JSON.stringify(value, (key, part: unknown) => {
    // JSON would make it null, which stands for the default.
    if (typeof part === 'number' && !Number.isFinite(part)) throw invalid(key, 'must be finite');
    if (typeof part === 'bigint') return String(part);
    return ArrayBuffer.isView(part) ? Array.from(part as Float64Array) : part;
  });
}

function read(value: unknown, work: (c: Calls, path: Pointer, text: string) => void): Uint8Array[] {
  const text = jsonOf(value);
  const get = (path: string) => (path === PATH ? new TextEncoder().encode(text) : undefined);
  try {
    return collect((c) => work(c, putText(PATH), text), { get }).given;
  } catch (error) {
    const { status, field, reason } = SinewError.from(error, wire.Status.INVALID);
    const advice = status === wire.Status.IO ? '; "sinew import" writes out what is in a file' : '';
    throw new SinewError(status, field.replace(/^given(:\d+)*(: |$)/, ''), reason + advice);
  }
}

/** A file has no flat arrays. */
function triplesOf(given: Triples, field: string, isIndices: boolean): Triples {
  if (typeof given !== 'object' || typeof given[0] !== 'number') return given;
  const numbers = given as ArrayLike<number>;
  const words = isIndices ? new Uint32Array(numbers) : new Float32Array(numbers);
  if (isIndices && words.some((word, i) => word !== numbers[i])) {
    throw invalid(field, 'must hold whole numbers, from 0');
  }
  return base64Encode(new Uint8Array(words.buffer));
}

function levelOf(pieces: PieceFile[] | undefined): PieceFile[] | undefined {
  return pieces?.map(({ mesh, ...rest }, i) => ({
    ...rest,
    mesh: mesh && {
      vertices: triplesOf(mesh.vertices, `level.${i}.mesh.vertices`, false),
      triangles: triplesOf(mesh.triangles, `level.${i}.mesh.triangles`, true),
    },
  }));
}

/** A piece is left packed, since its mesh would take long to unpack and pack again. */
function commandOf(bytes: Uint8Array): CommandInit {
  const [member] = fromBinary(wire.EmptySchema, bytes).$unknown ?? [];
  if (member.no !== wire.CommandSchema.field.putPiece.number) {
    return fromBinary(wire.CommandSchema, bytes).kind;
  }
  const { $unknown } = fromBinary(wire.EmptySchema, new BinaryReader(member.data).bytes());
  return { case: 'putPiece', value: Object.assign(create(wire.PieceSchema), { $unknown }) };
}

/** The commands that define a character. Its main profile and its rig get that name. */
export function commandsFromFile(name: string, file: CharacterFile): CommandInit[] {
  const whole = { ...file, level: levelOf(file.level) };
  return read(whole, (c, path) => c.characterCommands(path, putText(name))).map(commandOf);
}

export function piecesFromFile(pieces: PieceFile[]): CommandInit[] {
  return read({ level: levelOf(pieces) }, (c, path) => c.levelCommands(path)).map(commandOf);
}

export function rigFromFile(name: string, file: RigFile): wire.Rig {
  return { ...(commandsFromFile('rig', { rig: file })[0].value as wire.Rig), name };
}

export function eventFromFile(event: CharacterEvent): wire.Event {
  const [bytes] = read(event, (c, path, text) => c.eventMessage(path, putText(text)));
  return fromBinary(wire.EventSchema, bytes);
}
