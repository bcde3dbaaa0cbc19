// A member's requests and replies, across its connections. It knows no socket and no clock.
import { decodeEnvelope, type Envelope } from './decode.js';
import { type Bytes, encodeInParts, isPut, type MessageInit } from './encode.js';
import { SinewError } from './error.js';
import { Status } from './schema.js';

export type Body = Envelope['body'];

/** Called as the reply is read, and not later as a promise would be, so it keeps its place. */
export interface ReplyCallbacks {
  answer(body: Body): void;
  fail(error: SinewError): void;
}

interface Pending {
  sequence: number;
  parts: Bytes[];
  size: number;
  callbacks: ReplyCallbacks;
}

/** A body that comes in parts is nothing but lists. */
function join(earlier: Body, later: Body): Body {
  const lists = earlier.value as Record<string, unknown>;
  for (const [key, items] of Object.entries(later.value as object)) {
    if (Array.isArray(items)) lists[key] = [lists[key] ?? [], items].flat();
  }
  return earlier;
}

function joinSlices(slices: Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(slices.reduce((sum, slice) => sum + slice.length, 0));
  slices.reduce((at, slice) => (bytes.set(slice, at), at + slice.length), 0);
  return bytes;
}

export class Protocol {
  /** The counted messages that have come. */
  heard = 0;
  messageBytes = 4 << 20;
  #sequence = 0;
  #pending: Pending[] = [];
  #queued = 0;
  #parts: Body | undefined;
  #slices: Uint8Array[] = [];

  constructor(readonly maxQueued: number) {}

  /** Gives the messages to send, which it keeps until they are answered. */
  ask(message: MessageInit, callbacks: ReplyCallbacks): Bytes[] {
    const sequence = this.#sequence + 1;
    const numbered = { ...message, sequence: BigInt(sequence), heard: BigInt(this.heard) };
    const parts = encodeInParts(numbered, this.messageBytes);
    // Definitions do not pile up as frames do, and one map would fill the queue.
    const size = isPut(message) ? 0 : parts.reduce((sum, part) => sum + part.length, 0);
    if (size > 0 && this.#queued > 0 && this.#queued + size > this.maxQueued) {
      throw new SinewError(Status.LIMIT, 'maxQueued', `${this.#queued} bytes have no reply yet`);
    }
    this.#sequence = sequence;
    this.#queued += size;
    this.#pending.push({ sequence, parts, size, callbacks });
    return parts;
  }

  /** For a new connection: the requests after the last that the room has had. */
  resume(lastHad: number): Bytes[] {
    this.#parts = undefined;
    this.#slices = [];
    return this.#pending.flatMap(({ sequence, parts }) => (sequence > lastHad ? parts : []));
  }

  /** Gives a reply to its request's callbacks. Gives what answers no request, once it is whole. */
  take({ sequence, more, fleeting, slice, body }: Envelope): Body | undefined {
    if (slice) {
      this.#slices.push(slice);
      return more ? undefined : this.take(decodeEnvelope(joinSlices(this.#slices.splice(0))));
    }
    const whole = this.#parts ? join(this.#parts, body) : body;
    this.#parts = more ? whole : undefined;
    if (more) return undefined;
    if (!fleeting) this.heard++;
    if (sequence === 0) return whole;
    const oldest = this.#pending.at(0);
    if (oldest?.sequence !== sequence) {
      throw new SinewError(Status.PROTOCOL, 'sequence', `${sequence} answers no request`);
    }
    this.#pending.shift();
    this.#queued -= oldest.size;
    if (whole.case === 'refusal') oldest.callbacks.fail(SinewError.of(whole.value));
    else oldest.callbacks.answer(whole);
    return undefined;
  }

  /** The member is gone. Its requests may or may not have been applied. */
  abandon(cause: SinewError): void {
    const abandoned = this.#pending;
    this.#pending = [];
    this.#parts = undefined;
    this.#slices = [];
    this.heard = this.#sequence = this.#queued = 0;
    for (const { callbacks } of abandoned) callbacks.fail(cause);
  }
}
