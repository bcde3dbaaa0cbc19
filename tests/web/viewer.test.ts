// The viewer in Chromium, against a real server.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { degreesBetween, join, keys, serve, start, stop, until } from './harness.js';
import { cluster } from './nodes.js';
import { countPixels, drawn, labelled, open, rotationOf, spawnHero } from './viewer-page.js';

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
