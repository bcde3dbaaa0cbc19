// Headless Chromium, drawing with its software GL.
import { existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { type Browser, chromium } from 'playwright-core';

export function launch(): Promise<Browser> {
  const onPath = (process.env.PATH ?? '').split(delimiter).map((it) => resolve(it, 'chromium'));
  const executablePath = process.env.SINEW_CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!executablePath)
    throw new Error('chromium is not on the path, and SINEW_CHROMIUM is not set');
  const args = [
    '--use-gl=angle',
    '--use-angle=swiftshader',
    '--enable-unsafe-swiftshader',
    '--disable-quic',
  ];
  return chromium.launch({ executablePath, args });
}
