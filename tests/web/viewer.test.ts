// The viewer in Chromium, against a real server.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { test, type TestContext } from 'node:test';
import type { Page } from 'playwright-core';
import { type Client } from '../../client/web/src/index.js';
import {
  degreesBetween,
  join,
  keys,
  scratch,
  serve,
  sinew as runSinew,
  start,
  stop,
  until,
  write,
} from './harness.js';
import { cluster } from './nodes.js';
import { makeTestAvatar } from './test-avatar.js';
import {
  character,
  countPixels,
  drawn,
  findPixels,
  labelled,
  type Pixel,
  open,
  rotationOf,
  spawnHero,
} from './viewer-page.js';

const CHEST = { x: 225, y: 160 };
const PHONE = { viewport: { width: 320, height: 560 }, hasTouch: true, isMobile: true };

const nextFrames = (page: Page) =>
  page.evaluate(async () => {
    await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
  });

/** Keeps each label's text, class and place on the page, since labels fade. */
async function recordLabels(page: Page) {
  const record = await page.evaluateHandle(() => {
    const labels: { text: string; isHarmless: boolean; x: number; y: number }[] = [];
    new MutationObserver((changes) => {
      for (const node of changes.flatMap((it) => Array.from(it.addedNodes))) {
        if (!(node instanceof HTMLElement) || !node.matches('.hit-label')) continue;
        const { x, y } = node.getBoundingClientRect();
        labels.push({ text: node.textContent, isHarmless: node.matches('.harmless'), x, y });
      }
    }).observe(document.getElementsByClassName('layer')[0], { childList: true });
    return labels;
  });
  return {
    count: () => record.evaluate((it) => it.length),
    next: () => until('a label', () => record.evaluate((it) => it.shift())),
  };
}

/** Where the page draws a point, by the label of a shot that stops at a speck of level there. */
async function whereIs(page: Page, game: Client, [x, y, z]: number[]) {
  const labels = await recordLabels(page);
  await game.putPieces([
    { name: 'speck', box: { size: [1e-3, 1e-3, 1e-3] }, translation: [x, y, z], layers: 2 },
  ]);
  await game.shoot({ origin: [x, y, z + 0.01], direction: [0, 0, -1], mask: 2 });
  return labels.next();
}

/** The command on the page's card, as a shell splits it. */
async function commandOf(page: Page, fill: Record<string, string> = {}): Promise<string[]> {
  const text = await page.locator('.notice > code').innerText();
  const words = execFileSync('sh', ['-c', `printf '%s\\n' ${text}`], { encoding: 'utf8' });
  return words
    .trim()
    .split('\n')
    .map((word) => fill[word] ?? word);
}

async function followAdvice(t: TestContext, page: Page) {
  const [program, ...words] = await commandOf(page);
  return start(t, program, ...words);
}

test('a click shoots: two tabs name the bone, and get the same flinch tick for tick', async (t) => {
  const { url } = await serve(t);
  const { client, step } = await spawnHero(t, { url, subscription: {} });
  const tabs = [await open(t, url), await open(t, url)];
  const records = [];
  for (const { page } of tabs) {
    await drawn(page);
    const poses = await page.evaluateHandle(() => {
      const heard: number[][] = [];
      sinew.on('pose', ({ tick, transforms }) => heard.push([...transforms, tick]));
      return heard;
    });
    records.push({ poses, labels: await recordLabels(page) });
  }
  const hit = new Promise((resolve) => client.on('event', resolve));
  await tabs[0].page.locator('canvas').click({ position: CHEST });
  await hit;
  await step(20);
  for (const { poses, labels } of records) {
    const { text, isHarmless } = await labels.next();
    assert.deepEqual([text, isHarmless], ['Chest', false]);
    await until('poses', () => poses.evaluate((it) => it.length >= 20));
  }

  const [ours, theirs] = await Promise.all(records.map(({ poses }) => poses.jsonValue()));
  assert.deepEqual(ours, theirs);
  const flinch = Math.max(
    ...ours.map((it) => degreesBetween(rotationOf(it, 'Chest'), [0, 0, 0, 1])),
  );
  t.diagnostic(`${ours.length} poses agree, and the chest turns ${flinch.toFixed(1)} degrees`);
  assert.ok(flinch > 15);
  for (const { close } of tabs) await close();
});

test('with lag, a held click hits what was pressed, and the label comes with the flinch', async (t) => {
  const { url } = await serve(t);
  const { client, step } = await spawnHero(t, { url, subscription: {} });
  const { page, close } = await open(t, url);
  const amber = () => countPixels(page, [255, 176, 32], 12);
  const hits: string[] = [];
  client.on('event', ({ kind }) => kind.case === 'hit' && hits.push(kind.value.bone));
  await drawn(page);
  const labels = await recordLabels(page);
  assert.equal(await amber(), 0);
  await labelled(page, 'Lag').fill('0.75');
  await step(60);
  await step(5, () => [3, 0, 0]);
  await until('the rewound hitboxes', async () => (await amber()) > 100);

  // By the release, the room has forgotten the time of the press, and the character has moved on.
  await page.mouse.move(CHEST.x, CHEST.y);
  await page.mouse.down();
  await step(90, () => [0.6, 0, 0]);
  await step(5, () => [3, 0, 0]);
  await page.waitForFunction(() => (sinew.characters.get(1)?.poses.draw()?.time ?? 0) > 2.6);
  await page.mouse.up();
  await until('the hit', () => hits.length);
  assert.deepEqual(hits, ['Chest']);

  await step(30);
  await page.waitForFunction(() => (sinew.characters.get(1)?.poses.draw()?.time ?? 0) > 3.1);
  await nextFrames(page);
  assert.equal(await labels.count(), 0);
  await step(30);
  assert.equal((await labels.next()).text, 'Chest');
  await close();
});

test('a character without hitboxes is offered some, and keeps its edits', async (t) => {
  const { url } = await serve(t);
  const { client, id, step, settle } = await spawnHero(t, { url }, { ...character, hitboxes: [] });
  await client.send(id, { set: { modifier: 'springs', field: 'influence', value: 0.5 } });
  await step();
  const { page, close } = await open(t, url);
  const struck = async (x: number, y: number) => {
    await step();
    return (await client.query({ origin: [x, y, 5], direction: [0, 0, -1] })).contacts.at(0)?.bone;
  };
  await page.getByText('Fit hitboxes').click();
  assert.equal(await until('a hitbox', () => struck(0, 1.65)), 'Head');
  await page.getByText('Remove them').click();
  await until('no hitbox', async () => !(await struck(0, 1.65)));
  await settle('springs', 'influence', (it) => it === 0.5);

  // No humanoid, and a bone whose axes are turned and scaled.
  const arm = { name: 'arm', rotation: [0, 0, -Math.SQRT1_2, Math.SQRT1_2], scale: [2, 2, 2] };
  const bones = [
    { ...arm, translation: [0, 3, 0] },
    { name: 'tip', parent: 'arm', translation: [0, 1, 0] },
  ];
  await client.define('crane', { rig: { bones } });
  const crane = await client.spawn('crane');
  let tick = 0;
  await page.getByRole('button', { name: 'crane' }).click();
  await page.getByRole('button', { name: 'crane', pressed: true }).waitFor();
  await page.getByText('Fit hitboxes').click();
  const bone = await until('a hitbox', async () => {
    await client.step([{ character: crane, tick: tick++ }]);
    return (await client.query({ origin: [1.9, 3, 5], direction: [0, 0, -1] })).contacts.at(0)
      ?.bone;
  });
  assert.equal(bone, 'arm');
  await close();
});

test('a phone frames latecomers and a crowd, keeps its hint, and pinches without dragging', async (t) => {
  const { url } = await serve(t);
  const { client, step, stack } = await spawnHero(t, { url, subscription: {} });
  const { page, close } = await open(t, url, '', undefined, PHONE);
  await page.getByRole('button', { name: 'Follow', pressed: true }).waitFor();
  await page.getByText('Tap a character to shoot it').waitFor();
  const scene = await until('the scene', () => page.locator('canvas').boundingBox());

  const places = [...Array(129).keys()].map((i) => [
    2 + 1.5 * (i % 13),
    0,
    -1.5 * Math.floor(i / 13),
  ]);
  const ids = await Promise.all(places.map(() => client.spawn('hero')));
  await client.step(
    ids.map((id, i) => ({ character: id, tick: 1, root: { translation: places[i] } })),
  );
  await page.waitForFunction(
    () => [...sinew.characters.values()].filter((it) => it.poses.newest?.root[0]).length === 129,
  );
  await page.getByRole('button', { name: 'Follow', pressed: false }).waitFor();
  await page.getByText('stage (130)').waitFor({ state: 'attached' });
  await nextFrames(page);
  // The floor is darker than this in each of its channels.
  const bright = (
    await Promise.all(
      [
        [255, 128, 128],
        [128, 255, 128],
        [128, 128, 255],
      ].map((it) => findPixels(page, it, 110)),
    )
  ).flat();
  for (const [x, , z] of [[0, 0, 0], places[12], places[117], places[128]]) {
    const at = await whereIs(page, client, [x, 1.2, z]);
    assert.ok(
      at.x > 0 && at.x < scene.width && at.y > 0 && at.y < scene.height,
      `${x}, ${z} is at ${at.x}, ${at.y}`,
    );
    const isNear = (pixel: Pixel) => Math.hypot(pixel.x - at.x, pixel.y - at.y) < 3;
    assert.ok(bright.some(isNear), `${x}, ${z} is drawn`);
  }

  // The first finger comes down on the hero, and both then spread.
  const other = page.locator('.cast button').nth(1);
  await other.dispatchEvent('click');
  const [before, events] = [await stack(), [] as unknown[]];
  client.on('event', (event) => events.push(event));
  const chest = await whereIs(page, client, [0, 1.2, 0]);
  const tools = await page.context().newCDPSession(page);
  const touch = (type: 'touchStart' | 'touchMove' | 'touchEnd', ...offsets: number[]) =>
    tools.send('Input.dispatchTouchEvent', {
      type,
      touchPoints: offsets.map((down, id) => ({ id, x: chest.x, y: chest.y + down })),
    });
  await touch('touchStart', 0);
  await touch('touchStart', 0, -30);
  await touch('touchMove', 25, -55);
  await touch('touchEnd');
  await nextFrames(page);
  assert.ok((await whereIs(page, client, [0, 1.2, 0])).x < chest.x - 30, 'the view has zoomed');
  await page.evaluate(() => sinew.describe());
  await step();
  assert.deepEqual([events, await stack()], [[], before]);
  assert.equal(await other.getAttribute('aria-pressed'), 'true');
  await close();
});

test("the cards' advice works, and the page waits out restarts of the demo and the server", async (t) => {
  const { url, child } = await serve(t);
  const room = "it's $HOME";
  const { page, close } = await open(
    t,
    url,
    `?room=${'x'.repeat(300)}`,
    /WebSocket connection to .* failed/,
  );
  await page.getByText('Show another room').click();
  await page.getByText('This server has no rooms yet').waitFor();
  const demo = await followAdvice(t, page);
  await page.getByRole('button', { name: 'Greeter' }).waitFor();

  // The page does not keep the room from ending, so the next run may have another clock.
  await stop(demo);
  await page.getByText('Waiting for the room “demo”').waitFor();
  const game = await spawnHero(t, { url, room: 'demo' });
  await page.getByRole('button', { name: 'hero 1' }).waitFor();
  await game.client.despawn(game.id);
  const other = await spawnHero(t, { url, room });
  await page.getByText(`Show the room “${room}”`).click();
  await labelled(page, 'springs').waitFor();

  for (const { client } of [game, other]) client.close();
  await stop(child);
  await page.getByText('Reconnecting…').waitFor();
  await serve(t, [], url);
  await page.getByText(`Waiting for the room “${room}”`).waitFor();
  await followAdvice(t, page);
  await page.getByRole('button', { name: 'Greeter' }).click();
  await labelled(page, 'reach influence').fill('0.5');
  const watcher = await join(t, { url, room });
  await until('the edit', async () => (await watcher.readValue(2, 'influence', 'reach')) === 0.5);
  await page.getByText(/^[1-9][\d.]* kB\/s$/).waitFor();
  await close();
});

test("in a cluster, the page follows a redirect to its room's node, or says what that lacks", async (t) => {
  const [owner, other] = (await cluster(t)).nodes;
  const { client, step } = await spawnHero(t, { url: owner.url, subscription: {} });
  const { page, close } = await open(
    t,
    other.url,
    '?room=stage',
    /WebSocket connection to .* failed/,
  );
  await drawn(page);
  const labels = await recordLabels(page);
  const hit = new Promise((resolve) => client.on('event', resolve));
  await page.locator('canvas').click({ position: CHEST });
  await hit;
  await step(2);
  assert.equal((await labels.next()).text, 'Chest');
  await close();

  // Only the second node's pages are allowed on both.
  await spawnHero(t, { url: other.url, room: 'far' });
  const stranger = await open(t, owner.url, '?room=far', /WebSocket connection to .* failed/);
  await stranger.page.getByText(`--allow-origin ${owner.url.replace('ws', 'http')}`).waitFor();
  await stranger.close();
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

test('over wss, a missing, expired or wrong token says what to do, and that works', async (t) => {
  const { options, mint } = keys(t);
  const [key, certificate] = ['key.pem', 'certificate.pem'].map((name) =>
    resolve(scratch(t), name),
  );
  const request = 'req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test';
  const names = ['-addext', 'subjectAltName=IP:127.0.0.1'];
  execFileSync('openssl', [...request.split(' '), ...names, '-keyout', key, '-out', certificate], {
    stdio: 'ignore',
  });
  const tls = ['--tls-key-file', key, '--tls-cert-file', certificate];
  const { url } = await serve(t, [...options, ...tls], 'wss://127.0.0.1:0');
  const { page, close } = await open(t, url, '?room=stage', undefined, { ignoreHTTPSErrors: true });
  const give = async (token: string) => {
    await labelled(page, 'Token').fill(token);
    await page.getByRole('button', { name: 'Join' }).click();
  };
  await page.getByText('This server needs a token').waitFor();

  const signed = [{ alg: 'HS256' }, { exp: 1000, room: 'stage', role: 'player' }]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  const signature = createHmac('sha256', readFileSync(options[1])).update(signed);
  await page.goto(`${page.url()}#token=${signed}.${signature.digest('base64url')}`);
  await page.getByText('Your token has expired').waitFor();
  assert.ok(!page.url().includes(signed));
  const advice = await commandOf(page, { FILE: options[1] });
  assert.deepEqual(advice.slice(-2), ['--role', 'player']);
  const token = runSinew(...advice.slice(1)).trim();

  await give(mint('other', 'viewer'));
  await page.getByText('is for room "other", not for room "stage"').waitFor();
  await give(token);
  await page.getByText('Waiting for the room “stage”').waitFor();
  const [program, ...words] = await commandOf(page, { TOKEN: mint('stage', 'authority') });
  await page.locator('input[type=file]').setInputFiles(write(t, 'avatar.vrm', makeTestAvatar()));
  await page.getByText('stage (1)').waitFor({ state: 'attached' });
  start(t, program, ...words, '--ca-file', certificate);
  await page.getByRole('button', { name: 'Greeter' }).waitFor();
  await close();
});

test("a player's shot is marked as harmless, and a viewer has no edit controls", async (t) => {
  const { options, mint } = keys(t);
  const { url } = await serve(t, options);
  await spawnHero(t, { url, token: mint('stage', 'authority') });
  const { page, close } = await open(t, url, `?room=other#token=${mint('stage', 'player')}`);
  await page.getByText("Show the token's room").click();
  await drawn(page);
  const labels = await recordLabels(page);
  await page.locator('canvas').click({ position: CHEST });
  const { text, isHarmless } = await labels.next();
  assert.deepEqual([text, isHarmless], ['would hit Chest', true]);

  await page.goto(`${page.url()}#token=${mint('stage', 'viewer')}`);
  await page.getByText('Live, as a viewer').waitFor();
  await labelled(page, 'Gizmos of springs').click();
  await until('the gizmos', async () => (await countPixels(page, [95, 212, 255], 12)) > 20);
  const editing = '.stack input, .stack .title:enabled, .grip, .cross, .adder, .actions, .handle';
  assert.equal(await page.locator(editing).count(), 0);
  await close();
});
