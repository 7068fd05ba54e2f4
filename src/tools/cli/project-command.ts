import { existsSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

const SCRIPT = /\.[cm]?[jt]sx?$/;

/**
 * The URL of the command in the copy of drey that the user's program would import. Without a program, it looks from the
 * current folder.
 */
export function commandOfProject(args: readonly string[]): string | undefined {
  const program = args
    .map((argument) => argument.replace(/^--job=/, ''))
    .find((argument) => SCRIPT.test(argument) && existsSync(argument));
  try {
    const importer = program === undefined ? resolve('package.json') : realpathSync(program);
    const manifest = createRequire(importer).resolve('drey/package.json');
    return new URL('dist/cli.js', pathToFileURL(manifest)).href;
  } catch {
    return undefined;
  }
}
