// Converts a field's default to and from JSON. The default passes through Avro's bytes, so that it is read exactly as
// stored data would be.
import {
  BEYOND_LATIN1,
  bytesToText,
  DataInput,
  DataOutput,
  DeserializationError,
  fitsFloat,
  isIntegerBetween,
  MAX_VARINT64_BYTES,
  putZigzag64,
  textToBytes,
} from '../../core/index.js';
import { compileReader } from './reader.js';
import { type Binding, type FieldSchema, type ScalarSchema, type Schema, valuesOf } from './schema.js';
import { readBytes, readLong, takeLong, writeBytes, writeLong } from './wire.js';
import { compileWriter } from './writer.js';

/** Whether Java accepts the schema. It does not look at symbols, sizes or logical types. */
export function isValidDefault(json: unknown, schema: Schema): boolean {
  return new DefaultWriter(true).write(json, schema);
}

/** Undefined if there is none, or the field's values do not include it, as with a time of -1. */
export function defaultValue(json: unknown, binding: Binding): { value: unknown } | undefined {
  const writer = [false, true]
    .map((isLoose) => new DefaultWriter(isLoose))
    .find((each) => each.write(json, binding.schema));
  try {
    return (
      writer && { value: compileReader(binding.schema, binding)(new DataInput(writer.output.toBytes())) }
    );
  } catch (error) {
    if (error instanceof DeserializationError) return undefined;
    throw error;
  }
}

class DefaultWriter {
  readonly output = new DataOutput();
  /** The defaults that are being written: one that needs itself has no value. */
  private readonly pending = new Set<FieldSchema>();

  constructor(private readonly isLoose: boolean) {}

  /** False if the JSON does not fit. */
  write(json: unknown, schema: Schema): boolean {
    const { output } = this;
    switch (schema.kind) {
      case 'null':
        return json === null;
      case 'enum':
        writeLong(output, schema.symbols.indexOf(json as string));
        return this.isLoose ? typeof json === 'string' : schema.symbols.includes(json as string);
      case 'union': {
        const { length } = output;
        return schema.branches.some((branch, index) => {
          output.position = output.start + length;
          writeLong(output, index);
          return this.write(json, branch);
        });
      }
      case 'array':
        return Array.isArray(json) && this.items(json, (item) => this.write(item, schema.items));
      case 'map':
        return (
          isObject(json) &&
          this.items(
            Object.keys(json),
            (key) => (writeBytes(output, textToBytes(key)), this.write(json[key], valuesOf(schema))),
          )
        );
      case 'record':
        return (
          isObject(json) &&
          schema.fields.every((field) =>
            Object.hasOwn(json, field.name)
              ? this.write(json[field.name], field.schema)
              : this.defaultOf(field),
          )
        );
      default:
        return this.scalar(json, schema as ScalarSchema);
    }
  }

  private items<Item>(items: readonly Item[], write: (item: Item) => boolean): boolean {
    if (items.length > 0) writeLong(this.output, items.length);
    const fits = items.every(write);
    writeLong(this.output, 0);
    return fits;
  }

  private defaultOf(field: FieldSchema): boolean {
    if (this.pending.has(field)) return false;
    this.pending.add(field);
    const fits = this.write(field.defaultJson, field.schema);
    this.pending.delete(field);
    return fits;
  }

  private scalar(json: unknown, { kind, fixed }: ScalarSchema): boolean {
    const { output } = this;
    switch (kind) {
      case 'boolean':
        output.writeBoolean(json === true);
        return typeof json === 'boolean';
      case 'int':
      case 'long': {
        const fits =
          kind === 'int'
            ? isIntegerBetween(json as number, -(2 ** 31), 2 ** 31 - 1)
            : Number.isSafeInteger(json) || (typeof json === 'bigint' && BigInt.asIntN(64, json) === json);
        output.reserve(MAX_VARINT64_BYTES);
        if (fits) output.position = putZigzag64(output.view, output.position, BigInt(json as number));
        return fits;
      }
      case 'float':
      case 'double': {
        // Java writes NaN and the infinities as text, and reads any number from text.
        const isText =
          typeof json === 'string' && (this.isLoose ? NUMBER_TEXT : /^(NaN|-?Infinity)$/).test(json);
        if (!isText && typeof json !== 'number' && typeof json !== 'bigint') return false;
        const position = output.advance(kind === 'float' ? 4 : 8);
        output.view[kind === 'float' ? 'setFloat32' : 'setFloat64'](position, Number(json), true);
        return kind === 'double' || this.isLoose || fitsFloat(Number(json));
      }
      default: {
        if (typeof json !== 'string') return false;
        if (kind === 'string') return (writeBytes(output, textToBytes(json)), true);
        // As in Java, a fixed is padded or cut to its size, and '?' stands for a character that is no byte.
        const bytes = textToBytes(json.replace(/[^\0-\xff]/gu, '?'), 'latin1');
        if (fixed)
          output.writeBytes(Uint8Array.from({ length: fixed.size }, (_, index) => bytes[index] ?? 0));
        else writeBytes(output, bytes);
        return this.isLoose || (!BEYOND_LATIN1.test(json) && json.length === (fixed?.size ?? json.length));
      }
    }
  }
}

const NUMBER_TEXT = /^[+-]?(NaN|Infinity|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)$/;

function isObject(json: unknown): json is Record<string, unknown> {
  return typeof json === 'object' && json !== null && !Array.isArray(json);
}

/** Undefined if it is not portable. */
export function defaultJsonOf(value: unknown, binding: Binding): unknown {
  const output = new DataOutput();
  compileWriter(binding)(value, output);
  const reader = new DefaultReader(new DataInput(output.toBytes()));
  const json = reader.next(binding.schema);
  return reader.isPortable ? json : undefined;
}

/** Turns a value's Avro bytes into the JSON of a default. */
class DefaultReader {
  /** Readers before Avro 1.12 refuse a schema with a default of a later branch, and JSON lacks some numbers. */
  isPortable = true;

  constructor(private readonly input: DataInput) {}

  next(schema: Schema): unknown {
    const { input } = this;
    switch (schema.kind) {
      case 'null':
        return null;
      case 'boolean':
        return input.readBoolean();
      case 'int':
      case 'long':
        return this.number(takeLong(input, input.position));
      case 'float':
        return this.number(input.view.getFloat32(input.advance(4), true));
      case 'double':
        return this.number(input.view.getFloat64(input.advance(8), true));
      case 'enum':
        return schema.symbols[readLong(input)];
      case 'union': {
        const index = readLong(input);
        this.isPortable &&= index === 0;
        return this.next(schema.branches[index]);
      }
      case 'record':
        return Object.fromEntries(schema.fields.map((field) => [field.name, this.next(field.schema)]));
      case 'array':
        return this.items(schema.items);
      case 'map':
        return Object.fromEntries(this.items(schema.items).map((entry) => Object.values(entry as object)));
      default:
        return bytesToText(readBytes(input), schema.kind === 'string' ? 'utf8' : 'latin1');
    }
  }

  private number(value: number): number {
    this.isPortable &&= Number.isFinite(value) && !Object.is(value, -0);
    return value;
  }

  private items(schema: Schema): unknown[] {
    const items = Array.from({ length: readLong(this.input) }, () => this.next(schema));
    if (items.length > 0) readLong(this.input);
    return items;
  }
}
