// What the editor's tests share: one tab, in which each test meets a character of its own.
import { readFileSync } from 'node:fs';
import type { TestContext } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import type { Page } from 'playwright-core';
import {
  blueprintToFile,
  type CharacterFile,
  type Json,
  type Settings,
} from '../../client/web/src/index.js';
import { serve, until } from './harness.js';
import { character, labelled, open, spawnHero } from './viewer-page.js';

export async function openStage(t: TestContext) {
  const { url } = await serve(t);
  const { page, close } = await open(t, url, '?room=stage');
  /** It goes with its test, and its name keeps its tuning from the next one. */
  const spawn = async (inner: TestContext, file: CharacterFile = character, name = inner.name) => {
    const hero = await spawnHero(inner, { url }, file, { name });
    await page.getByRole('button', { name, exact: true, pressed: true }).waitFor();
    await labelled(page, 'Add a modifier').waitFor();
    /** What the server has, once it has run the edits that wait. */
    const settingsOf = async (modifier: string, type: string) => {
      await hero.step();
      const { stack } = blueprintToFile(await hero.client.readBlueprint(hero.id));
      return stack?.find((entry) => entry.name === modifier)?.[type] as Settings | undefined;
    };
    const becomes = (modifier: string, path: string, json: Json) =>
      hero.settle(modifier, path, (it) =>
        typeof json === 'number' ? Math.abs(Number(it) - json) < 1e-6 : isDeepStrictEqual(it, json),
      );
    const stackBecomes = (names: string) =>
      until(`the stack ${names}`, async () => (await hero.stack()) === names);
    return { ...hero, settingsOf, becomes, stackBecomes };
  };
  return { url, page, close, spawn };
}

export async function type(page: Page, label: string, text: string): Promise<void> {
  await labelled(page, label).fill(text);
  await page.keyboard.press('Enter');
}

export async function addModifier(page: Page, name: string): Promise<void> {
  await labelled(page, 'Add a modifier').click();
  await page.getByRole('menuitem', { name, exact: true }).click();
}

export async function save(page: Page): Promise<CharacterFile> {
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByText('Save character').click(),
  ]);
  return JSON.parse(readFileSync(await download.path(), 'utf8')) as CharacterFile;
}
