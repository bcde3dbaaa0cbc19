// The character of the C benchmarks, as a VRM without a mesh, so that three-vrm can load it.
import { readFileSync } from 'node:fs';
import { Quaternion, Vector3 } from 'three';
import type { CharacterFile } from '../../client/web/src/index.js';

interface Collider {
  name: string;
  bone: string;
  position_offset?: number[];
  rotation_offset?: number[];
  sphere?: { radius: number };
  capsule?: { radius: number; height: number };
}

interface Chain {
  root_bone: string;
  end_bone: string;
  stiffness?: number;
  drag?: number;
  gravity?: number;
  radius?: number;
  colliders?: string[];
}

function shapeOf({
  position_offset = [0, 0, 0],
  rotation_offset = [0, 0, 0, 1],
  sphere,
  capsule,
}: Collider) {
  if (!capsule) return { sphere: { ...sphere, offset: position_offset } };
  const centre = new Vector3(...position_offset);
  const half = new Vector3(0, capsule.height / 2 - capsule.radius, 0).applyQuaternion(
    new Quaternion(...rotation_offset),
  );
  return {
    capsule: { ...capsule, offset: [...centre.clone().sub(half)], tail: [...centre.add(half)] },
  };
}

export function referenceVrm(): Buffer {
  const { rig, stack = [] } = JSON.parse(
    readFileSync('tests/bench/springs/character.json', 'utf8'),
  ) as CharacterFile;
  const { chains, colliders } = stack[0].spring_chain as unknown as {
    chains: Chain[];
    colliders: Collider[];
  };
  const node = (name?: string) => rig.bones.findIndex((bone) => bone.name === name);
  const childrenOf = (name?: string) =>
    rig.bones.flatMap(({ parent }, i) => (parent === name ? [i] : []));
  const run = (root: string, end = root): number[] =>
    end === root ? [node(root)] : [...run(root, rig.bones[node(end)].parent), node(end)];
  const roles = Object.entries(rig.humanoid ?? {}).map(
    ([role, bone]) => [role[0].toLowerCase() + role.slice(1), { node: node(bone) }] as const,
  );
  const extensions = {
    VRMC_vrm: {
      specVersion: '1.0',
      meta: { licenseUrl: 'https://vrm.dev/licenses/1.0/' },
      humanoid: { humanBones: Object.fromEntries(roles) },
    },
    VRMC_springBone: {
      specVersion: '1.0',
      colliders: colliders.map((it) => ({ node: node(it.bone), shape: shapeOf(it) })),
      colliderGroups: colliders.map((_, i) => ({ colliders: [i] })),
      springs: chains.map(({ stiffness, drag, gravity, radius = 0.02, ...chain }) => ({
        colliderGroups: colliders.flatMap(({ name }, i) =>
          chain.colliders?.includes(name) === false ? [] : [i],
        ),
        joints: run(chain.root_bone, chain.end_bone).map((bone) => ({
          node: bone,
          stiffness,
          dragForce: drag,
          gravityPower: gravity,
          hitRadius: radius,
        })),
      })),
    },
  };
  return Buffer.from(
    JSON.stringify({
      asset: { version: '2.0' },
      extensionsUsed: Object.keys(extensions),
      extensions,
      scenes: [{ nodes: childrenOf(undefined) }],
      nodes: rig.bones.map((bone) => ({ ...bone, children: childrenOf(bone.name) })),
      skins: [{ joints: [...rig.bones.keys()] }],
    }),
  );
}
