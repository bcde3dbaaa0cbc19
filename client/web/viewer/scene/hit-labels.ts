import { Vector3 } from 'three';
import type { schema } from '../../src/index.js';
import type { CharacterView } from './character-view.js';
import type { Renderer } from './renderer.js';

const MOST_LABELS = 24;

/** Names each bone that is hit, where it was hit, until the label has faded. */
export class HitLabels {
  readonly #points = new Map<HTMLElement, Vector3>();

  constructor(
    readonly renderer: Renderer,
    readonly layer: HTMLElement,
  ) {}

  hit(characterView: CharacterView, { bone, point }: schema.HitEvent): void {
    const index = characterView.anatomy.find(bone) ?? characterView.anatomy.roles.get('Spine') ?? 0;
    this.add(
      bone || 'hit',
      point.length > 0 ? new Vector3().fromArray(point) : characterView.placeOf(index),
    );
  }

  add(text: string, point: Vector3): void {
    const label = Object.assign(document.createElement('div'), { className: 'hit-label' });
    label.appendChild(document.createElement('span')).textContent = text;
    label.onanimationend = ({ target, pseudoElement }) => {
      if (target === label && !pseudoElement) this.#remove(label);
    };
    this.#points.set(this.layer.appendChild(label), point);
    this.renderer.pin(label, point);
    for (const old of [...this.#points.keys()].slice(0, -MOST_LABELS)) this.#remove(old);
  }

  show(): void {
    for (const [label, point] of this.#points) this.renderer.pin(label, point);
  }

  #remove(label: HTMLElement): void {
    label.remove();
    this.#points.delete(label);
  }
}
