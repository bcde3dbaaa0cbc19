// What can be added to a stack: each type's example and each of its presets, fitted to a rig.
import { flatten, type Json, nest, schema, type Settings } from '../../src/index.js';
import { toValue, withSetting } from '../../src/settings.js';
import type { Anatomy } from '../scene/anatomy.js';

export interface Recipe {
  name: string;
  type: schema.ModifierType;
  preset?: { path: string; choice: Json };
}

export function presetsOf(type: schema.ModifierType): Recipe[] {
  return type.rows
    .filter(({ path }) => path.split('.').at(-1) === 'preset')
    .flatMap(({ path, choices }) =>
      choices
        .filter((choice) => choice !== 'none')
        .map((choice) => ({
          name: choice,
          type,
          preset: { path: path.replaceAll('*', '0'), choice },
        })),
    );
}

/** A bone that the rig lacks becomes the role it is named after, or an end of the longest strand. */
export function settingsOf({ type, preset }: Recipe, anatomy: Anatomy): Settings {
  const strand = anatomy.longestStrand().map((bone) => anatomy.rig.bones[bone].name);
  const bonePaths = type.rows
    .filter(({ kind }) => kind === schema.RowKind.BONE)
    .map((it) => it.path);
  const example = flatten(JSON.parse(type.example || '{}') as Settings);
  for (const setting of example) {
    const kind = setting.value?.kind;
    const isBone = bonePaths.includes(setting.path.replace(/\.\d+/g, '.*'));
    if (!isBone || kind?.case !== 'text' || anatomy.find(kind.value) !== undefined) continue;
    const role = [...anatomy.roles.keys()].find((it) => kind.value.startsWith(it));
    setting.value = toValue(role ?? strand.at(setting.path.endsWith('end_bone') ? -1 : 0) ?? null);
  }
  return preset ? withSetting(nest(example), preset.path, preset.choice) : nest(example);
}
