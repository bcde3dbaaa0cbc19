// The difference between two stacks, as plain data that can be kept, undone, or sent as events.
import {
  type CharacterEvent,
  type Json,
  settingAt,
  type Settings,
  withSetting,
} from '../../src/index.js';
import { type Entry, entryNamed, placed, toStackEntry, updated, withBinding } from './entries.js';

/** Places go by names, which still mean the same after other modifiers have come or gone. */
export type Change = { name: string } & (
  | { kind: 'insert'; entry: Entry; after: string[] }
  | { kind: 'remove' }
  | { kind: 'order'; names: string[] }
  | { kind: 'set'; path: string; json: Json }
  | { kind: 'bind'; path: string; variable?: string }
);

/** Whether a path is the other one, or below it. */
export function isWithin(path: string, outer: string): boolean {
  return `${path}.`.startsWith(`${outer}.`);
}

/** A list or a group. Vectors and curves are arrays too, but are set whole. */
function holdsSettings(json: Json | undefined): json is Settings | Json[] {
  if (!Array.isArray(json)) return typeof json === 'object' && json !== null;
  return json.every((item) => typeof item !== 'number' && !Array.isArray(item));
}

/** The server gives some numbers back as 32-bit floats. */
export function isSame(a: Json = null, b: Json = null): boolean {
  if (a === b) return true;
  if (typeof a === 'number' && typeof b === 'number')
    return Math.fround(a) === b || a === Math.fround(b);
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return false;
  return [...new Set([a, b].flatMap(Object.keys))].every((key) =>
    isSame(settingAt(a, key), settingAt(b, key)),
  );
}

/** No event takes an item out of a list, and a group goes with its last setting. Those go whole. */
function differingPaths(from: Json | undefined, to: Json | undefined, path?: string): string[] {
  if (isSame(from, to)) return [];
  const hasShrunk = Array.isArray(from) && Array.isArray(to) && to.length < from.length;
  const isWhole = !holdsSettings(from) || !holdsSettings(to) || hasShrunk || isSame(to, {});
  if (path && isWhole) return [path];
  return Object.keys({ ...(from as Settings), ...(to as Settings) }).flatMap((key) =>
    differingPaths(settingAt(from, key), settingAt(to, key), path ? `${path}.${key}` : key),
  );
}

/** A setting can be unbound only while it is there, and bound only once it is. */
function changesWithin(from: Entry, { name, settings, bindings }: Entry): Change[] {
  const unbound = Object.keys(from.bindings).filter((path) => !(path in bindings));
  const bound = Object.keys(bindings).filter((path) => bindings[path] !== from.bindings[path]);
  const bind = (path: string): Change => ({ name, kind: 'bind', path, variable: bindings[path] });
  const set = (path: string): Change => {
    return { name, kind: 'set', path, json: settingAt(settings, path) ?? null };
  };
  return [
    ...unbound.map(bind),
    ...differingPaths(from.settings, settings).map(set),
    ...bound.map(bind),
  ];
}

export function changesBetween(from: Entry[], to: Entry[]): Change[] {
  const namesOf = (stack: Entry[]) => stack.map(({ name }) => name);
  const isIn = (stack: Entry[], { name, type }: Entry) => entryNamed(stack, name)?.type === type;
  const gone = namesOf(from.filter((entry) => !isIn(to, entry)));
  const changes = gone.map((name): Change => ({ name, kind: 'remove' }));
  const before = namesOf(from.filter((entry) => isIn(to, entry)));
  const names = namesOf(to.filter((entry) => isIn(from, entry)));
  const moved = names.find((name, index) => name !== before[index]);
  if (moved) changes.push({ name: moved, kind: 'order', names });
  for (const [index, entry] of to.entries()) {
    const { name } = entry;
    const old = entryNamed(from, name);
    if (old?.type === entry.type) changes.push(...changesWithin(old, entry));
    else changes.push({ name, kind: 'insert', entry, after: namesOf(to.slice(0, index)) });
  }
  return changes;
}

function afterChange(stack: Entry[], change: Change): Entry[] {
  switch (change.kind) {
    case 'insert': {
      const others = stack.filter(({ name }) => name !== change.name);
      const index = others.findLastIndex(({ name }) => change.after.includes(name)) + 1;
      return placed(others, change.entry, index);
    }
    case 'remove':
      return stack.filter(({ name }) => name !== change.name);
    case 'order': {
      const ordered = change.names.flatMap((name) => entryNamed(stack, name) ?? []);
      let next = 0;
      return stack.map((entry) => (ordered.includes(entry) ? ordered[next++] : entry));
    }
    case 'set':
      return updated(stack, change.name, (entry) => ({
        ...entry,
        settings: withSetting(entry.settings, change.path, change.json),
      }));
    case 'bind':
      return updated(stack, change.name, (it) => withBinding(it, change.path, change.variable));
  }
}

/** A change to a modifier that is not there is passed over. */
export function afterChanges(stack: Entry[], changes: Change[]): Entry[] {
  return changes.reduce(afterChange, stack);
}

/** Whether the first change leaves nothing of the second. */
export function replaces(later: Change, earlier: Change): boolean {
  if (later.kind === 'order' || earlier.kind === 'order') return later.kind === earlier.kind;
  if (later.name !== earlier.name) return false;
  if (later.kind === 'insert' || later.kind === 'remove') return true;
  return later.kind === earlier.kind && isWithin(earlier.path, later.path);
}

export function combined(earlier: Change[], later: Change[]): Change[] {
  return [...earlier.filter((old) => !later.some((change) => replaces(change, old))), ...later];
}

/** A list or a group is emptied as well as filled, or what it held before would stay. */
function replacement(path: string, json: Json): [string, Json][] {
  if (!holdsSettings(json)) return [[path, json]];
  const within = Object.entries(json).map(([key, it]): [string, Json] => [
    `${path}.${key}`,
    it ?? null,
  ]);
  return [[path, Array.isArray(json) ? [] : {}], ...within];
}

/** Neighbouring sets become one event, since some settings are only good together. */
export function eventsOf(changes: Change[]): CharacterEvent[] {
  const events: CharacterEvent[] = [];
  for (const change of changes) {
    const modifier = change.name;
    if (change.kind === 'insert') {
      events.push({ insert: { modifier: toStackEntry(change.entry), index: change.after.length } });
    } else if (change.kind === 'remove') {
      events.push({ remove: { modifier } });
    } else if (change.kind === 'order') {
      events.push(...change.names.map((name, index) => ({ move: { modifier: name, index } })));
    } else if (change.kind === 'bind') {
      events.push({ bind: { modifier, field: change.path, variable: change.variable } });
    } else {
      const settings = Object.fromEntries(replacement(change.path, change.json));
      const last = events.at(-1);
      if (last && 'set' in last && last.set.modifier === modifier)
        last.set.settings = { ...last.set.settings, ...settings };
      else events.push({ set: { modifier, settings } });
    }
  }
  return events;
}
