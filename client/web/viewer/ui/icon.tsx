const PATHS = {
  grip: 'M6 4h.01M10 4h.01M6 8h.01M10 8h.01M6 12h.01M10 12h.01',
  eye: 'M1.5 8S4 3.5 8 3.5 14.5 8 14.5 8 12 12.5 8 12.5 1.5 8 1.5 8ZM8 6.5a1.5 1.5 0 1 0 .01 0',
  cross: 'M4 4l8 8M12 4l-8 8',
  undo: 'M3 3v3.5H6.5M3.3 6.3A5 5 0 1 1 3.5 10.5',
  frame: 'M2 5.5V2h3.5M10.5 2H14v3.5M14 10.5V14h-3.5M5.5 14H2v-3.5',
};

interface Props {
  icon: keyof typeof PATHS;
  label: string;
  isPressed?: boolean;
  onClick?: () => void;
  onPointerDown?: (event: PointerEvent) => void;
  onKeyDown?: (event: KeyboardEvent) => void;
}

export function IconButton({ icon, label, isPressed, ...listeners }: Props) {
  return (
    <button
      class={`icon ${icon}`}
      title={label}
      aria-label={label}
      aria-pressed={isPressed}
      {...listeners}
    >
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={PATHS[icon]} />
      </svg>
    </button>
  );
}
