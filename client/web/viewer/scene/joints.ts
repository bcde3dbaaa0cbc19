import { Matrix4, Quaternion, Vector3 } from 'three';
import { type Pose, ROTATION, SCALE, type schema, STRIDE } from '../../src/index.js';

const [place, turn, size] = [new Vector3(), new Quaternion(), new Vector3()];

function compose(matrix: Matrix4, numbers: ArrayLike<number>, at: number): Matrix4 {
  return matrix.compose(
    place.fromArray(numbers, at),
    turn.fromArray(numbers, at + ROTATION),
    size.fromArray(numbers, at + SCALE),
  );
}

/** Where a pose puts a rig's bones in the world. Only those that are asked for are worked out. */
export class Joints {
  readonly root = new Matrix4();
  readonly #matrices: (Matrix4 | undefined)[] = [];
  readonly #isKnown: Uint8Array;

  constructor(
    readonly rig: schema.Rig,
    private transforms: Float32Array,
  ) {
    this.#isKnown = new Uint8Array(rig.bones.length);
  }

  pose({ root, transforms }: Pose): void {
    compose(this.root, root, 0);
    this.transforms = transforms;
    this.#isKnown.fill(0);
  }

  matrixOf(bone: number): Matrix4 {
    const matrix = (this.#matrices[bone] ??= new Matrix4());
    if (this.#isKnown[bone]) return matrix;
    const { parent } = this.rig.bones[bone];
    const above = parent < 0 ? this.root : this.matrixOf(parent);
    this.#isKnown[bone] = 1;
    return compose(matrix, this.transforms, bone * STRIDE).premultiply(above);
  }
}
