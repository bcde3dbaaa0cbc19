// Tuning in the browser's storage. The tab keeps each character's, to put back by itself. What is
// unsaved is also a draft, which outlives the tab and is offered to any character of that name.
import type { Character, Client, HitboxFile } from '../../src/index.js';
import { tell } from '../messages.js';
import { metadataOf } from '../metadata.js';
import type { Change } from './changes.js';
import type { Entry } from './entries.js';
import type { Steps } from './history.js';

const TUNING = 'sinew.tuning.2 ';
const DRAFT = 'sinew.draft.2 ';

export interface Edits {
  /** The stack without this tab's edits, and with them. Neither has other people's edits. */
  loaded: Entry[];
  tuned: Entry[];
  /** Those that were fitted to a character that had none. */
  hitboxes: HitboxFile[];
  /** Metres: the size of the skeleton that the lengths in them are for. */
  size: number;
}

export interface Draft extends Edits {
  key: string;
}

export interface Tuning extends Edits {
  /** The modifiers that this tab added, as it added them. */
  added: Entry[];
  /** A hash of the profile's stack, which tells another version of the character. */
  version: string;
  isSaved: boolean;
  /** What ends the previews that are running. */
  previewEnds: Change[];
  /** The keys of the drafts whose edits it holds. */
  drafts: string[];
}

export function hashOf(value: unknown): string {
  let hash = 0;
  for (const letter of JSON.stringify(value))
    hash = (Math.imul(hash, 31) + letter.charCodeAt(0)) | 0;
  return (hash >>> 0).toString(36);
}

/** A browser may deny storage altogether, which reads as empty. */
export function read(storage: () => Storage, key: string): unknown {
  try {
    return JSON.parse(storage().getItem(key) ?? 'null') ?? undefined;
  } catch {
    return undefined;
  }
}

export function write(storage: () => Storage, key: string, value: unknown): boolean {
  try {
    if (value === undefined) storage().removeItem(key);
    else storage().setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** The oldest first. */
function draftKeys(prefix: string): string[] {
  try {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(prefix))
      .sort();
  } catch {
    return [];
  }
}

export function forgetDraft(key: string): void {
  write(() => localStorage, key, undefined);
  write(() => sessionStorage, key, undefined);
}

/** The dropped files for which this tab has unsaved edits. It notes each under its draft's key. */
export function unsavedModels(): string[] {
  const names = draftKeys(DRAFT).map((key) => read(() => sessionStorage, key));
  return [...new Set(names.filter((name) => typeof name === 'string'))];
}

export class TuningStorage {
  readonly #tabKey: string;
  readonly #draftPrefix: string;
  readonly #droppedFile: string | undefined;

  /** A model that the page itself streams is the same character in any room, under any id. */
  constructor({ welcome }: Client, character: Character) {
    const { id, owner, rig } = character;
    const name = metadataOf(character).name.replace(new RegExp(` ${id}$`), '');
    const bones = hashOf(rig.bones.map((bone) => bone.name));
    this.#droppedFile = owner === welcome?.member ? name : undefined;
    const place = this.#droppedFile ? [] : [welcome?.room, id];
    this.#tabKey = TUNING + JSON.stringify([name, bones, ...place]);
    // Without its extension, so that a model and its saved file share their drafts.
    this.#draftPrefix = DRAFT + JSON.stringify(name.replace(/\.[a-z]+$/i, ''));
  }

  readTuning(): (Tuning & Steps) | undefined {
    return read(() => sessionStorage, this.#tabKey) as (Tuning & Steps) | undefined;
  }

  readDrafts(): Draft[] {
    return draftKeys(this.#draftPrefix).flatMap((key) => {
      const edits = read(() => localStorage, key) as Edits | undefined;
      return edits ? [{ ...edits, key }] : [];
    });
  }

  /** Gives its drafts from now on. When room runs out, the older steps of the history go first. */
  write(tuning: Tuning, { done, undone }: Steps, isUnsaved: boolean): string[] {
    const drafts = this.#replaceDrafts(tuning, isUnsaved);
    const isKept = [Infinity, 20, 0].some((most) => {
      const newest = <Item>(all: Item[]) => all.slice(Math.max(all.length - most, 0));
      const steps = { done: newest(done), undone: newest(undone) };
      return write(() => sessionStorage, this.#tabKey, { ...tuning, drafts, ...steps });
    });
    if (!isKept || (isUnsaved && drafts === tuning.drafts))
      tell("This browser's storage is full or off, so save before you leave.");
    return drafts;
  }

  /** No key is written twice, so a tab can only ever remove edits that it has seen. */
  #replaceDrafts({ loaded, tuned, hitboxes, size, drafts }: Tuning, isUnsaved: boolean): string[] {
    const key = `${this.#draftPrefix} ${Date.now()} ${Math.random()}`;
    if (isUnsaved) {
      if (!write(() => localStorage, key, { loaded, tuned, hitboxes, size })) return drafts;
      write(() => sessionStorage, key, this.#droppedFile);
    }
    drafts.forEach(forgetDraft);
    return isUnsaved ? [key] : [];
  }
}
