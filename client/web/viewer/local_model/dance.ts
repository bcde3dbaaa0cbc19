// Something for a humanoid without clips to do, as a BVH file, which is retargeted like any other.
import { DroppedFiles } from './files.js';

const FRAMES = 48;
const FRAME_SECONDS = 1 / 30;

/** turn gives degrees about z and y, from the sine and the cosine of the dance's phase. */
type Joint = [name: string, offset: number[], turn?: (sin: number, cos: number) => number[]];

function limbs(side: string, out: number): { arm: Joint[]; leg: Joint[] } {
  return {
    arm: [
      [`${side}Arm`, [0.18 * out, 0.35, 0], (sin) => [-52 * out + 20 * sin, -11 * out]],
      [`${side}ForeArm`, [0.28 * out, 0, 0], () => [0, -40 * out]],
      [`${side}Hand`, [0.25 * out, 0, 0]],
    ],
    leg: [
      [`${side}UpLeg`, [0.1 * out, -0.05, 0]],
      [`${side}Leg`, [0, -0.42, 0]],
      [`${side}Foot`, [0, -0.4, 0]],
    ],
  };
}

function danceText(): string {
  const joints: Joint[] = [];
  // Each joint of a chain holds the next, and the last holds the branches.
  const chain = ([joint, ...rest]: Joint[], branches = () => ''): string => {
    const [name, offset] = joint;
    const kind = joints.push(joint) === 1 ? 'ROOT' : 'JOINT';
    const within = rest.length > 0 ? chain(rest, branches) : branches();
    return `${kind} ${name}\n{\nOFFSET ${offset.join(' ')}\nCHANNELS 2 Zrotation Yrotation\n${within}}\n`;
  };
  const [left, right] = [limbs('Left', 1), limbs('Right', -1)];
  const hips: Joint = ['Hips', [0, 0.95, 0], (_, cos) => [0, 26 * cos]];
  const spine: Joint = ['Spine', [0, 0.12, 0], (sin, cos) => [9 * sin, 11 * cos]];
  const head: Joint = ['Head', [0, 0.5, 0], (sin, cos) => [11 * sin, -17 * cos]];
  const upper = () => chain([head]) + chain(left.arm) + chain(right.arm);
  const hierarchy = chain([hips], () => chain([spine], upper) + chain(left.leg) + chain(right.leg));
  const rows = Array.from({ length: FRAMES + 1 }, (_, frame) => {
    const phase = (2 * Math.PI * frame) / FRAMES;
    return joints.flatMap(([, , turn]) => turn?.(Math.sin(phase), Math.cos(phase)) ?? [0, 0]);
  });
  const motion = rows.map((row) => row.map((it) => it.toFixed(3)).join(' ')).join('\n');
  return `HIERARCHY\n${hierarchy}MOTION\nFrames: ${rows.length}\nFrame Time: ${FRAME_SECONDS}\n${motion}\n`;
}

export const DANCE = 'dance.bvh';

export function danceFiles(): DroppedFiles {
  return new DroppedFiles(new Map([[DANCE, new TextEncoder().encode(danceText())]]));
}
