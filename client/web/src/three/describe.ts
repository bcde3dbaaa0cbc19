// Describes a model that has no file as the JSON of a VRM 1.0, for the importer to read. It goes by
// three-vrm's members, so that the adapter needs that library's types and none of its code.
import type {
  VRMNodeConstraint,
  VRMSpringBoneCollider,
  VRMSpringBoneJoint as Joint,
} from '@pixiv/three-vrm';
import type { Bone, Object3D, Vector3 } from 'three';
import type { Parts } from './model.js';

/** The length of VRM 0.x's tail for a joint that has no child, in metres. */
const LEAF_LENGTH = 0.07;

interface Node {
  name?: string;
  children?: number[];
  [key: string]: unknown;
}

export interface Document {
  json: { nodes: Node[]; [key: string]: unknown };
  /** By the index of each node. */
  objects: (Object3D | undefined)[];
}

/** The members that a sphere, a capsule and a plane have between them. */
interface Shape {
  offset: Vector3;
  tail?: Vector3;
  normal?: Vector3;
  radius?: number;
  inside?: boolean;
}

/** The loader takes dots and spaces out of a name, and keeps the original in userData. */
export function nameInFile(node: Object3D): string {
  return (node.userData as { name?: string }).name ?? node.name;
}

export function placeOf({ position, quaternion, scale }: Object3D) {
  return { translation: [...position], rotation: [...quaternion], scale: [...scale] };
}

function descendants(node: Object3D): Object3D[] {
  return node.children.flatMap((child) => [child, ...descendants(child)]);
}

function shapeOf(collider: VRMSpringBoneCollider) {
  const { offset, tail, normal, radius, inside } = collider.shape as unknown as Shape;
  collider.updateMatrix();
  const [start, end] = [offset, tail].map((it) =>
    it?.clone().applyMatrix4(collider.matrix).toArray(),
  );
  const facing = normal?.clone().transformDirection(collider.matrix).toArray();
  const kind = normal ? 'plane' : tail ? 'capsule' : 'sphere';
  return { [kind]: { offset: start, tail: end, normal: facing, radius, inside } };
}

function constraintOf(given: VRMNodeConstraint, source: number | undefined) {
  const { rollAxis, aimAxis, weight } = given as VRMNodeConstraint & Record<string, unknown>;
  const kind = rollAxis ? 'roll' : aimAxis ? 'aim' : 'rotation';
  return { constraint: { [kind]: { source, rollAxis, aimAxis, weight } } };
}

/** three-vrm keeps loose joints. This threads them into springs. */
function threadJoints(objects: Object3D[], joints: Iterable<Joint>): Joint[][] {
  const loose = new Map<Object3D | null, Joint>([...joints].reverse().map((it) => [it.bone, it]));
  const surroundings = ({ center, colliderGroups }: Joint) =>
    [center, ...colliderGroups.flatMap((group) => group.colliders)].map((it) => it?.id).join();
  const from = (joint: Joint | undefined, above = joint): Joint[] =>
    joint && above && surroundings(joint) === surroundings(above) && loose.delete(joint.bone)
      ? [joint, ...from(loose.get(joint.child), joint)]
      : [];
  return objects.map((node) => from(loose.get(node))).filter(({ length }) => length > 0);
}

export function describe({ root, humanoid, springs, constraints }: Parts): Document {
  const objects = descendants(root);
  const indices = new Map(objects.map((node, index) => [node, index]));
  const indexOf = (node: Object3D | null) => (node ? indices.get(node) : undefined);
  const nodes: Node[] = objects.map((node) => ({
    name: nameInFile(node),
    children: node.children.flatMap((child) => indexOf(child) ?? []),
    ...placeOf(node),
  }));
  for (const each of constraints?.constraints ?? []) {
    const extensions = { VRMC_node_constraint: constraintOf(each, indexOf(each.source)) };
    Object.assign(nodes[indexOf(each.destination) ?? -1] ?? {}, { extensions });
  }

  const addLeaf = ({ bone }: Joint) => {
    const onward = bone.position.clone().applyQuaternion(bone.quaternion.clone().invert());
    nodes[objects.indexOf(bone)].children?.push(nodes.length);
    const translation = [...onward.setLength(LEAF_LENGTH)];
    return nodes.push({ name: `${nameInFile(bone)}_end`, translation }) - 1;
  };
  const colliders = springs?.colliders ?? [];
  const springOf = (joints: Joint[]) => {
    const last = joints[joints.length - 1];
    const met = last.colliderGroups.flatMap((group) => group.colliders);
    return {
      center: indexOf(last.center),
      colliderGroups: met.map((collider) => colliders.indexOf(collider)),
      joints: [
        ...joints.map(({ bone, settings }) => ({
          ...settings,
          gravityDir: [...settings.gravityDir],
          node: indexOf(bone),
        })),
        { node: indexOf(last.child) ?? addLeaf(last) },
      ],
    };
  };
  const roles = Object.entries(humanoid?.rawHumanBones ?? {}).map(
    ([role, { node }]) => [role, { node: indexOf(node) }] as const,
  );
  const extensions = {
    VRMC_vrm: humanoid && { humanoid: { humanBones: Object.fromEntries(roles) } },
    VRMC_springBone: {
      colliders: colliders.map((collider) => ({
        node: indexOf(collider.parent),
        extensions: { VRMC_springBone_extended_collider: { shape: shapeOf(collider) } },
      })),
      colliderGroups: colliders.map((_, i) => ({ colliders: [i] })),
      springs: threadJoints(objects, springs?.joints ?? []).map(springOf),
    },
  };
  const joints = objects.flatMap((node, i) => ((node as Partial<Bone>).isBone ? [i] : []));
  return { json: { nodes, skins: [{ joints }], extensions }, objects };
}
