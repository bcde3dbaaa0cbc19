// A stack as the viewer holds it, and what each event does to it.
import { nest, type schema, type Settings } from '../../src/index.js';
import { withSetting } from '../../src/settings.js';

export interface Entry {
  name: string;
  type: string;
  /** Those that were given, the common ones among them. */
  settings: Settings;
  /** Path to variable. */
  bindings: ReadonlyMap<string, string>;
}

export function entryOf({ name, type, settings, bindings }: schema.Modifier): Entry {
  return {
    name: name || type,
    type,
    settings: nest(settings),
    bindings: new Map(bindings.map(({ path, variable }) => [path, variable])),
  };
}

function placed(entries: Entry[], entry: Entry | undefined, index: number): Entry[] {
  if (!entry) return entries;
  const others = entries.filter(({ name }) => name !== entry.name);
  others.splice(index < 0 ? others.length : index, 0, entry);
  return others;
}

/** The world numbers an unnamed modifier whose type's name is taken. */
function inserted(entries: Entry[], { modifier }: schema.InsertEvent): Entry | undefined {
  if (!modifier) return undefined;
  const entry = entryOf(modifier);
  for (let n = 2; !modifier.name && entries.some(({ name }) => name === entry.name); n++) {
    entry.name = `${entry.type}_${String(n)}`;
  }
  return entry;
}

function rebound({ bindings }: Entry, { path, variable }: schema.BindEvent) {
  const others = [...bindings].filter(([bound]) => bound !== path);
  return { bindings: new Map(variable ? [...others, [path, variable]] : others) };
}

export function afterEvent(entries: Entry[], { kind }: schema.Event): Entry[] {
  const change = (name: string, changes: (entry: Entry) => Partial<Entry>) =>
    entries.map((entry) => (entry.name === name ? { ...entry, ...changes(entry) } : entry));
  switch (kind.case) {
    case 'set':
      return change(kind.value.modifier, ({ settings }) => ({
        settings: nest(kind.value.settings, settings),
      }));
    case 'tween':
      return change(kind.value.modifier, ({ settings }) => ({
        settings: withSetting(settings, kind.value.path, kind.value.to),
      }));
    case 'bind':
      return change(kind.value.modifier, (entry) => rebound(entry, kind.value));
    case 'insert':
      return placed(entries, inserted(entries, kind.value), kind.value.index);
    case 'move': {
      const moved = entries.find(({ name }) => name === kind.value.modifier);
      return placed(entries, moved, kind.value.index);
    }
    case 'remove':
      return entries.filter(({ name }) => name !== kind.value.modifier);
    default:
      return entries;
  }
}
