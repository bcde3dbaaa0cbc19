// A small avatar, made here so that tests need nobody's assets. It has a box on each bone,
// a plait that meets a sphere and a capsule, and a sleeve that rolls with its hand.
import { VRMLoaderPlugin } from '@pixiv/three-vrm';
import { BoxGeometry, Texture, Vector3 } from 'three';
import { type GLTF, GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';

type Bone = [name: string, parent: string, x: number, y: number, z: number];

function side(name: string, out: number): Bone[] {
  return [
    [`${name}UpperArm`, 'spine', 0.15 * out, 0.3, 0],
    [`${name}LowerArm`, `${name}UpperArm`, 0.25 * out, 0, 0],
    [`${name}Hand`, `${name}LowerArm`, 0.25 * out, 0, 0],
    [`${name}UpperLeg`, 'hips', 0.1 * out, -0.05, 0],
    [`${name}LowerLeg`, `${name}UpperLeg`, 0, -0.4, 0],
    [`${name}Foot`, `${name}LowerLeg`, 0, -0.4, 0],
  ];
}

const human: Bone[] = [
  ['hips', 'root', 0, 0.95, 0],
  ['spine', 'hips', 0, 0.15, 0],
  ['head', 'spine', 0, 0.4, 0],
  ...side('left', 1),
  ...side('right', -1),
];

export const bones: Bone[] = [
  ['root', '', 0, 0, 0],
  ...human,
  ['sleeve', 'leftLowerArm', 0.1, 0, 0],
  ['plait.1', 'head', 0, 0.1, -0.15],
  ['plait.2', 'plait.1', 0, -0.1, -0.1],
  ['plait.3', 'plait.2', 0, -0.15, 0],
  ['plait.4', 'plait.3', 0, -0.15, 0],
];

const node = (name: string) => bones.findIndex(([other]) => other === name);

function placeOf([, parent, ...offset]: Bone): Vector3 {
  return new Vector3(...offset).add(parent ? placeOf(bones[node(parent)]) : new Vector3());
}

const roll = { roll: { source: node('leftHand'), rollAxis: 'X', weight: 0.5 } };

const vrm1 = {
  VRMC_vrm: {
    specVersion: '1.0',
    meta: { name: 'Test avatar', authors: ['Sinew'], licenseUrl: 'https://vrm.dev/licenses/1.0/' },
    humanoid: { humanBones: Object.fromEntries(human.map(([it]) => [it, { node: node(it) }])) },
  },
  VRMC_springBone: {
    specVersion: '1.0',
    colliders: [
      { node: node('head'), shape: { sphere: { offset: [0, 0.03, -0.05], radius: 0.16 } } },
      {
        node: node('spine'),
        shape: { capsule: { offset: [-0.1, 0.1, -0.05], tail: [0.1, 0.2, -0.05], radius: 0.15 } },
      },
    ],
    colliderGroups: [{ colliders: [0, 1] }],
    springs: [
      {
        colliderGroups: [0],
        joints: [1, 2, 3, 4].map((i) => ({
          node: node(`plait.${i}`),
          stiffness: 1 / i,
          dragForce: 0.2,
          gravityPower: 0.5,
          hitRadius: 0.02,
        })),
      },
    ],
  },
};

/** VRM 0.x has neither capsules nor constraints, and mirrors z in its offsets. */
const vrm0 = {
  VRM: {
    specVersion: '0.0',
    meta: { title: 'Test avatar', author: 'Sinew' },
    humanoid: { humanBones: human.map(([bone]) => ({ bone, node: node(bone) })) },
    secondaryAnimation: {
      colliderGroups: [
        { node: node('head'), colliders: [{ offset: { x: 0, y: 0.03, z: 0.05 }, radius: 0.16 }] },
      ],
      boneGroups: [
        {
          bones: [node('plait.1')],
          colliderGroups: [0],
          stiffiness: 0.5,
          dragForce: 0.2,
          gravityPower: 0.5,
          gravityDir: { x: 0, y: -1, z: 0 },
          hitRadius: 0.02,
          center: -1,
        },
      ],
    },
  },
};

const formats = { vrm1, vrm0, glb: {} };

export const BONE_NAMES = bones.map(([name]) => name);

function meshData() {
  const places = bones.map(placeOf);
  const boxes = places.map((at) => new BoxGeometry(0.14, 0.2, 0.12).translate(at.x, at.y, at.z));
  const positions = mergeGeometries(boxes).toNonIndexed().attributes.position.array;
  const count = positions.length / 3;
  const eachVertex = (value: (bone: number) => number) =>
    Array.from({ length: 4 * count }, (_, i) => (i % 4 ? 0 : value(Math.floor(i / 4 / 36))));
  const unbind = ({ x, y, z }: Vector3) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1];
  const [FLOAT, SHORT] = [5126, 5123];
  const bounds = { min: [-0.8, -0.1, -0.4], max: [0.8, 1.8, 0.1] };
  return [
    { data: Float32Array.from(positions), type: 'VEC3', componentType: FLOAT, count, ...bounds },
    {
      data: Uint16Array.from(eachVertex((bone) => bone)),
      type: 'VEC4',
      componentType: SHORT,
      count,
    },
    { data: Float32Array.from(eachVertex(() => 1)), type: 'VEC4', componentType: FLOAT, count },
    {
      data: Float32Array.from(places.flatMap(unbind)),
      type: 'MAT4',
      componentType: FLOAT,
      count: bones.length,
    },
  ];
}

function glb(json: object, binary: Buffer): Buffer {
  const words = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
  const text = JSON.stringify(json);
  const padded = Buffer.from(text.padEnd(4 * Math.ceil(text.length / 4)));
  const body = Buffer.concat([
    ...[words(padded.length), Buffer.from('JSON'), padded],
    ...[words(binary.length), Buffer.from('BIN\0'), binary],
  ]);
  return Buffer.concat([Buffer.from('glTF'), words(2, 12 + body.length), body]);
}

export function makeTestAvatar(format: keyof typeof formats = 'vrm1'): Buffer {
  const extensions = formats[format];
  const hasConstraint = format === 'vrm1';
  const accessors = meshData();
  const parts = accessors.map(({ data }) => Buffer.from(data.buffer));
  const binary = Buffer.concat(parts);
  const nodes = bones.map(([name, , ...translation]) => ({
    name,
    translation,
    children: bones.filter(([, parent]) => parent === name).map(([child]) => node(child)),
    extensions:
      hasConstraint && name === 'sleeve'
        ? { VRMC_node_constraint: { specVersion: '1.0', constraint: roll } }
        : {},
  }));
  const json = {
    asset: { version: '2.0' },
    extensionsUsed: [
      ...Object.keys(extensions),
      ...(hasConstraint ? ['VRMC_node_constraint'] : []),
    ],
    extensions,
    scenes: [{ nodes: [0, bones.length] }],
    nodes: [...nodes, { name: 'body', mesh: 0, skin: 0 }],
    meshes: [
      { primitives: [{ attributes: { POSITION: 0, JOINTS_0: 1, WEIGHTS_0: 2 }, material: 0 }] },
    ],
    materials: [{ pbrMetallicRoughness: { baseColorFactor: [0, 1, 0, 1], metallicFactor: 0 } }],
    skins: [{ joints: [...bones.keys()], inverseBindMatrices: 3 }],
    accessors: accessors.map((accessor, i) => ({ ...accessor, data: undefined, bufferView: i })),
    bufferViews: parts.map(({ length }, i) => ({
      buffer: 0,
      byteOffset: Buffer.concat(parts.slice(0, i)).length,
      byteLength: length,
    })),
    buffers: [{ byteLength: binary.length }],
  };
  return glb(json, binary);
}

/** Any GLB or VRM, without its images, which Node cannot decode. */
export function loadModel(bytes: Buffer): Promise<GLTF> {
  return new GLTFLoader()
    .register(() => ({ name: 'no_images', loadTexture: () => Promise.resolve(new Texture()) }))
    .register((parser) => new VRMLoaderPlugin(parser))
    .parseAsync(new Uint8Array(bytes).buffer, '');
}
