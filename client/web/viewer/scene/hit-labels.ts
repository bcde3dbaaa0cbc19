import { Vector3 } from 'three';
import type { schema } from '../../src/index.js';
import type { CharacterView } from './character-view.js';
import type { Renderer } from './renderer.js';

const MOST_LABELS = 24;
/** Seconds, by which a frame's time may fall short of its tick's. */
const ROUNDING = 1e-6;

interface Hit {
  characterView: CharacterView;
  event: schema.HitEvent;
  time: number;
}

/** Says what each shot met, where it met it, until the label has faded. */
export class HitLabels {
  readonly #points = new Map<HTMLElement, Vector3>();
  /** A character has one label at a time, or a burst would pile them up. */
  readonly #latest = new WeakMap<CharacterView, HTMLElement>();
  #waiting: Hit[] = [];

  constructor(
    readonly renderer: Renderer,
    readonly layer: HTMLElement,
  ) {}

  /** A hit that was dealt. It is named once its character is drawn at that time, and so flinches. */
  hit(hit: Hit): void {
    this.#waiting = [...this.#waiting, hit].slice(-MOST_LABELS);
  }

  /** For a shot that dealt no hit. */
  note(text: string, point: Vector3): void {
    this.#add('hit-label harmless', point, text);
  }

  /** Answers a click at once, since the label of its hit may be a second away. */
  ripple(point: Vector3): void {
    this.#add('ripple', point);
  }

  show(): void {
    const isDue = ({ characterView, time }: Hit) =>
      (characterView.time ?? -Infinity) >= time - ROUNDING;
    for (const { characterView, event } of this.#waiting.filter(isDue)) {
      const { anatomy } = characterView;
      const point =
        event.point.length > 0
          ? new Vector3().fromArray(event.point)
          : characterView.placeOf(anatomy.find(event.bone) ?? anatomy.roles.get('Spine') ?? 0);
      const last = this.#latest.get(characterView);
      if (last) this.#remove(last);
      this.#latest.set(characterView, this.#add('hit-label', point, event.bone || 'hit'));
    }
    this.#waiting = this.#waiting.filter((hit) => !isDue(hit));
    for (const [label, point] of this.#points) this.renderer.pin(label, point);
  }

  #add(className: string, point: Vector3, text?: string): HTMLElement {
    const label = Object.assign(document.createElement('div'), { className });
    if (text) label.appendChild(document.createElement('span')).textContent = text;
    label.onanimationend = () => this.#remove(label);
    this.#points.set(this.layer.appendChild(label), point);
    this.renderer.pin(label, point);
    for (const old of [...this.#points.keys()].slice(0, -MOST_LABELS)) this.#remove(old);
    return label;
  }

  #remove(label: HTMLElement): void {
    label.remove();
    this.#points.delete(label);
  }
}
