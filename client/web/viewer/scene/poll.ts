import type { StackEditor } from '../stack/editor.js';

const MOST_IN_FLIGHT = 8;

/** Asks at once, and after each of a character's poses. Returns a function that stops it. */
export function poll({ client, character }: StackEditor, ask: () => Promise<void>): () => void {
  let inFlight = 0;
  const begin = () => {
    inFlight++;
    void ask().finally(() => inFlight--);
  };
  begin();
  return client.on('pose', (_, posed) => {
    if (posed === character && inFlight < MOST_IN_FLIGHT) begin();
  });
}
