// The hitboxes to offer a character that has none.
import { Quaternion, Vector3 } from 'three';
import type { HitboxFile } from '../src/index.js';
import { fitHitboxes } from './local_model/hitboxes.js';
import { Anatomy } from './scene/anatomy.js';
import type { StackEditor } from './stack/editor.js';

const MOST_HITBOXES = 32;
/** As a share of the character's size. */
const THICKEST = 0.08;

/** A capsule from the start of each of the longest bones to its end, or a ball on a lone bone. */
function alongBones({ rig, places, rests, height }: Anatomy): HitboxFile[] {
  const capsules = rig.bones.flatMap(({ parent, name }, bone) => {
    if (parent < 0) return [];
    const turn = new Quaternion();
    rests[parent].decompose(new Vector3(), turn, new Vector3());
    const to = places[bone].clone().sub(places[parent]).applyQuaternion(turn.normalize().invert());
    const radius = Math.min(0.35 * to.length(), THICKEST * height);
    return radius > 0 ? [{ name, bone: rig.bones[parent].name, to: [...to], radius }] : [];
  });
  if (capsules.length === 0) return [{ bone: rig.bones[0].name, radius: THICKEST * height }];
  return capsules.sort((a, b) => Math.hypot(...b.to) - Math.hypot(...a.to)).slice(0, MOST_HITBOXES);
}

export async function hitboxesFor(editor: StackEditor): Promise<HitboxFile[]> {
  const fitted = fitHitboxes(await editor.toFile());
  return fitted.length > 0 ? fitted : alongBones(new Anatomy(editor.character.rig));
}
