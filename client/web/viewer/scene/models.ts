// Loads glTF, VRM and FBX files, from the places that the server allows or from the user's disk.
import { type VRM, VRMLoaderPlugin, VRMLookAtLoaderPlugin } from '@pixiv/three-vrm';
import { Group, LoadingManager, type Object3D } from 'three';
import { FBXLoader } from 'three/addons/loaders/FBXLoader.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import type { Files } from '../../src/index.js';
import type { Model } from '../../src/three/index.js';
import { addDecoders } from './decoders.js';

const ASSETS = new URL('assets/', location.href);

export interface LoadedModel {
  /** For an Avatar. */
  model: Model;
  scene: Object3D;
  vrm?: VRM;
  /** The files that a dropped model names, and that were not dropped with it. */
  missing: string[];
}

/** By each dropped model's address: the files beside it, and the addresses that they have got. */
const dropped = new Map<string, { files: Files; addresses: Map<string, string> }>();

/** Eyes are bones like any other here, and the stack's to turn. */
class NoGaze extends VRMLookAtLoaderPlugin {
  override afterRoot(): Promise<void> {
    return Promise.resolve();
  }
}

async function checkOrigin({ origin, protocol }: URL): Promise<void> {
  if (origin === location.origin) return;
  const settings = await fetch('viewer.json');
  const { asset_origins: allowed } = (await settings.json()) as { asset_origins: string[] };
  if (!/^https?:$/.test(protocol)) throw new Error('its address is not http or https');
  if (!allowed.includes(origin) && !allowed.includes('*')) {
    throw new Error(`sinewd was started without --asset-origin ${origin}`);
  }
}

async function download(url: URL): Promise<ArrayBuffer> {
  await checkOrigin(url);
  const response = await fetch(url).catch(() => {
    throw new Error(
      url.protocol === 'blob:'
        ? 'it is a file that was opened in another browser'
        : `${url.origin} is out of reach, or does not share it`,
    );
  });
  if (response.ok) return response.arrayBuffer();
  throw new Error(`the server says ${response.status}: ${(await response.text()).slice(0, 80)}`);
}

/** Anything but a URL is a file's name within the server's assets, which may hold # or ?. */
function urlOf(address: string): URL {
  const isUrl = /^(blob:|([a-z]+:)?\/\/)/i.test(address);
  return new URL(isUrl ? address : address.split('/').map(encodeURIComponent).join('/'), ASSETS);
}

function addressOf(bytes: Uint8Array): string {
  return URL.createObjectURL(new Blob([bytes as Uint8Array<ArrayBuffer>]));
}

export function formatOf(bytes: Uint8Array): 'gltf' | 'fbx' | undefined {
  const start = new TextDecoder().decode(bytes.subarray(0, 1024));
  if (/^(glTF|\s*\{)/.test(start)) return 'gltf';
  return /^Kaydara FBX|^; FBX|FBXHeaderExtension/.test(start) ? 'fbx' : undefined;
}

async function parseGltf(bytes: ArrayBuffer, folder: string, manager: LoadingManager) {
  const gltf = await addDecoders(new GLTFLoader(manager))
    .register((parser) => new VRMLoaderPlugin(parser, { lookAtPlugin: new NoGaze(parser) }))
    .parseAsync(bytes, folder);
  const vrm = (gltf.userData.vrm as VRM | null | undefined) ?? undefined;
  return { model: gltf, scene: gltf.scene, vrm };
}

function parseFbx(bytes: ArrayBuffer, folder: string, manager: LoadingManager) {
  const top = new FBXLoader(manager).parse(bytes, folder);
  const strays: Object3D[] = [];
  top.traverse((node) => {
    // Under the names that the importer gives them. Its own top bone turns the file's axes.
    node.userData.name = (node.userData.originalName as string | undefined) ?? 'RootNode';
    if ('isLight' in node) strays.push(node);
  });
  for (const light of strays) light.visible = false;
  const scene = new Group().add(top);
  return { model: scene, scene };
}

/** Gives a dropped model an address for loadModel(), until it is taken back. */
export function lendModel(bytes: Uint8Array, beside: Files): string {
  const address = addressOf(bytes);
  dropped.set(address, { files: beside, addresses: new Map() });
  return address;
}

export function takeModelBack(address: string): void {
  for (const each of [address, ...(dropped.get(address)?.addresses.values() ?? [])]) {
    URL.revokeObjectURL(each);
  }
  dropped.delete(address);
}

export async function loadModel(address: string): Promise<LoadedModel> {
  const url = urlOf(address);
  const bytes = await download(url);
  const format = formatOf(new Uint8Array(bytes));
  if (!format) throw new Error('it is not a glTF, GLB, VRM or FBX file');

  const beside = dropped.get(address);
  const missing: string[] = [];
  const manager = new LoadingManager().setURLModifier((wanted) => {
    if (!beside || /^(blob|data):/.test(wanted)) return wanted;
    const file = beside.files.get(wanted);
    if (!file) missing.push(wanted);
    const lent = beside.addresses.get(wanted) ?? addressOf(file ?? new Uint8Array());
    beside.addresses.set(wanted, lent);
    return lent;
  });
  const folder = beside ? '' : new URL('.', url.protocol === 'blob:' ? ASSETS : url).href;
  try {
    return {
      ...(await (format === 'gltf' ? parseGltf : parseFbx)(bytes, folder, manager)),
      missing,
    };
  } catch (error) {
    throw missing.length > 0 ? new MissingFile(missing[0]) : error;
  }
}

export class MissingFile extends Error {
  constructor(name: string) {
    super(`it needs ${name}; drop that too`);
  }
}
