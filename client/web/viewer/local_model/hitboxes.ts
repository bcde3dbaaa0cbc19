// Fits hitboxes to a character: to a humanoid's bones, and otherwise to its mesh.
import { Box3, Matrix4, Mesh, type Object3D, Quaternion, SkinnedMesh, Vector3 } from 'three';
import {
  type CharacterFile,
  type HitboxFile,
  importCharacter,
  rigFromFile,
  SinewError,
} from '../../src/index.js';
import { Avatar } from '../../src/three/index.js';
import type { LoadedModel } from '../scene/models.js';

const MOST_HITBOXES = 32;
const SAMPLES_A_MESH = 4000;

function boneOf(mesh: Mesh, vertex: number): Object3D {
  if (!(mesh instanceof SkinnedMesh)) return mesh;
  const { skinIndex, skinWeight } = (mesh as Mesh).geometry.attributes;
  const weights = [0, 1, 2, 3].map((i) => skinWeight.getComponent(vertex, i));
  return mesh.skeleton.bones[skinIndex.getComponent(vertex, weights.indexOf(Math.max(...weights)))];
}

/** A hitbox lies along its bone's unscaled axes. */
function intoAxes(bone: Object3D): Matrix4 {
  const [place, turn] = [new Vector3(), new Quaternion()];
  bone.matrixWorld.decompose(place, turn, new Vector3());
  return new Matrix4().compose(place, turn.normalize(), new Vector3(1, 1, 1)).invert();
}

function capsuleIn(box: Box3, bone: string): HitboxFile {
  const size = box.getSize(new Vector3()).toArray();
  const length = Math.max(...size);
  const radius = (size[0] + size[1] + size[2] - length) / 4;
  const half = new Vector3().setComponent(size.indexOf(length), length / 2 - radius);
  const centre = box.getCenter(new Vector3());
  return { bone, from: [...centre.clone().sub(half)], to: [...centre.add(half)], radius };
}

/** As `sinew import --hitboxes` does. A rig that is no humanoid gets none. */
export function fitHitboxes({ rig }: CharacterFile): HitboxFile[] {
  const files = new Map([['rig', new TextEncoder().encode(JSON.stringify({ rig }))]]);
  try {
    return importCharacter('rig', files, { fitHitboxes: true }).character.hitboxes ?? [];
  } catch (error) {
    if (error instanceof SinewError && error.field.endsWith('rig.humanoid')) return [];
    throw error;
  }
}

/** A capsule round the part of the mesh that each bone carries. What swings gets none. */
export function fitHitboxesToMesh(
  { rig }: CharacterFile,
  { model, vrm }: LoadedModel,
): HitboxFile[] {
  const joints = [...(vrm?.springBoneManager?.joints ?? [])];
  const swinging = new Set(joints.map(({ bone }) => bone));
  const avatar = new Avatar(model, { rig: rigFromFile('', rig) });
  avatar.root.scale.setScalar(avatar.unit);
  avatar.root.updateMatrixWorld(true);
  const parts = new Map(
    rig.bones.map(({ name }, index) => {
      const bone = avatar.bones[index] ?? avatar.root;
      return [bone, { name, axes: intoAxes(bone), box: new Box3() }];
    }),
  );
  avatar.root.traverse((node) => {
    if (!(node instanceof Mesh)) return;
    const mesh = node as Mesh;
    const { count } = mesh.geometry.attributes.position;
    for (let vertex = 0; vertex < count; vertex += Math.ceil(count / SAMPLES_A_MESH)) {
      let bone = boneOf(mesh, vertex);
      while (bone.parent && !parts.has(bone)) bone = bone.parent;
      const part = swinging.has(bone) ? undefined : parts.get(bone);
      const point = mesh.getVertexPosition(vertex, new Vector3()).applyMatrix4(mesh.matrixWorld);
      part?.box.expandByPoint(point.applyMatrix4(part.axes));
    }
  });
  return [...parts.values()]
    .map(({ name, box }) => capsuleIn(box, name))
    .filter(({ radius }) => radius > 0)
    .sort((a, b) => b.radius - a.radius)
    .slice(0, MOST_HITBOXES);
}
