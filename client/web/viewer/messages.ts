// Short messages that come and go over the scene.
import { signal } from '@preact/signals';

const MILLISECONDS = 6000;

export const message = signal<string | undefined>(undefined);
let timer: ReturnType<typeof setTimeout> | undefined;

export function reasonOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

export function tell(what: unknown): void {
  message.value = reasonOf(what);
  clearTimeout(timer);
  timer = setTimeout(() => (message.value = undefined), MILLISECONDS);
}
