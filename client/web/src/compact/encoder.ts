import { invalid, SinewError } from '../error.js';
import { ROTATION, STRIDE } from '../pose.js';
import { Status } from '../schema.js';
import { bitsOf, squareAt } from './arithmetic.js';
import { BitWriter } from './bits.js';
import { Bases, writeDelta } from './delta.js';
import { type Frame, Stream } from './frame.js';
import { checkHistory, Flag, isPrecision, isTickRate, Kind } from './message.js';
import { type CompactInput, quantise } from './quantise.js';
import type { CompactTable } from './table.js';

/** Receipts for a receiver that has nothing, and for one that has missed nothing. */
export const WHOLE = 0;
export const IN_STEP = 1;

export interface EncoderOptions {
  /** Metres in the world. Default: a millimetre. */
  precision?: number;
  /** Default: 60. */
  tickRate?: number;
  /** The bones to carry. Default: all. */
  bones?: readonly number[];
  /** Earlier frames to keep, for deltas. Default: 2, which suits a reliable transport. */
  history?: number;
}

function checkTransforms(field: string, numbers: ArrayLike<number>, count: number): void {
  if (numbers.length !== count * STRIDE) {
    throw invalid(field, `must have ${count * STRIDE} numbers, not ${numbers.length}`);
  }
  for (let i = 0; i < numbers.length; i++) {
    if (!Number.isFinite(Math.fround(numbers[i]))) throw invalid(`${field}.${i}`, 'must be finite');
    if (i % STRIDE === ROTATION && squareAt(numbers, i) === 0) {
      throw invalid(`${field}.${i}`, 'begins a rotation of zero');
    }
  }
}

/** Writes one character's poses or frames as compact ones. */
export class CompactEncoder {
  readonly #stream: Stream;
  readonly #history: number;
  /** The newest first. */
  #frames: Frame[] = [];

  constructor(table: CompactTable, options: EncoderOptions = {}) {
    const { precision = 0.001, tickRate = 60, bones, history = 2 } = options;
    if (!isPrecision(Math.fround(precision))) {
      throw invalid('precision', `must be from 0.000001 to 1, not ${precision}`);
    }
    if (!isTickRate(tickRate)) throw invalid('tickRate', `must be from 1 to 240, not ${tickRate}`);
    const places = [...table.order.keys()].filter((at) => bones?.includes(table.order[at]) ?? true);
    this.#stream = new Stream(table, Math.fround(precision), tickRate, places);
    this.#history = checkHistory(history);
  }

  /** Quantises the stream's next pose. */
  push(input: CompactInput): void {
    checkTransforms('root', input.root, 1);
    checkTransforms('transforms', input.transforms, this.#stream.table.root);
    if (!Number.isFinite(input.time ?? 0)) throw invalid('time', 'must be finite');
    const frame = quantise(this.#stream, input);
    frame.number = ((this.#frames.at(0)?.number ?? -1) + 1) & 0xffff;
    this.#frames = [frame, ...this.#frames.slice(0, this.#history)];
  }

  /** The newest pose, as a delta from those that the receipt names; or whole, if they are gone. */
  write(receipt = IN_STEP): Uint8Array {
    const frame = this.#frames.at(0);
    if (!frame) throw new SinewError(Status.NOT_FOUND, '', 'no pose has been pushed');
    const bases = this.#basesFor(frame, receipt);
    const kind = !bases
      ? Kind.Whole
      : bases.lead === 1 && bases.gap === 1
        ? Kind.Next
        : Kind.Distant;
    const writer = new BitWriter();
    writer.put(kind | (frame.number << 8), 24);
    if (bases) {
      writer.put(bases.lead | (bases.gap << 8), kind === Kind.Distant ? 16 : 0);
      writer.put(bases.mark, 16);
      writeDelta(writer, bases, frame);
    } else {
      this.#writeWhole(writer, frame);
    }
    return writer.finish();
  }

  #basesFor(frame: Frame, receipt: number): Bases | undefined {
    const frames = this.#frames;
    const lead = receipt === IN_STEP ? 1 : (frame.number - receipt) & 0xffff;
    const gap = receipt === IN_STEP ? Number(frames.length > 2) : (receipt >>> 16) & 255;
    if (lead === 0 || lead + gap >= frames.length) return undefined;
    const bases = new Bases(frames[lead], gap > 0 ? frames[lead + gap] : undefined, lead, gap);
    return receipt === IN_STEP || receipt === bases.receipt ? bases : undefined;
  }

  #writeWhole(writer: BitWriter, frame: Frame): void {
    const { table, precision, tickRate, places, isPartial } = this.#stream;
    const before = this.#frames.at(1);
    writer.put(table.fingerprint, 32);
    writer.put(bitsOf(precision), 32);
    writer.put(tickRate, 8);
    writer.put((isPartial ? Flag.Bitmap : 0) | (before ? Flag.Before : 0), 8);
    if (isPartial) {
      for (const place of table.order.keys()) writer.put(Number(places.includes(place)), 1);
      writer.put(0, -table.order.length & 7);
    }
    writeDelta(writer, new Bases(), frame);
    if (before) writeDelta(writer, new Bases(frame), before);
  }
}
