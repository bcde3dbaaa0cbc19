import { Plane, Vector3 } from 'three';
import type { Drag } from './drags.js';
import type { Renderer } from './renderer.js';

/** Pixels that a pointer may stray and yet have clicked. */
const MOUSE_SLOP = 5;
const FINGER_SLOP = 12;

export interface PressTarget {
  /** What was pressed on, in the world. It moves across the view, at that depth. */
  point: Vector3;
  /** Without it, a drag turns the camera. */
  drag?: () => Drag | undefined;
  click?: () => void;
}

/** Follows one press of a pointer, and tells a click from a drag. */
export class Pointer {
  #move: (() => void) | undefined;
  #finish: ((wasInterrupted: boolean) => void) | undefined;

  constructor(readonly renderer: Renderer) {
    // A second finger begins a pinch, and the camera must be free before it hears of that.
    addEventListener('pointerdown', this.interrupt, { capture: true });
    addEventListener('pagehide', this.interrupt, { capture: true });
    addEventListener('blur', this.interrupt);
    document.addEventListener('visibilitychange', this.interrupt);
    addEventListener('keydown', ({ key }) => {
      if (key === 'Escape') this.interrupt();
    });
  }

  get isPressed(): boolean {
    return this.#finish !== undefined;
  }

  get isDragging(): boolean {
    return this.#move !== undefined;
  }

  /** Ends the press, if there is one, without a click. */
  readonly interrupt = () => this.#finish?.(true);

  /** Call it each frame: what is held may move, though the pointer does not. */
  update(): void {
    this.#move?.();
  }

  press(down: PointerEvent, { point, drag: begin, click }: PressTarget): void {
    if (down.button !== 0 || !down.isPrimary) return;
    const { camera, controls } = this.renderer;
    const normal = camera.getWorldDirection(new Vector3());
    const plane = new Plane().setFromNormalAndCoplanarPoint(normal, point);
    const slop = down.pointerType === 'touch' ? FINGER_SLOP : MOUSE_SLOP;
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
    controls.enableRotate = controls.enablePan = !begin;
    this.#finish = (wasInterrupted) => {
      listening.abort();
      controls.enableRotate = controls.enablePan = true;
      if (!wasInterrupted) this.#move?.();
      this.#move = this.#finish = undefined;
      drag?.end(wasInterrupted);
      if (!hasStrayed && !wasInterrupted) click?.();
    };
    listen('pointerup', () => this.#finish?.(false));
    listen('pointercancel', this.interrupt);
    listen('pointermove', (event) => {
      // A menu or a dialog has taken the release.
      if (event.buttons === 0) this.interrupt();
      hasStrayed ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > slop;
      if (!this.isPressed || !hasStrayed || !begin) return;
      drag ??= begin();
      const to = this.renderer.rayAt(event).intersectPlane(plane, new Vector3());
      if (to) this.#move = () => drag?.move(to.clone());
    });
  }
}
