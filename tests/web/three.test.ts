// The three.js adapter, against `sinew import` and a real server.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { test, type TestContext } from 'node:test';
import type { VRM } from '@pixiv/three-vrm';
import { Group, type Object3D, Vector3 } from 'three';
import {
  type CharacterFile,
  importCharacter,
  type Pose,
  restPose,
  rigFromFile,
  STRIDE,
} from '../../client/web/src/index.js';
import { Avatar } from '../../client/web/src/three/index.js';
import { BONE_NAMES, loadModel, makeTestAvatar } from './test-avatar.js';
import {
  assertNear,
  degreesBetween,
  join,
  run,
  SAMPLE_DATA,
  serve,
  sinew,
  write,
} from './harness.js';

async function load(bytes: Buffer) {
  const gltf = await loadModel(bytes);
  return { gltf, vrm: gltf.userData.vrm as VRM };
}

const about = (axis: number, angle: number) =>
  [0, 1, 2].map((i) => (i === axis ? Math.sin(angle / 2) : 0)).concat(Math.cos(angle / 2));

/** Hops to and fro while it spins, nods and turns a hand. */
function hops({ rig }: CharacterFile): object[] {
  const { Head, LeftHand } = rig.humanoid ?? {};
  return Array.from({ length: 180 }, (_, tick) => ({
    tick,
    root: {
      translation: [0.4 * Math.sin(tick / 15), 0.2 * Math.abs(Math.sin(tick / 8)), 0],
      rotation: about(1, tick / 20),
    },
    bones: Head && {
      [Head]: { rotation: about(0, 0.6 * Math.sin(tick / 10)) },
      [LeftHand]: { rotation: about(0, Math.sin(tick / 12)) },
    },
  }));
}

async function assertMovesAsImported(t: TestContext, path: string): Promise<void> {
  const imported = JSON.parse(sinew('import', path)) as CharacterFile;
  assert.deepEqual(new Avatar((await load(readFileSync(path))).gltf).character, imported);

  // Without its file, it has to be described to the importer.
  const { vrm } = await load(readFileSync(path));
  const { character } = new Avatar(vrm);
  assert.deepEqual(character.rig.humanoid, imported.rig.humanoid);

  const frames = hops(imported);
  const ours = run(t, character, frames);
  const widestGap = (other: object) =>
    Math.max(
      ...run(t, other, frames).flatMap(({ bones }, i) =>
        Object.keys(bones).map((it) =>
          degreesBetween(bones[it].rotation, ours[i].bones[it].rotation),
        ),
      ),
    );
  const [gap, swing] = [widestGap(imported), widestGap({ ...imported, stack: [] })];
  t.diagnostic(`swings by ${swing.toFixed(1)} degrees, within ${gap.toFixed(5)} of the import`);
  assert.ok(swing > 10 && gap < 0.01);
}

test("a VRM 1.0's springs, colliders and constraints move as they do once imported", (t) =>
  assertMovesAsImported(t, write(t, 'avatar.vrm', makeTestAvatar())));

test('so do the springs and colliders of a VRM 0.x', (t) =>
  assertMovesAsImported(t, write(t, 'avatar.vrm', makeTestAvatar('vrm0'))));

/** Gives the names of the model's bones. */
async function assertBonesAsImported(path: string): Promise<string[]> {
  const namesOf = ({ rig }: CharacterFile) => rigFromFile('', rig).bones.map(({ name }) => name);
  const ours = namesOf(new Avatar((await load(readFileSync(path))).gltf).character);
  assert.deepEqual(ours, namesOf(JSON.parse(sinew('import', path)) as CharacterFile));
  return ours;
}

test('a plain GLB has the bones that it is imported with', async (t) => {
  const names = await assertBonesAsImported(write(t, 'avatar.glb', makeTestAvatar('glb')));
  assert.deepEqual(names.sort(), [...BONE_NAMES].sort());
});

if (SAMPLE_DATA) {
  for (const name of [
    'Godette_vrm_v4',
    'springbone_collider_capsule',
    'springbone_collider_sphere',
  ]) {
    test(`${name}.vrm moves as it does once imported`, (t) =>
      assertMovesAsImported(t, resolve(SAMPLE_DATA, 'vrm', `${name}.vrm`)));
  }
  for (const name of ['Fox', 'Knight', 'RiggedFigure']) {
    test(`${name}.glb has the bones that it is imported with`, async () => {
      await assertBonesAsImported(resolve(SAMPLE_DATA, 'gltf', `${name}.glb`));
    });
  }
}

function placeOf(avatar: Avatar, name: string): number[] {
  const bone = avatar.bones[avatar.character.rig.bones.findIndex((it) => it.name === name)];
  return (bone as Object3D).getWorldPosition(new Vector3()).toArray();
}

test('a pose survives vrm.update(), and never comes back in a frame', async (t) => {
  const client = await join(t, await serve(t));
  const [shown, untouched] = [await load(makeTestAvatar()), await load(makeTestAvatar())];
  const [avatar, twin] = [new Avatar(shown.gltf), new Avatar(untouched.gltf)];
  avatar.character.stack.unshift(
    { modify_bone: { bone: 'root', position: [0.2, 0, 0], position_mode: 'add' } },
    { look_at: { bone: 'Head', target: [3, 1.5, 1] } },
  );
  await client.define('avatar', avatar.character);
  const id = await client.spawn('avatar');

  for (let tick = 0; tick < 30; tick++) {
    for (const { vrm } of [shown, untouched]) {
      vrm.scene.position.z = tick / 30;
      vrm.humanoid.getNormalizedBoneNode('spine')?.rotateZ(0.02);
    }
    const frame = avatar.frame(id, tick / 60);
    assert.deepEqual(frame, twin.frame(id, tick / 60));
    avatar.apply((await client.step([frame])).poses[0]);
    shown.vrm.update(1 / 60);
    shown.vrm.scene.updateMatrixWorld();
    assertNear(
      placeOf(avatar, 'plait.4'),
      (await client.readBone(id, 'plait.4')).translation,
      1e-5,
    );
  }
  assert.ok(placeOf(twin, 'head')[0] < -0.1, 'the animation reaches the frames');
});

test("a watcher's model is posed by name and placed in the world, under any parent", async () => {
  const { gltf } = await load(makeTestAvatar());
  const rig = rigFromFile('other', {
    bones: [{ name: 'wing' }, { name: 'hips', translation: [0, 2, 0] }],
  });
  const avatar = new Avatar(gltf, { rig });
  new Group().translateX(5).rotateY(1).add(gltf.scene);
  const root = [1, 0, 3, 0, 0, 0, 1, 2, 2, 2];
  const pose: Pose = {
    character: 1,
    tick: 0,
    time: 0,
    jumpTick: 0,
    root,
    transforms: restPose(rig),
  };
  avatar.apply(pose);
  avatar.place(pose);
  assertNear(avatar.bones[1]?.getWorldPosition(new Vector3()).toArray() ?? [], [1, 4, 3], 1e-9);
  assert.throws(
    () => avatar.apply({ ...pose, transforms: new Float32Array(STRIDE) }),
    /has 1 bones/,
  );
});

test('a model is fitted to a rig that is in another unit, both ways', async () => {
  const bytes = makeTestAvatar('glb');
  const { character } = importCharacter('it', new Map([['it', bytes]]), { unit: 0.01 });
  const rig = rigFromFile('small', character.rig);
  const avatar = new Avatar((await load(bytes)).gltf.scene, { rig });
  const root = [1, 0, 0, 0, 0, 0, 1, 1, 1, 1];
  const pose = { character: 1, tick: 0, time: 0, jumpTick: 0, root, transforms: restPose(rig) };
  avatar.apply(pose);
  avatar.place(pose);
  const head = avatar.bones[BONE_NAMES.indexOf('head')];
  assertNear(head?.getWorldPosition(new Vector3()).toArray() ?? [], [1, 0.015, 0], 1e-7);
  const frame = avatar.frame(1);
  assertNear([...frame.root, ...frame.transforms], [...root, ...pose.transforms], 1e-7);
});

test('a rig of which the model has no bone is refused', async () => {
  const { gltf } = await load(makeTestAvatar());
  const rig = rigFromFile('bird', { bones: [{ name: 'wing' }] });
  assert.throws(() => new Avatar(gltf, { rig }), /none of its bones, such as "wing"/);
});

test('three-vrm swings the springs again once they are released', async () => {
  const { vrm } = await load(makeTestAvatar());
  const avatar = new Avatar(vrm);
  const droop = () => {
    const [, before] = placeOf(avatar, 'plait.2');
    for (let i = 0; i < 30; i++) vrm.update(1 / 60);
    return Math.abs(before - placeOf(avatar, 'plait.2')[1]);
  };
  assert.equal(droop(), 0);
  avatar.release();
  assert.ok(droop() > 0.001);
});
