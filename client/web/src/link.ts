import { decodeEnvelope, type Envelope } from './decode.js';
import type { Bytes } from './encode.js';
import { invalid, SinewError } from './error.js';
import { Status } from './schema.js';

export const DEFAULT_URL = 'ws://127.0.0.1:7401';

export interface Access {
  /** ws://HOST:PORT or wss://HOST:PORT. Default: ws://127.0.0.1:7401. */
  url?: string;
  /** For a server that has keys. A function is asked each time that one is needed. */
  token?: string | (() => string | Promise<string>);
  /** Seconds that the server may take to let the client in. Default: 10. */
  timeout?: number;
  /** Makes the WebSocket, as for a certificate authority of your own in Node. */
  socket?: (url: string) => WebSocket;
}

export const DEFAULT_TIMEOUT = 10;

export async function tokenOf({ token }: Access): Promise<string | undefined> {
  return typeof token === 'function' ? token() : token;
}

export interface LinkHandlers {
  opened(): void;
  received(envelope: Envelope, size: number): void;
  /** At most once, and never after close(). */
  lost(cause: SinewError): void;
}

export async function makeSocket(url: string, access: Access): Promise<WebSocket> {
  if (!/^wss?:\/\//.test(url))
    throw invalid('url', `must begin with ws:// or wss://, not "${url}"`);
  if (access.socket) return access.socket(url);
  if (typeof WebSocket === 'function') return new WebSocket(url);
  // Node has its own from version 22.
  const { WebSocket: NodeSocket } = await import('ws');
  return new NodeSocket(url, { perMessageDeflate: false }) as unknown as WebSocket;
}

/** One WebSocket, as messages. */
export class Link {
  #handlers: LinkHandlers | undefined;
  #socket: WebSocket | undefined;
  #hasOpened = false;

  constructor(
    readonly url: string,
    access: Access,
    handlers: LinkHandlers,
  ) {
    this.#handlers = handlers;
    makeSocket(url, access).then(
      (socket) => {
        this.#adopt(socket);
      },
      (error: unknown) => {
        this.#lose(SinewError.from(error, Status.INVALID));
      },
    );
  }

  send(bytes: Bytes): void {
    const socket = this.#socket;
    if (socket && socket.readyState === socket.OPEN) socket.send(bytes);
  }

  /** A browser logs an error for one that is closed while it connects, so that is left to open. */
  close(): void {
    this.#handlers = undefined;
    if (this.#hasOpened) this.#socket?.close();
  }

  #adopt(socket: WebSocket): void {
    let detail = '';
    this.#socket = socket;
    socket.binaryType = 'arraybuffer';
    socket.onopen = () => {
      this.#hasOpened = true;
      if (this.#handlers) this.#handlers.opened();
      else socket.close();
    };
    socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => {
      this.#receive(new Uint8Array(data));
    };
    // Node says why; a browser does not.
    socket.onerror = (event) => {
      if ('message' in event && event.message) detail = `: ${event.message as string}`;
    };
    socket.onclose = () => {
      const what = this.#hasOpened ? 'lost the connection to' : 'cannot connect to';
      this.#lose(new SinewError(Status.IO, '', `${what} ${this.url}${detail}`));
    };
  }

  #receive(bytes: Uint8Array): void {
    try {
      this.#handlers?.received(decodeEnvelope(bytes), bytes.length);
    } catch (error) {
      this.#lose(SinewError.from(error, Status.PROTOCOL));
    }
  }

  #lose(cause: SinewError): void {
    const handlers = this.#handlers;
    this.close();
    handlers?.lost(cause);
  }
}
