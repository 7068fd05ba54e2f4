// How the values that generated code uses came to be, so that `drey compile` can write each of them to a file.
//
// A constant of a `Scope` must be one of these, or a codec that needs it cannot be compiled:
// - plain data: a primitive, or an array, plain object, Map, Set, RegExp, Date or typed array of constants;
// - a built-in class or its prototype;
// - an export of a folder's `runtime.ts`;
// - what `Scope.compile`, `madeBy`, `constructed`, `deferred` or `lazyCoder` returned;
// - a class, function or serializer of the user's, a descriptor, or a `SerializerContext`.
// Any other closure or instance is none of these.
import { once } from '../once.js';
import type { Code } from './code.js';

/** A constant of a generated unit. */
export interface Binding {
  readonly name: Code;
  readonly value: unknown;
  /** The only methods that the unit calls on it. Undefined if it uses the whole value. */
  methods: Set<string> | undefined;
}

export type Origin =
  /** `body` is the statements of a function that returns the value. */
  | { readonly kind: 'generated'; readonly bindings: readonly Binding[]; readonly body: Code }
  | { readonly kind: 'call' | 'new'; readonly callee: object; readonly parameters: readonly unknown[] }
  | { readonly kind: 'deferred' };

const origins = new WeakMap<object, Origin>();

export function originOf(value: object): Origin | undefined {
  return origins.get(value);
}

/** A value that already has an origin keeps it: a factory may return one of its parameters. */
export function withOrigin<Value>(value: Value, origin: Origin): Value {
  const isNew = origin.kind === 'deferred' || !inputsOf(origin).includes(value);
  if (isNew && Object(value) === value && !origins.has(value as object)) origins.set(value as object, origin);
  return value;
}

function inputsOf(origin: Exclude<Origin, { kind: 'deferred' }>): readonly unknown[] {
  return origin.kind === 'generated' ? origin.bindings.map(({ value }) => value) : origin.parameters;
}

/** Calls a function of the runtime. A compiled module makes the same call, so the result may be a closure. */
export function madeBy<Parameters extends unknown[], Value>(
  factory: (...parameters: Parameters) => Value,
  ...parameters: Parameters
): Value {
  return withOrigin(factory(...parameters), { kind: 'call', callee: factory, parameters });
}

/** As `madeBy`, for a class of the runtime. */
export function constructed<Parameters extends unknown[], Value>(
  target: new (...parameters: Parameters) => Value,
  ...parameters: Parameters
): Value {
  return withOrigin(new target(...parameters), { kind: 'new', callee: target, parameters });
}

/** As `once`, for a constant that is generated on first use. `drey compile` asks for it, and writes the result. */
export function deferred<Value>(build: () => Value): () => Value {
  return withOrigin(once(build), { kind: 'deferred' });
}
