import { Vector3 } from 'three';
import type { schema } from '../../src/index.js';
import type { Figure } from './figure.js';
import type { Stage } from './stage.js';

const MOST_MARKS = 24;

/** Names each bone that is hit, where it was hit, until the label has faded. */
export class Marks {
  readonly #points = new Map<HTMLElement, Vector3>();

  constructor(
    readonly stage: Stage,
    readonly layer: HTMLElement,
  ) {}

  hit(figure: Figure, { bone, point }: schema.HitEvent): void {
    const index = figure.anatomy.find(bone) ?? figure.anatomy.roles.get('Spine') ?? 0;
    this.add(
      bone || 'hit',
      point.length > 0 ? new Vector3().fromArray(point) : figure.placeOf(index),
    );
  }

  add(text: string, point: Vector3): void {
    const mark = Object.assign(document.createElement('div'), { className: 'mark' });
    mark.appendChild(document.createElement('span')).textContent = text;
    mark.onanimationend = ({ target, pseudoElement }) => {
      if (target === mark && !pseudoElement) this.#remove(mark);
    };
    this.#points.set(this.layer.appendChild(mark), point);
    this.stage.pin(mark, point);
    for (const old of [...this.#points.keys()].slice(0, -MOST_MARKS)) this.#remove(old);
  }

  show(): void {
    for (const [mark, point] of this.#points) this.stage.pin(mark, point);
  }

  #remove(mark: HTMLElement): void {
    mark.remove();
    this.#points.delete(mark);
  }
}
