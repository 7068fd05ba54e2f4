// Taking a described object apart and building one, whichever format carries its fields.
import {
  anyOf,
  type Code,
  commaList,
  type Expectation,
  isProtoDisabled,
  join,
  js,
  localPrototypeOf,
  NOTHING,
  type Path,
  type Scope,
} from '../../core/index.js';
import { type PojoField, type PojoType, resolve, type TypeDescriptor } from '../descriptor.js';
import type { Emitter } from '../emitters/emitter.js';
import { addRest, fieldNamesOf, LARGEST_DENSE_INDEX, LARGEST_INDEX, restOf } from './rest.js';
import { type DescribedKeys, refuseUndescribedKeys } from '../runtime/checks.js';

export function prototypeOf(type: PojoType): object {
  return (type.class ?? Object).prototype as object;
}

export function recordExpectation(type: PojoType): Expectation {
  return type.class
    ? {
        expected: `an instance of ${type.name}`,
        remedy: `Create it with new ${type.name}(), or describe plain objects with Types.POJO('${type.name}', fields).`,
      }
    : {
        expected: 'a plain object',
        remedy: 'Pass { ...value }, or describe its class with Types.POJO(Class, fields).',
      };
}

export interface RecordUse {
  /** Given a variable for each field, in declaration order, and then one for the rest of an open object. */
  readonly fields: (variables: readonly Code[]) => Code;
  /** For an object with another prototype. By default it is refused. */
  readonly otherClass?: Code;
}

/** Checks that the value is an object of exactly this type with no undescribed field, and uses its fields. */
export function openRecord(type: PojoType, value: Code, path: Path, emit: Emitter, use: RecordUse): Code {
  const variables = type.fields.map((field) => emit.name(field.name));
  const refuse = emit.refuse(value, recordExpectation(type), path);
  const rest = type.rest ? [emit.name('rest')] : [];
  const masked = type.fields.map((field, index) => {
    const mask = type.class && emit.masks?.ofField(type.class, field);
    if (!mask) return { code: NOTHING, result: variables[index] };
    const result = emit.name(field.name);
    const apply = js`${result} = ${emit.constant(mask, 'mask')}(${variables[index]}, ${value});`;
    return { code: js`let ${result}; ${emit.locate(apply, path.field(field.name))}`, result };
  });
  return js`if (${value} === null || ${value} === undefined) ${refuse}
    ${type.fields.map((field, index) => js`const ${variables[index]} = ${ownField(type, value, field.name)};`)}
    if (${isDescribedBy(value, prototypeOf(type), emit)}) {
      ${checkKeys(type, value, path, emit)}
      ${rest.map((variable) => js`const ${variable} = ${otherProperties(type, value, emit)};`)}
      ${masked.map(({ code }) => code)}
      ${use.fields([...masked.map(({ result }) => result), ...rest])}
    } else {
      ${use.otherClass ?? refuse}
    }`;
}

/** For a value that is neither null nor undefined. V8 folds `__proto__` even where it has seen several shapes. */
export function hasPrototype(value: Code, prototype: object, scope: Scope): Code {
  const expected = scope.constant(prototype, 'prototype');
  const exact = js`${scope.constant(localPrototypeOf)}(${value}) === ${expected}`;
  // The host that runs a compiled codec may not be the one that compiled it.
  const mayReadProto = scope.name('mayReadProto');
  scope.declare(js`const ${mayReadProto} = !${scope.constant(isProtoDisabled)}();`);
  return js`((${mayReadProto} && ${value}.__proto__ === ${expected}) || ${exact})`;
}

/** An object without a prototype, such as a row of `node:sqlite`, counts as a plain object. */
function isDescribedBy(value: Code, prototype: object, scope: Scope): Code {
  const exact = hasPrototype(value, prototype, scope);
  return prototype === Object.prototype ? js`(${exact} || Object.getPrototypeOf(${value}) === null)` : exact;
}

/** A type that was rebuilt from a snapshot keeps its rest as an object, as its migration looks up keys there. */
export function isRestFlat(type: PojoType): boolean {
  return type.rest?.kind === 'map' && type.build === undefined && type.wireName === undefined;
}

/** Comparing a key with so many names is quicker than looking it up in a Set. */
const MOST_COMPARED_NAMES = 16;

/** An expression for the rest of an open object. */
export function otherProperties(type: PojoType, value: Code, scope: Scope): Code {
  const names = fieldNamesOf(type);
  if (!isRestFlat(type))
    return js`${scope.constant(restOf)}(${value}, ${scope.constant(names, 'fieldNames')})`;
  const isField =
    names.size > MOST_COMPARED_NAMES
      ? js`${scope.constant(names, 'fieldNames')}.has(key)`
      : anyOf([...names].map((name) => js`key === ${name}`));
  const collect = scope.name('otherProperties');
  scope.declare(js`function ${collect}(object) {
      const entries = [];
      for (const key in object) {
        if (!${isField} && Object.prototype.hasOwnProperty.call(object, key)) entries.push(key, object[key]);
      }
      return entries;
    }`);
  return js`${collect}(${value})`;
}

/** As `isDescribedBy`, for any value. */
export function isObjectOf(value: Code, prototype: object, scope: Scope): Code {
  return js`(${value} !== null && ${value} !== undefined && ${isDescribedBy(value, prototype, scope)})`;
}

export function ownField(type: PojoType, value: Code, name: string): Code {
  return name in prototypeOf(type)
    ? js`(Object.hasOwn(${value}, ${name}) ? ${value}[${name}] : undefined)`
    : js`${value}[${name}]`;
}

/**
 * Counting the keys is nearly free, and it is enough, because a missing required field fails its own check. Symbol keys
 * and non-enumerable fields are slow to list. They come from constructors, so only the first record is checked for
 * them.
 */
function checkKeys(type: PojoType, value: Code, path: Path, emit: Emitter): Code {
  const mayBeMissing = type.fields.filter((field) => mayAcceptUndefined(field.type));
  const optional = [...mayBeMissing.map((field) => field.name), ...type.transients];
  const present = optional.map((name) =>
    name in prototypeOf(type) ? js`Object.hasOwn(${value}, ${name})` : js`(${name} in ${value})`,
  );
  const required = type.fields.length + type.transients.length - optional.length;
  const [count, isFirst] = [emit.name('keyCount'), emit.name('isFirst')];
  emit.declare(js`var ${isFirst} = true;`);
  const described: DescribedKeys = {
    name: type.name,
    keys: [...fieldNamesOf(type)],
    isOpen: !!type.rest,
    ...(type.isClosedByDefault && { isClosedByDefault: true }),
  };
  const hasOtherCount = js`${count} !== ${join([js`${required}`, ...present], js` + `)} ||`;
  return js`${type.rest ? NOTHING : countKeys(type, value, count)}
    if (${type.rest ? NOTHING : hasOtherCount} ${isFirst} === true) {
      ${emit.constant(refuseUndescribedKeys)}(${emit.constant(described, 'described')}, ${value}, ${path.arguments});
      ${isFirst} = false;
    }`;
}

/** A loop allocates nothing, but it also counts inherited keys, such as the methods of an ES5 class. */
function countKeys(type: PojoType, value: Code, count: Code): Code {
  const isLooped = Object.keys(prototypeOf(type)).length === 0;
  return isLooped
    ? js`let ${count} = 0; for (const key in ${value}) ${count}++;`
    : js`const ${count} = Object.keys(${value}).length;`;
}

export function mayAcceptUndefined(descriptor: TypeDescriptor): boolean {
  const type = resolve(descriptor);
  if (type.kind === 'nullable') return type.absent === 'undefined' || mayAcceptUndefined(type.inner);
  if (type.kind === 'union') return type.members.some(mayAcceptUndefined);
  return type.kind === 'generic' || type.kind === 'custom' || (type.kind === 'mapped' && !type.class);
}

/** Whether a plain object leaves the field out when it is undefined. */
export function isOptional({ type: descriptor }: Pick<PojoField, 'type'>): boolean {
  const type = resolve(descriptor);
  if (type.kind === 'nullable') return type.absent === 'undefined' || isOptional({ type: type.inner });
  return type.kind === 'union' && type.members.some((member) => isOptional({ type: member }));
}

/** Declares `target` as a new object with these field values, in declaration order, and then its rest. No constructor runs. */
export function buildRecord(type: PojoType, values: readonly Code[], target: Code, scope: Scope): Code {
  if (type.class) return js`const ${target} = new ${fastConstructor(type, scope)}(${commaList(values)});`;
  // A plain object has no key for an optional field that is undefined, so the literal ends before the first.
  const firstOptional = type.fields.findIndex(isOptional);
  const inLiteral = firstOptional === -1 ? type.fields.length : firstOptional;
  const properties = type.fields
    .slice(0, inLiteral)
    .map(({ name }, index) => js`${name === '__proto__' ? js`[${name}]` : name}: ${values[index]}`);
  const others = type.fields.slice(inLiteral).map((field, index) => {
    const value = values[inLiteral + index];
    return js`${isOptional(field) ? js`if (${value} !== undefined)` : NOTHING} ${defineField(prototypeOf(type), target, field.name, value)}`;
  });
  const rest = type.rest
    ? js`if (${values[type.fields.length]}.length !== 0 || !Array.isArray(${values[type.fields.length]})) ${scope.constant(addRest)}(${target}, ${values[type.fields.length]}, ${scope.constant(fieldNamesOf(type), 'fieldNames')});`
    : NOTHING;
  return js`const ${target} = { ${commaList(properties)} }; ${others} ${rest}`;
}

/** A constructor that shares the class's prototype; it is twice as fast as `Object.create`. */
function fastConstructor(type: PojoType, scope: Scope): Code {
  const twin = scope.name(type.name);
  const parameters = type.fields.map((field) => scope.name(field.name));
  scope.declare(js`function ${twin}(${commaList(parameters)}) {
      ${type.fields.map((field, index) => defineField(prototypeOf(type), js`this`, field.name, parameters[index]))}
    }
    ${twin}.prototype = ${scope.constant(prototypeOf(type), 'prototype')};`);
  return twin;
}

/** Assignment would run an inherited setter, such as that of `__proto__`. */
export function defineField(prototype: object | null, target: Code, name: string, value: Code): Code {
  // As in `addProperty`, a huge index first makes V8 keep numeric keys in a dictionary.
  if (Number(name) > LARGEST_DENSE_INDEX && Number(name) < LARGEST_INDEX)
    return js`{ if (!(${LARGEST_INDEX} in ${target})) { ${target}[${LARGEST_INDEX}] = 0; delete ${target}[${LARGEST_INDEX}]; } ${target}[${name}] = ${value}; }`;
  if (prototype === null || !(name in prototype)) return js`${target}[${name}] = ${value};`;
  return js`Object.defineProperty(${target}, ${name}, { value: ${value}, writable: true, enumerable: true, configurable: true });`;
}
