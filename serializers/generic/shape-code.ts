// The code of one shape. Its bytes and results are those of the loops that it replaces.
import { type Code, js } from '../codegen/code.js';
import { Scope } from '../codegen/scope.js';
import { fieldStep } from '../descriptor.js';
import { readFailure, writeFailure } from '../errors.js';
import { defineField } from '../values/record.js';
import type { Copier } from './copier.js';
import { writeNumber, writeText } from './primitives.js';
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

/** `for…in` is quick but passes over hidden properties, which the count of all names shows. */
export function compileMatch(prototype: object | null, keys: readonly string[]): (value: object) => boolean {
  const scope = new Scope();
  return scope.compile(js`function matches(value) {
    if (Object.getPrototypeOf(value) !== ${scope.constant(prototype, 'prototype')}) return false;
    let count = 0;
    for (const key in value) if (count === ${keys.length} || key !== ${scope.constant(keys, 'keys')}[count++]) return false;
    return count === ${keys.length} && Object.getOwnPropertyNames(value).length === count;
  }`);
}

/** The sample says which fields are likely to hold a number or a string. */
export function compileWrite(
  keys: readonly string[],
  sample: Fields,
): (value: object, writer: Writer) => void {
  const scope = new Scope();
  const body = eachField(keys, writeFailure, scope, (key) => {
    const field = scope.name(key);
    const type = typeof sample[key];
    const likely = type === 'number' ? writeNumber : type === 'string' ? writeText : undefined;
    return js`const ${field} = value[${key}];
      ${likely ? js`if (typeof ${field} === ${type}) ${scope.constant(likely)}(output, ${field}); else` : js``}
      writer.byItself(${field}, ${scope.constant(new Site(), 'site')});`;
  });
  return scope.compile(js`function write(value, writer) { const { output } = writer; ${body} }`);
}

export function compileRead(
  prototype: object | null,
  keys: readonly string[],
  sample: Fields,
): (reader: Reader) => object {
  const scope = new Scope();
  const body = eachField(keys, readFailure, scope, (key) => {
    const type = typeof sample[key];
    const method = type === 'number' ? js`likelyNumber` : type === 'string' ? js`likelyText` : js`value`;
    return defineField(prototype, js`this`, key, js`reader.${method}()`);
  });
  return scope.compile(construct(prototype, js`reader`, js`reader.objects.add(this); ${body}`, scope));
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
