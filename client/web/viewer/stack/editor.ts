// All that the page does to one character's stack. An edit can be undone, is kept in the browser,
// and is saved. A preview is none of these, and ends when the page leaves.
import { batch, computed, effect, signal, untracked } from '@preact/signals';
import {
  type Character,
  type CharacterEvent,
  type CharacterFile,
  type Client,
  type HitboxFile,
  type Json,
  type schema,
  settingAt,
  type Settings,
} from '../../src/index.js';
import { tell } from '../messages.js';
import {
  afterChanges,
  type Change,
  changesBetween,
  combined,
  isSame,
  isWithin,
  replaces,
} from './changes.js';
import { type Entry, entryNamed, isCarrier, placed, updated, withBinding } from './entries.js';
import { newVariables, withStack } from './files.js';
import { History, type Step } from './history.js';
import { itemsAt, loadedValue, withLoadedValue, withoutItem, withValue } from './lists.js';
import { type Pending, RemoteStack } from './remote-stack.js';
import { hasEdits, missingEdits, resumedTuning, withChanges, withEdits } from './tuning.js';
import { type Draft, forgetDraft, type Tuning, TuningStorage } from './storage.js';

const STORING_MILLISECONDS = 250;

export class StackEditor {
  /** The modifiers whose gizmos are drawn. */
  readonly inspected = signal<ReadonlySet<string>>(new Set());
  /** Metres from each jiggle bone to its handle, by modifier. */
  readonly handleDistances = signal<ReadonlyMap<string, number>>(new Map());
  readonly blueprint;
  readonly entries;
  readonly refused;
  readonly history: History;
  readonly tuning;
  /** Unsaved edits from other tabs, rooms or versions. */
  readonly offers;
  readonly hasEdits = computed(() => hasEdits(this.tuning.value));

  readonly #remote: RemoteStack;
  readonly #storage: TuningStorage;
  readonly #stop: () => void;
  /** The ends of previews that the server has yet to answer. They stay in storage until then. */
  #unanswered: Change[] = [];
  #storing: ReturnType<typeof setTimeout> | undefined;

  constructor(
    readonly client: Client,
    readonly character: Character,
    mayEdit: boolean,
    types: schema.ModifierType[],
  ) {
    this.#remote = new RemoteStack(client, character);
    this.#storage = new TuningStorage(client, character);
    this.blueprint = this.#remote.blueprint;
    this.entries = this.#remote.entries;
    this.refused = this.#remote.refused;
    const { done, undone, offers, ...tuning } = resumedTuning(character, this.#storage, types);
    this.offers = signal(offers);
    this.tuning = signal<Tuning>(tuning);
    this.history = new History({ done, undone });
    let isFirst = true;
    this.#stop = effect(() => {
      if (!this.blueprint.value || !mayEdit) return;
      untracked(() => {
        if (isFirst) this.#resume();
        isFirst = false;
        // A carrier switches itself off when the tab that held it has stopped renewing it.
        this.removeCarriers(
          this.entries.value.filter((it) => isCarrier(it) && it.settings.active === false),
        );
      });
    });
  }

  get isGone(): boolean {
    return this.#remote.isGone;
  }

  /** Before the connection is closed. The previews stay in storage, in case it is already lost. */
  leave(): void {
    const ends = [...this.#unanswered, ...this.tuning.value.previewEnds];
    if (ends.length > 0 && !this.isGone) this.#remote.sendNow(ends);
    if (this.#storing) this.#store();
  }

  close(): void {
    this.leave();
    this.#stop();
    this.#remote.close();
  }

  entry(name: string): Entry | undefined {
    return entryNamed(this.entries.value, name);
  }

  inspect(name: string, isShown: boolean): void {
    const others = [...this.inspected.value].filter((other) => other !== name);
    this.inspected.value = new Set(isShown ? [...others, name] : others);
  }

  /** What a setting is now, whether it comes from a default, a preset or a variable. */
  read(name: string, path: string): Promise<Json> {
    return this.client.readValue(this.character.id, path, name);
  }

  /** For events that are no edits. */
  async send(...events: CharacterEvent[]): Promise<void> {
    if (!this.isGone) await this.client.send(this.character.id, ...events).catch(tell);
  }

  removeCarriers(carriers: { name: string }[]): void {
    this.#remote.push(carriers.map(({ name }) => ({ name, kind: 'remove' })));
  }

  // ---- Edits ----

  /** Null goes back to the default. */
  set(name: string, path: string, json: Json): void {
    this.#editSetting(name, path, (entry) => withValue(entry, path, json));
  }

  /** A variable that is new begins with the setting's value, so give that too. */
  bind(name: string, path: string, variable?: string, json?: Json): void {
    this.#editSetting(name, path, (entry) =>
      withBinding(json === undefined ? entry : withValue(entry, path, json), path, variable),
    );
  }

  loadedValue(entry: Entry, path: string): Json | undefined {
    return loadedValue(this.#asLoaded(entry), entry, path);
  }

  reset(name: string, path: string): void {
    this.#editSetting(name, path, (entry) => withLoadedValue(this.#asLoaded(entry), entry, path));
  }

  /** The list is sent whole, so a refused value within it must go first. */
  removeItem(name: string, list: string, index: number): void {
    const confirmed = entryNamed(this.#remote.confirmed.value, name);
    const items = itemsAt(confirmed?.settings, list).map((_, i) => `${list}.${i}`);
    const isInItem = (change: Change) =>
      'path' in change && items.some((item) => change.path.startsWith(`${item}.`));
    this.discard(this.refused.value.filter((it) => it.name === name && it.changes.every(isInItem)));
    this.#editSetting(name, list, (entry) => withoutItem(entry, list, index));
  }

  /** Gives the name that it got, which is the wanted one unless that is taken. */
  add(wanted: string, type: string, settings: Settings, index: number): string {
    let name = wanted;
    for (let number = 2; this.entry(name); number++) name = `${wanted} ${number}`;
    const entry = { name, type, settings, bindings: {} };
    this.#keep({ added: placed(this.tuning.value.added, entry, -1) });
    this.#edit((stack) => placed(stack, entry, index));
    return name;
  }

  /** Its refused values go first, so that an undo brings back one that the server takes. */
  remove(name: string): void {
    this.endPreviews(name);
    this.discard(this.refused.value.filter((edit) => edit.name === name));
    this.#edit((stack) => stack.filter((entry) => entry.name !== name));
  }

  move(name: string, index: number): void {
    this.#edit((stack) => placed(stack, entryNamed(stack, name), index));
  }

  discard(edits: Pending[]): void {
    this.#edit(() => this.#withoutPreviews(this.#remote.without(edits)));
  }

  setHitboxes(hitboxes: HitboxFile[]): void {
    this.#edit((stack) => stack, { hitboxes });
  }

  /** Takes this tab's edits out, and leaves other people's. */
  revert(): void {
    const { loaded, tuned } = this.tuning.value;
    this.endPreviews();
    this.#edit((stack) => afterChanges(stack, changesBetween(tuned, loaded)), { hitboxes: [] });
  }

  answerOffer(draft: Draft, isTaken: boolean): void {
    this.offers.value = this.offers.value.filter((other) => other !== draft);
    if (!isTaken) {
      forgetDraft(draft.key);
      return;
    }
    const hitboxes = this.#lacksHitboxes && draft.hitboxes.length > 0 ? draft.hitboxes : undefined;
    this.#keep({ drafts: [...this.tuning.value.drafts, draft.key] });
    this.#edit((stack) => withEdits(stack, draft), { isDivisible: true, hitboxes });
  }

  undo(): void {
    this.#take(this.history.undo(), 'back');
  }

  redo(): void {
    this.#take(this.history.redo(), 'forward');
  }

  // ---- Previews ----

  /** Gives a setting a value for the time being, even if it is bound. */
  preview(name: string, path: string, json: Json): void {
    const entry = entryNamed(this.#withoutPreviews(), name);
    const isNew = !this.isPreviewed(name, path);
    if (!entry || (!isNew && isSame(json, settingAt(this.entry(name)?.settings, path)))) return;
    const ends: Change[] = [
      { name, kind: 'set', path, json: settingAt(entry.settings, path) ?? null },
      { name, kind: 'bind', path, variable: entry.bindings[path] },
    ];
    this.#keep({ previewEnds: combined(this.tuning.value.previewEnds, ends) });
    if (isNew) this.#store();
    this.#remote.push([
      { name, kind: 'bind', path },
      { name, kind: 'set', path, json },
    ]);
  }

  isPreviewed(name: string, path: string): boolean {
    return this.#previewEnds(name, path).length > 0;
  }

  /** Those of a setting, of a modifier, or all. */
  endPreviews(name?: string, path?: string): void {
    const ends = this.#previewEnds(name, path);
    if (ends.length === 0) return;
    this.#keep({ previewEnds: this.tuning.value.previewEnds.filter((it) => !ends.includes(it)) });
    this.#remote.push(ends);
    this.#unanswered.push(...ends);
    void this.#remote.answered().then(() => {
      if (this.isGone) return;
      this.#unanswered = this.#unanswered.filter((end) => !ends.includes(end));
      this.#keep({});
    });
  }

  // ---- Saving ----

  /** With the edits that still wait for a tick, or for a server that does not answer. */
  async toFile(): Promise<CharacterFile> {
    const file = await this.#remote.latestFile();
    const stack = this.#withoutPreviews(this.#remote.without(this.refused.value)).filter(
      (entry) => !isCarrier(entry),
    );
    const variables = [...Object.entries(file.variables ?? {}), ...newVariables(file, stack)];
    return {
      ...withStack(file, stack),
      variables: variables.length > 0 ? Object.fromEntries(variables) : undefined,
    };
  }

  markSaved(): void {
    this.#keep({ isSaved: this.refused.value.length === 0 });
  }

  // ---- Within ----

  get #lacksHitboxes(): boolean {
    return this.blueprint.value?.profile.hitboxes.length === 0;
  }

  #asLoaded(entry: Entry): Entry {
    const { added, loaded } = this.tuning.value;
    const all = [...loaded, ...added];
    return all.find(({ name, type }) => name === entry.name && type === entry.type) ?? entry;
  }

  #previewEnds(name?: string, path?: string): Change[] {
    return this.tuning.value.previewEnds.filter(
      (end) =>
        end.name === (name ?? end.name) && (!path || ('path' in end && isWithin(end.path, path))),
    );
  }

  #withoutPreviews(stack = this.entries.value): Entry[] {
    return afterChanges(stack, this.tuning.value.previewEnds);
  }

  #editSetting(name: string, path: string, update: (entry: Entry) => Entry): void {
    this.endPreviews(name, path);
    try {
      this.#edit((stack) => updated(stack, name, update), { subject: `${name} ${path}` });
    } catch (error) {
      tell(error);
    }
  }

  #edit(
    update: (stack: Entry[]) => Entry[],
    { subject = '', isDivisible = false, hitboxes = this.tuning.value.hitboxes } = {},
  ): void {
    const before = this.#withoutPreviews();
    const after = update(before);
    const step: Step = {
      forward: changesBetween(before, after),
      back: changesBetween(after, before),
    };
    const had = this.tuning.value.hitboxes;
    if (hitboxes.length !== had.length) step.hitboxes = { forward: hitboxes, back: had };
    if (step.forward.length === 0 && !step.hitboxes) return;
    batch(() => {
      this.history.add(step, subject);
      this.#take(step, 'forward', isDivisible);
    });
  }

  #take(step: Step | undefined, way: 'forward' | 'back', isDivisible = false): void {
    const [changes, hitboxes] = [step?.[way] ?? [], step?.hitboxes?.[way]];
    if (hitboxes) {
      this.#keep({ hitboxes, isSaved: false });
      this.#remote.setHitboxes(hitboxes);
    }
    if (changes.length === 0) return;
    const tuning = withChanges(this.tuning.value, changes, this.#withoutPreviews());
    const ends = tuning.previewEnds.filter((end) => changes.some((it) => replaces(it, end)));
    for (const end of ends) if ('path' in end) this.endPreviews(end.name, end.path);
    this.#keep({ ...tuning, previewEnds: this.tuning.value.previewEnds });
    this.#remote.push(changes, isDivisible);
  }

  #resume(): void {
    this.endPreviews();
    const missing = missingEdits(this.tuning.value, this.entries.value);
    const hitboxes = this.#lacksHitboxes ? this.tuning.value.hitboxes : [];
    if (missing.length + hitboxes.length > 0) {
      tell('Your tuning of this character has been put back.');
      this.#keep({});
    }
    if (hitboxes.length > 0) this.#remote.setHitboxes(hitboxes);
    this.#remote.push(missing, true);
  }

  #keep(parts: Partial<Tuning>): void {
    this.tuning.value = { ...this.tuning.value, ...parts };
    this.#storing ??= setTimeout(() => this.#store(), STORING_MILLISECONDS);
  }

  #store(): void {
    clearTimeout(this.#storing);
    this.#storing = undefined;
    const tuning = this.tuning.value;
    const previewEnds = combined(this.#unanswered, tuning.previewEnds);
    const isUnsaved = !tuning.isSaved && hasEdits(tuning);
    const steps = this.history.steps.value;
    const drafts = this.#storage.write({ ...tuning, previewEnds }, steps, isUnsaved);
    this.tuning.value = { ...tuning, drafts };
  }
}
