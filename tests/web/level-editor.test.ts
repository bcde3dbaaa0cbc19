// Placing the level's pieces by eye, in the viewer.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { Clock, type Piece, type PieceFile } from '../../client/web/src/index.js';
import { save } from './editor-page.js';
import {
  assertNear,
  degreesBetween,
  join,
  parseLines,
  serve,
  sinew,
  until,
  write,
} from './harness.js';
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
  const savedPieces = async () => (await save(page)).level?.map(({ name }) => name).sort();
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

  const choose = (level: object[], rest = {}) =>
    page
      .locator('.actions .file input')
      .setInputFiles(write(t, 'map.json', JSON.stringify({ ...rest, level })));
  await choose([sheet, { name: 'flat', box: { size: [1, -1, 1] } }]);
  await page.getByText(/map.json did not load: .*box/).waitFor();
  await until('the good part to be taken back', () => client.level.size === 1);
  await choose([sheet]);
  await until('the sheet', async () => (await labelled(page, 'Piece').inputValue()) === 'sheet');
  await type('size x', '4');
  await piece('sheet', ({ mesh }) => mesh?.vertices[3] === 4);
  await page.locator('canvas').click({ position: { x: 165, y: 220 } });
  await until('a pick', async () => (await labelled(page, 'Piece').inputValue()) === 'wall');
  await labelled(page, 'size y').fill('3');
  await page.keyboard.press('Enter');
  await piece('wall', ({ box }) => box?.[1] === 3);
  await page.keyboard.press('Control+z');
  await piece('wall', ({ box }) => box?.[1] === 1.5);
  await type('place z', '2');
  await piece('wall', (it) => it.sample()[2] === 2);

  // The tab has kept what the room loses.
  await page.getByRole('button', { name: 'Redo', disabled: true }).waitFor();
  await Promise.all(['wall', 'sheet'].map((name) => client.dropPiece(name)));
  await page.reload();
  await page.getByText('Unsaved edits').waitFor();
  assert.deepEqual(await savedPieces(), ['sheet', 'wall']);
  await page.getByText('Unsaved edits').waitFor({ state: 'hidden' });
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
  assert.deepEqual(await savedPieces(), ['sheet', 'wall']);

  // In another room, a game has a wall, and a dropped character brings another.
  const game = await join(t, { url, room: 'sandbox', clock: Clock.LIVE, subscription: {} });
  const box = (name: string, size: number) => ({ name, box: { size: [size, size, size] } });
  const widths = () => [...game.level.values()].map((it) => `${it.name} ${it.box?.[0]}`).join();
  await game.putPieces([box('wall', 1)]);
  const own = [box('wall', 2), box('step', 3)];
  await choose(own, character);
  await page.getByText(/map.json added “step” .* keeps its own “wall”/).waitFor();
  await until('the step', () => widths() === 'wall 1,step 3');
  const savedWidths = async () =>
    (await save(page)).level?.map(({ name, box }) => `${name} ${box?.size[0]}`).join();
  assert.equal(await savedWidths(), 'wall 2,step 3');
  await press('Level');
  await press('Undo');
  await until('the step to go', () => widths() === 'wall 1');
  await page.getByRole('button', { name: 'Undo', disabled: true }).waitFor();
  await press('Done');
  assert.equal(await savedWidths(), 'wall 2,step 3');

  await choose(own);
  await page.getByText(/in place of the room's “wall”/).waitFor();
  await until('the level', () => widths() === 'wall 2,step 3');
  await press('Undo');
  await until("the game's wall", () => widths() === 'wall 1');
  await close();
});
