// The pieces that this tab has edited, as it left them. They outlast a reload and a lost room.
import { type Signal, signal } from '@preact/signals';
import { tell } from '../messages.js';
import { isSame, type Shape, type Shapes } from './pieces.js';

type Stored = Omit<Shape, 'mesh'> & { mesh?: { vertices: number[]; triangles: number[] } };

/** Numbers. A tab can store only a few megabytes. */
const LARGEST_STORED_MESH = 50_000;

function toStored({ mesh, ...shape }: Shape): Stored {
  if (!mesh || mesh.vertices.length + mesh.triangles.length > LARGEST_STORED_MESH) return shape;
  return { ...shape, mesh: { vertices: [...mesh.vertices], triangles: [...mesh.triangles] } };
}

function fromStored({ mesh, ...shape }: Stored): Shape {
  if (!mesh) return shape;
  const [vertices, triangles] = [new Float32Array(mesh.vertices), new Uint32Array(mesh.triangles)];
  return { ...shape, mesh: { vertices, triangles } };
}

export class KeptPieces {
  readonly shapes: Signal<Shapes>;
  readonly isUnsaved: Signal<boolean>;
  readonly #key: string;
  readonly #savedKey: string;

  constructor(room: string) {
    this.#key = `sinew.level.${room}`;
    this.#savedKey = `sinew.saved-level.${room}`;
    this.isUnsaved = signal(sessionStorage.getItem(this.#savedKey) === null);
    const stored = JSON.parse(sessionStorage.getItem(this.#key) ?? '[]') as [
      string,
      Stored | null,
    ][];
    this.shapes = signal(
      new Map(stored.map(([name, it]) => [name, it ? fromStored(it) : undefined])),
    );
  }

  keep(shapes: Shapes): void {
    this.#store([...new Map([...this.shapes.value, ...shapes])]);
    this.isUnsaved.value = true;
    sessionStorage.removeItem(this.#savedKey);
  }

  markSaved(): void {
    this.isUnsaved.value = false;
    try {
      sessionStorage.setItem(this.#savedKey, '');
    } catch {
      // In a full tab, the level counts as unsaved again after a reload.
    }
  }

  forget(names: string[]): void {
    this.#store([...this.shapes.value].filter(([name]) => !names.includes(name)));
  }

  /** Those that the room has otherwise. A mesh that was too large to store is taken from the room. */
  differing(presentOf: (name: string) => Shape | undefined): Shapes {
    const differing: Shapes = new Map();
    for (const [name, kept] of this.shapes.value) {
      const present = presentOf(name);
      const shape = !kept || kept.box || kept.mesh ? kept : present && { ...present, ...kept };
      if (!isSame(shape, present)) differing.set(name, shape);
    }
    return differing;
  }

  #store(entries: [string, Shape | undefined][]): void {
    this.shapes.value = new Map(entries);
    try {
      const stored = entries.map(([name, shape]) => [name, shape && toStored(shape)]);
      sessionStorage.setItem(this.#key, JSON.stringify(stored));
    } catch {
      tell('The tab has no space left to keep this level, so save it before you reload.');
    }
  }
}
