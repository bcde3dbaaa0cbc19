// Tuning in the browser's storage. The tab keeps each character's, to put back by itself. What is
// unsaved also outlives the tab, and is then only offered, since it may be for another room.
import type { Character, Client } from '../../src/index.js';
import { tell } from '../messages.js';
import { metadataOf } from '../metadata.js';
import type { Change } from './changes.js';
import type { Entry } from './entries.js';
import type { Steps } from './history.js';

const PREFIX = 'sinew.tuning.1 ';

export interface Tuning {
  /** The stack without this tab's edits, and with them. Neither has other people's edits. */
  loaded: Entry[];
  tuned: Entry[];
  /** The modifiers that this tab added, as it added them. */
  added: Entry[];
  /** A hash of the profile's stack, which tells another version of the character. */
  version: string;
  isSaved: boolean;
  /** What ends the previews that are running. */
  previewEnds: Change[];
  /** Unsaved edits from another tab, room or version. */
  offer: Change[];
}

export function hashOf(value: unknown): string {
  let hash = 0;
  for (const letter of JSON.stringify(value))
    hash = (Math.imul(hash, 31) + letter.charCodeAt(0)) | 0;
  return (hash >>> 0).toString(36);
}

/** A browser may deny storage altogether, which reads as empty. */
function read(storage: () => Storage, key: string): unknown {
  try {
    return JSON.parse(storage().getItem(key) ?? 'null') ?? undefined;
  } catch {
    return undefined;
  }
}

function write(storage: () => Storage, key: string, value: unknown): boolean {
  try {
    if (value === undefined) storage().removeItem(key);
    else storage().setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** The dropped models for which this tab has unsaved edits. Only theirs have one key in both. */
export function unsavedModels(): string[] {
  try {
    const keys = Object.keys(sessionStorage).filter(
      (key) => key.startsWith(PREFIX) && key in localStorage,
    );
    return keys.map((key) => (JSON.parse(key.slice(PREFIX.length)) as string[])[0]);
  } catch {
    return [];
  }
}

export class TuningStorage {
  readonly #tabKey: string;
  readonly #offerKey: string;

  /** A model that the page itself streams is the same character in any room, under any id. */
  constructor({ welcome }: Client, character: Character) {
    const { id, owner, rig } = character;
    const name = metadataOf(character).name.replace(new RegExp(` ${id}$`), '');
    const bones = hashOf(rig.bones.map((bone) => bone.name));
    const place = owner === welcome?.member ? [] : [welcome?.room, id];
    this.#offerKey = PREFIX + JSON.stringify([name, bones]);
    this.#tabKey = PREFIX + JSON.stringify([name, bones, ...place]);
  }

  readTuning(): (Tuning & Steps) | undefined {
    return read(() => sessionStorage, this.#tabKey) as (Tuning & Steps) | undefined;
  }

  readOffer(): Change[] {
    return (read(() => localStorage, this.#offerKey) ?? []) as Change[];
  }

  /** When room runs out, the older steps of the history go first. */
  write(tuning: Tuning, { done, undone }: Steps, unsaved: Change[]): void {
    write(() => localStorage, this.#offerKey, unsaved.length > 0 ? unsaved : undefined);
    const isKept = [Infinity, 20, 0].some((most) => {
      const newest = <Item>(all: Item[]) => all.slice(Math.max(all.length - most, 0));
      const steps = { done: newest(done), undone: newest(undone) };
      return write(() => sessionStorage, this.#tabKey, { ...tuning, ...steps });
    });
    if (!isKept) tell("This browser's storage is full or off, so save before you reload.");
  }
}
