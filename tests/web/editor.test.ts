// Editing a stack in the viewer, with the panel and with gizmos.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import type { CharacterFile } from '../../client/web/src/index.js';
import { addModifier } from './editor-page.js';
import { assertNear, degreesBetween, run, serve, until, write } from './harness.js';
import {
  character,
  drawn,
  grab,
  labelled,
  open,
  rotationOf,
  spawnHero,
  unfold,
  walk,
} from './viewer-page.js';

test('edits change the motion, and the saved file plays it in sinew run', async (t) => {
  const { url } = await serve(t);
  const { client, id, step, settle, stack } = await spawnHero(t, { url });
  const { page, close } = await open(t, url);
  const tail = async () => rotationOf((await step(240))[239].transforms, 'Tail1');
  const drooping = await tail();

  await unfold(page, 'springs');
  await page.getByRole('button', { name: 'Tail1' }).click();
  await labelled(page, 'chains.1.gravity').fill('-1');
  await settle('springs', 'chains.1.gravity', (it) => it === -1);
  const rise = degreesBetween(drooping, await tail());
  t.diagnostic(`the slider turns the tail by ${rise.toFixed(1)} degrees`);
  assert.ok(rise > 30);

  await labelled(page, 'Add chains.1.stiffness_curve').click();
  await labelled(page, 'chains.1.stiffness_curve').click({ position: { x: 100, y: 15 } });
  await settle('springs', 'chains.1.stiffness_curve', (it) => Array.isArray(it) && it.length === 3);
  await labelled(page, 'Remove chains.0').click();
  await settle('springs', 'chains', (it) => it === 1);

  await unfold(page, 'springs');
  await labelled(page, 'Remove gaze').click();
  await labelled(page, 'flinch active').click();
  await labelled(page, 'Reorder springs').scrollIntoViewIfNeeded();
  await grab(page, labelled(page, 'Reorder springs'), 0, -45);
  await page.mouse.up();
  await addModifier(page, 'head tracking');
  await until('the stack', async () => (await stack()) === 'springs,flinch,head_tracking');
  assert.equal(await client.readValue(id, 'active', 'flinch'), false);

  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByText('Save character').click(),
  ]);
  const saved = write(t, download.suggestedFilename(), readFileSync(await download.path()));
  const played = run(
    t,
    saved,
    [...Array(600).keys()].map((tick) => ({ tick })),
  )[599];
  const live = (await step(600))[599].transforms;
  for (const bone of ['Tail1', 'Tail3', 'Head'])
    assertNear(played.bones[bone].rotation, rotationOf(live, bone), 1e-3);
  assert.ok(run(t, saved, walk).length > 0);
  await close();
});

test('a target, a collider, a jiggle bone and the whole character can be dragged', async (t) => {
  const { url } = await serve(t);
  const colliders = [{ bone: 'LeftLowerLeg', sphere: {} }];
  const file: CharacterFile = {
    rig: character.rig,
    stack: [
      { name: 'gaze', look_at: { bone: 'Head', target: [-0.5, 1, 0] } },
      { name: 'jiggle', wiggle_rotation: { bone: 'Neck' } },
      { name: 'springs', spring_chain: { colliders } },
    ],
  };
  const { client, id, step, settle, stack } = await spawnHero(t, { url }, file);
  const { page, close } = await open(t, url);
  const xOf = async (bone: string) => {
    await step();
    return (await client.readBone(id, bone)).translation[0];
  };
  const handle = (title: string) => page.getByTitle(title, { exact: true });
  await drawn(page);
  for (const name of ['gaze', 'jiggle', 'springs'])
    await labelled(page, `Gizmos of ${name}`).click();

  await grab(page, handle('gaze target'), 0, -60);
  await page.mouse.up();
  await settle('gaze', 'target', (it) => (it as number[])[1] > 1.25);
  await grab(page, handle('springs colliders.0.position_offset'), 40, 0);
  await page.mouse.up();
  await settle('springs', 'colliders.0.position_offset', (it) => (it as number[])[0] > 0.15);
  assertNear(
    (await client.readValue(id, 'colliders.0.position_offset', 'springs')) as number[],
    [0.25, 0, 0],
    0.1,
  );

  await grab(page, handle('jiggle handle'), 40, 0);
  await until('the neck to bend', async () => (await xOf('Head')) > 0.04);
  await page.mouse.up();
  await settle('jiggle', 'force_global', (it) => JSON.stringify(it) === '[0,0,0]');

  await grab(page, page.locator('canvas'), 60, 0);
  await until('it to be carried', async () => (await xOf('Hips')) > 0.25);
  await page.mouse.up();
  await until('it to be let go', async () => (await stack()) === 'gaze,jiggle,springs');
  await close();
});
