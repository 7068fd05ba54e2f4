// Static types and descriptions for the values that Types.AVRO gives.
import {
  bindSchema,
  type Definition,
  exportSchema,
  namedOf,
  childSchemasOf,
  type Schema,
} from '../../../serializers/formats/avro/index.js';
import {
  type AvroType,
  resolve,
  type ResolvedType,
  SCALARS,
  type TypeDescriptor,
} from '../../../serializers/model/index.js';
import { avroType, type AvroTypeOptions } from '../../types/index.js';
import type { AvroFile } from './avro-files.js';
import { arrayOf, comment, inFile, keyOf, literal, type Module, objectType } from './module.js';

/** A record or an enum, or a file's root if it is neither. */
interface Declaration {
  readonly fullName: string;
  readonly type: ResolvedType;
  /** The file that defines it. */
  readonly file: AvroFile;
  readonly definition?: Definition;
}

export function addAvro(
  module: Module,
  files: ReadonlyMap<AvroFile, readonly AvroFile[]>,
  longs: AvroTypeOptions['longs'],
): void {
  // Each file is bound by itself, so a type that several define or use has several descriptors, and one key.
  const declarations = new Map<string, Declaration>();
  const keys = new Map<ResolvedType, string>();
  for (const [file, needed] of files) {
    for (const [key, declaration] of inFile(file.path, () => declarationsOf(file, needed, longs))) {
      keys.set(declaration.type, key);
      if (!declarations.has(key)) declarations.set(key, declaration);
    }
  }
  const names = zip(
    [...declarations.keys()],
    module.namesFor([...declarations.values()].map(({ fullName }) => fullName)),
  );
  const constants = zip(
    [...files.keys()],
    module.namesFor(
      [...files.keys()].map(
        ({ stem }) => `${camelCase(stem).replace(/^./, (first) => first.toLowerCase())}Schema`,
      ),
    ),
  );
  for (const [{ schema }, constant] of constants) module.add(`const ${constant} = ${literal(schema)};`);

  const printer = new TypePrinter(module, (type) => names.get(keys.get(type)!));
  for (const [key, { fullName, type, file, definition }] of declarations) {
    const name = names.get(key)!;
    const isRoot = definition === undefined || definition === file.schema;
    const references = [...(isRoot ? [] : [file]), ...files.get(file)!].map((each) => constants.get(each));
    const options = [
      references.length > 0 && `references: [${references.join(', ')}]`,
      longs === 'number' && "longs: 'number'",
    ].filter(Boolean);
    const parameters = [
      isRoot ? constants.get(file) : literal(fullName),
      ...(options.length > 0 ? [`{ ${options.join(', ')} }`] : []),
    ];
    module.add(
      comment(definition?.doc) + printer.declare(name, type, definition),
      `export const ${name} = Types.AVRO<${name}>(${parameters.join(', ')});`,
    );
  }
}

function declarationsOf(
  file: AvroFile,
  needed: readonly AvroFile[],
  longs: AvroTypeOptions['longs'],
): [key: string, Declaration][] {
  const references = needed.map(({ schema }) => schema);
  const binding = bindSchema(avroType(file.schema, { references, longs }).descriptor as AvroType);
  const records = new Map([...binding.records].map(([{ name }, type]) => [name, type]));
  const schemas = new Set<Schema>([binding.schema]);
  for (const schema of schemas) for (const part of childSchemasOf(schema)) schemas.add(part);
  const named = [...schemas].flatMap((schema): [string, Declaration][] => {
    const fullName = namedOf(schema)?.name ?? '';
    const owner = [file, ...needed].find(({ definitions }) => definitions.has(fullName));
    const type = schema.kind === 'enum' ? schema.type : records.get(fullName);
    if (!owner || !type) return [];
    const key = JSON.stringify(exportSchema({ ...binding, schema }, 'logical'));
    return [[key, { fullName, type, file: owner, definition: owner.definitions.get(fullName)!.json }]];
  });
  if (['record', 'enum'].includes(binding.schema.kind)) return named;
  const fullName =
    namedOf(binding.schema)?.name ?? camelCase(file.stem).replace(/^./, (first) => first.toUpperCase());
  // A copy, since all schemas share a scalar's descriptor.
  return [[`${file.path} ${file.stem}`, { fullName, type: { ...resolve(binding.type) }, file }], ...named];
}

class TypePrinter {
  constructor(
    private readonly module: Module,
    private readonly nameOf: (type: ResolvedType) => string | undefined,
  ) {}

  declare(name: string, type: ResolvedType, definition?: Definition): string {
    if (type.kind !== 'pojo') return `export type ${name} = ${this.typeExpression(type)};`;
    const docOf = (index: number): unknown => definition?.fields?.[index].doc;
    return objectType(
      name,
      type.fields.map((field, index) => ({
        name: field.name,
        type: this.print(field.type),
        doc: docOf(index),
      })),
    );
  }

  private print(descriptor: TypeDescriptor): string {
    const type = resolve(descriptor);
    return this.nameOf(type) ?? this.typeExpression(type);
  }

  private typeExpression(type: ResolvedType): string {
    switch (type.kind) {
      case 'basic': {
        const { category } = SCALARS[type.name];
        if (typeof category === 'string') return category;
        const { name } = category as { prototype: unknown; name: string };
        return name in globalThis ? name : this.module.typeOfDrey(name);
      }
      case 'enum':
        return anyOf(type.members.map(({ value }) => literal(value)));
      case 'nullable':
        return anyOf([this.print(type.inner), 'null']);
      case 'union':
        return anyOf(type.members.map((member) => this.print(member)));
      case 'list':
        return arrayOf(this.print(type.element));
      case 'map':
        return `Map<string, ${this.print(type.value)}>`;
      case 'pojo':
        return `{ ${type.fields.map((field) => `${keyOf(field.name)}: ${this.print(field.type)}`).join('; ')} }`;
      default:
        throw new Error(`No Avro schema has values of the kind ${type.kind}.`);
    }
  }
}

function anyOf(types: readonly string[]): string {
  return [...new Set(types)].filter((type) => type !== 'never').join(' | ') || 'never';
}

/** `order-line.v2` gives `orderLineV2`. */
function camelCase(stem: string): string {
  return stem.replace(/[-. ]+(.?)/g, (_separator, next: string) => next.toUpperCase());
}

function zip<Key>(keys: readonly Key[], names: readonly string[]): Map<Key, string> {
  return new Map(keys.map((key, index) => [key, names[index]]));
}
