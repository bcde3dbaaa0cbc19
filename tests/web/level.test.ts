// The level in the SDK and in the viewer, against a real server.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { type PieceFile, Role, Status } from '../../client/web/src/index.js';
import { launch } from './browser.js';
import { assertNear, join, mannequin, PATIENCE, serve, sinew, until, write } from './harness.js';

const door: PieceFile = { name: 'door', box: { size: [3, 4, 0.1] }, translation: [9, 1, 2] };
const ramp = {
  vertices: [
    [0, 0, 0],
    [1, 0, 0],
    [0, 1, 1],
  ],
  triangles: [[0, 1, 2]],
};

test('a mesh that is longer than a message is put, watched and shot', async (t) => {
  const { url } = await serve(t, ['--message-bytes', '4096']);
  const vertices = Float32Array.from(
    { length: 6000 },
    (_, i) => [Math.floor(i / 6), 0, Math.floor(i / 3) % 2][i % 3],
  );
  const triangles = Uint32Array.from({ length: 3 * 1998 }, (_, i) => Math.floor(i / 3) + (i % 3));
  const game = await join(t, { url, room: 'map' });
  await game.putPieces([{ name: 'strip', mesh: { vertices, triangles }, layers: 2 }]);
  const { contacts } = await game.query({ origin: [900.2, 5, 0.1], direction: [0, -1, 0] });
  assert.deepEqual([contacts[0].piece, contacts[0].triangle], ['strip', 1800]);

  const watcher = await join(t, { url, room: 'map', role: Role.VIEWER, subscription: {} });
  const strip = await until('the strip', () => watcher.level.get('strip'));
  assert.deepEqual([strip.layers, strip.mesh], [2, { vertices, triangles }]);
  await assert.rejects(watcher.dropPiece('strip'), { status: Status.DENIED });
  await game.dropPiece('strip');
  await until('it has gone', () => watcher.level.size === 0);
});

test('a level is defined as a file has it, and as sinew import writes it', async (t) => {
  const client = await join(t, { ...(await serve(t)), subscription: {} });
  const file = { rig: { bones: [{ name: 'root' }] }, level: [door, { name: 'ramp', mesh: ramp }] };
  await client.define('post', file);
  assert.deepEqual(client.level.get('door')?.box, [3, 4, Math.fround(0.1)]);
  const encode = (numbers: ArrayBufferLike) => Buffer.from(numbers).toString('base64');
  const mesh = {
    vertices: encode(new Float32Array(ramp.vertices.flat()).buffer),
    triangles: encode(new Uint32Array([0, 1, 2]).buffer),
  };
  const level = [{ name: 'twin', mesh }];
  assert.match(
    sinew('inspect', write(t, 'it.json', JSON.stringify({ ...file, level }))),
    /twin: 1/,
  );
  await client.putPieces(level);
  assert.deepEqual(client.level.get('twin')?.mesh, client.level.get('ramp')?.mesh);
  for (const triangles of [[[0, 1, -1]], [[0, 1, 3]], [[0, 1]]]) {
    await assert.rejects(client.putPieces([{ name: 'bad', mesh: { ...ramp, triangles } }]), {
      field: /^level\.bad\.mesh\.triangles/,
    });
  }
  await assert.rejects(client.putPieces([{ ...door, layers: 0 }]), { field: 'level.door.layers' });
});

test('a watcher draws a moving piece where a rewound shot finds it', async (t) => {
  const client = await join(t, { ...(await serve(t)), subscription: {} });
  await client.define('post', { rig: { bones: [{ name: 'root' }] }, level: [door] });
  const character = await client.spawn('post');
  for (const tick of [0, 20, 24, 28]) {
    const place = { piece: 'door', translation: [0, 1, tick] };
    await client.step([{ character, tick, events: [{ place }] }]);
  }
  await client.place([{ piece: 'door', translation: [0, 1, 50], teleport: true }]);
  await client.step([{ character, tick: 32 }]);
  for (const tick of [10, 21.5, 27, 28.5, 30]) {
    const ray = { origin: [0, 1, 100], direction: [0, 0, -1], time: tick / 60 };
    const [x, y, z] = (await client.query(ray)).contacts[0].point;
    assertNear(
      client.level.get('door')?.sample(ray.time) ?? [],
      [x, y, z - 0.05, 0, 0, 0, 1],
      1e-4,
    );
  }
});

test('the viewer draws the level, and names the piece that stops a shot', async (t) => {
  const { url } = await serve(t);
  const game = await join(t, { url, room: 'stage' });
  await game.define('hero', { ...mannequin().character, level: [door] });
  const character = await game.spawn('hero');
  for (const tick of [0, 1]) await game.step([{ character, tick }]);
  const browser = await launch();
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 780, height: 440 } });
  page.setDefaultTimeout(PATIENCE);
  const errors: string[] = [];
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  await page.goto(url.replace('ws', 'http'));
  await page.getByRole('button', { name: 'Follow', pressed: true }).waitFor();
  const countDrawn = () =>
    page.evaluate(async () => {
      await new Promise(requestAnimationFrame);
      const canvas = document.getElementsByTagName('canvas')[0];
      const brush = new OffscreenCanvas(canvas.width, 20).getContext('2d');
      brush?.drawImage(canvas, 0, 0);
      const data = brush?.getImageData(0, 0, canvas.width, 20).data ?? [];
      return Array.from(data).filter((part, i) => i % 4 === 3 && part > 0).length;
    });
  assert.equal(await countDrawn(), 0);
  await game.place([{ piece: 'door', translation: [0, 1, 2] }], 0);
  await until('the door is at the top of the picture', async () => (await countDrawn()) > 2000);

  await game.shoot({ origin: [0, 1, 9], direction: [0, 0, -1] });
  await page.locator('.hit-label span', { hasText: 'door' }).waitFor();
  await page.locator('.hit-label').waitFor({ state: 'detached' });
  await page.locator('canvas').click();
  await page.locator('.hit-label span', { hasText: 'door' }).waitFor();

  await game.step([{ character, tick: 2, root: { translation: [0, 8, 0] } }]);
  await until(
    'the view has followed the hero up, above the door',
    async () => !(await countDrawn()),
  );
  assert.deepEqual(errors, []);
});
