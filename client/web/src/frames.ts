// Turns frames into messages, and into compact ones where that was asked for and loses nothing.
import { create } from '@bufbuild/protobuf';
import { CompactEncoder, CompactTable } from './compact.js';
import { invalid } from './error.js';
import type { CharacterEvent, TransformFile } from './file.js';
import { type CommandInit, eventFromFile } from './from-file.js';
import { ROTATION, SCALE, STRIDE } from './pose.js';
import * as wire from './schema.js';
import { type Json, toValue } from './settings.js';

/** Numbers for bones 0, 1, 2 and so on, or for those listed. */
export type Channel = ArrayLike<number> | { values: ArrayLike<number>; bones: ArrayLike<number> };

/** One character's input at one time. Whatever it leaves out keeps its last input value. */
export interface Frame {
  character: number;
  /** Seconds; must increase. Without this or a tick, the room's time now. */
  time?: number;
  tick?: number;
  /** Ten numbers, or some of the parts. */
  root?: ArrayLike<number> | TransformFile;
  space?: wire.Space;
  /** Ten numbers a bone. Later channels win. */
  transforms?: Channel;
  translations?: Channel;
  rotations?: Channel;
  scales?: Channel;
  variables?: Record<string, Json>;
  events?: CharacterEvent[];
}

function channelOf(channel: Channel | undefined) {
  if (!channel) return undefined;
  if ('length' in channel) return { values: Array.from(channel) };
  return { values: Array.from(channel.values), bones: Array.from(channel.bones) };
}

function placementOf(root: Frame['root']): TransformFile | undefined {
  if (!root || !('length' in root)) return root;
  if (root.length !== STRIDE) throw invalid('root', `must have ten numbers, not ${root.length}`);
  const parts = Array.from(root);
  return {
    translation: parts.slice(0, ROTATION),
    rotation: parts.slice(ROTATION, SCALE),
    scale: parts.slice(SCALE),
  };
}

function poseOf(frame: Frame, time: number) {
  return {
    when:
      frame.tick === undefined
        ? ({ case: 'time', value: time } as const)
        : ({ case: 'tick', value: BigInt(frame.tick) } as const),
    root: placementOf(frame.root),
    space: frame.space,
    transforms: channelOf(frame.transforms),
    translations: channelOf(frame.translations),
    rotations: channelOf(frame.rotations),
    scales: channelOf(frame.scales),
  };
}

export class FrameWriter {
  readonly #precision: number | undefined;
  /** The input rigs of what this client has put and spawned. */
  readonly #rigs = new Map<string | undefined, wire.Rig>();
  readonly #profiles = new Map<string | undefined, CompactTable>();
  readonly #streams = new Map<number, { table: CompactTable; encoder?: CompactEncoder }>();

  /** Without a precision, all frames are exact. */
  constructor(precision?: number) {
    this.#precision = precision;
  }

  /** Hears of each command that the room has taken. A spawn comes with the id that it got. */
  note(command: CommandInit, spawned = 0): void {
    if (!this.#precision) return;
    if (command.case === 'putRig') {
      this.#rigs.set(command.value.name, create(wire.RigSchema, command.value));
    } else if (command.case === 'putProfile') {
      const { sourceRig = '', rig: ownRig } = command.value;
      const rig = this.#rigs.get(sourceRig || ownRig);
      if (rig) this.#profiles.set(command.value.name, new CompactTable(rig));
      else this.#profiles.delete(command.value.name);
    } else if (command.case === 'spawn') {
      const table = this.#profiles.get(command.value.profile);
      if (table) this.#streams.set(spawned, { table });
      else this.#streams.delete(spawned);
    } else if (command.case === 'despawn') {
      this.#streams.delete(command.value);
    } else if (command.case === 'dropRig' || command.case === 'dropProfile') {
      (command.case === 'dropRig' ? this.#rigs : this.#profiles).delete(command.value);
    }
  }

  /** After a refusal, each stream must begin again with a whole frame. */
  restart(): void {
    for (const stream of this.#streams.values()) stream.encoder = undefined;
  }

  clear(): void {
    for (const known of [this.#rigs, this.#profiles, this.#streams]) known.clear();
  }

  write(frame: Frame, now: number, tickRate?: number) {
    const time = frame.time ?? now;
    const compact = this.#compact(frame, time, tickRate);
    return {
      character: frame.character,
      ...(compact ? { compact } : poseOf(frame, time)),
      variables: Object.entries(frame.variables ?? {}).map(([variable, json]) => ({
        variable,
        value: toValue(json),
      })),
      events: frame.events?.map(eventFromFile),
    };
  }

  /** A compact frame gives the root and every bone, so only a frame that does so can be one. */
  #compact(frame: Frame, time: number, tickRate?: number): Uint8Array | undefined {
    const { root, transforms, tick } = frame;
    const stream = this.#streams.get(frame.character);
    const isPlain = !frame.space && !frame.translations && !frame.rotations && !frame.scales;
    if (!stream || !isPlain || !root || !('length' in root)) return undefined;
    if (!transforms || !('length' in transforms)) return undefined;
    if (transforms.length !== stream.table.root * STRIDE) return undefined;
    stream.encoder ??= new CompactEncoder(stream.table, { precision: this.#precision, tickRate });
    stream.encoder.push({ tick, time, root, transforms });
    return stream.encoder.write();
  }
}
