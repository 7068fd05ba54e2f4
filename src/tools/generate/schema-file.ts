import { parseTextFile } from '../../config/index.js';
import { SchemaFileError } from './module.js';

/** The text of a schema file. Its lines end in \n, as parsers end a comment only there. */
export function readSchemaFile(path: string): string {
  try {
    return parseTextFile(path, (text) => text.replace(/\r\n?/g, '\n'));
  } catch (cause) {
    throw new SchemaFileError((cause as Error).message, { cause });
  }
}

export function definesNothing(path: string, expected: string): SchemaFileError {
  return new SchemaFileError(
    `${path}: expected ${expected}, got a file that defines none. Leave the file out.`,
  );
}
