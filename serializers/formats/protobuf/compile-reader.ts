// Generates the function that reads a message's fields and builds it.
import {
  allOf,
  badBytes,
  type Code,
  commaList,
  type DataInput,
  fieldStep,
  HEAP_BYTES,
  instancePrototypeOf,
  js,
  MAX_DEPTH,
  NOTHING,
  readFailure,
} from '../../core/index.js';
import { addProperty, arrayOfDoubles, defineField } from '../../model/index.js';
import { fixedSizeOf, takeVarintWith } from './encodings.js';
import { hasRequiredFields, requireFields } from './fields.js';
import { MessageScope, perMessage } from './message-scope.js';
import type { RangeName } from './scalar-types.js';
import {
  type FieldSchema,
  isOptional,
  isPackable,
  type MessageSchema,
  type ScalarValues,
  tagOfValues,
  UNKNOWN_FIELDS,
  type Values,
} from './schema.js';
import { keepUnknown } from './unknown-fields.js';
import { DELIMITED, overrun, skipField, tagOf, takeSize } from './wire.js';

/** For a message that has a length, and so no tag at its end. */
export const NO_END_TAG = -1;

export interface FieldsReader {
  /**
   * Reads from `position` up to `limit`, or reads a group up to its `endTag`, and moves the input there. A field's
   * message may arrive in parts, which are merged into `earlier`. The caller therefore checks the required fields once
   * the message is complete.
   */
  read(
    input: DataInput,
    position: number,
    limit: number,
    endTag: number,
    earlier: unknown,
    depth: number,
  ): unknown;
}

export const readerOf = /* @__PURE__ */ perMessage<FieldsReader>('read', (message) =>
  new ReaderSource(message).finish(),
);

/** The code keeps its place in the variable `step`, from which one handler makes an error's path. */
class ReaderSource extends MessageScope {
  finish(): FieldsReader['read'] {
    const fields = [...this.variables];
    const inOrder = fields.toSorted(([first], [second]) => first.number - second.number);
    const keepRun = js`if (runEnd !== runStart) unknown = ${this.constant(keepUnknown)}(unknown, input, runStart, runEnd);`;
    return this.compile(js`function read(input, position, limit, endTag, earlier, depth) {
      if (depth > ${MAX_DEPTH}) ${this.constant(refuseDepth)}();
      input.reserveHeap(${heapBytesOf(this.message)}, ${this.message.name});
      const { bytes, view, end } = input;
      let step = '', unknown, runStart = 0, runEnd = 0;
      ${fields.map(([field, variable]) => js`let ${variable} = ${this.initialValue(field)};`)}
      ${[...this.oneofs.values()].map((member) => js`let ${member} = 0;`)}
      if (earlier !== undefined) {
        ${fields.map(([field, variable]) => js`if (Object.hasOwn(earlier, ${field.name})) { ${this.choose(field, variable)} ${variable} = earlier[${field.name}]; }`)}
        unknown = earlier[${UNKNOWN_FIELDS}];
      }
      try {
        while (position < limit) {
          step = '';
          const start = position;
          let tag;
          ${takeVarintWith(this.constant(takeSize), js`tag`)}
          switch (tag >>> 3) { ${inOrder.map(([field, variable], index) => js`case ${field.number}: ${this.cases(field, variable, inOrder.at(index + 1)?.[0])}`)} }
          if (tag === endTag && position <= limit) { endTag = ${NO_END_TAG}; limit = position; break; }
          input.position = position;
          ${this.constant(skipField)}(tag, input);
          if (start !== runEnd) { ${keepRun} runStart = start; }
          runEnd = position = input.position;
        }
        ${this.requireAt(js`limit`)}
        if (endTag !== ${NO_END_TAG}) throw ${this.constant(badBytes)}('the end of a group', 'none');
      } catch (error) {
        throw ${this.constant(readFailure)}(error, ${this.message.name}, step);
      }
      input.position = position;
      ${keepRun}
      ${fields.map(([field, variable]) => this.clearUnlessChosen(field, variable))}
      ${this.build()}
      if (unknown !== undefined) message[${UNKNOWN_FIELDS}] = unknown;
      return message;
    }`);
  }

  /** Not a literal: once many of a literal's objects have lived long, V8 makes all later ones in its slow old space. */
  private initialValue({ label, values }: FieldSchema): Code {
    if (label === 'repeated') return js`${this.constant(emptyArrayFor(values), 'empty')}.slice()`;
    if (label === 'map') return js`Object.create(Object.prototype)`;
    return label === 'implicit' && values.kind === 'scalar'
      ? (ZEROS[values.scalar.range] ?? js`0`)
      : js`undefined`;
  }

  private requireAt(limit: Code): Code {
    return js`if (position !== ${limit}) throw ${this.constant(overrun)}(input, position);`;
  }

  /** Reads a length, and declares `stop` as the position at which that many bytes end. */
  private takeStop(): Code {
    return js`let size; ${takeVarintWith(this.constant(takeSize), js`size`)}
      if (size > end - position) throw input.cutShort(position, size);
      const stop = position + size;`;
  }

  /** Numbers are dense enough for a jump table, and tags are not. A field with another wire type is kept as unknown. */
  private cases(field: FieldSchema, variable: Code, next: FieldSchema | undefined): Code {
    const step = js`step = ${fieldStep(field.name)};`;
    const branches = this.wireForms(field, variable).map(
      ([tag, body]) => js`if (tag === ${tag}) { ${step} ${body} } else`,
    );
    return js`${branches} break; ${next ? this.fallThroughTo(next) : js`continue;`}`;
  }

  /** Writers put fields in the order of their numbers, so the next case can mostly follow with no jump. */
  private fallThroughTo({ number, values, label, isPacked }: FieldSchema): Code {
    const tag = label === 'map' || isPacked ? tagOf(number, DELIMITED) : tagOfValues(number, values);
    if (tag >= 0x4000) return js`continue;`;
    const bytes = tag < 0x80 ? [tag] : [(tag & 0x7f) | 0x80, tag >> 7];
    const isNext = allOf(bytes.map((byte, index) => js`bytes[position + ${index}] === ${byte}`));
    return js`if (!(position + ${bytes.length} <= limit && ${isNext})) continue;
      tag = ${tag}; position += ${bytes.length};`;
  }

  /** Each tag that the field may have, with the code that reads what follows it. */
  private wireForms(field: FieldSchema, variable: Code): (readonly [tag: number, body: Code])[] {
    const { number, values, label } = field;
    const tag = tagOfValues(number, values);
    if (label === 'map') return [[tagOf(number, DELIMITED), this.entry(field, variable)]];
    if (label !== 'repeated')
      return [[tag, js`${this.choose(field, variable)} ${this.value(values, tag, variable, variable)}`]];
    const item = js`let item; ${this.value(values, tag, js`item`, js`undefined`)} ${this.whole(values, js`item`)}
      input.reserveHeap(${HEAP_BYTES.slot + HEAP_BYTES.boxed}); ${variable}[${variable}.length] = item;`;
    if (!isPackable(values)) return [[tag, item]];
    const packed = js`${this.takeStop()}
      ${this.packedFloats(values as ScalarValues, variable)}
      while (position < stop) { ${item} }
      ${this.requireAt(js`stop`)}`;
    return [
      [tag, item],
      [tagOf(number, DELIMITED), packed],
    ];
  }

  /** Their count is known, so the array need not grow. */
  private packedFloats({ scalar }: ScalarValues, array: Code): Code {
    if (scalar.family !== 'float' && scalar.family !== 'double') return NOTHING;
    const size = fixedSizeOf(scalar.wireType) as number;
    return js`if (${array}.length === 0) {
      const count = (size / ${size}) | 0;
      const items = ${array} = ${this.constant(arrayOfDoubles)}(count);
      for (let index = 0; index < count; index++) items[index] = view.getFloat${8 * size}(position + ${size} * index, true);
      position += ${size} * count;
    }`;
  }

  private value(values: Values, tag: number, target: Code, earlier: Code): Code {
    if (values.kind === 'scalar') return values.scalar.take(target, this);
    const read = js`${target} = ${this.constant(readerOf(values.message), 'reader')}.read`;
    return values.isGroup
      ? js`${read}(input, position, limit, ${tag + 1}, ${earlier}, depth + 1); position = input.position;`
      : js`${this.takeStop()} ${read}(input, position, stop, ${NO_END_TAG}, ${earlier}, depth + 1); position = stop;`;
  }

  /** For a value to which no later part can add. */
  private whole(values: Values, value: Code): Code {
    if (values.kind === 'scalar' || !hasRequiredFields(values.message)) return NOTHING;
    return js`${this.constant(requireFields)}(${this.constant(values.message, 'message')}, ${value});`;
  }

  /** The last member of a oneof wins. A member that was replaced and comes again is not merged with its earlier value. */
  private choose(field: FieldSchema, variable: Code): Code {
    if (field.oneof === undefined) return NOTHING;
    return js`${this.clearUnlessChosen(field, variable)} ${this.oneofs.get(field.oneof) as Code} = ${field.number};`;
  }

  private clearUnlessChosen({ oneof, number }: FieldSchema, variable: Code): Code {
    if (oneof === undefined) return NOTHING;
    return js`if (${this.oneofs.get(oneof) as Code} !== ${number}) ${variable} = undefined;`;
  }

  /** On the wire, a map is a repeated message of a key and a value. */
  private entry({ name, keys, values }: FieldSchema, map: Code): Code {
    const fields: FieldSchema[] = [
      { name: 'key', number: 1, label: 'implicit', values: keys as ScalarValues },
      { name: 'value', number: 2, label: values.kind === 'scalar' ? 'implicit' : 'optional', values },
    ];
    const emptyValue =
      values.kind === 'scalar'
        ? NOTHING
        : js`?? ${this.constant(readerOf(values.message), 'reader')}.read(input, stop, stop, ${NO_END_TAG}, undefined, depth)`;
    return js`${this.takeStop()}
      const entry = ${this.constant(readerOf({ name, class: Object, fields }), 'reader')}.read(input, position, stop, ${NO_END_TAG}, undefined, depth);
      const item = entry.value ${emptyValue};
      ${this.whole(values, js`item`)}
      position = stop;
      const key = String(entry.key);
      ${this.constant(addProperty)}(${map}, key, item);`;
  }

  /** Declares `message`, through a constructor that shares the class's prototype. */
  private build(): Code {
    const twin = this.name(this.message.name);
    const assign = (target: Code, [{ name }, variable]: [FieldSchema, Code]): Code =>
      defineField(name === '__proto__' ? Object.prototype : null, target, name, variable);
    const always = [...this.variables].filter(([field]) => !isOptional(field));
    const optional = [...this.variables].filter(([field]) => isOptional(field));
    const parameters = commaList(always.map(([, variable]) => variable));
    this.declare(js`function ${twin}(${parameters}) { ${always.map((field) => assign(js`this`, field))} }
      ${twin}.prototype = ${this.constant(instancePrototypeOf(this.message.class), 'prototype')};`);
    return js`const message = new ${twin}(${parameters});
      ${optional.map((field) => js`if (${field[1]} !== undefined) ${assign(js`message`, field)}`)}`;
  }
}

/** V8 converts an array when it gets its first item of another kind, so this one is of the right kind already. */
function emptyArrayFor(values: Values): unknown[] {
  const range = values.kind === 'scalar' ? values.scalar.range : undefined;
  const array =
    range === 'int32' || range === 'uint32' ? [0] : range === 'float' || range === 'double' ? [0.5] : [null];
  array.pop();
  return array;
}

/** What a message takes before any of its fields has been read. Two bytes of input are enough to ask for one. */
function heapBytesOf({ fields }: MessageSchema): number {
  const sizeOf = ({ label, values }: FieldSchema): number => {
    if (label === 'repeated') return HEAP_BYTES.array;
    if (label === 'map') return HEAP_BYTES.table;
    return values.kind === 'scalar' && values.name === 'bytes' ? HEAP_BYTES.typedArray : 0;
  };
  return fields.reduce<number>((sum, field) => sum + HEAP_BYTES.slot + sizeOf(field), HEAP_BYTES.object);
}

function refuseDepth(): never {
  throw badBytes(`at most ${MAX_DEPTH} levels of nesting`, 'more');
}

const ZEROS: Partial<Record<RangeName, Code>> = {
  int64: js`0n`,
  uint64: js`0n`,
  bool: js`false`,
  string: js`''`,
  bytes: js`new Uint8Array(0)`,
};
