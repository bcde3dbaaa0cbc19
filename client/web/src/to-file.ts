// Turns a character's blueprint into a character file.
import { isFieldSet } from '@bufbuild/protobuf';
import { base64Encode } from '@bufbuild/protobuf/wire';
import { SinewError } from './error.js';
import {
  type CharacterEvent,
  type CharacterFile,
  type ClipFile,
  COMMON_KEYS,
  type ProfileFile,
  type RigFile,
  type StackEntry,
} from './file.js';
import * as wire from './schema.js';
import { fromValue, nest, type Settings, shortestFloat } from './settings.js';

/** Nothing, if they are the default. */
function floats(values: number[], usual = [0, 0, 0]): number[] | undefined {
  return values.every((value, i) => value === usual[i]) ? undefined : values.map(shortestFloat);
}

function unlessEmpty<Item>(items: Item[]): Item[] | undefined {
  return items.length > 0 ? items : undefined;
}

function recordOf<Item>(entries: [string, Item][]): Record<string, Item> | undefined {
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function rigToFile({ bones, humanoid }: wire.Rig): RigFile {
  return {
    bones: bones.map((bone) => ({
      name: bone.name,
      parent: bone.parent < 0 ? undefined : bones[bone.parent].name,
      translation: floats(bone.translation),
      rotation: floats(bone.rotation, [0, 0, 0, 1]),
      scale: floats(bone.scale, [1, 1, 1]),
    })),
    humanoid: recordOf(humanoid.map(({ role, bone }) => [role, bone])),
  };
}

function clipToFile({ data, markers }: wire.Clip): ClipFile {
  return {
    data: base64Encode(data),
    markers: unlessEmpty(markers.map(({ name, time }) => ({ name, time }))),
  };
}

/** Puts the settings that every type has beside the type, and the others within it. */
export function stackEntry(name: string, type: string, settings: Settings): StackEntry {
  const entries = Object.entries(settings);
  return {
    name,
    ...Object.fromEntries(entries.filter(([key]) => COMMON_KEYS.includes(key))),
    [type]: Object.fromEntries(entries.filter(([key]) => !COMMON_KEYS.includes(key))),
  };
}

function modifierToFile({ name, type, settings, bindings }: wire.Modifier): StackEntry {
  return {
    ...stackEntry(name, type, nest(settings)),
    bindings: recordOf(bindings.map(({ path, variable }) => [path, variable])),
  };
}

function tweenToFile(tween: wire.TweenEvent): CharacterEvent {
  const { modifier, path, variable, to, duration } = tween;
  return {
    tween: {
      ...(variable ? { variable } : { modifier, field: path }),
      to,
      duration,
      transition: wire.Transition[tween.transition].toLowerCase(),
      ease: wire.Ease[tween.ease].toLowerCase(),
      then_deactivate: tween.thenDeactivate || undefined,
    },
  };
}

/** A set event's paths must stay whole, or each would replace more than it did. */
function stateEventToFile({ kind }: wire.Event): CharacterEvent {
  switch (kind.case) {
    case 'set': {
      const { modifier, settings } = kind.value;
      const entries = settings.map(({ path, value }) => [path, fromValue(value)] as const);
      return { set: { modifier, settings: Object.fromEntries(entries) } };
    }
    case 'bind': {
      const { modifier, path, variable } = kind.value;
      return { bind: { modifier, field: path, variable: variable || undefined } };
    }
    case 'tween':
      return tweenToFile(kind.value);
    case 'reset':
      return { reset: { modifier: kind.value.modifier || undefined } };
    case 'play':
      return { play: { modifier: kind.value.modifier } };
    case 'playMotion': {
      const { modifier, motion, fade } = kind.value;
      const hasFade = isFieldSet(kind.value, wire.PlayEventSchema.field.fade);
      return { play: { modifier, motion, fade: hasFade ? fade : undefined } };
    }
    default:
      throw new SinewError(wire.Status.UNSUPPORTED, 'states', 'has an unknown kind of event');
  }
}

function boundsToFile(bounds: wire.Bounds): ProfileFile['bounds'] {
  return {
    max_bone_offset: shortestFloat(bounds.maxBoneOffset),
    max_hips_offset: shortestFloat(bounds.maxHipsOffset),
    max_scale: shortestFloat(bounds.maxScale),
    max_root_speed: shortestFloat(bounds.maxRootSpeed),
    may_teleport: bounds.mayTeleport,
    max_lag: shortestFloat(bounds.maxLag),
    max_root_tilt: shortestFloat(bounds.maxRootTilt),
    max_turn_speed: shortestFloat(bounds.maxTurnSpeed),
    max_hips_speed: shortestFloat(bounds.maxHipsSpeed),
    max_limb_speed: shortestFloat(bounds.maxLimbSpeed),
    max_depth: shortestFloat(bounds.maxDepth),
    free_joints: bounds.freeJoints,
  };
}

function profileToFile(profile: wire.Profile): ProfileFile {
  return {
    variables: recordOf(profile.variables.map(({ name, value }) => [name, fromValue(value)])),
    stack: profile.stack.map(modifierToFile),
    states: recordOf(
      profile.states.map(({ name, enter, leave }) => [
        name,
        { enter: enter.map(stateEventToFile), leave: leave.map(stateEventToFile) },
      ]),
    ),
    hitboxes: unlessEmpty(
      profile.hitboxes.map(({ name, bone, start, end, radius }) => ({
        name,
        bone,
        from: floats(start),
        to: floats(end),
        radius: shortestFloat(radius),
      })),
    ),
    bounds: profile.bounds && boundsToFile(profile.bounds),
  };
}

function windToFile(wind: wire.Wind): CharacterFile['wind'] {
  const velocity = floats(wind.velocity);
  if (!velocity && wind.gust === 0) return undefined;
  const gust = shortestFloat(wind.gust);
  return {
    velocity,
    gust,
    gust_period: shortestFloat(wind.gustPeriod) || undefined,
    seed: wind.seed,
  };
}

/** A character's definitions, as its last tick left them. */
export interface Blueprint {
  rig: wire.Rig;
  /** The rig that frames pose, if it is another. */
  sourceRig?: wire.Rig;
  clips?: wire.Clip[];
  propertySets: wire.PropertySet[];
  /** It has the stack with every edit, but the variables' first values. */
  profile: wire.Profile;
  wind?: wire.Wind;
}

export function sortBlueprint({ commands }: wire.Blueprint): Blueprint {
  const kinds = commands.map((command) => command.kind);
  const rigs = kinds.filter((kind) => kind.case === 'putRig').map((kind) => kind.value);
  const profile = kinds.find((kind) => kind.case === 'putProfile')?.value;
  const rig = rigs.find(({ name }) => name === profile?.rig);
  if (!profile || !rig) {
    throw new SinewError(wire.Status.PROTOCOL, 'blueprint', 'lacks a profile or its rig');
  }
  return {
    rig,
    sourceRig: isFieldSet(profile, wire.ProfileSchema.field.sourceRig)
      ? rigs.find(({ name }) => name === profile.sourceRig)
      : undefined,
    clips: kinds.filter((kind) => kind.case === 'putClip').map((kind) => kind.value),
    propertySets: kinds.filter((kind) => kind.case === 'putPropertySet').map((kind) => kind.value),
    profile,
    wind: kinds.find((kind) => kind.case === 'wind')?.value,
  };
}

/** For JSON.stringify(). It loads to the same bits in `sinew run`, or through define(). */
export function blueprintToFile(blueprint: Blueprint, tickRate?: number): CharacterFile {
  const { rig, sourceRig, clips = [], propertySets, profile, wind } = blueprint;
  return {
    tick_rate: tickRate,
    rig: rigToFile(rig),
    source_rig: sourceRig && rigToFile(sourceRig),
    clips: recordOf(clips.map((clip) => [clip.name, clipToFile(clip)])),
    property_sets: recordOf(
      propertySets.map(({ name, type, settings }) => [name, { [type]: nest(settings) }]),
    ),
    ...profileToFile(profile),
    wind: wind && windToFile(wind),
  };
}
