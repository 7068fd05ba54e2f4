import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ConfigurationError } from '../config/index.js';
import { NON_EMPTY_TEXT, readValue } from '../config/value-types.js';

/** Absolute, so that it means the same on a worker and after a change of working directory. */
export function absolutePath(path: string | URL): string {
  const text = path instanceof URL ? path.href : readValue('path', NON_EMPTY_TEXT, path);
  if (text.startsWith('file:/')) return fileURLToPath(text);
  if (/^[a-z][a-z\d+.-]+:\/\//i.test(text)) {
    throw new ConfigurationError(`path: expected a path on this machine or a file: URL, got "${text}"`);
  }
  return resolve(text);
}
