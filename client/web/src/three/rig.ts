// Chooses a model's bones and names them, by the rules of `sinew import`.
import type { Bone, Object3D } from 'three';
import type { RigFile } from '../file.js';
import type { Parts } from './model.js';

/** In the rig's order. */
export type BoneNames = Map<Object3D, string>;

function humanBones({ humanoid }: Parts): [string, Object3D][] {
  const bones = Object.entries(humanoid?.rawHumanBones ?? {});
  return bones.map(([role, { node }]) => [role[0].toUpperCase() + role.slice(1), node]);
}

function wantedNodes(parts: Parts): (Object3D | null)[] {
  const { nodes, animated, springs, constraints } = parts;
  return [
    ...nodes.filter((node) => (node as Partial<Bone>).isBone),
    ...animated,
    ...humanBones(parts).map(([, node]) => node),
    ...[...(springs?.joints ?? [])].flatMap(({ bone, child, center }) => [bone, child, center]),
    ...(springs?.colliders ?? []).map(({ parent }) => parent),
    ...[...(constraints?.constraints ?? [])].flatMap((each) => [each.source, each.destination]),
  ];
}

/** The loader takes dots and spaces out of a name, and keeps the original in userData. */
function nameInFile(node: Object3D, index: number): string {
  const { name = node.name } = node.userData as { name?: string };
  return name || `node_${index}`;
}

/** Every node, or just the bones, under names that are unique among them. */
export function nameNodes(parts: Parts, nodes = parts.nodes): BoneNames {
  const taken = new Set<string>();
  return new Map(
    nodes.map((node) => {
      const index = parts.indices.get(node) ?? 0;
      let name = nameInFile(node, index);
      while (taken.has(name)) name += `_${index}`;
      taken.add(name);
      return [node, name];
    }),
  );
}

export function chooseBones(parts: Parts): BoneNames {
  const chosen = new Set<Object3D>();
  for (let node of wantedNodes(parts)) {
    for (; node && node !== parts.root; node = node.parent) chosen.add(node);
  }
  const bones = parts.nodes.filter((node) => chosen.has(node));
  return nameNodes(parts, bones.length > 0 ? bones : parts.nodes);
}

/** Takes the pose that the model is in as its rest. */
export function rigOf(parts: Parts, names: BoneNames): RigFile {
  const roles = humanBones(parts).map(([role, node]) => [role, names.get(node) ?? ''] as const);
  return {
    bones: [...names].map(([{ parent, position, quaternion, scale }, name]) => ({
      name,
      parent: parent ? names.get(parent) : undefined,
      translation: position.toArray(),
      rotation: quaternion.toArray(),
      scale: scale.toArray(),
    })),
    humanoid: roles.length > 0 ? Object.fromEntries(roles) : undefined,
  };
}
