// A control for every setting of a modifier, made from its type's table. Nothing here knows a type.
import type { ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { fromValue, type Json, schema } from '../../src/index.js';
import { settingAt } from '../../src/settings.js';
import type { StackEditor } from '../stack/editor.js';
import type { Entry } from '../stack/entries.js';
import { CurveEditor } from './curve.js';
import { IconButton } from './icon.js';
import { NumberControl, RotationControl, Typed, VectorControl } from './numbers.js';

export const BONE_LIST = 'bones';
/** What an item of a list is known by. */
const NAMING_KEYS = ['name', 'root_bone', 'bone', 'apply_bone', 'variable', 'clip'];
const { RowKind } = schema;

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
  const given = entry.bindings.has(path) ? undefined : settingAt(entry.settings, path);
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

function Control(props: Props) {
  const { form, row, path } = props;
  const value = useValue(props);
  const set = (json: Json = null) => form.editor.set(form.entry.name, path, json);
  const control = { label: path, set };
  const text = typeof value === 'string' ? value : '';
  switch (row.kind) {
    case RowKind.BOOL:
      return (
        <input
          type="checkbox"
          role="switch"
          aria-label={path}
          checked={value === true}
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
        <button
          class="quiet"
          aria-label={`Add ${path}`}
          onClick={() =>
            set([
              [0, 1],
              [1, 1],
            ])
          }
        >
          + Curve
        </button>
      );
    default: {
      const list = row.kind === RowKind.BONE ? BONE_LIST : undefined;
      return <Typed label={path} list={list} value={text} set={(name) => set(name || null)} />;
    }
  }
}

function Reset({ form: { editor, entry, rows }, row, path }: Props) {
  if (
    row.isRequired ||
    (row === rows[0] && row.kind === RowKind.LIST) ||
    settingAt(entry.settings, path) === undefined
  )
    return null;
  return (
    <IconButton
      icon="undo"
      label={`Reset ${path}`}
      onClick={() => editor.set(entry.name, path, null)}
    />
  );
}

function Leaf(props: Props & { action: ComponentChildren }) {
  const { form, row, path, action } = props;
  const modifier = form.entry.name;
  const variable = form.entry.bindings.get(path);
  const unit = row.kind === RowKind.ROTATION ? 'degrees' : row.unit;
  return (
    <div class="field">
      <span class="name" title={row.meaning}>
        {words(keyOf(path))} <small>{unit.replace('degrees', '°').replace('^2', '²')}</small>
      </span>
      {variable ? (
        <button
          class="quiet"
          title="It follows this variable. Press to unbind it."
          onClick={() => form.editor.send({ bind: { modifier, field: path } })}
        >
          Bound to {variable}
        </button>
      ) : (
        <Control {...props} />
      )}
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
  const name = NAMING_KEYS.map((it) => settingAt(given, it)).find(Boolean);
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
      title={isItem && typeof name === 'string' ? name : words(key)}
      meaning={row.meaning}
      action={given === undefined ? give : action}
      startsOpen={isItem ? key === '0' : given !== undefined}
    >
      <Fields form={form} row={row} path={path} />
    </Fold>
  );
}

function List(props: Props & { action: ComponentChildren }) {
  const { form, row, path, action } = props;
  const items = (settingAt(form.entry.settings, path) ?? []) as Json[];
  const set = (json: Json[]) => form.editor.set(form.entry.name, path, json);
  const listed = form.rows.find((other) => other.path === `${row.path}.*`);
  const item = listed ?? { ...row, path: `${row.path}.*`, kind: RowKind.GROUP };
  const blank = item.kind === RowKind.GROUP ? {} : (fromValue(item.initial) ?? '');
  return (
    <Fold
      title={words(keyOf(path))}
      note={items.length > 0 ? String(items.length) : undefined}
      meaning={row.meaning}
      action={action}
      startsOpen={row === form.rows[0]}
    >
      {items.map((_, index) => (
        <Field
          key={index}
          form={form}
          row={item}
          path={`${path}.${index}`}
          action={
            <IconButton
              icon="cross"
              label={`Remove ${path}.${index}`}
              onClick={() => set(items.filter((__, other) => other !== index))}
            />
          }
        />
      ))}
      <button class="quiet" aria-label={`Add to ${path}`} onClick={() => set([...items, blank])}>
        + Add
      </button>
    </Fold>
  );
}

function Field(props: Props & { action?: ComponentChildren }) {
  const { kind } = props.row;
  const Shape = kind === RowKind.LIST ? List : kind === RowKind.GROUP ? Group : Leaf;
  return <Shape {...props} action={props.action ?? <Reset {...props} />} />;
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
