// The Avro types that a derived schema uses for basic types. A type that is not listed here uses the Avro type of its
// stand-in.
import { js } from '../../core/index.js';
import { type BasicName, basicType, BigDecimal, SCALARS } from '../../model/index.js';
import { BIG_DECIMAL, logical, PRIMITIVES, SAFE_LONG } from './logical-types.js';
import { type Conversion, holds, type Primitive, type ScalarSchema, type UnionSchema } from './schema.js';

const converted = <Value, Raw>(base: ScalarSchema, conversion: Conversion<Value, Raw>): ScalarSchema => ({
  ...base,
  conversion,
});

/**
 * Avro's time types have less range or precision than drey's. A value that Avro's type cannot hold is written as text.
 */
export const SCALAR_SCHEMAS: Partial<Record<BasicName, ScalarSchema | [ScalarSchema, 'or text']>> = {
  BOOLEAN: PRIMITIVES.boolean,
  INT: PRIMITIVES.int,
  LONG: SAFE_LONG,
  INT64: PRIMITIVES.long,
  FLOAT: PRIMITIVES.float,
  DOUBLE: PRIMITIVES.double,
  STRING: PRIMITIVES.string,
  BYTES: PRIMITIVES.bytes,
  // A unit may be half of a surrogate pair, which no Avro string can hold.
  CHAR: converted<string, number>(PRIMITIVES.int, {
    expectation: SCALARS.CHAR.expectation,
    toRaw: (character) => character.charCodeAt(0),
    fromRaw: (unit) => (unit === (unit & 0xffff) ? String.fromCharCode(unit) : undefined),
  }),
  BIG_INT: converted<bigint, Uint8Array>(logical('bytes big-decimal'), {
    expectation: SCALARS.BIG_INT.expectation,
    toRaw: (value) => BIG_DECIMAL.toRaw(new BigDecimal(value)),
    fromRaw(bytes) {
      const value = BIG_DECIMAL.fromRaw(bytes);
      return value?.scale === 0 ? value.unscaled : undefined;
    },
  }),
  BIG_DEC: logical('bytes big-decimal'),
  UUID: { ...asText('UUID'), logical: { logicalType: 'uuid' } },
  DATE: logical('long timestamp-millis'),
  INSTANT: [logical('long timestamp-nanos'), 'or text'],
  LOCAL_DATE: [logical('int date'), 'or text'],
  LOCAL_TIME: [logical('long time-micros'), 'or text'],
  LOCAL_DATE_TIME: [logical('long local-timestamp-nanos'), 'or text'],
};

function asText(name: BasicName): ScalarSchema {
  const { expectation, text } = SCALARS[name];
  return converted(PRIMITIVES.string, { expectation, toRaw: text!.format, fromRaw: text!.parse });
}

function asStandIn(name: BasicName): ScalarSchema {
  const { expectation, standIn } = SCALARS[name];
  if (standIn === undefined) return asText(name);
  return converted(SCALAR_SCHEMAS[standIn.name] as ScalarSchema, {
    expectation,
    toRaw: standIn.to,
    fromRaw: standIn.from,
  });
}

export function basicSchema(name: BasicName): ScalarSchema | UnionSchema {
  const described = (schema: ScalarSchema): ScalarSchema => ({
    ...schema,
    type: basicType(name),
    described: name,
  });
  const spelling = SCALAR_SCHEMAS[name] ?? asStandIn(name);
  if (!Array.isArray(spelling)) return described(spelling);
  return {
    kind: 'union',
    branches: [spelling[0], asText(name)].map(described),
    choose: (value, _path, emit, use) =>
      js`if (${holds(spelling[0], value, emit)}) { ${use(0)} } else { ${use(1)} }`,
  };
}

export const BYTE_ARRAY: ScalarSchema = {
  ...converted<Int8Array, Uint8Array>(PRIMITIVES.bytes, {
    expectation: SCALARS.BYTES.expectation,
    toRaw: (array) => new Uint8Array(array.buffer, array.byteOffset, array.length),
    fromRaw: (bytes) => new Int8Array(bytes),
  }),
  type: { kind: 'typedArray', element: 'BYTE' },
  described: 'PRIMITIVE_ARRAY(BYTE)',
};

/** The scalar that wrote a primitive, by what a derived schema called it. */
export function describedScalar(described: string | undefined, kind: Primitive): ScalarSchema | undefined {
  if (described === undefined) return undefined;
  const schema = Object.hasOwn(SCALARS, described) ? basicSchema(described as BasicName) : BYTE_ARRAY;
  const forms = schema.kind === 'union' ? (schema.branches as ScalarSchema[]) : [schema];
  return forms.find((form) => form.described === described && form.kind === kind);
}
