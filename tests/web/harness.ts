// The programs under test, and the files and waits that tests of them share.
import assert from 'node:assert/strict';
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import type { TestContext } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type CharacterFile,
  type Client,
  type ClientOptions,
  connect,
  type Frame,
  type Pose,
  type TransformFile,
} from '../../client/web/src/index.js';

/** Tests run from the repository's root. */
export const BUILD = resolve(process.env.SINEW_BUILD ?? 'build');
/** A folder of other people's avatars, for further tests. It may be empty text, for none. */
export const SAMPLE_DATA = process.env.SINEW_SAMPLE_DATA ?? '';
/** Milliseconds after which a wait is taken to be a hang. */
export const PATIENCE = 60_000;

interface Lifetime {
  after(ending: () => unknown): unknown;
}

export interface Line {
  tick: number;
  bones: Record<string, Required<TransformFile>>;
}

export interface FrameLine extends Pick<Frame, 'time' | 'tick' | 'variables' | 'events'> {
  root: TransformFile;
  bones: Record<string, TransformFile>;
}

export function sinew(...words: string[]): string {
  const options = { encoding: 'utf8', maxBuffer: 1 << 28, stdio: 'pipe' } as const;
  return execFileSync(resolve(BUILD, 'sinew'), words, options);
}

export function parseLines<Item = Line>(text: string): Item[] {
  return text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as Item);
}

export function scratch(t: TestContext): string {
  const folder = mkdtempSync(resolve(tmpdir(), 'sinew-'));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function write(t: TestContext, name: string, contents: string | Uint8Array): string {
  const path = resolve(scratch(t), name);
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
export function start(t: Lifetime, program: string, ...words: string[]) {
  const child = spawn(resolve(BUILD, program), words, { stdio: ['ignore', 'pipe', 'ignore'] });
  t.after(() => stop(child, 'SIGKILL'));
  return child;
}

export async function serve(t: Lifetime, options: string[] = [], at = 'ws://127.0.0.1:0') {
  const child = start(t, 'sinewd', '--listen', at, ...options);
  for await (const line of createInterface({ input: child.stdout })) {
    return { child, url: line.replace('listening on ', '') };
  }
  throw new Error('sinewd did not start');
}

/** Asks until the answer is truthy, and gives it. */
export async function until<Found>(what: string, find: () => Found | Promise<Found>) {
  for (const end = Date.now() + PATIENCE; Date.now() < end;) {
    const found = await find();
    if (found) return found;
    await sleep(10);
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

/** The built-in character, and the frames of its walk. */
export function mannequin() {
  return {
    character: JSON.parse(sinew('demo', '--print-character')) as CharacterFile,
    walk: parseLines<FrameLine>(sinew('demo', '--print-frames')),
  };
}

export function frameOf(character: number, { rig }: CharacterFile, line: FrameLine): Frame {
  const transforms = rig.bones.flatMap((rest) => numbersOf({ ...rest, ...line.bones[rest.name] }));
  return { ...line, character, root: numbersOf(line.root), transforms };
}

export function numbersOf(transform: TransformFile): number[] {
  const { translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1] } = transform;
  return [...translation, ...rotation, ...scale];
}

/** A client that lasts as long as the test. */
export async function join(t: TestContext, options: ClientOptions): Promise<Client> {
  const client = await connect(options);
  t.after(() => client.close());
  return client;
}

/** The options of a server that wants tokens, and a way to make them. */
export function keys(t: TestContext) {
  const options = ['--secret-file', write(t, 'secret', randomBytes(32).toString('hex'))];
  const mint = (room: string, role: string, ...more: string[]) =>
    sinew('token', ...options, '--room', room, '--role', role, ...more).trim();
  return { options, mint };
}

export function assertSameBits(
  t: TestContext,
  poses: Pose[],
  file: object,
  frames: object[],
): void {
  const lines = run(t, file, frames.slice(0, poses.length));
  assert.deepEqual(
    poses.map(({ tick, transforms }) => [tick, ...transforms].join()),
    lines.map(({ tick, bones }) =>
      [tick, ...Float32Array.from(Object.values(bones).flatMap(numbersOf))].join(),
    ),
  );
}
