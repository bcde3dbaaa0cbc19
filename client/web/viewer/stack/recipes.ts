// What can be added to a stack: each type's example and each of its presets, fitted to a rig.
import { type Json, schema, settingAt, type Settings, withSetting } from '../../src/index.js';
import type { Anatomy } from '../scene/anatomy.js';
import { boneLike, chainOf, rootsOf, strandsFrom } from './bone-names.js';
import type { Entry } from './entries.js';
import { itemsAt } from './lists.js';

const POSING_TYPES = ['retarget', 'animate'];
const SPRING_TYPES = ['spring_chain', 'spring_tree', 'wiggle_rotation', 'wiggle_position'];

export interface Recipe {
  name: string;
  type: schema.ModifierType;
  preset?: { path: string; choice: string };
}

export function presetsOf(type: schema.ModifierType): Recipe[] {
  return type.rows
    .filter(({ path }) => path.split('.').at(-1) === 'preset')
    .flatMap(({ path, choices }) =>
      choices
        .filter((choice) => choice !== 'none')
        .map((choice) => ({ name: choice, type, preset: { path, choice } })),
    );
}

/** The place after the modifiers that make the pose. */
export function afterPosing(stack: Entry[]): number {
  return stack.findLastIndex(({ type }) => POSING_TYPES.includes(type)) + 1;
}

/** What makes the pose goes first, and springs last, so that each follows what is before it. */
export function placeFor(type: string, stack: Entry[]): number {
  if (POSING_TYPES.includes(type)) return type === 'retarget' ? 0 : afterPosing(stack);
  if (SPRING_TYPES.includes(type)) return stack.length;
  return stack.findLastIndex((entry) => !SPRING_TYPES.includes(entry.type)) + 1;
}

/** The modifier in which a strand already swings, if any. */
export function springOf(anatomy: Anatomy, strand: number[], stack: Entry[]): Entry | undefined {
  const swings = (chain: Json) => {
    const root = settingAt(chain, 'root_bone');
    return typeof root === 'string' && strand.includes(anatomy.find(root) ?? -1);
  };
  return stack.find(
    ({ type, settings }) => type === 'spring_chain' && itemsAt(settings, 'chains').some(swings),
  );
}

/** Those that are named for a part. Any that swing already are left out, unless all do. */
export function strandsFor(part: string, anatomy: Anatomy, stack: Entry[]): number[][] {
  const all = rootsOf(anatomy, part).flatMap((root) => strandsFrom(anatomy, root));
  const still = all.filter((strand) => !springOf(anatomy, strand, stack));
  return still.length > 0 ? still : all;
}

export function springSettings(anatomy: Anatomy, strands: number[][], preset?: string): Settings {
  return {
    chains: strands.map((strand) => ({ ...chainOf(anatomy, strand), ...(preset && { preset }) })),
  };
}

/** Examples name humanoid roles, an Ear, and a tail from Tail0 to Tail4. */
function exampleBone(anatomy: Anatomy, name: string): string | undefined {
  const part = /^Tail\d$/.test(name) ? 'tail' : name === 'Ear' ? 'ears' : undefined;
  if (!part) return boneLike(anatomy, name);
  const strand = strandsFor(part, anatomy, []).at(0);
  const bone = strand?.at(name === 'Tail4' ? -1 : 0);
  return bone === undefined ? undefined : anatomy.rig.bones[bone].name;
}

/** A bone that the rig has no name for is left out, so that the panel asks for it. */
export function exampleSettings(
  { type, preset }: Recipe,
  anatomy: Anatomy,
  clips: string[],
): Settings {
  // Their examples show off a limp arm, and clips that the room may not have.
  if (type.name === 'ragdoll') return {};
  if (type.name === 'animate')
    return { motions: [{ name: 'move', clips: [clips.length > 0 ? { clip: clips[0] } : {}] }] };
  const isBone = (path: string) =>
    type.rows.some((row) => row.path === path && row.kind === schema.RowKind.BONE);
  const fit = (json: Json | undefined, path: string): Json | undefined => {
    if (typeof json === 'string' && isBone(path)) return exampleBone(anatomy, json);
    if (typeof json !== 'object' || !json) return json;
    if (Array.isArray(json))
      return json.map((item) => fit(item, `${path}.*`)).filter((item) => item !== undefined);
    const parts = Object.entries(json).map(
      ([key, it]) => [key, fit(it, path ? `${path}.${key}` : key)] as const,
    );
    return Object.fromEntries(parts.filter(([, it]) => it !== undefined));
  };
  const settings = fit(JSON.parse(type.example || '{}') as Settings, '') as Settings;
  return preset ? withSetting(settings, preset.path.replaceAll('*', '0'), preset.choice) : settings;
}
