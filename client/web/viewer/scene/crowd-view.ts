// Chooses which characters are drawn in full, which as plain figures, and which not at all.
import { Frustum, Group, MathUtils, Matrix4, type PerspectiveCamera, Sphere } from 'three';
import type { CharacterView } from './character-view.js';
import { Figures } from './figures.js';

/** In a room of no more than this, everyone is drawn in full. */
const FEW = 24;
const MOST_IN_FULL = 64;
/** The share of the view's height from which one of a crowd is drawn in full. */
const LEAST_SHARE = 0.12;
/** One that is in full stays so a little longer, so that it does not flicker at the boundary. */
const STICKINESS = 1.15;
const MOST_BODIES_KEPT = 128;
const MOST_BODIES_MADE_A_FRAME = 4;

export class CrowdView {
  readonly object = new Group();
  readonly #figures = new Figures();
  /** Those that have a body, with the one that was drawn longest ago first. */
  readonly #embodied = new Set<CharacterView>();
  #inFull = new Set<CharacterView>();

  constructor(readonly camera: PerspectiveCamera) {
    this.object.add(this.#figures.object);
  }

  show(all: CharacterView[], selected: CharacterView | undefined, elapsed: number): void {
    const shares = all.length > FEW ? this.#sharesInView(all) : new Map(all.map((it) => [it, 1]));
    if (selected?.time !== undefined) shares.set(selected, Infinity);
    let made = 0;
    const inFull = new Set(
      [...shares]
        .filter(([, share]) => share >= LEAST_SHARE)
        .sort(([, a], [, b]) => b - a)
        .slice(0, MOST_IN_FULL)
        .map(([it]) => it)
        .filter((it) => this.#embodied.has(it) || made++ < MOST_BODIES_MADE_A_FRAME),
    );
    for (const { object } of [...this.#inFull].filter((it) => !inFull.has(it)))
      object.removeFromParent();
    for (const characterView of inFull) {
      if (!characterView.object.parent) this.object.add(characterView.object);
      characterView.showBody(elapsed);
      this.#embodied.delete(characterView);
      this.#embodied.add(characterView);
    }
    for (const old of [...this.#embodied].slice(0, -MOST_BODIES_KEPT)) this.forget(old);
    this.#inFull = inFull;
    this.#figures.show([...shares.keys()].filter((it) => !inFull.has(it)));
  }

  forget(characterView: CharacterView): void {
    this.#embodied.delete(characterView);
    characterView.dropBody();
  }

  #sharesInView(all: CharacterView[]): Map<CharacterView, number> {
    const { projectionMatrix, matrixWorldInverse, position, fov } = this.camera;
    const frustum = new Frustum().setFromProjectionMatrix(
      new Matrix4().multiplyMatrices(projectionMatrix, matrixWorldInverse),
    );
    const span = 2 * Math.tan(MathUtils.degToRad(fov / 2));
    const shares = new Map<CharacterView, number>();
    for (const it of all) {
      const around = new Sphere(it.placeOf(it.anatomy.roles.get('Hips') ?? 0), 1.5 * it.height);
      if (!frustum.intersectsSphere(around)) continue;
      const share = it.height / (span * around.center.distanceTo(position));
      shares.set(it, this.#inFull.has(it) ? STICKINESS * share : share);
    }
    return shares;
  }
}
