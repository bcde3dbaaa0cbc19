// The notation of docs/compact.md.

const floatCell = new Float32Array(1);
const floatWord = new Int32Array(floatCell.buffer);
const doubleCell = new DataView(new ArrayBuffer(8));
const ROUNDER = 1.5 * 2 ** 52;

/** Ties go to even, unlike Math.round(). */
export function round(x: number): number {
  return x + ROUNDER - ROUNDER;
}

export function bitsOf(float: number): number {
  floatCell[0] = float;
  return floatWord[0];
}

export function floatOf(bits: number): number {
  floatWord[0] = bits;
  return floatCell[0];
}

/** The low word, then the high. */
export function wordsOf(double: number): [number, number] {
  doubleCell.setFloat64(0, double, true);
  return [doubleCell.getInt32(0, true), doubleCell.getInt32(4, true)];
}

export function doubleOf(low: number, high: number): number {
  doubleCell.setInt32(0, low, true);
  doubleCell.setInt32(4, high, true);
  return doubleCell.getFloat64(0, true);
}

export function bitLength(unsigned: number): number {
  return 32 - Math.clz32(unsigned);
}

export function mix(digest: number, word: number): number {
  const product = Math.imul(digest ^ word, 0x9e3779b1);
  return product ^ (product >>> 15);
}

export function squareAt(numbers: ArrayLike<number>, at: number): number {
  const [x, y, z, w] = [numbers[at], numbers[at + 1], numbers[at + 2], numbers[at + 3]];
  return x * x + y * y + (z * z + w * w);
}

const crcSteps = Int32Array.from({ length: 256 }, (_, crc) => {
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
});

/** As a word. */
export function crc32(bytes: Uint8Array, size = bytes.length): number {
  let crc = -1;
  for (let i = 0; i < size; i++) crc = (crc >>> 8) ^ crcSteps[(crc ^ bytes[i]) & 255];
  return ~crc;
}
