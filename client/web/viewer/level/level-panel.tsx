// The side of the page while the level is edited.
import { useEffect } from 'preact/hooks';
import { MathUtils, Quaternion, Vector3 } from 'three';
import { download } from '../download.js';
import { FileButton } from '../local_model/model-section.js';
import { tell } from '../messages.js';
import type { RoomView } from '../scene/room-view.js';
import { RotationControl, VectorControl } from '../ui/numbers.js';
import { isTyping, undoOrRedo } from '../ui/undo-keys.js';
import type { LevelEditor, Tool } from './level-editor.js';
import { resized, type Shape, sizeOf } from './pieces.js';

/** Each with its place from the ground in the middle of the view, and its tilt in degrees. */
const NEW_PIECES = [
  { name: 'step', box: [0.8, 0.2, 0.5], offset: [0, 0.1, 0.6], tilt: 0 },
  { name: 'ramp', box: [1, 0.1, 2], offset: [0, 0.21, 0], tilt: 15 },
  { name: 'wall', box: [1.5, 1.5, 0.15], offset: [0, 0.75, -0.8], tilt: 0 },
  { name: 'floor', box: [8, 0.1, 8], offset: [0, -0.05, 0], tilt: 0 },
];
const TOOLS: [Tool, string][] = [
  ['translate', 'Move'],
  ['rotate', 'Turn'],
  ['scale', 'Size'],
];

function shapeAt(ground: Vector3, { box, offset, tilt }: (typeof NEW_PIECES)[number]): Shape {
  const turn = new Quaternion().setFromAxisAngle(new Vector3(1, 0, 0), MathUtils.degToRad(tilt));
  const translation = [...ground].map((it, axis) => Number((it + offset[axis]).toFixed(2)));
  return { box, translation, rotation: turn.toArray(), layers: 1 };
}

/** Ahead of the stack's own undo, which passes over a key that has been dealt with. */
function useKeys(editor: LevelEditor): void {
  useEffect(() => {
    const act = (event: KeyboardEvent) => {
      undoOrRedo(event, editor);
      const name = editor.selected.value;
      if (event.key !== 'Delete' || isTyping(event) || !name || !editor.shape()) return;
      if ((event.target as Element).matches('input')) return;
      editor.set(name, undefined);
      event.preventDefault();
    };
    addEventListener('keydown', act, { capture: true });
    return () => removeEventListener('keydown', act, { capture: true });
  }, [editor]);
}

function Lost({ editor }: { editor: LevelEditor }) {
  const count = editor.lost().size;
  if (count === 0) return null;
  return (
    <p class="problem">
      <span>
        The room no longer has your edits of {count === 1 ? 'one piece' : `${count} pieces`}.
      </span>
      <button onClick={() => editor.restore()}>Restore</button>
      <button onClick={() => editor.forget()}>Forget</button>
    </p>
  );
}

function Selected({ editor }: { editor: LevelEditor }) {
  const [name, shape] = [editor.selected.value, editor.shape()];
  if (!name || !shape) return null;
  const setSize = (size: number[]) => {
    const present = sizeOf(shape);
    if (size.some((it, axis) => it <= 0 && it !== present[axis])) tell('A size must be above 0.');
    else editor.set(name, resized(shape, size));
  };
  const [x, y, z] = shape.translation;
  return (
    <>
      <div class="chips">
        {TOOLS.map(([tool, label]) => (
          <button
            key={tool}
            aria-pressed={editor.tool.value === tool}
            onClick={() => (editor.tool.value = tool)}
          >
            {label}
          </button>
        ))}
        <button
          class="apart"
          onClick={() => editor.add(name, { ...shape, translation: [x + 0.5, y, z] })}
        >
          Copy
        </button>
        <button onClick={() => editor.set(name, undefined)}>Remove</button>
      </div>
      <div class="field">
        <span class="name">
          place <small>m</small>
        </span>
        <VectorControl
          label="place"
          value={shape.translation}
          set={(translation) => editor.set(name, { ...shape, translation })}
        />
      </div>
      <div class="field">
        <span class="name">
          turn <small>degrees</small>
        </span>
        <RotationControl
          label="turn"
          value={shape.rotation}
          set={(rotation) => editor.set(name, { ...shape, rotation })}
        />
      </div>
      <div class="field">
        <span class="name">
          size <small>m</small>
        </span>
        <VectorControl label="size" value={sizeOf(shape)} set={setSize} />
      </div>
    </>
  );
}

export function LevelPanel({ editor, roomView }: { editor: LevelEditor; roomView: RoomView }) {
  useKeys(editor);
  const names = editor.names();
  const save = () => {
    download('level.json', { level: editor.toFile() });
    editor.markSaved();
  };
  return (
    <aside class="level">
      <div class="scroll">
        <h2>Level</h2>
        <div class="chips">
          {NEW_PIECES.map((piece) => (
            <button
              key={piece.name}
              aria-label={`Add a ${piece.name}`}
              onClick={() => editor.add(piece.name, shapeAt(roomView.ground, piece))}
            >
              + {piece.name}
            </button>
          ))}
        </div>
        <div class="chips">
          <button disabled={editor.undos.value.length === 0} onClick={() => editor.undo()}>
            Undo
          </button>
          <button disabled={editor.redos.value.length === 0} onClick={() => editor.redo()}>
            Redo
          </button>
          <button class="apart" onClick={() => (roomView.session.editsLevel.value = false)}>
            Done
          </button>
        </div>
        <Lost editor={editor} />
        <h2>Piece</h2>
        <select
          aria-label="Piece"
          value={editor.shape() ? editor.selected.value : ''}
          onChange={({ currentTarget }) => (editor.selected.value = currentTarget.value)}
        >
          <option value="">{names.length > 0 ? 'Choose a piece' : 'The level has none yet'}</option>
          {names.map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
        <Selected editor={editor} />
      </div>
      {editor.isUnsaved && (
        <div class="history">
          <small>Unsaved edits</small>
        </div>
      )}
      <div class="actions">
        <FileButton
          label="Open a level…"
          take={(files) => files.forEach((it) => editor.open(it))}
        />
        <button
          class="primary"
          disabled={names.length === 0 && editor.lost().size === 0}
          onClick={save}
        >
          Save level
        </button>
      </div>
    </aside>
  );
}
