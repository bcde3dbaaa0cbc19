// The canvas, the camera, the light and the floor.
import {
  type Box3,
  CanvasTexture,
  CircleGeometry,
  DirectionalLight,
  HemisphereLight,
  MathUtils,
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

const FLOOR_CELLS = 20;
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
    this.#webgl.shadowMap.enabled = true;
    this.#webgl.toneMapping = NeutralToneMapping;
    this.controls = new OrbitControls(this.camera, canvas);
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

  /** Fills the view with a box, seen from a side. */
  frame(box: Box3, side: Vector3): void {
    this.#resize();
    const size = box.getSize(new Vector3());
    const width = Math.hypot(size.x, size.z);
    const tangent = Math.tan(MathUtils.degToRad(this.camera.fov / 2));
    const distance =
      Math.max(0.66 * size.y, (0.52 * width) / this.camera.aspect) / tangent + 0.25 * width;
    const back = side.clone().setY(0).normalize().setY(0.2).setLength(distance);
    box.getCenter(this.controls.target);
    this.camera.position.copy(this.controls.target).add(back);
    this.#floor.scale.setScalar(2 ** Math.round(Math.log2(Math.max(size.y, width / 2) / 2)));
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

  rayAt({ clientX, clientY }: PointerEvent): Ray {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const at = new Vector2((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height);
    const caster = new Raycaster();
    caster.setFromCamera(at, this.camera);
    return caster.ray;
  }

  /** Moves an element that lies over the canvas to where a point is seen. */
  pin(element: HTMLElement, point: Vector3): void {
    const { x, y, z } = point.clone().project(this.camera);
    element.hidden = Math.abs(z) > 1;
    element.style.translate = `${((1 + x) * this.#size.x) / 2}px ${((1 - y) * this.#size.y) / 2}px`;
  }

  /** Readies the camera for this frame's pins and picks. */
  aim(): void {
    this.#resize();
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

  #resize(): void {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (width * height === 0 || (width === this.#size.x && height === this.#size.y)) return;
    this.#size.set(width, height);
    this.#webgl.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, 2));
    this.camera.aspect = width / height;
  }
}
