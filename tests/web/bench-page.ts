// The benchmark's half in the browser. Poses are recorded from a server, and then fed to a client
// through a socket that is no socket, so that all of the SDK's work on a message is counted.
import { type VRM, VRMLoaderPlugin } from '@pixiv/three-vrm';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import {
  Client,
  CompactEncoder,
  CompactTable,
  connect,
  type Pose,
  rigFromFile,
  Session,
  type View,
} from '../../client/web/src/index.js';
import { Avatar } from '../../client/web/src/three/index.js';

const TICKS = 3000;
const ROUNDS = 8;
/** As in the springs scene. */
const CROWD = 100;
const CROWD_TICKS = 120;

export interface Timings {
  bones: number;
  joints: number;
  /** Microseconds a tick. */
  springs: number;
  updating: number;
  receiving: Record<string, { micros: number; size: number }>;
  encoding: number;
  /** The springs of each of a crowd, in three-vrm; and each one's whole tick in a session. */
  crowd: { threeVrm: number; session: number };
  /** One character's whole tick. */
  session: number;
}

type Frame = ReturnType<Avatar['frame']>;

interface Recording {
  /** What was sent, and what came of it. */
  frames: Frame[];
  results: Pose[];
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
  const [frames, results]: [Frame[], Pose[]] = [[], []];
  for (let tick = 0; tick < TICKS; tick++) {
    animate(vrm, tick);
    frames.push(avatar.frame(id, tick / 60));
    results.push(...(await owner.step([frames[tick]])).poses);
  }
  await watcher.describe();
  for (const client of [watcher, owner]) client.close();
  return { frames, results, opening: messages.slice(0, messages.indexOf(poses[0])), poses };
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

/** Microseconds for each of so many things in a tick. */
function time(ticks: number, count: number, work: (tick: number) => void): number {
  const start = performance.now();
  for (let tick = 0; tick < ticks; tick++) work(tick);
  return (1000 * (performance.now() - start)) / (ticks * count);
}

function timeAnimating(vrms: VRM[], simulate?: (vrm: VRM) => void): number {
  return time(vrms.length > 1 ? CROWD_TICKS : TICKS, vrms.length, (tick) => {
    vrms.forEach((vrm, i) => {
      animate(vrm, tick + i);
      simulate?.(vrm);
    });
  });
}

/** A frame in and a pose out, for each character. */
function timeSession(avatar: Avatar, frames: Frame[], count: number): number {
  const session = new Session();
  session.define('avatar', avatar.character);
  const avatars = Array.from({ length: count }, () => session.spawn('avatar'));
  const micros = time(count > 1 ? CROWD_TICKS : TICKS, count, (tick) => {
    avatars.forEach((it, i) => it.setInput(frames[tick + i]));
    session.update(tick / 60);
    for (const it of avatars) if (!it.draw()) throw new Error('a character has no pose');
  });
  session.close();
  return micros;
}

/** Of whole poses, with their springs swinging. */
function timeEncoding(table: CompactTable, poses: Pose[]): number {
  const encoder = new CompactEncoder(table);
  return time(TICKS, 1, (tick) => {
    encoder.push(poses[tick]);
    encoder.write();
  });
}

export async function measure(url: string, base64: string): Promise<Timings> {
  const { buffer } = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const loader = new GLTFLoader().register((parser) => new VRMLoaderPlugin(parser));
  const load = async () => (await loader.parseAsync(buffer, '')).userData.vrm as VRM;
  const [simulated, gltf] = [await load(), await loader.parseAsync(buffer, '')];
  const [streamed, avatar] = [gltf.userData.vrm as VRM, new Avatar(gltf)];
  const compact = await record(url, streamed, avatar, { precision: 0.001 });
  const exact = await record(url, streamed, avatar, {});
  const crowd = await Promise.all(Array.from({ length: CROWD }, load));
  const table = new CompactTable(rigFromFile('', avatar.character.rig));
  const pose = (vrm: VRM) => vrm.humanoid.update();
  const swing = (vrm: VRM) => {
    pose(vrm);
    vrm.springBoneManager?.update(1 / 60);
  };
  const trials = [
    ...[undefined, pose, swing, (vrm: VRM) => vrm.update(1 / 60)].map(
      (work) => () => timeAnimating([simulated], work),
    ),
    ...[pose, swing].map((work) => () => timeAnimating(crowd, work)),
    ...[1, CROWD].map((count) => () => timeSession(avatar, exact.frames, count)),
    () => timeEncoding(table, exact.results),
    ...[compact, exact].map((recording) => () => timeReceiving(recording, avatar)),
  ];
  const bests = trials.map(() => Infinity);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [i, trial] of trials.entries()) bests[i] = Math.min(bests[i], await trial());
  }
  const [animating, posing, swinging, updating, allPosing, allSwinging, ...ours] = bests;
  const [session, crowdSession, encoding, ...receiving] = ours;
  const size = ({ poses }: Recording) =>
    poses.reduce((sum, it) => sum + it.byteLength, 0) / poses.length;
  return {
    bones: avatar.bones.length,
    joints: simulated.springBoneManager?.joints.size ?? 0,
    springs: swinging - posing,
    updating: updating - animating,
    session,
    crowd: { threeVrm: allSwinging - allPosing, session: crowdSession },
    encoding,
    receiving: {
      compact: { micros: receiving[0], size: size(compact) },
      exact: { micros: receiving[1], size: size(exact) },
    },
  };
}
