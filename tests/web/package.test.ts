// The SDK as a user gets it: packed, unpacked beside its dependencies, and used as the manual says.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { buildSync } from 'esbuild';
import { scratch, serve, sinew } from './harness.js';

const TOOLS = resolve('client/web/node_modules');

test("the manual's examples compile against the packed SDK, and the first two run", async (t) => {
  const cwd = scratch(t);
  const call = (program: string, ...words: string[]) =>
    execFileSync(program, words, { cwd, encoding: 'utf8', stdio: 'pipe' });
  const lend = (name: string) => {
    mkdirSync(dirname(resolve(cwd, 'node_modules', name)), { recursive: true });
    symlinkSync(resolve(TOOLS, name), resolve(cwd, 'node_modules', name));
  };
  const packed = call('npm', 'pack', '--silent', resolve('client/web')).trim();
  const home = resolve(cwd, 'node_modules/sinew');
  mkdirSync(home, { recursive: true });
  call('tar', '-xzf', packed, '--strip-components=1', '-C', home);
  const manifest = JSON.parse(readFileSync(resolve(home, 'package.json'), 'utf8')) as Record<
    string,
    object
  >;
  Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }).forEach(lend);
  lend('@types');

  const { url } = await serve(t);
  const examples = [...readFileSync('docs/web.md', 'utf8').matchAll(/^```ts\n(.*?)^```/gms)];
  const files = examples.map(([, code], i) => {
    writeFileSync(resolve(cwd, `${i}.mts`), code.replace('ws://127.0.0.1:7401', url));
    return `${i}.mts`;
  });
  const options = '--strict --skipLibCheck --types node --module esnext --target es2022';
  call(resolve(TOOLS, '.bin/tsc'), ...options.split(' '), ...files);
  writeFileSync(resolve(cwd, 'mannequin.json'), sinew('demo', '--print-character'));
  assert.equal(call(process.execPath, '0.mjs'), '31 bones at z = 1.38\nhit Head\n');
  const alone = call(process.execPath, '1.mjs');
  assert.match(alone, /^its stack has moved \d+ bones by tick 59\n$/);

  // A bundler needs no setting for the WebAssembly, even for a format that cannot await.
  const bundle = (contents: string) =>
    buildSync({
      stdin: { contents, resolveDir: cwd },
      bundle: true,
      minify: true,
      external: ['ws', 'three'],
      write: false,
    }).outputFiles[0].text;
  const whole = bundle(`import * as sinew from 'sinew'; import * as three from 'sinew/three';
    console.log(new sinew.Playhead().advance(), Object.keys({ ...sinew, ...three }).length > 0);`);
  assert.ok(gzipSync(whole, { level: 9 }).length <= 400_000);
  writeFileSync(resolve(cwd, 'whole.cjs'), whole);
  assert.equal(call(process.execPath, '--no-warnings', 'whole.cjs'), '0 true\n');
});
