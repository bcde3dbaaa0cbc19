// Characters and events, in the form that docs/files.md gives them.
import type { Json, Settings } from './settings.js';

export interface TransformFile {
  translation?: number[];
  rotation?: number[];
  scale?: number[];
}

export interface RigFile {
  bones: ({ name: string; parent?: string } & TransformFile)[];
  /** Role to bone. */
  humanoid?: Record<string, string>;
}

/** Exactly one other key is the type, and holds that type's settings. */
export interface StackEntry extends Settings {
  name?: string;
  /** Setting to variable. */
  bindings?: Record<string, string>;
  active?: boolean;
  influence?: number;
  weight_overrides?: Settings[];
  max_lod?: number;
  property_set?: string;
}

/** The settings that every type has, which stand beside a stack entry's type. */
export const COMMON_KEYS = ['active', 'influence', 'weight_overrides', 'max_lod', 'property_set'];

export interface HitboxFile {
  name?: string;
  bone: string;
  from?: number[];
  to?: number[];
  radius: number;
}

/** A clip as `sinew import` writes it out. */
export interface ClipFile {
  /** Base64. */
  data: string;
  markers?: { name: string; time: number }[];
}

/** A piece of the level. It has a box or a mesh. */
export interface PieceFile {
  name: string;
  translation?: number[];
  rotation?: number[];
  layers?: number;
  box?: { size: number[] };
  /** Each is a list of triples, a flat array, or base64 as `sinew import` writes it. */
  mesh?: {
    vertices: number[][] | ArrayLike<number> | string;
    triangles: number[][] | ArrayLike<number> | string;
  };
}

export interface PlaceFile {
  piece: string;
  translation?: number[];
  rotation?: number[];
  teleport?: boolean;
}

export interface ProfileFile {
  variables?: Record<string, Json>;
  stack?: StackEntry[];
  states?: Record<string, { enter?: CharacterEvent[]; leave?: CharacterEvent[] }>;
  hitboxes?: HitboxFile[];
  presets?: string[];
  bounds?: {
    max_bone_offset?: number;
    max_hips_offset?: number;
    max_scale?: number;
    max_root_speed?: number;
    may_teleport?: boolean;
    max_lag?: number;
    max_root_tilt?: number;
    max_turn_speed?: number;
    max_hips_speed?: number;
    max_limb_speed?: number;
    max_depth?: number;
    free_joints?: boolean;
  };
}

export interface CharacterFile extends ProfileFile {
  rig: RigFile;
  source_rig?: RigFile;
  tick_rate?: number;
  clips?: Record<string, ClipFile>;
  level?: PieceFile[];
  /** Name to type to settings. */
  property_sets?: Record<string, Record<string, Settings>>;
  wind?: { velocity?: number[]; gust?: number; gust_period?: number; seed?: number };
  profiles?: Record<string, ProfileFile>;
}

export interface EventBodies {
  set: { modifier: string; field?: string; value?: Json; settings?: Settings };
  bind: { modifier: string; field: string; variable?: string };
  tween: {
    modifier?: string;
    field?: string;
    variable?: string;
    to: number;
    duration: number;
    transition?: string;
    ease?: string;
    then_deactivate?: boolean;
  };
  reset: { modifier?: string };
  teleport: { mode?: 'keep' | 'reset' };
  hit: {
    direction: number[];
    strength?: number;
    bone?: string;
    point?: number[];
    blast_radius?: number;
  };
  impulse: { modifier?: string; force?: number[]; torque?: number[] };
  play: { modifier: string; motion?: string; fade?: number };
  insert: { modifier: StackEntry; index?: number };
  remove: { modifier: string };
  move: { modifier: string; index: number };
  swap: { profile: string; fade?: number };
  enter: { state: string; duration?: number };
  leave: { state: string; duration?: number };
  track: { variable: string; character: number; bone?: string; offset?: number[] };
  lod: { level: number };
  layers: { bits: number };
  tag: { value: number | bigint | string };
  place: PlaceFile & { time?: number };
}

/** An object of one key, such as `{ hit: { direction: [0, 0, -1] } }`. */
export type CharacterEvent = {
  [Kind in keyof EventBodies]: Pick<EventBodies, Kind>;
}[keyof EventBodies];
