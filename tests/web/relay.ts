// A TCP relay on loopback, for a test to cut or to silence.
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import type { TestContext } from 'node:test';

export async function relay(t: TestContext, url: string) {
  const pairs: [near: Socket, far: Socket][] = [];
  const server = createServer((near) => {
    const far = connect(Number(new URL(url).port), new URL(url).hostname);
    for (const socket of [near, far]) socket.on('error', () => undefined);
    near.pipe(far).pipe(near);
    pairs.push([near, far]);
  });
  const cut = () => {
    for (const socket of pairs.splice(0).flat()) socket.destroy();
  };
  /** Requests still reach the server, and nothing comes back. */
  const deafen = () => {
    for (const [near, far] of pairs) far.unpipe(near);
  };
  const close = () => {
    server.close();
    cut();
  };
  t.after(close);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `ws://127.0.0.1:${(server.address() as AddressInfo).port}`, cut, deafen, close };
}
