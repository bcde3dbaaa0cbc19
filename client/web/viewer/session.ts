// The page's place on the server: which room it is in, who is there, and who is selected.
import { batch, computed, effect, signal } from '@preact/signals';
import {
  type Character,
  Client,
  type ClientOptions,
  Clock,
  Role,
  type schema,
  SinewError,
  type State,
  Status,
  survey,
} from '../src/index.js';
import * as address from './address.js';
import { LevelEditor } from './level/level-editor.js';
import { tell } from './messages.js';
import type { StackEditor } from './stack/editor.js';
import { keepEditors } from './stack/editors.js';
import { grantOf } from './token.js';

/** Seconds. Less is drawn if a shot would then find no hit history. */
export const MOST_LAG = 0.75;
const WATCHED = { view: { precision: 0.0005 }, rate: 60, verdicts: true };
/** Bytes a second. The selected character and those near it come first. */
const BANDWIDTH = 256_000;
const LEAST_BANDWIDTH_EACH = 500;
/** Poses: a little over the second that a shot can be rewound. */
const KEPT_POSES = 80;
const LISTING_MILLISECONDS = 30;
const SURVEY_MILLISECONDS = 1500;

export class Session {
  readonly rooms = signal<schema.RoomSummary[]>([]);
  readonly room = signal(address.parameter('room'));
  readonly client = signal<Client | undefined>(undefined);
  /** It is searching while the server has no room to show. */
  readonly state = signal<State | 'searching'>('connecting');
  readonly cause = signal<SinewError | undefined>(undefined);
  /** Another node of the cluster, to which the page was sent and could not connect. */
  readonly unreachable = signal<string | undefined>(undefined);
  readonly welcome = signal<schema.Welcome | undefined>(undefined);
  readonly description = signal<schema.Description | undefined>(undefined);
  readonly characters = signal<Character[]>([]);
  readonly editor = signal<StackEditor | undefined>(undefined);

  /** It outlasts its character, which a restarted server may bring back. */
  readonly selectedId = signal(0);
  readonly selected = computed(() => {
    const all = this.characters.value;
    return all.find(({ id }) => id === this.selectedId.value) ?? all.at(0);
  });

  readonly level = signal<LevelEditor | undefined>(undefined);
  readonly editsLevel = signal(false);
  /** The level's editor, while it is open. */
  readonly openLevel = computed(() =>
    this.editsLevel.value && this.welcome.value?.role === Role.AUTHORITY
      ? this.level.value
      : undefined,
  );

  readonly lag = signal(0);
  readonly showsGhost = signal(false);
  readonly showsHitboxes = signal(false);
  readonly follows = signal(false);

  #timer: ReturnType<typeof setTimeout> | undefined;
  readonly #leaveEditors = keepEditors(this);

  constructor() {
    effect(() => {
      if (this.state.value !== 'joined' || !this.selected.value) return;
      // It fails only without a connection, and runs again on the next.
      const bandwidth = Math.max(BANDWIDTH, LEAST_BANDWIDTH_EACH * this.characters.value.length);
      const budget = { bandwidth, follows: this.selected.value.id };
      this.client.value?.setBudget(budget).catch(() => undefined);
    });
    // With nothing to show here, the page keeps an eye on the other rooms.
    effect(() => {
      if (this.selected.value || !['waiting', 'joined'].includes(this.state.value))
        return undefined;
      const timer = setInterval(() => this.refreshRooms(), SURVEY_MILLISECONDS);
      return () => clearInterval(timer);
    });
    addEventListener('hashchange', () => this.start());
    addEventListener('pagehide', () => this.#leave());
    addEventListener('pageshow', ({ persisted }) => {
      if (persisted) this.start();
    });
    this.start();
  }

  get isViewer(): boolean {
    const role = this.welcome.value?.role;
    if (role) return role === Role.VIEWER;
    return address.parameter('role') === 'viewer' || grantOf(address.token()).role === 'viewer';
  }

  mayEdit({ owner }: Character): boolean {
    const { role, member } = this.welcome.value ?? {};
    return role === Role.AUTHORITY || (role === Role.PLAYER && owner === member);
  }

  /** Joins the room of the address or of the token, or else the first that turns up. */
  start(): void {
    const room = this.room.value ?? grantOf(address.token()).room;
    this.#become('connecting');
    if (room) this.join(room);
    else void this.#search();
  }

  /** For when the address names a room that cannot be had. */
  startWithoutRoom(): void {
    this.#leave();
    this.room.value = undefined;
    address.rememberRoom(undefined);
    this.start();
  }

  /** Looking at a room does not make it: the page waits for whoever does. */
  join(room: string): void {
    this.#enter(room, { waits: true });
  }

  /** The client of a room that the page can stream into: this one, or else a new one. */
  liveClient(): Client {
    const client = this.client.value;
    if (client?.state === 'joined' && client.welcome?.clock === Clock.LIVE) return client;
    const { room, prefix = '' } = grantOf(address.token());
    if (room && client?.state === 'joined')
      throw new Error(`the token is only for the room “${room}”, whose clock is not live`);
    return this.#enter(room ?? `${prefix}sandbox`, { clock: Clock.LIVE, waits: false });
  }

  /** Into this room, or else into a new one. */
  openLevelFile(file: File): void {
    const client = this.client.value?.state === 'joined' ? this.client.value : this.liveClient();
    const level = this.level.value;
    const open = () => {
      stop();
      this.editsLevel.value = client.welcome?.role === Role.AUTHORITY;
      level?.open(file);
    };
    const stop = client.on('join', open);
    if (client.state === 'joined') open();
  }

  /** A failure leaves the list as it was; the room's own connection tells of trouble. */
  refreshRooms(): void {
    this.#survey().catch(() => undefined);
  }

  async #survey(): Promise<void> {
    const rooms = await survey({ url: address.serverUrl(), token: address.token() });
    this.rooms.value = rooms.filter(({ name }) => name);
  }

  async #search(): Promise<void> {
    clearTimeout(this.#timer);
    const failure = await this.#survey().catch((error: unknown) =>
      SinewError.from(error, Status.IO),
    );
    if (this.room.value) return;
    const first = this.rooms.value.at(0);
    if (failure?.status === Status.DENIED) {
      this.#become('closed', failure);
    } else if (first && !failure) {
      this.join(first.name);
    } else {
      this.#become(failure ? 'reconnecting' : 'searching', failure ?? undefined);
      this.#timer = setTimeout(() => void this.#search(), SURVEY_MILLISECONDS);
    }
  }

  #become(state: State | 'searching', cause?: SinewError): void {
    batch(() => {
      this.state.value = state;
      this.cause.value = cause;
    });
  }

  #leave(): void {
    this.#leaveEditors();
    this.client.value?.close();
  }

  #enter(room: string, options: ClientOptions): Client {
    clearTimeout(this.#timer);
    this.#leave();
    const client = new Client({
      ...options,
      room,
      url: address.serverUrl(),
      token: address.token(),
      socket: (url) => this.#openSocket(url),
      role: address.parameter('role') === 'viewer' ? Role.VIEWER : undefined,
      subscription: { ...WATCHED, budget: { bandwidth: BANDWIDTH } },
      smoothing: { capacity: KEPT_POSES, maxHold: Infinity },
    });
    let listing: ReturnType<typeof setTimeout> | undefined;
    const list = () => {
      listing = undefined;
      if (this.client.value === client) this.characters.value = [...client.characters.values()];
    };
    // A crowd comes and goes one by one, and is listed once.
    const relist = () => {
      if (client.characters.size <= 1 && !listing) list();
      else listing ??= setTimeout(list, LISTING_MILLISECONDS);
    };
    client.on('state', (state, cause) => {
      this.#become(state, cause);
      if (state === 'joined') this.unreachable.value = undefined;
      // The client gives up if its very first attempt fails.
      if (state !== 'closed' || ![Status.IO, Status.TIMEOUT].includes(cause?.status ?? Status.OK))
        return;
      this.#become('reconnecting', cause);
      this.#timer = setTimeout(() => this.#enter(room, options), SURVEY_MILLISECONDS);
    });
    client.on('join', (welcome) => {
      this.welcome.value = welcome;
      client.describe().then((description) => (this.description.value = description), tell);
      this.refreshRooms();
    });
    client.on('spawn', relist);
    client.on('despawn', ({ owner }) => {
      relist();
      if (client.characters.size === 0 && owner !== client.welcome?.member)
        this.#leaveIfLast(client, room).catch(() => undefined);
    });
    address.rememberRoom(room);
    batch(() => {
      this.room.value = room;
      this.welcome.value = this.unreachable.value = undefined;
      this.characters.value = [];
      this.client.value = client;
      this.level.value = new LevelEditor(client, room);
      this.#become('connecting');
    });
    return client;
  }

  /** A client that follows redirects does not report each attempt, so the page watches them. */
  #openSocket(url: string): WebSocket {
    const socket = new WebSocket(url);
    const isHome = url === address.serverUrl();
    const note = () => (this.unreachable.value = isHome ? undefined : url);
    socket.addEventListener('error', note);
    socket.addEventListener('open', () => {
      socket.removeEventListener('error', note);
      if (!isHome) this.unreachable.value = undefined;
    });
    return socket;
  }

  /** Lets a room end with its game, whose next run may want another clock, tick rate or level. */
  async #leaveIfLast(client: Client, room: string): Promise<void> {
    const own = client.welcome?.member;
    const members = await client.readMembers();
    const isLast = members.every(({ member, role }) => member === own || role === Role.VIEWER);
    if (!isLast || client.characters.size > 0 || this.openLevel.value) return;
    if (this.client.value === client) this.join(room);
  }
}
