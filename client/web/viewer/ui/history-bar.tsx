// Undo, redo and revert, and the offer of tuning that was left unsaved elsewhere.
import { useEffect } from 'preact/hooks';
import { changesBetween } from '../stack/changes.js';
import type { StackEditor } from '../stack/editor.js';
import { IconButton } from './icon.js';
import { undoOrRedo } from './undo-keys.js';

function useUndoKeys(editor: StackEditor): void {
  useEffect(() => {
    const press = (event: KeyboardEvent) => undoOrRedo(event, editor);
    addEventListener('keydown', press);
    return () => removeEventListener('keydown', press);
  }, [editor]);
}

interface Props {
  editor: StackEditor;
  hasUnsavedLevel?: boolean;
}

export function HistoryBar({ editor, hasUnsavedLevel = false }: Props) {
  const { done, undone } = editor.history.steps.value;
  useUndoKeys(editor);
  return (
    <div class="history">
      <IconButton
        icon="undo"
        label="Undo"
        disabled={done.length === 0}
        onClick={() => editor.undo()}
      />
      <IconButton
        icon="redo"
        label="Redo"
        disabled={undone.length === 0}
        onClick={() => editor.redo()}
      />
      {(editor.hasEdits.value || hasUnsavedLevel) && (
        <small>{hasUnsavedLevel || !editor.tuning.value.isSaved ? 'Unsaved edits' : 'Saved'}</small>
      )}
      {editor.hasEdits.value && (
        <button
          class="quiet"
          title="Take out all your edits. Undo brings them back."
          onClick={() => editor.revert()}
        >
          Revert
        </button>
      )}
    </div>
  );
}

export function Offers({ editor }: { editor: StackEditor }) {
  return editor.offers.value.map((draft) => {
    const names = new Set(changesBetween(draft.loaded, draft.tuned).map(({ name }) => name));
    if (draft.hitboxes.length > 0) names.add('hitboxes');
    return (
      <p key={draft.key} class="problem offer">
        <span>You left unsaved edits to {[...names].join(', ')} on a character of this name.</span>
        <button onClick={() => editor.answerOffer(draft, true)}>Apply</button>
        <button onClick={() => editor.answerOffer(draft, false)}>Forget</button>
      </p>
    );
  });
}
