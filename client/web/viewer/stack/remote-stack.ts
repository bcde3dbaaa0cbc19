// One character's stack on the server, with this page's unanswered and refused edits laid over it.
import { batch, computed, signal } from '@preact/signals';
import {
  type Blueprint,
  blueprintToFile,
  type Character,
  type CharacterEvent,
  type CharacterFile,
  type Client,
  type HitboxFile,
  type Json,
  type schema,
} from '../../src/index.js';
import { reasonOf, tell } from '../messages.js';
import {
  afterChanges,
  type Change,
  changesBetween,
  combined,
  eventsOf,
  replaces,
} from './changes.js';
import { afterEvent, type Entry, entryOf } from './entries.js';
import { newVariables, withStack } from './files.js';

/** Milliseconds without an edit after which the stack is read again. */
const SETTLING = 300;
/** Milliseconds for which a save waits for the server. */
const PATIENCE = 2000;
const STACK_EVENTS = ['set', 'bind', 'tween', 'insert', 'remove', 'move', 'swap', 'enter', 'leave'];

/** Changes to one modifier that the server takes whole or not at all. */
export interface Pending {
  name: string;
  changes: Change[];
  /** They were separate edits, so if they are refused, each is tried by itself. */
  isDivisible?: boolean;
  refusal?: string;
}

function needsVariables(change: Change): boolean {
  if (change.kind === 'insert') return Object.keys(change.entry.bindings).length > 0;
  return change.kind === 'bind' && change.variable !== undefined;
}

function overlaps({ changes }: Pending, others: Change[]): boolean {
  return changes.some((a) => others.some((b) => replaces(a, b) || replaces(b, a)));
}

/**
 * Some edits are only good together, such as giving a collider a capsule and taking its sphere
 * away. So an edit goes with the refused ones, then without each of them, and at last alone.
 */
function attemptsFor(edit: Pending, refused: Pending[]): Pending[][] {
  const fewer = refused.map((left) => refused.filter((other) => other !== left));
  return [refused, ...fewer, ...(refused.length > 1 ? [[]] : [])].map((it) => [...it, edit]);
}

export class RemoteStack {
  /** As last read. It changes once edits have settled. */
  readonly blueprint = signal<Blueprint | undefined>(undefined);
  readonly confirmed = signal<Entry[]>([]);
  readonly #pending = signal<Pending[]>([]);
  readonly refused = computed(() => this.#pending.value.filter(({ refusal }) => refusal));
  readonly entries = computed(() => this.#with(this.#pending.value));

  readonly #stops: (() => void)[];
  readonly #tickRate: number | undefined;
  /** The first values of this page's new variables, which a blueprint has only after a tick. */
  readonly #declared = new Map<string, Json>();
  /** Those that this page has set, until a blueprint has them. */
  #hitboxes: HitboxFile[] | undefined;
  #sending = Promise.resolve();
  /** Edits run on a later tick, and only then are they in a blueprint. */
  #staleUntil: { tick: number; moment: number } | undefined;

  constructor(
    readonly client: Client,
    readonly character: Character,
  ) {
    this.#tickRate = client.welcome?.tickRate;
    this.#stops = [
      client.on('join', () => this.push([])),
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

  /** Its id may have passed to another character. */
  get isGone(): boolean {
    return this.client.characters.get(this.character.id) !== this.character;
  }

  close(): void {
    for (const stop of this.#stops) stop();
  }

  push(changes: Change[], isDivisible = false): void {
    let pending = this.#pending.value;
    for (const name of new Set(changes.map((change) => change.name))) {
      const own = changes.filter((change) => change.name === name);
      const joined = pending.filter((edit) => overlaps(edit, own));
      const earlier = joined.flatMap((edit) => edit.changes);
      const edit = { name, changes: combined(earlier, own), isDivisible };
      // Where a modifier goes depends on the edits before it, so only a new place changes its turn.
      const keepsTurn = joined.length > 0 && own.every((change) => 'path' in change);
      const turn = keepsTurn ? pending.indexOf(joined[0]) : pending.length;
      pending = pending.toSpliced(turn, 0, edit).filter((it) => !joined.includes(it));
    }
    this.#pending.value = pending;
    this.#sending = this.#sending.then(() => this.#flush());
  }

  setHitboxes(hitboxes: HitboxFile[]): void {
    this.#hitboxes = hitboxes;
    const send = async () => {
      const file = { ...(await this.#readFile()), hitboxes };
      const swap = await this.#swapTo(file, `${hitboxes.length} hitboxes`);
      if (!this.isGone) await this.client.send(this.character.id, swap);
    };
    this.#sending = this.#sending.then(send).catch(tell);
  }

  /** Resolves once the server has taken or refused each edit so far. */
  answered(): Promise<void> {
    return this.#sending;
  }

  /** The stack as it would be shown without some refused edits. */
  without(edits: Pending[]): Entry[] {
    return this.#with(this.#pending.value.filter((edit) => !edits.includes(edit)));
  }

  /** For a page that is closing, and so cannot wait for its turn. */
  sendNow(changes: Change[]): void {
    this.client.send(this.character.id, ...eventsOf(changes)).catch(() => undefined);
  }

  /** Once the edits are answered. Without the server, it is made of what was last read. */
  async latestFile(): Promise<CharacterFile> {
    const known = this.blueprint.value;
    if (!known) return this.#readFile();
    if (this.isGone || this.client.state !== 'joined') return this.#fileOf(known);
    const read = this.answered().then(() => this.#readFile());
    const late = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE));
    return (await Promise.race([read.catch(() => undefined), late])) ?? this.#fileOf(known);
  }

  /** Its definitions, with the stack that its last tick left. */
  async #readFile(): Promise<CharacterFile> {
    return this.#fileOf(await this.client.readBlueprint(this.character.id));
  }

  #fileOf(blueprint: Blueprint): CharacterFile {
    const file = blueprintToFile(blueprint, this.#tickRate);
    const variables = Object.entries(file.variables ?? {}).map(
      ([name, json]) => [name, this.#declared.get(name) ?? json] as const,
    );
    const hitboxes = this.#hitboxes;
    return {
      ...file,
      variables: file.variables && Object.fromEntries(variables),
      ...(hitboxes && { hitboxes: hitboxes.length > 0 ? hitboxes : undefined }),
    };
  }

  /** No event gives variables or hitboxes, so the character swaps to a profile of its own. */
  async #swapTo(file: CharacterFile, what: string): Promise<CharacterEvent> {
    const profile = `character ${this.character.id} with ${what}`;
    // The room has these already, and shares them with other characters.
    const shared = { clips: undefined, property_sets: undefined, wind: undefined };
    await this.client.define(profile, { ...withStack(file, this.confirmed.value), ...shared });
    return { swap: { profile } };
  }

  async #declare(wanted: Entry[]): Promise<CharacterEvent[]> {
    const file = await this.#readFile();
    const added = newVariables(file, wanted);
    if (added.length === 0) return [];
    for (const [name, json] of added) this.#declared.set(name, json);
    const variables = { ...file.variables, ...Object.fromEntries(added) };
    return [await this.#swapTo({ ...file, variables }, 'new variables')];
  }

  #with(edits: Pending[]): Entry[] {
    return afterChanges(
      this.confirmed.value,
      edits.flatMap(({ changes }) => changes),
    );
  }

  /** One request at a time, so that a slider cannot outrun the connection. */
  async #flush(): Promise<void> {
    const edit = this.#pending.value.find(({ refusal }) => !refusal);
    if (!edit || this.isGone) return;
    const refused = this.refused.value.filter(({ name }) => name === edit.name);
    let refusal: string | undefined;
    for (const edits of attemptsFor(edit, refused)) {
      refusal = await this.#send(edits);
      // A lost connection is no refusal, and the edit waits for the next one.
      if (refusal && this.client.state !== 'joined') return;
      if (refusal) continue;
      this.#pending.value = this.#pending.value.filter((it) => !edits.includes(it));
      break;
    }
    const parts = edit.changes.map((change) => ({ name: edit.name, changes: [change] }));
    const left = edit.isDivisible ? parts : [{ ...edit, refusal }];
    this.#pending.value = this.#pending.value.flatMap((it) => (it === edit ? left : it));
    await this.#flush();
  }

  /** Gives the reason if they are refused. The room's news of them comes ahead of its reply. */
  async #send(edits: Pending[]): Promise<string | undefined> {
    const missing = () => changesBetween(this.confirmed.value, this.#with(edits));
    try {
      const swap = missing().some(needsVariables) ? await this.#declare(this.#with(edits)) : [];
      const events = [...swap, ...eventsOf(missing())];
      if (events.length > 0 && !this.isGone) await this.client.send(this.character.id, ...events);
      return undefined;
    } catch (error) {
      // Another tab may have made the same edit meanwhile.
      return missing().length > 0 ? reasonOf(error).replace(/^events\.\d+\.\w+\./, '') : undefined;
    }
  }

  #hear(event: schema.Event, tick: number): void {
    const { kind } = event;
    if (!STACK_EVENTS.includes(kind.case ?? '')) return;
    const lasts = kind.case === 'tween' ? 1000 * kind.value.duration : 0;
    this.confirmed.value = afterEvent(this.confirmed.value, event);
    this.#staleUntil = { tick, moment: performance.now() + lasts + SETTLING };
  }

  #read(): void {
    this.#staleUntil = undefined;
    this.client.readBlueprint(this.character.id).then(
      (blueprint) => {
        if (this.#staleUntil && this.blueprint.value) return;
        if (blueprint.profile.hitboxes.length === this.#hitboxes?.length)
          this.#hitboxes = undefined;
        batch(() => {
          this.confirmed.value = blueprint.profile.stack.map(entryOf);
          this.blueprint.value = blueprint;
        });
      },
      (error: unknown) => {
        if (!this.isGone) tell(error);
      },
    );
  }
}
