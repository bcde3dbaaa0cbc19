// What this tab has done to a character's stack, apart from what others have, and how it is laid on
// a character that has been spawned anew.
import { type Character, type Json, type schema, settingAt } from '../../src/index.js';
import { Anatomy } from '../scene/anatomy.js';
import { afterChanges, type Change, changesBetween, isSame } from './changes.js';
import { afterEvent, type Entry, entryNamed, isCarrier, placed, withModifier } from './entries.js';
import type { Steps } from './history.js';
import { isSameSize, resized } from './sizes.js';
import { type Draft, type Edits, hashOf, type Tuning, type TuningStorage } from './storage.js';

export function hasEdits({ loaded, tuned, hitboxes }: Edits): boolean {
  return changesBetween(loaded, tuned).length + hitboxes.length > 0;
}

/** An edited modifier that the stack lacks is added whole. */
export function withEdits(stack: Entry[], { loaded, tuned }: Edits): Entry[] {
  const edited = changesBetween(loaded, tuned).flatMap((it) => ('path' in it ? it.name : []));
  const known = loaded.filter(
    ({ name, type }) => !edited.includes(name) || entryNamed(stack, name)?.type === type,
  );
  return afterChanges(stack, changesBetween(known, tuned));
}

/** What the tab has kept for a character, and the drafts that the character lacks. */
export function resumedTuning(
  { profile, edits, rig }: Character,
  storage: TuningStorage,
  types: schema.ModifierType[],
): Tuning & Steps & { offers: Draft[] } {
  const loaded = profile.stack.reduce<Entry[]>((stack, it) => withModifier(stack, it, -1), []);
  const present = edits.reduce(afterEvent, loaded);
  const [version, size] = [hashOf(loaded), new Anatomy(rig).height];
  const isPresent = (it: Edits) =>
    changesBetween(present, withEdits(present, it)).length === 0 &&
    (it.hitboxes.length === 0 || profile.hitboxes.length > 0);
  const drafts = storage.readDrafts().map((it) => ({ ...it, ...resized(it, size, types) }));
  const withOffers = (tuning: Tuning & Steps) => ({
    ...tuning,
    offers: drafts.filter((it) => !tuning.drafts.includes(it.key) && !isPresent(it)),
  });
  const begunWith = (all: Edits[], keys: string[]) => {
    const tuned = all.reduce(withEdits, loaded);
    return withOffers({
      loaded,
      tuned,
      size,
      version,
      isSaved: false,
      drafts: keys,
      hitboxes: all.find((it) => it.hitboxes.length > 0)?.hitboxes ?? [],
      added: tuned.filter(({ name }) => !entryNamed(loaded, name)),
      previewEnds: [],
      done: [],
      undone: [],
    });
  };

  const kept = storage.readTuning();
  if (kept && !isSameSize(kept.size, size))
    return begunWith([resized(kept, size, types)], kept.drafts);
  // A swap to a profile that holds the edits, as when hitboxes are added, makes no other version.
  if (kept && (kept.version === version || (!kept.isSaved && hasEdits(kept) && isPresent(kept))))
    return withOffers(kept);
  // Those of a tab that has closed, on a character that has stayed.
  const isMade = (it: Edits) =>
    changesBetween(loaded, withEdits(loaded, it)).length > 0 ||
    (it.hitboxes.length > 0 && it.hitboxes.length === profile.hitboxes.length);
  const left = drafts.filter((it) => isPresent(it) && isMade(it));
  return begunWith(
    left,
    left.map(({ key }) => key),
  );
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
