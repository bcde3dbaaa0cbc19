// What the adapter reads of a loaded model, in whichever form it is given.
import type { VRM, VRMNodeConstraintManager, VRMSpringBoneManager } from '@pixiv/three-vrm';
import { type Object3D, PropertyBinding } from 'three';
import type { GLTF } from 'three/addons/loaders/GLTFLoader.js';

/** A GLTF gives bones the very names and order that `sinew import` does. */
export type Model = GLTF | VRM | Object3D;

export interface Parts {
  root: Object3D;
  /** All below the root, in the file's order if there is a file. */
  nodes: Object3D[];
  /** Each node's place in its file. */
  indices: Map<Object3D, number>;
  animated: Object3D[];
  humanoid?: VRM['humanoid'];
  springs?: VRMSpringBoneManager;
  constraints?: VRMNodeConstraintManager;
}

/** What three-vrm's plugins leave on a GLTF. Springs need no humanoid. */
interface Extras {
  vrm?: VRM;
  vrmSpringBoneManager?: VRMSpringBoneManager | null;
  vrmNodeConstraintManager?: VRMNodeConstraintManager | null;
}

function descendants(node: Object3D): Object3D[] {
  return node.children.flatMap((child) => [child, ...descendants(child)]);
}

function animatedNodes({ animations, scene }: GLTF): Object3D[] {
  const tracks = new Set(animations.flatMap((clip) => clip.tracks.map(({ name }) => name)));
  return [...tracks].flatMap((track) => {
    const { nodeName, propertyName } = PropertyBinding.parseTrackName(track);
    const node = PropertyBinding.findNode(scene, nodeName) as Object3D | null;
    return node && propertyName !== 'morphTargetInfluences' ? [node] : [];
  });
}

export function partsOf(model: Model): Parts {
  const root = 'scene' in model ? model.scene : model;
  const gltf = 'parser' in model ? model : undefined;
  const extras: Extras = gltf?.userData ?? {};
  const vrm = 'humanoid' in model ? model : extras.vrm;
  const indices = new Map<Object3D, number>();
  descendants(root).forEach((node, place) => {
    const index = gltf ? gltf.parser.associations.get(node)?.nodes : place;
    if (index !== undefined) indices.set(node, index);
  });
  return {
    root,
    nodes: [...indices].sort((a, b) => a[1] - b[1]).map(([node]) => node),
    indices,
    animated: gltf ? animatedNodes(gltf) : [],
    humanoid: vrm?.humanoid,
    springs: vrm?.springBoneManager ?? extras.vrmSpringBoneManager ?? undefined,
    constraints: vrm?.nodeConstraintManager ?? extras.vrmNodeConstraintManager ?? undefined,
  };
}
