// Controls for numbers, vectors and rotations.
import { useRef, useState } from 'preact/hooks';
import { Euler, MathUtils, Quaternion } from 'three';
import { fromValue, schema } from '../../src/index.js';
import { tell } from '../messages.js';

/** A range up to this wide is meant to be used whole. A wider one is only a guard. */
const WIDEST_SPAN = 16;
const WIDEST_ANGLE = 360;

/** Less than this is the noise of 32-bit floats, and no value that anyone gave. */
const NOISE = 1e-7;
/** The way that each arrow key moves a point of a plot. */
export const NUDGES: Partial<Record<string, number[]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

export interface Control<Value> {
  label: string;
  value: Value;
  set: (value: Value) => void;
}

/** Short enough for a box, with three digits at the least. */
export function shownNumber(value: number): string {
  const size = Math.abs(value);
  if (size < NOISE) return '0';
  return String(Number(size < 1 ? value.toPrecision(3) : value.toFixed(size < 10 ? 3 : 1)));
}

/** Where a pointer is, in a plot's own units. */
export function pointIn(plot: SVGSVGElement | null, { clientX, clientY }: PointerEvent): DOMPoint {
  return new DOMPoint(clientX, clientY).matrixTransform(plot?.getScreenCTM()?.inverse());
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

/** What is being typed is not overwritten, whatever the server says meanwhile. Escape drops it. */
export function Typed({
  label,
  value,
  set,
  list,
  look,
  placeholder = 'none',
}: Control<string> & { list?: string; look?: string; placeholder?: string }) {
  const [typed, setTyped] = useState<string>();
  const cancel = (event: KeyboardEvent) => {
    if (event.key !== 'Escape') return;
    const input = event.currentTarget as HTMLInputElement;
    input.value = value;
    input.blur();
  };
  return (
    <input
      {...(list ? { list } : { class: look })}
      aria-label={label}
      placeholder={placeholder}
      spellcheck={false}
      value={typed ?? value}
      onInput={(event) => setTyped(event.currentTarget.value)}
      data-typing={typed}
      onKeyDown={cancel}
      onBlur={() => setTyped(undefined)}
      onChange={(event) => {
        const text = event.currentTarget.value.trim();
        if (text !== value) set(text);
        setTyped(undefined);
      }}
    />
  );
}

interface Optional<Value> extends Omit<Control<Value>, 'value'> {
  value?: Value;
  /** What emptying a box does, if that is allowed. */
  clear?: () => void;
}

export function NumberBox({ label, value, set, clear }: Optional<number>) {
  const parse = (text: string) => {
    const number = Number(text.replace(',', '.'));
    if (!text && clear) clear();
    else if (text && Number.isFinite(number)) set(number);
    else tell(`${label} must be a number, not “${text}”`);
  };
  const shown = value === undefined ? '' : shownNumber(value);
  return (
    <Typed
      look={shown.length > 6 ? 'number long' : 'number'}
      label={label}
      value={shown}
      set={parse}
    />
  );
}

function sliderRange({ range, unit, initial }: schema.Row, largest: number): number[] {
  const [low = -Infinity, high = Infinity] = range;
  if (high - low <= (unit === 'degrees' ? WIDEST_ANGLE : WIDEST_SPAN)) return [low, high];
  const usual = Math.abs(Number(fromValue(initial)));
  const least = unit === 'degrees' ? 90 : unit === 'm' ? 0.25 : 2;
  const reach = Math.max(least, 4 * usual, Number((1.5 * largest).toPrecision(1)));
  return [Math.max(low, -reach), Math.min(high, reach)];
}

export function NumberControl({ row, ...control }: Optional<number> & { row: schema.Row }) {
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

export function VectorControl({ label, value, set, clear }: Optional<number[]>) {
  return (
    <div class="vector">
      {['x', 'y', 'z'].map((axis, i) => (
        <NumberBox
          key={axis}
          label={`${label} ${axis}`}
          value={value?.[i]}
          clear={clear}
          set={(part) => set(Object.assign([...(value ?? [0, 0, 0])], { [i]: part }))}
        />
      ))}
    </div>
  );
}

/** In degrees about x, y and z, since nobody can type a quaternion. */
export function RotationControl({ value, set, ...control }: Optional<number[]>) {
  const euler =
    value && new Euler().setFromQuaternion(new Quaternion().fromArray(value).normalize());
  const setDegrees = (degrees: number[]) => {
    const [x, y, z] = degrees.map((part) => MathUtils.degToRad(part));
    set(new Quaternion().setFromEuler(new Euler(x, y, z)).toArray());
  };
  const degrees =
    euler && [euler.x, euler.y, euler.z].map((part) => Number(MathUtils.radToDeg(part).toFixed(4)));
  return <VectorControl {...control} value={degrees} set={setDegrees} />;
}
