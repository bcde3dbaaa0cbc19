// Turns three-vrm's node constraints into the settings of a node_constraint.
import type { VRMNodeConstraint, VRMNodeConstraintManager } from '@pixiv/three-vrm';
import type { Settings } from '../settings.js';
import type { BoneNames } from './rig.js';

/** By their members, so that the adapter needs three-vrm's types and none of its code. */
function kindOf({
  rollAxis,
  aimAxis,
}: VRMNodeConstraint & { rollAxis?: string; aimAxis?: string }) {
  if (rollAxis) return { kind: 'roll', roll_axis: rollAxis.toLowerCase() };
  if (!aimAxis) return { kind: 'rotation' };
  const sign = aimAxis.startsWith('Positive') ? '+' : '-';
  return { kind: 'aim', aim_axis: sign + aimAxis.slice(-1).toLowerCase() };
}

export function constraintsOf(manager: VRMNodeConstraintManager, names: BoneNames): Settings {
  return {
    constraints: [...manager.constraints].map((constraint) => ({
      bone: names.get(constraint.destination),
      source: names.get(constraint.source),
      weight: constraint.weight,
      ...kindOf(constraint),
    })),
  };
}
