// A control for every setting of a modifier, made from its type's table. Nothing here knows a type.
import type { ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { fromValue, type Json, schema, settingAt } from '../../src/index.js';
import { clipNames } from '../local_model/own-file.js';
import { isSame } from '../stack/changes.js';
import type { StackEditor } from '../stack/editor.js';
import type { Entry } from '../stack/entries.js';
import { itemsAt, nameOfItem, namesFor } from '../stack/lists.js';
import { CurveEditor } from './curve.js';
import { IconButton } from './icon.js';
import { BoneControl, NameControl } from './names.js';
import { NumberControl, RotationControl, Typed, VectorControl } from './numbers.js';

const { RowKind } = schema;
const VECTOR_KINDS = [RowKind.VECTOR, RowKind.DIRECTION, RowKind.POINT];

interface Form {
  editor: StackEditor;
  entry: Entry;
  rows: schema.Row[];
}

interface Props {
  form: Form;
  row: schema.Row;
  /** The row's, with an index for each star. */
  path: string;
}

export function words(name: string): string {
  return name.replaceAll('_', ' ');
}

function keyOf(path: string): string {
  return path.slice(path.lastIndexOf('.') + 1);
}

function rowsWithin({ rows }: Form, prefix: string): schema.Row[] {
  return rows.filter(({ path }) => path === prefix + keyOf(path));
}

/** A preset, a property set or a variable may stand in for the default; only the server knows. */
function useValue({ form: { editor, entry }, row, path }: Props): Json | undefined {
  const given = settingAt(entry.settings, path);
  const blueprint = editor.blueprint.value;
  const [read, setRead] = useState<Json>();
  const isUnknown = given === undefined && row.kind !== RowKind.CURVE;
  useEffect(() => {
    if (isUnknown) editor.read(entry.name, path).then(setRead, () => setRead(undefined));
  }, [isUnknown, blueprint, path]);
  return given ?? read ?? fromValue(row.initial) ?? undefined;
}

/** A direction may be given as a word, such as "-z". */
function vectorOf(value: Json | undefined): number[] | undefined {
  if (typeof value !== 'string') return value as number[] | undefined;
  return ['x', 'y', 'z'].map((axis) => (value.endsWith(axis) ? (value[0] === '-' ? -1 : 1) : 0));
}

/** Bools and numbers stand in for each other. A variable that has no value yet is a vector. */
function variablesFor({ editor }: Form, { kind }: schema.Row): string[] {
  const wanted = kind === RowKind.ROTATION ? 4 : VECTOR_KINDS.includes(kind) ? 3 : 1;
  const sizeOf = (json: Json) => (json === null ? 3 : Array.isArray(json) ? json.length : 1);
  return (editor.blueprint.value?.profile.variables ?? [])
    .filter(({ value }) => sizeOf(fromValue(value)) === wanted)
    .map(({ name }) => name);
}

function suggestionsFor({ form: { editor, entry }, path }: Props): string[] {
  if (keyOf(path) === 'clip') return clipNames(editor);
  const { profile, propertySets = [] } = editor.blueprint.value ?? {};
  const named = { variable: profile?.variables, property_set: propertySets };
  return named[keyOf(path) as keyof typeof named]?.map(({ name }) => name) ?? namesFor(entry, path);
}

/** One that changes nothing: a curve with a unit is added, and one without multiplies. */
function flatCurve({ unit }: schema.Row): Json {
  return [0, 1].map((position) => [position, unit ? 0 : 1]);
}

function Control(props: Props) {
  const { form, row, path } = props;
  const value = useValue(props);
  const set = (json: Json = null) => form.editor.set(form.entry.name, path, json);
  const control = { label: path, set, clear: () => set(null) };
  const naming = { label: path, set: (name: string) => set(name || null) };
  const text = typeof value === 'string' ? value : '';
  switch (row.kind) {
    case RowKind.BOOL:
      return (
        <input
          type="checkbox"
          role="switch"
          aria-label={path}
          checked={value === true}
          indeterminate={value === undefined}
          onChange={() => set(!value)}
        />
      );
    case RowKind.INTEGER:
    case RowKind.NUMBER:
      return <NumberControl {...control} row={row} value={value as number | undefined} />;
    case RowKind.VECTOR:
    case RowKind.DIRECTION:
    case RowKind.POINT:
      return <VectorControl {...control} value={vectorOf(value)} />;
    case RowKind.ROTATION:
      return <RotationControl {...control} value={vectorOf(value)} />;
    case RowKind.CHOICE:
      return (
        <select aria-label={path} value={text} onChange={(event) => set(event.currentTarget.value)}>
          {row.choices.map((choice) => (
            <option key={choice} value={choice}>
              {words(choice)}
            </option>
          ))}
        </select>
      );
    case RowKind.CURVE:
      return Array.isArray(value) && value.length > 0 ? (
        <CurveEditor {...control} value={value as number[][]} range={row.range} />
      ) : (
        <button class="quiet" aria-label={`Add ${path}`} onClick={() => set(flatCurve(row))}>
          + Curve
        </button>
      );
    case RowKind.BONE:
      return <BoneControl {...naming} value={text} />;
    default:
      return <NameControl {...naming} value={text} names={suggestionsFor(props)} />;
  }
}

/** Reset goes back to the loaded value. What no box can empty has a cross, to take it out. */
function Actions({ form: { editor, entry }, row, path }: Props) {
  const [given, loaded] = [settingAt(entry.settings, path), editor.loadedValue(entry, path)];
  const isEmptyList = Array.isArray(given) && given.length === 0;
  const isOptional = row.kind === RowKind.GROUP || row.kind === RowKind.CURVE || isEmptyList;
  const canReset =
    !isSame(given, loaded) && (loaded !== undefined || !(row.isRequired || isOptional));
  return (
    <span class="buttons">
      {canReset && !entry.bindings[path] && (
        <IconButton
          icon="reset"
          label={`Reset ${path}`}
          onClick={() => editor.reset(entry.name, path)}
        />
      )}
      {isOptional && given !== undefined && (
        <IconButton
          icon="cross"
          label={`Remove ${path}`}
          onClick={() => editor.set(entry.name, path, null)}
        />
      )}
    </span>
  );
}

function VariableChoice({ done, ...props }: Props & { done: () => void }) {
  const { form, row, path } = props;
  const given = useValue(props);
  const isVector = VECTOR_KINDS.includes(row.kind);
  const value = isVector ? vectorOf(given) : given;
  const variables = variablesFor(form, row);
  const bind = (name: string) => {
    done();
    form.editor.bind(form.entry.name, path, name, variables.includes(name) ? undefined : value);
  };
  return (
    <div class="chips">
      {variables.map((name) => (
        <button key={name} aria-label={`Bind ${path} to ${name}`} onClick={() => bind(name)}>
          <span>{name}</span>
        </button>
      ))}
      {isVector || value !== undefined ? (
        <Typed label={`New variable for ${path}`} placeholder="new variable" value="" set={bind} />
      ) : (
        <small>A new variable needs a value here first.</small>
      )}
    </div>
  );
}

function Leaf(props: Props & { action: ComponentChildren }) {
  const { form, row, path, action } = props;
  const [isChoosing, setChoosing] = useState(false);
  const variable = form.entry.bindings[path];
  const unit = row.kind === RowKind.ROTATION ? 'degrees' : row.unit;
  const control = isChoosing ? (
    <VariableChoice {...props} done={() => setChoosing(false)} />
  ) : (
    <Control {...props} />
  );
  return (
    <div class="field">
      <span class="name" title={row.meaning}>
        <span>
          {words(keyOf(path))} <small>{unit.replace('degrees', '°').replace('^2', '²')}</small>
        </span>
        {row.isLive && (
          <IconButton
            icon="link"
            label={`${variable ? 'Unbind' : 'Bind'} ${path}`}
            isPressed={Boolean(variable) || isChoosing}
            onClick={() =>
              variable ? form.editor.bind(form.entry.name, path) : setChoosing(!isChoosing)
            }
          />
        )}
      </span>
      {variable ? <span class="bound">Bound to {variable}</span> : control}
      {action}
    </div>
  );
}

interface FoldProps {
  title: string;
  note?: string;
  meaning: string;
  action: ComponentChildren;
  startsOpen: boolean;
  children: ComponentChildren;
}

/** What is folded away is not made, for a skirt's chains have a thousand settings. */
function Fold({ title, note, meaning, action, startsOpen, children }: FoldProps) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <div class="fold">
      <div class="field">
        <button
          class="title"
          title={meaning}
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          <b>{title}</b> <small>{note}</small>
        </button>
        {action}
      </div>
      {isOpen && <div class="within">{children}</div>}
    </div>
  );
}

function Group(props: Props & { action: ComponentChildren }) {
  const { form, row, path, action } = props;
  const given = settingAt(form.entry.settings, path);
  const key = keyOf(path);
  const isItem = /^\d+$/.test(key);
  const name = nameOfItem(given);
  const give = (
    <button
      class="quiet"
      aria-label={`Add ${path}`}
      onClick={() => form.editor.set(form.entry.name, path, {})}
    >
      + Add
    </button>
  );
  return (
    <Fold
      title={isItem && name ? name : words(key)}
      meaning={row.meaning}
      action={
        <>
          {given === undefined && give}
          {action}
        </>
      }
      startsOpen={isItem ? key === '0' : given !== undefined}
    >
      <Fields form={form} row={row} path={path} />
    </Fold>
  );
}

function List(props: Props & { action: ComponentChildren }) {
  const { form, row, path, action } = props;
  const items = itemsAt(form.entry.settings, path);
  const listed = form.rows.find((other) => other.path === `${row.path}.*`);
  const item = listed ?? { ...row, path: `${row.path}.*`, kind: RowKind.GROUP };
  const hasEmptyItem = items.some((it) => isSame(it, {}));
  const blank = item.kind === RowKind.GROUP ? {} : (fromValue(item.initial) ?? '');
  return (
    <Fold
      title={words(keyOf(path))}
      note={items.length > 0 ? String(items.length) : undefined}
      meaning={row.meaning}
      action={action}
      startsOpen={row === form.rows[0] || hasEmptyItem}
    >
      {items.map((_, index) => (
        <Field
          key={index}
          form={form}
          row={item}
          path={`${path}.${index}`}
          action={
            <span class="buttons">
              <IconButton
                icon="cross"
                label={`Remove ${path}.${index}`}
                onClick={() => form.editor.removeItem(form.entry.name, path, index)}
              />
            </span>
          }
        />
      ))}
      <button
        class="quiet"
        aria-label={`Add to ${path}`}
        onClick={() => form.editor.set(form.entry.name, path, [...items, blank])}
      >
        + Add
      </button>
    </Fold>
  );
}

function Field(props: Props & { action?: ComponentChildren }) {
  const { kind } = props.row;
  const Shape = kind === RowKind.LIST ? List : kind === RowKind.GROUP ? Group : Leaf;
  return <Shape {...props} action={props.action ?? <Actions {...props} />} />;
}

/** The settings within a group, or without one those at the top. */
export function Fields({ form, row, path }: Pick<Props, 'form'> & Partial<Props>) {
  return (
    <>
      {rowsWithin(form, row ? `${row.path}.` : '').map((inner) => (
        <Field
          key={inner.path}
          form={form}
          row={inner}
          path={path ? `${path}.${keyOf(inner.path)}` : inner.path}
        />
      ))}
    </>
  );
}
