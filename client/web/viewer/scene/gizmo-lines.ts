// Draws gizmos as outlines over the scene, afresh for each frame.
import { type Camera, Color, type InterleavedBufferAttribute, MathUtils, Vector3 } from 'three';
import { LineMaterial } from 'three/addons/lines/LineMaterial.js';
import { LineSegments2 } from 'three/addons/lines/LineSegments2.js';
import { LineSegmentsGeometry } from 'three/addons/lines/LineSegmentsGeometry.js';
import { schema } from '../../src/index.js';

const MOST_LINES = 32768;
const CIRCLE_LINES = 32;
const PLANE_RADIUS = 0.25;
const POINT_RADIUS = 0.008;

/** A unit vector at right angles to an axis, and to the hint if that can be. */
function across(axis: Vector3, hint = new Vector3(0, 0, 1)): Vector3 {
  const side = axis.clone().cross(hint);
  if (side.lengthSq() < 1e-12) side.set(1, 0.3, 0.2).cross(axis);
  return side.normalize();
}

export class GizmoLines {
  readonly object: LineSegments2;
  readonly #ends = new Float32Array(6 * MOST_LINES);
  readonly #colours = new Float32Array(6 * MOST_LINES);
  readonly #colour = new Color();
  #count = 0;

  constructor(readonly camera: Camera) {
    const geometry = new LineSegmentsGeometry().setPositions(this.#ends).setColors(this.#colours);
    const material = new LineMaterial({
      linewidth: 1.4,
      vertexColors: true,
      transparent: true,
      depthTest: false,
      toneMapped: false,
    });
    this.object = new LineSegments2(geometry, material);
    this.object.frustumCulled = false;
    this.object.renderOrder = 2;
  }

  draw({ shape, start, end, radius, angle }: schema.Gizmo, colour: string): void {
    const [from, to] = [new Vector3().fromArray(start), new Vector3().fromArray(end)];
    this.#colour.set(colour);
    if (shape === schema.GizmoShape.LINE) this.#line(from, to);
    else if (shape === schema.GizmoShape.POINT) this.#capsule(from, from, POINT_RADIUS);
    else if (shape === schema.GizmoShape.SPHERE) this.#capsule(from, from, radius);
    else if (shape === schema.GizmoShape.CAPSULE) this.#capsule(from, to, radius);
    else if (shape === schema.GizmoShape.PLANE) this.#plane(from, to.sub(from).normalize());
    else this.#cone(from, to.sub(from), MathUtils.degToRad(angle));
  }

  /** Shows what has been drawn since the last time. */
  flush(): void {
    const { geometry } = this.object;
    for (const name of this.#count > 0 ? ['instanceStart', 'instanceColorStart'] : []) {
      const { data } = geometry.getAttribute(name) as InterleavedBufferAttribute;
      data.addUpdateRange(0, 6 * this.#count);
      data.needsUpdate = true;
    }
    geometry.instanceCount = this.#count;
    this.object.visible = this.#count > 0;
    this.#count = 0;
  }

  #line(from: Vector3, to: Vector3): void {
    if (this.#count === MOST_LINES) return;
    const at = 6 * this.#count++;
    from.toArray(this.#ends, at);
    to.toArray(this.#ends, at + 3);
    this.#colour.toArray(this.#colours, at);
    this.#colour.toArray(this.#colours, at + 3);
  }

  /** From the tip of x, by way of y's. */
  #arc(centre: Vector3, x: Vector3, y: Vector3, turns = 1): void {
    const point = (i: number) => {
      const angle = (2 * Math.PI * i) / CIRCLE_LINES;
      return centre.clone().addScaledVector(x, Math.cos(angle)).addScaledVector(y, Math.sin(angle));
    };
    for (let i = 0; i < turns * CIRCLE_LINES; i++) this.#line(point(i), point(i + 1));
  }

  /** Returns four points of the ring. */
  #ring(centre: Vector3, axis: Vector3, radius: number): Vector3[] {
    const x = across(axis).multiplyScalar(radius);
    const y = across(axis, x).multiplyScalar(radius);
    this.#arc(centre, x, y);
    return [x, y].flatMap((spoke) => [centre.clone().add(spoke), centre.clone().sub(spoke)]);
  }

  /** Its silhouette, which is easier to read than a cage. */
  #capsule(from: Vector3, to: Vector3, radius: number): void {
    const sight = from.clone().sub(this.camera.position).normalize();
    const side = across(sight, to.clone().sub(from)).multiplyScalar(radius);
    const onward = side.clone().cross(sight);
    this.#arc(to, side, onward, 0.5);
    this.#arc(from, side, onward.negate(), 0.5);
    if (from.equals(to)) return;
    this.#line(from.clone().add(side), to.clone().add(side));
    this.#line(from.clone().sub(side), to.clone().sub(side));
  }

  #plane(centre: Vector3, normal: Vector3): void {
    for (const point of this.#ring(centre, normal, PLANE_RADIUS)) this.#line(centre, point);
    this.#line(centre, centre.clone().addScaledVector(normal, PLANE_RADIUS / 2));
  }

  #cone(tip: Vector3, axis: Vector3, angle: number): void {
    const centre = tip.clone().addScaledVector(axis, Math.cos(angle));
    const rim = this.#ring(centre, axis, axis.length() * Math.sin(angle));
    for (const point of rim) this.#line(tip, point);
  }
}
