// Calls into C. client/web/wasm/exchange.h is the other side.
import { create, type DescMessage, type MessageInitShape, toBinary } from '@bufbuild/protobuf';
import { invalid, SinewError } from '../error.js';
import { Status } from '../schema.js';
import type { Calls, Pointer } from './calls.js';
import { instantiate } from './instantiate.js';
import { socketCalls } from './sockets.js';

/** Gives a file's bytes by its path, as a Map does. */
export interface Files {
  get(path: string): Uint8Array | undefined;
}

interface Heap {
  bytes: Uint8Array;
  words: Int32Array;
  floats: Float32Array;
  doubles: Float64Array;
}

/** Offsets in a sinew_error. */
const FIELD = 4;
const MESSAGE = 256;

let calls: Calls | undefined;
let views: Heap | undefined;
let errorAt = 0;
/** Of the present call. */
let lending: { files?: Files; given: Uint8Array[]; warnings: string[] } | undefined;

/** Growing the memory empties these, so ask again after each call into C. */
export function heap(): Heap {
  if (views?.bytes.length) return views;
  const { buffer } = module().memory;
  return (views = {
    bytes: new Uint8Array(buffer),
    words: new Int32Array(buffer),
    floats: new Float32Array(buffer),
    doubles: new Float64Array(buffer),
  });
}

/** C's addresses come signed. */
function bytesAt(at: Pointer, size: number): Uint8Array {
  return heap().bytes.subarray(at >>> 0, (at >>> 0) + size);
}

function textAt(at: Pointer): string {
  return new TextDecoder().decode(bytesAt(at, heap().bytes.indexOf(0, at >>> 0) - (at >>> 0)));
}

const host = {
  ...socketCalls(bytesAt, textAt),
  give: (at: Pointer, size: number) => lending?.given.push(bytesAt(at, size).slice()),
  warn: (_: Pointer, warning: Pointer) => lending?.warnings.push(textAt(warning)),
  readFile(_: Pointer, path: Pointer, bytesOut: Pointer, sizeOut: Pointer): boolean {
    const bytes = lending?.files?.get(textAt(path));
    // Nothing may be thrown through C, which would leave its stack behind.
    const at = bytes ? module().reserve(bytes.length + 1) : 0;
    if (!bytes || !at) return false;
    bytesAt(at, bytes.length).set(bytes);
    heap().words[bytesOut >>> 2] = at;
    heap().words[sizeOut >>> 2] = bytes.length;
    return true;
  },
};

/** For calls that cannot fail. The first one makes the module. */
export function module(): Calls {
  if (calls) return calls;
  calls = instantiate(host) as Calls;
  calls._initialize();
  errorAt = calls.errorAddress();
  return calls;
}

export function throwIfFailed(): void {
  const { words } = heap();
  if (words[errorAt >> 2] === 0) return;
  const status = words[errorAt >> 2] as unknown as Status;
  words[errorAt >> 2] = 0;
  throw new SinewError(status, textAt(errorAt + FIELD), textAt(errorAt + MESSAGE));
}

/** Makes one call, throws if it fails, and frees its arguments. */
export function call<Value>(work: (c: Calls) => Value): Value {
  const c = module();
  try {
    const value = work(c);
    throwIfFailed();
    return value;
  } finally {
    c.clear();
  }
}

/** The same for one that gives bytes back, or reads files. */
export function collect<Value>(work: (c: Calls) => Value, files?: Files) {
  const { given, warnings } = (lending = {
    files,
    given: [] as Uint8Array[],
    warnings: [] as string[],
  });
  try {
    return { value: call(work), given, warnings };
  } finally {
    lending = undefined;
  }
}

// ---- Arguments, which last for their call ----

export function putBytes(bytes: Uint8Array | undefined): [at: Pointer, size: number] {
  if (!bytes) return [0, 0];
  const at = module().reserve(bytes.length + 1) >>> 0;
  if (!at) throwIfFailed();
  heap().bytes.set(bytes, at);
  return [at, bytes.length];
}

export function putText(text: string | undefined): Pointer {
  if (text?.includes('\0')) throw invalid('', `${JSON.stringify(text)} must not hold a NUL`);
  return text === undefined ? 0 : putBytes(new TextEncoder().encode(`${text}\0`))[0];
}

export function putMessage<Schema extends DescMessage>(
  schema: Schema,
  message: MessageInitShape<Schema> | undefined,
): [at: Pointer, size: number] {
  try {
    return putBytes(message && toBinary(schema, create(schema, message)));
  } catch (error) {
    throw SinewError.from(error, Status.INVALID);
  }
}

/** WebAssembly would cut anything else down to one without a word. */
export function unsigned(field: string, number: number): number {
  if (number === number >>> 0) return number;
  throw invalid(field, `must be a whole number, from 0, not ${number}`);
}

// ---- Objects ----

type Destroyer = keyof Calls & (`${string}Destroy` | 'sessionClose');

const owners = new FinalizationRegistry<[Destroyer, Pointer]>(([destroyer, object]) => {
  module()[destroyer](object);
});

/** Destroys an object of C's once its owner has been collected, unless it is disowned first. */
export function own(owner: object, destroyer: Destroyer, object: Pointer): Pointer {
  owners.register(owner, [destroyer, object], owner);
  return object;
}

/** Makes such an object. A refusal names the option as the SDK spells it. */
export function make(owner: object, destroyer: Destroyer, work: (c: Calls) => Pointer): Pointer {
  try {
    return own(owner, destroyer, call(work));
  } catch (error) {
    const { status, field, reason } = SinewError.from(error, Status.INVALID);
    const option = field.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
    throw new SinewError(status, option, reason);
  }
}

export function disown(owner: object): void {
  owners.unregister(owner);
}
