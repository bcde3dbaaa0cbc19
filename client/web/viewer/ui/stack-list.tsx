// A character's modifiers, in the order in which they run.
import { useSignal } from '@preact/signals';
import { useEffect } from 'preact/hooks';
import type { schema } from '../../src/index.js';
import { clipNames } from '../local_model/own-file.js';
import type { Anatomy } from '../scene/anatomy.js';
import { HANDLE_DISTANCE, isJiggle } from '../scene/inspector.js';
import type { StackEditor } from '../stack/editor.js';
import { type Entry, isCarrier } from '../stack/entries.js';
import { Adder } from './adder.js';
import { Fields, words } from './fields.js';
import { Offers } from './history-bar.js';
import { IconButton } from './icon.js';
import { BoneList } from './names.js';
import { shownNumber, Slider } from './numbers.js';
import { MotionPlayer, RagdollButtons } from './previews.js';

interface Props {
  editor: StackEditor;
  anatomy: Anatomy;
  description: schema.Description;
  mayEdit: boolean;
}

interface EntryProps extends Props {
  entry: Entry;
  opened: string | undefined;
  open: (name?: string) => void;
}

function listed(editor: StackEditor): Entry[] {
  return editor.entries.value.filter((entry) => !isCarrier(entry));
}

/** Pointer events, since a phone has no drag and drop. The arrow keys do the same. */
function Grip({ editor, entry }: EntryProps) {
  const entries = listed(editor);
  const from = entries.indexOf(entry);
  const moveTo = (index: number) => {
    if (entries[index]) editor.move(entry.name, editor.entries.value.indexOf(entries[index]));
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
    grip.onpointercancel = () => (index = from);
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

function NoClips() {
  return (
    <p class="legend">
      This character has no clips of its own, and dropped clips only feed it. For a humanoid, save
      it, run <code>sinew import SAVED --clips PATH &gt; new.json</code>, and drop new.json here.
      PATH is a folder of animations, or a file of several. For another creature, list its files
      under <code>clips</code> in the saved file, and leave that option out.
    </p>
  );
}

function Body(props: EntryProps) {
  const { editor, entry, description } = props;
  const type = description.types.find(({ name }) => name === entry.type);
  return (
    <div class="body">
      <p class="meaning">{type?.meaning.split(/(?<=\.) /)[0]}</p>
      {isJiggle(entry) && <HandleDistance {...props} />}
      {entry.type === 'animate' && clipNames(editor).length === 0 && <NoClips />}
      {entry.type === 'animate' && <MotionPlayer {...props} />}
      {entry.type === 'ragdoll' && <RagdollButtons {...props} />}
      <Fields form={{ editor, entry, rows: [...(type?.rows ?? []), ...description.commonRows] }} />
    </div>
  );
}

function Modifier(props: EntryProps) {
  const { editor, entry, mayEdit, opened, open } = props;
  const { name, settings, bindings } = entry;
  const refused = editor.refused.value.filter((edit) => edit.name === name);
  const isOpen = mayEdit && opened === name;
  const isActive = settings.active !== false;
  const isInspected = editor.inspected.value.has(name);
  const influence = Number(settings.influence ?? 1);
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
              disabled={Boolean(bindings.active)}
              onChange={() => editor.set(name, 'active', !isActive)}
            />
          )}
          <button
            class="title"
            aria-expanded={isOpen}
            disabled={!mayEdit}
            onClick={() => open(isOpen ? undefined : name)}
          >
            <b>{name}</b>
            <small>{words(entry.type)}</small>
          </button>
          {mayEdit && !bindings.influence && (
            <Slider
              label={`${name} influence`}
              value={influence}
              range={[0, 1]}
              step={0.01}
              set={(value) => editor.set(name, 'influence', value)}
            />
          )}
          <output>{bindings.influence ? 'bound' : `${shownNumber(100 * influence)}%`}</output>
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
        {refused.map((edit, index) => (
          <p key={index} class="problem" role="alert">
            <span>Not applied yet. {edit.refusal}</span>
            <button onClick={() => editor.discard([edit])}>Discard</button>
          </p>
        ))}
      </div>
      {isOpen && <Body {...props} />}
    </li>
  );
}

export function StackList(props: Props) {
  const { editor, anatomy, mayEdit } = props;
  const opened = useSignal<string | undefined>(undefined);
  const open = (name?: string) => {
    if (opened.value) editor.inspect(opened.value, false);
    if (name) editor.inspect(name, true);
    opened.value = name;
  };
  useEffect(() => () => open(undefined), []);
  return (
    <section>
      <h2>Stack</h2>
      {mayEdit && <Offers editor={editor} />}
      <ol class="stack">
        {listed(editor).map((entry) => (
          <Modifier key={entry.name} {...props} entry={entry} opened={opened.value} open={open} />
        ))}
      </ol>
      {mayEdit && editor.blueprint.value && <Adder {...props} onAdded={open} />}
      <BoneList anatomy={anatomy} />
    </section>
  );
}
