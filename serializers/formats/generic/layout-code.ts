// Generates the code for one object layout. It writes the same bytes, and gives the same results, as the general loops.
import {
  allOf,
  type Code,
  fieldStep,
  js,
  NOTHING,
  putString,
  readFailure,
  Scope,
  StringCache,
  times,
  writeFailure,
} from '../../core/index.js';
import { defineField } from '../../model/index.js';
import type { ClassPlan } from './class-plan.js';
import type { Copier } from './copier.js';
import type { Definition } from './definitions.js';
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
import { isShortText, MAX_NUMBER_BYTES, putNumber, takeCached, writeTag } from './primitives.js';
import { ROOT } from './properties.js';
import type { Reader } from './reader.js';
import { type GuardedWrite, ValueLocation } from './value-location.js';
import type { Writer } from './writer.js';

export type Run<Worker, Result> = (value: object, worker: Worker) => Result;
export type Fields = Record<string, unknown>;

/** One variable for all fields: one each would make the stack frames of a wide layout too large to nest. */
const FIELD = js`field`;

/** Loading a property first lets the optimiser know the prototype, which it otherwise asks the runtime for. */
function hasPrototype(prototype: object | null, scope: Scope): Code {
  return js`(value.constructor, Object.getPrototypeOf(value) === ${scope.constant(prototype, 'prototype')})`;
}

/** Runs `run` only for an object with exactly these keys. Counting with for-in finds a key that is not enumerable. */
export function compileGuard<Worker, Result>(
  prototype: object | null,
  keys: readonly string[],
  run: Run<Worker, Result>,
): Run<Worker, Result | undefined> {
  const scope = new Scope();
  const hasKeys = keys.map((key, index) => js`names[${index}] === ${key}`);
  scope.declare(js`function matches(value) {
    if (!${hasPrototype(prototype, scope)}) return false;
    let enumerable = 0;
    for (const key in value) enumerable++;
    const names = Object.getOwnPropertyNames(value);
    return ${allOf([js`enumerable === ${keys.length}`, js`names.length === ${keys.length}`, ...hasKeys])};
  }`);
  return scope.compile(
    js`(value, worker) => matches(value) ? ${scope.constant(run, 'run')}(value, worker) : undefined`,
  );
}

/** For an instance of exactly a built-in class, with no added property. */
export function compileBuiltinWrite({ prototype, base, baseTag }: ClassPlan): GuardedWrite {
  const scope = new Scope();
  const builtin = scope.constant(base, 'builtin');
  return scope.compile(js`function writeBuiltin(value, writer, location) {
    if (!${hasPrototype(prototype, scope)} || ${builtin}.extraKeys(value).length > 0) return undefined;
    ${scope.constant(writeTag)}(writer.output, ${baseTag});
    ${builtin}.write(value, writer, location);
    return true;
  }`);
}

export function compileWrite(
  definition: Definition,
  keys: readonly string[],
  sample: Fields,
): Run<Writer, true> {
  const scope = new Scope();
  scope.declare(js`const ROOM = ${keys.length * MAX_NUMBER_BYTES};`);
  const resume = js`position = output.ensure(output.position, ROOM); view = output.view;`;
  const body = eachField(
    keys,
    writeFailure,
    scope,
    (key) => js`${FIELD} = value[${key}];
      ${fastPathFor(sample[key])?.write(FIELD, scope) ?? NOTHING} {
        output.position = position;
        writer.value(${FIELD}, ${scope.constant(new ValueLocation(), 'location')});
        ${resume}
      }`,
  );
  return scope.compile(js`function write(value, writer) {
    const { output } = writer;
    let view, position;
    writer.startLayout(${scope.constant(definition, 'definition')}, value);
    ${resume}
    ${body}
    output.position = position;
    return true;
  }`);
}

export function compileRead(
  prototype: object | null,
  keys: readonly string[],
  sample: Fields,
): (reader: Reader) => object {
  const scope = new Scope();
  const fields = eachField(keys, readFailure, scope, (key) => {
    const store = (value: Code): Code => defineField(prototype, js`object`, key, value);
    return js`tag = position < end ? bytes[position] : ${NULL};
      ${fastPathFor(sample[key])?.read(store, scope) ?? NOTHING} {
        input.position = position;
        ${store(js`reader.value()`)}
        position = input.position;
      }`;
  });
  return scope.compile(js`function read(reader) {
    const { input } = reader, { bytes, view, end } = input;
    let { position } = input, tag;
    ${declareBlank(prototype, keys.length, scope)}
    reader.objects.add(object);
    ${fields}
    input.position = position;
    return object;
  }`);
}

export function compileCopy(prototype: object | null, keys: readonly string[]): Run<Copier, object> {
  const scope = new Scope();
  const body = eachField(keys, writeFailure, scope, (key) => {
    const isPlain = js`typeof ${FIELD} === 'number' || typeof ${FIELD} === 'string' || typeof ${FIELD} === 'boolean'`;
    const copy = js`${isPlain} ? ${FIELD} : copier.value(${FIELD}, ${scope.constant(new ValueLocation(), 'location')})`;
    return js`${FIELD} = value[${key}]; ${defineField(prototype, js`object`, key, copy)}`;
  });
  return scope.compile(js`function copy(value, copier) {
    ${declareBlank(prototype, keys.length, scope)}
    copier.objects.add(object);
    ${body}
    return object;
  }`);
}

function eachField(
  keys: readonly string[],
  failure: typeof writeFailure,
  scope: Scope,
  use: (key: string) => Code,
): Code {
  return js`let at = 0, ${FIELD};
    try {
      ${keys.map((key, index) => js`at = ${index}; ${use(key)}`)}
    } catch (error) {
      throw ${scope.constant(failure)}(error, ${ROOT}, ${scope.constant(keys.map(fieldStep), 'steps')}[at]);
    }`;
}

/**
 * Declares `object`, which exists before its fields do, as they may refer to it. A constructor that shares the
 * class's prototype is twice as fast as `Object.create`; V8 sizes its instances by assignments that need never run.
 */
function declareBlank(prototype: object | null, fieldCount: number, scope: Scope): Code {
  if (prototype === null) return js`const object = Object.create(null);`;
  scope.declare(js`function Blank() { if (false) { ${times(fieldCount, () => js`this.${scope.name('room')} = 0;`)} } }
    Blank.prototype = ${scope.constant(prototype, 'prototype')};`);
  return js`const object = new Blank();`;
}

// A field tends to hold the same kind of primitive in every object of a layout, so a layout's code tries that first.

/** Each method gives `if` statements that end in `else`, for the general way to follow. */
interface FastPath {
  /** There is room for a number at `position`, and `ROOM` must be left after anything longer. */
  write(field: Code, scope: Scope): Code;
  /** `tag` is the byte at `position`. Each branch stores for itself, as a variable for all would box a double. */
  read(store: (value: Code) => Code, scope: Scope): Code;
}

const NUMBER: FastPath = {
  // Passing a fraction to a function would box it.
  write: (field, scope) =>
    js`
    if (typeof ${field} === 'number' && (${field} | 0) !== ${field} && ${field} === ${field}) {
      view.setUint8(position, ${FLOAT64}); view.setFloat64(position + 1, ${field}, true); position += 9;
    } else if (typeof ${field} === 'number') position = ${scope.constant(putNumber)}(view, position, ${field}); else`,
  read: (store) => js`
    if (tag === ${FLOAT64} && position + 9 <= end) { ${store(js`view.getFloat64(position + 1, true)`)} position += 9; } else
    if (tag === ${INT32} && position + 5 <= end) { ${store(js`view.getInt32(position + 1, true)`)} position += 5; } else
    if ((tag & ${-INLINE_LIMIT}) === ${INLINE_INTEGER}) { ${store(js`tag - ${INLINE_INTEGER}`)} position++; } else`,
};

const BOOLEAN: FastPath = {
  write: (field) =>
    js`if (typeof ${field} === 'boolean') view.setUint8(position++, ${field} ? ${TRUE} : ${FALSE}); else`,
  read: (store) =>
    js`if (tag === ${TRUE} || tag === ${FALSE}) { ${store(js`tag === ${TRUE}`)} position++; } else`,
};

const SHORT_TEXT: FastPath = {
  write: (
    field,
    scope,
  ) => js`if (typeof ${field} === 'string' && ('' + ${field}).length <= ${LONGEST_SHORT_TEXT}) {
      position = ${scope.constant(putString)}(output, position, ${field}, ROOM);
      view = output.view;
    } else`,
  read: (store, scope) => js`if (${scope.constant(isShortText)}(tag)) {
      ${store(js`${scope.constant(takeCached)}(${scope.constant(new StringCache(), 'strings')}, input, position)`)}
      position = input.position;
    } else`,
};

const BY_TYPE: Partial<Record<string, FastPath>> = { number: NUMBER, boolean: BOOLEAN, string: SHORT_TEXT };

function fastPathFor(sample: unknown): FastPath | undefined {
  return BY_TYPE[typeof sample];
}
