// What a dropped file holds beyond what the server tells of its character.
import type { CharacterFile } from '../../src/index.js';
import { metadataOf } from '../metadata.js';
import type { StackEditor } from '../stack/editor.js';
import { localModel } from './drop.js';

/** Nothing, for a character that was not dropped. */
export function ownFile({ character, isGone }: StackEditor): CharacterFile | undefined {
  const model = localModel.value;
  const isIt = isGone
    ? model?.name === metadataOf(character).name
    : model?.id.value === character.id;
  return isIt ? model?.parts.character : undefined;
}

/** A blueprint has only the clips that the stack plays. */
export function clipNames(editor: StackEditor): string[] {
  const played = editor.blueprint.value?.clips?.map(({ name }) => name) ?? [];
  return [...new Set([...played, ...Object.keys(ownFile(editor)?.clips ?? {})])];
}
