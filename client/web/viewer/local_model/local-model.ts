// A model from the user's disk, which the page itself defines, spawns and streams.
import { VRMUtils } from '@pixiv/three-vrm';
import { Box3, Vector3 } from 'three';
import type { GLTF } from 'three/addons/loaders/GLTFLoader.js';
import type { Client } from '../../src/index.js';
import { Avatar } from '../../src/three/index.js';
import { reasonOf, tell } from '../messages.js';
import { loadModel, vrmOf } from '../scene/models.js';
import type { RoomView } from '../scene/room-view.js';
import { fitHitboxes } from './hitboxes.js';
import { motionOf } from './motion.js';

const MOST_IN_FLIGHT = 16;
/** Metres. A model that is far from this is in other units, and is scaled to it. */
const USUAL_SIZE = 1.6;

function prepare(gltf: GLTF, beside: Box3): Avatar {
  const { scene } = gltf;
  const vrm = vrmOf(gltf);
  const joints = [...(vrm?.springBoneManager?.joints ?? [])];
  const avatar = new Avatar(gltf);
  const { character } = avatar;
  character.hitboxes = fitHitboxes(avatar, new Set(joints.map(({ bone }) => bone)));
  const bone = character.rig.humanoid?.Spine ?? character.rig.bones[0].name;
  character.stack.unshift({ name: 'flinch', hit_reaction: { bone, parents: 1 } });

  const size = Math.max(...new Box3().setFromObject(scene).getSize(new Vector3()));
  if (Math.abs(Math.log(size / USUAL_SIZE)) > 1.5 && size > 0)
    scene.scale.setScalar(USUAL_SIZE / size);
  if (!beside.isEmpty())
    scene.position.set(beside.max.x + 0.6, 0, (beside.min.z + beside.max.z) / 2);
  if (vrm) VRMUtils.rotateVRM0(vrm);
  return avatar;
}

class LocalModel {
  readonly #move: (time: number) => void;
  readonly #avatar: Avatar;
  readonly #client: Client;
  readonly #stop: () => void;
  #id: number | undefined;
  #inFlight = 0;
  readonly #timer: ReturnType<typeof setInterval>;

  constructor(
    readonly roomView: RoomView,
    readonly metadata: { name: string; model: string },
    gltf: GLTF,
  ) {
    this.#client = roomView.session.liveClient();
    this.#avatar = prepare(gltf, roomView.bounds());
    this.#move = motionOf(gltf);
    this.#stop = this.#client.on('join', () => void this.#spawn());
    if (this.#client.state === 'joined') void this.#spawn();
    this.#timer = setInterval(() => this.#stream(), 1000 / 60);
  }

  leave(): void {
    this.#stop();
    clearInterval(this.#timer);
    URL.revokeObjectURL(this.metadata.model);
    // Refused if it went with its connection.
    if (this.#id) this.#client.despawn(this.#id).catch(() => undefined);
  }

  async #spawn(): Promise<void> {
    const client = this.#client;
    const profile = `guest of ${client.welcome?.member ?? 0}`;
    this.#id = undefined;
    try {
      await client.define(profile, this.#avatar.character);
      this.#id = await client.spawn(profile, { metadata: this.metadata });
      this.roomView.session.selectedId.value = this.#id;
      this.roomView.reframe();
    } catch (error) {
      tell(`The room refused ${this.metadata.name}: ${reasonOf(error)}`);
    }
  }

  /** In a hidden tab this stops, and the room's stand-in frames take over. */
  #stream(): void {
    const client = this.#client;
    if (client.state === 'closed') this.leave();
    if (document.hidden) return;
    if (!this.#id || client.state !== 'joined' || this.#inFlight >= MOST_IN_FLIGHT) return;
    this.#move(client.roomTime());
    this.#inFlight++;
    void client
      .step([this.#avatar.frame(this.#id)], { view: { noBones: true } })
      .catch(tell)
      .finally(() => this.#inFlight--);
  }
}

let current: LocalModel | undefined;

/** It takes the place of the last one. The file goes to no server. */
export async function tryModel(roomView: RoomView, file: File): Promise<void> {
  const model = URL.createObjectURL(file);
  try {
    const gltf = await loadModel(model);
    current?.leave();
    current = new LocalModel(roomView, { name: file.name, model }, gltf);
  } catch (error) {
    URL.revokeObjectURL(model);
    tell(`${file.name} did not load: ${reasonOf(error)}`);
  }
}
