// One dropped file, as `sinew import` reads it.
import { importCharacter, type Imported, type RigFile, rigFromFile } from '../../src/index.js';
import { Anatomy } from '../scene/anatomy.js';
import { formatOf } from '../scene/models.js';
import { isSameSize } from '../stack/sizes.js';
import { read, write } from '../stack/storage.js';
import type { DroppedFiles } from './files.js';

const UNIT_KEY = 'sinew.unit.1 ';
/** Metres. Beyond these, `sinew inspect` too says that a rig has the wrong unit. */
const LARGEST_RIG = 20;
const SMALLEST_HUMANOID = 0.05;
/** No creature is so many centimetres long. */
const MOST_CENTIMETRES = 800;

export interface Source extends Imported {
  name: string;
  files: DroppedFiles;
  /** A character file is no import, and so has no unit. */
  kind: 'character' | 'mesh' | 'skeleton';
  isFbx: boolean;
  anatomy: Anatomy;
}

/** Both formats name their meshes' vertices in plain text. */
function hasMesh(bytes: Uint8Array): boolean {
  const format = formatOf(bytes);
  const word = format === 'fbx' ? 'PolygonVertexIndex' : '"POSITION"';
  return format !== undefined && new TextDecoder('latin1').decode(bytes).includes(word);
}

export function readSource(name: string, files: DroppedFiles, unit?: number): Source {
  const imported = importCharacter(name, files, { unit });
  const bytes = files.get(name) ?? new Uint8Array();
  return {
    ...imported,
    name,
    files,
    kind: imported.unit === 0 ? 'character' : hasMesh(bytes) ? 'mesh' : 'skeleton',
    isFbx: formatOf(bytes) === 'fbx',
    anatomy: new Anatomy(rigFromFile('', imported.character.rig)),
  };
}

export function rememberUnit({ name, unit, anatomy }: Source): void {
  write(() => localStorage, UNIT_KEY + name, [unit, anatomy.height]);
}

/** In the unit that was chosen for it, or else its own, unless it would then be of no likely size. */
export function readAtLikelySize(name: string, files: DroppedFiles): Source {
  const source = readSource(name, files);
  const { height, isHumanoid } = source.anatomy;
  const [unit, size] = (read(() => localStorage, UNIT_KEY + name) ?? []) as (number | undefined)[];
  // Another size at that unit means another model of the same name.
  if (unit && size && source.unit && isSameSize(size, (height * unit) / source.unit))
    return readSource(name, files, unit);
  let factor = isHumanoid && height < SMALLEST_HUMANOID ? 100 : 1;
  if (height > LARGEST_RIG) factor = height > MOST_CENTIMETRES ? 0.001 : 0.01;
  if (factor === 1 || source.kind === 'character') return source;
  return readSource(name, files, roundUnit(source.unit * factor));
}

function roundUnit(unit: number): number {
  return Number(unit.toPrecision(4));
}

/** If the rig has all of the file's bones, in proportion: the unit at which their lengths agree. */
export function unitWithin(rig: RigFile, { character, unit }: Source): number | undefined {
  const lengthsOf = ({ bones }: RigFile) =>
    new Map(bones.map(({ name, translation = [] }) => [name, Math.hypot(...translation)]));
  const wanted = lengthsOf(rig);
  const pairs = [...lengthsOf(character.rig)].map(([name, own]) => [wanted.get(name) ?? NaN, own]);
  const total = (side: number) => pairs.reduce((sum, pair) => sum + pair[side], 0);
  const ratio = total(1) > 0 ? total(0) / total(1) : 1;
  const agree = pairs.every(([one, own]) => Math.abs(one - own * ratio) <= 0.01 * total(0));
  return agree ? roundUnit(unit * ratio) : undefined;
}
