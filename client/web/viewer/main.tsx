import { effect } from '@preact/signals';
import { render } from 'preact';
import { Session } from './session.js';
import { App } from './ui/app.js';

const session = new Session();
render(<App session={session} />, document.body);

// For those who would rather type: the room's client is `sinew` in the console.
effect(() => {
  Object.assign(window, { sinew: session.client.value });
});
