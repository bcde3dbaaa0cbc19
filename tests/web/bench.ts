// node bench.js [AVATAR.vrm...] compares, in Chromium, being sent a character's poses with simulating it.
import { readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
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

function report(name: string, { bones, joints, springs, updating, receiving }: Timings): void {
  console.log(`${name}: ${bones} bones, ${joints} spring joints`);
  console.log(
    `  three-vrm: ${updating.toFixed(1)} µs for vrm.update(), ${springs.toFixed(1)} µs for its springs alone`,
  );
  for (const [kind, { micros, size }] of Object.entries(receiving)) {
    const shares = [updating, springs].map((whole) => (micros / whole).toFixed(2)).join(' and ');
    console.log(
      `  ${kind} pose of ${size.toFixed(0)} bytes: ${micros.toFixed(1)} µs, ${shares} of those`,
    );
  }
}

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
  console.log(`Decoding and applying a pose, in Chromium ${browser.version()}`);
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
