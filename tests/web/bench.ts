// node bench.js [AVATAR.vrm] compares, in Chromium, being sent a character's poses with simulating it.
import { existsSync, readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { build } from 'esbuild';
import type { Timings } from './bench-page.js';
import { launch } from './browser.js';
import { makeDoll } from './doll.js';
import { DATA, serve } from './harness.js';

const MOST_SHARE = 0.25;
const usual = resolve(DATA, 'vrm/Godette_vrm_v4.vrm');
const path = process.argv.at(2) ?? (existsSync(usual) ? usual : undefined);
const bytes = path ? readFileSync(path) : makeDoll();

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
  const call = `bench.measure('${url}', '${bytes.toString('base64')}')`;
  const { bones, joints, simulating, receiving } = await page.evaluate<Timings>(call);

  console.log(
    `${basename(path ?? 'A small doll')}: ${bones} bones, ${joints} spring joints, Chromium ${browser.version()}`,
  );
  console.log(`  three-vrm's springs        ${simulating.toFixed(1)} µs a tick`);
  for (const [kind, { micros, size }] of Object.entries(receiving)) {
    const share = micros / simulating;
    console.log(
      `  ${`${kind} pose, ${size.toFixed(0)} bytes`.padEnd(27)}${micros.toFixed(1)} µs, ${share.toFixed(2)} of that`,
    );
    if (path && share > MOST_SHARE) process.exitCode = 1;
  }
} finally {
  await browser.close();
  for (const ending of endings) await ending();
}
