import {
  Bone,
  type BufferGeometry,
  Group,
  type Material,
  Matrix4,
  Skeleton,
  SkinnedMesh,
} from 'three';
import type { Pose } from '../../src/index.js';
import { Avatar } from '../../src/three/index.js';
import type { Anatomy } from './anatomy.js';

/** A rig's own bones in the scene, with a body on them. */
export class SkeletonView {
  readonly root = new Group();
  readonly bones: Bone[];
  readonly mesh: SkinnedMesh<BufferGeometry, Material>;
  readonly #avatar: Avatar;

  constructor({ rig, rests }: Anatomy, body: BufferGeometry, material: Material) {
    this.bones = rig.bones.map(({ name }) => Object.assign(new Bone(), { name }));
    rig.bones.forEach(({ parent }, index) => {
      (parent < 0 ? this.root : this.bones[parent]).add(this.bones[index]);
    });
    this.#avatar = new Avatar(this.root, { rig });
    this.mesh = new SkinnedMesh(body, material);
    const inverses = rests.map((rest) => rest.clone().invert());
    this.mesh.bind(new Skeleton(this.bones, inverses), new Matrix4());
    this.mesh.frustumCulled = false;
    this.root.add(this.mesh);
  }

  show(pose: Pose): void {
    this.#avatar.apply(pose);
    this.#avatar.place(pose);
  }

  dispose(): void {
    this.root.removeFromParent();
    this.mesh.geometry.dispose();
    this.mesh.material.dispose();
    this.mesh.skeleton.dispose();
  }
}
