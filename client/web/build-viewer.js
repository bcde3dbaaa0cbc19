// node build-viewer.js FOLDER bundles the viewer, with the licences of all that goes into it.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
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
const libraries = 'node_modules/three/examples/jsm/libs';
for (const file of [
  'viewer/scene/ktx2-worker.js',
  ...['wasm_wrapper.js', 'decoder.wasm'].map((name) => `${libraries}/draco/gltf/draco_${name}`),
  ...['js', 'wasm'].map((ending) => `${libraries}/basis/basis_transcoder.${ending}`),
]) {
  cpSync(join(here, file), join(outdir, 'decoders', basename(file)));
}
const packages = Object.keys(metafile.inputs).flatMap(
  (input) => /^node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? [],
);
const notices = [...new Set(packages)].map((folder) => noticeOf(join(here, folder)));
for (const file of [
  'src/wasm/generated/licences.txt',
  ...['draco', 'basis'].map((name) => `${libraries}/${name}/README.md`),
]) {
  notices.push(readFileSync(join(here, file), 'utf8'));
}
writeFileSync(join(outdir, 'licences.txt'), notices.join('\n\n'));
