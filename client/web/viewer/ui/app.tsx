import { useSignal } from '@preact/signals';
import { useEffect, useRef } from 'preact/hooks';
import { tryModel } from '../local_model/local-model.js';
import { message, reasonOf } from '../messages.js';
import { RoomView } from '../scene/room-view.js';
import type { Session } from '../session.js';
import { Bar, Meters } from './bar.js';
import { IconButton } from './icon.js';
import { Notice } from './notice.js';
import { Panel } from './panel.js';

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

  const open = (file?: File) => {
    if (file && roomView.value && !session.isViewer) void tryModel(roomView.value, file);
  };
  const offer = (event: DragEvent) => {
    event.preventDefault();
    isOffered.value = event.type === 'dragover' && !session.isViewer;
    if (event.type === 'drop') open(event.dataTransfer?.files[0]);
  };
  const said = fault.value || message.value;
  return (
    <div class="app" onDragOver={offer} onDragLeave={offer} onDrop={offer}>
      <main data-state={session.state.value}>
        <canvas ref={canvas} aria-label="The room" />
        <div class="layer" ref={layer} />
        <Bar session={session}>
          <IconButton
            icon="frame"
            label="Show everyone"
            onClick={() => roomView.value?.reframe()}
          />
        </Bar>
        <Notice session={session} />
        <Meters session={session} />
        {said && (
          <p class="message" role="alert">
            {said}
          </p>
        )}
        {isOffered.value && <p class="drop">Drop a VRM or GLB to try it</p>}
      </main>
      {roomView.value && <Panel session={session} roomView={roomView.value} open={open} />}
    </div>
  );
}
