import { create, type MessageInitShape, toBinary } from '@bufbuild/protobuf';
import { SinewError } from './error.js';
import { ClientMessageSchema, Status } from './schema.js';
import type { Json } from './settings.js';

export type MessageInit = Omit<MessageInitShape<typeof ClientMessageSchema>, '$typeName'>;
export type RequestBody = NonNullable<MessageInit['body']>;
export type Bytes = Uint8Array<ArrayBuffer>;

const SLICE_OVERHEAD = 32;

export function encode(message: MessageInit): Bytes {
  try {
    const init = message as MessageInitShape<typeof ClientMessageSchema>;
    return toBinary(ClientMessageSchema, create(ClientMessageSchema, init));
  } catch (error) {
    throw SinewError.from(error, Status.INVALID);
  }
}

/** Anything but bytes goes as JSON. */
export function metadataBytes(metadata: Uint8Array | Json | undefined): Uint8Array | undefined {
  const isBytes = metadata === undefined || metadata instanceof Uint8Array;
  return isBytes ? metadata : new TextEncoder().encode(JSON.stringify(metadata));
}

function commandOf({ body }: MessageInit) {
  return body?.case === 'command' ? body.value.kind : undefined;
}

export function isPut(message: MessageInit): boolean {
  return commandOf(message)?.case?.startsWith('put') ?? false;
}

function slice(bytes: Bytes, sequence: bigint | undefined, limit: number): Bytes[] {
  const most = Math.min(limit, 256 << 10) - SLICE_OVERHEAD;
  return Array.from({ length: Math.ceil(bytes.length / most) }, (_, index) => {
    const end = (index + 1) * most;
    return encode({ sequence, more: end < bytes.length, slice: bytes.subarray(end - most, end) });
  });
}

/** Slices a put, or halves a step, until each part fits. No other request can be split. */
export function encodeInParts(message: MessageInit, limit: number): Bytes[] {
  const bytes = encode(message);
  if (bytes.length <= limit) return [bytes];
  if (isPut(message)) return slice(bytes, message.sequence, limit);
  const kind = commandOf(message);
  const { frames = [], shots = [] } = kind?.case === 'step' ? kind.value : {};
  const half = (frames.length + shots.length) >> 1;
  if (half === 0) {
    const reason = `a request of ${bytes.length} bytes is over the limit of ${limit} (message_bytes)`;
    throw new SinewError(Status.LIMIT, '', reason);
  }
  const part = (from: number, to: number, more?: boolean) => {
    const shotAt = (index: number) => Math.max(index - frames.length, 0);
    const value = { frames: frames.slice(from, to), shots: shots.slice(shotAt(from), shotAt(to)) };
    const body: RequestBody = { case: 'command', value: { kind: { case: 'step', value } } };
    return encodeInParts({ ...message, more, body }, limit);
  };
  return [...part(0, half, true), ...part(half, Infinity, message.more)];
}
