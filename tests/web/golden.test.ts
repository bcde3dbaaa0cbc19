// tests/core/test_golden.c, made from the same objects as the SDK's module, in the same way.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { launch } from './browser.js';

const program = readFileSync('build-checks/wasm/test_golden.wasm').toString('base64');

/** It is sent to the browser as text, so it may use nothing from outside itself. */
function runProgram(base64: string): { status: number; output: string } {
  const result = { status: 0, output: '' };
  const calls: Record<string, (...words: number[]) => number> = {
    fd_write(_, vectors, count, written) {
      const words = new Uint32Array(memory.buffer);
      words[written / 4] = 0;
      for (let at = vectors / 4; at < vectors / 4 + 2 * count; at += 2) {
        const bytes = new Uint8Array(memory.buffer, words[at], words[at + 1]);
        result.output += new TextDecoder().decode(bytes);
        words[written / 4] += bytes.length;
      }
      return 0;
    },
    proc_exit: (status) => (result.status = status),
  };
  const system = new Proxy(calls, { get: (_, name: string) => calls[name] ?? (() => 8) });
  const module = new WebAssembly.Module(Uint8Array.from(atob(base64), (it) => it.charCodeAt(0)));
  const { exports } = new WebAssembly.Instance(module, { wasi_snapshot_preview1: system });
  const memory = exports.memory as WebAssembly.Memory;
  try {
    (exports._start as () => void)();
  } catch (error) {
    if (result.status === 0) throw error;
  }
  return result;
}

function assertGolden({ status, output }: ReturnType<typeof runProgram>): void {
  assert.equal(status, 0, output);
  assert.match(output, /^simd128: (\d+) of \1 modifier types$/m);
}

test('WebAssembly gives the golden hashes in Node', () => assertGolden(runProgram(program)));

test('and in Chromium', async (t) => {
  const browser = await launch();
  t.after(() => browser.close());
  assertGolden(await (await browser.newPage()).evaluate(runProgram, program));
});
