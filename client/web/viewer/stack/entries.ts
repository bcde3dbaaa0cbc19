// A stack as the viewer holds it, and what each event does to it.
import { nest, type schema, type Settings, type StackEntry, withSetting } from '../../src/index.js';
import { stackEntry } from '../../src/to-file.js';

export interface Entry {
  name: string;
  type: string;
  /** Those that were given, the common ones among them. */
  settings: Settings;
  /** Path to variable. */
  bindings: Partial<Record<string, string>>;
}

/** The modifiers by which a drag holds a character. They are neither listed nor saved. */
export const CARRIER_PREFIX = 'viewer carry ';

export function isCarrier({ name }: Entry): boolean {
  return name.startsWith(CARRIER_PREFIX);
}

export function entryOf({ name, type, settings, bindings }: schema.Modifier): Entry {
  return {
    name: name || type,
    type,
    settings: nest(settings),
    bindings: Object.fromEntries(bindings.map(({ path, variable }) => [path, variable])),
  };
}

export function toStackEntry({ name, type, settings, bindings }: Entry): StackEntry {
  const entry = stackEntry(name, type, settings);
  if (Object.keys(bindings).length > 0) entry.bindings = bindings as Record<string, string>;
  return entry;
}

export function entryNamed(stack: Entry[], name: string): Entry | undefined {
  return stack.find((entry) => entry.name === name);
}

export function placed(stack: Entry[], entry: Entry | undefined, index: number): Entry[] {
  if (!entry) return stack;
  const others = stack.filter(({ name }) => name !== entry.name);
  others.splice(index < 0 ? others.length : index, 0, entry);
  return others;
}

export function updated(stack: Entry[], name: string, update: (entry: Entry) => Entry): Entry[] {
  return stack.map((entry) => (entry.name === name ? update(entry) : entry));
}

/** Without a variable, the setting is unbound. */
export function withBinding(entry: Entry, path: string, variable?: string): Entry {
  const others = Object.entries(entry.bindings).filter(([bound]) => bound !== path);
  return {
    ...entry,
    bindings: Object.fromEntries(variable ? [...others, [path, variable]] : others),
  };
}

/** The world numbers an unnamed modifier whose type's name is taken. */
export function withModifier(stack: Entry[], modifier: schema.Modifier, index: number): Entry[] {
  const entry = entryOf(modifier);
  for (let n = 2; !modifier.name && entryNamed(stack, entry.name); n++) {
    entry.name = `${entry.type}_${String(n)}`;
  }
  return placed(stack, entry, index);
}

export function afterEvent(stack: Entry[], { kind }: schema.Event): Entry[] {
  const change = (name: string, update: (settings: Settings) => Settings) =>
    updated(stack, name, (entry) => ({ ...entry, settings: update(entry.settings) }));
  switch (kind.case) {
    case 'set':
      return change(kind.value.modifier, (settings) => nest(kind.value.settings, settings));
    case 'tween':
      return change(kind.value.modifier, (it) => withSetting(it, kind.value.path, kind.value.to));
    case 'bind': {
      const { modifier, path, variable } = kind.value;
      return updated(stack, modifier, (entry) => withBinding(entry, path, variable));
    }
    case 'insert':
      return kind.value.modifier
        ? withModifier(stack, kind.value.modifier, kind.value.index)
        : stack;
    case 'move':
      return placed(stack, entryNamed(stack, kind.value.modifier), kind.value.index);
    case 'remove':
      return stack.filter(({ name }) => name !== kind.value.modifier);
    default:
      return stack;
  }
}
