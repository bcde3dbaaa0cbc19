// A character file with an edited stack.
import { type CharacterEvent, type CharacterFile, type Json, settingAt } from '../../src/index.js';
import { type Entry, entryNamed, toStackEntry } from './entries.js';

/** States lose their events for modifiers that are gone, or the file would not load. */
export function withStack(file: CharacterFile, stack: Entry[]): CharacterFile {
  const isSound = (event: CharacterEvent) => {
    const [{ modifier }] = Object.values(event) as { modifier?: string }[];
    return !modifier || entryNamed(stack, modifier);
  };
  const states = Object.entries(file.states ?? {}).map(
    ([name, { enter, leave }]) =>
      [name, { enter: enter?.filter(isSound), leave: leave?.filter(isSound) }] as const,
  );
  return {
    ...file,
    stack: stack.map(toStackEntry),
    states: file.states && Object.fromEntries(states),
  };
}

/** The variables that a stack binds and a file lacks. Each begins with its setting's value. */
export function newVariables({ variables = {} }: CharacterFile, stack: Entry[]): [string, Json][] {
  return stack.flatMap(({ settings, bindings }) =>
    Object.entries(bindings).flatMap(([path, name]): [string, Json][] =>
      name && !Object.hasOwn(variables, name) ? [[name, settingAt(settings, path) ?? null]] : [],
    ),
  );
}
