// More files to drop, made here: a beast in centimetres, and the test avatar as FBX and BVH.
import { bones } from './test-avatar.js';

export type FileSet = Record<string, Buffer>;

const TRIANGLE = Float32Array.of(-1, 0, 0, 1, 0, 0, 0, 2, 0);
/** That triangle, from the encoders in npm's draco3dgltf and meshoptimizer. */
const PACKED = {
  draco:
    'RFJBQ08CAgEBAAAAAwEAAQAAAQf/AREB/wAAAQAJAwAAAAAAgD8AAAAAAAAAAAAAAAAAAABAAAAAAAAAgL8AAAAAAAAAAA==',
  meshopt: 'oAAAAQwAAAD/ATwAAAD/fQAAAAEMAAAAgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAgL8AAAAAAAAAAA==',
};

export const aboutZ = (degrees: number) => [
  0,
  0,
  Math.sin((degrees * Math.PI) / 360),
  Math.cos((degrees * Math.PI) / 360),
];

/** One UASTC block in its mode for a solid colour: five bits of mode, and then RGBA. */
function greenKtx2(): Buffer {
  const identifier = Buffer.from('ab4b5458203230bb0d0a1a0a', 'hex');
  const header = [0, 1, 4, 4, 0, 0, 1, 1, 0];
  const index = [104, 44, 0, 0, 0, 0, 0, 0, ...[160, 0, 16, 0, 16, 0]];
  const format = [44, 0, 0x280002, 0x0201a6, 0x0303, 16, 0, 0x7f0000, 0, 0, 0xffffffff];
  const block = [0x17 | (0xff00ff00 << 5), 0xff >> 3, 0, 0];
  const words = Uint32Array.of(...header, ...index, ...format, 0, 0, 0, ...block);
  return Buffer.concat([identifier, Buffer.from(words.buffer)]);
}

/** 1.4 m long, with a green flank. It holds its body at 10 degrees to walk, and at 40 to rear. */
export function makeBeast(compression?: 'draco' | 'meshopt' | 'ktx2'): FileSet {
  const [isDraco, isMeshopt, isKtx2] = ['draco', 'meshopt', 'ktx2'].map((it) => it === compression);
  const packed = Buffer.from(isDraco ? PACKED.draco : PACKED.meshopt, 'base64');
  const held = (degrees: number) => Float32Array.of(...aboutZ(degrees), ...aboutZ(degrees));
  const arrays = [TRIANGLE, Float32Array.of(0, 1), held(40), held(10), new Float32Array(6)];
  const plain = Buffer.concat(arrays.map(({ buffer }) => Buffer.from(buffer)));
  const floats = (at: number, count: number, type: string) =>
    ({ bufferView: 0, byteOffset: 4 * at, componentType: 5126, count, type }) as const;
  const animation = (name: string, output: number) => ({
    name,
    samplers: [{ input: 1, output }],
    channels: [{ sampler: 0, target: { node: 0, path: 'rotation' } }],
  });
  const inPacked = { buffer: 0, byteOffset: plain.length, byteLength: packed.length };
  const meshopt = { ...inPacked, byteStride: 12, count: 3, mode: 'ATTRIBUTES' };
  const extensionsUsed = [
    ...(isDraco ? ['KHR_draco_mesh_compression'] : []),
    ...(isMeshopt ? ['EXT_meshopt_compression'] : []),
    ...(isKtx2 ? ['KHR_texture_basisu'] : []),
  ];
  const draco = { KHR_draco_mesh_compression: { bufferView: 1, attributes: { POSITION: 0 } } };
  const colour = isKtx2 ? { baseColorTexture: { index: 0 } } : { baseColorFactor: [0, 1, 0, 1] };
  const json = {
    asset: { version: '2.0' },
    extensionsUsed,
    extensionsRequired: extensionsUsed,
    scenes: [{ nodes: [0] }],
    nodes: [
      { name: 'body', translation: [0, 60, 0], children: [1, 5] },
      ...[1, 2, 3, 4].map((i) => ({
        name: `tail${i}`,
        translation: [-35, 0, 0],
        children: i < 4 ? [i + 1] : undefined,
      })),
      { name: 'flank', mesh: 0, scale: [30, 20, 30], translation: [-30, -20, 0] },
    ],
    skins: [{ joints: [0, 1, 2, 3, 4] }],
    meshes: [
      {
        primitives: [
          {
            attributes: { POSITION: 0, TEXCOORD_0: 4 },
            material: 0,
            extensions: isDraco ? draco : {},
          },
        ],
      },
    ],
    materials: [{ doubleSided: true, pbrMetallicRoughness: { ...colour, metallicFactor: 0 } }],
    textures: isKtx2 ? [{ extensions: { KHR_texture_basisu: { source: 0 } } }] : undefined,
    images: isKtx2 ? [{ uri: 'textures/green%20hide.ktx2' }] : undefined,
    animations: [animation('Rear', 2), animation('Walk', 3)],
    accessors: [
      {
        ...floats(0, 3, 'VEC3'),
        bufferView: isDraco ? undefined : isMeshopt ? 2 : 0,
        min: [-1, 0, 0],
        max: [1, 2, 0],
      },
      { ...floats(9, 2, 'SCALAR'), min: [0], max: [1] },
      floats(11, 2, 'VEC4'),
      floats(19, 2, 'VEC4'),
      floats(27, 3, 'VEC2'),
    ],
    bufferViews: [
      { buffer: 0, byteLength: plain.length },
      inPacked,
      { buffer: 1, byteLength: 36, extensions: { EXT_meshopt_compression: meshopt } },
    ],
    buffers: [
      { uri: 'beast.bin', byteLength: plain.length + packed.length },
      { byteLength: 36, extensions: { EXT_meshopt_compression: { fallback: true } } },
    ],
  };
  return {
    'beast.gltf': Buffer.from(JSON.stringify(json)),
    'beast.bin': Buffer.concat([plain, packed]),
    ...(isKtx2 && { 'green hide.ktx2': greenKtx2() }),
  };
}

/** In centimetres, with a green triangle on its hips. */
export function makeFbx(): Buffer {
  const idOf = (name: string) => (name ? 100 + bones.findIndex(([it]) => it === name) : 0);
  const block = (head: string, ...lines: string[]) =>
    [
      `${head} {`,
      ...lines
        .join('\n')
        .split('\n')
        .map((line) => `\t${line}`),
      '}',
    ].join('\n');
  const properties = (...lines: string[]) =>
    block('Properties70: ', ...lines.map((it) => `P: ${it}`));
  const list = (name: string, numbers: number[]) =>
    block(`${name}: *${numbers.length}`, `a: ${numbers.join()}`);
  const limbs = bones.map(([name, , ...offset]) =>
    block(
      `Model: ${idOf(name)}, "Model::rig:${name}", "LimbNode"`,
      properties(
        `"Lcl Translation", "Lcl Translation", "", "A",${offset.map((it) => 100 * it).join()}`,
      ),
    ),
  );
  const links = [
    ...bones.map(([name, parent]) => [idOf(name), idOf(parent)]),
    [1, idOf('hips')],
    [2, 1],
    [3, 1],
  ];
  const records = [
    '; FBX 7.4.0 project file',
    block('FBXHeaderExtension: ', 'FBXVersion: 7400'),
    block('GlobalSettings: ', properties('"UnitScaleFactor", "double", "Number", "",1')),
    block(
      'Objects: ',
      ...limbs,
      block('Model: 1, "Model::apron", "Mesh"', 'Version: 232'),
      block(
        'Geometry: 2, "Geometry::", "Mesh"',
        list(
          'Vertices',
          [...TRIANGLE].map((it) => 30 * it),
        ),
        list('PolygonVertexIndex', [0, 1, -3]),
      ),
      block(
        'Material: 3, "Material::green", ""',
        'ShadingModel: "lambert"',
        properties(
          '"DiffuseColor", "Color", "", "A",0,1,0',
          '"EmissiveColor", "Color", "", "A",0,0.8,0',
        ),
      ),
    ),
    block('Connections: ', ...links.map((pair) => `C: "OO",${pair.join()}`)),
  ];
  return Buffer.from(`${records.join('\n')}\n`);
}

/** A taller person, in inches, who holds the left arm straight up. */
export function makeBvh(): Buffer {
  const angles: number[] = [];
  const joint = ([name, parent, ...offset]: (typeof bones)[number]): string => {
    angles.push(name === 'leftUpperArm' ? 90 : 0);
    const below = bones.filter(([it, above]) => above === name && !/plait|sleeve/.test(it));
    const head = `${parent === 'root' ? 'ROOT' : 'JOINT'} ${name}`;
    const place = offset.map((it) => 45 * it).join(' ');
    return `${head}\n{\nOFFSET ${place}\nCHANNELS 1 Zrotation\n${below.map(joint).join('')}}\n`;
  };
  const hierarchy = joint(bones[1]);
  const rows = `${angles.join(' ')}\n`.repeat(2);
  return Buffer.from(`HIERARCHY\n${hierarchy}MOTION\nFrames: 2\nFrame Time: 0.5\n${rows}`);
}
