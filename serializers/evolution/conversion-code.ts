// Builds the code that turns a stored value into today's. Where a conversion is undefined, the value stays as it is.
import {
  type Code,
  commaList,
  js,
  lazyFunction,
  NOTHING,
  onlyMethod,
  Path,
  type Scope,
} from '../core/index.js';
import {
  admits,
  type Choice,
  coderCache,
  type Container,
  type Conversion,
  Emitter,
  literalOf,
  lower,
  childPartsOf,
  type PojoField,
  rebuild,
  resolve,
  type ResolvedType,
  type Result,
  type SerializerContext,
  type TypeDescriptor,
  typeName,
} from '../model/index.js';
import { checked, convertValue, runMigration } from './conversions.js';

export type Convert = (value: unknown) => unknown;

export const unchanged: Convert = (value) => value;

export const identityConversion: Conversion = (value) => value;

/** Calls a function with the value, and then with each of the constants. */
export function calling<Constants extends unknown[]>(
  target: (value: never, ...constants: Constants) => unknown,
  ...constants: Constants
): Conversion {
  return (value, scope) =>
    js`${scope.constant(target)}(${commaList([value, ...constants.map((each) => literalOf(each, scope))])})`;
}

export function composeConversions(
  first: Conversion | undefined,
  second: Conversion | undefined,
): Conversion | undefined {
  return first && second ? (value, scope) => second(first(value, scope), scope) : (first ?? second);
}

/** A function of the variable `value`. It is compiled on first use, when every type that it refers to is complete. */
export function compileConvert(context: SerializerContext, body: (emit: Emitter) => Result): Convert {
  return lazyFunction<Convert>(() => {
    const emit = new Emitter(context);
    const { code, result } = body(emit);
    return emit.compile(js`function convert(value) { ${code} return ${result}; }`);
  });
}

export function asFunction(context: SerializerContext, conversion: () => Conversion | undefined): Convert {
  return compileConvert(context, (emit) => ({
    code: NOTHING,
    result: conversion()?.(js`value`, emit) ?? js`value`,
  }));
}

/** Declares a variable for the converted value, and gives its errors the path. */
export function convertAt(
  conversion: Conversion | undefined,
  value: Code,
  path: Path,
  emit: Emitter,
): Result {
  if (conversion === undefined) return { code: NOTHING, result: value };
  const result = emit.name('converted');
  return {
    code: js`let ${result}; ${emit.locate(js`${result} = ${conversion(value, emit)};`, path)}`,
    result,
  };
}

/** Rebuilds a container that has been read already, given a conversion for each of the types that it declares. */
export function convertParts(
  type: ResolvedType,
  parts: readonly (Conversion | undefined)[],
  context: SerializerContext,
): Conversion | undefined {
  if (parts.every((part) => part === undefined)) return undefined;
  const convert = compileConvert(context, (emit) => {
    const node = lower(type) as Container;
    // A row's kind comes before the declared parts.
    const declared = childPartsOf(node).slice(-parts.length);
    const result = js`result`;
    const code = rebuild(node, {
      value: js`value`,
      path: new Path(typeName(type)),
      emit,
      target: result,
      part: (part, { value, path }) => convertAt(parts[declared.indexOf(part)], value, path, emit),
    });
    return { code, result };
  });
  return calling(convertValue, convert);
}

/** Passes a value of the earlier type through the type's `migratedFrom`, and checks the result. */
export function migrating(today: ResolvedType, context: SerializerContext): Conversion {
  return calling(
    runMigration,
    today.migration!.migrate,
    onlyMethod(checkerOf(context).coderFor(today), 'copy'),
    typeName(today),
  );
}

export function checking(type: TypeDescriptor, context: SerializerContext): Conversion {
  return calling(checked, onlyMethod(checkerOf(context).coderFor(resolve(type)), 'copy'));
}

const checkers = new WeakMap<SerializerContext, SerializerContext>();

/** The generic serializer checks no field of a POJO, so this context gives those POJOs to the family that does. */
function checkerOf(context: SerializerContext): SerializerContext {
  if (
    context.choose({ kind: 'pojo', name: '', aliases: [], fields: [], transients: [] }).family !== 'generic'
  )
    return context;
  let checker = checkers.get(context);
  if (checker === undefined) {
    const choose = (type: ResolvedType): Choice => {
      const choice = context.choose(type);
      return type.kind === 'pojo' && choice.kind === 'generic' ? { ...choice, family: 'flink' } : choice;
    };
    checker = Object.create(context, { choose: { value: choose } }) as SerializerContext;
    checkers.set(context, Object.assign(checker, { coderFor: coderCache(checker) }));
  }
  return checker;
}

/** An expression for a field that stored data lacks, if the field says what it then holds. */
export function fillerFor(
  field: PojoField,
  context: SerializerContext,
): ((scope: Scope) => Code) | undefined {
  const { default: declared } = field;
  const type = resolve(field.type);
  if (declared) {
    return (scope) =>
      js`${scope.method(context.coderFor(type), 'copy')}(${scope.constant(declared, 'byDefault')}.value, 0)`;
  }
  if (type.kind === 'literal') return (scope) => literalOf(type.value, scope);
  if (admits(type, 'undefined')) return () => js`undefined`;
  return admits(type, 'null') ? () => js`null` : undefined;
}

export const ADDED_FIELD_REMEDY =
  "Give the field a default, as in @field(type, { default: 0 }), the defaults option of Types.POJO, zod's .default(0) or a @default tag. You can also make it nullable, list its old name as an alias, or compute it with migratedFrom.";
