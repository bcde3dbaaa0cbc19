import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Playhead, type Pose, PoseBuffer } from '../../client/web/src/index.js';
import { assertNear } from './harness.js';

/** At x = time, with one bone that turns about y at a radian a second. */
function poseAt(time: number, jumpTick = 0, sign = 1): Pose {
  const turn = [0, sign * Math.sin(time / 2), 0, sign * Math.cos(time / 2)];
  const transforms = Float32Array.of(0, 0, 0, ...turn, 1, 1, 1);
  return {
    character: 1,
    tick: 0,
    time,
    jumpTick,
    root: [time, 0, 0, 0, 0, 0, 1, 1, 1, 1],
    transforms,
  };
}

test('poses that come out of order are blended evenly, and the short way round', () => {
  const buffer = new PoseBuffer();
  buffer.push(poseAt(1, 0, -1));
  buffer.push(poseAt(0));
  assertNear(buffer.sample(0.25)?.transforms ?? [], poseAt(0.25).transforms, 1e-6);
  assert.equal(buffer.sample(0.25)?.root[0], 0.25);
});

test('a bad option is refused by its name', () => {
  assert.throws(() => new Playhead({ minDelay: 2 }), { field: 'minDelay' });
  assert.throws(() => new PoseBuffer(undefined, { maxHold: -1 }), { field: 'maxHold' });
  assert.throws(() => new PoseBuffer(undefined, { capacity: 4.5 }), { field: 'capacity' });
});

test('a full buffer gives back its oldest pose, and one that another has replaced', () => {
  const buffer = new PoseBuffer(undefined, { capacity: 4 });
  const poses = [0, 1, 3, 2, 3, 4, -1].map((time) => poseAt(time));
  const dropped = poses.map((pose) => poses.indexOf(buffer.push(pose) ?? poseAt(9)));
  assert.deepEqual(dropped, [-1, -1, -1, -1, 2, 0, 6]);
  assert.equal(buffer.newest, poses[5]);
});

test('it neither blends across a teleport nor guesses past the newest pose', () => {
  const buffer = new PoseBuffer();
  buffer.push(poseAt(0));
  buffer.push(poseAt(0.5, 30));
  const shown = [-1, 0.4, 0.9, 2].map((time) => buffer.sample(time)?.root[0]);
  assert.deepEqual(shown, [undefined, 0, 0.5, undefined]);
});

test('the playhead runs steadily behind poses that come with jitter', () => {
  const playhead = new Playhead();
  const buffer = new PoseBuffer(playhead);
  const arrivalOf = (index: number) => 100 + index / 20 + 0.04 * ((index * 0.618) % 1);
  let [next, before] = [0, 0];
  for (let frame = 0; frame < 1200; frame++) {
    const now = 100 + frame / 60;
    for (; arrivalOf(next) <= now; next++) buffer.push(poseAt(next / 20), arrivalOf(next));
    const time = playhead.advance(now);
    if (frame > 300) {
      assertNear([60 * (time - before)], [1], 0.101);
      assertNear([buffer.sample(time)?.root[0] ?? NaN], [time], 1e-9);
    }
    before = time;
  }
  assert.ok(playhead.delay > 0.05 && playhead.delay < 0.15);
});

test('a rare character is drawn smoothly, and delays only itself', () => {
  const playhead = new Playhead();
  const streams = [60, 4].map((rate) => ({
    rate,
    buffer: new PoseBuffer(playhead),
    next: 0,
    at: 0,
  }));
  for (let frame = 0; frame < 1200; frame++) {
    const now = 100 + frame / 60;
    for (const it of streams) {
      for (; it.next / it.rate <= now - 100; it.next++)
        it.buffer.push(poseAt(it.next / it.rate), now);
      const { time = NaN, root = [] } = it.buffer.draw(now) ?? {};
      if (frame > 300) assertNear([60 * (time - it.at), root[0]], [1, time], 0.201);
      it.at = time;
    }
  }
  assert.ok(streams[0].buffer.delay < 0.05 && streams[1].buffer.delay > 0.25);
});
