// Reads a loaded model, in whichever form it is given, with the importer of `sinew import`.
import type { VRM, VRMNodeConstraintManager, VRMSpringBoneManager } from '@pixiv/three-vrm';
import type { Object3D } from 'three';
import type { GLTF } from 'three/addons/loaders/GLTFLoader.js';
import type { CharacterFile } from '../file.js';
import { importCharacter } from '../import.js';
import { describe, type Document, placeOf } from './describe.js';

/** A GLTF gives the very character that `sinew import` does. */
export type Model = GLTF | VRM | Object3D;

export interface Parts {
  root: Object3D;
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

export function partsOf(model: Model): Parts {
  const extras: Extras = 'parser' in model ? model.userData : {};
  const vrm = 'humanoid' in model ? model : extras.vrm;
  return {
    root: 'scene' in model ? model.scene : model,
    humanoid: vrm?.humanoid,
    springs: vrm?.springBoneManager ?? extras.vrmSpringBoneManager ?? undefined,
    constraints: vrm?.nodeConstraintManager ?? extras.vrmNodeConstraintManager ?? undefined,
  };
}

/** The file's own JSON, with its nodes where they now are, and without the bulk of its data. */
function documentOf({ parser, scene }: GLTF): Document {
  const json = parser.json as Partial<Document['json']>;
  const objects: Document['objects'] = [];
  scene.traverse((node) => {
    const index = parser.associations.get(node)?.nodes;
    if (index !== undefined) objects[index] = node;
  });
  const nodes = (json.nodes ?? []).map((node, i) =>
    objects[i] ? { ...node, matrix: undefined, ...placeOf(objects[i]) } : node,
  );
  return { json: { ...json, nodes, buffers: undefined, images: undefined }, objects };
}

function read(json: Document['json']): CharacterFile {
  const bytes = new TextEncoder().encode(JSON.stringify(json));
  return importCharacter('model', new Map([['model', bytes]])).character;
}

/** Gives each bone's node too, if it has one. */
export function importModel(model: Model) {
  const { json, objects } = 'parser' in model ? documentOf(model) : describe(partsOf(model));
  // The importer may change a name, but not one that is only its node's index.
  const numbered = read({ ...json, nodes: json.nodes.map((it, i) => ({ ...it, name: `${i}` })) });
  return {
    character: read(json),
    nodes: numbered.rig.bones.map(({ name }) => objects[Number(name)]),
  };
}
