// The level's pieces, as the editor holds them and as a file does.
import { base64Encode } from '@bufbuild/protobuf/wire';
import { Box3, Vector3 } from 'three';
import type { Mesh, Piece, PieceFile } from '../../src/index.js';
import { shortestFloat } from '../../src/settings.js';

/** Metres. */
const LEAST_SIZE = 0.01;

export interface Shape {
  translation: number[];
  rotation: number[];
  layers: number;
  box?: number[];
  mesh?: Mesh;
}

/** Some pieces by name. One that is undefined is not in the level. */
export type Shapes = Map<string, Shape | undefined>;

export function shapeOf(piece: Piece): Shape {
  const place = piece.sample();
  return {
    translation: place.slice(0, 3),
    rotation: place.slice(3).map(shortestFloat),
    layers: piece.layers,
    box: piece.box?.map(shortestFloat),
    mesh: piece.mesh,
  };
}

export function placeOf({ translation, rotation }: Shape) {
  return { translation, rotation };
}

export function isSame(a: Shape | undefined, b: Shape | undefined): boolean {
  if (!a || !b) return a === b;
  const agree = (ours: ArrayLike<number> = [], theirs: ArrayLike<number> = []) =>
    ours === theirs ||
    (ours.length === theirs.length &&
      Array.from(ours).every((it, i) => Math.abs(it - theirs[i]) < 1e-6));
  return (
    a.layers === b.layers &&
    (['translation', 'rotation', 'box'] as const).every((key) => agree(a[key], b[key])) &&
    (['vertices', 'triangles'] as const).every((key) => agree(a.mesh?.[key], b.mesh?.[key]))
  );
}

const meshBounds = new WeakMap<Mesh, Box3>();

/** In the piece's own space. */
export function boundsOf({ box = [], mesh }: Shape): Box3 {
  if (!mesh) return new Box3().setFromCenterAndSize(new Vector3(), new Vector3(...box));
  const bounds = meshBounds.get(mesh) ?? new Box3().setFromArray(mesh.vertices);
  meshBounds.set(mesh, bounds);
  return bounds;
}

export function sizeOf(shape: Shape): number[] {
  return shape.box ?? boundsOf(shape).getSize(new Vector3()).toArray();
}

/** A mesh is stretched about its origin, along those axes on which it is not flat. */
export function resized(shape: Shape, size: number[]): Shape {
  const wanted = size.map((it) => Math.max(it, LEAST_SIZE));
  if (!shape.mesh) return { ...shape, box: wanted };
  const factors = sizeOf(shape).map((it, axis) => (it < LEAST_SIZE / 2 ? 1 : wanted[axis] / it));
  const vertices = shape.mesh.vertices.map((it, at) => it * factors[at % 3]);
  return { ...shape, mesh: { ...shape.mesh, vertices } };
}

function encode({ buffer, byteOffset, byteLength }: ArrayBufferView): string {
  return base64Encode(new Uint8Array(buffer, byteOffset, byteLength));
}

export function fileOf(
  name: string,
  { translation, rotation, layers, box, mesh }: Shape,
): PieceFile {
  return {
    name,
    box: box && { size: box },
    mesh: mesh && { vertices: encode(mesh.vertices), triangles: encode(mesh.triangles) },
    translation,
    rotation: rotation.slice(0, 3).some(Boolean) ? rotation : undefined,
    layers: layers === 1 ? undefined : layers,
  };
}

/** Of a JSON file's text. The room checks the rest. */
export function piecesIn(text: string): PieceFile[] {
  if (!/^\s*\{/.test(text)) throw new Error('it is not a JSON file with a "level"');
  const { level } = JSON.parse(text) as { level?: (Partial<PieceFile> | null)[] };
  if (!Array.isArray(level) || level.length === 0) throw new Error('it has no "level"');
  const nameless = level.findIndex((piece) => typeof piece?.name !== 'string');
  if (nameless >= 0) throw new Error(`level.${nameless} has no name`);
  return level as PieceFile[];
}

async function isLevel(file: File): Promise<boolean> {
  if (!/\.json$/i.test(file.name)) return false;
  try {
    const json = JSON.parse(await file.text()) as object;
    return 'level' in json && !('rig' in json);
  } catch {
    return false;
  }
}

/** Tells the files that have a level and no character from the others. */
export async function splitLevels(files: File[]): Promise<{ levels: File[]; others: File[] }> {
  const areLevels = await Promise.all(files.map(isLevel));
  return {
    levels: files.filter((_, i) => areLevels[i]),
    others: files.filter((_, i) => !areLevels[i]),
  };
}
