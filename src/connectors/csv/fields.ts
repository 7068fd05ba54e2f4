import {
  lower,
  type MappedNode,
  type ProductNode,
  resolve,
  type TypeDescriptor,
  typeName,
  unmapped,
  withConstantsByValue,
} from '../../../serializers/model/index.js';
import { ConfigurationError } from '../../config/index.js';
import { type CellType, cellTypeOf } from './cells.js';
import type { CsvLayoutOptions } from './options.js';

/** The part of a record that takes one cell. */
export interface CsvField {
  /** A POJO's field name, or else the position from 0. */
  readonly name: string;
  readonly type: TypeDescriptor;
  readonly cell: CellType;
  /** A name in the header, or a number from 1. */
  readonly column: string | number;
  /** The names that its column had in earlier files. They do not count if the `columns` option names the column. */
  readonly aliases: readonly string[];
  readonly default?: { readonly value: unknown };
}

export interface CsvRecordType {
  /** The mapped types around the product, from the outside in. */
  readonly wrappers: readonly MappedNode[];
  /** Undefined for a record that is one value. */
  readonly product: ProductNode | undefined;
  readonly fields: readonly CsvField[];
  readonly hasHeader: boolean;
}

/** Lays a type out in columns: a POJO, a tuple or a row by its fields, and any other described value in one. */
export function csvRecordType(
  descriptor: TypeDescriptor,
  { columns = {}, header }: CsvLayoutOptions,
): CsvRecordType {
  const node = unmapped(lower(descriptor));
  const { type } = node;
  if (node.kind === 'opaque') {
    throw new ConfigurationError(
      `CSV: expected records of a POJO, tuple or row type, got ${typeName(type)}. Describe their fields, and give a stream that type with returns().`,
    );
  }
  if ('rest' in type && type.rest) {
    throw new ConfigurationError(
      `CSV: expected records with a fixed set of fields, got ${typeName(type)}, which may have others too. Describe it without a rest.`,
    );
  }
  const product = node.kind === 'product' ? withConstantsByValue(node) : undefined;
  const wrappers = product ? cellTypeOf(descriptor).wrappers.filter((each) => each.kind === 'mapped') : [];
  const parts: ReturnType<typeof columnFieldsOf> = product
    ? columnFieldsOf(product)
    : [{ name: '0', type: descriptor }];
  const chosen = new Map(Object.entries(columns));
  for (const [name, column] of chosen) {
    if (!parts.some((part) => part.name === name)) {
      const names = parts.map((part) => part.name).join(', ');
      throw new ConfigurationError(
        `columns: expected fields of ${typeName(type)} (${names}) as keys, got "${name}"`,
      );
    }
    if (typeof column === 'string' ? header === false : !(Number.isInteger(column) && column >= 1)) {
      const expected =
        header === false ? 'a column number from 1, as there is no header' : 'a name, or a number from 1';
      throw new ConfigurationError(`columns.${name}: expected ${expected}, got ${JSON.stringify(column)}`);
    }
  }
  const goesByName = type.kind === 'pojo' && header !== false;
  const fields = parts.map((part, index) => ({
    ...part,
    cell: cellTypeOf(part.type),
    aliases: goesByName && !chosen.has(part.name) ? (part.aliases ?? []) : [],
    column: chosen.get(part.name) ?? (goesByName ? part.name : index + 1),
  }));
  return {
    wrappers,
    product,
    fields,
    hasHeader: header ?? fields.some((field) => typeof field.column === 'string'),
  };
}

function columnFieldsOf({
  type,
}: ProductNode): (Pick<CsvField, 'name' | 'type' | 'default'> & { aliases?: readonly string[] })[] {
  if (type.kind !== 'pojo')
    return type.elements.map((element, index) => ({ name: String(index), type: element }));
  return type.fields.map((field) => {
    // A literal has only one value, and so needs no column.
    const own = resolve(field.type);
    return own.kind === 'literal' ? { ...field, default: { value: own.value } } : field;
  });
}
