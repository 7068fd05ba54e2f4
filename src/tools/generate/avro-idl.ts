// Reads Avro IDL with avsc's parser.
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import type { Definition } from '../../../serializers/formats/avro/index.js';
import { SchemaFileError } from './module.js';
import { definesNothing, readSchemaFile } from './schema-file.js';

export interface IdlContents {
  /** Each named type, with the file through which it was read. */
  readonly types: { readonly path: string; readonly schema: Definition }[];
  /** The imported .avsc files. They are read like any other, as avsc would round their long defaults. */
  readonly schemaFiles: string[];
}

interface Protocol {
  readonly protocol?: string;
  readonly namespace?: string;
  readonly types?: readonly (Definition | string)[];
}

interface ParseError extends Error {
  readonly path?: string;
  /** `pos` is where the token before it ends. */
  readonly token?: { readonly pos: number; readonly val?: string };
}

/** IDL's keywords for logical types. avsc's own table lacks the last two, and makes `time_ms` a long. */
const LOGICAL_KEYWORDS = {
  date: { type: 'int', logicalType: 'date' },
  time_ms: { type: 'int', logicalType: 'time-millis' },
  timestamp_ms: { type: 'long', logicalType: 'timestamp-millis' },
  local_timestamp_ms: { type: 'long', logicalType: 'local-timestamp-millis' },
  uuid: { type: 'string', logicalType: 'uuid' },
};

const IN_A_PROTOCOL = 'Put the types in a protocol: @namespace("shop") protocol Shop { record Order { … } }';
const IN_A_SCHEMA_FILE = 'move the type to an .avsc file, and write import schema "order.avsc";';

/** For IDL syntax that avsc lacks, the older syntax to suggest, by the token at which its parser stops. */
const OLDER_SPELLINGS = new Map([
  [
    '?',
    'For string?, write union { null, string }. If the default is not null, write union { string, null }.',
  ],
  ['(', 'For decimal(9, 2), write @logicalType("decimal") @precision(9) @scale(2) bytes.'],
  [',', 'For int x, y; write int x; int y;'],
  ...['namespace', 'schema', 'record', 'enum', 'fixed', 'error'].map(
    (word) => [word, IN_A_PROTOCOL] as const,
  ),
]);
const ANY_OTHER =
  'Check the syntax. Write defaults and annotations as JSON, which has no NaN or Infinity, and sizes as decimal numbers.';

/** A file that several import is read once. */
export async function readIdlFiles(paths: readonly string[]): Promise<IdlContents> {
  const { default: avsc } = await import('avsc');
  const assemble = promisify(avsc.assembleProtocol) as (path: string, options: object) => Promise<Protocol>;
  const contents: IdlContents = { types: [], schemaFiles: [] };
  const seen = new Set<string>();
  let importCount = 0;

  function importHook(path: string, kind: string, done: (error: unknown, text?: string) => void): void {
    importCount++;
    if (seen.has(resolve(path))) return done(null);
    seen.add(resolve(path));
    if (kind !== 'schema')
      return void Promise.resolve(path)
        .then(readSchemaFile)
        .then((text) => done(null, text), done);
    contents.schemaFiles.push(path);
    done(null);
  }

  for (const path of paths) {
    if (seen.has(resolve(path))) continue;
    importCount = -1;
    const protocol = await assemble(path, { importHook, typeRefs: LOGICAL_KEYWORDS }).catch(
      (error: ParseError) => {
        throw error instanceof SchemaFileError ? error : syntaxError(error.path ?? path, error);
      },
    );
    const { types = [], namespace = protocol.protocol?.split('.').slice(0, -1).join('.') } = protocol;
    if (types.length === 0 && importCount === 0)
      throw definesNothing(path, 'a record, an enum or a fixed type');
    for (const type of types) {
      checkDefinition(path, type);
      contents.types.push({ path, schema: { ...(namespace && { namespace }), ...type } });
    }
  }
  return contents;
}

function checkDefinition(path: string, type: Definition | string): asserts type is Definition {
  if (typeof type === 'string' || type.name === undefined)
    throw new SchemaFileError(
      `${path}: expected a record, an enum or a fixed type, got ${JSON.stringify(type)}. Remove it from the protocol.`,
    );
  const rounded = type.fields?.find((field) => hasLongs(field.type) && hasUnsafeInteger(field.default));
  if (rounded)
    throw new SchemaFileError(
      `${path}: ${type.name}.${rounded.name}: expected a default of at most 2^53, got a larger one, which avsc rounds. To keep its digits, ${IN_A_SCHEMA_FILE}`,
    );
}

function hasLongs(type: unknown): boolean {
  return type !== 'double' && type !== 'float';
}

function hasUnsafeInteger(value: unknown): boolean {
  if (typeof value === 'object' && value !== null) return Object.values(value).some(hasUnsafeInteger);
  return Number.isInteger(value) && !Number.isSafeInteger(value) && Math.abs(value as number) <= 2 ** 63;
}

function syntaxError(path: string, cause: ParseError): SchemaFileError {
  const { token, message } = cause;
  // Without a token, the line that avsc gives may be wrong.
  if (token === undefined) return new SchemaFileError(`${path}: ${message}. ${ANY_OTHER}`, { cause });
  const text = readSchemaFile(path);
  const position = token.val === undefined ? text.length : text.indexOf(token.val, token.pos);
  const line = text.slice(0, position).split('\n').length;
  const found = token.val === undefined ? 'the end of the file' : `'${token.val}'`;
  const remedy = OLDER_SPELLINGS.get(token.val ?? 'record') ?? ANY_OTHER;
  return new SchemaFileError(
    `${path}:${line}: expected Avro IDL that avsc can read, got ${found}. ${remedy}`,
    { cause },
  );
}
