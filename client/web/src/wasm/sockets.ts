// Lends WebSockets to C's client, which reads and writes them in client/c/transport/host_socket.c.
import { BinaryWriter } from '@bufbuild/protobuf/wire';
import { type Access, makeSocket } from '../link.js';
import { steadySeconds } from '../time.js';
import type { Pointer } from './calls.js';

export interface Borrower {
  access: Pick<Access, 'socket'>;
  /** A message waits to be read. */
  received(): void;
}

const ENDED = -1;

class LentSocket {
  state = 0;
  #socket: WebSocket | undefined;
  /** Each with its length before it. */
  readonly #input: Uint8Array[] = [];

  constructor(url: string, borrower: Borrower) {
    makeSocket(url, borrower.access).then(
      (socket) => this.#adopt(socket, borrower),
      () => (this.state = ENDED),
    );
  }

  read(room: Uint8Array): number {
    const first = this.#input.at(0);
    if (!first) return Math.min(this.state, 0);
    room.set(first.subarray(0, room.length));
    if (first.length > room.length) this.#input[0] = first.subarray(room.length);
    else this.#input.shift();
    return Math.min(first.length, room.length);
  }

  send(message: Uint8Array): void {
    const socket = this.#socket;
    if (socket && socket.readyState === socket.OPEN) socket.send(message.slice());
  }

  /** A browser logs an error for one that is closed while it connects, so that is left to open. */
  close(): void {
    if (this.state > 0) this.#socket?.close();
    this.state = ENDED;
  }

  #adopt(socket: WebSocket, borrower: Borrower): void {
    this.#socket = socket;
    socket.binaryType = 'arraybuffer';
    socket.onopen = () => {
      if (this.state === ENDED) socket.close();
      else this.state = 1;
    };
    socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => {
      this.#input.push(new BinaryWriter().bytes(new Uint8Array(data)).finish());
      borrower.received();
    };
    socket.onerror = socket.onclose = () => (this.state = ENDED);
  }
}

const sockets = new Map<number, LentSocket>();
let lastHandle = 0;
let borrower: Borrower | undefined;

/** Runs a call that may open a socket. */
export function lendSockets<Value>(to: Borrower, work: () => Value): Value {
  borrower = to;
  try {
    return work();
  } finally {
    borrower = undefined;
  }
}

export function socketCalls(
  bytesAt: (at: Pointer, size: number) => Uint8Array,
  textAt: (at: Pointer) => string,
) {
  return {
    seconds: steadySeconds,
    socketOpen(url: Pointer): number {
      lastHandle++;
      if (borrower) sockets.set(lastHandle, new LentSocket(textAt(url), borrower));
      return lastHandle;
    },
    socketConnect: (handle: number) => sockets.get(handle)?.state ?? ENDED,
    socketRead: (handle: number, at: Pointer, size: number) =>
      sockets.get(handle)?.read(bytesAt(at, size)) ?? ENDED,
    socketSend: (handle: number, at: Pointer, size: number) =>
      sockets.get(handle)?.send(bytesAt(at, size)),
    socketClose(handle: number): void {
      sockets.get(handle)?.close();
      sockets.delete(handle);
    },
  };
}
