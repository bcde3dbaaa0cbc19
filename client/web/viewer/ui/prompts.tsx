// What the page asks of the user, over the top of the scene.
import { useState } from 'preact/hooks';
import { Role } from '../../src/index.js';
import { hitboxesFor } from '../hitbox-offer.js';
import { tell } from '../messages.js';
import { giveBone } from '../scene/bone-picker.js';
import type { Session } from '../session.js';
import type { StackEditor } from '../stack/editor.js';
import { IconButton } from './icon.js';

function HitboxOffer({ session, editor }: { session: Session; editor: StackEditor }) {
  const [answer, setAnswer] = useState<'given' | 'closed'>();
  const isFitted = editor.tuning.value.hitboxes.length > 0;
  const lacksThem = !isFitted && editor.blueprint.value?.profile.hitboxes.length === 0;
  if (answer === 'closed' || !(answer || lacksThem)) return null;
  const toggle = async () => {
    editor.setHitboxes(isFitted ? [] : await hitboxesFor(editor));
    setAnswer('given');
    session.showsHitboxes.value = !isFitted;
  };
  return (
    <p class="prompt">
      <span>{isFitted ? 'It now has hitboxes.' : 'It has no hitboxes to shoot.'}</span>
      <button class={isFitted ? '' : 'primary'} onClick={() => void toggle().catch(tell)}>
        {isFitted ? 'Remove them' : 'Fit hitboxes'}
      </button>
      <IconButton icon="cross" label="Close" onClick={() => setAnswer('closed')} />
    </p>
  );
}

export function Prompts({ session }: { session: Session }) {
  const editor = session.editor.value;
  if (giveBone.value) {
    return (
      <p class="prompt low" role="status">
        <span>Pick a bone by its dot.</span>
        <button onClick={() => giveBone.value?.()}>Cancel</button>
      </p>
    );
  }
  const isAuthority =
    session.state.value === 'joined' && session.welcome.value?.role === Role.AUTHORITY;
  if (isAuthority && !session.editsLevel.value && session.level.value?.lost().size) {
    return (
      <p class="prompt">
        <span>The room lacks your edits of the level.</span>
        <button onClick={() => (session.editsLevel.value = true)}>Review</button>
      </p>
    );
  }
  if (!editor || !session.mayEdit(editor.character) || session.openLevel.value) return null;
  return <HitboxOffer key={editor} session={session} editor={editor} />;
}
