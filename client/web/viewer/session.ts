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
  type Subscription,
  survey,
} from '../src/index.js';
import * as address from './address.js';
import { tell } from './messages.js';
import { StackEditor } from './stack/editor.js';

/** Seconds. With the playhead's own delay, it must stay within a room's second of hit history. */
export const MOST_LAG = 0.75;
const MOST_CHARACTERS = 100;
const WATCHED = { view: { precision: 0.0005 }, rate: 60, verdicts: true };
/** Bytes a second. The selected character and those near it come first. */
const BANDWIDTH = 256_000;
const SURVEY_MILLISECONDS = 1500;

export class Session {
  readonly rooms = signal<schema.RoomSummary[]>([]);
  readonly room = signal(address.parameter('room'));
  readonly client = signal<Client | undefined>(undefined);
  /** It is searching while the server has no room to show. */
  readonly state = signal<State | 'searching'>('connecting');
  readonly cause = signal<SinewError | undefined>(undefined);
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

  readonly lag = signal(0);
  readonly showsGhost = signal(false);
  readonly showsHitboxes = signal(false);
  readonly follows = signal(false);

  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor() {
    effect(() => {
      const [client, character] = [this.client.value, this.selected.value];
      const editor = client && character && new StackEditor(client, character);
      this.editor.value = editor;
      return () => editor?.close();
    });
    effect(() => {
      if (this.state.value !== 'joined' || !this.selected.value) return;
      // It fails only without a connection, and runs again on the next.
      const budget = { bandwidth: BANDWIDTH, follows: this.selected.value.id };
      this.client.value?.setBudget(budget).catch(() => undefined);
    });
    addEventListener('hashchange', () => this.start());
    addEventListener('pagehide', () => this.client.value?.close());
    addEventListener('pageshow', ({ persisted }) => {
      if (persisted) this.start();
    });
    this.start();
  }

  get isViewer(): boolean {
    return this.welcome.value?.role === Role.VIEWER;
  }

  mayEdit({ owner }: Character): boolean {
    const { role, member } = this.welcome.value ?? {};
    return role === Role.AUTHORITY || (role === Role.PLAYER && owner === member);
  }

  /** Joins the room of the address, or else the first that turns up. */
  start(): void {
    this.#become('connecting');
    if (this.room.value) this.join(this.room.value);
    else void this.#search();
  }

  /** Looking at a room does not make it: the page waits for whoever does. */
  join(room: string): void {
    this.#enter(room, { waits: true });
  }

  /** The client of a room that the page can stream into: this one, or else a new one. */
  liveClient(): Client {
    const client = this.client.value;
    if (client?.state === 'joined' && client.welcome?.clock === Clock.LIVE) return client;
    return this.#enter('sandbox', { clock: Clock.LIVE, waits: false });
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

  #enter(room: string, options: ClientOptions): Client {
    this.client.value?.close();
    const client = new Client({
      ...options,
      room,
      url: address.serverUrl(),
      token: address.token(),
      role: address.parameter('role') === 'viewer' ? Role.VIEWER : undefined,
      subscription: this.#subscription(),
      smoothing: { capacity: 128, maxHold: Infinity },
    });
    const list = () => {
      this.characters.value = [...client.characters.values()].slice(0, MOST_CHARACTERS);
    };
    client.on('state', (state, cause) => this.#become(state, cause));
    client.on('join', (welcome) => {
      this.welcome.value = welcome;
      client.describe().then((description) => (this.description.value = description), tell);
      this.refreshRooms();
    });
    client.on('despawn', list);
    client.on('spawn', () => {
      if (client.characters.size <= MOST_CHARACTERS) list();
      else if (client.characters.size === MOST_CHARACTERS + 1) this.#narrow(client);
    });
    address.rememberRoom(room);
    batch(() => {
      this.room.value = room;
      this.welcome.value = undefined;
      this.characters.value = [];
      this.client.value = client;
      this.#become('connecting');
    });
    return client;
  }

  #subscription(): Subscription {
    return { ...WATCHED, budget: { bandwidth: BANDWIDTH, follows: this.selected.peek()?.id } };
  }

  #narrow(client: Client): void {
    const characters = this.characters.value.map(({ id }) => id);
    client.subscribe({ ...this.#subscription(), characters }).catch(tell);
    tell(`This room is crowded, so only its first ${MOST_CHARACTERS} characters are shown.`);
  }
}
