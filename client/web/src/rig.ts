import { type Rig, RigSchema } from './schema.js';
import { collect, putMessage } from './wasm/module.js';

function read(rig: Rig): Uint8Array[] {
  return collect((c) => c.rigRead(...putMessage(RigSchema, rig))).given;
}

/** A rig's rest pose, as a server holds it. */
export function restPose(rig: Rig): Float32Array {
  return new Float32Array(read(rig)[0].buffer);
}

/** The bones' indices, depth first, so that each parent comes before its children. */
export function boneOrder(rig: Rig): number[] {
  return [...new Int32Array(read(rig)[1].buffer)];
}
