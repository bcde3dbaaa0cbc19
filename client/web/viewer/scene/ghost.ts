// A character's pose before its stack, drawn as a see-through mannequin.
import { Color, Matrix4, MeshLambertMaterial, Quaternion, Vector3 } from 'three';
import { type Blueprint, PoseBuffer } from '../../src/index.js';
import { Anatomy } from './anatomy.js';
import type { Subject } from './drags.js';
import { mannequinOf } from './mannequin.js';
import { poll } from './poll.js';
import { SkeletonView } from './skeleton-view.js';

/** Turns and scales a source rig as a retarget does, so that it lies over the character. */
function fitting(source: Anatomy, target: Anatomy): Matrix4 {
  if (source === target || !source.isHumanoid || !target.isHumanoid) return new Matrix4();
  const heading = ({ facing }: Anatomy) => {
    const { x, z } = new Vector3(0, 0, 1).applyQuaternion(facing);
    return Math.atan2(x, z);
  };
  const leg = ({ places, roles }: Anatomy) =>
    places[roles.get('Hips') ?? 0].y - places[roles.get('LeftFoot') ?? 0].y || 1;
  const turn = new Quaternion().setFromAxisAngle(
    new Vector3(0, 1, 0),
    heading(target) - heading(source),
  );
  return new Matrix4().compose(
    new Vector3(),
    turn,
    new Vector3().setScalar(leg(target) / leg(source)),
  );
}

export class Ghost {
  readonly #skeleton: SkeletonView;
  readonly #fitting: Matrix4;
  readonly #poses = new PoseBuffer(undefined, { capacity: 128, maxHold: Infinity });
  readonly #stop: () => void;

  constructor({ editor, characterView }: Subject, { sourceRig, profile }: Blueprint) {
    const anatomy = sourceRig ? new Anatomy(sourceRig) : characterView.anatomy;
    const body = mannequinOf(anatomy, sourceRig ? [] : profile.stack, new Color());
    // Pushed back a little, so that it shows only where the stack has moved the character off it.
    const mist = new MeshLambertMaterial({
      color: '#8fd8ff',
      emissive: '#2a6c96',
      transparent: true,
      opacity: 0.4,
      depthWrite: false,
      polygonOffset: true,
      polygonOffsetFactor: 2,
      polygonOffsetUnits: 8,
    });
    this.#skeleton = new SkeletonView(anatomy, body, mist);
    this.#fitting = fitting(anatomy, characterView.anatomy);
    characterView.object.add(this.#skeleton.root);
    this.#stop = poll(editor, async () => {
      // It is refused until the character has had a frame.
      const pose = await editor.client.readInput(characterView.character.id).catch(() => undefined);
      if (pose) this.#poses.push(pose);
    });
  }

  show(time: number): void {
    const pose = this.#poses.sample(time) ?? this.#poses.newest;
    const { root } = this.#skeleton;
    root.visible = pose !== undefined;
    if (!pose) return;
    this.#skeleton.show(pose);
    root.matrix.multiply(this.#fitting).decompose(root.position, root.quaternion, root.scale);
  }

  dispose(): void {
    this.#stop();
    this.#skeleton.dispose();
  }
}
