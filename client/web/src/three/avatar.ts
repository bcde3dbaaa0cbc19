import { Matrix4, type Object3D, Quaternion, Vector3 } from 'three';
import { restPose } from '../compact/table.js';
import { invalid } from '../error.js';
import type { CharacterFile, StackEntry } from '../file.js';
import type { Frame } from '../frames.js';
import { type Pose, ROTATION, SCALE, STRIDE } from '../pose.js';
import type { Rig } from '../schema.js';
import { constraintsOf } from './constraints.js';
import { type Model, type Parts, partsOf } from './model.js';
import { type BoneNames, chooseBones, nameNodes, rigOf } from './rig.js';
import { springsOf } from './springs.js';

export interface AvatarOptions {
  /** The rig of a character that was defined elsewhere. Its bones are found by name. */
  rig?: Rig;
}

const matrix = new Matrix4();
const position = new Vector3();
const quaternion = new Quaternion();
const scale = new Vector3();

/** Matrix4.compose(), without the objects between, which would double the cost of a pose. */
function compose({ elements: m }: Matrix4, numbers: Float32Array, at: number): void {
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
  m[12] = numbers[at];
  m[13] = numbers[at + 1];
  m[14] = numbers[at + 2];
}

function stackOf({ root, springs, constraints }: Parts, names: BoneNames): StackEntry[] {
  const stack: StackEntry[] = [];
  if (constraints?.constraints.size) {
    stack.push({ name: 'constraints', node_constraint: constraintsOf(constraints, names) });
  }
  if (springs?.joints.size) {
    stack.push({ name: 'springs', spring_chain: springsOf(springs, names, root) });
  }
  return stack;
}

function findBones(parts: Parts, names: BoneNames, rig: Rig): (Object3D | undefined)[] {
  const named = new Map([...nameNodes(parts), ...names].map(([node, name]) => [name, node]));
  const found = rig.bones.map(({ name }) => named.get(name));
  if (found.some(Boolean)) return found;
  throw invalid('rig', `the model has none of its bones, such as "${rig.bones[0].name}"`);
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
  /** The model's rig, with a VRM's constraints and springs as its stack. Add to it, then define it. */
  readonly character: CharacterFile & { stack: StackEntry[] };
  /** In the order of frames and poses. A given rig may have bones that the model lacks. */
  readonly bones: readonly (Object3D | undefined)[];
  readonly root: Object3D;
  readonly #humanoid: Parts['humanoid'];
  readonly #rest: Float32Array;
  readonly #restoreSprings: () => void;

  /** Make it while the model is at rest, before anything has animated it. */
  constructor(model: Model, { rig }: AvatarOptions = {}) {
    const parts = partsOf(model);
    const names = chooseBones(parts);
    if (names.size === 0) throw invalid('model', 'has no nodes to make bones of');
    this.root = parts.root;
    this.character = { rig: rigOf(parts, names), stack: stackOf(parts, names) };
    this.bones = rig ? findBones(parts, names, rig) : [...names.keys()];
    this.#humanoid = parts.humanoid;
    this.#rest = rig ? restPose(rig) : new Float32Array(names.size * STRIDE);
    this.#restoreSprings = takeOver(parts);
  }

  /** The animated skeleton and its place in the world. Without a time, it is for the room's. */
  frame(character: number, time?: number): Frame {
    this.#updateHumanoid();
    const transforms = this.#rest.slice();
    this.bones.forEach((bone, index) => {
      bone?.position.toArray(transforms, index * STRIDE);
      bone?.quaternion.toArray(transforms, index * STRIDE + ROTATION);
      bone?.scale.toArray(transforms, index * STRIDE + SCALE);
    });
    this.root.updateWorldMatrix(true, false);
    this.root.matrixWorld.decompose(position, quaternion, scale);
    return { character, time, root: [...position, ...quaternion, ...scale], transforms };
  }

  /** Poses the bones, from a pose in local space. Those that no pose has had follow the animation. */
  apply({ transforms, bones: indices }: Pose): void {
    const count = transforms.length / STRIDE;
    if (!indices && count > 0 && count !== this.bones.length) {
      throw invalid('pose', `has ${count} bones, and the avatar ${this.bones.length}`);
    }
    for (let i = 0; i < count; i++) {
      const bone = this.bones[indices ? indices[i] : i];
      if (!bone) continue;
      compose(bone.matrix, transforms, i * STRIDE);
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
      scale.fromArray(pose.root, SCALE),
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
