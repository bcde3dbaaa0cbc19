// The keys that undo and redo, for the stack and for the level.

/** Text that is being typed has the browser's own keys. */
export function isTyping({ target }: KeyboardEvent): boolean {
  return (target as Element).matches('[data-typing], [type=password]');
}

/** It passes over a key that has been dealt with. */
export function undoOrRedo(event: KeyboardEvent, editor: { undo(): void; redo(): void }): void {
  const key = event.key.toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || event.defaultPrevented || isTyping(event)) return;
  if (key !== 'z' && key !== 'y') return;
  event.preventDefault();
  if (key === 'y' || event.shiftKey) editor.redo();
  else editor.undo();
}
