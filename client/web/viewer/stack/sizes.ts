// Carries edits over to the same model at another size, as when its unit has changed.
import { type Json, schema, type Settings } from '../../src/index.js';
import type { Entry } from './entries.js';
import type { Edits } from './storage.js';

/** Any two units are further apart, and a model that has only gained a bone is nearer. */
export function isSameSize(a: number, b: number): boolean {
  return !(a > 0 && b > 0) || (a < 2 * b && b < 2 * a);
}

export function resized(edits: Edits, size: number, types: schema.ModifierType[]): Edits {
  if (isSameSize(edits.size, size)) return edits;
  const times = (length: number) => Number(((length * size) / edits.size).toPrecision(5));
  const resize = (entry: Entry): Entry => {
    const rows = types.find(({ name }) => name === entry.type)?.rows ?? [];
    const within = (json: Json | undefined, path: string): Json | undefined => {
      const row = rows.find((it) => it.path === path);
      if (row?.unit === 'm') {
        if (typeof json === 'number') return times(json);
        if (row.kind === schema.RowKind.CURVE && Array.isArray(json))
          return (json as number[][]).map(([at, length]) => [at, times(length)]);
        if (Array.isArray(json)) return (json as number[]).map(times);
      }
      if (typeof json !== 'object' || !json) return json;
      if (Array.isArray(json)) return json.map((item) => within(item, `${path}.*`) ?? null);
      return Object.fromEntries(
        Object.entries(json).map(([key, it]) => [key, within(it, path ? `${path}.${key}` : key)]),
      );
    };
    return { ...entry, settings: within(entry.settings, '') as Settings };
  };
  return {
    loaded: edits.loaded.map(resize),
    tuned: edits.tuned.map(resize),
    hitboxes: edits.hitboxes.map(({ from, to, radius, ...rest }) => {
      return { ...rest, from: from?.map(times), to: to?.map(times), radius: times(radius) };
    }),
    size,
  };
}
