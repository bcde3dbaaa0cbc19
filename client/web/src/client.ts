import type { MessageInitShape } from '@bufbuild/protobuf';
import type { PackedResults } from './decode.js';
import { Emitter } from './emitter.js';
import { metadataBytes, type RequestBody } from './encode.js';
import { SinewError } from './error.js';
import type { Body } from './protocol.js';
import type { CharacterEvent, CharacterFile, PieceFile, PlaceFile } from './file.js';
import { type Frame, FrameWriter } from './frames.js';
import { type CommandInit, commandsFromFile, eventFromFile, piecesFromFile } from './from-file.js';
import { Piece, timeOf } from './level.js';
import type { Playhead } from './playhead.js';
import { IDENTITY, type Pose, recycleFloats } from './pose.js';
import { type Character, CharacterTable, type Smoothing } from './character-table.js';
import * as wire from './schema.js';
import { fromValue, type Json } from './settings.js';
import { type HelloInit, type State, Reconnector, type ReconnectOptions } from './reconnect.js';
import { steadySeconds } from './time.js';
import { type Blueprint, sortBlueprint } from './to-file.js';

type Plain<Message> = Partial<Omit<Message, '$typeName' | '$unknown'>>;
export type View = Plain<wire.View>;
export type Query = Plain<wire.Query>;
export type Budget = Plain<wire.Budget>;
export type Hidden = Plain<wire.Hidden>;
export type Subscription = Omit<Plain<wire.Subscription>, 'view' | 'backlog' | 'budget'> & {
  view?: View;
  budget?: Budget;
  backlog?: number;
};

export interface ClientOptions extends ReconnectOptions {
  /** Joins or makes it. Default: the token's, else a private one. */
  room?: string;
  /** Default: the most that the server grants. */
  role?: wire.Role;
  /** Default: the room's own, or driven for a new room. */
  clock?: wire.Clock;
  /** Default: the room's own, or 60 for a new room. */
  tickRate?: number;
  /** If the room is not there, waits until someone else makes it. */
  waits?: boolean;
  /** Asks for report events. */
  predicts?: boolean;
  /** Gives up the grace time, so that its characters go with its connection. */
  noResume?: boolean;
  /**
   * One bad frame or shot refuses its whole step. By default it costs only itself: see each pose's
   * details.refusal and each verdict's status. A step that has no good part is refused either way.
   */
  wholeSteps?: boolean;
  /** Watches from the moment that it is let in. */
  subscription?: Subscription;
  /** Metres. Whole frames of characters that this client defined and spawned then go compact. */
  framePrecision?: number;
  smoothing?: Smoothing;
}

export interface SpawnOptions {
  /** Default: the room picks one. */
  character?: number;
  /** The member whose it is. Default: this one. */
  owner?: number;
  /** For watchers. Anything but bytes goes as JSON, in which the viewer reads name and model. */
  metadata?: Uint8Array | Json;
  /** The variables that watchers get with each pose. */
  shared?: string[];
  /** Only queries with meetsUntrusted meet it. */
  untrusted?: boolean;
}

export interface Results {
  poses: Pose[];
  verdicts: wire.Verdict[];
}

export interface ClientEvents {
  state: [state: State, cause?: SinewError];
  /** It is a new member, which has defined and spawned nothing. A resumption is no join. */
  join: [welcome: wire.Welcome];
  /**
   * Its server was lost, and another has restored the room. Characters and edits are kept; motion
   * and hit history begin afresh. Watched characters are despawned, and then spawned anew.
   */
  restart: [];
  spawn: [character: Character];
  despawn: [character: Character];
  /** Its transforms are used again once it has left the character's buffer; copy them to keep them. */
  pose: [pose: Pose, character: Character];
  verdict: [verdict: wire.Verdict];
  /** A piece has come into the level, has gone from it, or has been moved. */
  putPiece: [piece: Piece];
  dropPiece: [piece: Piece];
  place: [piece: Piece];
  /** A character that it watches, owns or owned has passed to that member. */
  owner: [member: number, character: number];
  event: [event: wire.Event, character: number, tick: number];
  notice: [notice: wire.Notice, character: number];
  report: [report: wire.Report, character: number, tick: number];
}

type Kind = NonNullable<Body['case']>;
type Reply<Case extends Kind> = Extract<Body, { case: Case }>['value'];

const page = typeof document === 'object' ? document : undefined;

function wasLeftOut({ status, contacts }: wire.Verdict): boolean {
  return status !== wire.Status.OK && status !== wire.Status.EXPIRED && contacts.length === 0;
}

/** A step that had no good part has changed nothing, so the caller gets its first fault. */
function throwIfAllLeftOut({ poses, verdicts }: Results): void {
  if (!poses.every((pose) => pose.details?.refusal) || !verdicts.every(wasLeftOut)) return;
  const fail = (part: string, status: wire.Status, field: string, reason: string) =>
    new SinewError(status, field ? `${part}.${field}` : part, reason);
  const refusal = poses.at(0)?.details?.refusal;
  if (refusal) throw fail('frames.0', refusal.status, refusal.field, refusal.reason);
  const verdict = verdicts.at(0);
  const [, field = '', reason = ''] = /^(?:([^: ]+): )?(.*)/s.exec(verdict?.message ?? '') ?? [];
  if (verdict) throw fail('shots.0', verdict.status, field, reason);
}

/** A world on a server. Each request's promise is rejected with a SinewError if it is refused. */
export class Client extends Emitter<ClientEvents> {
  readonly #reconnector: Reconnector;
  readonly #characters: CharacterTable;
  readonly #frames: FrameWriter;
  readonly #level = new Map<string, Piece>();
  #subscription: Subscription | undefined;
  #isResubscribing = false;
  #needsWholePoses = false;

  /** Starts to connect. Listen and send at once, or use connect() to wait until it is in. */
  constructor(options: ClientOptions = {}) {
    super();
    this.#subscription = options.subscription;
    this.#characters = new CharacterTable(options.smoothing);
    this.#frames = new FrameWriter(options.framePrecision);
    this.#reconnector = new Reconnector(options, {
      hello: () => this.#hello(options),
      changed: (state, cause) => {
        if (state === 'closed') page?.removeEventListener('visibilitychange', this.#resubscribe);
        this.emit('state', state, cause);
      },
      joined: (welcome) => {
        this.emit('join', welcome);
      },
      restarted: () => {
        this.#forgetWatched();
        this.#characters.clear();
        this.#frames.restart();
        this.emit('restart');
      },
      left: () => {
        this.#forgetWatched();
        this.#characters.clear();
        this.#frames.clear();
      },
      heard: (body) => {
        if (body.case === 'results') this.#onResults(body.value);
        else if (body.case === 'news') this.#onNews(body.value);
      },
    });
    page?.addEventListener('visibilitychange', this.#resubscribe);
  }

  get state(): State {
    return this.#reconnector.state;
  }

  /** Why it is not in its room, if it was or tried to be. */
  get cause(): SinewError | undefined {
    return this.#reconnector.cause;
  }

  /** What the server said when it last let the client in. */
  get welcome(): wire.Welcome | undefined {
    return this.#reconnector.welcome;
  }

  /** Those that it watches, by id. */
  get characters(): ReadonlyMap<number, Character> {
    return this.#characters.characters;
  }

  /** The level's pieces by name, while it watches. */
  get level(): ReadonlyMap<string, Piece> {
    return this.#level;
  }

  /** For all their poses. It is replaced whenever none are left, so do not keep it. */
  get playhead(): Playhead {
    return this.#characters.playhead;
  }

  /** The median of its latest pings, in seconds; 0 until one has come back. */
  get roundTrip(): number {
    return this.#reconnector.clock.roundTrip;
  }

  /** The mean processor time of the room's recent steps. */
  get stepSeconds(): number {
    return this.#reconnector.stepSeconds;
  }

  /** Bytes of messages so far. */
  get traffic(): Readonly<{ received: number; sent: number }> {
    return this.#reconnector.traffic;
  }

  /** In a live room, an estimate that never runs back. In a driven one, what the last ping found. */
  roomTime(): number {
    return this.#reconnector.clock.read(steadySeconds());
  }

  /** Leaves the room for good, which despawns its characters. */
  close(): void {
    this.#reconnector.close();
  }

  /**
   * Replaces the token with a newer one, which must allow as much. By default it asks the function
   * in the options. A client is sent away when the server drops the key that signed its token.
   */
  async renewToken(token?: string): Promise<void> {
    await this.request({ case: 'renew', value: await this.#reconnector.nextToken(token) }, 'done');
  }

  // ---- Commands ----

  /** Any command that is answered by done, in the schema's own form. */
  apply(command: CommandInit): Promise<void> {
    return this.#ask({ case: 'command', value: { kind: command } }, 'done', () => {
      this.#frames.note(command);
      if (command.case === 'despawn') this.#characters.dropReplies(command.value);
    });
  }

  /** Puts all that a character file holds. Its rig and its main profile get that name. */
  async define(name: string, file: CharacterFile): Promise<void> {
    await Promise.all(commandsFromFile(name, file).map((command) => this.apply(command)));
  }

  /** Gives the new character's id. */
  spawn(profile: string, { metadata, ...options }: SpawnOptions = {}): Promise<number> {
    const bytes = metadataBytes(metadata);
    const kind: CommandInit = { case: 'spawn', value: { ...options, profile, metadata: bytes } };
    return this.#ask({ case: 'command', value: { kind } }, 'spawned', (id) => {
      this.#frames.note(kind, id);
      return id;
    });
  }

  despawn(character: number): Promise<void> {
    return this.apply({ case: 'despawn', value: character });
  }

  /** Steps the characters, then casts the shots and deals their hits. */
  async step(frames: Frame[], options: { shots?: Query[]; view?: View } = {}): Promise<Results> {
    try {
      const now = this.roomTime();
      const written = frames.map((frame) => this.#frames.write(frame, now, this.welcome?.tickRate));
      const kind: CommandInit = { case: 'step', value: { frames: written, shots: options.shots } };
      const results = await this.#askForResults({ case: 'command', value: { kind } }, options.view);
      throwIfAllLeftOut(results);
      if (results.poses.some((pose) => pose.details?.refusal)) this.#frames.restart();
      return results;
    } catch (error) {
      this.#frames.restart();
      throw error;
    }
  }

  /** The events run before the character's next tick. */
  async send(character: number, ...events: CharacterEvent[]): Promise<void> {
    await this.apply({ case: 'events', value: { character, events: events.map(eventFromFile) } });
  }

  /** Casts one shot. With a strength, the bone that it finds takes a hit. */
  async shoot(shot: Query): Promise<wire.Verdict> {
    return (await this.step([], { shots: [shot] })).verdicts[0];
  }

  /** Moves a driven room's time on without a frame. */
  async advance(time: number): Promise<void> {
    await this.request({ case: 'advance', value: time }, 'done');
  }

  // ---- For an authority ----

  /** Adds pieces to the level, or replaces those of the same names. */
  async putPieces(pieces: PieceFile[]): Promise<void> {
    await Promise.all(piecesFromFile(pieces).map((command) => this.apply(command)));
  }

  dropPiece(name: string): Promise<void> {
    return this.apply({ case: 'dropPiece', value: name });
  }

  /** Moves pieces from that time on. Default: a live room's time, or else the next tick. */
  place(places: PlaceFile[], time?: number): Promise<void> {
    return this.apply({ case: 'place', value: { places, time } });
  }

  /** Gives a character another owner. By default this client takes it over. */
  async assign(character: number, owner = 0): Promise<void> {
    await this.request({ case: 'assign', value: { character, owner } }, 'done');
  }

  /** The member leaves for good, and its token opens the room no more. */
  async removeMember(member: number): Promise<void> {
    await this.request({ case: 'removeMember', value: member }, 'done');
  }

  /** Whether players may put definitions and spawn characters of their own, as they may at first. */
  async allowSpawns(allow: boolean): Promise<void> {
    await this.request({ case: 'allowSpawns', value: allow }, 'done');
  }

  /**
   * Each list replaces all that was hidden from its member, or with member 0 from all others. After
   * a restart, each hides every character until you send it again.
   */
  async hide(...hidden: Hidden[]): Promise<void> {
    await this.request({ case: 'hide', value: { hidden } }, 'done');
  }

  async readMembers(): Promise<wire.Member[]> {
    return (await this.request({ case: 'readMembers', value: {} }, 'members')).members;
  }

  // ---- Watching ----

  /** Replaces the last subscription. By default: every pose of every character. */
  subscribe(subscription: Subscription = {}): Promise<void> {
    const ids = subscription.characters ?? [];
    return this.#ask({ case: 'subscribe', value: this.#wanted(subscription) }, 'done', () => {
      this.#subscription = subscription;
      this.#removeCharacters((id) => ids.length > 0 && !ids.includes(id));
    });
  }

  /** Replaces the subscription's budget, and sends nothing again. Call it as the camera moves. */
  setBudget(budget: Budget): Promise<void> {
    return this.#ask({ case: 'budget', value: budget }, 'done', () => {
      this.#subscription = { ...this.#subscription, budget };
    });
  }

  unsubscribe(): Promise<void> {
    return this.#ask({ case: 'unsubscribe', value: {} }, 'done', () => {
      this.#subscription = undefined;
      this.#forgetWatched();
    });
  }

  // ---- Reading ----

  /** Any request, in the schema's own form, and the kind of reply that it gets. */
  request<Case extends Kind>(body: RequestBody, reply: Case): Promise<Reply<Case>> {
    return this.#ask(body, reply, (value) => value);
  }

  /** Asks what a shot would find, and deals no hit. */
  async query(query: Query): Promise<wire.Verdict> {
    return (await this.#askForResults({ case: 'query', value: query })).verdicts[0];
  }

  async readPoses(characters: number[], view?: View): Promise<Pose[]> {
    return (await this.#askForResults({ case: 'readPoses', value: { characters } }, view)).poses;
  }

  /** Its last frame, whole: its pose before the stack. */
  async readInput(character: number): Promise<Pose> {
    const frame = await this.request({ case: 'readInput', value: character }, 'input');
    const time = Number(frame.when.value);
    const { root } = frame;
    return {
      character,
      tick: Math.floor((time + 1e-6) * (this.welcome?.tickRate ?? 0)),
      time,
      jumpTick: 0,
      root: root ? [...root.translation, ...root.rotation, ...root.scale] : [...IDENTITY],
      transforms: Float32Array.from(frame.transforms?.values ?? []),
    };
  }

  /** A bone's transform in the world. */
  readBone(character: number, bone: string): Promise<wire.Placement> {
    return this.request({ case: 'readBone', value: { character, bone } }, 'placement');
  }

  /** A modifier's setting or readout; or, without a modifier, a variable. */
  readValue(character: number, path: string, modifier?: string): Promise<Json> {
    return this.#ask(
      { case: 'readValue', value: { character, modifier, path } },
      'value',
      fromValue,
    );
  }

  readBlueprint(character: number): Promise<Blueprint> {
    return this.#ask({ case: 'readBlueprint', value: character }, 'blueprint', sortBlueprint);
  }

  async readGizmos(character: number, modifier: string): Promise<wire.Gizmo[]> {
    const value = { character, modifier };
    return (await this.request({ case: 'readGizmos', value }, 'gizmos')).gizmos;
  }

  /** Where a shot at that time would find them. Default: at its newest tick. */
  async readHitboxes(character: number, time?: number): Promise<wire.Gizmo[]> {
    const value = { character, time };
    return (await this.request({ case: 'readHitboxes', value }, 'gizmos')).gizmos;
  }

  /** Every modifier type and its settings. */
  describe(): Promise<wire.Description> {
    return this.request({ case: 'describe', value: {} }, 'description');
  }

  // ---- Within ----

  #hello(options: ClientOptions): HelloInit {
    const { room, role, clock, tickRate, predicts, noResume } = options;
    const subscription = this.#subscription && this.#wanted(this.#subscription);
    // A viewer cannot make its room again.
    const waits = options.waits ?? this.welcome?.role === wire.Role.VIEWER;
    const partialSteps = !options.wholeSteps;
    return { room, role, clock, tickRate, predicts, noResume, subscription, waits, partialSteps };
  }

  /** A hidden tab draws nothing, and one that is frozen would soon stop reading its socket. */
  #wanted(subscription: Subscription): MessageInitShape<typeof wire.SubscriptionSchema> {
    const { backlog = 0, paused = false } = subscription;
    return { ...subscription, backlog: BigInt(backlog), paused: paused || page?.hidden };
  }

  readonly #resubscribe = () => {
    if (!this.#subscription) return;
    this.#isResubscribing = true;
    // Without a connection it is refused, and the next hello has the subscription.
    void this.request({ case: 'subscribe', value: this.#wanted(this.#subscription) }, 'done')
      .catch(() => undefined)
      .then(() => (this.#isResubscribing = false));
  };

  /** read runs as the reply comes, before any later message is dealt with. */
  #ask<Case extends Kind, Result>(
    body: RequestBody,
    reply: Case,
    read: (value: Reply<Case>) => Result,
    view?: View,
  ): Promise<Result> {
    return new Promise((resolve, fail) => {
      const answer = (got: Body) => {
        try {
          if (got.case !== reply) throw new Error(`the reply is ${String(got.case)}, not ${reply}`);
          resolve(read(got.value as Reply<Case>));
        } catch (error) {
          fail(SinewError.from(error, wire.Status.PROTOCOL));
        }
      };
      this.#reconnector.ask({ body, view }, { answer, fail });
    });
  }

  #askForResults(body: RequestBody, view?: View): Promise<Results> {
    const whole = this.#needsWholePoses && Boolean(view?.precision);
    const read = ({ poses, verdicts }: PackedResults) => {
      const needed = this.#needsWholePoses && !whole;
      this.#needsWholePoses = true;
      const unpacked = poses.map((pose) => this.#characters.unpack(pose, 'replies'));
      this.#needsWholePoses = needed;
      return { poses: unpacked, verdicts };
    };
    return this.#ask(body, 'results', read, whole ? { ...view, whole } : view);
  }

  #removeCharacters(isGone: (id: number) => boolean): void {
    for (const character of [...this.characters.values()]) {
      if (!isGone(character.id)) continue;
      this.#characters.remove(character.id);
      this.emit('despawn', character);
    }
  }

  #forgetPiece(name: string): void {
    const piece = this.#level.get(name);
    this.#level.delete(name);
    if (piece) this.emit('dropPiece', piece);
  }

  #forgetWatched(): void {
    this.#removeCharacters(() => true);
    for (const name of [...this.#level.keys()]) this.#forgetPiece(name);
  }

  #onLevel({ kind }: wire.Command): void {
    if (kind.case === 'dropPiece') {
      this.#forgetPiece(kind.value);
    } else if (kind.case === 'putPiece') {
      const piece = new Piece(kind.value);
      this.#forgetPiece(piece.name);
      this.#level.set(piece.name, piece);
      this.emit('putPiece', piece);
    } else if (kind.case === 'place') {
      for (const place of kind.value.places) {
        const piece = this.#level.get(place.piece);
        piece?.place(place, timeOf(kind.value), this.welcome?.tickRate ?? Infinity);
        if (piece) this.emit('place', piece);
      }
    }
  }

  #onResults({ poses, verdicts }: PackedResults): void {
    const arrival = steadySeconds();
    for (const packed of poses) {
      const character = this.characters.get(packed.character);
      if (!character) continue;
      let pose;
      try {
        pose = this.#characters.unpack(packed, 'subscription');
      } catch (error) {
        // Subscribing again brings whole poses, which mends nothing but a gap.
        if (!(error instanceof SinewError && error.status === wire.Status.NOT_FOUND)) throw error;
        if (!this.#isResubscribing) this.#resubscribe();
        continue;
      }
      const dropped = character.poses.push(pose, arrival);
      this.emit('pose', pose, character);
      if (dropped) recycleFloats(dropped.transforms);
    }
    for (const verdict of verdicts) this.emit('verdict', verdict);
  }

  #onNews({ character, tick, kind }: wire.News): void {
    if (kind.case === 'event') this.#characters.note(character, kind.value);
    if (kind.case === 'definition') this.#characters.define(kind.value);
    else if (kind.case === 'forget') this.#characters.forget(kind.value);
    else if (kind.case === 'event') this.emit('event', kind.value, character, Number(tick));
    else if (kind.case === 'report') this.emit('report', kind.value, character, Number(tick));
    else if (kind.case === 'level') this.#onLevel(kind.value);
    else if (kind.case === 'notice') this.emit('notice', kind.value, character);
    else if (kind.case === 'owner') {
      const known = this.characters.get(character);
      if (known) known.owner = kind.value;
      this.emit('owner', kind.value, character);
    } else if (kind.case === 'newcomer' || kind.case === 'despawned') {
      const known = this.#characters.remove(character);
      if (known) this.emit('despawn', known);
      if (kind.case === 'newcomer') this.emit('spawn', this.#characters.add(character, kind.value));
      else this.#characters.dropReplies(character);
    }
  }
}

/** Opens a client, and waits until the server has let it in. */
export function connect(options: ClientOptions = {}): Promise<Client> {
  const client = new Client(options);
  return new Promise((resolve, reject) => {
    const stop = client.on('state', (state, cause) => {
      if (state !== 'joined' && state !== 'closed') return;
      stop();
      if (cause) reject(cause);
      else resolve(client);
    });
  });
}
