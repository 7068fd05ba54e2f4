// Generates the function that checks a message and writes its fields.
import {
  anyOf,
  type Code,
  type DataOutput,
  describeValue,
  fieldStep,
  instancePrototypeOf,
  js,
  MAX_DEPTH,
  MAX_VAR_UINT_BYTES,
  MAX_VARINT64_BYTES,
  NOTHING,
  SerializationError,
  TOO_DEEP,
  writeFailure,
} from '../../core/index.js';
import { hasPrototype } from '../../model/index.js';
import { fixedSizeOf, putUnsigned } from './encodings.js';
import {
  acceptArray,
  acceptMap,
  acceptMessage,
  keyValue,
  refuseSecondMember,
  refuseUnknownKeys,
} from './fields.js';
import { MessageScope, perMessage } from './message-scope.js';
import { type RangeName, refuse, type Scalar } from './scalar-types.js';
import { type FieldSchema, type ScalarValues, tagOfValues, UNKNOWN_FIELDS, type Values } from './schema.js';
import { putUnknown } from './unknown-fields.js';
import { DELIMITED, LengthPrefix, tagOf } from './wire.js';

export interface FieldsWriter {
  /** Writes at `position`, and returns the position after the fields. It does not update `output.position`. */
  write(value: unknown, output: DataOutput, position: number, depth: number): number;
}

export const writerOf = /* @__PURE__ */ perMessage<FieldsWriter>('write', (message) =>
  new WriterSource(message).finish(),
);

/** Makes room for all that the function writes without a loop. Each turn of a loop, and each call, renews it. */
const RESERVE = js`position = output.ensure(position, HEADROOM); view = output.view;`;

/** The code keeps its place in the variables `step` and `element`, from which one handler makes an error's path. */
class WriterSource extends MessageScope {
  private headroom = 0;

  finish(): FieldsWriter['write'] {
    const { message } = this;
    const fields = [...this.variables]
      .sort(([first], [second]) => first.number - second.number)
      .map(([field, value]) => js`step = ${fieldStep(field.name)}; ${this.field(field, value)}`);
    this.declare(js`const HEADROOM = ${this.headroom};`);
    return this.compile(js`function write(value, output, position, depth) {
      let step = '', element, view;
      ${[...this.oneofs.values()].map((isSet) => js`let ${isSet} = false;`)}
      try {
        if (depth > ${MAX_DEPTH}) throw new ${this.constant(SerializationError)}(${this.constant(TOO_DEEP)});
        ${this.open()}
        ${RESERVE}
        ${fields}
        step = ${fieldStep(UNKNOWN_FIELDS)};
        const unknown = value[${UNKNOWN_FIELDS}];
        return unknown == null ? position : ${this.constant(putUnknown)}(output, position, unknown);
      } catch (error) {
        throw ${this.constant(writeFailure)}(error, ${message.name}, element === undefined ? step : step + '[' + ${this.constant(describeValue)}(element) + ']');
      }
    }`);
  }

  /**
   * Loads only own fields, because the prototype holds defaults. If it finds as many fields as the object has keys, no
   * key is unknown.
   */
  private open(): Code {
    const fields = [...this.variables];
    const message = this.constant(this.message, 'message');
    const names = this.constant(new Set(fields.map(([field]) => field.name)), 'names');
    const { class: target } = this.message;
    const prototypes = new Set([instancePrototypeOf(target), target.prototype as object, Object.prototype]);
    const isUsual = anyOf(Array.from(prototypes, (prototype) => hasPrototype(js`value`, prototype, this)));
    return js`if (value == null || !${isUsual}) value = ${this.constant(acceptMessage)}(${message}, value);
      const keys = Object.keys(value);
      let seen = 0;
      ${fields.map(([{ name }, variable]) => this.load(name, variable))}
      if (seen !== keys.length) {
        ${this.constant(refuseUnknownKeys)}(${message}, ${names}, keys);
        ${fields.map(([{ name }, variable]) => js`if (${variable} === undefined && Object.hasOwn(value, ${name})) ${variable} = value[${name}];`)}
      }`;
  }

  /**
   * A value other than the default must be an own property. For a default value, the next key shows whether it is,
   * provided that the keys are in the fields' order.
   */
  private load(name: string, variable: Code): Code {
    const prototype = this.message.class.prototype as Record<string, unknown>;
    const isNext = js`(seen < keys.length && keys[seen] === ${name})`;
    const isTelling = !(name in Object.prototype) && !Number.isNaN(prototype[name]);
    const differs = js`${variable} !== undefined && ${variable} !== ${this.constant(prototype, 'prototype')}[${name}]`;
    return js`let ${variable} = value[${name}];
      if (${isTelling ? js`(${differs}) ||` : NOTHING} ${isNext}) seen++; else ${variable} = undefined;`;
  }

  private field(field: FieldSchema, value: Code): Code {
    const missing = js`else ${this.constant(refuse)}('a value', ${value}, 'Set it: the field is required.');`;
    return js`if (${value} != null) { ${this.checkOneof(field)} ${this.present(field, value)} }
      ${field.label === 'required' ? missing : NOTHING}`;
  }

  private checkOneof({ oneof }: FieldSchema): Code {
    if (oneof === undefined) return NOTHING;
    const isSet = this.oneofs.get(oneof) as Code;
    return js`if (${isSet}) ${this.constant(refuseSecondMember)}(${oneof}); ${isSet} = true;`;
  }

  private present(field: FieldSchema, value: Code): Code {
    const { label, number, values } = field;
    if (label === 'map') return this.map(field, value);
    if (label === 'repeated') return this.repeated(field, value);
    if (label !== 'implicit' || values.kind === 'message') return this.tagged(number, values, value);
    const { scalar } = values;
    return js`${this.accept(scalar, value)}
      if (${isNotZero(scalar.range, value)}) { ${this.tag(tagOfValues(number, values))} ${scalar.put(value, this)} }`;
  }

  private repeated({ number, values, isPacked }: FieldSchema, value: Code): Code {
    const eachItem = (body: Code): Code =>
      js`for (let index = 0; index < count; index++) { element = index; let item = items[index]; ${body} }
        element = undefined;`;
    const loop = isPacked
      ? js`${this.tag(tagOf(number, DELIMITED))} ${this.packed((values as ScalarValues).scalar, eachItem)}`
      : eachItem(js`${this.tagged(number, values, js`item`)} ${RESERVE}`);
    return js`const items = ${this.constant(acceptArray)}(${value}), count = items.length;
      if (count > 0) { ${loop} }`;
  }

  private packed(scalar: Scalar, eachItem: (body: Code) => Code): Code {
    const item = js`${this.accept(scalar, js`item`)} ${scalar.put(js`item`, this)}`;
    const size = fixedSizeOf(scalar.wireType);
    if (size === undefined) return this.delimited(eachItem(js`${item} ${RESERVE}`));
    return js`const size = ${size} * count;
      position = output.ensure(position, size + HEADROOM); view = output.view;
      ${putUnsigned(js`size`, this)}
      ${eachItem(item)}`;
  }

  private map({ number, values, keys }: FieldSchema, value: Code): Code {
    const { range } = (keys as ScalarValues).scalar;
    return js`const isMap = ${this.constant(acceptMap)}(${value}, ${range});
      const mapKeys = isMap ? [...${value}.keys()] : Object.keys(${value});
      for (let index = 0; index < mapKeys.length; index++) {
        element = mapKeys[index];
        let key = ${this.constant(keyValue)}(element, ${range}), item = isMap ? ${value}.get(element) : ${value}[element];
        ${this.tag(tagOf(number, DELIMITED))}
        ${this.delimited(js`${this.tagged(1, keys as ScalarValues, js`key`)} ${this.tagged(2, values, js`item`)}`)}
        ${RESERVE}
      }
      element = undefined;`;
  }

  private tagged(number: number, values: Values, value: Code): Code {
    const tag = tagOfValues(number, values);
    if (values.kind === 'scalar')
      return js`${this.accept(values.scalar, value)} ${this.tag(tag)} ${values.scalar.put(value, this)}`;
    const writer = this.constant(writerOf(values.message), 'writer');
    const fields = js`position = ${writer}.write(${value}, output, position, depth + 1); ${RESERVE}`;
    return js`${this.tag(tag)} ${values.isGroup ? js`${fields} ${this.tag(tag + 1)}` : this.delimited(fields)}`;
  }

  /** Checks the variable, and gives it the form that is written. */
  private accept({ isUsual, accept }: Scalar, value: Code): Code {
    const convert = js`${value} = ${this.constant(accept)}(${value});`;
    return isUsual ? js`if (!(${isUsual(value)})) ${convert}` : convert;
  }

  /** The headroom grows by the tag, a length and a number. */
  private tag(tag: number): Code {
    this.headroom += 2 * MAX_VAR_UINT_BYTES + MAX_VARINT64_BYTES;
    const bytes: number[] = [];
    for (let rest = tag; rest > 0; rest >>>= 7) bytes.push(rest > 0x7f ? (rest & 0x7f) | 0x80 : rest);
    return js`${bytes.map((byte) => js`view.setUint8(position++, ${byte});`)}`;
  }

  private delimited(body: Code): Code {
    const [prefix, offset, room] = [
      this.constant(new LengthPrefix(), 'prefix'),
      this.name('offset'),
      this.name('room'),
    ];
    return js`const ${offset} = position - output.start, ${room} = ${prefix}.room;
      position += ${room};
      ${body}
      position = ${prefix}.close(output, ${offset}, ${room}, position);`;
  }
}

function isNotZero(range: RangeName, value: Code): Code {
  if (range === 'string' || range === 'bytes') return js`${value}.length > 0`;
  return range === 'float' || range === 'double' ? js`!Object.is(${value}, 0)` : value;
}
