// What both ends know of a message's heading.
import { invalid } from '../error.js';

export const Kind = { Whole: 0, Next: 1, Distant: 2 } as const;
export const Flag = { Bitmap: 1, Before: 2 } as const;

export function isPrecision(metres: number): boolean {
  return metres >= Math.fround(1e-6) && metres <= 1;
}

export function isTickRate(rate: number): boolean {
  return Number.isInteger(rate) && rate >= 1 && rate <= 240;
}

export function checkHistory(history: number): number {
  if (history >= 2 && history <= 255) return history;
  throw invalid('history', `must be from 2 to 255, not ${history}`);
}
