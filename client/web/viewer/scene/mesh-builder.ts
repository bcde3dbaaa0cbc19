// Gathers simple solids, each riding on a bone, into one skinned geometry.
import {
  BufferGeometry,
  CatmullRomCurve3,
  type Color,
  Float32BufferAttribute,
  LatheGeometry,
  Matrix4,
  type Quaternion,
  SphereGeometry,
  SplineCurve,
  Uint16BufferAttribute,
  Vector2,
  Vector3,
} from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import type { Anatomy } from './anatomy.js';

const COLUMNS_A_PANEL = 4;

interface Vertex {
  bones: [number, number];
  /** The second bone's. */
  share: number;
  colour: Color;
}

export class MeshBuilder {
  readonly #parts: BufferGeometry[] = [];
  readonly #sides: number;

  constructor(readonly anatomy: Anatomy) {
    this.#sides = anatomy.places.length > 256 ? 6 : 20;
  }

  ball(bone: number, colour: Color, centre: Vector3, radii: Vector3, turn: Quaternion): void {
    const ball = new SphereGeometry(1, this.#sides, Math.ceil(0.6 * this.#sides));
    this.#addRigid(ball.applyMatrix4(new Matrix4().compose(centre, turn, radii)), bone, colour);
  }

  /** Turned as on a lathe, with radii at even steps and round ends. depth flattens it front to back. */
  spindle(bone: number, colour: Color, [from, to]: Vector3[], radii: number[], depth = 1): void {
    const length = from.distanceTo(to);
    if (length === 0) return;
    const cap = (radius: number, end: number, way: number) =>
      [0, 0.35, 0.75, 1.15].map((angle) => {
        const height = Math.min(radius, 0.3 * length) * (1 - Math.cos(angle));
        return new Vector2(radius * Math.sin(angle), end + way * height);
      });
    const [first, last] = [radii[0], radii[radii.length - 1]];
    const [low, high] = [Math.min(first, 0.3 * length), length - Math.min(last, 0.3 * length)];
    const side = radii.map(
      (it, i) => new Vector2(it, low + ((high - low) * i) / (radii.length - 1)),
    );
    const outline = [
      ...cap(first, 0, 1),
      ...new SplineCurve(side).getPoints(3 * (radii.length - 1)),
      ...cap(last, length, -1).reverse(),
    ];
    const along = to.clone().sub(from).normalize();
    const across = along.clone().cross(new Vector3(0, 0, 1).applyQuaternion(this.anatomy.facing));
    if (across.length() < 0.5) across.set(1, 0, 0).applyQuaternion(this.anatomy.facing);
    across.projectOnPlane(along).normalize();
    const front = across.clone().cross(along).multiplyScalar(depth);
    const matrix = new Matrix4().makeBasis(across, along, front).setPosition(from);
    this.#addRigid(new LatheGeometry(outline, this.#sides).applyMatrix4(matrix), bone, colour);
  }

  /** Stretched over neighbouring chains of bones, and shaded from top to hem. */
  cloth(chains: number[][], isClosed: boolean, top: Color, hem: Color): void {
    const rows = Math.max(...chains.map(({ length }) => length));
    const columns = COLUMNS_A_PANEL * (chains.length - (isClosed ? 0 : 1));
    const points: Vector3[] = [];
    const vertices: Vertex[] = [];
    const corners: number[] = [];
    const at = (row: number, column: number) =>
      row * (isClosed ? columns : columns + 1) + (isClosed ? column % columns : column);
    for (let row = 0; row < rows; row++) {
      const bones = chains.map((chain) => chain[Math.min(row, chain.length - 1)]);
      const places = bones.map((bone) => this.anatomy.places[bone]);
      const curve = new CatmullRomCurve3(places, isClosed);
      for (let column = 0; column < (isClosed ? columns : columns + 1); column++) {
        const panel = Math.floor(column / COLUMNS_A_PANEL);
        points.push(curve.getPoint(column / columns));
        vertices.push({
          bones: [bones[panel], bones[(panel + 1) % bones.length]],
          share: column / COLUMNS_A_PANEL - panel,
          colour: top.clone().lerp(hem, (row / (rows - 1 || 1)) ** 2),
        });
        if (row === 0 || column === columns) continue;
        const [above, next] = [at(row - 1, column), at(row, column + 1)];
        corners.push(above, at(row, column), next, above, next, at(row - 1, column + 1));
      }
    }
    const cloth = new BufferGeometry().setFromPoints(points).setIndex(corners);
    cloth.computeVertexNormals();
    this.#add(cloth, vertices);
  }

  finish(): BufferGeometry {
    return mergeGeometries(this.#parts);
  }

  #addRigid(part: BufferGeometry, bone: number, colour: Color): void {
    const vertex: Vertex = { bones: [bone, bone], share: 0, colour };
    this.#add(
      part.deleteAttribute('uv'),
      Array<Vertex>(part.attributes.position.count).fill(vertex),
    );
  }

  #add(part: BufferGeometry, vertices: Vertex[]): void {
    const colours = vertices.flatMap(({ colour }) => colour.toArray());
    const bones = vertices.flatMap((vertex) => [...vertex.bones, 0, 0]);
    const weights = vertices.flatMap(({ share }) => [1 - share, share, 0, 0]);
    part.setAttribute('color', new Float32BufferAttribute(colours, 3));
    part.setAttribute('skinIndex', new Uint16BufferAttribute(bones, 4));
    part.setAttribute('skinWeight', new Float32BufferAttribute(weights, 4));
    this.#parts.push(part);
  }
}
