// The menu that adds a modifier, and the question that a spring asks when no bone is named for it.
import { useSignal } from '@preact/signals';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { schema, Settings } from '../../src/index.js';
import { clipNames } from '../local_model/own-file.js';
import { tell } from '../messages.js';
import type { Anatomy } from '../scene/anatomy.js';
import { strandsFrom } from '../stack/bone-names.js';
import type { StackEditor } from '../stack/editor.js';
import {
  exampleSettings,
  placeFor,
  presetsOf,
  type Recipe,
  springOf,
  springSettings,
  strandsFor,
} from '../stack/recipes.js';
import { BoneControl } from './names.js';
import { words } from './fields.js';

const STEPS: Partial<Record<string, number>> = {
  ArrowDown: 1,
  ArrowRight: 1,
  ArrowUp: -1,
  ArrowLeft: -1,
};

function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}

interface MenuProps {
  types: schema.ModifierType[];
  /** With nothing, if it was dismissed. */
  choose: (recipe?: Recipe) => void;
}

function Menu({ types, choose }: MenuProps) {
  const menu = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    reveal(menu.current);
    menu.current?.querySelector('button')?.focus();
  }, []);
  const type = (event: KeyboardEvent) => {
    const step = STEPS[event.key];
    if (event.key === 'Escape') choose();
    if (!step) return;
    event.preventDefault();
    const items = [...(menu.current?.querySelectorAll('button') ?? [])];
    items.at((items.indexOf(event.target as HTMLButtonElement) + step) % items.length)?.focus();
  };
  const group = (title: string, recipes: Recipe[]) => (
    <div role="group" aria-label={title}>
      <h3>{title}</h3>
      {recipes.map((recipe) => (
        <button
          key={recipe.name}
          role="menuitem"
          title={recipe.type.meaning}
          onClick={() => choose(recipe)}
        >
          {words(recipe.name)}
        </button>
      ))}
    </div>
  );
  return (
    <div class="menu" role="menu" ref={menu} onKeyDown={type}>
      {group('Presets', types.flatMap(presetsOf))}
      {group(
        'Types',
        types.map((it) => ({ name: it.name, type: it })),
      )}
    </div>
  );
}

interface Props {
  editor: StackEditor;
  anatomy: Anatomy;
  description: schema.Description;
  onAdded: (name: string) => void;
}

export function Adder({ editor, anatomy, description, onAdded }: Props) {
  const button = useRef<HTMLButtonElement>(null);
  const isOpen = useSignal(false);
  const asking = useSignal<Recipe | undefined>(undefined);
  const add = ({ name, type }: Recipe, settings: Settings) => {
    asking.value = undefined;
    onAdded(editor.add(name, type.name, settings, placeFor(type.name, editor.entries.value)));
  };
  const addSprings = (recipe: Recipe, strands: number[][]) => {
    const other = springOf(anatomy, strands[0], editor.entries.value);
    if (other) tell(`These bones also swing in “${other.name}”, so switch that off to compare.`);
    add(recipe, springSettings(anatomy, strands, recipe.preset?.choice));
  };
  const choose = (recipe?: Recipe) => {
    isOpen.value = false;
    button.current?.focus();
    if (!recipe) return;
    if (recipe.type.name === 'spring_chain') {
      const strands = strandsFor(recipe.name, anatomy, editor.entries.value);
      if (strands.length > 0) addSprings(recipe, strands);
      else asking.value = recipe;
    } else {
      add(recipe, exampleSettings(recipe, anatomy, clipNames(editor)));
    }
  };
  const answer = (name: string) => {
    const root = anatomy.find(name);
    if (root === undefined) tell(`This rig has no bone “${name}”.`);
    else if (asking.value) addSprings(asking.value, strandsFrom(anatomy, root));
  };
  const toggle = () => {
    asking.value = undefined;
    isOpen.value = !isOpen.value;
  };
  return (
    <>
      <button
        class="adder"
        ref={button}
        aria-label="Add a modifier"
        aria-haspopup="menu"
        aria-expanded={isOpen.value}
        onClick={toggle}
      >
        + Add a modifier
      </button>
      {isOpen.value && <Menu types={description.types} choose={choose} />}
      {asking.value && (
        <div class="question" ref={reveal}>
          <p>
            {asking.value.preset && `No bone is named like “${asking.value.name}”. `}
            Which bone should swing, with all those below it?
          </p>
          <div class="field">
            <BoneControl label="First bone" value="" set={answer} />
            <button onClick={() => (asking.value = undefined)}>Cancel</button>
          </div>
        </div>
      )}
    </>
  );
}
