import type { Class, TypeSerializer } from '../../serializers/core/index.js';
import {
  type BasicName,
  type BigDecimal,
  type Either,
  type Instant,
  type ListType,
  type LocalDate,
  type LocalDateTime,
  type LocalTime,
  type MapType,
  type NullableType,
  type Row,
  type SetType,
  type TypeDescriptor,
} from '../../serializers/model/index.js';
import { requireClass } from './arguments.js';
import { avroType } from './avro/avro-type.js';
import { instantiate } from './choice/registrations.js';
import { descriptorOf, recordOf } from './descriptor-of.js';
import { enumType } from './enum-type.js';
import type { IsExactly, Require } from './field-typing.js';
import { typeFromSchema } from './from/type-from-schema.js';
import { jsonType } from './json/json-type.js';
import { literalType } from './literal-type.js';
import { mappedType } from './mapped-type.js';
import { pojoType } from './pojo-type.js';
import { type NumberType, primitiveArrayType } from './primitive-array-type.js';
import { protobufType } from './protobuf/protobuf-type.js';
import { TypeDeclarationError } from './type-declaration-error.js';
import { type Infer, TypeInformation } from './type-information.js';

/** The values of a list of types, by position. */
export type InferEach<Types> = { -readonly [Index in keyof Types]: Infer<Types[Index]> };

const MOST_UNION_MEMBERS = 256;

const basic = <T>(name: BasicName): TypeInformation<T> => new TypeInformation({ kind: 'basic', name });

const descriptorsOf = (types: readonly unknown[], caller: string): TypeDescriptor[] =>
  types.map((type, index) => descriptorOf(type, `Types.${caller}[${index}]`));

function list<T>(layout: ListType['layout'], element: TypeInformation<T>): TypeInformation<T[]> {
  return new TypeInformation({ kind: 'list', layout, element: descriptorOf(element, `Types.${layout}`) });
}

function set<T>(layout: SetType['layout'], element: TypeInformation<T>): TypeInformation<Set<T>> {
  return new TypeInformation({ kind: 'set', layout, element: descriptorOf(element, `Types.${layout}`) });
}

function map<K, V>(
  layout: MapType['layout'],
  keyType: TypeInformation<K>,
  valueType: TypeInformation<V>,
): TypeInformation<Map<K, V>> {
  const [key, value] = descriptorsOf([keyType, valueType], layout);
  return new TypeInformation({ kind: 'map', layout, key, value });
}

function nullable<T>(
  absent: NullableType['absent'],
  type: TypeInformation,
  caller: string,
): TypeInformation<T> {
  const inner = descriptorOf(type, `Types.${caller}`);
  return new TypeInformation(
    inner.kind === 'nullable' && inner.absent === absent ? inner : { kind: 'nullable', absent, inner },
  );
}

/**
 * Every type. Those that Flink has are written byte for byte as Flink writes them.
 *
 * @namespace
 * @example
 * ```ts
 * const users = Types.POJO('User', { id: Types.INT, tags: Types.LIST(Types.STRING) });
 * type User = Infer<typeof users>;
 * ```
 * @see docs/types.md
 */
export const Types = {
  /** A boolean. */
  BOOLEAN: basic<boolean>('BOOLEAN'),
  /** An integer from -128 to 127. */
  BYTE: basic('BYTE') as NumberType<number, Int8Array>,
  /** An integer from -32,768 to 32,767. */
  SHORT: basic('SHORT') as NumberType<number, Int16Array>,
  /** A 32-bit integer. */
  INT: basic('INT') as NumberType<number, Int32Array>,
  /** A safe integer, in eight bytes. A larger one is an error, on write and on read. */
  LONG: basic('LONG') as NumberType<number, BigInt64Array>,
  /** A bigint of 64 bits, with the bytes of `LONG`. */
  INT64: basic('INT64') as NumberType<bigint, BigInt64Array>,
  /** A number, rounded as `Float32Array` does. Overflow is an error. */
  FLOAT: basic('FLOAT') as NumberType<number, Float32Array>,
  /** Any number. */
  DOUBLE: basic('DOUBLE') as NumberType<number, Float64Array>,
  /** A string of one UTF-16 unit. */
  CHAR: basic('CHAR') as NumberType<string, Uint16Array>,
  /** Any string, lone surrogates included. */
  STRING: basic<string>('STRING'),
  /** A UUID as text, such as `123e4567-e89b-12d3-a456-426614174000`, in either letter case. */
  UUID: basic<string>('UUID'),
  /** Any bigint. */
  BIG_INT: basic<bigint>('BIG_INT'),
  /** An exact decimal. */
  BIG_DEC: basic<BigDecimal>('BIG_DEC'),
  /** A valid `Date`. */
  DATE: basic<Date>('DATE'),
  /** A `Uint8Array`. A `Buffer` comes back as a plain `Uint8Array`; use `BUFFER` to get a `Buffer` back. */
  BYTES: basic<Uint8Array>('BYTES'),
  /** Node's `Buffer`, with the bytes of `BYTES`. */
  BUFFER: basic<Buffer>('BUFFER'),
  /** A moment to the nanosecond. */
  INSTANT: basic<Instant>('INSTANT'),
  /** A day, in no time zone. */
  LOCAL_DATE: basic<LocalDate>('LOCAL_DATE'),
  /** A time of day, in no time zone. */
  LOCAL_TIME: basic<LocalTime>('LOCAL_TIME'),
  /** A day and a time, in no time zone. */
  LOCAL_DATE_TIME: basic<LocalDateTime>('LOCAL_DATE_TIME'),

  /** One of a list of strings, or a member of a TypeScript enum. */
  ENUM: enumType,
  /** Always this value, so it takes no bytes. As a field, it tells the members of a union apart in one step. */
  LITERAL: literalType,
  /** The typed array that matches a number type. */
  PRIMITIVE_ARRAY: primitiveArrayType,
  /** An array, as Flink's `Types.LIST`. */
  LIST: <T>(element: TypeInformation<T>): TypeInformation<T[]> => list('LIST', element),
  /** An array, as Java's `T[]`. */
  OBJECT_ARRAY: <T>(element: TypeInformation<T>): TypeInformation<T[]> => list('OBJECT_ARRAY', element),
  /** An array, as Flink 2 writes a field declared `List<T>`. To admit null, wrap it or its element in `NULLABLE`. */
  NULLABLE_LIST: <T>(element: TypeInformation<T>): TypeInformation<T[]> => list('NULLABLE_LIST', element),
  /** A `Set`, in its order. */
  SET: <T>(element: TypeInformation<T>): TypeInformation<Set<T>> => set('SET', element),
  /** A `Set`, as Flink 2 writes a field declared `Set<T>`. */
  NULLABLE_SET: <T>(element: TypeInformation<T>): TypeInformation<Set<T>> => set('NULLABLE_SET', element),
  /** A `Map`, in its order. */
  MAP: <K, V>(key: TypeInformation<K>, value: TypeInformation<V>): TypeInformation<Map<K, V>> =>
    map('MAP', key, value),
  /** A `Map`, as Flink 2 writes a field declared `Map<K, V>`. */
  NULLABLE_MAP: <K, V>(key: TypeInformation<K>, value: TypeInformation<V>): TypeInformation<Map<K, V>> =>
    map('NULLABLE_MAP', key, value),

  /** A plain object that is used as a dictionary, with the bytes of a `MAP` from `STRING`. */
  RECORD: <V>(value: TypeInformation<V>): TypeInformation<Record<string, V>> =>
    new TypeInformation(recordOf(descriptorOf(value, 'Types.RECORD'))),

  /** An array with one value of each type. */
  TUPLE<Elements extends readonly TypeInformation[]>(
    ...elements: Elements
  ): TypeInformation<InferEach<Elements>> {
    if (elements.length === 0)
      throw new TypeDeclarationError([
        'Types.TUPLE: expected at least one type, got none. Write Types.TUPLE(a, b).',
      ]);
    return new TypeInformation({ kind: 'tuple', elements: descriptorsOf(elements, 'TUPLE') });
  },

  /**
   * An array with one value of each of the first types, and then any number of values of the last.
   *
   * @example
   * ```ts
   * const commands = Types.TUPLE_WITH_REST([Types.STRING], Types.INT);
   * commands.createCodec().encode(['move', 3, 4]);
   * ```
   * @see docs/types.md
   */
  TUPLE_WITH_REST<const Elements extends readonly TypeInformation[], Rest>(
    elements: Elements,
    rest: TypeInformation<Rest>,
  ): TypeInformation<[...InferEach<Elements>, ...Rest[]]> {
    if (!Array.isArray(elements) || elements.length === 0)
      throw new TypeDeclarationError([
        'Types.TUPLE_WITH_REST: expected an array of at least one type. Write Types.TUPLE_WITH_REST([a, b], rest), or use Types.LIST.',
      ]);
    return new TypeInformation({
      kind: 'tuple',
      elements: descriptorsOf(elements, 'TUPLE_WITH_REST'),
      rest: { kind: 'list', layout: 'LIST', element: descriptorOf(rest, 'Types.TUPLE_WITH_REST') },
    });
  },

  /** A {@link Row} with one field of each type. */
  ROW<Elements extends readonly TypeInformation[]>(
    ...elements: Elements
  ): TypeInformation<Row<InferEach<Elements>>> {
    return new TypeInformation({ kind: 'row', elements: descriptorsOf(elements, 'ROW') });
  },

  /** `{ left }` or `{ right }`. */
  EITHER<Left, Right>(
    leftType: TypeInformation<Left>,
    rightType: TypeInformation<Right>,
  ): TypeInformation<Either<Left, Right>> {
    const [left, right] = descriptorsOf([leftType, rightType], 'EITHER');
    return new TypeInformation({ kind: 'either', left, right });
  },

  /** The type, or null. */
  NULLABLE: <T>(type: TypeInformation<T>): TypeInformation<T | null> => nullable('null', type, 'NULLABLE'),
  /** The type, or undefined. */
  OPTIONAL: <T>(type: TypeInformation<T>): TypeInformation<T | undefined> =>
    nullable('undefined', type, 'OPTIONAL'),

  /**
   * One of several types. A value is written as the first member that holds it exactly.
   *
   * @example
   * ```ts
   * const circles = Types.POJO('Circle', { kind: Types.LITERAL('circle'), radius: Types.DOUBLE });
   * const squares = Types.POJO('Square', { kind: Types.LITERAL('square'), side: Types.DOUBLE });
   * const shapes = Types.UNION(circles, squares);
   * ```
   * @see docs/types.md#the-types
   */
  UNION<Members extends readonly TypeInformation[]>(
    ...members: Members
  ): TypeInformation<Infer<Members[number]>> {
    if (members.length === 0 || members.length > MOST_UNION_MEMBERS) {
      throw new TypeDeclarationError([
        `Types.UNION: expected 1 to ${MOST_UNION_MEMBERS} types, got ${members.length}. Nest unions for more.`,
      ]);
    }
    return new TypeInformation({ kind: 'union', members: descriptorsOf(members, 'UNION') });
  },

  /**
   * A type that is declared later, such as the one being described.
   *
   * @example
   * ```ts
   * type Tree = { children: Tree[] };
   * const trees: TypeInformation<Tree> = Types.POJO('Tree', { children: Types.LIST(Types.LAZY(() => trees)) });
   * ```
   * @see docs/types.md#the-types
   */
  LAZY<T>(target: () => TypeInformation<T>): TypeInformation<T> {
    if (typeof target !== 'function')
      throw new TypeDeclarationError(['Types.LAZY: expected a function. Write Types.LAZY(() => type).']);
    return new TypeInformation({ kind: 'lazy', target });
  },

  /**
   * A class or a plain object, field by field.
   *
   * @example
   * ```ts
   * class User {
   *   name = '';
   * }
   * const users = Types.POJO(User, { name: Types.STRING });
   * const points = Types.POJO('Point', { x: Types.DOUBLE, y: Types.DOUBLE });
   * ```
   * @see docs/types.md#describing-an-object
   */
  POJO: pojoType,

  /**
   * Has the compiler check that a description has exactly the values of the static type `T`. It changes nothing at run time.
   *
   * @example
   * ```ts
   * type Status = 'new' | 'paid';
   * const statuses = Types.exact<Status>()(Types.ENUM(['new', 'paid']));
   * ```
   * @see docs/generate.md
   */
  exact<T>(): <Described>(
    type: TypeInformation<Described> & NoInfer<Require<IsExactly<T, Described>>>,
  ) => TypeInformation<T> {
    return (type) => type as unknown as TypeInformation<T>;
  },

  /**
   * A type of your own that is converted to another type when it is written, so that every format and other programs
   * can read it.
   *
   * @example
   * ```ts
   * const urls = Types.MAPPED(URL, Types.STRING, { to: (url) => url.href, from: (href) => new URL(href) });
   * ```
   * @see docs/types.md#library-classes
   */
  MAPPED: mappedType,

  /**
   * Any value, with no description. If you pass a class, a reader can build its instances without a registration.
   *
   * @example
   * ```ts
   * const bytes = Types.GENERIC().createCodec().encode({ seen: new Set([1n]) });
   * ```
   * @see docs/generic-format.md
   */
  GENERIC<T = unknown>(target?: Class<T>): TypeInformation<T> {
    if (target !== undefined) requireClass(target, 'Types.GENERIC');
    return new TypeInformation({ kind: 'generic', class: target });
  },

  /**
   * The type of a schema of zod 4, of any Standard JSON Schema, or of a plain JSON Schema such as TypeBox's.
   * Refinements are not run.
   *
   * @example
   * ```ts
   * const users = Types.from(z.object({ id: z.uuid(), at: z.date() }), { name: 'User' });
   * ```
   * @see docs/schemas.md
   */
  from: typeFromSchema,

  /**
   * Values of an Avro schema.
   *
   * @example
   * ```ts
   * const ids = Types.AVRO<bigint[]>({ type: 'array', items: 'long' }).createSerializer();
   * ```
   * @see docs/avro.md#values-of-a-schema
   */
  AVRO: avroType,
  /**
   * Protobuf messages.
   *
   * @example
   * ```ts
   * const orders = Types.PROTOBUF(protobuf.loadSync('shop.proto').lookupType('shop.Order')).createCodec();
   * ```
   * @see docs/protobuf.md
   */
  PROTOBUF: protobufType,
  /**
   * A class-transformer DTO, as JSON.
   *
   * @example
   * ```ts
   * class UserDto {
   *   name = 'Ada';
   * }
   * const text = new JsonConverter(Types.JSON(UserDto)).stringify(new UserDto());
   * ```
   * @see docs/json.md#class-transformer-dtos
   */
  JSON: jsonType,

  /**
   * The values of your own serializer. Pass the serializer or its class.
   *
   * @example
   * ```ts
   * declare const urlSerializer: TypeSerializer<URL>;
   * const pages = Types.POJO('Page', { address: Types.CUSTOM(urlSerializer) });
   * ```
   * @see docs/serializers.md#writing-a-serializer
   */
  CUSTOM<T>(serializer: TypeSerializer<T> | (new () => TypeSerializer<T>)): TypeInformation<T> {
    return new TypeInformation({ kind: 'custom', serializer: instantiate(serializer, 'Types.CUSTOM') });
  },
};
