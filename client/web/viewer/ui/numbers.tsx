// Controls for numbers, vectors and rotations.
import { useRef, useState } from 'preact/hooks';
import { Euler, MathUtils, Quaternion } from 'three';
import { fromValue, schema } from '../../src/index.js';
import { tell } from '../messages.js';

/** A range up to this wide is meant to be used whole. A wider one is only a guard. */
const WIDEST_SPAN = 16;
const WIDEST_ANGLE = 360;

export interface Control<Value> {
  label: string;
  value: Value;
  set: (value: Value) => void;
}

export function Slider({
  label,
  value,
  set,
  range,
  step,
}: Control<number> & { range: number[]; step: number }) {
  const [low, high] = range;
  const filled = MathUtils.clamp(MathUtils.inverseLerp(low, high, value), 0, 1);
  return (
    <input
      type="range"
      aria-label={label}
      min={low}
      max={high}
      step={step}
      value={value}
      style={{ '--filled': `${100 * filled}%` }}
      onInput={(event) => set(event.currentTarget.valueAsNumber)}
    />
  );
}

/** What is being typed is not overwritten, whatever the server says meanwhile. */
export function Typed({
  label,
  value,
  set,
  list,
  look,
}: Control<string> & { list?: string; look?: string }) {
  const [typed, setTyped] = useState<string>();
  return (
    <input
      {...(list ? { list } : { class: look })}
      aria-label={label}
      placeholder="none"
      spellcheck={false}
      value={typed ?? value}
      onInput={(event) => setTyped(event.currentTarget.value)}
      onBlur={() => setTyped(undefined)}
      onChange={(event) => {
        set(event.currentTarget.value.trim());
        setTyped(undefined);
      }}
    />
  );
}

function NumberBox({ label, value, set }: Omit<Control<number>, 'value'> & { value?: number }) {
  const parse = (text: string) => {
    const number = Number(text.replace(',', '.'));
    if (text && Number.isFinite(number)) set(number);
    else tell(`${label} must be a number, not “${text}”`);
  };
  const shown =
    value === undefined ? '' : String(Number(value.toFixed(Math.abs(value) < 10 ? 3 : 1)));
  return <Typed look="number" label={label} value={shown} set={parse} />;
}

function sliderRange({ range, unit, initial }: schema.Row, largest: number): number[] {
  const [low = -Infinity, high = Infinity] = range;
  if (high - low <= (unit === 'degrees' ? WIDEST_ANGLE : WIDEST_SPAN)) return [low, high];
  const usual = Math.abs(Number(fromValue(initial)));
  const least = unit === 'degrees' ? 90 : unit === 'm' ? 0.25 : 2;
  const reach = Math.max(least, 4 * usual, Number((1.5 * largest).toPrecision(1)));
  return [Math.max(low, -reach), Math.min(high, reach)];
}

export function NumberControl({
  row,
  ...control
}: Control<number | undefined> & { row: schema.Row }) {
  const { value = 0 } = control;
  // The track grows for a value that is beyond it, and so never under the pointer.
  const range = useRef(sliderRange(row, Math.abs(value)));
  if (value < range.current[0] || value > range.current[1])
    range.current = sliderRange(row, Math.abs(value));
  const [low, high] = range.current;
  const step =
    row.kind === schema.RowKind.INTEGER ? 1 : 10 ** Math.floor(Math.log10((high - low) / 100));
  return (
    <>
      <Slider {...control} value={value} range={range.current} step={step} />
      <NumberBox {...control} label={`${control.label} value`} />
    </>
  );
}

export function VectorControl({
  label,
  value,
  set,
}: Omit<Control<number[]>, 'value'> & { value?: number[] }) {
  return (
    <div class="vector">
      {['x', 'y', 'z'].map((axis, i) => (
        <NumberBox
          key={axis}
          label={`${label} ${axis}`}
          value={value?.[i]}
          set={(part) => set(Object.assign([...(value ?? [0, 0, 0])], { [i]: part }))}
        />
      ))}
    </div>
  );
}

/** In degrees about x, y and z, since nobody can type a quaternion. */
export function RotationControl({ label, value, set }: Parameters<typeof VectorControl>[0]) {
  const euler =
    value && new Euler().setFromQuaternion(new Quaternion().fromArray(value).normalize());
  const setDegrees = (degrees: number[]) => {
    const [x, y, z] = degrees.map((part) => MathUtils.degToRad(part));
    set(new Quaternion().setFromEuler(new Euler(x, y, z)).toArray());
  };
  const degrees = euler && [euler.x, euler.y, euler.z].map((part) => MathUtils.radToDeg(part));
  return <VectorControl label={label} value={degrees} set={setDegrees} />;
}
