// The benchmark's half in the browser. Poses are recorded from a server, and then fed to a client
// through a socket that is no socket, so that all of the SDK's work on a message is counted.
import { type VRM, VRMLoaderPlugin } from '@pixiv/three-vrm';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { Client, connect, type View } from '../../client/web/src/index.js';
import { Avatar } from '../../client/web/src/three/index.js';

const TICKS = 3000;
const ROUNDS = 15;

export interface Timings {
  bones: number;
  joints: number;
  /** Microseconds a tick. */
  springs: number;
  updating: number;
  receiving: Record<string, { micros: number; size: number }>;
}

interface Recording {
  opening: ArrayBuffer[];
  poses: ArrayBuffer[];
}

/** Hops and spins, and swings every bone of the body a little, fingers too. */
function animate({ scene, humanoid }: VRM, tick: number): void {
  scene.position.set(0.4 * Math.sin(tick / 15), 0.2 * Math.abs(Math.sin(tick / 8)), 0);
  scene.rotation.y = tick / 20;
  Object.values(humanoid.normalizedHumanBones).forEach(({ node }, i) => {
    node.rotation.set(0.3 * Math.sin(tick / 11 + i), 0, 0.2 * Math.sin(tick / 17 + i));
  });
}

async function record(url: string, vrm: VRM, avatar: Avatar, view: View): Promise<Recording> {
  const messages: ArrayBuffer[] = [];
  const poses: ArrayBuffer[] = [];
  const socket = (address: string) => {
    const tapped = new WebSocket(address);
    tapped.addEventListener('message', ({ data }: MessageEvent<ArrayBuffer>) =>
      messages.push(data),
    );
    return tapped;
  };
  const room = String(Math.random());
  const owner = await connect({ url, room });
  await owner.define('avatar', avatar.character);
  const watcher = await connect({ url, room, socket, subscription: { view } });
  watcher.on('pose', () => poses.push(messages[messages.length - 1]));
  const id = await owner.spawn('avatar');
  for (let tick = 0; tick < TICKS; tick++) {
    animate(vrm, tick);
    await owner.step([avatar.frame(id, tick / 60)], { view: { noBones: true } });
  }
  await watcher.describe();
  for (const client of [watcher, owner]) client.close();
  return { opening: messages.slice(0, messages.indexOf(poses[0])), poses };
}

async function timeReceiving({ opening, poses }: Recording, avatar: Avatar): Promise<number> {
  const socket = { send: () => undefined, close: () => undefined } as unknown as WebSocket;
  const client = new Client({ socket: () => socket, subscription: {} });
  let applied = 0;
  client.on('pose', (pose) => {
    avatar.apply(pose);
    applied++;
  });
  await new Promise((resolve) => setTimeout(resolve));
  const feed = (data: ArrayBuffer) => {
    socket.onmessage?.({ data } as MessageEvent);
  };
  opening.forEach(feed);
  const start = performance.now();
  poses.forEach(feed);
  const elapsed = performance.now() - start;
  client.close();
  if (applied < TICKS) throw new Error(`only ${applied} poses were applied`);
  return (1000 * elapsed) / applied;
}

function timeAnimating(vrm: VRM, simulate?: () => void): number {
  const start = performance.now();
  for (let tick = 0; tick < TICKS; tick++) {
    animate(vrm, tick);
    simulate?.();
  }
  return (1000 * (performance.now() - start)) / TICKS;
}

export async function measure(url: string, base64: string): Promise<Timings> {
  const { buffer } = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const loader = new GLTFLoader().register((parser) => new VRMLoaderPlugin(parser));
  const load = async () => (await loader.parseAsync(buffer, '')).userData.vrm as VRM;
  const [simulated, streamed] = [await load(), await load()];
  const avatar = new Avatar(streamed);
  const compact = await record(url, streamed, avatar, { precision: 0.001 });
  const exact = await record(url, streamed, avatar, {});
  const pose = () => simulated.humanoid.update();
  const swing = () => {
    pose();
    simulated.springBoneManager?.update(1 / 60);
  };
  const trials = [
    ...[undefined, pose, swing, () => simulated.update(1 / 60)].map(
      (work) => () => timeAnimating(simulated, work),
    ),
    ...[compact, exact].map((recording) => () => timeReceiving(recording, avatar)),
  ];
  const bests = trials.map(() => Infinity);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [i, trial] of trials.entries()) bests[i] = Math.min(bests[i], await trial());
  }
  const [animating, posing, swinging, updating, ...receiving] = bests;
  const size = ({ poses }: Recording) =>
    poses.reduce((sum, it) => sum + it.byteLength, 0) / poses.length;
  return {
    bones: avatar.bones.length,
    joints: simulated.springBoneManager?.joints.size ?? 0,
    springs: swinging - posing,
    updating: updating - animating,
    receiving: {
      compact: { micros: receiving[0], size: size(compact) },
      exact: { micros: receiving[1], size: size(exact) },
    },
  };
}
