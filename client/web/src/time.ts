/** Seconds on a steady clock. */
export function steadySeconds(): number {
  return performance.now() / 1000;
}
