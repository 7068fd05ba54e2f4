import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { generateModule, type GenerateOptions, SchemaFileError } from '../../generate/index.js';
import { exit, FAILURE, UsageError } from '../exit.js';

export async function generate(
  paths: string[],
  options: GenerateOptions & { check?: boolean },
): Promise<void> {
  const { out, check } = options;
  if (check && out === undefined)
    throw new UsageError('--check compares with a file. Name that file with --out.');
  const text = await generateModule(paths, options).catch((error: unknown) => {
    throw error instanceof SchemaFileError ? new UsageError(error.message) : error;
  });
  if (out === undefined) return exit(0, text);
  if (check) {
    // Git may have checked the file out with Windows line ends.
    const isCurrent = existsSync(out) && readFileSync(out, 'utf8').replaceAll('\r\n', '\n') === text;
    return isCurrent ? exit(0) : exit(FAILURE, `${out} is out of date. Run drey generate without --check.\n`);
  }
  mkdirSync(dirname(out), { recursive: true });
  writeFileSync(out, text);
  exit(0);
}
