// What a watcher knows of its room's level, from its news.
import { isFieldSet } from '@bufbuild/protobuf';
import { IDENTITY, ROTATION, SCALE } from './pose.js';
import * as wire from './schema.js';
import { mix } from './wasm/poses.js';

/** Places that follow one another within so many seconds, or within a tick, are a motion. */
const LONGEST_MOTION_GAP = 1 / 8;
const MOST_PLACES = 512;

export interface Mesh {
  /** Three numbers for each, in the piece's space. */
  readonly vertices: Float32Array;
  /** Three indices of vertices for each. */
  readonly triangles: Uint32Array;
}

interface Place {
  time: number;
  transform: number[];
  isJump: boolean;
}

function moved(from: readonly number[], translation: number[], rotation: number[]): number[] {
  const transform = from.slice();
  const length = Math.hypot(...rotation);
  translation.forEach((part, i) => (transform[i] = part));
  if (length > 0) rotation.forEach((part, i) => (transform[ROTATION + i] = part / length));
  return transform;
}

/** Places without a time hold for all times. */
export function timeOf(list: wire.PlaceList): number {
  return isFieldSet(list, wire.PlaceListSchema.field.time) ? list.time : -Infinity;
}

/** A box or a mesh of the level. It has neither if the subscription has noMeshes. */
export class Piece {
  readonly name: string;
  readonly layers: number;
  /** Its whole size, about its origin. */
  readonly box: number[] | undefined;
  readonly mesh: Mesh | undefined;
  /** By rising time. The first holds for all earlier times. */
  readonly #places: Place[];

  constructor({ name, layers, box, mesh, translation, rotation }: wire.Piece) {
    this.name = name;
    this.layers = layers || 1;
    this.box = box.length > 0 ? box : undefined;
    this.mesh = mesh && {
      vertices: new Float32Array(mesh.vertices),
      triangles: new Uint32Array(mesh.triangles),
    };
    this.#places = [
      { time: -Infinity, transform: moved(IDENTITY, translation, rotation), isJump: true },
    ];
  }

  /**
   * Its translation and rotation, seven numbers, where a shot at that time would find it. Give the
   * playhead's time to draw it with the characters. Default: its latest place.
   */
  sample(time = Infinity): number[] {
    return this.#transformAt(time).slice(0, SCALE);
  }

  /** For the client: it has been moved. */
  place(
    { translation, rotation, teleport }: wire.PlaceEvent,
    time: number,
    tickRate: number,
  ): void {
    const places = this.#places;
    const transform = moved(this.#transformAt(time), translation, rotation);
    const wasJump = places.some((it) => it.time === time && it.isJump);
    while (places.length > 0 && places[places.length - 1].time >= time) places.pop();
    const gap = time - (places.at(-1)?.time ?? -Infinity);
    const isMotion = gap <= Math.max(LONGEST_MOTION_GAP, 1 / tickRate) + 1e-6;
    places.push({ time, transform, isJump: teleport || wasJump || !isMotion });
    if (places.length > MOST_PLACES) places.shift();
  }

  #transformAt(time: number): number[] {
    const places = this.#places;
    let index = places.length - 1;
    while (index > 0 && places[index].time > time) index--;
    const [before, after] = [places[index], places.at(index + 1)];
    if (!after || after.isJump || time <= before.time) return before.transform;
    const [from, to] = [before, after].map(({ transform }) => ({
      root: transform,
      transforms: [],
    }));
    return mix(from, to, (time - before.time) / (after.time - before.time)).root;
  }
}
