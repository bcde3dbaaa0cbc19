// What a dropped model can be made to do, so that there is motion for its stack to follow.
import { Quaternion, Vector3 } from 'three';
import { Clip, type Frame, restPose, type RigFile, rigFromFile } from '../../src/index.js';
import { tell } from '../messages.js';
import { Joints } from '../scene/joints.js';
import { DANCE, danceFiles } from './dance.js';
import { type Source, unitWithin } from './source.js';

const SWAY_SECONDS = 1.6;
/** Metres. A clip that ends further than this from its start would whip the springs. */
const LONGEST_STEP = 0.3;

/** Gives the bones, and perhaps a turn of the whole model, so many seconds into a motion. */
export type Player = (time: number) => Pick<Frame, 'transforms' | 'events'> & { turn?: Quaternion };

export interface Motion {
  label: string;
  /** The file that it is from, if it is a clip. */
  source?: Source;
  /** Throws if it cannot be played on that rig. */
  open(rig: RigFile): Player;
}

function travels(rig: RigFile, clip: Clip): boolean {
  const bones = rigFromFile('', rig);
  const [first, last] = [0, clip.duration].map((it) => new Joints(bones, clip.sample(it).slice()));
  const placeOf = (joints: Joints, bone: number) =>
    new Vector3().setFromMatrixPosition(joints.matrixOf(bone));
  return rig.bones.some((_, i) => placeOf(first, i).distanceTo(placeOf(last, i)) > LONGEST_STEP);
}

function loop(rig: RigFile, clip: Clip): Player {
  const jumps = travels(rig, clip);
  const duration = clip.duration || Infinity;
  let lastLap = 0;
  return (time) => {
    const lap = Math.floor(time / duration);
    const events = jumps && lap !== lastLap ? [{ reset: {} }] : undefined;
    lastLap = lap;
    return { transforms: clip.sample(time % duration), events };
  };
}

export const standStill: Motion = {
  label: 'None',
  open(rig) {
    const transforms = restPose(rigFromFile('', rig));
    return () => ({ transforms });
  },
};

export const sway: Motion = {
  label: 'Sway',
  open(rig) {
    const still = standStill.open(rig);
    return (time) => {
      const angle = 0.2 * Math.sin((2 * Math.PI * time) / SWAY_SECONDS);
      return {
        ...still(time),
        turn: new Quaternion().setFromAxisAngle(new Vector3(0, 0, 1), angle),
      };
    };
  },
};

export const dance: Motion = {
  label: 'Dance',
  open: (rig) => loop(rig, new Clip(rig, DANCE, danceFiles(), { unit: 1 })),
};

export function motionsOf(source: Source): Motion[] {
  const { name, files, animations } = source;
  return animations.map(({ name: animation }) => ({
    label: animations.length > 1 ? animation : name,
    source,
    open(rig) {
      const unit = unitWithin(rig, source) ?? source.unit;
      const clip = new Clip(rig, name, files, { animation, unit });
      const news = clip.warnings.filter((it) => !source.warnings.includes(it));
      if (news.length > 0) tell(news.join('\n'));
      return loop(rig, clip);
    },
  }));
}
