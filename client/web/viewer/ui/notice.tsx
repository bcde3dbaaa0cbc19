// Says why there is nothing to see, and what to do about it.
import type { ComponentChildren } from 'preact';
import { Status } from '../../src/index.js';
import { keepToken } from '../address.js';
import type { Session } from '../session.js';

function Card({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <section class="notice">
      <h2>{title}</h2>
      {children}
    </section>
  );
}

function Retry({ session }: { session: Session }) {
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const token = new FormData(event.target as HTMLFormElement).get('token');
    if (typeof token === 'string') keepToken(token.trim());
    session.start();
  };
  return (
    <form onSubmit={submit}>
      {session.cause.value?.status === Status.DENIED && (
        <input
          name="token"
          type="password"
          aria-label="Token"
          placeholder="Token"
          autocomplete="off"
          required
        />
      )}
      <button class="primary">Try again</button>
    </form>
  );
}

export function Notice({ session }: { session: Session }) {
  const why = <p class="why">{session.cause.value?.message}</p>;
  const hint = !session.isViewer && (
    <p>
      Drop a VRM or GLB here, or stream to this server, as <code>sinew demo --live</code> does.
    </p>
  );
  switch (session.state.value) {
    case 'connecting':
      return <Card title="Connecting…" />;
    case 'reconnecting':
      return <Card title="Reconnecting…">{why}</Card>;
    case 'searching':
      return <Card title="This server has no rooms yet">{hint}</Card>;
    case 'waiting':
      return <Card title={`Waiting for the room “${session.room.value ?? ''}”`}>{hint}</Card>;
    case 'joined':
      return session.selected.value ? null : <Card title="Nobody is here yet">{hint}</Card>;
    case 'closed':
      return (
        <Card
          title={session.cause.value?.status === Status.IO ? 'No connection' : 'The server refused'}
        >
          {why}
          <Retry session={session} />
        </Card>
      );
  }
}
