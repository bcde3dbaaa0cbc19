// Draws any number of far characters at once, each as a dozen or so plain limbs.
import {
  Color,
  Group,
  InstancedMesh,
  Matrix4,
  MeshLambertMaterial,
  Quaternion,
  SphereGeometry,
  Vector3,
} from 'three';
import type { Anatomy } from './anatomy.js';
import { type CharacterView, colourOf } from './character-view.js';

const MOST_LIMBS = 12;
const UP = new Vector3(0, 1, 0);
const WOOD = new Color('#ead9c0');

/** From role, to role, and the radius as a share of the height. */
const HUMAN_LIMBS = ['Left', 'Right'].flatMap((side): [string, string, number][] => [
  [`${side}UpperArm`, `${side}LowerArm`, 0.035],
  [`${side}LowerArm`, `${side}Hand`, 0.03],
  [`${side}UpperLeg`, `${side}LowerLeg`, 0.05],
  [`${side}LowerLeg`, `${side}Foot`, 0.04],
]);

interface Limb {
  bone: number;
  /** Takes the unit sphere to the limb, in the bone's space. */
  shape: Matrix4;
  isColoured: boolean;
}

function limbsOf({ rig, rests, places, roles, height, facing, isHumanoid }: Anatomy): Limb[] {
  const limb = (bone: number, to: Vector3, share: number, isColoured: boolean) => {
    const [along, radius] = [to.clone().sub(places[bone]), share * height];
    const shape = new Matrix4().compose(
      to.clone().lerp(places[bone], 0.5),
      new Quaternion().setFromUnitVectors(UP, along.clone().normalize()),
      new Vector3(radius, 0.62 * along.length(), radius),
    );
    return { bone, shape: shape.premultiply(rests[bone].clone().invert()), isColoured };
  };
  if (!isHumanoid) {
    const length = (bone: number) => places[bone].distanceTo(places[rig.bones[bone].parent]);
    const longest = rig.bones
      .flatMap(({ parent }, bone) => (parent < 0 ? [] : [bone]))
      .sort((a, b) => length(b) - length(a))
      .slice(0, MOST_LIMBS)
      .map((bone) => limb(rig.bones[bone].parent, places[bone], 0.05, true));
    return longest.length > 0
      ? longest
      : [limb(0, UP.clone().setY(0.1).add(places[0]), 0.05, true)];
  }
  const [hips, head] = [roles.get('Hips') ?? 0, roles.get('Head') ?? 0];
  const crown = new Vector3(0, 0.12 * height, 0).applyQuaternion(facing).add(places[head]);
  return [
    limb(hips, places[head].clone().lerp(places[hips], 0.1), 0.1, true),
    limb(head, crown, 0.065, false),
    ...HUMAN_LIMBS.flatMap(([from, to, share]) => {
      const [bone, below] = [roles.get(from), roles.get(to)];
      return bone === undefined || below === undefined
        ? []
        : [limb(bone, places[below], share, false)];
    }),
  ];
}

export class Figures {
  readonly object = new Group();
  readonly #limbs = new WeakMap<Anatomy, Limb[]>();
  #mesh = new InstancedMesh(new SphereGeometry(1, 5, 3), new MeshLambertMaterial(), 0);

  show(characterViews: CharacterView[]): void {
    this.object.visible = characterViews.length > 0;
    this.#reserve(characterViews.length * MOST_LIMBS);
    const [mesh, matrix] = [this.#mesh, new Matrix4()];
    mesh.count = 0;
    for (const { anatomy, joints, character } of characterViews) {
      const limbs = this.#limbs.get(anatomy) ?? limbsOf(anatomy);
      const colour = new Color(colourOf(character));
      this.#limbs.set(anatomy, limbs);
      for (const { bone, shape, isColoured } of limbs) {
        mesh.setColorAt(mesh.count, isColoured ? colour : WOOD);
        mesh.setMatrixAt(mesh.count++, matrix.multiplyMatrices(joints.matrixOf(bone), shape));
      }
    }
    mesh.instanceMatrix.needsUpdate = true;
    if (mesh.instanceColor) mesh.instanceColor.needsUpdate = true;
  }

  #reserve(count: number): void {
    const old = this.#mesh;
    if (count <= old.instanceMatrix.count) return;
    old.removeFromParent().dispose();
    this.#mesh = new InstancedMesh(old.geometry, old.material, 2 * count);
    this.#mesh.frustumCulled = false;
    this.object.add(this.#mesh);
  }
}
