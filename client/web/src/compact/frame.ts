// A stream's settings, and one pose of it as whole numbers.
import { STRIDE } from '../pose.js';
import { bitsOf, mix, round } from './arithmetic.js';
import type { CompactTable } from './table.js';

export const EXACT = -128;
const KEPT_GRIDS = 16;

/** Where each part begins among a frame's words. The root's rotation is the first of the turns. */
export const CLOCK = 0;
export const JUMP = 3;
export const PLACE_LOW = 6;
export const PLACE_HIGH = 9;
export const ROOT_SCALE = 12;
export const TURNS = 15;
export const HEAD_WORDS = TURNS;

export function fineness(level: number): number {
  return (4 + (level & 3)) * 2 ** ((level >> 2) - 2);
}

/** How finely each bone is cut at one level. */
export interface Grid {
  turnSteps: Float64Array;
  moveSteps: Float64Array;
}

export class Stream {
  /** The bones that it carries, parents first. */
  readonly bones: number[];
  readonly isPartial: boolean;
  /** Where in a pose each carried bone goes, and that pose at rest. */
  readonly offsets: number[];
  readonly rest: Float32Array;
  readonly digest: number;
  readonly moves: number;
  readonly scales: number;
  readonly exactWs: number;
  readonly wordCount: number;
  /** A stream that is near the edge between two levels keeps crossing it. */
  readonly #grids = new Map<number, Grid>();

  /** places are those of the carried bones in the table's order. */
  constructor(
    readonly table: CompactTable,
    readonly precision: number,
    readonly tickRate: number,
    readonly places: number[],
  ) {
    const count = places.length;
    this.bones = places.map((place) => table.order[place]);
    this.isPartial = count < table.root;
    this.offsets = this.bones.map((bone, i) => STRIDE * (this.isPartial ? i : bone));
    this.rest = new Float32Array(count * STRIDE);
    this.bones.forEach((bone, i) => {
      this.rest.set(table.rest.subarray(bone * STRIDE, (bone + 1) * STRIDE), this.offsets[i]);
    });
    this.digest = [bitsOf(precision), tickRate, ...places].reduce(mix, table.fingerprint);
    this.moves = TURNS + 3 * (1 + count);
    this.scales = this.moves + 3 * count;
    this.exactWs = this.scales + 3 * count;
    this.wordCount = this.exactWs + 3 * (1 + Math.floor(count / 3));
  }

  equals(other: Stream): boolean {
    return (
      this.precision === other.precision &&
      this.tickRate === other.tickRate &&
      this.places.join() === other.places.join()
    );
  }

  gridAt(level: number): Grid {
    let grid = this.#grids.get(level);
    if (!grid) {
      const density = fineness(level) / this.precision;
      const held = (steps: number) => round(Math.min(Math.max(steps, 64), 2 ** 26));
      grid = {
        turnSteps: this.table.turnWeights.map((weight) => held(weight * density)),
        moveSteps: this.table.moveWeights.map((weight) => weight * density),
      };
      if (this.#grids.size === KEPT_GRIDS) this.#grids.clear();
      this.#grids.set(level, grid);
    }
    return grid;
  }
}

export class Frame {
  readonly words: Int32Array;
  level = 0;
  number = 0;
  digest = 0;
  /** All words from here on are zero. Most poses move no bone and scale none. */
  extent = 0;
  #rescaled: Int32Array | undefined;

  constructor(readonly stream: Stream) {
    this.words = new Int32Array(stream.wordCount);
  }

  /** Call it once the words are written. None from end on may be other than zero. */
  seal(end = this.words.length): void {
    const { words } = this;
    while (end > 0 && (words[end - 1] | words[end - 2] | words[end - 3]) === 0) end -= 3;
    let digest = mix(this.stream.digest, this.level);
    for (let i = 0; i < end; i += 3) {
      const tail = Math.imul(words[i + 1], 0x85ebca6b) + Math.imul(words[i + 2], 0xc2b2ae35);
      digest = mix(digest, (words[i] + tail) | 0);
    }
    this.extent = end;
    this.digest = digest;
  }

  /** Good until the next call. */
  wordsAt(level: number): Int32Array {
    if (level === this.level) return this.words;
    const isExact = level === EXACT || this.level === EXACT;
    const ratio = isExact ? 0 : fineness(level) / fineness(this.level);
    const words = (this.#rescaled ??= new Int32Array(this.words.length));
    words.set(this.words);
    for (let i = HEAD_WORDS; i < this.extent; i++) {
      words[i] = Math.abs(words[i] * ratio) <= 2 ** 30 ? round(words[i] * ratio) : 0;
    }
    return words;
  }
}
