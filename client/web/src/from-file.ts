// Turns characters and events into messages. Only shapes are checked; the room checks the rest.
import { create, type MessageInitShape } from '@bufbuild/protobuf';
import { base64Decode } from '@bufbuild/protobuf/wire';
import { invalid } from './error.js';
import {
  type CharacterEvent,
  type CharacterFile,
  type ClipFile,
  COMMON_KEYS,
  type EventBodies,
  type ProfileFile,
  type RigFile,
  type StackEntry,
} from './file.js';
import { pieceFromFile } from './piece-from-file.js';
import * as wire from './schema.js';
import { flatten, type Settings, toValue } from './settings.js';

export type CommandInit = NonNullable<MessageInitShape<typeof wire.CommandSchema>['kind']>;
type EventKind = MessageInitShape<typeof wire.EventSchema>['kind'];

function onlyKey(keys: string[], field: string, what: string): string {
  if (keys.length === 1) return keys[0];
  throw invalid(field, `must have exactly one ${what}, not ${keys.join(' and ') || 'none'}`);
}

function choose<Choice>(choices: Record<string, Choice | string>, field: string, word?: string) {
  const found = word === undefined ? undefined : choices[word.toUpperCase()];
  if (word === undefined || typeof found === 'number') return found as Choice | undefined;
  const words = Object.keys(choices).filter((key) => typeof choices[key] === 'number');
  throw invalid(field, `must be one of ${words.join(', ').toLowerCase()}, not "${word}"`);
}

export function rigFromFile(name: string, file: RigFile): wire.Rig {
  if (!Array.isArray(file.bones)) {
    throw invalid('rig.bones', 'is required; "sinew import" writes out a rig that is in a file');
  }
  const indices = new Map(file.bones.map((bone, index) => [bone.name, index]));
  const bones = file.bones.map((bone, index) => {
    const parent = bone.parent === undefined ? -1 : indices.get(bone.parent);
    if (parent === undefined) {
      throw invalid(`rig.bones.${index}.parent`, `no bone "${String(bone.parent)}"`);
    }
    return { ...bone, parent };
  });
  const humanoid = Object.entries(file.humanoid ?? {}).map(([role, bone]) => ({ role, bone }));
  return create(wire.RigSchema, { name, bones, humanoid });
}

function clipFromFile(name: string, { data, markers }: ClipFile) {
  const field = `clips.${name}.data`;
  if (typeof data !== 'string') {
    throw invalid(field, 'is required; "sinew import" writes out a clip that is in a file');
  }
  try {
    return { name, data: base64Decode(data), markers };
  } catch {
    throw invalid(field, 'is not base64');
  }
}

function modifierFromFile({ name, bindings = {}, ...rest }: StackEntry) {
  const types = Object.keys(rest).filter((key) => !COMMON_KEYS.includes(key));
  const type = onlyKey(types, `stack.${name ?? ''}`, 'type');
  const { [type]: own, ...common } = rest;
  return {
    name,
    type,
    settings: flatten({ ...common, ...(own as Settings) }),
    bindings: Object.entries(bindings).map(([path, variable]) => ({ path, variable })),
  };
}

const eventKinds: { [Kind in keyof EventBodies]: (body: EventBodies[Kind]) => EventKind } = {
  set: ({ modifier, field, value = null, settings = {} }) => ({
    case: 'set',
    value: { modifier, settings: flatten(field ? { ...settings, [field]: value } : settings) },
  }),
  bind: ({ field, ...rest }) => ({ case: 'bind', value: { ...rest, path: field } }),
  tween: (body) => ({
    case: 'tween',
    value: {
      ...body,
      path: body.field,
      transition: choose<wire.Transition>(wire.Transition, 'tween.transition', body.transition),
      ease: choose<wire.Ease>(wire.Ease, 'tween.ease', body.ease),
      thenDeactivate: body.then_deactivate,
    },
  }),
  teleport: ({ mode }) => ({
    case: 'teleport',
    value: { mode: choose<wire.TeleportMode>(wire.TeleportMode, 'teleport.mode', mode) },
  }),
  insert: ({ modifier, index }) => ({
    case: 'insert',
    value: { modifier: modifierFromFile(modifier), index },
  }),
  reset: (value) => ({ case: 'reset', value }),
  hit: ({ blast_radius: blastRadius, ...rest }) => ({
    case: 'hit',
    value: { ...rest, blastRadius },
  }),
  impulse: (value) => ({ case: 'impulse', value }),
  play: ({ modifier, motion, fade }) =>
    motion === undefined && fade === undefined
      ? { case: 'play', value: { modifier } }
      : { case: 'playMotion', value: { modifier, motion, fade } },
  remove: (value) => ({ case: 'remove', value }),
  move: (value) => ({ case: 'move', value }),
  swap: (value) => ({ case: 'swap', value }),
  enter: (value) => ({ case: 'enter', value }),
  leave: (value) => ({ case: 'leave', value }),
  track: (value) => ({ case: 'track', value }),
  lod: ({ level }) => ({ case: 'lod', value: level }),
  layers: ({ bits }) => ({ case: 'layers', value: bits }),
  tag: ({ value }) => ({ case: 'tag', value: BigInt(value) }),
  place: (value) => ({ case: 'place', value }),
};

export function eventFromFile(event: CharacterEvent): wire.Event {
  const key = onlyKey(Object.keys(event), 'event', 'key');
  if (!Object.hasOwn(eventKinds, key)) throw invalid('event', `there is no event "${key}"`);
  const kind = key as keyof EventBodies;
  const convert = eventKinds[kind] as (body: unknown) => EventKind;
  return create(wire.EventSchema, {
    kind: convert((event as EventBodies)[kind]),
    time: 'place' in event ? event.place.time : undefined,
  });
}

function profileFromFile(file: ProfileFile) {
  const { bounds } = file;
  return {
    variables: Object.entries(file.variables ?? {}).map(([name, json]) => ({
      name,
      value: toValue(json),
    })),
    stack: file.stack?.map(modifierFromFile),
    states: Object.entries(file.states ?? {}).map(([name, { enter, leave }]) => ({
      name,
      enter: enter?.map(eventFromFile),
      leave: leave?.map(eventFromFile),
    })),
    hitboxes: file.hitboxes?.map(({ from, to, ...rest }) => ({ ...rest, start: from, end: to })),
    presets: file.presets,
    bounds: bounds && {
      maxBoneOffset: bounds.max_bone_offset,
      maxHipsOffset: bounds.max_hips_offset,
      maxScale: bounds.max_scale,
      maxRootSpeed: bounds.max_root_speed,
      mayTeleport: bounds.may_teleport,
      maxLag: bounds.max_lag,
      maxRootTilt: bounds.max_root_tilt,
      maxTurnSpeed: bounds.max_turn_speed,
      maxHipsSpeed: bounds.max_hips_speed,
      maxLimbSpeed: bounds.max_limb_speed,
      maxDepth: bounds.max_depth,
      freeJoints: bounds.free_joints,
    },
  };
}

/** The commands that define a character. Its main profile and its rig get that name. */
export function commandsFromFile(name: string, file: CharacterFile): CommandInit[] {
  const commands: CommandInit[] = [{ case: 'putRig', value: rigFromFile(name, file.rig) }];
  const rigs = { rig: name, sourceRig: file.source_rig && `${name}.source` };
  if (file.source_rig) {
    commands.push({ case: 'putRig', value: rigFromFile(`${name}.source`, file.source_rig) });
  }
  for (const [clip, parts] of Object.entries(file.clips ?? {})) {
    commands.push({ case: 'putClip', value: clipFromFile(clip, parts) });
  }
  for (const [set, typed] of Object.entries(file.property_sets ?? {})) {
    const type = onlyKey(Object.keys(typed), `property_sets.${set}`, 'type');
    const value = { name: set, type, settings: flatten(typed[type]) };
    commands.push({ case: 'putPropertySet', value });
  }
  for (const [profile, parts] of Object.entries({ ...file.profiles, [name]: file })) {
    const value = { name: profile, ...rigs, ...profileFromFile(parts) };
    commands.push({ case: 'putProfile', value });
  }
  if (file.wind) {
    commands.push({ case: 'wind', value: { ...file.wind, gustPeriod: file.wind.gust_period } });
  }
  return commands.concat((file.level ?? []).map(pieceFromFile));
}
