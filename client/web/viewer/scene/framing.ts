// Moves the camera: to take in each character that arrives, and after the one that it follows.
import type { Signal } from '@preact/signals';
import { Vector3 } from 'three';
import type { CharacterView } from './character-view.js';
import type { Renderer } from './renderer.js';

const FOLLOW_SECONDS = 0.6;
/** The view backs away to keep a few characters that walk about, up to so many times as far. */
const MOST_BACKING = 1.5;
const BACKING_A_SECOND = 0.3;
const FEW = 24;

/** A humanoid's front; and for anything else, which may be long, its flank too. */
function bestSideOf({ anatomy, joints }: CharacterView): Vector3 {
  const side = new Vector3(anatomy.isHumanoid ? 0 : 1, 0, 1);
  return side.applyQuaternion(anatomy.facing).transformDirection(joints.root);
}

function rootHeightOf({ joints }: CharacterView): number {
  return new Vector3().setFromMatrixPosition(joints.root).y;
}

export class Framing {
  /** Each character's stage when it was last seen. */
  readonly #stages = new WeakMap<CharacterView, number>();
  /** What the view was last fitted to, and whether that made it follow. */
  #fitted: { aspect: number; distance: number; follows: boolean } | undefined;
  #isTakenOver = false;
  /** Of the root. The view follows that up and down, so that it does not bob with the pose. */
  #followedHeight = 0;

  constructor(
    readonly renderer: Renderer,
    readonly follows: Signal<boolean>,
  ) {
    const takeOver = () => (this.#isTakenOver = true);
    renderer.controls.addEventListener('start', takeOver);
    // The view must not move under someone who is aiming.
    renderer.canvas.addEventListener('pointerdown', takeOver);
  }

  /** Brings everyone into view, once there is someone. */
  restart(): void {
    this.#fitted = undefined;
  }

  /** Without a character to follow, as during a drag, the view moves only for arrivals. */
  update(shown: CharacterView[], followed: CharacterView | undefined, elapsed: number): void {
    const arrivals = shown.filter((it) => it.stage > (this.#stages.get(it) ?? -1));
    for (const it of arrivals) this.#stages.set(it, it.stage);
    if (shown.length === 0) return;
    if (this.#needsFitting(arrivals)) this.#fit(shown, followed ?? shown[0]);
    else if (followed?.time === undefined) return;
    else if (this.follows.value) this.#follow(followed, elapsed);
    else this.#backAway(shown, elapsed);
  }

  #needsFitting(arrivals: CharacterView[]): boolean {
    const { renderer } = this;
    if (!this.#fitted) return true;
    const { aspect, follows } = this.#fitted;
    if (this.#isTakenOver || follows !== this.follows.value) return false;
    if (aspect !== renderer.camera.aspect) return true;
    return arrivals.some((it) => follows || !renderer.sees(it.bounds()));
  }

  #fit(shown: CharacterView[], followed: CharacterView): void {
    const { camera, controls } = this.renderer;
    const isAlone = shown.length === 1;
    this.renderer.frame(
      shown.map((it) => it.bounds()),
      isAlone ? bestSideOf(shown[0]) : new Vector3(0, 0, 1),
    );
    this.follows.value = isAlone;
    this.#fitted = { aspect: camera.aspect, distance: controls.getDistance(), follows: isAlone };
    this.#isTakenOver = false;
    this.#followedHeight = rootHeightOf(followed);
  }

  #backAway(shown: CharacterView[], elapsed: number): void {
    const { renderer } = this;
    if (this.#isTakenOver || this.#fitted?.follows !== false || shown.length > FEW) return;
    if (renderer.controls.getDistance() > MOST_BACKING * this.#fitted.distance) return;
    if (shown.every((it) => renderer.sees(it.bounds()))) return;
    renderer.camera.position.lerp(renderer.controls.target, -BACKING_A_SECOND * elapsed);
  }

  #follow(followed: CharacterView, elapsed: number): void {
    const share = 1 - Math.exp(-elapsed / FOLLOW_SECONDS);
    const rise = rootHeightOf(followed) - this.#followedHeight;
    this.renderer.drift(followed.bounds().getCenter(new Vector3()), rise, share);
    this.#followedHeight += rise * share;
  }
}
