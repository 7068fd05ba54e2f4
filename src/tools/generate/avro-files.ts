// Finds the .avsc files that define the types which others use.
import { readdirSync } from 'node:fs';
import { dirname, join, parse, resolve } from 'node:path';
import {
  type Definitions,
  definitionsIn,
  lookUp,
  parseSchemaText,
  qualified,
} from '../../../serializers/formats/avro/index.js';
import type { AvroSchema } from '../../../serializers/model/index.js';
import type { IdlContents } from './avro-idl.js';
import { inFile, SchemaFileError } from './module.js';
import { definesNothing, readSchemaFile } from './schema-file.js';

/** An .avsc file, or one type of an .avdl file. */
export interface AvroFile {
  readonly path: string;
  /** The file's name without its extension, or the type's name. */
  readonly stem: string;
  readonly schema: AvroSchema;
  readonly definitions: Definitions;
  /** The names that it refers to, each with the namespace in which it does. */
  readonly references: readonly (readonly [name: string, namespace: string])[];
}

/** The given files and those that they need, each with all that it needs. */
export function avroFilesOf(
  paths: readonly string[],
  idl: IdlContents,
  folders: readonly string[],
): Map<AvroFile, AvroFile[]> {
  const read = new Map<string, AvroFile>();
  const fileAt = (path: string): AvroFile =>
    read.get(resolve(path)) ?? read.set(resolve(path), readAvroFile(path)).get(resolve(path))!;

  function definerOf(name: string, namespace: string, user: AvroFile): AvroFile {
    const defines = (file: AvroFile): boolean => lookUp(name, namespace, file.definitions) !== undefined;
    const found = [user, ...given].find(defines);
    if (found) return found;
    const nearby = [dirname(user.path), ...folders].flatMap((folder) =>
      schemaFilesIn(folder).map(fileAt).filter(defines),
    );
    if (nearby.length > 0) return nearby[0];
    throw new SchemaFileError(
      `${user.path}: expected a definition of ${qualified(name, namespace)}, got none. Name its file too, or its folder with --include.`,
    );
  }

  const given = [
    ...[...paths, ...idl.schemaFiles].map(fileAt),
    ...idl.types.map(({ path, schema }) =>
      inFile(path, () => avroFile(path, schema.name!, schema as AvroSchema)),
    ),
  ];
  const files = new Map(given.map((file) => [file, [] as AvroFile[]]));
  for (const file of files.keys()) {
    const needed = new Set([file]);
    for (const user of needed)
      for (const [name, namespace] of user.references) needed.add(definerOf(name, namespace, user));
    for (const other of needed) if (!files.has(other)) files.set(other, []);
    files.set(file, [...needed].slice(1));
  }
  return files;
}

function readAvroFile(path: string): AvroFile {
  const text = readSchemaFile(path).trim();
  if (text === '') throw definesNothing(path, 'an Avro schema');
  return inFile(path, () => avroFile(path, parse(path).name, parseSchemaText(text)));
}

function avroFile(path: string, stem: string, schema: AvroSchema): AvroFile {
  const references: [string, string][] = [];
  const definitions = definitionsIn([schema], (name, namespace) => references.push([name, namespace]));
  return { path, stem, schema, definitions, references };
}

function schemaFilesIn(folder: string): string[] {
  const names = inFile(folder, () => readdirSync(folder)).sort();
  return names.filter((name) => name.endsWith('.avsc')).map((name) => join(folder, name));
}
