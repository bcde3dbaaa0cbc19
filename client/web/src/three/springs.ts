// Turns three-vrm's springs and colliders into the settings of a spring_chain.
import type {
  VRMSpringBoneCollider,
  VRMSpringBoneJoint as Joint,
  VRMSpringBoneManager,
} from '@pixiv/three-vrm';
import { MathUtils, Matrix3, Matrix4, type Object3D, Quaternion, Vector3 } from 'three';
import type { Settings } from '../settings.js';
import { inSkeleton, unscaling } from './rest.js';
import type { BoneNames } from './rig.js';

const UP = new Vector3(0, 1, 0);
/** VRM 0.x's tail for a joint that has no child, in metres. */
const LEAF_LENGTH = 0.07;

/** The members that a sphere, a capsule and a plane have between them. */
interface Shape {
  offset: Vector3;
  tail?: Vector3;
  normal?: Vector3;
  radius?: number;
  inside?: boolean;
}

function placement(centre: Vector3, axis: Vector3): Settings {
  const turn = new Quaternion().setFromUnitVectors(UP, axis.clone().normalize());
  return { position_offset: centre.toArray(), rotation_offset: turn.toArray() };
}

function shapeOf(collider: VRMSpringBoneCollider, root: Object3D): Settings {
  const { offset, tail = offset, normal, radius = 0, inside } = collider.shape as unknown as Shape;
  const own = new Matrix4().compose(collider.position, collider.quaternion, collider.scale);
  const toAxes = unscaling(collider.parent ?? root, root).multiply(own);
  const start = offset.clone().applyMatrix4(toAxes);
  if (normal) {
    const facing = normal.clone().applyMatrix3(new Matrix3().getNormalMatrix(toAxes));
    return { ...placement(start, facing), plane: {} };
  }
  const axis = tail.clone().applyMatrix4(toAxes).sub(start);
  if (axis.length() === 0) return { position_offset: start.toArray(), sphere: { radius, inside } };
  const capsule = { radius, inside, height: axis.length() + 2 * radius };
  return { ...placement(start.addScaledVector(axis, 0.5), axis), capsule };
}

function physicsOf({ settings }: Joint): Settings {
  const gravity = settings.gravityPower * settings.gravityDir.length();
  return {
    radius: Math.max(settings.hitRadius, 0),
    stiffness: Math.max(settings.stiffness, 0),
    drag: MathUtils.clamp(settings.dragForce, 0, 1),
    gravity,
    gravity_direction: gravity ? settings.gravityDir.clone().normalize().toArray() : undefined,
  };
}

/** A last joint whose tail is no child of it ends the chain itself, and reaches out to that tail. */
function endOf({ bone, child }: Joint, names: BoneNames, root: Object3D): Settings {
  if (child?.parent === bone && names.has(child)) return { end_bone: names.get(child) };
  const end = { end_bone: names.get(bone), extend_end_bone: true };
  if (!child) {
    const onward = bone.position.clone().applyQuaternion(bone.quaternion.clone().invert());
    const tail = onward.setLength(LEAF_LENGTH).applyMatrix4(unscaling(bone, root));
    return { ...end, end_bone_length: tail.length() };
  }
  const tail = new Vector3().setFromMatrixPosition(inSkeleton(child, bone));
  if (tail.length() === 0) return end;
  return {
    ...end,
    end_bone_direction: 'custom',
    end_bone_vector: tail.clone().normalize().toArray(),
    end_bone_length: tail.applyMatrix4(unscaling(bone, root)).length(),
  };
}

function collidersOf(joint: Joint): VRMSpringBoneCollider[] {
  return joint.colliderGroups.flatMap((group) => group.colliders);
}

function areAlike(joint: Joint, other: Joint): boolean {
  const [own, others] = [collidersOf(joint), collidersOf(other)];
  const meetTheSame = own.length === others.length && own.every((each, i) => each === others[i]);
  return meetTheSame && joint.center === other.center;
}

/** three-vrm keeps loose joints. This threads them into chains, each before those that hang on it. */
function joinIntoChains(manager: VRMSpringBoneManager, root: Object3D): Joint[][] {
  const loose = new Map([...manager.joints].reverse().map((joint) => [joint.bone, joint]));
  const next = (joint: Joint) => {
    const below = joint.child?.parent === joint.bone ? loose.get(joint.child) : undefined;
    return below && areAlike(joint, below) ? below : undefined;
  };
  const chains: Joint[][] = [];
  root.traverse((node) => {
    const chain: Joint[] = [];
    for (let joint = loose.get(node); joint; joint = next(joint)) {
      loose.delete(joint.bone);
      chain.push(joint);
    }
    if (chain.length > 0) chains.push(chain);
  });
  return chains;
}

export function springsOf(
  manager: VRMSpringBoneManager,
  names: BoneNames,
  root: Object3D,
): Settings {
  const nameOf = (node: Object3D | null) => (node ? names.get(node) : undefined);
  const colliders = new Map(
    manager.colliders.map((each, i) => [each, `${nameOf(each.parent) ?? 'collider'}_${i}`]),
  );
  const chains = joinIntoChains(manager, root).map((joints) => {
    const physics = joints.map(physicsOf);
    const isUniform = new Set(physics.map((each) => JSON.stringify(each))).size === 1;
    const { bone, center } = joints[0];
    return {
      root_bone: nameOf(bone),
      ...endOf(joints[joints.length - 1], names, root),
      ...(nameOf(center) && { center_from: 'bone', center_bone: nameOf(center) }),
      stiffness_toward: 'rest',
      colliders: collidersOf(joints[0]).map((each) => colliders.get(each) ?? ''),
      ...(isUniform ? physics[0] : { individual_config: true, joints: physics }),
    };
  });
  return {
    chains,
    colliders: [...colliders].map(([collider, name]) => ({
      name,
      bone: nameOf(collider.parent),
      ...shapeOf(collider, root),
    })),
  };
}
