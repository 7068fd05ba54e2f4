// Static types and descriptions for the messages that Types.PROTOBUF gives.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import type * as Protobuf from 'protobufjs';
import {
  dropExtensionOneofs,
  type FieldSchema,
  reflectedSchema,
} from '../../../serializers/formats/protobuf/index.js';
import {
  arrayOf,
  comment,
  inFile,
  literal,
  type Module,
  objectType,
  type Property,
  SchemaFileError,
} from './module.js';
import { definesNothing, readSchemaFile } from './schema-file.js';

type Declared = Protobuf.Type | Protobuf.Enum;

export const PROTOBUF_IMPORT = "import protobuf from 'protobufjs';";

export async function addProtobuf(
  module: Module,
  paths: readonly string[],
  folders: readonly string[],
): Promise<void> {
  const { default: protobuf } = await import('protobufjs');
  const root = new protobuf.Root();
  const loaded = new Set<string>();
  // protobufjs's own loader would read any bytes as UTF-8, and a comment as going on past a carriage return.
  const load = (path: string): void => {
    if (loaded.has(path)) return;
    loaded.add(path);
    const builtIn = protobuf.common.get(path);
    if (builtIn) return void root.addJSON(builtIn.nested!);
    const { imports = [], weakImports = [] } = inFile(path, () =>
      protobuf.parse(readSchemaFile(path), root, { alternateCommentMode: true }),
    );
    for (const target of [...imports, ...weakImports]) load(importedPath(path, target, folders, protobuf));
  };
  for (const path of paths) {
    load(resolve(path));
    dropExtensionOneofs(root);
    inFile(path, () => root.resolveAll());
  }

  const declared = declaredIn(root);
  if (declared.length === 0) throw definesNothing(paths[0], 'a message or an enum');
  const spelled = module.namesFor(declared.map(({ fullName }) => fullName.slice(1)));
  const names = new Map(declared.map((each, index) => [each, spelled[index]]));
  module.add(
    `const protoDescriptor = ${literal(root.toJSON())};`,
    'const protoRoot = protobuf.Root.fromJSON(protoDescriptor as protobuf.INamespace);',
  );
  for (const [each, name] of names) {
    if ('values' in each) {
      module.add(
        `${comment(each.comment)}export const ${name} = ${literal({ ...each.values })} as const;`,
        `export type ${name} = (typeof ${name})[keyof typeof ${name}] | (number & {});`,
      );
    } else {
      const properties = reflectedSchema(each).fields.map((field) =>
        propertyOf(field, each.fields[field.name], names),
      );
      module.add(
        comment(each.comment) + objectType(name, properties),
        `export const ${name} = Types.PROTOBUF<${name}>(protoRoot.lookupType(${literal(each.fullName)}));`,
      );
    }
  }
}

/** As protoc has it, an import is relative to an included folder. Without one, it may be to any folder above the file. */
function importedPath(
  origin: string,
  target: string,
  folders: readonly string[],
  protobuf: Pick<typeof Protobuf, 'common'>,
): string {
  const above = [dirname(origin)];
  while (dirname(above.at(-1)!) !== above.at(-1)) above.push(dirname(above.at(-1)!));
  const library = dirname(createRequire(import.meta.url).resolve('protobufjs/package.json'));
  const isWellKnown = target.startsWith('google/protobuf/');
  if (isWellKnown && protobuf.common.get(target)) return target;
  const path = [...folders, ...above, ...(isWellKnown ? [library] : [])]
    .map((folder) => join(folder, target))
    .find(existsSync);
  if (path) return resolve(path);
  throw new SchemaFileError(
    `${origin}: expected the imported file ${target}, got none. Name the folder that holds it with --include.`,
  );
}

function declaredIn({ nestedArray }: Protobuf.NamespaceBase): Declared[] {
  return nestedArray.flatMap((each) => [
    ...('fieldsArray' in each || 'valuesById' in each ? [each as Declared] : []),
    ...('nestedArray' in each ? declaredIn(each as Protobuf.Namespace) : []),
  ]);
}

function propertyOf(
  { name, label }: FieldSchema,
  field: Protobuf.Field,
  names: ReadonlyMap<Declared, string>,
): Property {
  const value = field.resolvedType ? names.get(field.resolvedType)! : scalarType(field.type);
  const type = {
    map: `{ [key: string]: ${value} }`,
    repeated: arrayOf(value),
    optional: `${value} | null | undefined`,
    implicit: value,
    required: value,
  }[label];
  return { name, type, isOptional: label === 'optional', doc: field.comment };
}

function scalarType(name: string): string {
  return (
    { bool: 'boolean', string: 'string', bytes: 'Uint8Array' }[name] ??
    (name.endsWith('64') ? 'bigint' : 'number')
  );
}
