// Keeps a member in its room across lost connections, and joins afresh when the member is gone.
import type { MessageInitShape } from '@bufbuild/protobuf';
import type { Envelope } from './decode.js';
import { type Bytes, encode, type MessageInit } from './encode.js';
import { SinewError } from './error.js';
import { type Asker, type Body, Exchange } from './exchange.js';
import { type Access, DEFAULT_TIMEOUT, DEFAULT_URL, Link, tokenOf } from './link.js';
import { steadySeconds } from './playhead.js';
import { RoomClock } from './room-clock.js';
import { Route } from './route.js';
import * as wire from './schema.js';
import { Status } from './schema.js';

/** It is waiting once its hello has gone to a server that may not have its room yet. */
export type State = 'connecting' | 'waiting' | 'joined' | 'reconnecting' | 'closed';

export type HelloInit = Omit<MessageInitShape<typeof wire.HelloSchema>, '$typeName'>;

export interface TetherOptions extends Access {
  /** Whether to join afresh once the member is gone, as after a restart. Default: true. */
  rejoins?: boolean;
  /** Bytes of requests that may wait for their replies. Default: 8 MiB. */
  maxQueued?: number;
}

export interface TetherHandlers {
  hello(): HelloInit;
  changed(state: State, cause?: SinewError): void;
  joined(welcome: wire.Welcome): void;
  restarted(): void;
  /** The member is gone, and its characters with it. */
  left(): void;
  heard(body: Body): void;
}

/** What is left to try after a connection has ended. To repeat is to go on with the same hello. */
type Recourse = 'resume' | 'repeat' | 'rejoin' | 'none';

const LAST_LOOK = 0.05;
const LONGEST_RESUMING_PAUSE = 0.5;
const LONGEST_PAUSE = 2;
const LEAST_PATIENCE = 2;

function recourseAfter(cause: SinewError, wasResuming: boolean): Recourse {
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

export class Tether {
  state: State = 'connecting';
  cause: SinewError | undefined;
  /** The latest, even if that member is gone. */
  welcome: wire.Welcome | undefined;
  clock = new RoomClock(false, 0, 0);
  stepSeconds = 0;
  readonly traffic = { received: 0, sent: 0 };

  readonly #options: TetherOptions;
  readonly #handlers: TetherHandlers;
  readonly #exchange: Exchange;
  readonly #route: Route;
  #link: Link | undefined;
  #isMember = false;
  #resumeUntil = 0;
  /** For a newcomer that a cluster has referred: when it stops asking. */
  #repeatUntil: number | undefined;
  #heardAt = 0;
  /** For whatever is due next: an attempt, a ping, or losing faith in either. */
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(options: TetherOptions, handlers: TetherHandlers) {
    this.#options = options;
    this.#handlers = handlers;
    this.#exchange = new Exchange(options.maxQueued ?? 8 << 20);
    this.#route = new Route(options.url ?? DEFAULT_URL);
    this.#attempt();
  }

  /** Requests wait for the first welcome and for a resumption, but not for another member. */
  ask(message: MessageInit, asker: Asker): void {
    if (!this.#isMember && this.cause) throw this.cause;
    const parts = this.#exchange.ask(message, asker);
    if (this.state === 'joined') this.#send(parts);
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

  #become(state: State, cause?: SinewError): void {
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
        this.#greet(link).catch((error: unknown) => {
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
    const timeout = this.#isMember ? LEAST_PATIENCE : (this.#options.timeout ?? DEFAULT_TIMEOUT);
    this.#link = link;
    this.#after(timeout, () => {
      this.#lose(new SinewError(Status.TIMEOUT, '', `${url} did not answer within ${timeout} s`));
    });
  }

  async #greet(link: Link): Promise<void> {
    const { room, resumeKey } = this.welcome ?? {};
    const hello: HelloInit = this.#isMember
      ? { room, resumeKey, heard: BigInt(this.#exchange.heard) }
      : { ...this.#handlers.hello(), token: await tokenOf(this.#options) };
    if (link !== this.#link) return;
    const value = hello as MessageInitShape<typeof wire.HelloSchema>;
    this.#send([encode({ body: { case: 'hello', value } })]);
    if (hello.waits) {
      clearTimeout(this.#timer);
      this.#repeatUntil = undefined;
      this.#become('waiting', this.cause);
    }
  }

  #enter(welcome: wire.Welcome): void {
    const isNew = !this.#isMember;
    this.#isMember = true;
    this.#repeatUntil = undefined;
    this.#route.arrive();
    this.welcome = welcome;
    this.#exchange.messageBytes = Number(welcome.limits?.messageBytes ?? Infinity);
    if (isNew || welcome.restarted) {
      this.clock = new RoomClock(
        welcome.clock === wire.Clock.LIVE,
        welcome.roomTime,
        steadySeconds(),
      );
    }
    this.#send(this.#exchange.resume(welcome.restarted ? 0 : Number(welcome.sequence)));
    this.#ping();
    if (welcome.restarted && !isNew) this.#handlers.restarted();
    if (!this.#link) return;
    this.#become('joined');
    if (isNew && this.state === 'joined') this.#handlers.joined(welcome);
  }

  // ---- Staying in ----

  #receive(envelope: Envelope): void {
    this.#heardAt = steadySeconds();
    if (envelope.body.case === 'welcome') {
      this.#enter(envelope.body.value);
    } else if (envelope.body.case === 'goAway') {
      this.#hearGoAway(envelope.body.value);
    } else {
      const body = this.#exchange.take(envelope);
      if (body?.case === 'pong') this.#hearPong(body.value);
      else if (body) this.#handlers.heard(body);
    }
  }

  /** A hidden tab may run no timer. That loses nothing: its browser answers the server's pings. */
  #ping(): void {
    const now = steadySeconds();
    const heard = BigInt(this.#exchange.heard);
    this.#send([encode({ heard, body: { case: 'sync', value: now } })]);
    this.#doubtAfter(now);
  }

  /** A link that dies without a word shows only as silence. Half the grace is left for resuming. */
  #doubtAfter(since: number): void {
    this.#after(Math.max((this.welcome?.limits?.graceSeconds ?? 0) / 2, LEAST_PATIENCE), () => {
      // Once more, since a tab that was frozen may run its timers before it reads its socket.
      this.#after(LAST_LOOK, () => {
        if (this.#heardAt > since) this.#doubtAfter(this.#heardAt);
        else this.#lose(new SinewError(Status.IO, '', 'the server does not answer'));
      });
    });
  }

  #hearPong(pong: wire.Pong): void {
    this.clock.hear(pong.roomTime, pong.echo, this.#heardAt);
    this.stepSeconds = pong.stepSeconds;
    this.#after(this.clock.pause, () => {
      this.#ping();
    });
  }

  // ---- Losing it ----

  get #grace(): number {
    return this.welcome?.resumeKey.length ? (this.welcome.limits?.graceSeconds ?? 0) : 0;
  }

  #hearGoAway({ reason, redirect, mayResume }: wire.GoAway): void {
    const objection = this.#route.objection(redirect);
    if (objection || !mayResume) {
      this.#lose(objection ?? SinewError.of(reason), objection && 'none');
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

  /** referral is given if the server said to go on: its redirect, or empty for the first address. */
  #lose(cause: SinewError, wanted?: Recourse, referral?: string): void {
    const wasIn = this.state === 'joined';
    if (wasIn) this.#resumeUntil = steadySeconds() + this.#grace;
    const recourse = this.#narrow(wanted ?? recourseAfter(cause, this.#isMember && !wasIn));
    const hasLeft = this.#isMember && recourse !== 'resume';
    clearTimeout(this.#timer);
    this.#link?.close();
    this.#link = undefined;
    this.#isMember = recourse === 'resume';
    if (recourse !== 'none') this.#retry(referral);
    if (recourse === 'repeat') return;
    if (recourse !== 'resume') this.#exchange.abandon(cause);
    this.#become(recourse === 'none' ? 'closed' : 'reconnecting', cause);
    if (hasLeft) this.#handlers.left();
  }

  /** What can be done of what would help. A first attempt is the only one, unless it waits or is referred. */
  #narrow(recourse: Recourse): Recourse {
    const until = this.#isMember ? this.#resumeUntil : (this.#repeatUntil ?? 0);
    if (recourse === 'resume' && steadySeconds() < until)
      return this.#isMember ? 'resume' : 'repeat';
    const hasGotThrough = this.state !== 'connecting';
    return recourse !== 'none' && hasGotThrough && (this.#options.rejoins ?? true)
      ? 'rejoin'
      : 'none';
  }

  #retry(referral?: string): void {
    const longest = this.#isMember ? LONGEST_RESUMING_PAUSE : LONGEST_PAUSE;
    const pause =
      referral === undefined ? this.#route.fail(longest) : this.#route.refer(referral, longest);
    this.#after(pause, () => this.#attempt());
  }
}
