// Edits of one modifier that reach further than their own path: other settings name the items of
// some lists, and bindings go by an item's index.
import { type Json, settingAt, type Settings, withSetting } from '../../src/index.js';
import { isSame, isWithin } from './changes.js';
import type { Entry } from './entries.js';

/** What an item of a list is known by. */
const NAMING_KEYS = ['name', 'root_bone', 'bone', 'apply_bone', 'variable', 'clip'];

/** Items of a list are named, by their key, in some fields of the items of another list. */
const REFERENCES = [
  {
    type: 'spring_chain',
    list: 'colliders',
    key: 'name',
    from: 'chains',
    fields: ['colliders', 'exclude_colliders'],
  },
  { type: 'spring_chain', list: 'chains', key: 'root_bone', from: 'links', fields: ['chains'] },
  { type: 'animate', list: 'motions', key: 'name', from: 'motions', fields: ['next'] },
];

const DEFAULT_CAPSULE = { radius: 0.1, height: 0.5 };

type Reference = (typeof REFERENCES)[number];

export function itemsAt(settings: Json | undefined, path: string): Json[] {
  const items = settingAt(settings, path);
  return Array.isArray(items) ? items : [];
}

export function nameOfItem(item: Json | undefined): string | undefined {
  return NAMING_KEYS.map((key) => settingAt(item, key)).find((it) => typeof it === 'string');
}

function namesIn(settings: Settings, { list, key }: Reference): (Json | undefined)[] {
  return itemsAt(settings, list).map((item) => settingAt(item, key));
}

function namingPaths(settings: Settings, { from, fields }: Reference): string[] {
  return itemsAt(settings, from).flatMap((_, i) => fields.map((field) => `${from}.${i}.${field}`));
}

/** The names that a setting may take, if it names the items of another list. */
export function namesFor({ type, settings }: Entry, path: string): string[] {
  return REFERENCES.filter((it) => it.type === type)
    .filter((it) => namingPaths(settings, it).some((naming) => isWithin(path, naming)))
    .flatMap((it) => namesIn(settings, it))
    .filter((name) => typeof name === 'string');
}

/** Null takes the name out wherever it is used. A link of one chain links nothing. */
function renamed(settings: Settings, reference: Reference, from: Json, to: Json): Settings {
  const rename = (name: Json) => (name === from ? to : name);
  const result = namingPaths(settings, reference).reduce((tree, path) => {
    const given = settingAt(tree, path) ?? null;
    const json = Array.isArray(given) ? given.map(rename).filter(Boolean) : rename(given);
    return withSetting(tree, path, json);
  }, settings);
  if (reference.from !== 'links' || to !== null || !result.links) return result;
  const links = itemsAt(result, 'links').filter((link) => itemsAt(link, 'chains').length > 1);
  return withSetting(result, 'links', links);
}

/**
 * A running capsule may be wider than it is high, but a file that has one does not load. So the
 * size that was not set gives way.
 */
function withSoundCapsule(settings: Settings, path: string): Settings {
  const [, capsule, key] = /^(colliders\.\d+\.capsule)\.(radius|height)$/.exec(path) ?? [];
  if (!capsule) return settings;
  const { radius, height } = { ...DEFAULT_CAPSULE, ...(settingAt(settings, capsule) as object) };
  if (height >= 2 * radius) return settings;
  return key === 'radius'
    ? withSetting(settings, `${capsule}.height`, 2 * radius)
    : withSetting(settings, `${capsule}.radius`, height / 2);
}

/** Throws if a new name would confuse or cut off what names the item. */
export function withValue(entry: Entry, path: string, json: Json): Entry {
  const old = settingAt(entry.settings, path);
  let settings = withSoundCapsule(withSetting(entry.settings, path, json), path);
  const reference = REFERENCES.find(
    ({ type, list, key }) => type === entry.type && path.replace(/\d+/, '*') === `${list}.*.${key}`,
  );
  if (reference && old && !namesIn(settings, reference).includes(old)) {
    const followed = renamed(settings, reference, old, json);
    const isTaken = namesIn(entry.settings, reference).includes(json);
    if ((!json || isTaken) && !isSame(followed, settings))
      throw new Error(
        `${path} cannot be ${json ? "another's" : 'empty'}, since ${reference.from} use it`,
      );
    settings = followed;
  }
  const isCutOff = (bound: string) => json === null && bound.startsWith(`${path}.`);
  const bindings = Object.entries(entry.bindings).filter(([bound]) => !isCutOff(bound));
  return { ...entry, settings, bindings: Object.fromEntries(bindings) };
}

export function withoutItem(entry: Entry, list: string, index: number): Entry {
  const items = itemsAt(entry.settings, list);
  const others = items.filter((_, other) => other !== index);
  let settings = withSetting(entry.settings, list, others);
  const reference = REFERENCES.find((it) => it.type === entry.type && it.list === list);
  const name = reference && settingAt(items[index], reference.key);
  if (name && !namesIn(settings, reference).includes(name))
    settings = renamed(settings, reference, name, null);
  const bindings = Object.entries(entry.bindings).flatMap(([path, variable]) => {
    if (!isWithin(path, list)) return [[path, variable] as const];
    const [at, ...rest] = path.slice(list.length + 1).split('.');
    const shifted = Number(at) - Number(Number(at) > index);
    return Number(at) === index ? [] : [[[list, shifted, ...rest].join('.'), variable] as const];
  });
  return { ...entry, settings, bindings: Object.fromEntries(bindings) };
}

/** Which loaded item an item was. Others may have been removed before it, and it may be renamed. */
function loadedIndex(loaded: Json[], items: Json[], index: number): number {
  const item = items[index];
  const names = items.map(nameOfItem);
  const namesakes = [...loaded.keys()].filter((i) => nameOfItem(loaded[i]) === names[index]);
  const unclaimed = [...loaded.keys()].filter((i) => !names.includes(nameOfItem(loaded[i])));
  const likeness = (i: number) =>
    Object.keys(item ?? {}).filter((key) => isSame(settingAt(item, key), settingAt(loaded[i], key)))
      .length;
  const candidates =
    namesakes.length > 0 ? namesakes : unclaimed.filter((i) => i === index || likeness(i) > 0);
  const distance = (i: number) => Math.abs(i - index);
  return candidates.sort((a, b) => likeness(b) - likeness(a) || distance(a) - distance(b))[0] ?? -1;
}

/** What a setting was when its modifier was loaded. */
export function loadedValue(loaded: Entry, entry: Entry, path: string): Json | undefined {
  let [was, is]: (Json | undefined)[] = [loaded.settings, entry.settings];
  for (const key of path.split('.')) {
    const [from, to] = [was, is];
    const isItem = Array.isArray(from) && Array.isArray(to) && typeof to[Number(key)] === 'object';
    was = settingAt(from, isItem ? String(loadedIndex(from, to, Number(key))) : key);
    is = settingAt(to, key);
  }
  return was;
}

/** A list comes back with its bindings, and with the names that other settings had for its items. */
export function withLoadedValue(loaded: Entry, entry: Entry, path: string): Entry {
  const restore = (from: Entry, at: string) =>
    withValue(from, at, loadedValue(loaded, from, at) ?? null);
  let result = restore(entry, path);
  const reference = REFERENCES.find(({ type, list }) => type === entry.type && list === path);
  if (reference) {
    const paths = reference.from === 'links' ? ['links'] : namingPaths(result.settings, reference);
    result = paths.reduce(restore, result);
  }
  if (!Array.isArray(settingAt(entry.settings, path)) || path.includes('.')) return result;
  const isInList = ([bound]: [string, unknown]) => bound.startsWith(`${path}.`);
  const bindings = [
    ...Object.entries(result.bindings).filter((it) => !isInList(it)),
    ...Object.entries(loaded.bindings).filter(isInList),
  ];
  return { ...result, bindings: Object.fromEntries(bindings) };
}
