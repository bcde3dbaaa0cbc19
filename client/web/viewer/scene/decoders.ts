// The decoders of compressed glTF. The larger two are fetched when a model first needs them.
import type { WebGLRenderer } from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import type { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';

const FOLDER = 'decoders/';

/** Its transcoder makes code from text, which the server allows only in this worker. */
class ConfinedKtx2Loader extends KTX2Loader {
  #ready: Promise<void> | undefined;

  override init(): Promise<void> {
    return (this.#ready ??= super.init().then(() => {
      this.workerPool.setWorkerCreator(() => {
        const worker = new Worker(`${FOLDER}ktx2-worker.js`, { name: this.workerSourceURL });
        const { workerConfig: config, transcoderBinary } = this;
        worker.postMessage({ type: 'init', config, transcoderBinary });
        return worker;
      });
    }));
  }
}

const draco = new DRACOLoader().setDecoderPath(FOLDER);
const ktx2 = new ConfinedKtx2Loader().setTranscoderPath(FOLDER);

/** Textures are transcoded to a format that this renderer has. */
export function decodeFor(renderer: WebGLRenderer): void {
  ktx2.detectSupport(renderer);
}

export function addDecoders(loader: GLTFLoader): GLTFLoader {
  // The one transcoder serves every model, but each finds its textures by its own manager.
  const load: KTX2Loader['load'] = (url, ...rest) =>
    ktx2.load(loader.manager.resolveURL(url), ...rest);
  return loader
    .setDRACOLoader(draco)
    .setKTX2Loader({ load } as unknown as KTX2Loader)
    .setMeshoptDecoder(MeshoptDecoder);
}
