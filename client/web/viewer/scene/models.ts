// Loads glTF and VRM files, from the places that the server allows.
import { type VRM, VRMLoaderPlugin, VRMLookAtLoaderPlugin } from '@pixiv/three-vrm';
import { type GLTF, GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

const ASSETS = new URL('assets/', location.href);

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

/** A relative address is within the server's assets. */
export async function loadModel(address: string): Promise<GLTF> {
  const url = new URL(address, ASSETS);
  const bytes = await download(url);
  if (!/^(glTF|\s*\{)/.test(new TextDecoder().decode(bytes.slice(0, 64)))) {
    throw new Error('it is not a glTF, GLB or VRM file');
  }
  return new GLTFLoader()
    .register((parser) => new VRMLoaderPlugin(parser, { lookAtPlugin: new NoGaze(parser) }))
    .parseAsync(bytes, url.href.replace(/[^/]*$/, ''));
}

export function vrmOf(gltf: GLTF): VRM | undefined {
  return (gltf.userData.vrm as VRM | null | undefined) ?? undefined;
}
