// tsx compiles TypeScript as it is loaded. It is an optional peer, as its compiler takes 12 MB and has a build script.
import { createRequire } from 'node:module';

export const INSTALL_TSX = 'Run: npm install --save-dev tsx';

/** The path of tsx's package.json, if it is installed. */
export function findTsx(): string | undefined {
  try {
    return createRequire(import.meta.url).resolve('tsx/package.json');
  } catch {
    return undefined;
  }
}
