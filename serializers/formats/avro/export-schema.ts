// From bound schemas to JSON: derived schemas, canonical forms and fingerprints.
import { bytesToText, crc64, textToBytes } from '../../core/index.js';
import { takeSnapshot, writeSnapshot } from '../../evolution/index.js';
import { type AvroSchema, hasMigrationWithin, type ResolvedType } from '../../model/index.js';
import { defaultJsonOf } from './defaults.js';
import { snapshotTextOf, withDescription } from './description.js';
import { namespaceOf, unqualified } from './names.js';
import {
  type Binding,
  type EnumSchema,
  type FieldSchema,
  type Named,
  namedOf,
  type Schema,
  valuesOf,
} from './schema.js';

/**
 * How much to export. Each level adds to the one before: what decides the bytes, the logical types, all that other
 * readers use, and drey's described types.
 */
type Detail = 'canonical' | 'logical' | 'full' | 'described';

export function exportSchema(binding: Binding, detail: Detail = 'full'): AvroSchema {
  const json = new Export(binding, detail).schemaOf(binding.schema);
  const { root } = binding;
  // Without the description, a reader could not tell this data from data that was written before a `migratedFrom`.
  const isDescribed = root && (detail === 'described' || (detail === 'full' && hasMigrationWithin(root)));
  if (!isDescribed) return json;
  return withDescription(json, {
    fingerprint: String(fingerprintOf(binding)),
    snapshot: snapshotTextOf(binding),
  });
}

/** Attributes are in the order of the canonical form. */
class Export {
  private readonly defined = new Set<string>();

  constructor(
    private readonly binding: Binding,
    private readonly detail: Detail,
  ) {}

  schemaOf(schema: Schema): AvroSchema {
    const named = namedOf(schema);
    if (named && this.defined.has(named.name)) return named.name;
    if (named) this.defined.add(named.name);
    const described =
      this.detail === 'described' && schema.described ? { 'drey.type': schema.described } : undefined;
    switch (schema.kind) {
      case 'null':
        return described ? { type: 'null', ...described } : 'null';
      case 'union':
        return schema.branches.map((branch) => this.schemaOf(branch));
      case 'array':
        return { type: 'array', items: this.schemaOf(schema.items), ...described };
      case 'map':
        return { type: 'map', values: this.schemaOf(valuesOf(schema)), ...described };
      case 'enum':
        return {
          ...this.names(schema),
          type: 'enum',
          symbols: [...schema.symbols],
          ...this.fallback(schema),
        };
      case 'record':
        return {
          ...this.names(schema),
          type: 'record',
          ...described,
          fields: schema.fields.map((field) => this.field(field)),
          ...(schema.literal && this.detail === 'described' && this.snapshot(schema.literal)),
        };
      case 'opaque':
        return this.detail === 'canonical' ? 'bytes' : { type: 'bytes', ...this.snapshot(schema.type) };
      default: {
        const logical = this.detail === 'canonical' ? undefined : schema.logical;
        if (schema.fixed)
          return { ...this.names(schema.fixed), type: 'fixed', size: schema.fixed.size, ...logical };
        return logical || described ? { type: schema.kind, ...logical, ...described } : schema.kind;
      }
    }
  }

  private snapshot(type: ResolvedType): object {
    return {
      'drey.snapshot': bytesToText(writeSnapshot(takeSnapshot(type, this.binding.context)), 'base64'),
    };
  }

  private fallback({ type, symbols, fallback }: EnumSchema): object {
    const ordinal = type.members.findIndex(({ value }) => value === fallback);
    return this.detail === 'full' && ordinal >= 0 ? { default: symbols[ordinal] } : {};
  }

  private names({ name, aliases }: Named): object {
    if (this.detail !== 'full') return { name };
    return { name: unqualified(name), namespace: namespaceOf(name), ...listed(aliases) };
  }

  private field(field: FieldSchema): object {
    const definition = { name: field.name, type: this.schemaOf(field.schema) };
    if (this.detail !== 'full') return definition;
    const json = this.defaultOf(field);
    return { ...definition, ...listed(field.aliases), ...(json !== undefined && { default: json }) };
  }

  private defaultOf({ declared, schema }: FieldSchema): unknown {
    if (!declared?.default)
      return declared && schema.kind === 'union' && schema.branches[0].kind === 'null' ? null : undefined;
    return defaultJsonOf(declared.default.value, { ...this.binding, schema, root: undefined });
  }
}

function listed(aliases: readonly string[]): object {
  return aliases.length > 0 ? { aliases: [...aliases] } : {};
}

/** CRC-64-AVRO of the Parsing Canonical Form, signed as Java gives it. */
export function fingerprintOf(binding: Binding): bigint {
  const fingerprint = crc64(textToBytes(JSON.stringify(exportSchema(binding, 'canonical'))));
  return BigInt.asIntN(64, fingerprint);
}
