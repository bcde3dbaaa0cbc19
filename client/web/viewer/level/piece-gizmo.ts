// The outline of the selected piece, and the handles that move, turn and size it.
import {
  Box3,
  Box3Helper,
  type Material,
  MathUtils,
  Object3D,
  type Vector2Like,
  Vector3,
} from 'three';
import { TransformControls } from 'three/addons/controls/TransformControls.js';
import type { LevelView } from '../scene/level-view.js';
import type { Pointer } from '../scene/pointer.js';
import type { LevelEditor } from './level-editor.js';
import { boundsOf, resized, type Shape, sizeOf } from './pieces.js';

const centimetres = (metres: number) => Math.round(100 * metres) / 100;

/** TransformControls reads only these members, and takes a button of -1 for a move. */
function eventAt({ x, y }: Vector2Like, button: number): PointerEvent {
  return { x, y, button } as PointerEvent;
}

export class PieceGizmo {
  /** Stands where the piece does, and is what the handles move. */
  readonly #proxy = new Object3D();
  readonly #outline = new Box3Helper(new Box3(), '#ff8a66');
  readonly #controls: TransformControls;
  /** It is ahead of the room's while a drag waits for its answer. */
  #shape: Shape | undefined;
  #shownName: string | undefined;

  constructor(
    readonly pointer: Pointer,
    readonly levelView: LevelView,
  ) {
    const { renderer } = pointer;
    // It gets its events from Pointer, so that its drags are interrupted as all others are.
    this.#controls = new TransformControls(renderer.camera);
    this.#controls.setTranslationSnap(0.01);
    this.#controls.setRotationSnap(MathUtils.degToRad(1));
    Object.assign(this.#outline.material as Material, { depthTest: false, transparent: true });
    renderer.scene.add(this.#proxy.add(this.#outline));
    renderer.canvas.addEventListener('pointermove', (event) => {
      if (!pointer.isPressed) this.#controls.pointerHover(eventAt(renderer.placeOf(event), -1));
    });
  }

  show(editor: LevelEditor | undefined): void {
    const [controls, proxy, shape] = [this.#controls, this.#proxy, editor?.shape()];
    proxy.visible = shape !== undefined;
    if (!editor || !shape) {
      controls.detach().getHelper().removeFromParent();
      return;
    }
    if (!controls.getHelper().parent)
      this.pointer.renderer.scene.add(controls.attach(proxy).getHelper());
    if (controls.dragging) return;
    controls.setMode(editor.tool.value);
    controls.setSpace(editor.tool.value === 'translate' ? 'world' : 'local');
    if (editor.isBusy && editor.selected.value === this.#shownName) return;
    this.#take(shape);
    if (editor.selected.value !== this.#shownName) this.#bringIntoView();
    this.#shownName = editor.selected.value;
  }

  #take(shape: Shape): void {
    this.#shape = shape;
    this.#proxy.position.fromArray(shape.translation);
    this.#proxy.quaternion.fromArray(shape.rotation);
    this.#proxy.scale.setScalar(1);
    this.#outline.box.copy(boundsOf(shape));
  }

  /** The handles are at the piece's origin, which may be far from where it was clicked. */
  #bringIntoView(): void {
    const [{ renderer }, { position }] = [this.pointer, this.#proxy];
    if (renderer.sees(new Box3(position, position))) return;
    renderer.drift(position, position.y - renderer.controls.target.y, 1);
  }

  press(event: PointerEvent, editor: LevelEditor): void {
    const [controls, { renderer }] = [this.#controls, this.pointer];
    const [name, shape, at] = [this.#shownName, this.#shape, renderer.placeOf(event)];
    const ray = renderer.rayAt(event);
    controls.pointerHover(eventAt(at, -1));
    this.pointer.press(event, {
      point: this.#proxy.position.clone(),
      click: () => (editor.selected.value = this.levelView.pick(ray)),
      drag:
        name && shape && controls.axis ? () => this.#drag(editor.drag(name), shape, at) : undefined,
    });
  }

  #drag(edit: ReturnType<LevelEditor['drag']>, shape: Shape, from: Vector2Like) {
    const controls = this.#controls;
    const last = new Vector3();
    this.#take(shape);
    controls.pointerDown(eventAt(from, 0));
    return {
      move: (to: Vector3) => {
        if (to.equals(last)) return;
        last.copy(to);
        controls.pointerMove(eventAt(to.project(controls.camera), -1));
        edit.move(this.#dragged(shape));
      },
      end: (wasInterrupted: boolean) => {
        this.#take(wasInterrupted ? shape : this.#dragged(shape));
        controls.pointerUp(eventAt(from, 0));
        edit.end(wasInterrupted);
      },
    };
  }

  #dragged(shape: Shape): Shape {
    const { position, quaternion, scale } = this.#proxy;
    switch (this.#controls.mode) {
      case 'translate':
        // Snapping leaves such numbers as 0.35000000000000003.
        return { ...shape, translation: [...position].map((it) => Number(it.toFixed(9))) };
      case 'rotate':
        return { ...shape, rotation: quaternion.toArray() };
      case 'scale': {
        const stretch = (length: number, axis: number) =>
          scale.getComponent(axis) === 1 ? length : centimetres(length * scale.getComponent(axis));
        return resized(shape, sizeOf(shape).map(stretch));
      }
    }
  }
}
