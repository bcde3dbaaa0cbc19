// The side of the page: who is in the room, how they are shown, and the selected one's stack.
import type { Signal } from '@preact/signals';
import { download } from '../download.js';
import type { LevelEditor } from '../level/level-editor.js';
import { dropFiles } from '../local_model/drop.js';
import { FileButton, ModelSection } from '../local_model/model-section.js';
import { ownFile } from '../local_model/own-file.js';
import { tell } from '../messages.js';
import { metadataOf } from '../metadata.js';
import { colourOf } from '../scene/character-view.js';
import type { RoomView } from '../scene/room-view.js';
import { MOST_LAG, type Session } from '../session.js';
import type { StackEditor } from '../stack/editor.js';
import { lastEdited } from '../stack/editors.js';
import { unsavedModels } from '../stack/storage.js';
import { HistoryBar } from './history-bar.js';
import { Slider } from './numbers.js';
import { StackList } from './stack-list.js';

async function save({
  editor,
  level,
}: {
  editor: StackEditor;
  level?: LevelEditor;
}): Promise<void> {
  const { name } = metadataOf(editor.character);
  const own = ownFile(editor);
  const file = await editor.toFile();
  download(`${name.replace(/\.\w+$/, '')}.json`, {
    ...file,
    clips: own?.clips ? { ...own.clips, ...file.clips } : file.clips,
    wind: own?.wind ?? file.wind,
    level: level?.toSave(own?.level),
  });
  level?.markSaved();
  editor.markSaved();
  if (editor.refused.value.length > 0) tell('The file lacks the edits that are not applied yet.');
}

function Cast({ session }: { session: Session }) {
  return (
    <section>
      <h2>Characters</h2>
      <div class="chips cast">
        {session.characters.value.map((character) => (
          <button
            key={character.id}
            aria-pressed={character === session.selected.value}
            onClick={() => (session.selectedId.value = character.id)}
          >
            <i style={{ background: colourOf(character) }} />
            <span>{metadataOf(character).name}</span>
          </button>
        ))}
      </div>
    </section>
  );
}

function Toggle({ label, title, on }: { label: string; title: string; on: Signal<boolean> }) {
  return (
    <button title={title} aria-pressed={on.value} onClick={() => (on.value = !on.value)}>
      {label}
    </button>
  );
}

function View({ session }: { session: Session }) {
  const { lag } = session;
  return (
    <section>
      <h2>View</h2>
      <div class="chips">
        <Toggle label="Input ghost" title="The pose before the stack" on={session.showsGhost} />
        <Toggle label="Hitboxes" title="What shots can hit" on={session.showsHitboxes} />
        <Toggle label="Follow" title="The camera goes with the character" on={session.follows} />
      </div>
      <div class="field">
        <span class="name">Lag</span>
        <Slider
          label="Lag"
          value={lag.value}
          range={[0, MOST_LAG]}
          step={0.01}
          set={(it) => (lag.value = it)}
        />
        <output>{Math.round(1000 * lag.value)} ms</output>
      </div>
      {lag.value > 0 && (
        <p class="legend">
          You see the past. Shots are rewound to the <b class="rewound">amber</b> hitboxes; the{' '}
          <b class="present">grey</b> ones are the server's present.
        </p>
      )}
    </section>
  );
}

function UnsavedModels({ session }: { session: Session }) {
  const characters = session.characters.value;
  const absent = unsavedModels().filter(
    (name) => !characters.some((it) => metadataOf(it).name === name),
  );
  if (absent.length === 0) return null;
  return <p class="problem">Drop {absent.join(' or ')} again to go on with your unsaved edits.</p>;
}

interface Props {
  session: Session;
  roomView: RoomView;
}

export function Panel({ session, roomView }: Props) {
  const editor = session.editor.value;
  const characterView = editor && roomView.characterViews.value.get(editor.character);
  const description = session.description.value;
  const last = lastEdited.value;
  const toSave = editor || last?.editor.hasEdits.value ? last : undefined;
  return (
    <aside>
      <div class="scroll">
        {characterView ? (
          <Cast session={session} />
        ) : (
          <p class="empty">Characters and their stacks appear here.</p>
        )}
        <UnsavedModels session={session} />
        {toSave && !editor && (
          <p class="legend">
            {metadataOf(toSave.editor.character).name} is no longer here, but you can still save it.
          </p>
        )}
        {characterView?.problem.value && (
          <p class="problem" role="alert">
            {characterView.problem.value}
          </p>
        )}
        <ModelSection session={session} />
        {characterView && <View session={session} />}
        {characterView && description && (
          <StackList
            key={characterView}
            editor={editor}
            anatomy={characterView.anatomy}
            description={description}
            mayEdit={session.mayEdit(editor.character)}
          />
        )}
      </div>
      {editor && session.mayEdit(editor.character) && (
        <HistoryBar editor={editor} hasUnsavedLevel={session.level.value?.isUnsaved} />
      )}
      {!session.isViewer && (
        <div class="actions">
          <FileButton label="Try a model…" take={(files) => dropFiles(roomView, files)} />
          <button
            class="primary"
            disabled={!toSave}
            onClick={() => void (toSave && save(toSave).catch(tell))}
          >
            Save character
          </button>
        </div>
      )}
    </aside>
  );
}
