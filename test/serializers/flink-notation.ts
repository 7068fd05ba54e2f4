// Reads the notation of wire-vectors.json, which the Java side of the integration test speaks too.
import { BigDecimal, ExecutionConfig, Instant, LocalDate, LocalDateTime, LocalTime, Row, Types } from 'drey';

const TYPED_ARRAYS = {
  SHORT: Int16Array,
  INT: Int32Array,
  LONG: BigInt64Array,
  FLOAT: Float32Array,
  DOUBLE: Float64Array,
};

const dateOf = ({ year, month, day }) => new LocalDate(year, month, day);
const timeOf = ({ hour, minute, second, nano }) => new LocalTime(hour, minute, second, nano);

const BASIC_VALUES = {
  LONG: BigInt,
  BIG_INT: BigInt,
  FLOAT: Number,
  DOUBLE: Number,
  BIG_DEC: ({ unscaled, scale }) => new BigDecimal(BigInt(unscaled), scale),
  DATE: (millis) => new Date(Number(millis)),
  INSTANT: ({ seconds, nanos }) => new Instant(BigInt(seconds), nanos),
  LOCAL_DATE: dateOf,
  LOCAL_TIME: timeOf,
  LOCAL_DATE_TIME: (parts) => new LocalDateTime(dateOf(parts), timeOf(parts)),
};

const HAS_NULL_FORM = /^(STRING|BIG_.*|DATE|INSTANT|LOCAL_.*|POJO|NULLABLE_.*)$/;

/** Gives the drey serializer for a Java type, nullable wherever Flink can write null, and a reader of its values. */
export function fromNotation(rootNotation) {
  const config = new ExecutionConfig();
  const classes = new Map();

  const classNamed = (name, Parent = class {}) => {
    if (!classes.has(name))
      classes.set(
        name,
        Object.defineProperty(class extends Parent {}, 'name', { value: name.replace('demo.', '') }),
      );
    return classes.get(name);
  };
  const flagged = (notation) => Types.NULLABLE(typeOf(notation));
  const bare = (notation) =>
    HAS_NULL_FORM.test(notation.kind ?? notation) ? flagged(notation) : typeOf(notation);
  const fieldTypes = (fields) => Object.fromEntries(fields.map(({ name, type }) => [name, flagged(type)]));

  function pojoOf(notation) {
    const parent = notation.extends && pojoOf(notation.extends);
    const Class = classNamed(notation.class, parent && classNamed(notation.extends.class));
    const type = Types.POJO(Class, fieldTypes(notation.fields), {
      javaClass: notation.class,
      extends: parent,
      subclasses: () => subclasses,
    });
    const subclasses = (notation.subclasses ?? []).map((subclass) =>
      Types.POJO(classNamed(subclass.class, Class), fieldTypes(subclass.fields), {
        javaClass: subclass.class,
        extends: type,
      }),
    );
    for (const name of notation.registered ?? []) config.registerPojoType(classNamed(name));
    return type;
  }

  function typeOf(notation) {
    const { kind, element } = notation;
    switch (kind) {
      case undefined:
        return notation === 'LONG' ? Types.INT64 : Types[notation];
      case 'PRIMITIVE_ARRAY':
        return element === 'BYTE' ? Types.BYTES : Types.PRIMITIVE_ARRAY(Types[element]);
      case 'LIST':
        return Types.LIST(bare(element));
      case 'MAP':
        return Types.MAP(bare(notation.key), flagged(notation.value));
      case 'NULLABLE_MAP':
        return Types.NULLABLE_MAP(flagged(notation.key), flagged(notation.value));
      case 'ENUM':
        return Types.ENUM(notation.constants);
      case 'TUPLE':
        return Types.TUPLE(...notation.fields.map(bare));
      case 'ROW':
        return Types.ROW(...notation.fields.map(flagged));
      case 'EITHER':
        return Types.EITHER(bare(notation.left), bare(notation.right));
      case 'POJO':
        return pojoOf(notation);
      default:
        return Types[kind](flagged(element));
    }
  }

  function primitiveArrayOf(element, items) {
    if (element === 'BYTE') return new Uint8Array(Buffer.from(items, 'hex'));
    if (element === 'CHAR') return Uint16Array.from(items, (character) => character.charCodeAt(0));
    return element === 'BOOLEAN'
      ? items
      : TYPED_ARRAYS[element].from(items.map(BASIC_VALUES[element] ?? Number));
  }

  function instanceOf(notation, json) {
    const subclass = notation.subclasses?.find((candidate) => candidate.class === json['@class']);
    const fields = [...(notation.extends?.fields ?? []), ...notation.fields, ...(subclass?.fields ?? [])];
    const instance = new (classNamed((subclass ?? notation).class))();
    return Object.assign(
      instance,
      Object.fromEntries(fields.map(({ name, type }) => [name, valueOf(type, json[name])])),
    );
  }

  function valueOf(notation, json) {
    if (json === null) return null;
    const fieldsOf = (items) => items.map((item, index) => valueOf(notation.fields[index], item));
    switch (notation.kind?.replace('NULLABLE_', '')) {
      case undefined:
        return BASIC_VALUES[notation]?.(json) ?? json;
      case 'PRIMITIVE_ARRAY':
        return primitiveArrayOf(notation.element, json);
      case 'LIST':
      case 'OBJECT_ARRAY':
        return json.map((item) => valueOf(notation.element, item));
      case 'SET':
        return new Set(json.map((item) => valueOf(notation.element, item)));
      case 'MAP':
        return new Map(
          json.map(([key, item]) => [valueOf(notation.key, key), valueOf(notation.value, item)]),
        );
      case 'TUPLE':
        return fieldsOf(json);
      case 'ROW':
        return new Row(fieldsOf(json.fields), json.kind);
      case 'EITHER':
        return 'left' in json
          ? { left: valueOf(notation.left, json.left) }
          : { right: valueOf(notation.right, json.right) };
      case 'POJO':
        return instanceOf(notation, json);
      default:
        return json;
    }
  }

  const type = bare(rootNotation);
  return { serializer: type.createSerializer(config), valueOf: (json) => valueOf(rootNotation, json) };
}
