import { Matrix4, type Object3D, Quaternion, Vector3 } from 'three';
import { invalid } from '../error.js';
import type { CharacterFile, StackEntry } from '../file.js';
import type { Frame } from '../frames.js';
import { rigFromFile } from '../from-file.js';
import { type Pose, ROTATION, SCALE, STRIDE } from '../pose.js';
import { restPose } from '../rig.js';
import type { Rig } from '../schema.js';
import { nameInFile } from './describe.js';
import { importModel, type Model, type Parts, partsOf } from './model.js';

export interface AvatarOptions {
  /** The rig of a character that was defined elsewhere. Its bones are found by name, and it may be in another unit. */
  rig?: Rig;
}

const matrix = new Matrix4();
const position = new Vector3();
const quaternion = new Quaternion();
const scale = new Vector3();

/** Matrix4.compose(), without the objects between, which would double the cost of a pose. */
function compose({ elements: m }: Matrix4, numbers: Float32Array, at: number, units: number): void {
  const x = numbers[at + ROTATION];
  const y = numbers[at + ROTATION + 1];
  const z = numbers[at + ROTATION + 2];
  const w = numbers[at + ROTATION + 3];
  const wide = numbers[at + SCALE];
  const tall = numbers[at + SCALE + 1];
  const deep = numbers[at + SCALE + 2];
  m[0] = (1 - 2 * (y * y + z * z)) * wide;
  m[1] = 2 * (x * y + w * z) * wide;
  m[2] = 2 * (x * z - w * y) * wide;
  m[4] = 2 * (x * y - w * z) * tall;
  m[5] = (1 - 2 * (x * x + z * z)) * tall;
  m[6] = 2 * (y * z + w * x) * tall;
  m[8] = 2 * (x * z + w * y) * deep;
  m[9] = 2 * (y * z - w * x) * deep;
  m[10] = (1 - 2 * (x * x + y * y)) * deep;
  m[12] = numbers[at] * units;
  m[13] = numbers[at + 1] * units;
  m[14] = numbers[at + 2] * units;
}

function findBones(root: Object3D, own: Map<string, Object3D | undefined>, rig: Rig) {
  const others = new Map<string, Object3D>();
  root.traverse((node) => node !== root && others.set(nameInFile(node), node));
  const found = rig.bones.map(({ name }) => own.get(name) ?? others.get(name));
  if (found.some(Boolean)) return found;
  throw invalid('rig', `the model has none of its bones, such as "${rig.bones[0].name}"`);
}

/** The rig's lengths over the model's, if nearly all of its bones agree on that; else 1. */
function unitOf(bones: (Object3D | undefined)[], rig: Rig): number {
  const ratios = rig.bones
    .map(({ translation }, i) => Math.hypot(...translation) / (bones[i]?.position.length() ?? 0))
    .filter((ratio) => ratio > 0 && ratio < Infinity)
    .sort((a, b) => a - b);
  const median = ratios.at(ratios.length >> 1) ?? 1;
  const isNear = (ratio: number) => Math.abs(ratio / median - 1) < 0.01;
  return !isNear(1) && ratios.filter(isNear).length > 0.75 * ratios.length ? median : 1;
}

/** Stops three-vrm from moving what Sinew now moves. Returns a function that undoes it. */
function takeOver({ springs, constraints }: Parts): () => void {
  const joints = [...(springs?.joints ?? [])];
  const taken = [...(constraints?.constraints ?? [])];
  for (const constraint of taken) constraints?.deleteConstraint(constraint);
  for (const joint of joints) {
    springs?.deleteJoint(joint);
    joint.bone.matrixAutoUpdate = true;
  }
  return () => {
    for (const constraint of taken) constraints?.addConstraint(constraint);
    for (const joint of joints) springs?.addJoint(joint);
    springs?.reset();
  };
}

/**
 * A three.js model as a Sinew character.
 *
 * Each bone's position, quaternion and scale stay the animation's, and are what frame() reads. A
 * pose goes into its matrix alone, which is what three.js draws. So no mixer or vrm.update() can
 * undo a pose, and no pose can find its way into a frame.
 */
export class Avatar {
  /** The model's rig, and a VRM's modifiers as its stack. Add to it, then define it. */
  readonly character: CharacterFile & { stack: StackEntry[] };
  /** In the order of frames and poses. A given rig may have bones that the model lacks. */
  readonly bones: readonly (Object3D | undefined)[];
  readonly root: Object3D;
  /** Metres in one of the model's units: 1, unless a given rig has its bones at another size. */
  readonly unit: number;
  readonly #humanoid: Parts['humanoid'];
  readonly #rest: Float32Array;
  readonly #restoreSprings: () => void;

  /** Make it while the model is at rest, before anything has animated it. */
  constructor(model: Model, { rig }: AvatarOptions = {}) {
    const parts = partsOf(model);
    if (parts.root.children.length === 0) throw invalid('model', 'has no nodes to make bones of');
    const { character, nodes } = importModel(model);
    const named = new Map(character.rig.bones.map(({ name }, i) => [name, nodes[i]]));
    const bones = rig ? findBones(parts.root, named, rig) : nodes;
    this.root = parts.root;
    this.character = { stack: [], ...character };
    this.bones = bones;
    this.unit = rig ? unitOf(bones, rig) : 1;
    this.#humanoid = parts.humanoid;
    this.#rest = restPose(rig ?? rigFromFile('', character.rig));
    this.#restoreSprings = takeOver(parts);
  }

  /** The animated skeleton and its place in the world. Without a time, it is for the room's. */
  frame(character: number, time?: number): Frame & { root: number[]; transforms: Float32Array } {
    this.#updateHumanoid();
    const transforms = this.#rest.slice();
    this.bones.forEach((bone, index) => {
      if (!bone) return;
      position
        .copy(bone.position)
        .multiplyScalar(this.unit)
        .toArray(transforms, index * STRIDE);
      bone.quaternion.toArray(transforms, index * STRIDE + ROTATION);
      bone.scale.toArray(transforms, index * STRIDE + SCALE);
    });
    this.root.updateWorldMatrix(true, false);
    this.root.matrixWorld.decompose(position, quaternion, scale);
    scale.divideScalar(this.unit);
    return { character, time, root: [...position, ...quaternion, ...scale], transforms };
  }

  /** Poses the bones, from a pose in local space. Those that no pose has had follow the animation. */
  apply({ transforms, bones: indices }: Pose): void {
    const count = transforms.length / STRIDE;
    if (!indices && count > 0 && count !== this.bones.length) {
      throw invalid('pose', `has ${count} bones, and the avatar ${this.bones.length}`);
    }
    const unitsInAMetre = 1 / this.unit;
    for (let i = 0; i < count; i++) {
      const bone = this.bones[indices ? indices[i] : i];
      if (!bone) continue;
      compose(bone.matrix, transforms, i * STRIDE, unitsInAMetre);
      bone.matrixAutoUpdate = false;
      bone.matrixWorldNeedsUpdate = true;
    }
  }

  /** Moves the model to the pose's place in the world. For a character that someone else streams. */
  place(pose: Pose): void {
    const { root } = this;
    position.fromArray(pose.root);
    root.matrix.compose(
      position,
      quaternion.fromArray(pose.root, ROTATION),
      scale.fromArray(pose.root, SCALE).multiplyScalar(this.unit),
    );
    if (root.parent) {
      root.parent.updateWorldMatrix(true, false);
      root.matrix.premultiply(matrix.copy(root.parent.matrixWorld).invert());
    }
    root.matrix.decompose(root.position, root.quaternion, root.scale);
  }

  /** Gives the bones back to the animation, and the springs and constraints back to three-vrm. */
  release(): void {
    for (const bone of this.bones) {
      if (bone) bone.matrixAutoUpdate = true;
    }
    this.#restoreSprings();
  }

  /** three-vrm finds the hips' position through the matrices above them, which may hold a pose. */
  #updateHumanoid(): void {
    const posed: [Object3D, Matrix4][] = [];
    this.#humanoid?.getRawBoneNode('hips')?.traverseAncestors((node) => {
      if (node.matrixAutoUpdate || !this.bones.includes(node)) return;
      posed.push([node, node.matrix.clone()]);
      node.updateMatrix();
    });
    this.#humanoid?.update();
    for (const [node, kept] of posed) {
      node.matrix.copy(kept);
      node.matrixWorldNeedsUpdate = true;
    }
  }
}
