// A motion's clips at their places, and the layer's position among them, which can be dragged.
import { MathUtils } from 'three';
import { type Control, NUDGES, pointIn, shownNumber, Slider } from './numbers.js';

const [WIDTH, MARGIN] = [280, 24];
const [LINE_HEIGHT, PLANE_HEIGHT] = [64, 200];
/** The share of the clips' spread that the plot reaches beyond them. */
const OVERHANG = 0.1;
/** A clip's name is cut to so many letters. */
const LONGEST_LABEL = 16;

interface Props extends Omit<Control<number[]>, 'value'> {
  clips: { name: string; at: number[] }[];
  value?: number[];
}

/** The plot has the two axes along which the clips are spread most. A third gets a slider. */
export function BlendPlot({ label, clips, value, set }: Props) {
  const ranges = [0, 1, 2].map((axis) => {
    const places = clips.map(({ at }) => at[axis]);
    const [low, high] = [Math.min(...places), Math.max(...places)];
    return [low - OVERHANG * (high - low), high + OVERHANG * (high - low)];
  });
  const spread = (axis: number) => ranges[axis][1] - ranges[axis][0];
  const widest = Math.max(...[0, 1, 2].map(spread));
  // Measured velocities stray a little from their line.
  const axes = [0, 1, 2]
    .filter((axis) => spread(axis) > widest / 50)
    .sort((a, b) => spread(b) - spread(a));
  if (axes.length === 0) return null;
  const plotted = axes.slice(0, 2).sort();
  const [across, up, third] = [plotted[0], plotted.at(1), axes.at(2)];
  const height = up === undefined ? LINE_HEIGHT : PLANE_HEIGHT;
  const position = value ?? clips[0].at;

  const share = (point: number[], axis: number) =>
    MathUtils.clamp(MathUtils.inverseLerp(ranges[axis][0], ranges[axis][1], point[axis]), 0, 1);
  // The ground is seen from above with +z up the page. That puts +x, a character's left, on the left.
  const isGround = across === 0 && up === 2;
  const [lowX, highX] = isGround ? [WIDTH - MARGIN, MARGIN] : [MARGIN, WIDTH - MARGIN];
  const toX = (point: number[]) => MathUtils.lerp(lowX, highX, share(point, across));
  const toY = (point: number[]) =>
    MathUtils.lerp(height - MARGIN, MARGIN, up === undefined ? 0.5 : share(point, up));
  /** Takes shares of the plot's width and height. */
  const moveTo = (shares: number[]) => {
    const next = [...position];
    for (const [i, axis] of plotted.entries()) {
      const part = ranges[axis][0] + spread(axis) * MathUtils.clamp(shares[i], 0, 1);
      next[axis] = Number(part.toPrecision(4));
    }
    set(next);
  };
  const drag = (event: PointerEvent) => {
    const plot = event.currentTarget as SVGSVGElement;
    if (event.type === 'pointerdown') plot.setPointerCapture(event.pointerId);
    if (!plot.hasPointerCapture(event.pointerId)) return;
    const { x, y } = pointIn(plot, event);
    moveTo([
      MathUtils.inverseLerp(lowX, highX, x),
      MathUtils.inverseLerp(height - MARGIN, MARGIN, y),
    ]);
  };
  const type = (event: KeyboardEvent) => {
    const nudge = NUDGES[event.key];
    if (!nudge) return;
    event.preventDefault();
    const steps = [isGround ? -nudge[0] : nudge[0], nudge[1]];
    moveTo(plotted.map((axis, i) => share(position, axis) + steps[i] / 50));
  };
  /** On a line, labels take turns above and below. In a plane they point inward. */
  const labelPlace = (at: number[], index: number) => {
    if (up === undefined) return { y: index % 2 ? 16 : -9, 'text-anchor': 'middle' };
    return toX(at) > 0.65 * WIDTH ? { x: -6, y: -3, 'text-anchor': 'end' } : { x: 6, y: -3 };
  };
  const reading = (axis: number) => `${'xyz'[axis]} ${value ? shownNumber(value[axis]) : ''}`;
  return (
    <>
      <svg
        class="plot blend"
        role="group"
        aria-label={label}
        tabindex={0}
        viewBox={`0 0 ${WIDTH} ${height}`}
        onPointerDown={drag}
        onPointerMove={drag}
        onKeyDown={type}
      >
        <title>Drag to try a position</title>
        <path d={`M0 ${toY([0, 0, 0])}H${WIDTH}M${toX([0, 0, 0])} 0V${height}`} />
        {clips.map(({ name, at }, index) => (
          <g key={index} transform={`translate(${toX(at)} ${toY(at)})`}>
            <rect x={-3} y={-3} width={6} height={6} aria-label={name}>
              <title>{`${name} at ${at.map(shownNumber).join(', ')}`}</title>
            </rect>
            <text {...labelPlace(at, index)}>{name.slice(0, LONGEST_LABEL)}</text>
          </g>
        ))}
        {value && <circle cx={toX(value)} cy={toY(value)} r={5} />}
        {isGround && (
          <text x={4} y={height - 4}>
            ← {reading(across)}
          </text>
        )}
        <text x={WIDTH - 4} y={height - 4} text-anchor="end">
          {isGround ? 'seen from above' : `${reading(across)} →`}
        </text>
        {up !== undefined && (
          <text x={4} y={11}>
            ↑ {reading(up)}
          </text>
        )}
      </svg>
      {third !== undefined && (
        <div class="field">
          <span class="name">{reading(third)}</span>
          <Slider
            label={`${label} ${'xyz'[third]}`}
            value={position[third]}
            range={ranges[third]}
            step={spread(third) / 120}
            set={(part) => set(position.with(third, part))}
          />
        </div>
      )}
    </>
  );
}
