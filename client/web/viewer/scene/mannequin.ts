// Makes a body for a rig: an artist's jointed doll for a humanoid, cloth over linked chains, and a
// tapering strand along every other bone. Sizes are those of a figure 1.7 m tall.
import { type BufferGeometry, Color, MathUtils, Vector3 } from 'three';
import { nest, type schema } from '../../src/index.js';
import type { Anatomy } from './anatomy.js';
import { MeshBuilder } from './mesh-builder.js';

const WOOD = new Color('#ead9c0');
const JOINT = new Color('#bfa488');
const EYE = new Color('#2a2430');

const LIMBS = [
  { role: 'UpperArm', next: 'LowerArm', joint: 0.05, radii: [0.043, 0.046, 0.035] },
  { role: 'LowerArm', next: 'Hand', joint: 0.034, radii: [0.036, 0.037, 0.025] },
  { role: 'UpperLeg', next: 'LowerLeg', joint: 0.062, radii: [0.07, 0.07, 0.05] },
  { role: 'LowerLeg', next: 'Foot', joint: 0.047, radii: [0.048, 0.055, 0.039, 0.031] },
];

interface Springs {
  chains?: { root_bone: string; end_bone: string }[];
  links?: { chains: string[]; closed?: boolean }[];
}

class BodyBuilder {
  readonly builder: MeshBuilder;
  readonly #unit: number;

  constructor(readonly anatomy: Anatomy) {
    this.builder = new MeshBuilder(anatomy);
    this.#unit = anatomy.height / 1.7;
  }

  body(): void {
    const [hips, head] = [this.#role('Hips'), this.#role('Head')];
    const neck = this.#role('Neck', 'Head');
    const { places } = this.anatomy;
    const up = (share: number) => places[hips].clone().lerp(places[neck], share);
    const chest = this.#role('UpperChest', 'Chest', 'Spine', 'Hips');
    this.#spindle(hips, WOOD, [this.#crotch(), up(0.22)], [0.138, 0.142, 0.115], 0.72);
    this.#ball(this.#role('Spine', 'Hips'), JOINT, up(0.27), [0.1, 0.1, 0.078]);
    this.#spindle(chest, WOOD, [up(0.31), up(0.99)], [0.108, 0.135, 0.152, 0.145], 0.68);
    this.#spindle(neck, JOINT, [up(0.85), this.#beside(head, 0, 0.04, 0)], [0.04, 0.036]);
    this.#head(head);
    for (const side of ['Left', 'Right']) {
      this.#limbs(side);
      this.#hand(side);
      this.#foot(side);
    }
  }

  /** Returns the bones that are under cloth. */
  clothes(springs: Springs, colour: Color): number[] {
    const { anatomy } = this;
    const chainFrom = (root: string) => {
      const top = anatomy.find(root) ?? 0;
      const end = springs.chains?.find((it) => anatomy.find(it.root_bone) === top)?.end_bone;
      const chain = [anatomy.find(end ?? root) ?? top];
      while (chain[0] !== top && chain[0] >= 0) chain.unshift(anatomy.rig.bones[chain[0]].parent);
      return chain;
    };
    return (springs.links ?? []).flatMap(({ chains, closed = false }) => {
      const panels = chains.map(chainFrom);
      this.builder.cloth(panels, closed, colour, colour.clone().offsetHSL(0.04, 0, 0.12));
      return panels.flat();
    });
  }

  strands(covered: Set<number>, colour: Color): void {
    const { order, children, places, rig, roles, isOfBody, isHumanoid } = this.anatomy;
    const reaches = places.map(() => 0);
    for (const bone of [...order].reverse()) {
      for (const child of children[bone]) {
        const reach = reaches[child] + places[bone].distanceTo(places[child]);
        reaches[bone] = Math.max(reaches[bone], reach);
      }
    }
    const girth = (bone: number) => Math.min(0.014 + (0.028 * reaches[bone]) / this.#unit, 0.06);
    // Beside a humanoid's hips there are only controls, such as IK targets.
    const isShown = places.map(() => !isHumanoid);
    for (const bone of order) {
      isShown[bone] ||= bone === roles.get('Hips') || isShown[rig.bones[bone].parent];
      if (!isShown[bone] || isOfBody[bone] || covered.has(bone)) continue;
      if (this.#isFloorMark(bone)) continue;
      const isTip = children[bone].length === 0 && !isOfBody[rig.bones[bone].parent];
      if (isTip || !isHumanoid) {
        this.#ball(bone, colour, places[bone], Array<number>(3).fill(1.25 * girth(bone)));
      }
      for (const child of children[bone]) {
        // Each runs on into the next, so that a bend shows no gap.
        const overlap = places[child]
          .clone()
          .sub(places[bone])
          .setLength(girth(child) * this.#unit);
        const ends = [places[bone].clone().sub(overlap), overlap.add(places[child])];
        this.#spindle(bone, isHumanoid ? colour : WOOD, ends, [girth(bone), girth(child)]);
      }
    }
  }

  /** A cartoon's is far larger than a person's, which shows in how high its hair is rooted. */
  #head(head: number): void {
    const { children, places } = this.anatomy;
    const reaches = children[head].map(
      (child) => places[child].distanceTo(places[head]) / this.#unit,
    );
    const size = MathUtils.clamp(Math.max(...reaches) / 0.21, 1, 3);
    const part = (colour: Color, offset: number[], radii: number[]) => {
      const [left, up, front] = offset.map((it) => it * size);
      this.#ball(
        head,
        colour,
        this.#beside(head, left, up, front),
        radii.map((it) => it * size),
      );
    };
    part(WOOD, [0, 0.085, 0.005], [0.088, 0.113, 0.098]);
    for (const out of [1, -1]) part(EYE, [0.033 * out, 0.09, 0.092], [0.009, 0.016, 0.007]);
  }

  /** Many rigs hang their hips from a bone at the origin, which is no part of the body. */
  #isFloorMark(bone: number): boolean {
    const { children, places } = this.anatomy;
    if (places[bone].length() > 0 || children[bone].length !== 1) return false;
    const [child] = children[bone];
    return children[child].length > 1 || this.#isFloorMark(child);
  }

  #crotch(): Vector3 {
    const [left, right] = ['Left', 'Right'].map((side) =>
      this.#beside(this.#role(`${side}UpperLeg`), 0, -0.07, 0),
    );
    return left.lerp(right, 0.5);
  }

  #limbs(side: string): void {
    const { places, roles } = this.anatomy;
    for (const { role, next, joint, radii } of LIMBS) {
      const [bone, below] = [roles.get(side + role), roles.get(side + next)];
      if (bone === undefined || below === undefined) continue;
      const along = (share: number) => places[bone].clone().lerp(places[below], share);
      this.#ball(bone, JOINT, places[bone], [joint, joint, joint]);
      this.#spindle(bone, WOOD, [along(0.03), along(0.98)], radii);
    }
  }

  #hand(side: string): void {
    const { places, roles } = this.anatomy;
    const [hand, forearm] = [roles.get(`${side}Hand`), roles.get(`${side}LowerArm`)];
    if (hand === undefined || forearm === undefined) return;
    const wrist = places[hand];
    const tip = wrist
      .clone()
      .sub(places[forearm])
      .setLength(0.16 * this.#unit);
    this.#ball(hand, JOINT, wrist, [0.024, 0.024, 0.024]);
    this.#spindle(hand, WOOD, [wrist, tip.add(wrist)], [0.018, 0.021, 0.014], 2);
  }

  #foot(side: string): void {
    const foot = this.anatomy.roles.get(`${side}Foot`);
    if (foot === undefined) return;
    const sole = [this.#beside(foot, 0, -0.042, -0.06), this.#beside(foot, 0, -0.052, 0.18)];
    this.#ball(foot, JOINT, this.anatomy.places[foot], [0.033, 0.033, 0.033]);
    this.#spindle(foot, WOOD, sole, [0.042, 0.047, 0.037], 0.78);
  }

  /** The first of them that the rig has. */
  #role(...roles: string[]): number {
    return roles.map((role) => this.anatomy.roles.get(role)).find((it) => it !== undefined) ?? 0;
  }

  #beside(bone: number, left: number, up: number, front: number): Vector3 {
    const offset = new Vector3(left, up, front).applyQuaternion(this.anatomy.facing);
    return offset.multiplyScalar(this.#unit).add(this.anatomy.places[bone]);
  }

  #ball(bone: number, colour: Color, centre: Vector3, radii: number[]): void {
    const size = new Vector3().fromArray(radii).multiplyScalar(this.#unit);
    this.builder.ball(bone, colour, centre, size, this.anatomy.facing);
  }

  #spindle(bone: number, colour: Color, ends: Vector3[], radii: number[], depth?: number): void {
    const scaled = radii.map((radius) => radius * this.#unit);
    this.builder.spindle(bone, colour, ends, scaled, depth);
  }
}

export function mannequinOf(
  anatomy: Anatomy,
  stack: schema.Modifier[],
  colour: Color,
): BufferGeometry {
  const carver = new BodyBuilder(anatomy);
  const covered = stack
    .filter(({ type }) => type === 'spring_chain')
    .flatMap(({ settings }) => carver.clothes(nest(settings), colour));
  if (anatomy.isHumanoid) carver.body();
  carver.strands(new Set(covered), colour);
  return carver.builder.finish();
}
