// Makes the module from text that the SDK holds. So no bundler has a file to find, and nothing has
// to be awaited.
import { base64Decode } from '@bufbuild/protobuf/wire';
import { SinewError } from '../error.js';
import { Status } from '../schema.js';
import { PACKED, SIZE, UNPACKER } from './generated/packed.js';

interface Unpacker {
  memory: WebAssembly.Memory;
  reserve(size: number): number;
  unpack(packed: number, packedSize: number, size: number): number;
}

/** WASI's EBADF. The C library has calls for files, and here there are none. */
const NO_SUCH_FILE = 8;

function start(bytes: Uint8Array, host: WebAssembly.ModuleImports = {}): unknown {
  const system = new Proxy({}, { get: () => () => NO_SUCH_FILE });
  try {
    const module = new WebAssembly.Module(bytes as Uint8Array<ArrayBuffer>);
    return new WebAssembly.Instance(module, { host, wasi_snapshot_preview1: system }).exports;
  } catch (error) {
    const needs = "WebAssembly with SIMD, and in a page with a policy, 'wasm-unsafe-eval'";
    throw new SinewError(Status.UNSUPPORTED, '', `Sinew needs ${needs}: ${String(error)}`);
  }
}

/** Gives its exports. */
export function instantiate(host: WebAssembly.ModuleImports): unknown {
  const unpacker = start(base64Decode(UNPACKER)) as Unpacker;
  const packed = base64Decode(PACKED);
  const from = unpacker.reserve(packed.length);
  new Uint8Array(unpacker.memory.buffer).set(packed, from);
  const to = unpacker.unpack(from, packed.length, SIZE);
  return start(new Uint8Array(unpacker.memory.buffer, to, SIZE), host);
}
