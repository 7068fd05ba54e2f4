// How the values that generated code uses came to be, so that `drey compile` can write each of them to a file.
//
// A constant of a `Scope` must be one of these, or a codec that needs it cannot be compiled:
// - plain data: a primitive, or an array, plain object, Map, Set, RegExp, Date or typed array of constants;
// - a built-in class or its prototype;
// - an export of `serializers/compiled`, or a member of one;
// - what `Scope.compile`, `madeBy`, `constructed`, `deferred`, `compiledAs` or `lazyCoder` returned;
// - a class, function or serializer of the user's.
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
  | { readonly kind: 'deferred' }
  | { readonly kind: 'method'; readonly coder: object; readonly key: string }
  | { readonly kind: 'substituted'; readonly substitute: () => unknown };

const origins = new WeakMap<object, Origin>();

export function originOf(value: object): Origin | undefined {
  return origins.get(value);
}

/** Records how a value was made. If a factory returns one of its parameters, that value keeps its existing origin. */
export function withOrigin<Value>(value: Value, origin: Origin): Value {
  if (Object(value) === value && !inputsOf(origin).includes(value)) origins.set(value as object, origin);
  return value;
}

function inputsOf(origin: Origin): readonly unknown[] {
  if (origin.kind === 'generated') return origin.bindings.map(({ value }) => value);
  return 'parameters' in origin ? origin.parameters : [];
}

/** Calls a function of the runtime. A compiled module makes the same call, so the result may be a closure. */
export function madeBy<Parameters extends unknown[], Value>(
  factory: (...parameters: Parameters) => Value,
  ...parameters: Parameters
): Value {
  return withOrigin(factory(...parameters), { kind: 'call', callee: factory, parameters });
}

/** Like `madeBy`, but constructs a class of the runtime. */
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

/** For a value that cannot be written to a file: a compiled module holds the constant that `substitute` gives. */
export function compiledAs<Value extends object>(value: Value, substitute: () => Value): Value {
  return withOrigin(value, { kind: 'substituted', substitute });
}
