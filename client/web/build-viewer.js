// node build-viewer.js FOLDER bundles the viewer, with the licences of all that goes into it.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const here = fileURLToPath(new URL('.', import.meta.url));
const outdir = resolve(process.argv[2]);

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `${name} ${version}: ${license}\n\n${file ? readFileSync(join(folder, file), 'utf8') : ''}`;
}

rmSync(outdir, { recursive: true, force: true });
const { metafile } = await build({
  absWorkingDir: here,
  entryPoints: ['viewer/main.tsx', 'viewer/style.css', 'viewer/index.html', 'viewer/icon.svg'],
  loader: { '.html': 'copy', '.svg': 'copy' },
  external: ['ws'],
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2022',
  metafile: true,
  outdir,
});
const packages = Object.keys(metafile.inputs).flatMap(
  (input) => /^node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? [],
);
const notices = [...new Set(packages)].map((folder) => noticeOf(join(here, folder)));
notices.push(readFileSync(join(here, 'src/wasm/generated/licences.txt'), 'utf8'));
writeFileSync(join(outdir, 'licences.txt'), notices.join('\n\n'));
