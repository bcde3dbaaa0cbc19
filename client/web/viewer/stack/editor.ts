// One character's stack: the server's, with this page's unanswered and refused edits laid over it.
import { computed, signal } from '@preact/signals';
import {
  type Blueprint,
  blueprintToFile,
  type Character,
  type CharacterEvent,
  type CharacterFile,
  type Client,
  type Json,
  type schema,
  type Settings,
} from '../../src/index.js';
import { settingAt, toValue, withSetting } from '../../src/settings.js';
import { stackEntry } from '../../src/to-file.js';
import { reasonOf, tell } from '../messages.js';
import { afterEvent, type Entry, entryOf } from './entries.js';

/** Milliseconds without an edit after which the stack is read again. */
const SETTLING = 300;

/**
 * A refused draft is kept, and goes again with the next edit. Some changes are only good together,
 * such as taking a collider's sphere away and giving it a capsule.
 */
interface Draft {
  changes: [path: string, json: Json][];
  /** For a modifier that the server does not have yet. */
  addition?: { entry: Entry; index: number };
  refusal?: string;
}

export interface ShownEntry extends Entry {
  refusal?: string;
}

function drafted(entry: Entry, draft?: Draft): ShownEntry {
  if (!draft) return entry;
  const settings = draft.changes.reduce((tree, it) => withSetting(tree, ...it), entry.settings);
  return { ...entry, settings, refusal: draft.refusal };
}

/** A list or a group is emptied as well as filled, or what it held before would stay. */
function replacements(settings: Settings, paths: string[]): Settings {
  const outermost = paths.filter((path) => !paths.some((other) => path.startsWith(`${other}.`)));
  return Object.fromEntries(
    outermost.flatMap((path): [string, Json | undefined][] => {
      const json = settingAt(settings, path) ?? null;
      const kind = toValue(json).kind.case;
      if (kind !== 'list' && kind !== 'group') return [[path, json]];
      const within = Object.entries(json as Settings);
      return [
        [path, kind === 'list' ? [] : {}],
        ...within.map(([key, it]): [string, Json | undefined] => [`${path}.${key}`, it]),
      ];
    }),
  );
}

export class StackEditor {
  /** As last read. It changes once edits have settled. */
  readonly blueprint = signal<Blueprint | undefined>(undefined);
  /** The modifiers whose gizmos are drawn. */
  readonly inspected = signal<ReadonlySet<string>>(new Set());
  /** Metres from each jiggle bone to its handle, by modifier. */
  readonly handleDistances = signal<ReadonlyMap<string, number>>(new Map());

  readonly #confirmed = signal<Entry[]>([]);
  readonly #drafts = signal<ReadonlyMap<string, Draft>>(new Map());
  readonly #sending = new Set<string>();
  readonly #stops: (() => void)[];
  /** Edits run on a later tick, and only then are they in a blueprint. */
  #staleUntil: { tick: number; moment: number } | undefined;

  readonly entries = computed(() => {
    const drafts = this.#drafts.value;
    const confirmed = this.#confirmed.value;
    const added = [...drafts.values()]
      .flatMap(({ addition }) => addition?.entry ?? [])
      .filter((entry) => !confirmed.some(({ name }) => name === entry.name));
    return [...confirmed, ...added].map((entry) => drafted(entry, drafts.get(entry.name)));
  });

  constructor(
    readonly client: Client,
    readonly character: Character,
  ) {
    this.#stops = [
      client.on('event', (event, id, tick) => {
        if (id === character.id) this.#hear(event, tick);
      }),
      client.on('pose', ({ tick }, posed) => {
        const stale = this.#staleUntil;
        if (posed !== character || !stale) return;
        if (tick >= stale.tick && performance.now() >= stale.moment) this.#read();
      }),
    ];
    this.#read();
  }

  close(): void {
    for (const stop of this.#stops) stop();
  }

  entry(name: string): ShownEntry | undefined {
    return this.entries.value.find((entry) => entry.name === name);
  }

  inspect(name: string, isShown: boolean): void {
    const others = [...this.inspected.value].filter((other) => other !== name);
    this.inspected.value = new Set(isShown ? [...others, name] : others);
  }

  /** Null goes back to the default. */
  set(name: string, path: string, json: Json): void {
    const before = settingAt(this.entry(name)?.settings, path) ?? null;
    if (JSON.stringify(json) === JSON.stringify(before)) return;
    const { changes = [], addition } = this.#drafts.value.get(name) ?? {};
    this.#draft(name, { addition, changes: [...changes, [path, json]] });
    void this.#flush(name);
  }

  /** Gives the name that it got, which is the wanted one unless that is taken. */
  add(wanted: string, type: string, settings: Settings, index = -1): string {
    let name = wanted;
    for (let number = 2; this.entry(name); number++) name = `${wanted} ${number}`;
    const entry = { name, type, settings, bindings: new Map<string, string>() };
    this.#draft(name, { changes: [], addition: { entry, index } });
    void this.#flush(name);
    return name;
  }

  discard(name: string): void {
    this.#draft(name, undefined);
  }

  remove(name: string): void {
    this.discard(name);
    if (this.entry(name) || this.#sending.has(name)) this.send({ remove: { modifier: name } });
  }

  send(event: CharacterEvent): void {
    this.client.send(this.character.id, event).catch(tell);
  }

  /** What a setting is now, whether it comes from a default, a preset or a variable. */
  read(name: string, path: string): Promise<Json> {
    return this.client.readValue(this.character.id, path, name);
  }

  /** With the edits that still wait for a tick, as they do in a room whose time stands still. */
  async toFile(): Promise<CharacterFile> {
    const blueprint = await this.client.readBlueprint(this.character.id);
    const stack = this.#confirmed.value.map(({ name, type, settings, bindings }) => ({
      ...stackEntry(name, type, settings),
      bindings: bindings.size > 0 ? Object.fromEntries(bindings) : undefined,
    }));
    return { ...blueprintToFile(blueprint, this.client.welcome?.tickRate), stack };
  }

  #draft(name: string, draft: Draft | undefined): void {
    const others = [...this.#drafts.value].filter(([other]) => other !== name);
    this.#drafts.value = new Map(draft ? [...others, [name, draft]] : others);
  }

  #eventFor({ name, type, settings }: Entry, { addition, changes }: Draft): CharacterEvent {
    if (addition) {
      return { insert: { modifier: stackEntry(name, type, settings), index: addition.index } };
    }
    const paths = changes.map(([path]) => path);
    return { set: { modifier: name, settings: replacements(settings, paths) } };
  }

  /** One request at a time for each modifier, so that a slider cannot outrun the connection. */
  async #flush(name: string): Promise<void> {
    const [entry, sent] = [this.entry(name), this.#drafts.value.get(name)];
    if (!entry || !sent || sent.refusal || this.#sending.has(name)) return;
    this.#sending.add(name);
    const refusal = await this.client.send(this.character.id, this.#eventFor(entry, sent)).then(
      () => undefined,
      (error: unknown) => reasonOf(error).replace(/^events\.0\.\w+\./, ''),
    );
    this.#sending.delete(name);
    const latest = this.#drafts.value.get(name);
    const changes = latest?.changes.filter((change) => !sent.changes.includes(change)) ?? [];
    if (!refusal) this.#draft(name, changes.length > 0 ? { changes } : undefined);
    else if (latest === sent) this.#draft(name, { ...sent, refusal });
    await this.#flush(name);
  }

  #hear(event: schema.Event, tick: number): void {
    const { kind } = event;
    if (kind.case === 'hit' || kind.case === 'teleport') return;
    const lasts = kind.case === 'tween' ? 1000 * kind.value.duration : 0;
    this.#confirmed.value = afterEvent(this.#confirmed.value, event);
    this.#staleUntil = { tick, moment: performance.now() + lasts + SETTLING };
  }

  #read(): void {
    this.#staleUntil = undefined;
    this.client.readBlueprint(this.character.id).then(
      (blueprint) => {
        if (this.#staleUntil && this.blueprint.value) return;
        this.#confirmed.value = blueprint.profile.stack.map(entryOf);
        this.blueprint.value = blueprint;
      },
      (error: unknown) => {
        if (this.client.characters.get(this.character.id) === this.character) tell(error);
      },
    );
  }
}
