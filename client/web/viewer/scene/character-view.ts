// One character in the scene: its model if it has one that loads, and else a mannequin.
import { type VRM, VRMUtils } from '@pixiv/three-vrm';
import { signal } from '@preact/signals';
import {
  Box3,
  Color,
  DoubleSide,
  Group,
  MeshStandardMaterial,
  Quaternion,
  type Ray,
  Vector3,
} from 'three';
import { type Character, type Json, type Pose, restPose } from '../../src/index.js';
import { IDENTITY } from '../../src/pose.js';
import { Avatar } from '../../src/three/index.js';
import { reasonOf } from '../messages.js';
import { metadataOf } from '../metadata.js';
import { Anatomy } from './anatomy.js';
import { mannequinOf } from './mannequin.js';
import { loadModel, vrmOf } from './models.js';
import { SkeletonView } from './skeleton-view.js';

const COLOURS = ['#f2634b', '#35b8a6', '#6d7cf0', '#eeb23c', '#d765b5', '#84bf4f'];
/** How near a ray must pass to a bone to pick the character, as a share of its height. */
const PICKING_REACH = 0.05;
const FIRST_POSE_MILLISECONDS = 500;

export function colourOf({ id }: Character): string {
  return COLOURS[(id - 1) % COLOURS.length];
}

export class CharacterView {
  readonly object = new Group();
  readonly anatomy: Anatomy;
  /** Posed even under a model, since that may lack some bones. */
  readonly skeleton: SkeletonView;
  /** Why its model is not drawn. */
  readonly problem = signal<string | undefined>(undefined);
  /** That of the pose which is drawn. */
  time: number | undefined;
  #model: { avatar: Avatar; vrm?: VRM; top: number } | undefined;
  #rest: Float32Array | undefined;
  readonly #madeAt = performance.now();
  #isGone = false;

  constructor(readonly character: Character) {
    this.anatomy = new Anatomy(character.rig);
    const body = mannequinOf(this.anatomy, character.profile.stack, new Color(colourOf(character)));
    const paint = new MeshStandardMaterial({
      vertexColors: true,
      roughness: 0.55,
      side: DoubleSide,
    });
    this.skeleton = new SkeletonView(this.anatomy, body, paint);
    this.skeleton.mesh.castShadow = true;
    this.object.add(this.skeleton.root);
    const { model } = metadataOf(character);
    if (model === undefined) return;
    this.#showModel(model).catch((error: unknown) => {
      const what = model.startsWith('blob:') ? 'Its model' : model;
      this.problem.value = `${what} did not load, so this is a mannequin: ${reasonOf(error)}`;
    });
  }

  get hasModel(): boolean {
    return this.#model !== undefined;
  }

  /** In the world. */
  get height(): number {
    return this.anatomy.height * Math.abs(this.skeleton.root.scale.y);
  }

  /** At its own time, less the lag. roomTime is for one that has no pose yet. */
  show(roomTime: number, lag: number, elapsed: number): void {
    const { poses } = this.character;
    const drawn = poses.draw();
    const lagged = drawn && lag > 0 ? poses.sample(drawn.time - lag) : drawn;
    // A character that is new has no pose from that long ago.
    const pose = lagged ?? poses.newest ?? this.#restPose(roomTime);
    this.object.visible = pose !== undefined;
    this.time = pose?.time;
    if (!pose) return;
    this.skeleton.show(pose);
    this.skeleton.root.updateMatrixWorld();
    this.#model?.avatar.apply(pose);
    this.#model?.avatar.place(pose);
    this.#model?.vrm?.update(elapsed);
  }

  placeOf(bone: number): Vector3 {
    return new Vector3().setFromMatrixPosition(this.skeleton.bones[bone].matrixWorld);
  }

  bounds(): Box3 {
    const places = this.anatomy.order.map((bone) => this.placeOf(bone));
    const box = new Box3().setFromPoints(places).expandByScalar(0.1 * this.height);
    const { position, scale } = this.skeleton.root;
    box.max.y = Math.max(box.max.y, position.y + scale.y * (this.#model?.top ?? -Infinity));
    return box;
  }

  /** A bone's place and rotation in the world, if a setting names one. */
  boneNamed(name: Json | undefined): { place: Vector3; turn: Quaternion } | undefined {
    const bone = typeof name === 'string' ? this.anatomy.find(name) : undefined;
    if (bone === undefined) return undefined;
    const [place, turn] = [new Vector3(), new Quaternion()];
    this.skeleton.bones[bone].matrixWorld.decompose(place, turn, new Vector3());
    return { place, turn: turn.normalize() };
  }

  /** The nearest place at which the ray passes by a bone or through a hitbox, if it does. */
  pick(ray: Ray): Vector3 | undefined {
    const { rig, profile } = this.character;
    const { scale } = this.skeleton.root;
    const pass = (start: Vector3, end: Vector3, reach: number) => {
      const at = new Vector3();
      return ray.distanceSqToSegment(start, end, at) < reach * reach ? [at] : [];
    };
    const byBones = rig.bones.flatMap(({ parent }, bone) =>
      pass(
        this.placeOf(parent < 0 ? bone : parent),
        this.placeOf(bone),
        PICKING_REACH * this.height,
      ),
    );
    const byHitboxes = profile.hitboxes.flatMap(({ bone, start, end, radius }) => {
      const axes = this.boneNamed(bone);
      if (!axes) return [];
      const [from, to] = [start, end].map((offset) =>
        new Vector3(...offset).multiply(scale).applyQuaternion(axes.turn).add(axes.place),
      );
      return pass(from, to, radius * scale.y);
    });
    const distance = (point: Vector3) => point.distanceTo(ray.origin);
    return [...byBones, ...byHitboxes].sort((a, b) => distance(a) - distance(b)).at(0);
  }

  dispose(): void {
    this.#isGone = true;
    this.object.removeFromParent();
    this.skeleton.dispose();
    if (this.#model) VRMUtils.deepDispose(this.#model.avatar.root);
  }

  /** For a character that nobody streams. One whose first frame is on its way is not shown yet. */
  #restPose(time: number): Pose | undefined {
    if (performance.now() < this.#madeAt + FIRST_POSE_MILLISECONDS) return undefined;
    const { id: character, rig } = this.character;
    this.#rest ??= restPose(rig);
    return { character, tick: 0, time, jumpTick: 0, root: [...IDENTITY], transforms: this.#rest };
  }

  async #showModel(address: string): Promise<void> {
    const gltf = await loadModel(address);
    if (this.#isGone) return;
    const top = new Box3().setFromObject(gltf.scene).max.y;
    this.#model = { avatar: new Avatar(gltf, { rig: this.character.rig }), vrm: vrmOf(gltf), top };
    gltf.scene.traverse((node) => {
      node.castShadow = true;
      node.frustumCulled = false;
    });
    this.object.add(gltf.scene);
    this.skeleton.mesh.visible = false;
  }
}
