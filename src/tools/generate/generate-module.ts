// `drey generate`: one TypeScript module from a file of TypeScript types, or from Avro and Protobuf schemas.
import { basename, extname } from 'node:path';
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
}

/** Rejects with a SchemaFileError that names the file at fault. */
export async function generateModule(
  paths: readonly string[],
  { include = [], longs }: GenerateOptions = {},
): Promise<string> {
  const groups = ['.avsc', '.avdl', '.proto'].map((extension) =>
    paths.filter((path) => extname(path).toLowerCase() === extension),
  );
  const other = paths.find((path) => !groups.flat().includes(path));
  if (other !== undefined)
    throw new SchemaFileError(
      `${other}: expected an .avsc, .avdl or .proto file, got another. Name only those.`,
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
