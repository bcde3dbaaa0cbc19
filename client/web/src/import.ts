// Reads models and clips, with the importers of libsinew-assets.
import type { CharacterFile, RigFile } from './file.js';
import { jsonOf } from './from-file.js';
import type { Pointer } from './wasm/calls.js';
import { call, collect, type Files, module, own, putText } from './wasm/module.js';
import { readTransforms } from './wasm/poses.js';

export interface ImportOptions {
  /** Metres in one of the file's units. Default: its own, or for BVH a guess. */
  unit?: number;
  /** As `--hitboxes`: fits capsules to a humanoid that has none. */
  fitHitboxes?: boolean;
  /** As `--auto`: adds springs for bones that are named like hair, tails and so on. */
  guessSprings?: boolean;
}

export interface Imported {
  character: CharacterFile;
  /** The one that it was read with; 0 for a character file. */
  unit: number;
  animations: { name: string; duration: number }[];
  warnings: string[];
}

/** Does what `sinew import` does. files has the file at that path, and those that it refers to. */
export function importCharacter(path: string, files: Files, options: ImportOptions = {}): Imported {
  const { unit = 0, fitHitboxes = false, guessSprings = false } = options;
  const { value, given, warnings } = collect(
    (c) => c.characterImport(putText(path), unit, fitHitboxes, guessSprings),
    files,
  );
  const textAt = (index: number) => new TextDecoder().decode(given[index]);
  const animations = Array.from({ length: given.length >> 1 }, (_, i) => ({
    name: textAt(2 * i + 1),
    duration: new Float64Array(given[2 * i + 2].buffer)[0],
  }));
  return { character: JSON.parse(textAt(0)) as CharacterFile, unit: value, animations, warnings };
}

export interface ClipOptions {
  /** Its name in the file. Default: the first. */
  animation?: string;
  /** As for an import. */
  unit?: number;
}

/** What warnings call the rig. */
const RIG_PATH = 'the character';
/** A clip is sampled at the nearest of so many times a second. */
const TICK_RATE = 240;

/** An animation from any file that can be imported, retargeted as `sinew run --clip` does. */
export class Clip {
  /** Seconds. */
  readonly duration: number;
  readonly warnings: string[];
  readonly #clip: Pointer;
  #transforms: Float32Array | undefined;

  constructor(rig: RigFile, path: string, files: Files, { animation, unit = 0 }: ClipOptions = {}) {
    const character = new TextEncoder().encode(jsonOf({ rig, tick_rate: TICK_RATE }));
    const { value, warnings } = collect(
      (c) => c.clipCreate(putText(RIG_PATH), putText(path), putText(animation), unit),
      { get: (wanted) => (wanted === RIG_PATH ? character : files.get(wanted)) },
    );
    this.#clip = own(this, 'clipDestroy', value);
    this.duration = module().clipDuration(value);
    this.warnings = warnings;
  }

  /** A transform for each of the rig's bones, good until the next sample. Its ends hold. */
  sample(time: number): Float32Array {
    const count = call((c) => c.clipSample(this.#clip, Math.round(time * TICK_RATE)));
    return (this.#transforms = readTransforms(count, this.#transforms));
  }
}
