// The canvas, the camera, the light and the floor.
import {
  Box3,
  CanvasTexture,
  CircleGeometry,
  DirectionalLight,
  HemisphereLight,
  MathUtils,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  NeutralToneMapping,
  PerspectiveCamera,
  type Ray,
  Raycaster,
  Scene,
  ShadowMaterial,
  SRGBColorSpace,
  Vector2,
  Vector3,
  WebGLRenderer,
} from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { decodeFor } from './decoders.js';

const FLOOR_CELLS = 20;
/** The shares of the view's width and height that framed things fill; the bars take the rest. */
const FILLED = { x: 0.88, y: 0.76 };
const SUNWARD = new Vector3(0.3, 0.85, 0.5).normalize();

function paintFloor(): CanvasTexture {
  const size = 1024;
  const canvas = Object.assign(document.createElement('canvas'), { width: size, height: size });
  const brush = canvas.getContext('2d');
  if (!brush) throw new Error('this browser has no 2D canvas');
  brush.fillStyle = '#444d63';
  brush.fillRect(0, 0, size, size);
  brush.fillStyle = '#566079';
  for (let i = 0; i < FLOOR_CELLS; i++) {
    brush.fillRect((i * size) / FLOOR_CELLS, 0, 1.5, size);
    brush.fillRect(0, (i * size) / FLOOR_CELLS, size, 1.5);
  }
  const fade = brush.createRadialGradient(size / 2, size / 2, 0, size / 2, size / 2, size / 2);
  for (let i = 0; i <= 8; i++) {
    fade.addColorStop(i / 8, `rgba(0, 0, 0, ${MathUtils.smootherstep(1 - i / 8, 0, 0.95)})`);
  }
  brush.globalCompositeOperation = 'destination-in';
  brush.fillStyle = fade;
  brush.fillRect(0, 0, size, size);
  return Object.assign(new CanvasTexture(canvas), { colorSpace: SRGBColorSpace, anisotropy: 4 });
}

function cornersOf({ min, max }: Box3): Vector3[] {
  return [min.x, max.x].flatMap((x) =>
    [min.y, max.y].flatMap((y) => [min.z, max.z].map((z) => new Vector3(x, y, z))),
  );
}

export class Renderer {
  readonly scene = new Scene();
  readonly camera = new PerspectiveCamera(32);
  readonly controls: OrbitControls;
  readonly #webgl: WebGLRenderer;
  readonly #size = new Vector2();
  readonly #sun = new DirectionalLight('#fff3e2', 2.3);
  readonly #floor: Mesh;

  constructor(readonly canvas: HTMLCanvasElement) {
    this.#webgl = new WebGLRenderer({ canvas, antialias: true, alpha: true });
    decodeFor(this.#webgl);
    this.#webgl.shadowMap.enabled = true;
    this.#webgl.toneMapping = NeutralToneMapping;
    // The parent holds the handles too, so a pinch may begin on one of those.
    this.controls = new OrbitControls(this.camera, canvas.parentElement);
    this.controls.target.set(0, 0.9, 0);
    this.camera.position.set(0, 1.6, 6);

    const disc = new CircleGeometry(FLOOR_CELLS / 4, 24).rotateX(-Math.PI / 2);
    // A level's own floor, at the same height, is drawn over it.
    const behind = { polygonOffset: true, polygonOffsetFactor: 2, polygonOffsetUnits: 2 };
    const flat = { ...behind, transparent: true, depthWrite: false };
    const shadows = new Mesh(disc, new ShadowMaterial({ ...flat, opacity: 0.32 }));
    const paint = new MeshBasicMaterial({ ...flat, map: paintFloor(), toneMapped: false });
    this.#floor = new Mesh(disc, paint).add(shadows);
    this.#floor.renderOrder = -2;
    shadows.renderOrder = -1;
    shadows.receiveShadow = this.#sun.castShadow = true;
    this.#sun.shadow.mapSize.setScalar(1024);
    this.#sun.shadow.radius = 2;
    this.#sun.shadow.normalBias = 0.02;

    const rim = new DirectionalLight('#a9c2ff', 1.3);
    rim.position.set(-3, 2, -3);
    const sky = new HemisphereLight('#e8eeff', '#8a8088', 1.6);
    this.scene.add(this.#floor, this.#sun, this.#sun.target, rim, sky);
  }

  /** Fills the view with boxes, seen from a side, and the more from above the deeper they stand. */
  frame(boxes: Box3[], side: Vector3): void {
    const { camera, controls } = this;
    const all = boxes.reduce((union, box) => union.union(box), new Box3());
    const size = all.getSize(new Vector3());
    const slope = boxes.length > 1 ? MathUtils.clamp((0.1 * size.z) / size.y, 0.2, 0.8) : 0.2;
    const back = side.clone().setY(0).normalize().setY(slope);
    const intoView = new Matrix4().lookAt(back, new Vector3(), camera.up).invert();
    const tangent = Math.tan(MathUtils.degToRad(camera.fov / 2));
    all.getCenter(controls.target);
    let distance = 0;
    for (const corner of boxes.flatMap(cornersOf)) {
      const { x, y, z } = corner.sub(controls.target).applyMatrix4(intoView);
      const reach = Math.max(Math.abs(x) / FILLED.x / camera.aspect, Math.abs(y) / FILLED.y);
      distance = Math.max(distance, z + reach / tangent);
    }
    camera.position.copy(controls.target).add(back.setLength(distance));
    const extent = Math.max(size.y, Math.hypot(size.x, size.z) / 2);
    this.#floor.scale.setScalar(2 ** Math.round(Math.log2(extent / 2)));
  }

  /** Whether the whole of a box is in view. */
  sees(box: Box3): boolean {
    return cornersOf(box).every(
      (corner) => Math.max(...[...corner.project(this.camera)].map(Math.abs)) <= 1,
    );
  }

  set hasFloor(value: boolean) {
    this.#floor.visible = value;
  }

  /** Slides the view part of the way to being over a place, and of a rise. */
  drift(place: Vector3, rise: number, share: number): void {
    const step = place.clone().sub(this.controls.target).setY(rise).multiplyScalar(share);
    this.controls.target.add(step);
    this.camera.position.add(step);
  }

  /** From -1 to 1, rightward and upward. */
  placeOf({ clientX, clientY }: PointerEvent): Vector2 {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    return new Vector2((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height);
  }

  rayAt(event: PointerEvent): Ray {
    const caster = new Raycaster();
    caster.setFromCamera(this.placeOf(event), this.camera);
    return caster.ray;
  }

  /** Moves an element that lies over the canvas to where a point is seen. */
  pin(element: HTMLElement, point: Vector3): void {
    const { x, y, z } = point.clone().project(this.camera);
    element.hidden = Math.abs(z) > 1;
    element.style.translate = `${((1 + x) * this.#size.x) / 2}px ${((1 - y) * this.#size.y) / 2}px`;
    element.style.setProperty('--to-right-edge', `${((1 - x) * this.#size.x) / 2}px`);
  }

  /** Readies the camera for this frame's pins and picks. */
  aim(): void {
    this.controls.update();
    const { target } = this.controls;
    const distance = this.controls.getDistance();
    Object.assign(this.camera, {
      near: distance / 50,
      far: distance * 50,
    }).updateProjectionMatrix();
    this.camera.updateMatrixWorld();

    const reach = 0.7 * distance;
    const sides = {
      left: -reach,
      right: reach,
      top: reach,
      bottom: -reach,
      near: 0,
      far: 6 * reach,
    };
    Object.assign(this.#sun.shadow.camera, sides).updateProjectionMatrix();
    this.#sun.target.position.copy(target);
    this.#sun.position.copy(target).addScaledVector(SUNWARD, 3 * reach);
    // By whole cells, so that its lines seem to stand still.
    const cell = this.#floor.scale.x / 2;
    this.#floor.position.copy(target).setY(0).divideScalar(cell).round().multiplyScalar(cell);
  }

  draw(): void {
    this.#webgl.render(this.scene, this.camera);
  }

  resize(): void {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (width * height === 0 || (width === this.#size.x && height === this.#size.y)) return;
    this.#size.set(width, height);
    this.#webgl.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, 2));
    this.camera.aspect = width / height;
  }
}
