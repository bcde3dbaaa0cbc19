// A session, by itself and in a room.
import assert from 'node:assert/strict';
import { test, type TestContext } from 'node:test';
import {
  Clock,
  type Pose,
  Role,
  Session,
  type SessionAvatar,
  type SessionInput,
  type SessionOptions,
  Status,
  STRIDE,
} from '../../client/web/src/index.js';
import { assertSameBits, frameOf, join, mannequin, serve, until } from './harness.js';

const { character, walk } = mannequin();
/** The walk's bones and roots alone. */
const lines = walk.slice(0, 90).map(({ root, bones }, tick) => ({ tick, root, bones }));
const inputs = lines.map((line) => frameOf(0, character, line) as Required<SessionInput>);

function open(t: TestContext, options?: SessionOptions): Session {
  const session = new Session(options);
  t.after(() => session.close());
  return session;
}

/** What it draws, laid over its input. */
function wholePose(avatar: SessionAvatar, input: ArrayLike<number>): Pose {
  const pose = avatar.draw();
  assert.ok(pose);
  const transforms = Float32Array.from(input);
  Array.from(pose.bones ?? []).forEach((bone, i) => {
    transforms.set(pose.transforms.subarray(i * STRIDE, (i + 1) * STRIDE), bone * STRIDE);
  });
  return { ...pose, transforms };
}

test('without a server, it gives the bits of sinew run, and judges a shot', async (t) => {
  const session = open(t);
  session.define('hero', character);
  const hero = session.spawn('hero');
  const poses = inputs.map((input, tick) => {
    hero.setInput(input);
    session.update(tick / 60);
    return wholePose(hero, input.transforms);
  });
  assertSameBits(t, poses, character, lines);

  const heard: unknown[] = [];
  session.on('event', ({ kind }, id) => heard.push(kind.case, id));
  const [x, , z] = poses[89].root;
  const shot = session.shoot({ origin: [x, 5, z], direction: [0, -1, 0], strength: 20 });
  session.update(89 / 60);
  assert.equal((await shot).contacts[0].bone, 'Head');
  assert.deepEqual(heard, ['hit', hero.character]);
});

test('bad input is refused by name, and nothing works once it is gone', (t) => {
  const session = open(t);
  session.define('hero', character);
  assert.throws(() => session.spawn('villain'), { status: Status.NOT_FOUND });
  assert.throws(() => session.define('odd', { ...character, stack: [{ nope: {} }] }), /nope/);
  assert.throws(() => new Session({ url: 'tcp://127.0.0.1:1' }), /ws:\/\/ or wss:\/\//);
  const [hero, twin] = [session.spawn('hero'), session.spawn('hero')];
  assert.throws(() => hero.setInput({ transforms: new Float32Array(STRIDE) }), /31 bones, not 1/);
  assert.throws(() => hero.send({ hit: { direction: [0, 0, 1], strength: NaN } }), {
    field: 'strength',
  });
  assert.throws(() => hero.set('nothing', 1), /nothing/);
  hero.destroy();
  assert.throws(() => hero.draw(), /was destroyed/);
  session.close();
  assert.throws(() => twin.draw(), /was closed/);
});

test("in a room it predicts the room's very state, through a hit, and is watched", async (t) => {
  const { url } = await serve(t);
  const host = await join(t, { url, room: 'stage', clock: Clock.LIVE });
  const player = open(t, { url, room: 'stage', role: Role.PLAYER, addedLag: 0.03 });
  const watcher = open(t, { url, room: 'stage', role: Role.VIEWER });
  let watched: SessionAvatar | undefined;
  watcher.on('spawn', (id) => (watched = watcher.attach(id)));
  player.define('hero', character);
  const hero = player.spawn('hero');
  let frame = 0;
  const playUntil = (what: string, isDone: () => unknown) =>
    until(what, () => {
      hero.setInput({ transforms: inputs[frame++ % inputs.length].transforms });
      player.update();
      watcher.update();
      return isDone();
    });

  await playUntil('frames to be confirmed', () => player.counts.frames > 10);
  const before = player.counts;
  await host.send(hero.character, { hit: { direction: [0, 0, -1], bone: 'Head' } });
  await playUntil('more of them', () => player.counts.frames > before.frames + 20);
  assert.ok(player.counts.replayedSteps > before.replayedSteps);
  assert.equal(player.counts.mismatches, 0);
  await playUntil('a watched pose', () => watched?.draw()?.bones?.length === 31);
  assert.deepEqual([hero.isOwn, watched?.isOwn], [true, false]);
});
