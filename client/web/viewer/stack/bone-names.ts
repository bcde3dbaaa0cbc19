// Finds bones by the words in their names, and the spring chains that hang from them.
import type { Settings } from '../../src/index.js';
import type { Anatomy } from '../scene/anatomy.js';

const HAIR =
  /\b\w*(?<!c)hair(?!y)|\b(pony|pig|twin) ?tail|\b(braid|plait|bang|fringe|ahoge)s?\b|髪|发|アホ毛|ツインテ|ポニテ/;
/** What each spring preset is for. They are tried on a name's words, joined by spaces. */
const PARTS: Partial<Record<string, RegExp>> = {
  hair: HAIR,
  tail: /(?<!\b(de|re|cock|coat ?))tails?\b|\b(shippo|sippo)\b|尾|しっぽ/,
  ears: /\b(l|r|left|right|cat|fox|dog|bunny)?ears?[lr]?\b(?! rings?\b)|\b(neko|kemo)?mimi\b|耳/,
  cape: /\b(cape|cloak|mantle|manto?)s?\b|マント/,
  antenna: /\b(antenna[es]?|feelers?|aerial)\b|触角|アンテナ/,
};
/** Bones that steer or bound a part, and are no part of it. */
const HELPER = /\b(ik|ctrl|ctl|control|target|pole|collider|mch|org)\b/;
const TIP = /\b(end|tip|nub)\b|先/;
/** The most that the last bone of a chain is taken to reach, as a share of the rig's height. */
const LONGEST_TIP = 0.1;

/** "b_LeftUpperArm_09" has the words b, left, upper and arm. */
function wordsOf(name: string): string[] {
  const spaced = name.replace(/(\p{Ll})(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll})/gu, '$1$3 $2$4');
  return spaced.toLowerCase().match(/\p{L}+/gu) ?? [];
}

function says({ rig }: Anatomy, bone: number, pattern: RegExp): boolean {
  return pattern.test(wordsOf(rig.bones[bone].name).join(' '));
}

/** The rig's name for a humanoid role: the role itself, or else the one bone that is named so. */
export function boneLike(anatomy: Anatomy, role: string): string | undefined {
  if (anatomy.find(role) !== undefined) return role;
  const stems = (name: string) =>
    wordsOf(name).map((word) => ({ l: 'left', r: 'right' })[word] ?? word.replace(/s$/, ''));
  const wanted = stems(role);
  const fits = anatomy.order
    .filter((bone) => !says(anatomy, bone, HELPER))
    .map((bone) => anatomy.rig.bones[bone].name)
    .filter((name) => wanted.every((word) => stems(name).includes(word)));
  return fits.sort((a, b) => stems(a).length - stems(b).length).at(0);
}

/** The topmost bones of a part, such as "hair". A ponytail is hair, and no tail. */
export function rootsOf(anatomy: Anatomy, part: string): number[] {
  const pattern = PARTS[part];
  const search = (bone: number): number[] => {
    if (!anatomy.isOfBody[bone] && anatomy.rig.bones[bone].parent >= 0) {
      if (part === 'tail' && says(anatomy, bone, HAIR)) return [];
      if (pattern && says(anatomy, bone, pattern) && !says(anatomy, bone, HELPER)) return [bone];
    }
    return anatomy.children[bone].flatMap(search);
  };
  return anatomy.order.filter((bone) => anatomy.rig.bones[bone].parent < 0).flatMap(search);
}

/** Runs of bones that cover all below a root, each before those that branch from it. */
export function strandsFrom(anatomy: Anatomy, root: number): number[][] {
  const below = (bone: number) => anatomy.children[bone].filter((it) => !says(anatomy, it, HELPER));
  const cover = (bone: number): number[][] => {
    const branches = below(bone)
      .map(cover)
      .sort((a, b) => b[0].length - a[0].length);
    const [longest = [], ...others] = branches.flat();
    return [[bone, ...longest], ...others];
  };
  // A root with several strands only holds them.
  return below(root).length > 1 ? below(root).flatMap(cover) : cover(root);
}

/** The last bone swings too, unless it only marks the tip. */
export function chainOf(anatomy: Anatomy, strand: number[]): Settings {
  const { rig, places, height } = anatomy;
  const end = strand[strand.length - 1];
  const chain = { root_bone: rig.bones[strand[0]].name, end_bone: rig.bones[end].name };
  if (strand.length > 1 && says(anatomy, end, TIP)) return chain;
  const length = places[end].distanceTo(places[rig.bones[end].parent] ?? places[end]);
  const reach = Math.min(length || Infinity, LONGEST_TIP * height);
  return { ...chain, extend_end_bone: true, end_bone_length: Number(reach.toPrecision(2)) };
}
