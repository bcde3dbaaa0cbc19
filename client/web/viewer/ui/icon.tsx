const PATHS = {
  grip: 'M6 4h.01M10 4h.01M6 8h.01M10 8h.01M6 12h.01M10 12h.01',
  eye: 'M1.5 8S4 3.5 8 3.5 14.5 8 14.5 8 12 12.5 8 12.5 1.5 8 1.5 8ZM8 6.5a1.5 1.5 0 1 0 .01 0',
  cross: 'M4 4l8 8M12 4l-8 8',
  reset: 'M3 3v3.5H6.5M3.3 6.3A5 5 0 1 1 3.5 10.5',
  undo: 'M5.5 3 2.5 6l3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7',
  redo: 'M10.5 3l3 3-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h3',
  pick: 'M8 1.5v3M8 11.5v3M1.5 8h3M11.5 8h3M8 3.5a4.5 4.5 0 1 0 .01 0',
  link: 'M6.5 9.5l3-3M7 4.5l1-1a3.2 3.2 0 0 1 4.5 4.5l-1 1M9 11.5l-1 1A3.2 3.2 0 0 1 3.5 8l1-1',
  frame: 'M2 5.5V2h3.5M10.5 2H14v3.5M14 10.5V14h-3.5M5.5 14H2v-3.5',
};

interface Props {
  icon: keyof typeof PATHS;
  label: string;
  isPressed?: boolean;
  disabled?: boolean;
  onClick?: () => void;
  onPointerDown?: (event: PointerEvent) => void;
  onKeyDown?: (event: KeyboardEvent) => void;
}

export function IconButton({ icon, label, isPressed, onClick, ...rest }: Props) {
  // After a removal the next item's cross is under the pointer, where a double click would find it.
  const click = ({ detail }: MouseEvent) => {
    if (icon !== 'cross' || detail < 2) onClick?.();
  };
  return (
    <button
      class={`icon ${icon}`}
      title={label}
      aria-label={label}
      aria-pressed={isPressed}
      onClick={click}
      {...rest}
    >
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={PATHS[icon]} />
      </svg>
    </button>
  );
}
