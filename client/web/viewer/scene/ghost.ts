// A character's pose before its stack, drawn as a see-through mannequin.
import { Color, Matrix4, MeshLambertMaterial, Quaternion, Vector3 } from 'three';
import { type Blueprint, type Client, PoseBuffer } from '../../src/index.js';
import { Anatomy } from './anatomy.js';
import type { Figure } from './figure.js';
import { mannequinOf } from './mannequin.js';
import { Puppet } from './puppet.js';

const MOST_IN_FLIGHT = 8;

/** Turns and scales a source rig as a retarget does, so that it lies over the figure. */
function fitting(source: Anatomy, target: Anatomy): Matrix4 {
  if (source === target || !source.isHumanoid || !target.isHumanoid) return new Matrix4();
  const heading = ({ facing }: Anatomy) => {
    const { x, z } = new Vector3(0, 0, 1).applyQuaternion(facing);
    return Math.atan2(x, z);
  };
  const turn = new Quaternion().setFromAxisAngle(
    new Vector3(0, 1, 0),
    heading(target) - heading(source),
  );
  return new Matrix4().compose(
    new Vector3(),
    turn,
    new Vector3().setScalar(target.height / source.height),
  );
}

export class Ghost {
  readonly #puppet: Puppet;
  readonly #fitting: Matrix4;
  readonly #poses = new PoseBuffer(undefined, { capacity: 128, maxHold: Infinity });
  #inFlight = 0;

  constructor(
    readonly client: Client,
    readonly figure: Figure,
    { sourceRig, profile }: Blueprint,
  ) {
    const anatomy = sourceRig ? new Anatomy(sourceRig) : figure.anatomy;
    const body = mannequinOf(anatomy, sourceRig ? [] : profile.stack, new Color());
    // Pushed back a little, so that it shows only where the stack has moved the figure off it.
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
    this.#puppet = new Puppet(anatomy, body, mist);
    this.#fitting = fitting(anatomy, figure.anatomy);
    figure.object.add(this.#puppet.root);
  }

  show(time: number): void {
    if (this.#inFlight < MOST_IN_FLIGHT) void this.#ask();
    const pose = this.#poses.sample(time) ?? this.#poses.newest;
    const { root } = this.#puppet;
    root.visible = pose !== undefined;
    if (!pose) return;
    this.#puppet.show(pose);
    root.matrix.multiply(this.#fitting).decompose(root.position, root.quaternion, root.scale);
  }

  dispose(): void {
    this.#puppet.dispose();
  }

  /** It is refused until the character has had a frame. */
  async #ask(): Promise<void> {
    this.#inFlight++;
    const pose = await this.client.readInput(this.figure.character.id).catch(() => undefined);
    if (pose) this.#poses.push(pose);
    this.#inFlight--;
  }
}
