// Controls for names: those of bones, and those that have a few likely values.
import { useId } from 'preact/hooks';
import type { Anatomy } from '../scene/anatomy.js';
import { pickBone } from '../scene/bone-picker.js';
import { IconButton } from './icon.js';
import { type Control, Typed } from './numbers.js';

const BONE_LIST = 'bones';

function Suggestions({ id, names }: { id: string; names: string[] }) {
  return (
    <datalist id={id}>
      {[...new Set(names)].map((name) => (
        <option key={name} value={name} />
      ))}
    </datalist>
  );
}

/** One for all the bone controls of the page. */
export function BoneList({ anatomy: { rig, roles } }: { anatomy: Anatomy }) {
  return (
    <Suggestions id={BONE_LIST} names={[...rig.bones.map(({ name }) => name), ...roles.keys()]} />
  );
}

export function BoneControl(control: Control<string>) {
  const pick = async () => {
    const bone = await pickBone();
    if (bone !== undefined) control.set(bone);
  };
  return (
    <>
      <Typed {...control} list={BONE_LIST} />
      <IconButton
        icon="pick"
        label={`Pick ${control.label} in the scene`}
        onClick={() => void pick()}
      />
    </>
  );
}

export function NameControl({ names, ...control }: Control<string> & { names: string[] }) {
  const id = useId();
  return (
    <>
      <Typed {...control} list={names.length > 0 ? id : undefined} />
      <Suggestions id={id} names={names} />
    </>
  );
}
