// A curve of straight lines. Press to add a point, drag to move one, double-click to take it out.
import { useRef } from 'preact/hooks';
import { MathUtils } from 'three';
import type { Control } from './numbers.js';

const [WIDTH, HEIGHT, MARGIN] = [280, 96, 10];
/** Between neighbouring points, whose positions must rise. */
const LEAST_GAP = 0.01;
const NUDGES: Partial<Record<string, number[]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

type Points = number[][];

/** The values that the graph spans: room for the curve to double, within its range. */
function spanOf(points: Points, [low = -Infinity, high = Infinity]: number[]): number[] {
  const values = points.map(([, value]) => value);
  const reach = 2 * Math.max(...values.map(Math.abs)) || 1;
  return [Math.max(low, Math.min(...values) < 0 || reach < 1 ? -reach : 0), Math.min(high, reach)];
}

export function CurveEditor({
  label,
  value: points,
  set,
  range,
}: Control<Points> & { range: number[] }) {
  const held = useRef<{ index: number; span: number[] } | undefined>(undefined);
  const graph = useRef<SVGSVGElement>(null);
  const [low, high] = held.current?.span ?? spanOf(points, range);
  const toX = (position: number) => MathUtils.lerp(MARGIN, WIDTH - MARGIN, position);
  const toY = (value: number) => MathUtils.mapLinear(value, low, high, HEIGHT - MARGIN, MARGIN);
  const pointAt = ({ clientX, clientY }: PointerEvent) => {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(
      graph.current?.getScreenCTM()?.inverse(),
    );
    return [
      MathUtils.inverseLerp(MARGIN, WIDTH - MARGIN, x),
      MathUtils.mapLinear(y, HEIGHT - MARGIN, MARGIN, low, high),
    ];
  };
  const move = (all: Points, index: number, [position, value]: number[]) => {
    const first = index > 0 ? all[index - 1][0] + LEAST_GAP : 0;
    const last = index + 1 < all.length ? all[index + 1][0] - LEAST_GAP : 1;
    const point = [MathUtils.clamp(position, first, last), MathUtils.clamp(value, low, high)];
    if (first <= last)
      set(all.map((old, i) => (i === index ? point.map((it) => Number(it.toFixed(3))) : old)));
  };
  const remove = (index: number) => {
    if (points.length > 1) set(points.filter((_, i) => i !== index));
  };
  const hold = (event: PointerEvent, index: number) => {
    event.stopPropagation();
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    held.current = { index, span: [low, high] };
  };
  const add = (event: PointerEvent) => {
    const point = pointAt(event);
    const index = points.filter(([position]) => position < point[0]).length;
    hold(event, index);
    move([...points.slice(0, index), point, ...points.slice(index)], index, point);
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
  return (
    <svg
      class="curve"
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
        {Number(high.toPrecision(3))}
      </text>
      <text x={MARGIN} y={HEIGHT - MARGIN - 3}>
        {Number(low.toPrecision(3))}
      </text>
      {points.map(([position, value], index) => (
        <circle
          key={index}
          cx={toX(position)}
          cy={toY(value)}
          r={4.5}
          tabindex={0}
          onPointerDown={(event) => hold(event, index)}
          onDblClick={() => remove(index)}
          onKeyDown={(event) => type(event, index)}
        >
          <title>{`${value} at ${position}`}</title>
        </circle>
      ))}
    </svg>
  );
}
