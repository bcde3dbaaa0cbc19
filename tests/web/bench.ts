// node bench.js [AVATAR.vrm...] times the SDK beside three-vrm, in Chromium, and weighs it.
import { readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import type { Timings } from './bench-page.js';
import { referenceVrm } from './bench-scene.js';
import { launch } from './browser.js';
import { SAMPLE_DATA, serve } from './harness.js';

const samples = SAMPLE_DATA ? [resolve(SAMPLE_DATA, 'vrm/Godette_vrm_v4.vrm')] : [];
const models = new Map([['The springs scene', referenceVrm()]]);
for (const path of [...samples, ...process.argv.slice(2)]) {
  models.set(basename(path), readFileSync(path));
}

function report(name: string, timings: Timings): void {
  const { bones, joints, springs, updating, receiving, session, crowd, encoding } = timings;
  console.log(`${name}: ${bones} bones, ${joints} spring joints`);
  console.log(
    `  three-vrm: ${updating.toFixed(1)} µs for vrm.update(), ${springs.toFixed(1)} µs for its springs alone`,
  );
  for (const [count, theirs, ours] of [
    ['one character', springs, session],
    ['each of a crowd', crowd.threeVrm, crowd.session],
  ] as const) {
    const speed = `${(theirs / ours).toFixed(1)} times as fast as ${theirs.toFixed(1)} µs of springs`;
    console.log(`  a session, for ${count}: ${ours.toFixed(1)} µs, ${speed}`);
  }
  console.log(`  encoding a pose: ${encoding.toFixed(1)} µs`);
  for (const [kind, { micros, size }] of Object.entries(receiving)) {
    const shares = [updating, springs].map((whole) => (micros / whole).toFixed(2)).join(' and ');
    console.log(
      `  decoding and applying the ${kind} pose of ${size.toFixed(0)} bytes: ${micros.toFixed(1)} µs, ${shares} of those`,
    );
  }
}

/** All that it exports, as a bundler would send it to a page that has three.js. */
async function reportSize(): Promise<void> {
  const contents = "export * from './index.js'; export * from './three/index.js';";
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: 'client/web/src' },
    bundle: true,
    minify: true,
    format: 'esm',
    external: ['ws', 'three'],
    write: false,
  });
  const bytes = outputFiles[0].contents;
  const [gzip, brotli] = [gzipSync(bytes, { level: 9 }), brotliCompressSync(bytes)];
  console.log(`The SDK: ${gzip.length} bytes with gzip, and ${brotli.length} with Brotli`);
}

await reportSize();
const endings: (() => unknown)[] = [];
const browser = await launch();
try {
  const { url } = await serve({ after: (ending: () => unknown) => endings.push(ending) });
  const { outputFiles } = await build({
    entryPoints: ['tests/web/bench-page.ts'],
    bundle: true,
    globalName: 'bench',
    external: ['ws'],
    logLevel: 'error',
    write: false,
  });
  const page = await browser.newPage();
  await page.goto(`${url.replace('ws', 'http')}/healthz`);
  await page.addScriptTag({ content: outputFiles[0].text });
  console.log(`A tick, in Chromium ${browser.version()}`);
  for (const [name, bytes] of models) {
    report(
      name,
      await page.evaluate<Timings>(`bench.measure('${url}', '${bytes.toString('base64')}')`),
    );
  }
} finally {
  await browser.close();
  for (const ending of endings) await ending();
}
