// A character's modifiers, in the order in which they run.
import { type Signal, useSignal } from '@preact/signals';
import type { schema } from '../../src/index.js';
import type { Anatomy } from '../scene/anatomy.js';
import { HANDLE_DISTANCE, isJiggle } from '../scene/inspector.js';
import type { ShownEntry, StackEditor } from '../stack/editor.js';
import { presetsOf, type Recipe, settingsOf } from '../stack/recipes.js';
import { BONE_LIST, Fields, words } from './fields.js';
import { IconButton } from './icon.js';
import { Slider } from './numbers.js';

/** These two are in an entry's heading. */
const HEADING_PATHS = ['active', 'influence'];

interface Props {
  editor: StackEditor;
  anatomy: Anatomy;
  description: schema.Description;
  mayEdit: boolean;
}

interface EntryProps extends Props {
  entry: ShownEntry;
  opened: Signal<string | undefined>;
}

/** Pointer events, since a phone has no drag and drop. The arrow keys do the same. */
function Grip({ editor, entry }: EntryProps) {
  const entries = editor.entries.value;
  const from = entries.indexOf(entry);
  const moveTo = (index: number) => {
    if (index !== from && entries[index]) editor.send({ move: { modifier: entry.name, index } });
  };
  const press = (down: PointerEvent) => {
    const grip = down.currentTarget as HTMLElement;
    const item = grip.closest('li') ?? grip;
    const items = [...(item.parentElement?.children ?? [])];
    const tops = items.map((other) => other.getBoundingClientRect().top);
    let index = from;
    grip.setPointerCapture(down.pointerId);
    grip.onpointermove = ({ clientY }) => {
      index = Math.max(tops.filter((top) => top < clientY).length - 1, 0);
      item.style.translate = `0 ${clientY - down.clientY}px`;
      for (const [i, other] of items.entries()) {
        other.setAttribute(
          'data-drop',
          i !== index || i === from ? '' : i < from ? 'above' : 'below',
        );
      }
    };
    grip.onlostpointercapture = () => {
      grip.onpointermove = null;
      item.style.translate = '';
      for (const other of items) other.removeAttribute('data-drop');
      moveTo(index);
    };
  };
  const type = (event: KeyboardEvent) => {
    const step = Number(event.key === 'ArrowDown') - Number(event.key === 'ArrowUp');
    if (step !== 0) event.preventDefault();
    moveTo(from + step);
  };
  return (
    <IconButton
      icon="grip"
      label={`Reorder ${entry.name}`}
      onPointerDown={press}
      onKeyDown={type}
    />
  );
}

function HandleDistance({ editor: { handleDistances }, entry: { name } }: EntryProps) {
  const distance = handleDistances.value.get(name) ?? HANDLE_DISTANCE;
  const set = (it: number) =>
    (handleDistances.value = new Map(handleDistances.value).set(name, it));
  return (
    <div class="field" title="How far from the bone its handle is drawn. It is not saved.">
      <span class="name">handle distance</span>
      <Slider label="handle distance" value={distance} range={[0, 1]} step={0.01} set={set} />
      <output>{distance.toFixed(2)} m</output>
    </div>
  );
}

function Body(props: EntryProps) {
  const { editor, entry, description } = props;
  const type = description.types.find(({ name }) => name === entry.type);
  const common = description.commonRows.filter(({ path }) => !HEADING_PATHS.includes(path));
  return (
    <div class="body">
      <p class="meaning">{type?.meaning.split(/(?<=\.) /)[0]}</p>
      {isJiggle(entry) && <HandleDistance {...props} />}
      <Fields form={{ editor, entry, rows: [...(type?.rows ?? []), ...common] }} />
    </div>
  );
}

function Modifier(props: EntryProps) {
  const { editor, entry, mayEdit, opened } = props;
  const { name, settings, refusal } = entry;
  const isOpen = mayEdit && opened.value === name;
  const isActive = settings.active !== false;
  const isInspected = editor.inspected.value.has(name);
  const influence = Number(settings.influence ?? 1);
  const toggle = () => {
    if (opened.value) editor.inspect(opened.value, false);
    opened.value = isOpen ? undefined : name;
    editor.inspect(name, !isOpen);
  };
  return (
    <li class={isActive ? '' : 'off'} aria-label={name}>
      <div class="top">
        <div class="heading">
          {mayEdit && <Grip {...props} />}
          {mayEdit && (
            <input
              type="checkbox"
              role="switch"
              aria-label={`${name} active`}
              checked={isActive}
              onChange={() => editor.set(name, 'active', !isActive)}
            />
          )}
          <button class="title" aria-expanded={isOpen} disabled={!mayEdit} onClick={toggle}>
            <b>{name}</b>
            <small>{words(entry.type)}</small>
          </button>
          {mayEdit && (
            <Slider
              label={`${name} influence`}
              value={influence}
              range={[0, 1]}
              step={0.01}
              set={(value) => editor.set(name, 'influence', value)}
            />
          )}
          <output>{Math.round(100 * influence)}%</output>
          <IconButton
            icon="eye"
            label={`Gizmos of ${name}`}
            isPressed={isInspected}
            onClick={() => editor.inspect(name, !isInspected)}
          />
          {mayEdit && (
            <IconButton icon="cross" label={`Remove ${name}`} onClick={() => editor.remove(name)} />
          )}
        </div>
        {refusal && (
          <p class="problem" role="alert">
            <span>Not applied yet. {refusal}</span>
            <button onClick={() => editor.discard(name)}>Discard</button>
          </p>
        )}
      </div>
      {isOpen && <Body {...props} />}
    </li>
  );
}

function Adder({ editor, anatomy, description, opened }: Omit<EntryProps, 'entry'>) {
  const presets = description.types.flatMap(presetsOf);
  const types: Recipe[] = description.types.map((type) => ({ name: type.name, type }));
  const all = [...presets, ...types];
  const options = (recipes: Recipe[]) =>
    recipes.map((recipe) => (
      <option key={recipe.name} value={all.indexOf(recipe)} title={recipe.type.meaning}>
        {words(recipe.name)}
      </option>
    ));
  const add = (select: HTMLSelectElement) => {
    const recipe = all[Number(select.value)];
    select.value = '';
    opened.value = editor.add(recipe.name, recipe.type.name, settingsOf(recipe, anatomy));
    editor.inspect(opened.value, true);
  };
  return (
    <select
      class="adder"
      aria-label="Add a modifier"
      onChange={(event) => add(event.currentTarget)}
    >
      <option value="" hidden>
        + Add a modifier
      </option>
      <optgroup label="Presets">{options(presets)}</optgroup>
      <optgroup label="Types">{options(types)}</optgroup>
    </select>
  );
}

export function StackList(props: Props) {
  const { editor, anatomy, mayEdit } = props;
  const opened = useSignal<string | undefined>(undefined);
  const bones = new Set([...anatomy.rig.bones.map(({ name }) => name), ...anatomy.roles.keys()]);
  return (
    <section>
      <h2>Stack</h2>
      <ol class="stack">
        {editor.entries.value.map((entry) => (
          <Modifier key={entry.name} {...props} entry={entry} opened={opened} />
        ))}
      </ol>
      {mayEdit && <Adder {...props} opened={opened} />}
      <datalist id={BONE_LIST}>
        {[...bones].map((bone) => (
          <option key={bone} value={bone} />
        ))}
      </datalist>
    </section>
  );
}
