import { Plane, Vector3 } from 'three';
import type { Drag } from './drags.js';
import type { Renderer } from './renderer.js';

/** Pixels that a pointer may stray and yet have clicked. */
const SLOP = 5;

export interface PressTarget {
  /** What was pressed on, in the world. It moves across the view, at that depth. */
  point: Vector3;
  drag?: () => Drag;
  click?: () => void;
}

/** Follows one press of a pointer, and tells a click from a drag. */
export class Pointer {
  #move: (() => void) | undefined;

  constructor(readonly renderer: Renderer) {}

  get isDragging(): boolean {
    return this.#move !== undefined;
  }

  /** Call it each frame: what is held may move, though the pointer does not. */
  update(): void {
    this.#move?.();
  }

  press(down: PointerEvent, { point, drag: begin, click }: PressTarget): void {
    const normal = this.renderer.camera.getWorldDirection(new Vector3());
    const plane = new Plane().setFromNormalAndCoplanarPoint(normal, point);
    const listening = new AbortController();
    let drag: Drag | undefined;
    let hasStrayed = false;
    const listen = (
      type: 'pointermove' | 'pointerup' | 'pointercancel',
      act: (it: PointerEvent) => void,
    ) => {
      const ifOurs = (event: PointerEvent) => {
        if (event.pointerId === down.pointerId) act(event);
      };
      addEventListener(type, ifOurs, { signal: listening.signal });
    };
    const finish = ({ type }: PointerEvent) => {
      listening.abort();
      this.#move?.();
      this.#move = undefined;
      drag?.end();
      if (!hasStrayed && type === 'pointerup') click?.();
    };
    listen('pointerup', finish);
    listen('pointercancel', finish);
    listen('pointermove', (event) => {
      hasStrayed ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > SLOP;
      if (!hasStrayed || !begin) return;
      drag ??= begin();
      const to = this.renderer.rayAt(event).intersectPlane(plane, new Vector3());
      if (to) this.#move = () => drag?.move(to.clone());
    });
  }
}
