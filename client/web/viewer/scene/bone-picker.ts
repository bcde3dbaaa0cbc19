// Lets the user choose one of the selected character's bones by clicking on it.
import { signal } from '@preact/signals';
import type { CharacterView } from './character-view.js';
import type { Pointer } from './pointer.js';

/** While a bone is wanted, the function that gives it. */
export const giveBone = signal<((name?: string) => void) | undefined>(undefined);

/** Gives nothing if the user cancels, or selects another character. */
export function pickBone(): Promise<string | undefined> {
  giveBone.value?.();
  return new Promise((resolve) => {
    giveBone.value = (name) => {
      giveBone.value = undefined;
      resolve(name);
    };
  });
}

/** A dot on each joint, while a bone is wanted. */
export class BoneDots {
  #dots: HTMLElement[] = [];
  #subject: CharacterView | undefined;

  constructor(
    readonly pointer: Pointer,
    readonly layer: HTMLElement,
  ) {
    addEventListener('keydown', ({ key }) => {
      if (key === 'Escape') giveBone.value?.();
    });
  }

  show(selected: CharacterView | undefined): void {
    const subject = giveBone.value && selected;
    if (subject !== this.#subject) {
      for (const dot of this.#dots) dot.remove();
      this.#dots = subject ? this.#makeDots(subject) : [];
      this.#subject = subject;
    }
    if (!subject) return;
    this.#dots.forEach((dot, bone) => this.pointer.renderer.pin(dot, subject.placeOf(bone)));
  }

  #makeDots(subject: CharacterView): HTMLElement[] {
    return subject.character.rig.bones.map(({ name }, bone) => {
      const dot = Object.assign(document.createElement('div'), { className: 'bone-dot' });
      dot.dataset.bone = name;
      dot.onpointerdown = (event) => {
        const click = () => giveBone.value?.(name);
        this.pointer.press(event, { point: subject.placeOf(bone), click });
      };
      return this.layer.appendChild(dot);
    });
  }
}
