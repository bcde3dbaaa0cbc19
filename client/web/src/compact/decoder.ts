import { SinewError } from '../error.js';
import type { Pose } from '../pose.js';
import { Status } from '../schema.js';
import { floatOf } from './arithmetic.js';
import { BitReader, damaged } from './bits.js';
import { Bases, readDelta } from './delta.js';
import { expand } from './expand.js';
import { Frame, Stream } from './frame.js';
import { checkHistory, Flag, isPrecision, isTickRate, Kind } from './message.js';
import type { CompactTable } from './table.js';

const reader = new BitReader();

/** Reads one character's compact poses, which may come late, twice or not at all. */
export class CompactDecoder {
  readonly #history: number;
  /** As they came. */
  #frames: Frame[] = [];
  #spare: Frame | undefined;

  /** history is how many frames to keep: as many as the encoder does. */
  constructor(
    readonly table: CompactTable,
    history = 2,
  ) {
    this.#history = checkHistory(history);
  }

  /** What to tell an encoder at the far end of an unreliable transport. */
  get receipt(): number {
    const base = this.#frames.at(-1);
    if (!base) return 0;
    let gap = 1;
    while (gap < 256 && !this.#held(base.number - gap)) gap++;
    const older = gap < 256 ? this.#held(base.number - gap) : undefined;
    return new Bases(base, older, 0, older ? gap : 0).receipt;
  }

  /** Throws a SinewError, and changes nothing, if the bytes are damaged or do not follow on. */
  read(bytes: Uint8Array, character = 0): Pose {
    reader.open(bytes);
    const kind = reader.take(8);
    if (kind > Kind.Distant)
      throw new SinewError(Status.UNSUPPORTED, 'compact', 'is of a later kind');
    const number = reader.take(16);
    const frames = kind === Kind.Whole ? this.#readWhole(number) : [this.#readPart(kind, number)];
    reader.finish();
    const pose = expand(frames[frames.length - 1], character);
    for (const frame of frames) this.#keep(frame);
    return pose;
  }

  #held(number: number): Frame | undefined {
    for (const frame of this.#frames) {
      if (frame.number === (number & 0xffff)) return frame;
    }
    return undefined;
  }

  #readFrame(stream: Stream, bases: Bases, number: number): Frame {
    const frame = this.#spare?.stream === stream ? this.#spare : new Frame(stream);
    this.#spare = undefined;
    frame.number = number & 0xffff;
    readDelta(reader, bases, frame);
    return frame;
  }

  #readWhole(number: number): Frame[] {
    const { table } = this;
    const fingerprint = reader.takeWord();
    const precision = floatOf(reader.takeWord());
    const tickRate = reader.take(8);
    const flags = reader.take(8);
    if (flags & ~(Flag.Bitmap | Flag.Before)) {
      throw new SinewError(Status.UNSUPPORTED, 'compact', 'has a later flag');
    }
    if (fingerprint !== table.fingerprint) {
      throw new SinewError(Status.PROTOCOL, 'compact', 'is of another rig');
    }
    if (!isPrecision(precision) || !isTickRate(tickRate))
      throw damaged('has settings out of range');
    let places = [...table.order.keys()];
    if (flags & Flag.Bitmap) {
      places = places.filter(() => reader.take(1));
      reader.take(-table.order.length & 7);
    }
    const given = new Stream(table, precision, tickRate, places);
    const known = this.#frames.at(0)?.stream;
    const stream = known?.equals(given) ? known : given;
    const frame = this.#readFrame(stream, new Bases(), number);
    if (!(flags & Flag.Before)) return [frame];
    return [this.#readFrame(stream, new Bases(frame), number - 1), frame];
  }

  #readPart(kind: number, number: number): Frame {
    const lead = kind === Kind.Next ? 1 : reader.take(8);
    const gap = kind === Kind.Next ? 1 : reader.take(8);
    const mark = reader.take(16);
    if (lead === 0) throw damaged('is a delta from itself');
    const base = this.#held(number - lead);
    const older = gap > 0 ? this.#held(number - lead - gap) : undefined;
    const bases = new Bases(base, older, lead, gap);
    if (!base || (gap > 0 && !older) || bases.mark !== mark) {
      throw new SinewError(Status.NOT_FOUND, 'compact', 'is a delta from a pose that is not held');
    }
    return this.#readFrame(base.stream, bases, number);
  }

  #keep(frame: Frame): void {
    if (this.#held(frame.number) || this.#frames.at(0)?.stream !== frame.stream) {
      this.#frames = this.#frames.filter(
        (old) => old.stream === frame.stream && old.number !== frame.number,
      );
    }
    if (this.#frames.push(frame) > this.#history) this.#spare = this.#frames.shift();
  }
}
