// Trying a modifier out without editing it: an animate layer's motions, and a ragdoll's fall.
import { useEffect, useState } from 'preact/hooks';
import { Quaternion, Vector3 } from 'three';
import { type Character, type Json, ROTATION, SCALE, settingAt } from '../../src/index.js';
import type { StackEditor } from '../stack/editor.js';
import type { Entry } from '../stack/entries.js';
import { itemsAt, nameOfItem } from '../stack/lists.js';
import { BlendPlot } from './blend-plot.js';

/** Ticks between readings. */
const READING_TICKS = 6;
const VELOCITY_SECONDS = 0.1;

interface Props {
  editor: StackEditor;
  entry: Entry;
}

/** A readout or a live setting, as the character's poses come. */
function useReading({ editor, entry: { name } }: Props, path: string): Json {
  const [value, setValue] = useState<Json>(null);
  useEffect(() => {
    let [isWaiting, readAt] = [false, -Infinity];
    const read = async () => {
      isWaiting = true;
      setValue(await editor.read(name, path).catch(() => null));
      isWaiting = false;
    };
    void read();
    return editor.client.on('pose', ({ tick }, character) => {
      if (character !== editor.character || isWaiting || tick < readAt + READING_TICKS) return;
      readAt = tick;
      void read();
    });
  }, [editor, name, path]);
  return value;
}

/** Along the root's own axes, which is the position of a layer that is given none. */
function rootVelocity({ poses }: Character): number[] | undefined {
  const { newest } = poses;
  if (!newest) return undefined;
  const [place, turn] = [
    new Vector3().fromArray(newest.root),
    new Quaternion().fromArray(newest.root, ROTATION),
  ];
  const before = poses.sample(newest.time - VELOCITY_SECONDS) ?? newest;
  const travel = place.sub(new Vector3().fromArray(before.root)).applyQuaternion(turn.invert());
  return travel
    .divide(new Vector3().fromArray(newest.root, SCALE))
    .divideScalar(VELOCITY_SECONDS)
    .toArray();
}

export function MotionPlayer(props: Props) {
  const { editor, entry } = props;
  const modifier = entry.name;
  const playing = useReading(props, 'motion');
  const phase = Number(useReading(props, 'phase'));
  const followed = useReading(props, 'position');
  const motions = itemsAt(entry.settings, 'motions');
  const clips = itemsAt(
    motions.find((it) => nameOfItem(it) === playing),
    'clips',
  ).map((clip) => ({
    name: nameOfItem(clip) ?? '',
    at: (settingAt(clip, 'at') ?? [0, 0, 0]) as number[],
  }));
  const isHeld = editor.isPreviewed(modifier, 'position');
  const release = () => editor.endPreviews(modifier, 'position');
  useEffect(() => release, [editor, modifier]);
  return (
    <div class="preview">
      <div class="chips">
        {motions
          .flatMap((it) => nameOfItem(it) ?? [])
          .map((motion) => (
            <button
              key={motion}
              aria-label={`Play ${motion}`}
              aria-pressed={motion === playing}
              onClick={() => void editor.send({ play: { modifier, motion } })}
            >
              <span>{motion}</span>
            </button>
          ))}
      </div>
      <progress aria-label="Phase" value={phase} />
      {clips.length > 1 && (
        <BlendPlot
          label="Blend space"
          clips={clips}
          value={
            ((isHeld ? entry.settings.position : followed) ?? rootVelocity(editor.character)) as
              number[] | undefined
          }
          set={(position) => editor.preview(modifier, 'position', position)}
        />
      )}
      {isHeld && (
        <p class="meaning">
          The position is held for now, and is not saved.{' '}
          <button class="quiet" onClick={release}>
            Let go
          </button>
        </p>
      )}
    </div>
  );
}

export function RagdollButtons(props: Props) {
  const { editor, entry } = props;
  const phase = useReading(props, 'phase');
  const isLimp = useReading(props, 'strength') === 0;
  const raise = () => {
    editor.endPreviews(entry.name, 'strength');
    if (editor.entry(entry.name)?.settings.strength === 0) editor.set(entry.name, 'strength', 1);
  };
  return (
    <div class="preview field">
      <button disabled={isLimp} onClick={() => editor.preview(entry.name, 'strength', 0)}>
        Drop
      </button>
      <button disabled={!isLimp && !editor.isPreviewed(entry.name, 'strength')} onClick={raise}>
        Raise
      </button>
      <small aria-label="Phase">{typeof phase === 'string' && phase}</small>
    </div>
  );
}
