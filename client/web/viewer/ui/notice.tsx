// Says why there is nothing to see, and what to do about it.
import type { ComponentChildren } from 'preact';
import { Clock, Status } from '../../src/index.js';
import { keepToken, serverUrl, token } from '../address.js';
import type { Session } from '../session.js';
import { covers, grantOf } from '../token.js';

interface Props {
  session: Session;
}

function Card({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <section class="notice">
      <h2>{title}</h2>
      {children}
    </section>
  );
}

/** Anyone can name a room in a link, so it must stay one word in the reader's shell. */
function Command({ words }: { words: string[] }) {
  const quoted = (word: string) =>
    /^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  return <code>{words.map((word, i) => [i > 0 && ' ', <span key={i}>{quoted(word)}</span>])}</code>;
}

function Why({ session }: Props) {
  return <p class="why">{session.cause.value?.message}</p>;
}

function LeaveRoom({ session }: Props) {
  if (session.cause.value?.field !== 'room') return null;
  return <button onClick={() => session.startWithoutRoom()}>Show another room</button>;
}

function OtherRooms({ session }: Props) {
  return session.rooms.value
    .filter(({ name, characterCount }) => characterCount > 0 && name !== session.room.value)
    .slice(0, 3)
    .map(({ name }) => (
      <button key={name} onClick={() => session.join(name)}>
        Show the room “{name}”
      </button>
    ));
}

function Empty({ session, title }: Props & { title: string }) {
  const { room: only, prefix = '' } = grantOf(token());
  // Neither the demo nor a dropped model can play in a room that is driven.
  const isDriven = session.state.value === 'joined' && session.welcome.value?.clock !== Clock.LIVE;
  if (isDriven) {
    return (
      <Card title={title}>
        <p>The program that drives this room has no characters in it now.</p>
        <OtherRooms session={session} />
      </Card>
    );
  }
  const url = serverUrl().replace(/\/$/, '');
  const room = session.room.value ?? only ?? `${prefix}demo`;
  const access = token() ? ['--token', 'TOKEN'] : [];
  return (
    <Card title={title}>
      <p>{session.isViewer ? 'Start' : 'Drop a model here, or start'} the demo:</p>
      <Command words={['sinew', 'demo', '--live', '--server', url, '--room', room, ...access]} />
      {token() && <p>TOKEN is an authority's token for that room.</p>}
      {url.startsWith('wss:') && (
        <p>
          For a certificate of your own, add <code>--ca-file FILE</code>.
        </p>
      )}
      <OtherRooms session={session} />
    </Card>
  );
}

function NeedsToken({ session }: Props) {
  const [room, reason] = [session.room.value, session.cause.value?.reason ?? ''];
  const grant = grantOf(token());
  const isElsewhere = room !== undefined && !covers(grant, room);
  const hasExpired = reason.startsWith('has expired');
  const title = !token()
    ? 'This server needs a token'
    : hasExpired
      ? 'Your token has expired'
      : 'The server refused your token';
  const scope = room ? ['--room', room] : ['--any-room'];
  const role = grant.role ?? (session.isViewer ? 'viewer' : 'authority');
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const given = new FormData(event.target as HTMLFormElement).get('token');
    if (typeof given === 'string') keepToken(given.replace(/^.*#token=/, '').trim());
    session.start();
  };
  return (
    <Card title={title}>
      {token() && !hasExpired && <Why session={session} />}
      <p>
        Ask whoever runs the server for {token() ? 'a new one' : 'one'}, or make it with the
        server's secret file:
      </p>
      <Command words={['sinew', 'token', '--secret-file', 'FILE', ...scope, '--role', role]} />
      <form onSubmit={submit}>
        <input
          name="token"
          type="password"
          aria-label="Token"
          placeholder="Paste the token here"
          autocomplete="off"
          required
        />
        <button class="primary">Join</button>
      </form>
      {isElsewhere && !hasExpired && (
        <button onClick={() => session.startWithoutRoom()}>Show the token's room</button>
      )}
    </Card>
  );
}

function Reconnecting({ session }: Props) {
  return (
    <Card title="Reconnecting…">
      <Why session={session} />
      <p>The page keeps trying, and carries on by itself.</p>
      <LeaveRoom session={session} />
    </Card>
  );
}

/** A browser does not say why a WebSocket failed, so this gives the usual cause. */
function OtherNode({ url }: { url: string }) {
  return (
    <Card title="The room's node is out of reach">
      <p>
        The room is on {url}. If that node is running, it may not allow this page. Start it with:
      </p>
      <Command words={['--allow-origin', location.origin]} />
    </Card>
  );
}

function Refused({ session }: Props) {
  const { field, status } = session.cause.value ?? {};
  if (field === 'token' && status === Status.DENIED) return <NeedsToken session={session} />;
  return (
    <Card title="The server refused">
      <Why session={session} />
      <button class="primary" onClick={() => session.start()}>
        Try again
      </button>
      <LeaveRoom session={session} />
    </Card>
  );
}

export function Notice({ session }: Props) {
  const [state, url] = [session.state.value, session.unreachable.value];
  if (url && (state === 'waiting' || state === 'reconnecting')) return <OtherNode url={url} />;
  switch (state) {
    case 'connecting':
      return <Card title="Connecting…" />;
    case 'reconnecting':
      return <Reconnecting session={session} />;
    case 'searching':
      return <Empty session={session} title="This server has no rooms yet" />;
    case 'waiting':
      return (
        <Empty session={session} title={`Waiting for the room “${session.room.value ?? ''}”`} />
      );
    case 'joined':
      if (session.selected.value || session.openLevel.value) return null;
      return <Empty session={session} title="Nobody is here yet" />;
    case 'closed':
      return <Refused session={session} />;
  }
}
