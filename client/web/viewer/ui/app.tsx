import { useSignal } from '@preact/signals';
import { useEffect, useRef } from 'preact/hooks';
import { Role } from '../../src/index.js';
import { LevelPanel } from '../level/level-panel.js';
import { dropFiles } from '../local_model/drop.js';
import { filesOf } from '../local_model/files.js';
import { message, reasonOf } from '../messages.js';
import { RoomView } from '../scene/room-view.js';
import type { Session } from '../session.js';
import { Bar, Meters } from './bar.js';
import { IconButton } from './icon.js';
import { Notice } from './notice.js';
import { Panel } from './panel.js';
import { Prompts } from './prompts.js';

export function App({ session }: { session: Session }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const layer = useRef<HTMLDivElement>(null);
  const roomView = useSignal<RoomView | undefined>(undefined);
  const fault = useSignal('');
  const isOffered = useSignal(false);

  useEffect(() => {
    try {
      if (canvas.current && layer.current) {
        roomView.value = new RoomView(session, canvas.current, layer.current);
      }
    } catch (error) {
      fault.value = `The viewer needs WebGL 2. ${reasonOf(error)}`;
    }
  }, []);

  const offer = (event: DragEvent) => {
    event.preventDefault();
    isOffered.value = event.type === 'dragover' && !session.isViewer;
    if (event.type === 'drop' && event.dataTransfer && roomView.value) {
      dropFiles(roomView.value, filesOf(event.dataTransfer));
    }
  };
  const { editsLevel } = session;
  const level = session.openLevel.value;
  const said = fault.value || message.value;
  return (
    <div class="app" onDragOver={offer} onDragLeave={offer} onDrop={offer}>
      <main data-state={session.state.value}>
        <div class="stage">
          <canvas ref={canvas} aria-label="The room" />
          <div class="layer" ref={layer} />
        </div>
        <Bar session={session}>
          {session.welcome.value?.role === Role.AUTHORITY && (
            <button
              aria-pressed={editsLevel.value}
              onClick={() => (editsLevel.value = !editsLevel.value)}
            >
              Level
            </button>
          )}
          <IconButton
            icon="frame"
            label="Show everyone"
            onClick={() => roomView.value?.reframe()}
          />
        </Bar>
        <Notice session={session} />
        <Prompts session={session} />
        <Meters session={session} />
        {said && (
          <p class="message" role="alert">
            {said}
          </p>
        )}
        {isOffered.value && <p class="drop">Drop a model, a clip, a saved character or a level</p>}
      </main>
      {roomView.value && level && <LevelPanel editor={level} roomView={roomView.value} />}
      {roomView.value && !level && <Panel session={session} roomView={roomView.value} />}
    </div>
  );
}
