// The code of one shape. Its bytes and results are those of the loops that it replaces.
import { type Code, js, NOTHING } from '../codegen/code.js';
import { Scope } from '../codegen/scope.js';
import { fieldStep } from '../descriptor.js';
import { readFailure, writeFailure } from '../errors.js';
import { defineField } from '../values/record.js';
import type { Copier } from './copier.js';
import { NULL } from './format.js';
import { MAX_NUMBER_BYTES } from './primitives.js';
import type { Reader } from './reader.js';
import { ROOT } from './refusals.js';
import { shortCutFor } from './short-cuts.js';
import { Site } from './site.js';
import type { Writer } from './writer.js';

export type Fields = Record<string, unknown>;

/** One variable for all fields: one each would make the stack frames of a wide shape too large to nest. */
const FIELD = js`field`;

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

export function compileWrite(
  keys: readonly string[],
  sample: Fields,
): (value: object, writer: Writer) => void {
  const scope = new Scope();
  scope.declare(js`const ROOM = ${keys.length * MAX_NUMBER_BYTES};`);
  const resume = js`position = output.ensure(output.position, ROOM); view = output.view;`;
  const body = eachField(keys, writeFailure, scope, (key) => {
    return js`${FIELD} = value[${key}];
      ${shortCutFor(sample[key])?.write(FIELD, scope) ?? NOTHING} {
        output.position = position;
        writer.value(${FIELD}, ${scope.constant(new Site(), 'site')});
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
    return js`tag = position < end ? bytes[position] : ${NULL};
      ${shortCutFor(sample[key])?.read(FIELD, scope) ?? NOTHING} {
        input.position = position;
        ${FIELD} = reader.value();
        position = input.position;
      }
      ${defineField(prototype, js`this`, key, FIELD)}`;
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
    const isPlain = js`typeof ${FIELD} === 'number' || typeof ${FIELD} === 'string' || typeof ${FIELD} === 'boolean'`;
    const copy = js`${isPlain} ? ${FIELD} : copier.value(${FIELD}, ${scope.constant(new Site(), 'site')})`;
    return js`${FIELD} = value[${key}]; ${defineField(prototype, js`this`, key, copy)}`;
  });
  return scope.compile(construct(prototype, js`value, copier`, js`copier.objects.add(this); ${body}`, scope));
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
 * A function that runs the statements on a new `this`, which exists before its fields do as they may refer to it.
 * A constructor that shares the class's prototype is twice as fast as `Object.create`.
 */
function construct(prototype: object | null, parameters: Code, statements: Code, scope: Scope): Code {
  scope.declare(js`function Twin(${parameters}) { ${statements} return this; }`);
  if (prototype === null) return js`(${parameters}) => Twin.call(Object.create(null), ${parameters})`;
  scope.declare(js`Twin.prototype = ${scope.constant(prototype, 'prototype')};`);
  return js`(${parameters}) => new Twin(${parameters})`;
}
