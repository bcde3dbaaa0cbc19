// One character in the scene: its model if it has one that loads, and else a mannequin.
import { type VRM, VRMUtils } from '@pixiv/three-vrm';
import { signal } from '@preact/signals';
import { Box3, Color, DoubleSide, Group, MeshStandardMaterial, type Ray, Vector3 } from 'three';
import type { Character } from '../../src/index.js';
import { Avatar } from '../../src/three/index.js';
import { reasonOf } from '../messages.js';
import { metadataOf } from '../metadata.js';
import { Anatomy } from './anatomy.js';
import { mannequinOf } from './mannequin.js';
import { loadModel, vrmOf } from './models.js';
import { Puppet } from './puppet.js';

const COLOURS = ['#f2634b', '#35b8a6', '#6d7cf0', '#eeb23c', '#d765b5', '#84bf4f'];
/** How near a ray must pass to a bone to pick the figure, as a share of its height. */
const PICKING_REACH = 0.07;

export function colourOf({ id }: Character): string {
  return COLOURS[(id - 1) % COLOURS.length];
}

export class Figure {
  readonly object = new Group();
  readonly anatomy: Anatomy;
  /** Posed even under a model, since that may lack some bones. */
  readonly puppet: Puppet;
  /** Why its model is not drawn. */
  readonly problem = signal<string | undefined>(undefined);
  /** That of the pose which is drawn. */
  time: number | undefined;
  #model: { avatar: Avatar; vrm?: VRM } | undefined;
  #isGone = false;

  constructor(readonly character: Character) {
    this.anatomy = new Anatomy(character.rig);
    const body = mannequinOf(this.anatomy, character.profile.stack, new Color(colourOf(character)));
    const paint = new MeshStandardMaterial({
      vertexColors: true,
      roughness: 0.55,
      side: DoubleSide,
    });
    this.puppet = new Puppet(this.anatomy, body, paint);
    this.puppet.mesh.castShadow = true;
    this.object.add(this.puppet.root);
    const { model } = metadataOf(character);
    if (model === undefined) return;
    this.#dress(model).catch((error: unknown) => {
      const what = model.startsWith('blob:') ? 'Its model' : model;
      this.problem.value = `${what} did not load, so this is a mannequin: ${reasonOf(error)}`;
    });
  }

  /** In the world. */
  get height(): number {
    return this.anatomy.height * Math.abs(this.puppet.root.scale.y);
  }

  show(time: number, elapsed: number): void {
    const { poses } = this.character;
    // A character that is new has no pose from that long ago.
    const pose = poses.sample(time) ?? poses.newest;
    this.object.visible = pose !== undefined;
    this.time = pose?.time;
    if (!pose) return;
    this.puppet.show(pose);
    this.puppet.root.updateMatrixWorld();
    this.#model?.avatar.apply(pose);
    this.#model?.avatar.place(pose);
    this.#model?.vrm?.update(elapsed);
  }

  placeOf(bone: number): Vector3 {
    return new Vector3().setFromMatrixPosition(this.puppet.bones[bone].matrixWorld);
  }

  bounds(): Box3 {
    const places = this.anatomy.order.map((bone) => this.placeOf(bone));
    return new Box3().setFromPoints(places).expandByScalar(0.1 * this.height);
  }

  /** The nearest place at which the ray passes by a bone, if it does. */
  pick(ray: Ray): Vector3 | undefined {
    const reach = (PICKING_REACH * this.height) ** 2;
    const passes = this.character.rig.bones.flatMap(({ parent }, bone) => {
      const at = new Vector3();
      const start = this.placeOf(parent < 0 ? bone : parent);
      const end = this.placeOf(bone).lerp(start, -0.2);
      return ray.distanceSqToSegment(start, end, at) < reach ? [at] : [];
    });
    return passes.sort((a, b) => a.distanceTo(ray.origin) - b.distanceTo(ray.origin)).at(0);
  }

  dispose(): void {
    this.#isGone = true;
    this.object.removeFromParent();
    this.puppet.dispose();
    if (this.#model) VRMUtils.deepDispose(this.#model.avatar.root);
  }

  async #dress(address: string): Promise<void> {
    const gltf = await loadModel(address);
    if (this.#isGone) return;
    this.#model = { avatar: new Avatar(gltf, { rig: this.character.rig }), vrm: vrmOf(gltf) };
    gltf.scene.traverse((node) => {
      node.castShadow = true;
      node.frustumCulled = false;
    });
    this.object.add(gltf.scene);
    this.puppet.mesh.visible = false;
  }
}
