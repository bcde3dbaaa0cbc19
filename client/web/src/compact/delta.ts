// A frame as its difference from what two earlier ones predict.
import { bitLength, mix, round } from './arithmetic.js';
import { type BitReader, type BitWriter, damaged } from './bits.js';
import { type Frame, HEAD_WORDS } from './frame.js';

const FIRST_TREND = 16;

function dampedStride(difference: number, gain: number): number {
  return (Math.imul(difference, gain) + 128) >> 8;
}

/** The base is lead frames back, and the older is gap frames before that. */
export class Bases {
  readonly gain: number;

  constructor(
    readonly base?: Frame,
    readonly older?: Frame,
    readonly lead = 0,
    readonly gap = 0,
  ) {
    this.gain = gap > 0 ? Math.floor((4096 * lead) / (gap * (15 + lead))) : 0;
  }

  get mark(): number {
    return mix(mix(0, this.base?.digest ?? 0), this.older?.digest ?? 0) >>> 16;
  }

  get receipt(): number {
    const number = this.base?.number ?? 0;
    return (number | (this.gap << 16) | (((this.mark & 0x7f) | 0x80) << 24)) >>> 0;
  }

  stride(index: number, difference: number): number {
    return index < HEAD_WORDS
      ? round((difference * this.lead) / this.gap) | 0
      : dampedStride(difference, this.gain);
  }

  /** The words of both, at that frame's level. */
  wordsFor(frame: Frame): [Int32Array, Int32Array] {
    const base = this.base?.wordsAt(frame.level) ?? new Int32Array(frame.words.length);
    return [base, this.older?.wordsAt(frame.level) ?? base];
  }
}

function differs(a: Int32Array, b: Int32Array, at: number): boolean {
  return ((a[at] ^ b[at]) | (a[at + 1] ^ b[at + 1]) | (a[at + 2] ^ b[at + 2])) !== 0;
}

function movingOrder(trend: number, stride: number): number {
  return Math.max(bitLength(trend >>> 1) + bitLength(stride ^ (stride >> 31)) - 1, 0) >> 1;
}

function follow(trend: number, index: number, number: number): number {
  if (index < HEAD_WORDS) return trend;
  return ((trend >>> 1) + (number >>> 30 === 0 ? number : 1 << 30)) | 0;
}

function missOf(number: number): number {
  return (number >>> 1) ^ -(number & 1);
}

function numberOf(miss: number): number {
  return (miss << 1) ^ (miss >> 31);
}

/** The words of the head that moved between the two bases. They leave the trend alone. */
function readHead(
  reader: BitReader,
  bases: Bases,
  base: Int32Array,
  older: Int32Array,
  words: Int32Array,
): void {
  for (let at = 0; at < HEAD_WORDS; at += 3) {
    if (!differs(base, older, at)) continue;
    for (let i = at; i < at + 3; i++) {
      const stride = bases.stride(i, (base[i] - older[i]) | 0);
      const wasZero = (base[i] | older[i]) === 0;
      words[i] += stride + missOf(reader.number(wasZero ? 0 : movingOrder(FIRST_TREND, stride)));
    }
  }
}

/** The other words that did. This is most of the work of decoding, so it is kept to whole numbers. */
function readMoving(
  reader: BitReader,
  gain: number,
  base: Int32Array,
  older: Int32Array,
  words: Int32Array,
  end: number,
): void {
  let trend = FIRST_TREND;
  for (let at = HEAD_WORDS; at < end; at += 3) {
    if (!differs(base, older, at)) continue;
    for (let i = at; i < at + 3; i++) {
      const stride = dampedStride((base[i] - older[i]) | 0, gain);
      const wasZero = (base[i] | older[i]) === 0;
      const number = reader.number(wasZero ? 0 : movingOrder(trend, stride));
      if (!wasZero) trend = follow(trend, i, number);
      words[i] = (base[i] + stride + missOf(number)) | 0;
    }
  }
}

export function readDelta(reader: BitReader, bases: Bases, frame: Frame): void {
  frame.level = reader.take(1) ? (reader.take(8) << 24) >> 24 : 0;
  const [base, older] = bases.wordsFor(frame);
  const { words } = frame;
  let end = Math.max(bases.base?.extent ?? 0, bases.older?.extent ?? 0);
  words.set(base);
  readHead(reader, bases, base, older, words);
  readMoving(reader, bases.gain, base, older, words, end);
  let trend = FIRST_TREND;
  for (let at = 0; reader.take(1); at += 3) {
    at += 3 * (reader.number(0) >>> 0);
    if (at >= words.length) throw damaged('changes what is past its end');
    for (let i = at; i < at + 3; i++) {
      const number = reader.number(bitLength(trend >>> 3));
      trend = follow(trend, i, number);
      words[i] += missOf(number);
    }
    end = Math.max(end, at + 3);
  }
  frame.seal(end);
}

export function writeDelta(writer: BitWriter, bases: Bases, frame: Frame): void {
  writer.put((frame.level << 1) | Number(frame.level !== 0), frame.level === 0 ? 1 : 9);
  const [base, older] = bases.wordsFor(frame);
  const { words } = frame;
  let trend = FIRST_TREND;
  for (let i = 0; i < words.length; i++) {
    if (!differs(base, older, i - (i % 3))) continue;
    const stride = bases.stride(i, (base[i] - older[i]) | 0);
    const number = numberOf((words[i] - base[i] - stride) | 0);
    const wasZero = (base[i] | older[i]) === 0;
    writer.number(number, wasZero ? 0 : movingOrder(trend, stride));
    if (!wasZero) trend = follow(trend, i, number);
  }
  trend = FIRST_TREND;
  for (let at = 0, next = 0; at < words.length; at += 3) {
    if (differs(base, older, at) || !differs(base, words, at)) continue;
    writer.put(1, 1);
    writer.number((at - next) / 3, 0);
    next = at + 3;
    for (let i = at; i < next; i++) {
      const number = numberOf((words[i] - base[i]) | 0);
      writer.number(number, bitLength(trend >>> 3));
      trend = follow(trend, i, number);
    }
  }
  writer.put(0, 1);
}
