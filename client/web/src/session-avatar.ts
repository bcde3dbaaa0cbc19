import { invalid, SinewError } from './error.js';
import type { CharacterEvent } from './file.js';
import { eventFromFile } from './from-file.js';
import { IDENTITY, type Pose } from './pose.js';
import { EventSchema, Status, ValueSchema } from './schema.js';
import { type Json, toValue } from './settings.js';
import type { Calls, Pointer } from './wasm/calls.js';
import { putMessage, putText } from './wasm/module.js';
import { readIndices, readPose, writePose } from './wasm/poses.js';

export interface SessionInput {
  /** Ten numbers. Default: at the origin. */
  root?: ArrayLike<number>;
  /** Ten for each bone, in its parent's space. Leave them out if the stack makes the pose. */
  transforms?: ArrayLike<number>;
}

interface Making {
  call<Value>(work: (c: Calls, session: Pointer) => Value): Value;
  isOpen(): boolean;
  avatar: Pointer;
  /** Of its own skeleton, if it has one. */
  boneCount?: number;
}

/** One character of a session, which makes it. */
export class SessionAvatar {
  readonly #made: Making;
  #avatar: Pointer;
  #transforms: Float32Array | undefined;
  #bones: Int32Array | undefined;

  constructor(made: Making) {
    this.#made = made;
    this.#avatar = made.avatar;
  }

  /** 0 until the room has answered its spawn. */
  get character(): number {
    return this.#call((c) => c.avatarCharacter(this.#avatar));
  }

  /** Whether its character is stepped here just now, and so takes input. */
  get isOwn(): boolean {
    return this.#ownBoneCount() > 0;
  }

  /** Gives the next update its input. An avatar that is not the session's own ignores it. */
  setInput({ root = IDENTITY, transforms }: SessionInput): void {
    const own = this.#ownBoneCount();
    if (own === 0) return;
    const wanted = this.#made.boneCount ?? own;
    const count = writePose(root, transforms ?? []);
    if (transforms && count !== wanted) {
      throw invalid('transforms', `must be of ${wanted} bones, not ${count}`);
    }
    this.#call((c) => c.avatarSetInput(this.#avatar, transforms !== undefined));
  }

  /** Sets a variable with its next frame. */
  set(variable: string, value: Json): void {
    this.#call((c) =>
      c.avatarSet(this.#avatar, putText(variable), ...putMessage(ValueSchema, toValue(value))),
    );
  }

  /** The event runs before its next tick. */
  send(event: CharacterEvent): void {
    const message = eventFromFile(event);
    this.#call((c) => c.avatarSend(this.#avatar, ...putMessage(EventSchema, message)));
  }

  /**
   * Its pose as of the last update, good until the next draw. One that is the session's own has
   * only the bones that its stack has moved. Shots find the character where this last drew it.
   */
  draw(): Pose | undefined {
    const count = this.#call((c, session) => c.avatarDraw(session, this.#avatar));
    if (count < 0) return undefined;
    const pose = readPose(this.character, count, this.#transforms);
    this.#transforms = pose.transforms;
    this.#bones = pose.bones = readIndices(count, this.#bones);
    return pose;
  }

  /** Despawns its character too, if it spawned it. */
  destroy(): void {
    if (this.#avatar && this.#made.isOpen()) this.#call((c) => c.avatarDestroy(this.#avatar));
    this.#avatar = 0;
  }

  #ownBoneCount(): number {
    return this.#call((c, session) => c.avatarBoneCount(session, this.#avatar));
  }

  #call<Value>(work: (c: Calls, session: Pointer) => Value): Value {
    if (!this.#avatar) throw new SinewError(Status.CLOSED, '', 'the avatar was destroyed');
    return this.#made.call(work);
  }
}
