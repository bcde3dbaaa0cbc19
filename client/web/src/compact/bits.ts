import { invalid } from '../error.js';
import { bitLength, crc32 } from './arithmetic.js';

export const CHECKSUM_BYTES = 4;

/** By a number's leading zeros. A branch on those would be mispredicted half the time. */
const EXTRA_BITS = Int32Array.from({ length: 32 }, (_, zeros) => Math.max(zeros - 2, 0));
const STARTS = EXTRA_BITS.map((bits, zeros) => (zeros < 2 ? zeros : 1 + (1 << bits)));

export function damaged(reason: string) {
  return invalid('compact', reason);
}

/** Reads each byte from its lowest bit. One serves many messages, so that none allocates. */
export class BitReader {
  #words = new Int32Array(0);
  #bytes = new Uint8Array(0);
  #at = 0;
  #end = 0;

  /** Checks the message's checksum, and starts on what comes before that. */
  open(message: Uint8Array): void {
    const size = message.length - CHECKSUM_BYTES;
    const padded = size + 16;
    if (size < 1) throw damaged('is too short');
    if (this.#bytes.length < padded) {
      this.#words = new Int32Array(padded);
      this.#bytes = new Uint8Array(this.#words.buffer);
    }
    this.#bytes.set(message);
    this.#at = 8 * size;
    if (this.#peek() !== crc32(message, size)) throw damaged('has a wrong checksum');
    for (let i = size; i < padded; i++) this.#bytes[i] = 0;
    this.#at = 0;
    this.#end = 8 * size;
  }

  /** Up to 31 bits. */
  take(count: number): number {
    const value = this.#peek() & ~(-1 << count);
    this.#at += count;
    if (this.#at > this.#end) throw damaged('ends too soon');
    return value;
  }

  takeWord(): number {
    return this.take(16) | (this.take(16) << 16);
  }

  /** An unsigned number of that order, as a word. */
  number(order: number): number {
    const bits = this.#peek();
    const zeros = 31 - Math.clz32(bits & -bits);
    const width = order + EXTRA_BITS[zeros & 31];
    if (bits === 0 || zeros + width > 30) return this.#longNumber(order);
    this.#at += zeros + 1 + width;
    if (this.#at > this.#end) throw damaged('ends too soon');
    return ((STARTS[zeros] << order) + ((bits >> (zeros + 1)) & ~(-1 << width))) | 0;
  }

  /** One that a single look does not take in. */
  #longNumber(order: number): number {
    let bits = this.#peek();
    let zeros = 0;
    if (bits === 0) {
      this.#at += zeros = 32;
      bits = this.#peek();
    }
    const more = bits === 0 ? 32 : 31 - Math.clz32(bits & -bits);
    zeros += more;
    this.#at += more + 1;
    const width = zeros < 2 ? order : order + zeros - 2;
    if (width > 31) throw damaged('has a malformed number');
    const start = zeros < 2 ? zeros : 1 + (1 << (zeros - 2));
    return ((start << order) + this.take(width)) | 0;
  }

  finish(): void {
    if (this.#end - this.#at >= 8 || this.#peek() !== 0) throw damaged('has bits left over');
  }

  #peek(): number {
    const index = this.#at >> 5;
    const shift = this.#at & 31;
    return (this.#words[index] >>> shift) | ((this.#words[index + 1] << 1) << (31 - shift));
  }
}

export class BitWriter {
  readonly #bytes: number[] = [];
  #count = 0;

  put(value: number, count: number): void {
    for (let i = 0; i < count; i++, this.#count++) {
      if (this.#count % 8 === 0) this.#bytes.push(0);
      this.#bytes[this.#count >> 3] |= ((value >>> i) & 1) << (this.#count % 8);
    }
  }

  number(word: number, order: number): void {
    const units = word >>> order;
    const zeros = units < 2 ? units : bitLength(units - 1) + 1;
    const start = zeros < 2 ? zeros : 1 + 2 ** (zeros - 2);
    this.put(0, zeros);
    this.put(1, 1);
    this.put(word - (start << order), zeros < 2 ? order : order + zeros - 2);
  }

  /** Pads it, and adds the checksum. */
  finish(): Uint8Array {
    this.#count = 8 * this.#bytes.length;
    this.put(crc32(Uint8Array.from(this.#bytes)), 8 * CHECKSUM_BYTES);
    return Uint8Array.from(this.#bytes);
  }
}
