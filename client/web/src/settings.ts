// Settings travel as a flat list of (path, value). People write the same list nested, as JSON.
import { create, type MessageInitShape } from '@bufbuild/protobuf';
import { type Setting, SettingSchema, type Value, ValueSchema } from './schema.js';

export type Json = null | boolean | number | string | Json[] | Settings;

export interface Settings {
  [key: string]: Json | undefined;
}

function isNumbers(json: Json, ...lengths: number[]): json is number[] {
  return (
    Array.isArray(json) &&
    lengths.includes(json.length) &&
    json.every((part) => typeof part === 'number')
  );
}

function kindOf(json: Json): MessageInitShape<typeof ValueSchema>['kind'] {
  if (json === null) return { case: undefined };
  if (typeof json === 'boolean') return { case: 'boolean', value: json };
  if (typeof json === 'number') return { case: 'number', value: json };
  if (typeof json === 'string') return { case: 'text', value: json };
  if (!Array.isArray(json)) return { case: 'group', value: {} };
  if (isNumbers(json, 3)) return { case: 'vector', value: { parts: [...json] } };
  if (isNumbers(json, 4)) return { case: 'rotation', value: { parts: [...json] } };
  if (json.length > 0 && json.every((point) => isNumbers(point, 2))) {
    return { case: 'curve', value: { points: json.flat() } };
  }
  return { case: 'list', value: {} };
}

/** A list or a group gives only its kind. */
export function toValue(json: Json): Value {
  return create(ValueSchema, { kind: kindOf(json) });
}

/** The shortest decimal that gives the same 32-bit float. */
export function shortestFloat(float: number): number {
  for (let digits = 1; digits < 9; digits++) {
    const short = Number(float.toPrecision(digits));
    if (Math.fround(short) === Math.fround(float)) return short;
  }
  return Number(float.toPrecision(9));
}

export function fromValue(value: Value | undefined): Json {
  if (!value) return null;
  const { kind } = value;
  switch (kind.case) {
    case undefined:
      return null;
    case 'vector':
    case 'rotation':
      return [...kind.value.parts];
    case 'curve': {
      const points = kind.value.points.map(shortestFloat);
      return points.flatMap((position, i) => (i % 2 ? [] : [[position, points[i + 1]]]));
    }
    case 'list':
      return [];
    case 'group':
      return {};
    default:
      return kind.value;
  }
}

/**
 * A key may itself be a path, such as "chains.0.stiffness". A list or a group that holds anything is
 * only implied, so that a set event leaves the rest of it alone.
 */
export function flatten(settings: Settings, prefix = ''): Setting[] {
  return Object.entries(settings).flatMap(([key, json]) => {
    if (json === undefined) return [];
    const setting = create(SettingSchema, { path: prefix + key, value: toValue(json) });
    const kind = setting.value?.kind.case;
    const within =
      kind === 'list' || kind === 'group' ? flatten(json as Settings, `${setting.path}.`) : [];
    return within.length > 0 ? within : [setting];
  });
}

/** What is at a path, if anything. */
export function settingAt(settings: Json | undefined, path: string): Json | undefined {
  let at = settings;
  for (const key of path.split('.')) {
    at = at && typeof at === 'object' && Object.hasOwn(at, key) ? (at as Settings)[key] : undefined;
  }
  return at;
}

function replace(holder: Json | undefined, keys: string[], json: Json): Json {
  if (keys.length === 0) return json;
  const [key, ...deeper] = keys;
  const inner = replace(settingAt(holder, key), deeper, json);
  if (/^\d+$/.test(key)) {
    return Object.assign(Array.isArray(holder) ? [...holder] : [], { [key]: inner });
  }
  const entries = Object.entries({ ...(holder as Settings | undefined), [key]: inner });
  return Object.fromEntries(entries.filter(([, value]) => value !== null));
}

/** A copy in which all that was at or below a path is replaced. Null takes it out. */
export function withSetting(settings: Settings, path: string, json: Json): Settings {
  return replace(settings, path.split('.'), json) as Settings;
}

/** Undoes flatten(). With a base, it does to that what a set event would. */
export function nest(settings: readonly Setting[], base: Settings = {}): Settings {
  const depth = (setting: Setting) => setting.path.split('.').length;
  return [...settings]
    .sort((a, b) => depth(a) - depth(b))
    .reduce((tree, { path, value }) => withSetting(tree, path, fromValue(value)), base);
}
