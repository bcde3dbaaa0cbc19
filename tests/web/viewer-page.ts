// What the viewer's tests share: a browser, a tab, and a character to look at.
import assert from 'node:assert/strict';
import { after, type TestContext } from 'node:test';
import type { BrowserContextOptions, Locator, Page } from 'playwright-core';
import {
  type Client,
  type ClientOptions,
  type Json,
  type Pose,
  ROTATION,
  STRIDE,
} from '../../client/web/src/index.js';
import { launch } from './browser.js';
import { join, mannequin, PATIENCE, until } from './harness.js';

declare global {
  /** The page's client. */
  const sinew: Client;
  /** Whether the page's drawing reaches WebGL. */
  var isDrawing: boolean | undefined;
}

const browser = await launch();
after(() => browser.close());

export const { character, walk } = mannequin();
const DRIVER_WARNINGS = /GL Driver Message|software WebGL/;

/** Software drawing would take most of a test's time, so a frame is drawn only to be looked at. */
function skipDrawing(): void {
  const { prototype } = WebGL2RenderingContext;
  for (const name of ['clear', 'drawArrays', 'drawElements', 'drawElementsInstanced'] as const) {
    const draw = Reflect.get(prototype, name) as (...parts: number[]) => void;
    prototype[name] = function (...parts: number[]) {
      if (globalThis.isDrawing) draw.apply(this, parts);
    };
  }
}

/** Gives a tab, and fails the test if its console says anything but what is expected. */
export async function open(
  t: TestContext,
  url: string,
  path = '',
  expected = DRIVER_WARNINGS,
  options: BrowserContextOptions = {},
) {
  const page = await browser.newPage({ viewport: { width: 780, height: 440 }, ...options });
  const home = url.replace('ws', 'http');
  const said: string[] = [];
  page.setDefaultTimeout(PATIENCE);
  page.on('console', (message) => said.push(message.text()));
  page.on('pageerror', (error) => said.push(String(error.stack)));
  page.on('request', (request) => {
    if (new URL(request.url()).origin !== home) said.push(`fetched ${request.url()}`);
  });
  await page.addInitScript(skipDrawing);
  await page.goto(`${home}/${path}`);
  const close = async () => {
    await page.close();
    assert.deepEqual(
      said.filter((it) => !DRIVER_WARNINGS.test(it) && !expected.test(it)),
      [],
    );
  };
  t.after(() => page.close());
  return { page, close };
}

/** One character that stands at the origin, in a room whose time moves only when the test says. */
export async function spawnHero(
  t: TestContext,
  options: ClientOptions,
  file = character,
  metadata?: Json,
) {
  const client = await join(t, { room: 'stage', ...options });
  await client.define('hero', file);
  const id = await client.spawn('hero', { metadata });
  let tick = 0;
  const step = async (count = 1, place = () => [0, 0, 0]) => {
    const poses: Pose[] = [];
    for (let i = 0; i < count; i++) {
      const frame = { character: id, tick: tick++, root: { translation: place() } };
      poses.push(...(await client.step([frame])).poses);
    }
    return poses;
  };
  /** Steps until a setting is as wanted, since an edit runs on the next tick. */
  const settle = (modifier: string, path: string, isWanted: (value: Json) => boolean) =>
    until(`${modifier}.${path}`, async () => {
      await step();
      return client.readValue(id, path, modifier).then(isWanted, () => false);
    });
  const stack = async () => {
    await step();
    return (await client.readBlueprint(id)).profile.stack.map(({ name }) => name).join();
  };
  await step(2);
  return { client, id, step, settle, stack };
}

export function rotationOf(transforms: ArrayLike<number>, name: string): number[] {
  const at = character.rig.bones.findIndex((bone) => bone.name === name) * STRIDE + ROTATION;
  return Array.from(transforms).slice(at, at + 4);
}

export const labelled = (page: Page, label: string) => page.getByLabel(label, { exact: true });
export const unfold = (page: Page, name: string) =>
  labelled(page, name).locator('.title').first().click();

/** Waits until the page has drawn a character, and the view has come to rest on it. */
export async function drawn(page: Page): Promise<void> {
  await page.getByRole('button', { name: 'Follow', pressed: true }).click();
  await page.getByRole('button', { name: 'Follow', pressed: false }).waitFor();
}

export async function grab(page: Page, what: Locator, right: number, down: number): Promise<void> {
  const { x, y, width, height } = await until('a place', () => what.boundingBox());
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width / 2 + right, y + height / 2 + down, { steps: 2 });
}

export interface Pixel {
  x: number;
  y: number;
}

/** The pixels of the next frame that are of a colour. */
export async function findPixels(page: Page, colour: number[], within: number): Promise<Pixel[]> {
  // As text, since Playwright is slow to carry long lists.
  const found = await page.evaluate(
    async ([wanted, slack]) => {
      globalThis.isDrawing = true;
      await new Promise(requestAnimationFrame);
      globalThis.isDrawing = false;
      const canvas = document.getElementsByTagName('canvas')[0];
      const { width, height } = canvas;
      const brush = new OffscreenCanvas(width, height).getContext('2d');
      brush?.drawImage(canvas, 0, 0);
      const data = brush?.getImageData(0, 0, width, height).data ?? [];
      const pixels: Pixel[] = [];
      for (let at = 0; at < data.length / 4; at++) {
        if (wanted.every((part, i) => Math.abs(data[4 * at + i] - part) <= slack))
          pixels.push({ x: at % width, y: Math.floor(at / width) });
      }
      return JSON.stringify(pixels);
    },
    [colour, within] as const,
  );
  return JSON.parse(found) as Pixel[];
}

export async function countPixels(page: Page, colour: number[], within: number): Promise<number> {
  return (await findPixels(page, colour, within)).length;
}

export const showsDoll = async (page: Page) => (await countPixels(page, [0, 200, 0], 55)) > 200;
