import type { Character } from '../src/index.js';

export interface Metadata {
  name: string;
  model?: string;
}

function parse(bytes: Uint8Array): Record<string, unknown> {
  try {
    return { ...(JSON.parse(new TextDecoder().decode(bytes)) as object) };
  } catch {
    return {};
  }
}

/** A game may put anything in a spawn's metadata, so what is not understood is passed over. */
export function metadataOf({ id, metadata, profile }: Character): Metadata {
  const { name, model } = parse(metadata);
  return {
    name: typeof name === 'string' && name ? name : `${profile.name} ${id}`,
    model: typeof model === 'string' ? model : undefined,
  };
}
