// Models in the viewer: those that the server serves, and those dropped on the page.
import assert from 'node:assert/strict';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { Avatar } from '../../client/web/src/three/index.js';
import { join, serve, until, write } from './harness.js';
import { loadModel, makeTestAvatar } from './test-avatar.js';
import { countPixels, labelled, open, showsDoll, spawnHero } from './viewer-page.js';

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
