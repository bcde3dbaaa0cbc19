// A character from the user's disk, which the page itself defines, spawns and streams.
import { signal } from '@preact/signals';
import { Quaternion, Vector3 } from 'three';
import { type CharacterFile, type Client, Role } from '../../src/index.js';
import { reasonOf, tell } from '../messages.js';
import { takeModelBack } from '../scene/models.js';
import type { RoomView } from '../scene/room-view.js';
import { type Motion, type Player, standStill } from './motions.js';
import type { Source } from './source.js';

const MOST_IN_FLIGHT = 16;
/** Metres between it and the others in its room. */
const GAP = 0.6;
const HALF_TURN = new Quaternion(0, 1, 0, 0);

/** What has been dropped, made into one character. */
export interface Parts {
  /** The file that gave its skeleton and any mesh, and the character file that tunes it. */
  body: Source;
  tuning?: Source;
  character: CharacterFile;
  /** Its mesh, for loadModel(). */
  address?: string;
}

export class LocalModel {
  readonly motions = signal<Motion[]>([]);
  readonly motion = signal(standStill);
  readonly id = signal<number | undefined>(undefined);
  readonly #stop: () => void;
  readonly #timer: ReturnType<typeof setInterval>;
  #player: Player;
  #startedAt: number | undefined;
  #inFlight = 0;
  #hasLeft = false;
  #hasOfferedLevel = false;

  constructor(
    readonly roomView: RoomView,
    readonly client: Client,
    readonly parts: Parts,
    readonly place = placeBeside(roomView, parts.body),
  ) {
    this.#player = standStill.open(this.#inputRig);
    this.#stop = client.on('join', () => void this.#spawn());
    if (client.state === 'joined') void this.#spawn();
    this.#timer = setInterval(() => this.#stream(), 1000 / 60);
  }

  /** That of the file which its stack came from. */
  get name(): string {
    return (this.parts.tuning ?? this.parts.body).name;
  }

  get hasLeft(): boolean {
    return this.#hasLeft;
  }

  /** One that cannot be played is told of, and changes nothing. */
  play(motion: Motion): void {
    try {
      this.#player = motion.open(this.#inputRig);
      this.#startedAt = undefined;
      this.motion.value = motion;
    } catch (error) {
      tell(`${motion.label} cannot be played: ${reasonOf(error)}`);
    }
  }

  leave(): void {
    this.#hasLeft = true;
    this.#stop();
    clearInterval(this.#timer);
    if (this.parts.address) takeModelBack(this.parts.address);
    // Refused if it went with its connection.
    if (this.id.value) this.client.despawn(this.id.value).catch(() => undefined);
    this.id.value = undefined;
  }

  get #inputRig() {
    return this.parts.character.source_rig ?? this.parts.character.rig;
  }

  async #spawn(): Promise<void> {
    const { client, parts } = this;
    const profile = `guest of ${client.welcome?.member ?? 0}`;
    const metadata = { name: this.name, model: parts.address };
    const { role, member } = client.welcome ?? {};
    const isAlone = [...client.characters.values()].every(({ owner }) => owner === member);
    const wind = role === Role.AUTHORITY && isAlone ? parts.character.wind : undefined;
    this.id.value = undefined;
    try {
      await client.define(profile, { ...parts.character, level: [], wind });
      if (this.#hasLeft) return;
      this.id.value = await client.spawn(profile, { metadata });
      if (this.hasLeft) {
        this.leave();
        return;
      }
      this.roomView.session.selectedId.value = this.id.value;
      this.roomView.reframe();
      if (!this.#hasOfferedLevel)
        this.roomView.session.level.value?.adopt(this.name, parts.character.level ?? []);
      this.#hasOfferedLevel = true;
    } catch (error) {
      tell(`The room refused ${this.name}: ${reasonOf(error)}`);
    }
  }

  /** In a hidden tab this stops, and the room's stand-in frames take over. */
  #stream(): void {
    const { client } = this;
    if (client.state === 'closed') this.leave();
    const character = this.id.value;
    if (!character || document.hidden) return;
    if (client.state !== 'joined' || this.#inFlight >= MOST_IN_FLIGHT) return;
    const time = client.roomTime();
    const isFirst = this.#startedAt === undefined;
    this.#startedAt = Math.min(this.#startedAt ?? time, time);
    const { turn = new Quaternion(), transforms, events } = this.#player(time - this.#startedAt);
    const rotation = facesAway(this.parts.body) ? turn.multiply(HALF_TURN) : turn;
    const root = { translation: this.place, rotation: rotation.toArray() };
    const frame = { character, time, root, transforms, events: isFirst ? [{ reset: {} }] : events };
    this.#inFlight++;
    void client
      .step([frame], { view: { noBones: true } })
      .catch(tell)
      .finally(() => this.#inFlight--);
  }
}

/** As a VRM 0.x does. */
function facesAway({ anatomy }: Source): boolean {
  return new Vector3(0, 0, 1).applyQuaternion(anatomy.facing).z < -0.5;
}

function placeBeside(roomView: RoomView, { anatomy }: Source): number[] {
  const others = roomView.bounds();
  if (others.isEmpty()) return [0, 0, 0];
  return [others.max.x + Math.max(GAP, anatomy.height / 3), 0, (others.min.z + others.max.z) / 2];
}
