// Keeps a member in its room across lost connections, and joins afresh when the member is gone.
import type { MessageInitShape } from '@bufbuild/protobuf';
import type { Envelope } from './decode.js';
import { type Bytes, encode, type MessageInit } from './encode.js';
import { SinewError } from './error.js';
import { type ReplyCallbacks, type Body, Protocol } from './protocol.js';
import { type Access, DEFAULT_TIMEOUT, DEFAULT_URL, Link, tokenOf } from './link.js';
import { RoomClock } from './room-clock.js';
import { Route } from './route.js';
import * as wire from './schema.js';
import { Status } from './schema.js';
import { steadySeconds } from './time.js';

/** It is waiting once its hello has gone to a server that may not have its room yet. */
export type State = 'connecting' | 'waiting' | 'joined' | 'reconnecting' | 'closed';

export type HelloInit = Omit<MessageInitShape<typeof wire.HelloSchema>, '$typeName'>;

export interface ReconnectOptions extends Access {
  /** Whether to join afresh once the member is gone, as after a restart. Default: true. */
  rejoins?: boolean;
  /** Bytes of requests, other than puts, that may wait for their replies. Default: 8 MiB. */
  maxQueued?: number;
}

export interface ReconnectHandlers {
  hello(): HelloInit;
  changed(state: State, cause?: SinewError): void;
  joined(welcome: wire.Welcome): void;
  restarted(): void;
  /** The member is gone, and its characters with it. */
  left(): void;
  heard(body: Body): void;
}

/** What is left to try after a connection has ended. To repeat is to go on with the same hello. */
type Recovery = 'resume' | 'repeat' | 'rejoin' | 'none';

const RECHECK_SECONDS = 0.05;
const LONGEST_RESUMING_PAUSE = 0.5;
const LONGEST_PAUSE = 2;
const LEAST_SILENCE_LIMIT = 2;

function recoveryAfter(cause: SinewError, wasResuming: boolean): Recovery {
  switch (cause.status) {
    case Status.IO:
    case Status.TIMEOUT:
      return 'resume';
    case Status.CLOSED:
    case Status.EXPIRED:
    case Status.LIMIT:
    case Status.NO_MEMORY:
    case Status.NOT_FOUND:
      return 'rejoin';
    default:
      return wasResuming ? 'rejoin' : 'none';
  }
}

export class Reconnector {
  state: State = 'connecting';
  cause: SinewError | undefined;
  /** The latest, even if that member is gone. */
  welcome: wire.Welcome | undefined;
  clock = new RoomClock(false, 0, 0);
  stepSeconds = 0;
  readonly traffic = { received: 0, sent: 0 };

  #options: ReconnectOptions;
  readonly #handlers: ReconnectHandlers;
  readonly #protocol: Protocol;
  readonly #route: Route;
  #link: Link | undefined;
  #isMember = false;
  /** The server has refused to resume with the token that it remembers. */
  #needsToken = false;
  #resumeUntil = 0;
  /** For a newcomer that a cluster has told to retry: when it stops asking. */
  #repeatUntil: number | undefined;
  #heardAt = 0;
  /** For whatever is due next: an attempt, a ping, or giving up on either. */
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(options: ReconnectOptions, handlers: ReconnectHandlers) {
    this.#options = options;
    this.#handlers = handlers;
    this.#protocol = new Protocol(options.maxQueued ?? 8 << 20);
    this.#route = new Route(options.url ?? DEFAULT_URL);
    this.#attempt();
  }

  /** Requests wait for the first welcome and for a resumption, but not for another member. */
  ask(message: MessageInit, callbacks: ReplyCallbacks): void {
    if (!this.#isMember && this.cause) throw this.cause;
    const parts = this.#protocol.ask(message, callbacks);
    if (this.state === 'joined') this.#send(parts);
  }

  /** Gives the token to renew with. Unless a function supplies them, later hellos carry it too. */
  async nextToken(token?: string): Promise<string> {
    if (token !== undefined && typeof this.#options.token !== 'function')
      this.#options = { ...this.#options, token };
    return token ?? (await tokenOf(this.#options)) ?? '';
  }

  close(): void {
    if (this.state === 'closed') return;
    if (this.state === 'joined') this.#send([encode({ body: { case: 'goodbye', value: {} } })]);
    this.#lose(new SinewError(Status.CLOSED, '', 'the client was closed'), 'none');
  }

  #after(seconds: number, action: () => void): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, 1000 * seconds);
  }

  #send(messages: Bytes[]): void {
    for (const bytes of messages) {
      this.traffic.sent += bytes.length;
      this.#link?.send(bytes);
    }
  }

  #setState(state: State, cause?: SinewError): void {
    const hasChanged = state !== this.state || cause?.message !== this.cause?.message;
    this.state = state;
    this.cause = cause;
    if (hasChanged) this.#handlers.changed(state, cause);
  }

  // ---- Getting in ----

  #attempt(): void {
    const { url } = this.#route;
    const link: Link = new Link(url, this.#options, {
      opened: () => {
        this.#sendHello(link).catch((error: unknown) => {
          if (link === this.#link) this.#lose(SinewError.from(error, Status.IO));
        });
      },
      received: (envelope, size) => {
        this.traffic.received += size;
        this.#receive(envelope);
      },
      lost: (cause) => {
        this.#lose(cause);
      },
    });
    const timeout = this.#isMember
      ? LEAST_SILENCE_LIMIT
      : (this.#options.timeout ?? DEFAULT_TIMEOUT);
    this.#link = link;
    this.#after(timeout, () => {
      this.#lose(new SinewError(Status.TIMEOUT, '', `${url} did not answer within ${timeout} s`));
    });
  }

  async #sendHello(link: Link): Promise<void> {
    const { room, resumeKey } = this.welcome ?? {};
    // A function may be slow, so a member asks it only when it must.
    const canSkip =
      this.#isMember && !this.#needsToken && typeof this.#options.token === 'function';
    const token = canSkip ? undefined : await tokenOf(this.#options);
    const hello: HelloInit = this.#isMember
      ? { room, resumeKey, token, heard: BigInt(this.#protocol.heard) }
      : { ...this.#handlers.hello(), token };
    if (link !== this.#link) return;
    const value = hello as MessageInitShape<typeof wire.HelloSchema>;
    this.#send([encode({ body: { case: 'hello', value } })]);
    if (hello.waits) {
      clearTimeout(this.#timer);
      this.#repeatUntil = undefined;
      this.#setState('waiting', this.cause);
    }
  }

  #enter(welcome: wire.Welcome): void {
    const isNew = !this.#isMember;
    this.#isMember = true;
    this.#needsToken = false;
    this.#repeatUntil = undefined;
    this.#route.connected(welcome.address);
    this.welcome = welcome;
    this.#protocol.messageBytes = Number(welcome.limits?.messageBytes ?? Infinity);
    if (isNew || welcome.restarted) {
      this.clock = new RoomClock(
        welcome.clock === wire.Clock.LIVE,
        welcome.roomTime,
        steadySeconds(),
      );
    }
    // First, so that what its listeners ask goes with the requests that have waited.
    if (welcome.restarted && !isNew) this.#handlers.restarted();
    if (!this.#link) return;
    this.#send(this.#protocol.resume(welcome.restarted ? 0 : Number(welcome.sequence)));
    this.#ping();
    this.#setState('joined');
    if (isNew && this.state === 'joined') this.#handlers.joined(welcome);
  }

  // ---- Staying in ----

  #receive(envelope: Envelope): void {
    this.#heardAt = steadySeconds();
    if (envelope.body.case === 'welcome') {
      this.#enter(envelope.body.value);
    } else if (envelope.body.case === 'goAway') {
      this.#onGoAway(envelope.body.value);
    } else {
      const body = this.#protocol.take(envelope);
      if (body?.case === 'pong') this.#onPong(body.value);
      else if (body) this.#handlers.heard(body);
    }
  }

  /** A hidden tab may run no timer. That loses nothing: its browser answers the server's pings. */
  #ping(): void {
    const now = steadySeconds();
    const heard = BigInt(this.#protocol.heard);
    this.#send([encode({ heard, body: { case: 'sync', value: now } })]);
    this.#watchForSilence(now);
  }

  /** A link that dies without a word shows only as silence. Half the grace is left for resuming. */
  #watchForSilence(since: number): void {
    this.#after(
      Math.max((this.welcome?.limits?.graceSeconds ?? 0) / 2, LEAST_SILENCE_LIMIT),
      () => {
        // Once more, since a tab that was frozen may run its timers before it reads its socket.
        this.#after(RECHECK_SECONDS, () => {
          if (this.#heardAt > since) this.#watchForSilence(this.#heardAt);
          else this.#lose(new SinewError(Status.IO, '', 'the server does not answer'));
        });
      },
    );
  }

  #onPong(pong: wire.Pong): void {
    const pause = this.clock.hear(pong.roomTime, pong.echo, this.#heardAt);
    this.stepSeconds = pong.stepSeconds;
    this.#after(pause, () => {
      this.#ping();
    });
  }

  // ---- Losing it ----

  get #grace(): number {
    return this.welcome?.resumeKey.length ? (this.welcome.limits?.graceSeconds ?? 0) : 0;
  }

  #onGoAway({ reason, redirect, mayResume }: wire.GoAway): void {
    const isResuming = this.#isMember && this.state !== 'joined';
    if (isResuming && reason?.field === 'token' && !this.#needsToken) {
      this.#needsToken = true;
      this.#lose(SinewError.of(reason), 'resume');
      return;
    }
    const refusal = this.#route.refusal(redirect);
    if (refusal || !mayResume) {
      this.#lose(refusal ?? SinewError.of(reason), refusal && 'none');
      return;
    }
    // A room that cannot be had for now keeps its members' places meanwhile.
    if (!redirect) this.#resumeUntil = steadySeconds() + this.#grace;
    if (!this.#isMember)
      this.#repeatUntil ??= steadySeconds() + (this.#options.timeout ?? DEFAULT_TIMEOUT);
    // A newcomer tries other nodes, but is soon told if none can reach Redis.
    if (this.#repeatUntil !== undefined && reason?.status === Status.IO)
      this.#repeatUntil = Math.min(this.#repeatUntil, steadySeconds() + 2);
    this.#lose(SinewError.of(reason), 'resume', redirect);
  }

  /** retryAt is given if the server said to go on: its redirect, or empty for the first address. */
  #lose(cause: SinewError, wanted?: Recovery, retryAt?: string): void {
    const wasIn = this.state === 'joined';
    if (wasIn) this.#resumeUntil = steadySeconds() + this.#grace;
    const recovery = this.#narrow(wanted ?? recoveryAfter(cause, this.#isMember && !wasIn));
    const hasLeft = this.#isMember && recovery !== 'resume';
    clearTimeout(this.#timer);
    this.#link?.close();
    this.#link = undefined;
    this.#isMember = recovery === 'resume';
    if (recovery !== 'none') this.#retry(retryAt);
    if (recovery === 'repeat') return;
    if (recovery !== 'resume') this.#protocol.abandon(cause);
    this.#setState(recovery === 'none' ? 'closed' : 'reconnecting', cause);
    if (hasLeft) this.#handlers.left();
  }

  /** What can be done of what would help. A first attempt is the only one, unless it waits or is told to retry. */
  #narrow(recovery: Recovery): Recovery {
    const until = this.#isMember ? this.#resumeUntil : (this.#repeatUntil ?? 0);
    if (recovery === 'resume' && steadySeconds() < until)
      return this.#isMember ? 'resume' : 'repeat';
    const hasGotThrough = this.state !== 'connecting';
    return recovery !== 'none' && hasGotThrough && (this.#options.rejoins ?? true)
      ? 'rejoin'
      : 'none';
  }

  #retry(retryAt?: string): void {
    const longest = this.#isMember ? LONGEST_RESUMING_PAUSE : LONGEST_PAUSE;
    const pause =
      retryAt === undefined ? this.#route.fail(longest) : this.#route.follow(retryAt, longest);
    this.#after(pause, () => this.#attempt());
  }
}
