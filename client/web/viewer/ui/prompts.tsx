// What the page asks of the user, over the top of the scene.
import { useState } from 'preact/hooks';
import { giveHitboxes } from '../hitbox-offer.js';
import { tell } from '../messages.js';
import { giveBone } from '../scene/bone-picker.js';
import type { Session } from '../session.js';
import type { StackEditor } from '../stack/editor.js';
import { IconButton } from './icon.js';

function HitboxOffer({ session, editor }: { session: Session; editor: StackEditor }) {
  const [isAnswered, setAnswered] = useState(false);
  if (isAnswered || editor.blueprint.value?.profile.hitboxes.length !== 0) return null;
  const accept = () => {
    setAnswered(true);
    giveHitboxes(editor).then(
      () => (session.showsHitboxes.value = true),
      (error: unknown) => {
        setAnswered(false);
        tell(error);
      },
    );
  };
  return (
    <p class="prompt">
      <span>It has no hitboxes to shoot.</span>
      <button class="primary" onClick={accept}>
        Fit hitboxes
      </button>
      <IconButton icon="cross" label="Not now" onClick={() => setAnswered(true)} />
    </p>
  );
}

export function Prompts({ session }: { session: Session }) {
  const editor = session.editor.value;
  if (giveBone.value) {
    return (
      <p class="prompt" role="status">
        <span>Pick a bone by its dot.</span>
        <button onClick={() => giveBone.value?.()}>Cancel</button>
      </p>
    );
  }
  if (!editor || !session.mayEdit(editor.character) || session.openLevel.value) return null;
  return <HitboxOffer key={editor} session={session} editor={editor} />;
}
