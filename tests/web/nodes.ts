// A real Redis and two real nodes, on a loopback address that no other test has.
import { execFileSync, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import type { TestContext } from 'node:test';
import { scratch, serve, stop, until } from './harness.js';

/** Below the range from which the system picks ports. */
const [REDIS_PORT, FIRST_PORT] = [17379, 17401];

export async function cluster(t: TestContext) {
  const host = `127.${randomInt(1, 255)}.${randomInt(255)}.1`;
  const words = ['--bind', host, '--port', `${REDIS_PORT}`, '--save', '', '--protected-mode', 'no'];
  const redis = spawn('redis-server', words, { cwd: scratch(t), stdio: 'ignore' });
  t.after(() => stop(redis, 'SIGKILL'));
  const shared = [
    `--redis=redis://${host}:${REDIS_PORT}`,
    '--lease-seconds=1.5',
    `--allow-origin=http://${host}:${FIRST_PORT + 1}`,
  ];
  const nodes = await Promise.all(
    [FIRST_PORT, FIRST_PORT + 1].map(async (port) => {
      const url = `ws://${host}:${port}`;
      const node = await serve(t, [...shared, `--advertise=${url}`], url);
      await until('a node', async () => (await fetch(`http://${host}:${port}/readyz`)).ok);
      return node;
    }),
  );
  const saved = (room: string) =>
    execFileSync('redis-cli', [
      '-h',
      host,
      '-p',
      `${REDIS_PORT}`,
      'GET',
      `sinew:saved:named:${room}`,
    ]);
  return { nodes, saved };
}
