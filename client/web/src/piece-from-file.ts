// Turns a piece of the level into its put. Only shapes are checked; the room checks the rest.
import { create, type DescField, type UnknownField } from '@bufbuild/protobuf';
import { base64Decode, BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { invalid } from './error.js';
import type { PieceFile } from './file.js';
import * as wire from './schema.js';

type Triples = NonNullable<PieceFile['mesh']>['vertices'];

function bytesOf(given: Triples, field: string, isIndices: boolean): Uint8Array {
  if (typeof given === 'string') {
    try {
      return base64Decode(given);
    } catch {
      throw invalid(field, 'is not base64');
    }
  }
  const rows = Array.isArray(given) && Array.isArray(given[0]) ? given : undefined;
  if (rows?.some((row) => row.length !== 3)) throw invalid(field, 'must hold 3 numbers for each');
  const numbers = rows?.flat() ?? (given as ArrayLike<number>);
  const words = isIndices ? new Uint32Array(numbers) : new Float32Array(numbers);
  if (isIndices && words.some((word, i) => word !== numbers[i])) {
    throw invalid(field, 'must hold whole numbers, from 0');
  }
  return new Uint8Array(words.buffer);
}

/** Packed numbers are their bytes, which the general encoder would write four at a time. */
function packed({ number }: DescField, bytes: Uint8Array): UnknownField {
  const data = new BinaryWriter().bytes(bytes).finish();
  return { no: number, wireType: WireType.LengthDelimited, data };
}

function meshFromFile({ vertices, triangles }: NonNullable<PieceFile['mesh']>, place: string) {
  const { field } = wire.MeshSchema;
  const $unknown = [
    packed(field.vertices, bytesOf(vertices, `${place}.vertices`, false)),
    packed(field.triangles, bytesOf(triangles, `${place}.triangles`, true)),
  ];
  return Object.assign(create(wire.MeshSchema), { $unknown });
}

export function pieceFromFile({ name, translation, rotation, layers, box, mesh }: PieceFile) {
  if (!box && !mesh) {
    const reason = 'needs a box or a mesh; "sinew import" writes out a mesh that is in a file';
    throw invalid(`level.${name}`, reason);
  }
  // On the wire, 0 stands for layer 1.
  if (layers === 0) throw invalid(`level.${name}.layers`, 'must not be 0');
  const shape = { box: box?.size, mesh: mesh && meshFromFile(mesh, `level.${name}.mesh`) };
  return { case: 'putPiece' as const, value: { name, translation, rotation, layers, ...shape } };
}
