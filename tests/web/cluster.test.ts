// The SDK among the nodes of a cluster: real ones around a real Redis, and some that misbehave.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { test, type TestContext } from 'node:test';
import { create, toBinary } from '@bufbuild/protobuf';
import { WebSocket as NodeSocket, WebSocketServer } from 'ws';
import { connect, Role, schema, Status } from '../../client/web/src/index.js';
import { assertSameBits, frameOf, join, mannequin, serve, stop, until } from './harness.js';
import { cluster } from './nodes.js';
import { relay } from './relay.js';

const { character, walk } = mannequin();

/** A room on the first node, and its author, who came in by the second. */
async function spawnHero(t: TestContext, framePrecision?: number) {
  const { nodes, saved } = await cluster(t);
  const founder = await join(t, {
    url: nodes[0].url,
    room: 'stage',
    subscription: { view: { precision: 1e-3 } },
  });
  const client = await join(t, { url: nodes[1].url, room: 'stage', framePrecision });
  await client.define('hero', character);
  const id = await client.spawn('hero');
  const play = async (from: number, to: number) => {
    const steps = walk.slice(from, to).map((line) => client.step([frameOf(id, character, line)]));
    return (await Promise.all(steps)).map(({ poses }) => poses[0]);
  };
  return { nodes, saved, founder, client, id, play };
}

test('it is redirected to its room, and a hand-over changes no bit', async (t) => {
  const { nodes, founder, id, play } = await spawnHero(t);
  const before = await play(0, 60);
  await until('the founder to hear of it', () => founder.characters.has(id));
  const stopping = stop(nodes[0].child);
  const during = await play(60, 120);
  await stopping;
  assertSameBits(t, [...before, ...during, ...(await play(120, 180))], character, walk);
});

test('after its node dies it is told of the restart, and streams and watches on', async (t) => {
  const { nodes, saved, client, id, play } = await spawnHero(t, 1e-3);
  const heard: string[] = [];
  await client.subscribe({ view: { precision: 1e-3 } });
  for (const name of ['restart', 'join', 'spawn', 'despawn'] as const)
    client.on(name, () => heard.push(name));
  await play(0, 30);
  await client.send(id, { insert: { modifier: { name: 'last edit', breathing: {} } } });
  await play(30, 31);
  await until('the save', () => saved('stage').includes('last edit'));
  await stop(nodes[0].child, 'SIGKILL');
  await until('the restart', () => heard.includes('spawn'));
  await play(31, 60);
  await until('poses', () => client.characters.get(id)?.poses.newest?.tick === 59);
  assert.deepEqual(heard, ['despawn', 'restart', 'spawn']);
});

test('lists that are sent again on the restart show a player what it saw before', async (t) => {
  const { nodes, saved, client, id, play } = await spawnHero(t);
  const lists = () => client.hide({ member: 0, characters: [id], allBut: true });
  await client.spawn('hero');
  await lists();
  const player = await join(t, {
    url: nodes[1].url,
    room: 'stage',
    role: Role.PLAYER,
    subscription: {},
  });
  await client.send(id, { insert: { modifier: { name: 'last edit', breathing: {} } } });
  await play(0, 1);
  await until('the save', () => saved('stage').includes('last edit'));
  const heard: string[] = [];
  client.on('restart', () => void lists().then(() => heard.push('lists')));
  player.on('restart', () => heard.push('restart'));
  await stop(nodes[0].child, 'SIGKILL');
  await until('the restart, and the answer to the lists', () => heard.length === 2);
  await until('the newcomer', () => player.characters.size > 0);
  assert.deepEqual([...player.characters.keys()], [id]);
});

test('it resumes at its own node when the balancer that it came through is lost', async (t) => {
  const { nodes } = await cluster(t);
  const balancer = await relay(t, nodes[0].url);
  const client = await join(t, { url: balancer.url, rejoins: false });
  balancer.close();
  await client.define('hero', character);
  assert.equal(client.state, 'joined');
});

/** Answers each hello with a redirect. */
async function referrer(t: TestContext, choose: (url: string, count: number) => string) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  t.after(() => server.close());
  await once(server, 'listening');
  const node = { url: `ws://127.0.0.1:${(server.address() as AddressInfo).port}`, hellos: 0 };
  server.on('connection', (socket) => {
    socket.once('message', () => {
      const reason = { status: Status.CLOSED, message: 'it is elsewhere' };
      const value = { reason, mayResume: true, redirect: choose(node.url, ++node.hellos) };
      const { ServerMessageSchema } = schema;
      socket.send(
        toBinary(
          ServerMessageSchema,
          create(ServerMessageSchema, { body: { case: 'goAway', value } }),
        ),
      );
      socket.close();
    });
  });
  return node;
}

test('it goes back to its first address when a redirect fails, or when told to wait', async (t) => {
  const [dead, alive] = [await serve(t), await serve(t)];
  await stop(dead.child);
  const node = await referrer(t, (_, count) => [dead.url, '', alive.url][count - 1]);
  await join(t, { url: node.url, rejoins: false });
  assert.equal(node.hellos, 3);
});

test('redirects in a circle are slowed, and end with the timeout', async (t) => {
  const node = await referrer(t, (url) => url);
  await assert.rejects(connect({ url: node.url, timeout: 1 }), /elsewhere/);
  assert.ok(node.hellos <= 50, `${node.hellos} hellos`);
});

test('no redirect takes a token out of TLS', async (t) => {
  const node = await referrer(t, (url) => url);
  const socket = () => new NodeSocket(node.url) as unknown as WebSocket;
  await assert.rejects(connect({ url: node.url.replace('ws', 'wss'), socket }), /would leave TLS/);
  assert.equal(node.hellos, 1);
});
