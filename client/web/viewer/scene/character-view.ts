// One character in the scene: its model if it has one that loads, and else a mannequin.
import { type VRM, VRMUtils } from '@pixiv/three-vrm';
import { signal } from '@preact/signals';
import {
  Box3,
  type BufferGeometry,
  Color,
  DoubleSide,
  Group,
  MeshStandardMaterial,
  Quaternion,
  type Ray,
  Vector3,
} from 'three';
import { type Character, type Json, type Pose, restPose, type schema } from '../../src/index.js';
import { Avatar } from '../../src/three/index.js';
import { reasonOf } from '../messages.js';
import { metadataOf } from '../metadata.js';
import { Anatomy } from './anatomy.js';
import { Joints } from './joints.js';
import { mannequinOf } from './mannequin.js';
import { loadModel } from './models.js';
import { SkeletonView } from './skeleton-view.js';

const COLOURS = ['#f2634b', '#35b8a6', '#6d7cf0', '#eeb23c', '#d765b5', '#84bf4f'];
/** How near a ray must pass to a bone to pick the character, as a share of its height. */
const PICKING_REACH = 0.05;
const FIRST_POSE_MILLISECONDS = 500;
const AT_ORIGIN = [0, 0, 0, 0, 0, 0, 1, 1, 1, 1];

/** The characters of a crowd share these. */
const anatomies = new WeakMap<schema.Rig, Anatomy>();
const mannequins = new WeakMap<schema.Profile, Partial<Record<string, BufferGeometry>>>();

export function colourOf({ id }: Character): string {
  return COLOURS[(id - 1) % COLOURS.length];
}

/** Where a ray met a character. */
export interface Spot {
  characterView: CharacterView;
  point: Vector3;
  /** Where that spot of the body is by now. */
  follow(): Vector3;
}

export class CharacterView {
  /** Its body, which is made when it is first needed. */
  readonly object = new Group();
  readonly anatomy: Anatomy;
  readonly joints: Joints;
  /** Why its model is not drawn. */
  readonly problem = signal<string | undefined>(undefined);
  hitboxes: readonly schema.Hitbox[];
  #pose: Pose | undefined;
  #skeleton: SkeletonView | undefined;
  #model: { avatar: Avatar; vrm?: VRM; top: number } | undefined;
  readonly #rest: Float32Array;
  readonly #madeAt = performance.now();

  constructor(readonly character: Character) {
    const { rig, profile } = character;
    this.anatomy = anatomies.get(rig) ?? new Anatomy(rig);
    anatomies.set(rig, this.anatomy);
    this.#rest = restPose(rig);
    this.joints = new Joints(rig, this.#rest);
    this.hitboxes = profile.hitboxes;
  }

  /** That of the pose which is drawn. */
  get time(): number | undefined {
    return this.#pose?.time;
  }

  /** Posed even under a model, since that may lack some bones. */
  get skeleton(): SkeletonView {
    return (this.#skeleton ??= this.#makeBody());
  }

  /** It rises as the rest pose gives way to a real one, and the mannequin to a model. */
  get stage(): number {
    return Number(this.#pose?.transforms !== this.#rest) + Number(this.#model !== undefined);
  }

  /** In the world. */
  get height(): number {
    return this.anatomy.height * this.joints.root.getMaxScaleOnAxis();
  }

  /** To its own time less the lag, or else to earliest. roomTime is for one that has no pose yet. */
  advance(roomTime: number, lag: number, earliest: number): void {
    const { poses } = this.character;
    const drawn = poses.draw();
    const lagged =
      drawn && lag > 0
        ? poses.sample(Math.min(Math.max(drawn.time - lag, earliest), drawn.time))
        : drawn;
    // A character that is new has no pose from that long ago.
    this.#pose = lagged ?? poses.newest ?? this.#restPose(roomTime);
    if (this.#pose) this.joints.pose(this.#pose);
  }

  showBody(elapsed: number): void {
    if (!this.#pose) return;
    this.skeleton.show(this.#pose);
    this.#model?.avatar.apply(this.#pose);
    this.#model?.avatar.place(this.#pose);
    this.#model?.vrm?.update(elapsed);
  }

  dropBody(): void {
    this.object.removeFromParent();
    this.#skeleton?.dispose();
    if (this.#model) VRMUtils.deepDispose(this.#model.avatar.root.removeFromParent());
    this.#skeleton = this.#model = undefined;
  }

  placeOf(bone: number): Vector3 {
    return new Vector3().setFromMatrixPosition(this.joints.matrixOf(bone));
  }

  bounds(): Box3 {
    const places = this.anatomy.order.map((bone) => this.placeOf(bone));
    const box = new Box3().setFromPoints(places).expandByScalar(0.1 * this.height);
    const top = this.#model && new Vector3(0, this.#model.top, 0).applyMatrix4(this.joints.root);
    box.max.y = Math.max(box.max.y, top?.y ?? -Infinity);
    return box;
  }

  /** A bone's place and rotation in the world, if a setting names one. */
  boneNamed(name: Json | undefined): { place: Vector3; turn: Quaternion } | undefined {
    const bone = typeof name === 'string' ? this.anatomy.find(name) : undefined;
    return bone === undefined ? undefined : this.#axesOf(bone);
  }

  /** Where the ray first goes through a hitbox, or else passes by a bone, if it does. */
  pick(ray: Ray): Spot | undefined {
    const scale = new Vector3().setFromMatrixScale(this.joints.root);
    const pass = (bone: number, start: Vector3, end: Vector3, reach: number) => {
      const point = new Vector3();
      return ray.distanceSqToSegment(start, end, point) < reach * reach ? [{ bone, point }] : [];
    };
    const byHitboxes = this.hitboxes.flatMap(({ bone: name, start, end, radius }) => {
      const bone = this.anatomy.find(name) ?? 0;
      const { place, turn } = this.#axesOf(bone);
      const [from, to] = [start, end].map((offset) =>
        new Vector3(...offset).multiply(scale).applyQuaternion(turn).add(place),
      );
      return pass(bone, from, to, radius * scale.y);
    });
    const byBones = this.character.rig.bones.flatMap(({ parent }, bone) => {
      const above = parent < 0 ? bone : parent;
      return pass(above, this.placeOf(above), this.placeOf(bone), PICKING_REACH * this.height);
    });
    const first = (byHitboxes.length > 0 ? byHitboxes : byBones)
      .sort((a, b) => a.point.distanceTo(ray.origin) - b.point.distanceTo(ray.origin))
      .at(0);
    if (!first) return undefined;
    const then = this.#axesOf(first.bone);
    const offset = first.point.clone().sub(then.place).applyQuaternion(then.turn.invert());
    const follow = () => {
      const { place, turn } = this.#axesOf(first.bone);
      return offset.clone().applyQuaternion(turn).add(place);
    };
    return { characterView: this, point: first.point, follow };
  }

  #axesOf(bone: number): { place: Vector3; turn: Quaternion } {
    const [place, turn] = [new Vector3(), new Quaternion()];
    this.joints.matrixOf(bone).decompose(place, turn, new Vector3());
    return { place, turn: turn.normalize() };
  }

  /** For a character that nobody streams. One whose first frame is on its way is not shown yet. */
  #restPose(time: number): Pose | undefined {
    if (performance.now() < this.#madeAt + FIRST_POSE_MILLISECONDS) return undefined;
    const character = this.character.id;
    return { character, tick: 0, time, jumpTick: 0, root: AT_ORIGIN, transforms: this.#rest };
  }

  #makeBody(): SkeletonView {
    const { profile } = this.character;
    const [bodies, colour] = [mannequins.get(profile) ?? {}, colourOf(this.character)];
    mannequins.set(profile, bodies);
    const body = (bodies[colour] ??= mannequinOf(this.anatomy, profile.stack, new Color(colour)));
    const paint = new MeshStandardMaterial({
      vertexColors: true,
      roughness: 0.55,
      side: DoubleSide,
    });
    const skeleton = new SkeletonView(this.anatomy, body, paint);
    skeleton.mesh.castShadow = true;
    if (this.#pose) skeleton.show(this.#pose);
    this.object.add(skeleton.root);
    const { model } = metadataOf(this.character);
    if (model !== undefined) {
      this.#showModel(model, skeleton).catch((error: unknown) => {
        const what = model.startsWith('blob:') ? 'Its model' : model;
        this.problem.value = `${what} did not load, so this is a mannequin: ${reasonOf(error)}`;
      });
    }
    return skeleton;
  }

  async #showModel(address: string, skeleton: SkeletonView): Promise<void> {
    const { model, scene, vrm } = await loadModel(address);
    if (this.#skeleton !== skeleton) return;
    const avatar = new Avatar(model, { rig: this.character.rig });
    this.#model = { avatar, vrm, top: new Box3().setFromObject(scene).max.y * avatar.unit };
    scene.traverse((node) => {
      node.castShadow = true;
      node.frustumCulled = false;
    });
    this.object.add(scene);
    skeleton.mesh.visible = false;
  }
}
