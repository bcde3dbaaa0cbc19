// What a client knows of a room's characters, from its news.
import { type BufferOptions, PoseBuffer } from './buffer.js';
import { CompactDecoder, CompactTable } from './compact.js';
import type { PackedPose } from './decode.js';
import { SinewError } from './error.js';
import { Playhead, type PlayheadOptions } from './playhead.js';
import type { Pose } from './pose.js';
import {
  type Definition,
  type Event,
  type Newcomer,
  type Profile,
  type Rig,
  Status,
} from './schema.js';

/** A character that the client watches. */
export interface Character {
  readonly id: number;
  /** The member whose it is. */
  owner: number;
  readonly rig: Rig;
  /** As the client first met it, and the events that had then made it differ from that. */
  readonly profile: Profile;
  readonly edits: readonly Event[];
  /** These three follow its events. The states are those that it has entered and not left. */
  readonly states: Set<string>;
  layers: number;
  tag: bigint;
  readonly metadata: Uint8Array;
  readonly poses: PoseBuffer;
}

export type Smoothing = PlayheadOptions & BufferOptions;

/** Replies and the subscription each have a stream of compact poses for every character. */
export type Source = 'replies' | 'subscription';

export class CharacterTable {
  readonly characters = new Map<number, Character>();
  playhead: Playhead;
  readonly #smoothing: Smoothing;
  readonly #definitions = new Map<number, Definition['kind']>();
  readonly #tables = new WeakMap<Rig, CompactTable>();
  readonly #decoders = {
    replies: new Map<number, CompactDecoder>(),
    subscription: new Map<number, CompactDecoder>(),
  };

  constructor(smoothing: Smoothing = {}) {
    this.#smoothing = smoothing;
    this.playhead = new Playhead(smoothing);
  }

  define({ id, kind }: Definition): void {
    this.#definitions.set(id, kind);
  }

  forget(id: number): void {
    this.#definitions.delete(id);
  }

  add(id: number, newcomer: Newcomer): Character {
    const { rig, profile, owner, metadata, edits, layers, tag } = newcomer;
    const template = this.#definitions.get(profile);
    if (template?.case !== 'profile') {
      throw new SinewError(Status.PROTOCOL, 'newcomer.profile', `no definition ${profile}`);
    }
    const poses = new PoseBuffer(this.playhead, this.#smoothing);
    const character = {
      id,
      owner,
      rig: this.#rig(rig),
      profile: template.value,
      edits,
      states: new Set(newcomer.states),
      layers,
      tag,
      metadata,
      poses,
    };
    this.characters.set(id, character);
    return character;
  }

  note(id: number, { kind }: Event): void {
    const character = this.characters.get(id);
    if (!character) return;
    if (kind.case === 'enter') character.states.add(kind.value.state);
    else if (kind.case === 'leave') character.states.delete(kind.value.state);
    else if (kind.case === 'swap') character.states.clear();
    else if (kind.case === 'layers') character.layers = kind.value;
    else if (kind.case === 'tag') character.tag = kind.value;
  }

  remove(id: number): Character | undefined {
    const character = this.characters.get(id);
    this.characters.delete(id);
    this.#decoders.subscription.delete(id);
    // In a driven room, the next character's time may start again.
    if (this.characters.size === 0) this.playhead = new Playhead(this.#smoothing);
    return character;
  }

  dropReplies(id: number): void {
    this.#decoders.replies.delete(id);
  }

  /** For a member that is gone, once its characters have been removed. */
  clear(): void {
    this.#definitions.clear();
    this.#decoders.replies.clear();
  }

  /** Throws if it is compact and does not follow on from those before. */
  unpack(packed: PackedPose, source: Source): Pose {
    const { character, compact, rig } = packed;
    if (!compact) return packed;
    const decoders = this.#decoders[source];
    if (rig) decoders.set(character, new CompactDecoder(this.#table(rig)));
    const pose = decoders.get(character)?.read(compact, character);
    if (!pose) throw new SinewError(Status.NOT_FOUND, 'compact', 'no whole pose came before it');
    pose.details = packed.details;
    return pose;
  }

  #rig(id: number): Rig {
    const definition = this.#definitions.get(id);
    if (definition?.case === 'rig') return definition.value;
    throw new SinewError(Status.PROTOCOL, 'rig', `no definition ${id}`);
  }

  #table(id: number): CompactTable {
    const rig = this.#rig(id);
    const table = this.#tables.get(rig) ?? new CompactTable(rig);
    this.#tables.set(rig, table);
    return table;
  }
}
