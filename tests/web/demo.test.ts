// What the sinew command gives the viewer to show.
import assert from 'node:assert/strict';
import { test, type TestContext } from 'node:test';
import { ROTATION, Role, STRIDE } from '../../client/web/src/index.js';
import { makeTestAvatar } from './test-avatar.js';
import { degreesBetween, join, serve, start, until, write } from './harness.js';

/** The first character of the room that the command makes. */
async function watch(t: TestContext, ...words: string[]) {
  const { url } = await serve(t);
  start(t, 'sinew', ...words, '--live', '--server', url, '--room', 'stage');
  const client = await join(t, {
    url,
    room: 'stage',
    role: Role.VIEWER,
    waits: true,
    subscription: {},
  });
  const character = await until('a character', () => client.characters.get(1));
  return { character, metadata: new TextDecoder().decode(character.metadata) };
}

test("the demo makes the user's avatar dance, with hitboxes and a flinch", async (t) => {
  const avatar = write(t, 'avatar.vrm', makeTestAvatar());
  const { character, metadata } = await watch(t, 'demo', '--avatar', avatar, '--model', 'it.vrm');
  const { rig, profile, poses } = character;
  assert.deepEqual(JSON.parse(metadata), { name: 'avatar.vrm', model: 'it.vrm' });
  assert.deepEqual(
    profile.stack.map(({ type }) => type),
    ['retarget', 'node_constraint', 'hit_reaction', 'spring_chain'],
  );
  assert.equal(profile.hitboxes.length, 17);
  const at = rig.bones.findIndex(({ name }) => name === 'leftUpperArm') * STRIDE + ROTATION;
  const arm = () => poses.newest?.transforms.slice(at, at + 4);
  const first = await until('a pose', arm);
  await until('the arm to move', () => degreesBetween(first, arm() ?? first) > 20);
});

test('sinew run passes its metadata on', async (t) => {
  const [avatar, frames] = [
    write(t, 'avatar.vrm', makeTestAvatar()),
    write(t, 'f.jsonl', '{"time": 0}\n{"time": 1}'),
  ];
  const { metadata } = await watch(
    t,
    'run',
    avatar,
    '--frames',
    frames,
    '--loop',
    '--metadata',
    'Åda',
  );
  assert.equal(metadata, 'Åda');
});
