// node pack-wasm.js FOLDER writes that folder's two modules into the SDK's source, as text.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const [whole, unpacker] = ['sinew', 'unpack'].map((name) =>
  readFileSync(join(process.argv[2], `${name}.wasm`)),
);
// The tables of settings hold the manual's sentences and examples, which only a server gives out.
// No message begins with a capital and ends with a stop, or is JSON. The last word stays, since the
// linker may have made it serve as another text too.
const MANUAL = /(?<=\0)([A-Z]|\{")[ -~]{20,} (?=[!-~]*[.}]\0)/g;
const blanked = whole.toString('latin1').replace(MANUAL, ({ length }) => ' '.repeat(length));
const input = Buffer.from(blanked, 'latin1');
// pb=0, since WebAssembly's bytes are not aligned.
const options = ['--format=lzma', '--lzma1=preset=9e,dict=2MiB,pb=0,lc=4'];
const packed = execFileSync('xz', options, { input });
const outputs = {
  'licences.txt': readFileSync(join(process.argv[2], 'licences.txt'), 'utf8'),
  'packed.ts': `export const SIZE: number = ${input.length};
export const UNPACKER: string = '${unpacker.toString('base64')}';
export const PACKED: string = '${packed.toString('base64')}';
`,
};
const folder = new URL('src/wasm/generated/', import.meta.url);
mkdirSync(folder, { recursive: true });
for (const [name, text] of Object.entries(outputs)) {
  const file = new URL(name, folder);
  // Another check may be reading it.
  if (!existsSync(file) || readFileSync(file, 'utf8') !== text) writeFileSync(file, text);
}
