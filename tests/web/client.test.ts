// The SDK in Node, against a real server.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test, type TestContext } from 'node:test';
import {
  blueprintToFile,
  type CharacterFile,
  type Client,
  type ClientOptions,
  Clock,
  connect,
  type Pose,
  Role,
  Status,
  survey,
} from '../../client/web/src/index.js';
import {
  assertNear,
  assertSameBits,
  frameOf,
  join,
  keys,
  mannequin,
  serve,
  stop,
  until,
} from './harness.js';
import { relay } from './relay.js';

const { character, walk } = mannequin();

async function spawnHero(t: TestContext, options: ClientOptions) {
  const client = await join(t, { room: 'stage', ...options });
  await client.define('hero', character);
  const id = await client.spawn('hero', { metadata: { name: 'Hero' } });
  const play = (from: number, to?: number, precision?: number) =>
    Promise.all(
      walk.slice(from, to).map(async (line) => {
        const { poses } = await client.step([frameOf(id, character, line)], {
          view: { precision },
        });
        return poses[0];
      }),
    );
  return { client, id, play };
}

const assertAsRun = (t: TestContext, poses: Pose[], file: object = character) =>
  assertSameBits(t, poses, file, walk);

function statesOf(client: Client): string[] {
  const states: string[] = [];
  client.on('state', (state) => states.push(state));
  return states;
}

test('a watcher with a budget loses a hidden character, and meets it again as it is', async (t) => {
  const { url } = await serve(t);
  const { client, id, play } = await spawnHero(t, { url });
  const subscription = { budget: { bandwidth: 20000, follows: id } };
  const watcher = await join(t, { url, room: 'stage', role: Role.VIEWER, subscription });
  await watcher.setBudget({ position: [0, 0, 5] });
  await play(0, 20);
  await until('the last pose', () => watcher.characters.get(id)?.poses.newest?.tick === 19);

  await client.hide({ member: watcher.welcome?.member, characters: [id] });
  await assert.rejects(watcher.readPoses([id]), { status: Status.NOT_FOUND });
  assert.equal(watcher.characters.size, 0);
  await client.send(id, { tag: { value: 7 } }, { remove: { modifier: 'gaze' } });
  await client.hide({ member: watcher.welcome?.member });
  const met = await until('it to come back', () => watcher.characters.get(id));
  assert.deepEqual([met.tag, met.edits.map(({ kind }) => kind.case)], [7n, ['remove']]);
  await client.send(id, { layers: { bits: 6 } });
  await until('its new layers', () => met.layers === 6);
});

test('a streamed walk gives the bits of sinew run', async (t) => {
  const { play } = await spawnHero(t, await serve(t));
  assertAsRun(t, await play(0));
});

test('compact frames and poses give nearly that, in a fraction of the bytes', async (t) => {
  const { url } = await serve(t);
  const exact = await spawnHero(t, { url });
  const compact = await spawnHero(t, { url, room: 'other', framePrecision: 1e-4 });
  const wanted = await exact.play(0);
  (await compact.play(0, undefined, 1e-4)).forEach((pose, i) => {
    assertNear(pose.root, wanted[i].root, 1e-3);
    assertNear(pose.transforms, wanted[i].transforms, 0.02);
  });
  assert.ok(compact.client.traffic.sent < exact.client.traffic.sent / 4);
  assert.ok(compact.client.traffic.received < exact.client.traffic.received / 4);
});

test('a refusal names its field, and the compact stream goes on after it', async (t) => {
  const { play } = await spawnHero(t, { ...(await serve(t)), framePrecision: 1e-3 });
  await play(0, 5);
  await assert.rejects(play(2, 3), {
    name: 'SinewError',
    status: Status.INVALID,
    field: /time|tick/,
  });
  assert.equal((await play(5, 8)).at(-1)?.tick, 7);
});

test('a step that is too long for one message goes in parts, and so does its reply', async (t) => {
  const { client } = await spawnHero(t, await serve(t, ['--message-bytes', '64K']));
  const ids = await Promise.all(Array.from({ length: 200 }, () => client.spawn('hero')));
  const { poses } = await client.step(ids.map((id) => frameOf(id, character, walk[0])));
  assert.deepEqual(
    poses.map((pose) => pose.character),
    ids,
  );
});

test('a watcher hears of a spawn, its poses, a shot and the despawn', async (t) => {
  const { url } = await serve(t);
  const { client, id, play } = await spawnHero(t, { url });
  const watcher = await join(t, { url, room: 'stage', role: Role.VIEWER });
  const heard: string[] = [];
  watcher.on('spawn', ({ metadata }) => heard.push(new TextDecoder().decode(metadata)));
  watcher.on('event', ({ kind }) => heard.push(kind.case === 'hit' ? kind.value.bone : ''));
  watcher.on('despawn', () => heard.push('gone'));
  await watcher.subscribe({ view: { precision: 1e-4 } });
  const seen = watcher.characters.get(id)?.poses;

  const poses = await play(0, 10);
  const [x, y, z] = (await client.readBone(id, 'Head')).translation;
  const shot = { origin: [x, y + 2, z], direction: [0, -1, 0], strength: 20 };
  assert.equal((await client.shoot(shot)).contacts[0].hitbox, 'head');
  await client.despawn(id);
  await until('the despawn', () => heard.includes('gone'));
  assert.deepEqual(heard, ['{"name":"Hero"}', 'Head', 'gone']);
  assertNear(seen?.sample(poses[7].time)?.transforms ?? [], poses[7].transforms, 2e-3);
});

test('a blueprint with edits in it plays to the same bits as a file', async (t) => {
  const { client, id, play } = await spawnHero(t, await serve(t));
  await client.send(
    id,
    {
      set: {
        modifier: 'springs',
        field: 'chains.0.drag_curve',
        value: [
          [0, 1],
          [1, 0.3],
        ],
      },
    },
    { insert: { modifier: { breathing: {}, influence: 0.5 }, index: 0 } },
  );
  assertAsRun(t, await play(0, 60), blueprintToFile(await client.readBlueprint(id)));
});

test('clips play to the bits of sinew run, and come back in a blueprint', async (t) => {
  const waver = JSON.parse(readFileSync('tests/cli/samples/clip-1.json', 'utf8')) as CharacterFile;
  const motions = ['wave', 'again'].map((name) => ({ name, clips: [{ clip: 'wave' }] }));
  const again = { play: { modifier: 'body', motion: 'again', fade: 0.1 } };
  const stack = [{ name: 'body', animate: { motions } }];
  const file = { ...waver, stack, states: { restless: { enter: [again] } } };
  const client = await join(t, await serve(t));
  await client.define('waver', file);
  const id = await client.spawn('waver');
  const frames = Array.from({ length: 30 }, (_, tick) => ({
    tick,
    events: tick === 10 ? [{ enter: { state: 'restless' } }] : [],
  }));
  const poses = [];
  for (const frame of frames)
    poses.push(...(await client.step([{ character: id, ...frame }])).poses);
  assertSameBits(t, poses, file, frames);
  assertSameBits(t, poses, blueprintToFile(await client.readBlueprint(id)), frames);
  assert.equal(await client.readValue(id, 'motion', 'body'), 'again');
});

test('a cut connection loses and doubles nothing', async (t) => {
  const wire = await relay(t, (await serve(t)).url);
  const { client, play } = await spawnHero(t, wire);
  const states = statesOf(client);
  const first = await play(0, 40);
  wire.deafen();
  const unanswered = play(40, 80);
  const observer = await join(t, { url: wire.url, room: 'stage' });
  await until('the frames', async () => (await observer.readPoses([1]))[0].tick === 79);
  wire.cut();
  assertAsRun(t, [...first, ...(await unanswered), ...(await play(80, 120))]);
  assert.deepEqual(states, ['reconnecting', 'joined']);
});

test('a connection that falls silent is replaced', async (t) => {
  const wire = await relay(t, (await serve(t, ['--grace-seconds', '4'])).url);
  const { play } = await spawnHero(t, wire);
  wire.deafen();
  assertAsRun(t, await play(0, 10));
});

test('after a restart it joins afresh, and says so', async (t) => {
  const { url, child } = await serve(t);
  const { client, id } = await spawnHero(t, { url, clock: Clock.LIVE, subscription: {} });
  const loner = await join(t, { url, rejoins: false });
  let joins = 0;
  client.on('join', () => joins++);
  await stop(child, 'SIGKILL');
  await serve(t, [], url);
  await until('both to find out', () => joins === 1 && loner.state === 'closed');
  assert.equal(client.characters.size, 0);
  await assert.rejects(client.despawn(id), { status: Status.NOT_FOUND });
  await client.define('hero', character);
  await client.step([{ character: await client.spawn('hero') }]);
});

test('it resumes after an expiry only with a renewed token, or one from its function', async (t) => {
  const { options, mint } = keys(t);
  const wire = await relay(t, (await serve(t, options)).url);
  const brief = mint('stage', 'player', '--expires-in', '3');
  const expiry = Date.now() + 3000;
  const tokens = [brief, mint('stage', 'player')];
  const [stale, renewed, asking] = await Promise.all(
    [brief, brief, () => tokens.shift() ?? ''].map((token) =>
      join(t, { url: wire.url, token, rejoins: false }),
    ),
  );
  await assert.rejects(renewed.renewToken(mint('stage', 'viewer')), { status: Status.DENIED });
  await renewed.renewToken(mint('stage', 'player'));
  await until('the expiry', () => Date.now() > expiry);
  const states = [renewed, asking].map(statesOf);
  wire.cut();
  await until('all to try', () => stale.state === 'closed' && states.flat().length >= 4);
  assert.match(stale.cause?.message ?? '', /has expired/);
  await until('two to resume', () => renewed.state === 'joined' && asking.state === 'joined');
});

test('it is told why it is not let in', async (t) => {
  const { options, mint } = keys(t);
  const { url, child } = await serve(t, options);
  await assert.rejects(connect({ url }), { status: Status.DENIED, message: /token/ });
  await assert.rejects(connect({ url: 'tcp://127.0.0.1:7400' }), /must begin with ws:/);
  const token = () => mint('stage', 'player');
  assert.equal((await join(t, { url, token })).welcome?.role, Role.PLAYER);
  assert.deepEqual(
    (await survey({ url, token })).map(({ name }) => name),
    ['stage'],
  );
  await stop(child);
  await assert.rejects(connect({ url }), {
    status: Status.IO,
    message: /cannot connect.*ECONNREFUSED/,
  });
});
