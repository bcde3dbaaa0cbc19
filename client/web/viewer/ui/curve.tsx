// A curve of straight lines. Press to add a point, drag to move one, double-click to take it out.
import { useRef, useState } from 'preact/hooks';
import { MathUtils } from 'three';
import { type Control, NUDGES, NumberBox, pointIn, shownNumber } from './numbers.js';

const [WIDTH, HEIGHT, MARGIN] = [280, 96, 10];
/** Between neighbouring points, whose positions must rise. */
const LEAST_GAP = 0.01;

type Points = number[][];

/**
 * The values that the graph spans: room for the curve to double, within its range. It reaches below
 * zero only for a curve that does.
 */
function spanOf(points: Points, [low = -Infinity, high = Infinity]: number[]): number[] {
  const values = points.map(([, value]) => value);
  const reach = 2 * Math.max(...values.map(Math.abs)) || 1;
  return [Math.max(low, Math.min(...values) < 0 ? -reach : 0), Math.min(high, reach)];
}

export function CurveEditor({
  label,
  value: points,
  set,
  range,
}: Control<Points> & { range: number[] }) {
  const held = useRef<{ index: number; span: number[] } | undefined>(undefined);
  const [chosen, choose] = useState(0);
  const graph = useRef<SVGSVGElement>(null);
  const [low, high] = held.current?.span ?? spanOf(points, range);
  const toX = (position: number) => MathUtils.lerp(MARGIN, WIDTH - MARGIN, position);
  const toY = (value: number) => MathUtils.mapLinear(value, low, high, HEIGHT - MARGIN, MARGIN);
  const pointAt = (event: PointerEvent) => {
    const { x, y } = pointIn(graph.current, event);
    return [
      MathUtils.inverseLerp(MARGIN, WIDTH - MARGIN, x),
      MathUtils.mapLinear(y, HEIGHT - MARGIN, MARGIN, low, high),
    ];
  };
  const put = (all: Points, index: number, [position, value]: number[]) => {
    const first = index > 0 ? all[index - 1][0] + LEAST_GAP : 0;
    const last = index + 1 < all.length ? all[index + 1][0] - LEAST_GAP : 1;
    const place = Number(MathUtils.clamp(position, first, last).toFixed(3));
    if (first <= last) set(all.with(index, [place, value]));
    return first <= last;
  };
  /** To a thousandth or so of the axis. */
  const move = (all: Points, index: number, [position, value]: number[]) => {
    const digits = MathUtils.clamp(3 - Math.round(Math.log10(high - low)), 0, 12);
    return put(all, index, [position, Number(MathUtils.clamp(value, low, high).toFixed(digits))]);
  };
  const remove = (index: number) => {
    if (points.length > 1) set(points.filter((_, i) => i !== index));
  };
  const hold = (event: PointerEvent, index: number) => {
    event.stopPropagation();
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    held.current = { index, span: [low, high] };
    choose(index);
  };
  const add = (event: PointerEvent) => {
    const point = pointAt(event);
    const index = points.filter(([position]) => position < point[0]).length;
    if (move(points.toSpliced(index, 0, point), index, point)) hold(event, index);
  };
  const type = (event: KeyboardEvent, index: number) => {
    const [right, up] = NUDGES[event.key] ?? [0, 0];
    const [position, value] = points[index];
    if (event.key === 'Delete' || event.key === 'Backspace') remove(index);
    if (right === 0 && up === 0) return;
    event.preventDefault();
    move(points, index, [position + right / 50, value + (up * (high - low)) / 50]);
  };
  const whole = [[0, points[0][1]], ...points, [1, points[points.length - 1][1]]];
  const line = whole.map(([position, value]) => `${toX(position)},${toY(value)}`).join(' ');
  const current = Math.min(chosen, points.length - 1);
  const box = (name: string, part: number) => (
    <NumberBox
      label={`${label} ${name}`}
      value={points[current][part]}
      set={(it) => put(points, current, points[current].with(part, it))}
    />
  );
  return (
    <div class="curve">
      <svg
        class="plot"
        ref={graph}
        role="group"
        aria-label={label}
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
        onPointerDown={add}
        onPointerMove={(event) => held.current && move(points, held.current.index, pointAt(event))}
        onLostPointerCapture={() => (held.current = undefined)}
      >
        <title>Press to add a point, and double-click one to remove it</title>
        <polygon points={`${toX(0)},${toY(0)} ${line} ${toX(1)},${toY(0)}`} />
        <polyline points={line} />
        <text x={MARGIN} y={MARGIN + 4}>
          {shownNumber(high)}
        </text>
        <text x={MARGIN} y={HEIGHT - MARGIN - 3}>
          {shownNumber(low)}
        </text>
        {points.map(([position, value], index) => (
          <circle
            key={index}
            cx={toX(position)}
            cy={toY(value)}
            r={4.5}
            class={index === current ? 'chosen' : ''}
            tabindex={0}
            onFocus={() => choose(index)}
            onPointerDown={(event) => hold(event, index)}
            onDblClick={() => remove(index)}
            onKeyDown={(event) => type(event, index)}
          >
            <title>{`${value} at ${position}`}</title>
          </circle>
        ))}
      </svg>
      <small>value</small>
      {box('value', 1)}
      <small>at</small>
      {box('position', 0)}
    </div>
  );
}
