// Placing the level's pieces by eye, in the viewer.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import type { Piece, PieceFile } from '../../client/web/src/index.js';
import { save } from './editor-page.js';
import { assertNear, degreesBetween, parseLines, serve, sinew, until, write } from './harness.js';
import { character, drawn, findPixels, labelled, open, spawnHero } from './viewer-page.js';

const sheet: PieceFile = {
  name: 'sheet',
  translation: [0, 0, -5],
  mesh: {
    vertices: [
      [0, 0, 0],
      [1, 0, 0],
      [0, 1, 0],
    ],
    triangles: [[0, 1, 2]],
  },
};

test('pieces are added, moved, turned, sized and removed, with undo, and saved', async (t) => {
  const { url } = await serve(t);
  const { client } = await spawnHero(t, { url, subscription: {} });
  const { page, close } = await open(t, url);
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  const type = async (label: string, text: string) => {
    await labelled(page, label).fill(text);
    await labelled(page, label).blur();
  };
  const piece = (name: string, isWanted: (piece: Piece) => unknown = () => true) =>
    until(`${name} to be ${String(isWanted)}`, () =>
      [client.level.get(name)].find((it) => it && isWanted(it)),
    );
  /** Takes the handle of a colour by its rightmost part. */
  const hold = async (colour: number[], right: number, down: number) => {
    const { x, y } = await until('a handle', async () =>
      (await findPixels(page, colour, 40)).sort((a, b) => a.x - b.x).at(-5),
    );
    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(x + right, y + down, { steps: 2 });
  };
  const [red, blue] = [
    [255, 0, 0],
    [0, 0, 255],
  ];
  await drawn(page);
  await press('Level');
  await press('Add a wall');
  const [x, y, z] = (await piece('wall')).sample();

  await hold(red, 60, 0);
  await piece('wall', (it) => it.sample()[0] > x + 0.2);
  await page.keyboard.press('Escape');
  await page.mouse.up();
  await piece('wall', (it) => it.sample()[0] === x);
  await hold(red, 60, 0);
  await page.mouse.up();
  assertNear(
    (await piece('wall', (it) => it.sample()[0] > x + 0.3)).sample().slice(1, 3),
    [y, z],
    0,
  );
  await press('Size');
  await hold(red, 30, 0);
  await page.mouse.up();
  assertNear(
    (await piece('wall', ({ box = [] }) => box[0] > 1.8)).box?.slice(1) ?? [],
    [1.5, 0.15],
    1e-6,
  );
  await press('Turn');
  await hold(blue, 0, -20);
  await page.mouse.up();
  await piece('wall', (it) => degreesBetween(it.sample().slice(3), [0, 0, 0, 1]) > 5);

  // Each drag was one edit, and the one that was cancelled none.
  await press('Remove');
  await until('the removal', () => client.level.size === 0);
  for (let i = 0; i < 4; i++) await page.keyboard.press('Control+z');
  assertNear((await piece('wall', (it) => it.sample()[0] === x)).box ?? [], [1.5, 1.5, 0.15], 1e-6);
  await press('Undo');
  await until('the addition to be undone', () => client.level.size === 0);
  await press('Redo');
  await piece('wall');

  const choose = (level: object[]) =>
    page.locator('input[type=file]').setInputFiles(write(t, 'map.json', JSON.stringify({ level })));
  await choose([sheet, { name: 'flat', box: { size: [1, -1, 1] } }]);
  await page.getByText(/map.json did not load: .*box/).waitFor();
  await until('the good part to be taken back', () => client.level.size === 1);
  await choose([sheet]);
  await until('the sheet', async () => (await labelled(page, 'Piece').inputValue()) === 'sheet');
  await type('size x', '4');
  await piece('sheet', ({ mesh }) => mesh?.vertices[3] === 4);
  await page.locator('canvas').click({ position: { x: 165, y: 220 } });
  await until('a pick', async () => (await labelled(page, 'Piece').inputValue()) === 'wall');
  await type('place z', '2');
  await piece('wall', (it) => it.sample()[2] === 2);

  // The tab has kept what the room loses.
  await page.getByRole('button', { name: 'Redo', disabled: true }).waitFor();
  await Promise.all(['wall', 'sheet'].map((name) => client.dropPiece(name)));
  await page.reload();
  await press('Review');
  await press('Restore');
  await until('the panel', async () => (await labelled(page, 'Piece').inputValue()) !== '');

  const [download] = await Promise.all([page.waitForEvent('download'), press('Save level')]);
  const shots = [0.5, 3].map((at) => ({ shot: { origin: [at, 0.1, 9], direction: [0, 0, -1] } }));
  const [{ hits }] = parseLines<{ hits: { piece: string; point: number[] }[] }>(
    sinew(
      ...['run', write(t, 'hero.json', JSON.stringify(character))],
      ...['--level', write(t, 'level.json', readFileSync(await download.path()))],
      ...['--frames', write(t, 'frames.jsonl', JSON.stringify({ tick: 0, events: shots }))],
    ),
  );
  assert.deepEqual(
    hits.map((it) => it.piece),
    ['wall', 'sheet'],
  );
  assertNear(
    hits.map(({ point }) => point[2]),
    [2.075, -5],
    1e-5,
  );

  await press('Done');
  assert.deepEqual((await save(page)).level?.map(({ name }) => name).sort(), ['sheet', 'wall']);
  await close();
});
