// `drey generate`: one TypeScript module from a file of TypeScript types, or from Avro and Protobuf schemas.
import { createRequire } from 'node:module';
import { basename, dirname, extname, resolve } from 'node:path';
import { avroFilesOf } from './avro-files.js';
import { readIdlFiles } from './avro-idl.js';
import { addAvro } from './avro.js';
import { Module, SchemaFileError } from './module.js';
import { addProtobuf, PROTOBUF_IMPORT } from './protobuf.js';

export interface GenerateOptions {
  /** More folders in which to look for imported files, and for the types that a schema uses. */
  readonly include?: readonly string[];
  /** What an Avro long is. */
  readonly longs?: 'bigint' | 'number';
  /** Where the module will be saved. Its imports are relative to that file. */
  readonly out?: string;
}

const TYPESCRIPT_EXTENSIONS = ['.ts', '.tsx', '.mts', '.cts'];

/** Rejects with a SchemaFileError that names the file at fault. */
export async function generateModule(
  paths: readonly string[],
  { include = [], longs, out }: GenerateOptions = {},
): Promise<string> {
  const typescript = paths.find((path) => TYPESCRIPT_EXTENSIONS.includes(extname(path)));
  if (typescript !== undefined) {
    if (paths.length > 1 || include.length > 0 || longs !== undefined)
      throw new SchemaFileError(
        `${typescript}: expected one TypeScript file, got other files or options for schemas too. Re-export the types from one file, and name it alone.`,
      );
    if (out !== undefined && resolve(out) === resolve(typescript))
      throw new SchemaFileError(
        `${out}: expected a file to write, got the file to read. Give --out another name.`,
      );
    checkCompilerIsInstalled();
    const { describeFile } = await import('./typescript/describe-file.js');
    return describeFile(typescript, dirname(out ?? '.'));
  }
  const groups = ['.avsc', '.avdl', '.proto'].map((extension) =>
    paths.filter((path) => extname(path).toLowerCase() === extension),
  );
  const other = paths.find((path) => !groups.flat().includes(path));
  if (other !== undefined)
    throw new SchemaFileError(
      `${other}: expected a .ts, .avsc, .avdl or .proto file, got another. Name only those.`,
    );
  const [avsc, avdl, proto] = groups;
  const module = new Module();
  addAvro(module, avroFilesOf(avsc, await readIdlFiles(avdl), include), longs);
  if (proto.length > 0) await addProtobuf(module, proto, include);
  return module.text(
    paths.map((path) => basename(path)),
    proto.length > 0 ? [PROTOBUF_IMPORT] : [],
  );
}

/** TypeScript 7 lacks the API of 5 and 6. ts-morph bundles a compiler that has it, and installs no rival `tsc` command. */
function checkCompilerIsInstalled(): void {
  try {
    createRequire(import.meta.url).resolve('ts-morph');
  } catch (cause) {
    throw new SchemaFileError(
      'Reading TypeScript needs the package ts-morph. Run: npm install --save-dev ts-morph',
      { cause },
    );
  }
}
