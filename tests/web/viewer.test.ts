// The viewer in Chromium, against a real server.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { after, test, type TestContext } from 'node:test';
import type { Locator, Page } from 'playwright-core';
import {
  type CharacterFile,
  type Client,
  type ClientOptions,
  type Json,
  type Pose,
  ROTATION,
  STRIDE,
} from '../../client/web/src/index.js';
import { Avatar } from '../../client/web/src/three/index.js';
import { launch } from './browser.js';
import { loadModel, makeTestAvatar } from './test-avatar.js';
import {
  assertNear,
  degreesBetween,
  join,
  keys,
  mannequin,
  PATIENCE,
  run,
  serve,
  start,
  stop,
  until,
  write,
} from './harness.js';
import { cluster } from './nodes.js';

declare global {
  /** The page's client. */
  const sinew: Client;
}

const browser = await launch();
after(() => browser.close());

const { character, walk } = mannequin();
const DRIVER_WARNINGS = /GL Driver Message|software WebGL/;

/** Gives a tab, and fails the test if its console says anything but what is expected. */
async function open(t: TestContext, url: string, path = '', expected = DRIVER_WARNINGS) {
  const page = await browser.newPage({ viewport: { width: 780, height: 440 } });
  const home = url.replace('ws', 'http');
  const said: string[] = [];
  page.setDefaultTimeout(PATIENCE);
  page.on('console', (message) => said.push(message.text()));
  page.on('pageerror', (error) => said.push(String(error.stack)));
  page.on('request', (request) => {
    if (new URL(request.url()).origin !== home) said.push(`fetched ${request.url()}`);
  });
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
async function spawnHero(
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

function rotationOf(transforms: ArrayLike<number>, name: string): number[] {
  const at = character.rig.bones.findIndex((bone) => bone.name === name) * STRIDE + ROTATION;
  return Array.from(transforms).slice(at, at + 4);
}

const labelled = (page: Page, label: string) => page.getByLabel(label, { exact: true });
const unfold = (page: Page, name: string) => labelled(page, name).locator('.title').first().click();

/** Waits until the page has drawn a character, and the view has come to rest on it. */
async function drawn(page: Page): Promise<void> {
  await page.getByRole('button', { name: 'Follow', pressed: true }).click();
  await page.getByRole('button', { name: 'Follow', pressed: false }).waitFor();
}

async function grab(page: Page, what: Locator, right: number, down: number): Promise<void> {
  const { x, y, width, height } = await until('a place', () => what.boundingBox());
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width / 2 + right, y + height / 2 + down, { steps: 2 });
}

/** How many pixels of the next frame are of a colour. */
function countPixels(page: Page, [red, green, blue]: number[], within: number): Promise<number> {
  return page.evaluate(
    async ([colour, slack]) => {
      await new Promise(requestAnimationFrame);
      const canvas = document.getElementsByTagName('canvas')[0];
      const brush = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
      brush?.drawImage(canvas, 0, 0);
      const data = brush?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
      let count = 0;
      for (let at = 0; at < data.length; at += 4) {
        if (colour.every((part, i) => Math.abs(data[at + i] - part) <= slack)) count++;
      }
      return count;
    },
    [[red, green, blue], within] as const,
  );
}

const showsDoll = async (page: Page) => (await countPixels(page, [0, 200, 0], 55)) > 200;

test('a click shoots: two tabs name the bone, and get the same flinch tick for tick', async (t) => {
  const { url } = await serve(t);
  const { step } = await spawnHero(t, { url });
  const tabs = [await open(t, url), await open(t, url)];
  const records = [];
  for (const { page } of tabs) {
    await drawn(page);
    records.push(
      await page.evaluateHandle(() => {
        const record = { poses: [] as number[][], hitLabels: [] as string[] };
        sinew.on('pose', ({ tick, transforms }) => record.poses.push([...transforms, tick]));
        new MutationObserver((changes) => {
          for (const node of changes.flatMap((it) => [...it.addedNodes]))
            record.hitLabels.push(node.textContent ?? '');
        }).observe(document.getElementsByClassName('layer')[0], { childList: true });
        return record;
      }),
    );
  }
  await tabs[0].page.locator('canvas').click({ position: { x: 225, y: 160 } });
  for (const record of records)
    await until('a label', () => record.evaluate((it) => it.hitLabels.length));
  await step(20);
  for (const record of records)
    await until('poses', () => record.evaluate((it) => it.poses.length >= 20));

  const [ours, theirs] = await Promise.all(records.map((record) => record.jsonValue()));
  assert.deepEqual(ours, theirs);
  assert.deepEqual(ours.hitLabels, ['Chest']);
  const flinch = Math.max(
    ...ours.poses.map((it) => degreesBetween(rotationOf(it, 'Chest'), [0, 0, 0, 1])),
  );
  t.diagnostic(
    `${ours.poses.length} poses agree, and the chest turns ${flinch.toFixed(1)} degrees`,
  );
  assert.ok(flinch > 15);
  for (const { close } of tabs) await close();
});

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

  // A collider has one shape, so neither edit is good without the other.
  await page.getByRole('button', { name: 'colliders 2' }).click();
  await labelled(page, 'Add colliders.0.capsule').click();
  await page.getByText('Not applied yet').waitFor();
  await labelled(page, 'Reset colliders.0.sphere').click();
  await settle('springs', 'colliders.0.capsule.height', (it) => it === 0.5);

  await unfold(page, 'springs');
  await labelled(page, 'Remove gaze').click();
  await labelled(page, 'flinch active').click();
  await labelled(page, 'Reorder springs').scrollIntoViewIfNeeded();
  await grab(page, labelled(page, 'Reorder springs'), 0, -45);
  await page.mouse.up();
  await labelled(page, 'Add a modifier').selectOption({ label: 'head tracking' });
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

test('with lag, a shot hits the character where it is drawn and no longer is', async (t) => {
  const { url } = await serve(t);
  const { step } = await spawnHero(t, { url });
  const { page, close } = await open(t, url);
  const amber = () => countPixels(page, [255, 176, 32], 12);
  await drawn(page);
  assert.equal(await amber(), 0);
  await labelled(page, 'Lag').fill('0.75');
  await step(60);
  await step(5, () => [3, 0, 0]);
  await until('the rewound hitboxes', async () => (await amber()) > 100);
  await page.locator('canvas').click({ position: { x: 225, y: 160 } });
  await page.locator('.hit-label', { hasText: 'Chest' }).waitFor({ state: 'attached' });
  await close();
});

test('the page waits out a restart of the server', async (t) => {
  const { url, child } = await serve(t);
  const { page, close } = await open(t, url, '', /WebSocket connection to .* failed/);
  await page.getByText('This server has no rooms yet').waitFor();
  start(t, 'sinew', 'demo', '--live', '--server', url);
  await page.getByRole('button', { name: 'Greeter' }).click();
  await stop(child);
  await page.getByText('Reconnecting…').waitFor();
  await serve(t, [], url);
  await page.getByText('Waiting for the room “demo”').waitFor();
  start(t, 'sinew', 'demo', '--live', '--server', url);
  await labelled(page, 'reach influence').fill('0.5');
  const other = await join(t, { url, room: 'demo' });
  await until('the edit', async () => (await other.readValue(2, 'influence', 'reach')) === 0.5);
  await page.getByText(/^[1-9][\d.]* kB\/s$/).waitFor();
  await close();
});

test("in a cluster, the page follows a redirect to its room's node", async (t) => {
  const [owner, other] = (await cluster(t)).nodes;
  await spawnHero(t, { url: owner.url });
  const { page, close } = await open(t, other.url, '?room=stage');
  await labelled(page, 'springs').waitFor();
  await close();
});

test('a tab in the background keeps its place, and is sent no poses', async (t) => {
  const { url } = await serve(t, ['--idle-seconds', '1', '--grace-seconds', '0']);
  const { page, close } = await open(t, url);
  start(t, 'sinew', 'demo', '--live', '--server', url);
  await page.getByRole('button', { name: 'Walker' }).waitFor();
  const look = () =>
    page.evaluate(async () => {
      await sinew.describe();
      return {
        member: sinew.welcome?.member,
        time: sinew.characters.get(1)?.poses.newest?.time ?? 0,
      };
    });
  // A headless tab is never hidden, so it is told that it is, and then frozen as one would be.
  const hide = (value: boolean) =>
    page.evaluate((hidden) => {
      Object.defineProperty(document, 'hidden', { value: hidden, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'));
    }, value);
  const [other, tools] = [
    await join(t, { url, room: 'demo' }),
    await page.context().newCDPSession(page),
  ];
  await hide(true);
  const before = await look();
  await tools.send('Debugger.enable');
  await tools.send('Debugger.pause');
  await until(
    'the idle time to pass',
    async () => (await other.readPoses([1]))[0].time > before.time + 3,
  );
  await tools.send('Debugger.disable');
  assert.deepEqual(await look(), before);
  await hide(false);
  await until('poses', async () => (await look()).time > before.time + 3);
  assert.equal((await look()).member, before.member);
  await close();
});

test("a refusal says why, and a viewer's token shows no edit controls", async (t) => {
  const { options, mint } = keys(t);
  const { url } = await serve(t, options);
  await spawnHero(t, { url, token: mint('stage', 'authority') });
  const { page, close } = await open(t, url, '?room=stage#token=nonsense');
  await page.getByText('The server refused').waitFor();
  assert.match(await page.locator('.why').innerText(), /^token: /);
  assert.ok(!page.url().includes('nonsense'));
  await labelled(page, 'Token').fill(mint('stage', 'viewer'));
  await page.getByText('Try again').click();
  await labelled(page, 'Gizmos of springs').click();
  await until('the gizmos', async () => (await countPixels(page, [95, 212, 255], 12)) > 20);
  const editing = '.stack input, .stack .title:enabled, .grip, .cross, .adder, .actions, .handle';
  assert.equal(await page.locator(editing).count(), 0);
  await close();
});

test('a model is drawn; one that fails gives a mannequin and the reason; names stay text', async (t) => {
  const { url } = await serve(t, ['--assets', dirname(write(t, 'avatar.vrm', makeTestAvatar()))]);
  const markup = '<img src=x onerror=alert(1)>';
  const avatar = new Avatar(await loadModel(makeTestAvatar())).character;
  avatar.stack[0].name = markup;
  const { client } = await spawnHero(t, { url, room: markup }, avatar, {
    name: markup,
    model: 'avatar.vrm',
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
    ['../style.css', 'not a glTF, GLB or VRM file'],
  ]) {
    const id = await client.spawn('hero', { metadata: { model } });
    await page.locator('.problem', { hasText: reason }).waitFor();
    await until('a mannequin', async () => (await countPixels(page, [215, 195, 165], 25)) > 200);
    await client.despawn(id);
  }
  await close();
});

test('a dropped avatar is streamed, drawn, and can be shot', async (t) => {
  const { url } = await serve(t);
  const { page, close } = await open(t, url);
  const drop = async (name: string, bytes: Buffer) => {
    const dataTransfer = await page.evaluateHandle(
      ([title, numbers]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([Uint8Array.from(numbers)], title));
        return transfer;
      },
      [name, [...bytes]] as const,
    );
    await page.locator('canvas').dispatchEvent('drop', { dataTransfer });
  };
  await page.getByText('This server has no rooms yet').waitFor();
  await drop('notes.txt', Buffer.from('hello'));
  await page.getByText('notes.txt did not load: it is not a glTF').waitFor();
  await drop('avatar.vrm', makeTestAvatar());
  await until('the model', () => showsDoll(page));
  await labelled(page, 'springs').waitFor();
  const other = await join(t, { url, room: 'sandbox' });
  const { contacts } = await other.query({ origin: [0, 0.95, 3], direction: [0, 0, -1] });
  assert.equal(contacts[0].bone, 'hips');
  await close();
});
