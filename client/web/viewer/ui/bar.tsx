// What lies along the top and the bottom of the scene.
import { useSignal } from '@preact/signals';
import type { ComponentChildren } from 'preact';
import { useEffect } from 'preact/hooks';
import { Role } from '../../src/index.js';
import { giveBone } from '../scene/bone-picker.js';
import type { Session } from '../session.js';

const STATES = {
  connecting: 'Connecting',
  searching: 'No rooms',
  waiting: 'Waiting',
  joined: 'Live',
  reconnecting: 'Reconnecting',
  closed: 'Refused',
};

export function Bar({ session, children }: { session: Session; children: ComponentChildren }) {
  const [room, state] = [session.room.value, session.state.value];
  const counts = new Map(session.rooms.value.map((it) => [it.name, it.characterCount]));
  if (room) counts.set(room, session.characters.value.length);
  const role = session.welcome.value?.role;
  return (
    <header>
      <h1>
        <img src="icon.svg" alt="" />
        Sinew
      </h1>
      {counts.size > 0 && (
        <select
          aria-label="Room"
          value={room}
          onPointerEnter={() => session.refreshRooms()}
          onFocus={() => session.refreshRooms()}
          onChange={(event) => session.join(event.currentTarget.value)}
        >
          {[...counts].map(([name, count]) => (
            <option key={name} value={name}>{`${name} (${count})`}</option>
          ))}
        </select>
      )}
      <span class={`state ${state}`} role="status">
        {STATES[state]}
        {state === 'joined' &&
          role &&
          role !== Role.AUTHORITY &&
          `, as a ${Role[role].toLowerCase()}`}
      </span>
      {children}
    </header>
  );
}

function duration(seconds: number): string {
  if (seconds === 0) return '–';
  return seconds < 1e-3 ? `${(1e6 * seconds).toFixed(0)} µs` : `${(1e3 * seconds).toFixed(1)} ms`;
}

function hintFor(session: Session): string {
  const press = matchMedia('(pointer: coarse)').matches ? 'Tap' : 'Click';
  const selected = session.selected.value;
  if (session.openLevel.value) return `${press} a piece, and drag its handles`;
  if (!selected || giveBone.value) return '';
  if (session.isViewer) return `${press} a character to see its stack`;
  return session.welcome.value?.role === Role.AUTHORITY
    ? `${press} a character to shoot it, or drag it about`
    : `${press} a character to test a shot; a player deals no hits`;
}

export function Meters({ session }: { session: Session }) {
  const client = session.client.value;
  const readings = useSignal<Record<string, string>>({});
  useEffect(() => {
    if (!client) return undefined;
    let last = { bytes: 0, at: performance.now() };
    const timer = setInterval(() => {
      const now = { bytes: client.traffic.received, at: performance.now() };
      readings.value = {
        'Round trip': duration(client.roundTrip),
        Received: `${((now.bytes - last.bytes) / (now.at - last.at)).toFixed(1)} kB/s`,
        Step: duration(client.stepSeconds),
      };
      last = now;
    }, 1000);
    return () => clearInterval(timer);
  }, [client]);
  if (session.state.value !== 'joined') return null;
  return (
    <footer>
      <dl>
        {Object.entries(readings.value).map(([name, reading]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{reading}</dd>
          </div>
        ))}
      </dl>
      <p>{hintFor(session)}</p>
    </footer>
  );
}
