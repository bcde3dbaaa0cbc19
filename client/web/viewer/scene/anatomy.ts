// The shape of a rig at rest, in skeleton space.
import { Box3, Matrix4, Quaternion, Vector3 } from 'three';
import { boneOrder, restPose, ROTATION, SCALE, type schema, STRIDE } from '../../src/index.js';

const BODY_ROLES = ['Hips', 'Head', 'LeftUpperLeg', 'RightUpperLeg', 'LeftLowerLeg', 'LeftFoot'];
/** A leg from hip to ankle, and the trunk from hips to head, make this much of a person. */
const MEASURED_SHARE = 0.83;

export class Anatomy {
  /** Parents first. */
  readonly order: number[];
  readonly children: number[][];
  readonly rests: Matrix4[] = [];
  readonly places: Vector3[] = [];
  readonly roles: ReadonlyMap<string, number>;
  readonly isHumanoid: boolean;
  readonly height: number;
  /** Takes +Y to a humanoid's up and +Z to its front. */
  readonly facing = new Quaternion();
  /** Whether a bone has a humanoid role, or leads to one that has. */
  readonly isOfBody: boolean[];
  readonly #names: Map<string, number>;

  constructor(readonly rig: schema.Rig) {
    this.order = boneOrder(rig);
    this.children = rig.bones.map(() => []);
    this.#names = new Map(rig.bones.map(({ name }, index) => [name, index]));
    this.roles = new Map(rig.humanoid.map(({ role, bone }) => [role, this.#names.get(bone) ?? 0]));
    this.isHumanoid = BODY_ROLES.every((role) => this.roles.has(role));
    this.#placeBones();
    this.isOfBody = rig.bones.map(() => false);
    for (let bone of this.isHumanoid ? this.roles.values() : []) {
      for (; bone >= 0; bone = rig.bones[bone].parent) this.isOfBody[bone] = true;
    }
    const size = new Box3().setFromPoints(this.places).getSize(new Vector3());
    this.height = (this.isHumanoid ? this.#measureBody() : Math.max(...size)) || 1;
  }

  /** By name, or else by humanoid role. */
  find(name: string): number | undefined {
    return this.#names.get(name) ?? this.roles.get(name);
  }

  #placeBones(): void {
    const rest = restPose(this.rig);
    for (const bone of this.order) {
      const { parent } = this.rig.bones[bone];
      this.rests[bone] = new Matrix4().compose(
        new Vector3().fromArray(rest, bone * STRIDE),
        new Quaternion().fromArray(rest, bone * STRIDE + ROTATION),
        new Vector3().fromArray(rest, bone * STRIDE + SCALE),
      );
      if (parent >= 0) {
        this.rests[bone].premultiply(this.rests[parent]);
        this.children[parent].push(bone);
      }
      this.places[bone] = new Vector3().setFromMatrixPosition(this.rests[bone]);
    }
  }

  #measureBody(): number {
    const [hips, head, left, right, knee, foot] = BODY_ROLES.map(
      (role) => this.places[this.roles.get(role) ?? 0],
    );
    const up = head.clone().sub(hips);
    const back = up.clone().cross(left.clone().sub(right));
    this.facing.setFromRotationMatrix(new Matrix4().lookAt(new Vector3(), back, up));
    return (left.distanceTo(knee) + knee.distanceTo(foot) + up.length()) / MEASURED_SHARE;
  }
}
