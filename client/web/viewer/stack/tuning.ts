// What this tab has done to a character's stack, apart from what others have, and how it is laid on
// a character that has been spawned anew.
import { type Character, type Json, settingAt } from '../../src/index.js';
import { afterChanges, type Change, changesBetween, isSame } from './changes.js';
import { afterEvent, type Entry, entryNamed, isCarrier, placed, withModifier } from './entries.js';
import type { Steps } from './history.js';
import { hashOf, type Tuning, type TuningStorage } from './storage.js';

function isIn(stack: Entry[], changes: Change[]): boolean {
  return changesBetween(stack, afterChanges(stack, changes)).length === 0;
}

export function unsavedEdits({ offer, loaded, tuned, isSaved }: Tuning): Change[] {
  return isSaved ? offer : [...offer, ...changesBetween(loaded, tuned)];
}

export function resumedTuning(
  { profile, edits }: Character,
  storage: TuningStorage,
): Tuning & Steps {
  const loaded = profile.stack.reduce<Entry[]>((stack, it) => withModifier(stack, it, -1), []);
  const present = edits.reduce(afterEvent, loaded);
  const version = hashOf(loaded);
  const kept = storage.readTuning();
  if (kept?.version === version) return kept;
  // A swap to a profile that holds the edits, as when hitboxes are added, makes no other version.
  if (kept && !kept.isSaved && isIn(present, changesBetween(kept.loaded, kept.tuned))) return kept;
  const offer = storage.readOffer();
  const isPresent = isIn(present, offer);
  const tuned = isPresent ? afterChanges(loaded, offer) : loaded;
  return {
    loaded,
    tuned,
    added: tuned.filter(({ name }) => !entryNamed(loaded, name)),
    version,
    isSaved: changesBetween(loaded, tuned).length === 0,
    previewEnds: [],
    offer: isPresent ? [] : offer,
    done: [],
    undone: [],
  };
}

/** A modifier that a preset or somebody else added counts as loaded from the next edit on. */
export function withChanges(tuning: Tuning, changes: Change[], stack: Entry[]): Tuning {
  let { loaded, tuned } = tuning;
  for (const [index, entry] of stack.entries()) {
    if (isCarrier(entry) || entryNamed([...loaded, ...tuned], entry.name)) continue;
    [loaded, tuned] = [placed(loaded, entry, index), placed(tuned, entry, index)];
  }
  return { ...tuning, loaded, tuned: afterChanges(tuned, changes), isSaved: false };
}

/** The edits that a stack lacks. Where somebody has changed the same thing since, theirs stays. */
export function missingEdits({ loaded, tuned }: Tuning, stack: Entry[]): Change[] {
  const order = (of: Entry[], others: Entry[]) =>
    of.map(({ name }) => name).filter((name) => entryNamed(others, name));
  const isUntouched = (change: Change) => {
    const [was, is] = [loaded, stack].map((entries) => entryNamed(entries, change.name));
    const agree = (part: (entry?: Entry) => Json | undefined) => isSame(part(was), part(is));
    if (change.kind === 'set') return agree((entry) => settingAt(entry?.settings, change.path));
    if (change.kind === 'bind') return agree((entry) => entry?.bindings[change.path]);
    if (change.kind === 'order') return isSame(order(loaded, stack), order(stack, loaded));
    return agree((entry) => entry?.type);
  };
  const edits = changesBetween(loaded, tuned).filter(isUntouched);
  return changesBetween(stack, afterChanges(stack, edits));
}
