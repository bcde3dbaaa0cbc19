// The programs under test, and the files and waits that tests of them share.
import assert from 'node:assert/strict';
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import type { TestContext } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TransformFile } from '../../client/web/src/index.js';

/** Tests run from the repository's root. */
export const BUILD = resolve(process.env.SINEW_BUILD ?? 'build');
export const DATA = resolve('../shared/data');
export const NEEDS_DATA = { skip: !existsSync(DATA) && 'there are no avatars in ../shared/data' };
/** Milliseconds after which a wait is taken to be a hang. */
export const PATIENCE = 60_000;

export interface Line {
  tick: number;
  bones: Record<string, Required<TransformFile>>;
}

export function sinew(...words: string[]): string {
  const options = { encoding: 'utf8', maxBuffer: 1 << 28, stdio: 'pipe' } as const;
  return execFileSync(join(BUILD, 'sinew'), words, options);
}

export function parseLines<Item = Line>(text: string): Item[] {
  return text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as Item);
}

export function scratch(t: TestContext): string {
  const folder = mkdtempSync(join(tmpdir(), 'sinew-'));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function write(t: TestContext, name: string, contents: string | Uint8Array): string {
  const path = join(scratch(t), name);
  writeFileSync(path, contents);
  return path;
}

/** Plays a character, or the file at a path, in `sinew run`. */
export function run(t: TestContext, character: object | string, frames: object[]): Line[] {
  const path =
    typeof character === 'string' ? character : write(t, 'it.json', JSON.stringify(character));
  const lines = frames.map((frame) => JSON.stringify(frame)).join('\n');
  return parseLines(sinew('run', path, '--frames', write(t, 'frames.jsonl', lines)));
}

export async function stop(child: ChildProcess, signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill(signal);
  await once(child, 'exit');
}

/** Starts a program that lasts as long as the test. */
export function start(t: TestContext, program: string, ...words: string[]) {
  const child = spawn(join(BUILD, program), words, { stdio: ['ignore', 'pipe', 'ignore'] });
  t.after(() => stop(child, 'SIGKILL'));
  return child;
}

export async function serve(t: TestContext, options: string[] = [], at = 'ws://127.0.0.1:0') {
  const child = start(t, 'sinewd', '--listen', at, ...options);
  for await (const line of createInterface({ input: child.stdout })) {
    return { child, url: line.replace('listening on ', '') };
  }
  throw new Error('sinewd did not start');
}

/** Asks until the answer is truthy, and gives it. */
export async function until<Found>(what: string, find: () => Found | Promise<Found>) {
  for (const end = Date.now() + PATIENCE; Date.now() < end; await sleep(10)) {
    const found = await find();
    if (found) return found;
  }
  throw new Error(`gave up waiting for ${what}`);
}

export function degreesBetween(a: ArrayLike<number>, b: ArrayLike<number>): number {
  const distance = (sign: number) => Math.hypot(...[0, 1, 2, 3].map((i) => a[i] + sign * b[i]));
  return (4 * Math.asin(Math.min(distance(1), distance(-1)) / 2) * 180) / Math.PI;
}

export function assertNear(
  got: ArrayLike<number>,
  wanted: ArrayLike<number>,
  within: number,
): void {
  assert.equal(got.length, wanted.length);
  for (let i = 0; i < got.length; i++) {
    assert.ok(Math.abs(got[i] - wanted[i]) <= within, `number ${i} is ${got[i]}, not ${wanted[i]}`);
  }
}
