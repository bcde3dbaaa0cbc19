// Draws the level: all its boxes at once, and each mesh in chunks that can be left out.
import {
  Box3,
  BoxGeometry,
  BufferAttribute,
  BufferGeometry,
  Group,
  InstancedMesh,
  Matrix4,
  Mesh,
  type Object3D,
  Quaternion,
  type Ray,
  Raycaster,
  Sphere,
  Vector3,
} from 'three';
import type { Mesh as Triangles, Piece } from '../../src/index.js';
import { LevelMaterial } from './level-material.js';

const CHUNK_TRIANGLES = 4096;
/** Metres. */
const LEAST_GROUND = 4;
const ONE = new Vector3(1, 1, 1);
const CUBE = new BoxGeometry();
const UNIT_BOX = new Box3().setFromCenterAndSize(new Vector3(), ONE);

function matrixOf(piece: Piece, time?: number): Matrix4 {
  const place = piece.sample(time);
  const size = piece.box ? new Vector3().fromArray(piece.box) : ONE;
  return new Matrix4().compose(
    new Vector3().fromArray(place),
    new Quaternion().fromArray(place, 3),
    size,
  );
}

/** Sorts the triangles into the squares of a grid over the ground, by their first corners. */
function splitMesh({ vertices, triangles }: Triangles): BufferGeometry[] {
  const position = new BufferAttribute(vertices, 3);
  const { min, max } = new Box3().setFromArray(vertices);
  const side = Math.ceil(Math.sqrt(triangles.length / 3 / CHUNK_TRIANGLES));
  const along = (value: number, low: number, high: number) =>
    Math.min(Math.floor((side * (value - low)) / (high - low || 1)), side - 1);
  const cells = Array.from({ length: side * side }, (): number[] => []);
  for (let at = 0; at < triangles.length; at += 3) {
    const corner = 3 * triangles[at];
    const cell =
      side * along(vertices[corner], min.x, max.x) + along(vertices[corner + 2], min.z, max.z);
    cells[cell].push(triangles[at], triangles[at + 1], triangles[at + 2]);
  }
  const point = new Vector3();
  return cells
    .filter((indices) => indices.length > 0)
    .map((indices) => {
      const geometry = new BufferGeometry().setAttribute('position', position);
      geometry.setIndex(new BufferAttribute(new Uint32Array(indices), 1));
      const box = (geometry.boundingBox = new Box3());
      for (const index of indices) box.expandByPoint(point.fromArray(vertices, 3 * index));
      geometry.boundingSphere = box.getBoundingSphere(new Sphere());
      return geometry;
    });
}

export class LevelView {
  readonly object = new Group();
  /** Around all of it, as it was when a piece last came or went. */
  readonly #bounds = new Box3();
  readonly #material = new LevelMaterial();
  readonly #meshes = new Map<Piece, { object: Object3D; chunks: BufferGeometry[] }>();
  readonly #moved = new Set<Piece>();
  #boxIndices = new Map<Piece, number>();
  #boxes: InstancedMesh | undefined;
  #pieces: ReadonlyMap<string, Piece> = new Map();
  #isStale = false;

  /** Whether it is wide, and goes below the viewer's own floor, which would then be in the way. */
  get hasGround(): boolean {
    const { x, z } = this.#bounds.getSize(new Vector3());
    return this.#bounds.min.y < -0.01 && Math.min(x, z) >= LEAST_GROUND;
  }

  /** Call it when pieces have come or gone. */
  match(pieces: ReadonlyMap<string, Piece>): void {
    this.#pieces = pieces;
    this.#isStale = true;
  }

  noteMove(piece: Piece): void {
    this.#moved.add(piece);
  }

  /** Without a time, pieces are at their latest places. What hides the target is seen through. */
  show(time: number | undefined, target: Vector3): void {
    if (this.#isStale) this.#rebuild();
    this.#material.target.copy(target);
    for (const piece of this.#moved) {
      const index = this.#boxIndices.get(piece);
      const mesh = this.#meshes.get(piece);
      if (index !== undefined && this.#boxes) {
        this.#boxes.setMatrixAt(index, matrixOf(piece, time));
        this.#boxes.instanceMatrix.needsUpdate = true;
      } else if (mesh) {
        mesh.object.matrix.copy(matrixOf(piece, time));
      } else {
        this.#moved.delete(piece);
      }
    }
  }

  /** The name of the first piece that a ray meets. */
  pick({ origin, direction }: Ray): string | undefined {
    this.#boxes?.computeBoundingSphere();
    const first = new Raycaster(origin, direction).intersectObject(this.object).at(0);
    if (!first) return undefined;
    const [piece] =
      [...this.#meshes].find(([, { object }]) => object === first.object.parent) ??
      [...this.#boxIndices][first.instanceId ?? 0];
    return piece.name;
  }

  #rebuild(): void {
    this.#isStale = false;
    this.#bounds.makeEmpty();
    for (const [piece, { object, chunks }] of this.#meshes) {
      if (this.#pieces.get(piece.name) === piece) continue;
      object.removeFromParent();
      for (const chunk of chunks) chunk.dispose();
      this.#meshes.delete(piece);
    }
    const pieces = [...this.#pieces.values()];
    for (const piece of pieces) if (piece.mesh) this.#addMesh(piece, piece.mesh);
    this.#replaceBoxes(pieces.filter(({ box }) => box));
  }

  #addMesh(piece: Piece, triangles: Triangles): void {
    const mesh = this.#meshes.get(piece) ?? { object: new Group(), chunks: splitMesh(triangles) };
    if (!this.#meshes.has(piece)) {
      // A map's shadow would take as long to draw again, and would put all indoors in the dark.
      const shadows = { receiveShadow: true, castShadow: mesh.chunks.length === 1 };
      for (const chunk of mesh.chunks)
        mesh.object.add(Object.assign(new Mesh(chunk, this.#material), shadows));
      mesh.object.matrixAutoUpdate = false;
      mesh.object.matrix.copy(matrixOf(piece));
      this.object.add(mesh.object);
      this.#meshes.set(piece, mesh);
    }
    for (const { boundingBox } of mesh.chunks) {
      if (boundingBox) this.#bounds.union(boundingBox.clone().applyMatrix4(mesh.object.matrix));
    }
  }

  #replaceBoxes(pieces: Piece[]): void {
    this.#boxes?.removeFromParent().dispose();
    this.#boxIndices = new Map(pieces.map((piece, index) => [piece, index]));
    const boxes = (this.#boxes = new InstancedMesh(CUBE, this.#material, pieces.length));
    pieces.forEach((piece, index) => {
      const matrix = matrixOf(piece);
      boxes.setMatrixAt(index, matrix);
      this.#bounds.union(UNIT_BOX.clone().applyMatrix4(matrix));
    });
    Object.assign(boxes, { frustumCulled: false, castShadow: true, receiveShadow: true });
    if (pieces.length > 0) this.object.add(boxes);
  }
}
