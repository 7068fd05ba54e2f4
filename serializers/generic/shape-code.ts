// The code of one shape. Its bytes and results are those of the loops that it replaces.
import { type Code, js, NOTHING } from '../codegen/code.js';
import { Scope } from '../codegen/scope.js';
import { fieldStep } from '../descriptor.js';
import { readFailure, writeFailure } from '../errors.js';
import { putString } from '../io/flink-string.js';
import { StringCache } from '../io/string-cache.js';
import { defineField } from '../values/record.js';
import type { Copier } from './copier.js';
import {
  FALSE,
  FLOAT64,
  INLINE_INTEGER,
  INLINE_LIMIT,
  INT32,
  LONGEST_SHORT_TEXT,
  NULL,
  TRUE,
} from './format.js';
import { isShortText, MAX_NUMBER_BYTES, MAX_SHORT_TEXT_BYTES, putNumber } from './primitives.js';
import type { Reader } from './reader.js';
import { ROOT } from './refusals.js';
import { Site } from './site.js';
import type { Writer } from './writer.js';

export type Fields = Record<string, unknown>;

const FIRST_THRESHOLD = 4;
const GRANTS_PER_DOUBLING = 32;

/** The more has been compiled, the more uses it takes, so keys that keep changing cannot keep the compiler busy. */
export class CompileBudget {
  private granted = 0;
  private threshold = FIRST_THRESHOLD;

  grants(uses: number): boolean {
    if (uses < this.threshold) return false;
    if (++this.granted % GRANTS_PER_DOUBLING === 0) this.threshold *= 2;
    return true;
  }
}

/** Loading a property first lets the optimiser know the prototype, which it otherwise asks the runtime for. */
function hasPrototype(prototype: object | null, scope: Scope): Code {
  return js`(value.constructor, Object.getPrototypeOf(value) === ${scope.constant(prototype, 'prototype')})`;
}

export function compileHasPrototype(prototype: object | null): (value: object) => boolean {
  const scope = new Scope();
  return scope.compile(js`(value) => ${hasPrototype(prototype, scope)}`);
}

/** `for…in` is quick but passes over hidden properties, which the count of all names shows. */
export function compileMatch(prototype: object | null, keys: readonly string[]): (value: object) => boolean {
  const scope = new Scope();
  return scope.compile(js`function matches(value) {
    if (!${hasPrototype(prototype, scope)}) return false;
    let count = 0;
    for (const key in value) if (count === ${keys.length} || key !== ${scope.constant(keys, 'keys')}[count++]) return false;
    return count === ${keys.length} && Object.getOwnPropertyNames(value).length === count;
  }`);
}

/** A short cut for the fields that hold what they held in a sample. It declines any other value. */
interface ShortCut {
  readonly maxBytes: number;
  write(field: Code, scope: Scope): { condition: Code; put: Code };
  /** `if` statements, each with an `else` to come, that look at `tag` and set `field`. */
  read(field: Code, scope: Scope): Code;
}

const SHORT_CUTS: Partial<Record<string, ShortCut>> = {
  number: {
    maxBytes: MAX_NUMBER_BYTES,
    write: (field) => ({ condition: js`typeof ${field} === 'number'`, put: putNumber(field) }),
    read: (field) => js`
      if (tag === ${FLOAT64} && position + 9 <= end) { ${field} = view.getFloat64(position + 1, true); position += 9; } else
      if (tag === ${INT32} && position + 5 <= end) { ${field} = view.getInt32(position + 1, true); position += 5; } else
      if ((tag & ${-INLINE_LIMIT}) === ${INLINE_INTEGER}) { ${field} = tag - ${INLINE_INTEGER}; position++; } else`,
  },
  boolean: {
    maxBytes: 1,
    write: (field) => ({
      condition: js`typeof ${field} === 'boolean'`,
      put: js`view.setUint8(position++, ${FALSE} + ${field});`,
    }),
    read: (field) => js`if ((tag | 1) === ${TRUE}) { ${field} = tag === ${TRUE}; position++; } else`,
  },
  string: {
    maxBytes: MAX_SHORT_TEXT_BYTES,
    write: (field, scope) => ({
      condition: js`typeof ${field} === 'string' && ('' + ${field}).length <= ${LONGEST_SHORT_TEXT}`,
      put: js`position = ${scope.constant(putString)}(output, position, ${field});`,
    }),
    read: (field, scope) => js`if (${scope.constant(isShortText)}(tag)) {
        ${field} = ${scope.constant(new StringCache(), 'strings')}.take(input, position);
        if (${field} === undefined) throw input.badString(position);
        position = input.position;
      } else`,
  },
};

export function compileWrite(
  keys: readonly string[],
  sample: Fields,
): (value: object, writer: Writer) => void {
  const scope = new Scope();
  const room = keys.reduce((sum, key) => sum + (SHORT_CUTS[typeof sample[key]]?.maxBytes ?? 0), 0);
  const resume = js`output.reserve(${room}); view = output.view; position = output.position;`;
  const body = eachField(keys, writeFailure, scope, (key) => {
    const field = scope.name(key);
    const shortCut = SHORT_CUTS[typeof sample[key]]?.write(field, scope);
    return js`const ${field} = value[${key}];
      ${shortCut ? js`if (${shortCut.condition}) { ${shortCut.put} } else` : NOTHING} {
        output.position = position;
        writer.byItself(${field}, ${scope.constant(new Site(), 'site')});
        ${resume}
      }`;
  });
  return scope.compile(js`function write(value, writer) {
    const { output } = writer;
    let view, position;
    ${resume}
    ${body}
    output.position = position;
  }`);
}

export function compileRead(
  prototype: object | null,
  keys: readonly string[],
  sample: Fields,
): (reader: Reader) => object {
  const scope = new Scope();
  const fields = eachField(keys, readFailure, scope, (key) => {
    const field = scope.name(key);
    return js`let ${field};
      tag = position < end ? bytes[position] : ${NULL};
      ${SHORT_CUTS[typeof sample[key]]?.read(field, scope) ?? NOTHING} {
        input.position = position;
        ${field} = reader.value();
        position = input.position;
      }
      ${defineField(prototype, js`this`, key, field)}`;
  });
  const body = js`const { input } = reader, { bytes, view, end } = input;
    let { position } = input, tag;
    reader.objects.add(this);
    ${fields}
    input.position = position;`;
  return scope.compile(construct(prototype, js`reader`, body, scope));
}

export function compileCopy(
  prototype: object | null,
  keys: readonly string[],
): (value: object, copier: Copier) => object {
  const scope = new Scope();
  const body = eachField(keys, writeFailure, scope, (key) => {
    const field = scope.name(key);
    const isPlain = js`typeof ${field} === 'number' || typeof ${field} === 'string' || typeof ${field} === 'boolean'`;
    const copy = js`${isPlain} ? ${field} : copier.byItself(${field}, ${scope.constant(new Site(), 'site')})`;
    return js`const ${field} = value[${key}]; ${defineField(prototype, js`this`, key, copy)}`;
  });
  return scope.compile(construct(prototype, js`value, copier`, js`copier.objects.add(this); ${body}`, scope));
}

function eachField(
  keys: readonly string[],
  failure: typeof writeFailure,
  scope: Scope,
  use: (key: string) => Code,
): Code {
  return js`let at = 0;
    try {
      ${keys.map((key, index) => js`at = ${index}; ${use(key)}`)}
    } catch (error) {
      throw ${scope.constant(failure)}(error, ${ROOT}, ${scope.constant(keys.map(fieldStep), 'steps')}[at]);
    }`;
}

/**
 * A function that runs the statements on a new `this`, which exists before its fields do as they may refer to it.
 * A constructor that shares the class's prototype is twice as fast as `Object.create`.
 */
function construct(prototype: object | null, parameters: Code, statements: Code, scope: Scope): Code {
  scope.declare(js`function Twin(${parameters}) { ${statements} return this; }`);
  if (prototype === null) return js`(${parameters}) => Twin.call(Object.create(null), ${parameters})`;
  scope.declare(js`Twin.prototype = ${scope.constant(prototype, 'prototype')};`);
  return js`(${parameters}) => new Twin(${parameters})`;
}
