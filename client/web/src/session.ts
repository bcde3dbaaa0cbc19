// A game's whole loop, as sinew/session.h has it: it simulates here, and predicts in a room.
import { fromBinary } from '@bufbuild/protobuf';
import type { Query, SpawnOptions } from './client.js';
import { Emitter } from './emitter.js';
import { metadataBytes } from './encode.js';
import { SinewError } from './error.js';
import type { CharacterFile, RigFile } from './file.js';
import { type CommandInit, commandsFromFile, rigFromFile } from './from-file.js';
import type { Access } from './link.js';
import * as wire from './schema.js';
import { SessionAvatar } from './session-avatar.js';
import { steadySeconds } from './time.js';
import type { Calls, Pointer } from './wasm/calls.js';
import * as wasm from './wasm/module.js';
import { putBytes, putMessage, putText, unsigned } from './wasm/module.js';
import { type Borrower, lendSockets } from './wasm/sockets.js';

export interface SessionOptions extends Pick<Access, 'socket'> {
  /** ws://HOST:PORT or wss://HOST:PORT. Without one, it has no room and runs by itself. */
  url?: string;
  /** Joins or makes it. Default: the token's, else a private one. */
  room?: string;
  token?: string;
  /** Default: the most that the server grants. */
  role?: wire.Role;
  /** Default: live. */
  clock?: wire.Clock;
  /** Default: the room's own, or 60. */
  tickRate?: number;
  /** If the room is not there, waits until someone else makes it. */
  waits?: boolean;
  /** Metres that frames are rounded by on their way to a room, or 0 for none. Default: 0.001. */
  precision?: number;
  /** Seconds, up to 10, for which requests are held back, to try a game with lag. */
  addedLag?: number;
}

export interface AttachOptions {
  /** Your own skeleton, if it is not the character's rig. Input and poses are then of its bones. */
  skeleton?: RigFile;
}

export interface SessionEvents {
  join: [member: number];
  /** It is final, but its own characters go on moving here. */
  leave: [cause: SinewError];
  spawn: [character: number, about: { owner: number; profile: string; metadata: Uint8Array }];
  despawn: [character: number];
  owner: [member: number, character: number];
  event: [event: wire.Event, character: number];
  notice: [notice: wire.Notice, character: number];
  /** A refusal that came after its call had returned. The session goes on. */
  fault: [error: SinewError, character: number];
}

/** Since the session opened. */
export interface SessionCounts {
  /** That the room has run, and those after which its state was not the session's. */
  frames: number;
  mismatches: number;
  snapshots: number;
  rollbacks: number;
  replayedSteps: number;
}

/** By sinew_session_news_kind, from 1. */
const NEWS = 'join leave spawn despawn owner event notice verdict fault'.split(' ');
/** A hidden tab draws no frames, and yet must take in what the room says. */
const LONGEST_PAUSE = 0.5;

/** No call waits for the server, and every call may be made at once. */
export class Session extends Emitter<SessionEvents> {
  readonly #borrower: Borrower;
  readonly #shots = new Map<number, [(it: wire.Verdict) => void, (it: SinewError) => void]>();
  #session: Pointer;
  #time = 0;
  /** The last update's argument, and when that was. */
  #now: number | undefined;
  #updatedAt = 0;

  constructor(options: SessionOptions = {}) {
    super();
    const { url, room, token, role = 0, clock = 0, tickRate = 0, waits = false } = options;
    const { precision = 0.001, addedLag = 0 } = options;
    this.#borrower = {
      access: options,
      received: () => {
        const isPaused =
          this.#now !== undefined && steadySeconds() > this.#updatedAt + LONGEST_PAUSE;
        if (this.#session && isPaused) this.update(this.#now);
      },
    };
    const open = (c: Calls) =>
      c.sessionOpen(
        ...([putText(url), putText(room), putText(token), role, clock] as const),
        ...([unsigned('tickRate', tickRate), waits, precision, precision === 0, addedLag] as const),
      );
    this.#session = lendSockets(this.#borrower, () => wasm.make(this, 'sessionClose', open));
  }

  /** The room's time at the last update, which its frames had. */
  get time(): number {
    return this.#time;
  }

  get counts(): SessionCounts {
    const { given } = wasm.collect(() => this.#call((c, session) => c.sessionCounts(session)));
    const counts = Array.from(new BigUint64Array(given[0].buffer), Number);
    const [frames, mismatches, snapshots, rollbacks, replayedSteps] = counts;
    return { frames, mismatches, snapshots, rollbacks, replayedSteps };
  }

  /** Puts a character file under that name, less what this member's role may not put. */
  define(name: string, file: CharacterFile): void {
    for (const command of commandsFromFile(name, file)) this.#apply(command, true);
  }

  /** Any command but a spawn, in the schema's own form, here and in the room. */
  apply(command: CommandInit): void {
    this.#apply(command, false);
  }

  /** Makes a character, which lasts until its avatar is destroyed. */
  spawn(
    profile: string,
    options: AttachOptions & Pick<SpawnOptions, 'character' | 'owner' | 'metadata'> = {},
  ): SessionAvatar {
    return this.#makeAvatar(profile, options);
  }

  /** For another's character. It is predicted while this session owns it, and watched otherwise. */
  attach(character: number, options: AttachOptions = {}): SessionAvatar {
    return this.#makeAvatar(undefined, { ...options, character });
  }

  /**
   * Takes in what the room has said, rolls back if need be, steps the avatars that have new input,
   * and then emits the news. now is seconds on any steady clock. Without a room it is the frames'.
   */
  update(now = steadySeconds()): void {
    this.#time = this.#call((c, session) => c.sessionUpdate(session, now));
    this.#now = now;
    this.#updatedAt = steadySeconds();
    while (this.#session) {
      const { value: kind, given } = wasm.collect((c) => c.sessionNext(this.#session));
      if (kind === 0) break;
      this.#tell(NEWS[kind - 1], given);
    }
  }

  /** Casts a query at the characters as they were last drawn. A later update answers it. */
  shoot(query: Query): Promise<wire.Verdict> {
    return new Promise((resolve, reject) => {
      const shot = this.#call((c, session) =>
        c.sessionShoot(session, ...putMessage(wire.QuerySchema, query)),
      );
      this.#shots.set(shot, [resolve, reject]);
    });
  }

  /** Replaces the token with a newer one, which must allow as much. A refusal comes as a fault. */
  renewToken(token: string): void {
    this.#call((c, session) => c.sessionRenew(session, putText(token)));
  }

  /** Leaves the room, and destroys the avatars that are left. */
  close(): void {
    if (!this.#session) return;
    this.#call((c, session) => c.sessionClose(session));
    this.#session = 0;
    wasm.disown(this);
    for (const [, reject] of this.#shots.values()) reject(closed());
    this.#shots.clear();
  }

  readonly #call = <Value>(work: (c: Calls, session: Pointer) => Value): Value => {
    if (!this.#session) throw closed();
    return lendSockets(this.#borrower, () => wasm.call((c) => work(c, this.#session)));
  };

  #apply(kind: CommandInit, isOptional: boolean): void {
    this.#call((c, session) =>
      c.sessionApply(session, ...putMessage(wire.CommandSchema, { kind }), isOptional),
    );
  }

  #makeAvatar(profile: string | undefined, options: AttachOptions & SpawnOptions): SessionAvatar {
    const { character = 0, owner = 0, skeleton, metadata } = options;
    const rig = skeleton && rigFromFile('', skeleton);
    const avatar = this.#call((c, session) =>
      c.avatarCreate(
        session,
        putText(profile),
        unsigned('character', character),
        unsigned('owner', owner),
        ...putMessage(wire.RigSchema, rig),
        ...putBytes(metadataBytes(metadata)),
      ),
    );
    const isOpen = () => this.#session !== 0;
    return new SessionAvatar({ call: this.#call, isOpen, avatar, boneCount: rig?.bones.length });
  }

  #tell(kind: string, [numbers, body, metadata]: Uint8Array[]): void {
    const [character, member, shot] = new Float64Array(numbers.buffer);
    const failure = () => SinewError.of(fromBinary(wire.FailureSchema, body));
    if (kind === 'join') this.emit(kind, member);
    else if (kind === 'leave') this.emit(kind, failure());
    else if (kind === 'despawn') this.emit(kind, character);
    else if (kind === 'owner') this.emit(kind, member, character);
    else if (kind === 'event') this.emit(kind, fromBinary(wire.EventSchema, body), character);
    else if (kind === 'notice') this.emit(kind, fromBinary(wire.NoticeSchema, body), character);
    else if (kind === 'fault') this.emit(kind, failure(), character);
    else if (kind === 'spawn') {
      const profile = new TextDecoder().decode(body);
      this.emit(kind, character, { owner: member, profile, metadata });
    } else if (kind === 'verdict') {
      this.#shots.get(shot)?.[0](fromBinary(wire.VerdictSchema, body));
      this.#shots.delete(shot);
    }
  }
}

function closed(): SinewError {
  return new SinewError(wire.Status.CLOSED, '', 'the session was closed');
}
