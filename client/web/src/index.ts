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
export { CompactDecoder } from './compact/decoder.js';
export { CompactEncoder, type EncoderOptions, IN_STEP, WHOLE } from './compact/encoder.js';
export type { CompactInput } from './compact/quantise.js';
export { boneOrder, CompactTable, restPose } from './compact/table.js';
export { SinewError } from './error.js';
export type * from './file.js';
export type { Channel, Frame } from './frames.js';
export { rigFromFile } from './from-file.js';
export type { Mesh, Piece } from './level.js';
export { type Access, DEFAULT_URL } from './link.js';
export { Playhead, type PlayheadOptions } from './playhead.js';
export { type Pose, type PoseDetails, ROTATION, SCALE, STRIDE } from './pose.js';
export type { Character, Smoothing } from './character-table.js';
export * as schema from './schema.js';
export { Clock, QueryKind, Role, Space, Status } from './schema.js';
export { flatten, fromValue, type Json, nest, type Settings } from './settings.js';
export { survey } from './survey.js';
export type { State } from './reconnect.js';
export { type Blueprint, blueprintToFile } from './to-file.js';
