import { Matrix4, type Object3D, Quaternion, Vector3 } from 'three';

/** From a node's space to the skeleton's. It reads no cached matrix, since those may be stale. */
export function inSkeleton(node: Object3D, root: Object3D): Matrix4 {
  const matrix = new Matrix4();
  for (let at: Object3D | null = node; at && at !== root; at = at.parent) {
    matrix.premultiply(new Matrix4().compose(at.position, at.quaternion, at.scale));
  }
  return matrix;
}

/** From a node's space to its unscaled axes, along which Sinew measures offsets. */
export function unscaling(node: Object3D, root: Object3D): Matrix4 {
  const matrix = inSkeleton(node, root).setPosition(0, 0, 0);
  const turn = new Quaternion();
  matrix.decompose(new Vector3(), turn, new Vector3());
  return matrix.premultiply(new Matrix4().makeRotationFromQuaternion(turn.normalize().invert()));
}
