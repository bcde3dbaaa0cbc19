// Models in the viewer: those that the server serves, and those dropped on the page.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { test, type TestContext } from 'node:test';
import type { Page } from 'playwright-core';
import { type CharacterFile, Clock, rigFromFile, ROTATION } from '../../client/web/src/index.js';
import { Avatar } from '../../client/web/src/three/index.js';
import { addModifier, save } from './editor-page.js';
import {
  assertNear,
  degreesBetween,
  join,
  parseLines,
  SAMPLE_DATA,
  scratch,
  serve,
  sinew as program,
  until,
  write,
} from './harness.js';
import { loadModel, makeTestAvatar } from './test-avatar.js';
import { aboutZ, type FileSet, makeBeast, makeBvh, makeFbx } from './test-models.js';
import { countPixels, labelled, open, showsDoll, spawnHero } from './viewer-page.js';

test('a model is drawn; one that fails gives a mannequin and the reason; names stay text', async (t) => {
  const { url } = await serve(t, [
    '--assets',
    dirname(write(t, 'avatar #1?.vrm', makeTestAvatar())),
  ]);
  const markup = '<img src=x onerror=alert(1)>';
  const avatar = new Avatar(await loadModel(makeTestAvatar())).character;
  avatar.stack[0].name = markup;
  const { client } = await spawnHero(t, { url, room: markup }, avatar, {
    name: markup,
    model: 'avatar #1?.vrm',
  });
  const { page, close } = await open(t, url, '', /status of 404/);
  await until('the model', () => showsDoll(page));
  await labelled(page, `Remove ${markup}`).waitFor();
  assert.equal(await page.getByText(markup).count(), 3);
  assert.equal(await page.locator('img').count(), 1);

  await client.despawn(1);
  for (const [model, reason] of [
    ['absent.vrm', '404'],
    ['http://127.0.0.1:9/avatar.vrm', 'without --asset-origin http://127.0.0.1:9'],
    ['../style.css', 'not a glTF, GLB, VRM or FBX file'],
  ]) {
    const id = await client.spawn('hero', { metadata: { model } });
    await page.locator('.problem', { hasText: reason }).waitFor();
    await until('a mannequin', async () => (await countPixels(page, [215, 195, 165], 25)) > 200);
    await client.despawn(id);
  }
  await close();
});

const BARE = {
  rig: { bones: [{ name: 'a' }] },
  stack: [{ name: 'flinch', hit_reaction: { bone: 'a' } }],
};

async function drop(page: Page, files: FileSet): Promise<void> {
  const dataTransfer = await page.evaluateHandle(
    (given) => {
      const transfer = new DataTransfer();
      for (const [name, base64] of given) {
        const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
        transfer.items.add(new File([bytes], name));
      }
      return transfer;
    },
    Object.entries(files).map(([name, bytes]) => [name, bytes.toString('base64')]),
  );
  await page.locator('canvas').dispatchEvent('drop', { dataTransfer });
}

/** Gives the path of the first. */
function writeAll(t: TestContext, files: FileSet): string {
  const folder = scratch(t);
  for (const [name, bytes] of Object.entries(files)) writeFileSync(resolve(folder, name), bytes);
  return resolve(folder, Object.keys(files)[0]);
}

function sample(path: string): FileSet {
  return { [basename(path)]: readFileSync(resolve(SAMPLE_DATA, path)) };
}

test('dropped files', async (t) => {
  const { url } = await serve(t);
  const other = await join(t, { url, room: 'sandbox', clock: Clock.LIVE, subscription: {} });
  const { page, close } = await open(
    t,
    url,
    '?room=sandbox',
    /THREE\.(FBX|GLTF)Loader|LookAtDegreeMap/,
  );
  await page.locator('main[data-state=joined]').waitFor();
  const current = () => [...other.characters.values()].at(-1);
  const idNow = () => current()?.id ?? 0;

  /** Waits for the new character that the action makes, in the room and in the panel. */
  const replace = async (action: () => Promise<unknown>) => {
    const before = idNow();
    await action();
    await until('a new character', () => idNow() > before && current()?.poses.newest?.tick);
    await until('the page to have it', () =>
      page.evaluate((id) => sinew.characters.has(id), idNow()),
    );
    await labelled(page, 'Clip').waitFor();
    await labelled(page, 'flinch').waitFor();
  };
  const dropModel = (files: FileSet) => replace(() => drop(page, files));
  const bodyTurns = (degrees: number) =>
    until(`a turn of ${degrees} degrees`, async () => {
      const { transforms } = await other.readInput(idNow());
      return degreesBetween(transforms.subarray(ROTATION, ROTATION + 4), aboutZ(degrees)) < 0.1;
    });
  const heightOf = async (bone: string) => (await other.readBone(idNow(), bone)).translation[1];

  /** Drop, tune, save, drop again and `sinew run`. The words go to `sinew import`. */
  const roundTrip = async (
    inner: TestContext,
    files: FileSet,
    preset: string,
    clip: FileSet,
    ...words: string[]
  ) => {
    await dropModel(files);
    await addModifier(page, preset);
    const name = preset.replace(' ', '_');
    const isTuned = ({ stack = [] }: CharacterFile) => stack.some((it) => it.name === name);
    const saved = await until('the edit', async () => [await save(page)].find(isTuned));
    const imported = JSON.parse(
      program('import', writeAll(inner, files), ...words),
    ) as CharacterFile;
    assert.deepEqual(rigFromFile('', saved.rig).bones, rigFromFile('', imported.rig).bones);
    assert.deepEqual(saved.rig.humanoid, imported.rig.humanoid);
    const names = ({ stack = [] }: CharacterFile) => stack.map((it) => it.name);
    assert.deepEqual(names(saved).sort(), ['flinch', name, ...names(imported)].sort());
    assert.ok(saved.hitboxes?.length);

    const file = { 'saved.json': Buffer.from(JSON.stringify(saved)) };
    await dropModel(file);
    await page.getByText('As tuned in saved.json').waitFor();
    assert.deepEqual(await save(page), saved);
    const played = program('run', writeAll(inner, file), '--clip', writeAll(inner, clip));
    return parseLines(played)[0].bones;
  };
  const wave = { 'wave.bvh': makeBvh() };

  await t.test('what cannot be read says why; a .gltf waits for its .bin', async () => {
    await drop(page, { 'notes.txt': Buffer.from('hello') });
    await page.getByText('notes.txt did not load: this is not a character file').waitFor();
    const { 'beast.gltf': gltf, ...rest } = makeBeast();
    await drop(page, { 'beast.gltf': gltf });
    await page.getByText('it needs beast.bin; drop that too').waitFor();
    await dropModel(rest);
    assert.equal(await page.getByText('did not load').count(), 0);
    await until('the model', () => showsDoll(page));
  });

  await t.test(
    'a model in centimetres is simulated in metres, and plays its own clips',
    async () => {
      assert.equal(await labelled(page, 'Unit').inputValue(), '0.01');
      assertNear([await heightOf('body')], [0.6], 1e-6);
      await bodyTurns(10);
      await labelled(page, 'Clip').selectOption('Rear');
      await bodyTurns(40);
      await replace(() => labelled(page, 'Unit').selectOption('Inches'));
      assertNear([await heightOf('body')], [1.524], 1e-6);
      await bodyTurns(40);
      await replace(() => labelled(page, 'Unit').selectOption('Centimetres'));
    },
  );

  await t.test('a character that no room would take leaves the present one', async () => {
    const before = idNow();
    const file = { rig: { bones: [{ name: 'a' }] }, stack: [{ look_at: { bone: 'b' } }] };
    await drop(page, { 'odd.json': Buffer.from(JSON.stringify(file)) });
    await page.getByText(/odd.json did not load: .*"b"/).waitFor();
    assert.equal(idNow(), before);
  });

  await t.test('the round trip of a model in centimetres', async (inner) => {
    const beast = makeBeast();
    const { body } = await roundTrip(inner, beast, 'tail', beast, '--unit', '0.01');
    assertNear([body.translation[1], degreesBetween(body.rotation, aboutZ(40))], [0.6, 0], 1e-3);
    await until('the model', () => showsDoll(page));
  });

  for (const [name, bytes, arm] of [
    ['avatar.glb', makeTestAvatar('glb'), 'leftUpperArm'],
    ['avatar.vrm', makeTestAvatar(), 'leftUpperArm'],
    ['avatar.fbx', makeFbx(), 'rig:leftUpperArm'],
  ] as const) {
    await t.test(`the round trip of ${name}`, async (inner) => {
      const bones = await roundTrip(inner, { [name]: bytes }, 'head tracking', wave);
      assert.ok(degreesBetween(bones[arm].rotation, aboutZ(90)) < 1);
      await until('the model', () => showsDoll(page));
      const { contacts } = await other.query({ origin: [0, 1.2, 3], direction: [0, 0, -1] });
      assert.match(contacts[0].bone, /spine/);
    });
  }

  await t.test('a dropped clip plays on the model that is there', async () => {
    const before = idNow();
    assert.ok((await heightOf('LeftHand')) < 1.4);
    await drop(page, wave);
    await until('a raised hand', async () => (await heightOf('LeftHand')) > 1.85);
    assert.equal(idNow(), before);
  });

  await t.test('`animate` without clips says how they get in, and that works', async (inner) => {
    await addModifier(page, 'animate');
    await page.getByText('--clips PATH').waitFor();
    await labelled(page, 'motions.0.clips.0.clip').waitFor();
    await labelled(page, 'Undo').click();

    const listed = { ...(await save(page)), clips: { wave: { file: 'wave.bvh' } } };
    const path = writeAll(inner, { 'listed.json': Buffer.from(JSON.stringify(listed)), ...wave });
    await dropModel({ 'new.json': Buffer.from(program('import', path)) });
    assert.ok((await save(page)).clips?.wave);
    await addModifier(page, 'animate');
    await page.getByRole('button', { name: 'Play move', pressed: true }).waitFor();
  });

  for (const compression of ['draco', 'meshopt', 'ktx2'] as const) {
    await t.test(`a model with ${compression} is drawn`, async () => {
      await dropModel({ 'bare.json': Buffer.from(JSON.stringify(BARE)) });
      await until('no model', async () => !(await showsDoll(page)));
      await dropModel(makeBeast(compression));
      await until('the model', () => showsDoll(page));
    });
  }

  await t.test("other people's models", { skip: !SAMPLE_DATA }, async (inner) => {
    const fox = sample('gltf/Fox.glb');
    await roundTrip(inner, fox, 'tail', fox, '--unit', '0.01');
    await roundTrip(inner, sample('gltf/Knight.glb'), 'head tracking', wave);
  });
  await close();
});
