export { type BufferOptions, PoseBuffer } from './buffer.js';
export {
  type Budget,
  Client,
  type ClientEvents,
  type ClientOptions,
  connect,
  type Hidden,
  type Query,
  type Results,
  type SpawnOptions,
  type Subscription,
  type View,
} from './client.js';
export {
  CompactDecoder,
  CompactEncoder,
  type CompactInput,
  CompactTable,
  type EncoderOptions,
  IN_STEP,
  WHOLE,
} from './compact.js';
export { SinewError } from './error.js';
export type * from './file.js';
export type { Channel, Frame } from './frames.js';
export { rigFromFile } from './from-file.js';
export {
  Clip,
  type ClipOptions,
  importCharacter,
  type Imported,
  type ImportOptions,
} from './import.js';
export type { Mesh, Piece } from './level.js';
export { type Access, DEFAULT_URL } from './link.js';
export { Playhead, type PlayheadOptions } from './playhead.js';
export { type Pose, type PoseDetails, ROTATION, SCALE, STRIDE } from './pose.js';
export type { Character, Smoothing } from './character-table.js';
export { boneOrder, restPose } from './rig.js';
export * as schema from './schema.js';
export { Clock, QueryKind, Role, Space, Status } from './schema.js';
export {
  type AttachOptions,
  Session,
  type SessionCounts,
  type SessionEvents,
  type SessionOptions,
} from './session.js';
export type { SessionAvatar, SessionInput } from './session-avatar.js';
export {
  flatten,
  fromValue,
  type Json,
  nest,
  settingAt,
  type Settings,
  withSetting,
} from './settings.js';
export { survey } from './survey.js';
export type { State } from './reconnect.js';
export { type Blueprint, blueprintToFile } from './to-file.js';
export type { Files } from './wasm/module.js';
