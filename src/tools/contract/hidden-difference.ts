// Deep equality cannot see #private fields or a WeakMap, so it would pass a serializer that loses all of them.
import type { Runtime } from 'node:inspector';
import { isDeepStrictEqual, types } from 'node:util';
import { runInThisContext } from 'node:vm';
import { type Class, classOfInstance, fieldStep, lineage } from '../../../serializers/core/index.js';
import { hiddenStateOf } from '../../../serializers/model/index.js';

/** The names of methods that are assumed to have no side effects. */
const QUERY = /^(?:(?:get|is|has|to)[A-Z]|valueOf$)/;
/** A getter may give a new instance each time, with getters of its own. */
const MOST_NESTED_QUERIES = 2;

type Getter = (instance: object) => unknown;
type Pair = [actual: unknown, expected: unknown, path: string, queries: number];

/**
 * Says how the hidden state within two values differs, if it does. Call it before any other comparison, as the
 * getters that it runs on both may fill caches.
 */
export function hiddenDifference(actualRoot: unknown, expectedRoot: unknown): string | undefined {
  const seen = new Set<object>();
  const pending: [...Pair, isHidden: boolean][] = [[actualRoot, expectedRoot, 'value', 0, false]];
  for (const [actual, expected, path, queries, isHidden] of pending) {
    if (actual === expected || (typeof actual === 'function' && typeof expected === 'function')) continue;
    if (!isObject(actual) || !isObject(expected)) {
      if (isHidden && !Object.is(actual, expected)) return `${path} differs`;
      continue;
    }
    if (seen.has(expected)) continue;
    seen.add(expected);
    const target = classOfInstance(expected);
    const hidden = target && hiddenStateOf(target, lineage(target).find(isGlobal));
    if (hidden && target === classOfInstance(actual) && queries < MOST_NESTED_QUERIES) {
      const pairs = hiddenPairs(actual, expected, target, path, queries);
      if (pairs.length === 0) return `${path} has ${hidden}, which no getter shows. Pass equals`;
      for (const pair of pairs) pending.push([...pair, true]);
    }
    const [actuals, expecteds] = [childrenOf(actual), childrenOf(expected)];
    if (isHidden && !hidden && !haveSameShape(actual, expected)) return `${path} differs`;
    for (const [step, part] of expecteds)
      pending.push([actuals.get(step), part, path + step, queries, isHidden]);
  }
  return undefined;
}

function hiddenPairs(actual: object, expected: object, target: Class, path: string, queries: number): Pair[] {
  const answers = gettersOf(target).flatMap(([step, getter]): Pair[] => {
    const [wanted, got, again] = [expected, actual, expected].map((instance) => callGetter(getter, instance));
    // An answer that depends on the clock says nothing.
    return isDeepStrictEqual(wanted, again) ? [[got, wanted, path + step, queries + 1]] : [];
  });
  const [actuals, expecteds] = [actual, expected].map(privateFieldsOf);
  const fields = expecteds.map(([name, field], index): Pair => [
    actuals.at(index)?.[1],
    field,
    `${path}.${name}`,
    queries,
  ]);
  return [...fields, ...answers];
}

/** Only the inspector sees them. Its session is in this thread, opens no port, and answers at once. */
function privateFieldsOf(instance: object): [name: string, value: unknown][] {
  const session = new (process.getBuiltinModule('node:inspector').Session)();
  const ask = <Reply>(method: string, parameters: object): Reply => {
    let reply: unknown;
    session.post(`Runtime.${method}`, parameters, (error, result) => (reply = error ?? result));
    if (types.isNativeError(reply)) throw reply;
    return reply as Reply;
  };
  const global = runInThisContext('globalThis') as { __dreyInspected?: unknown };
  global.__dreyInspected = instance;
  session.connect();
  try {
    const { objectId } = ask<Runtime.EvaluateReturnType>('evaluate', {
      expression: '__dreyInspected',
    }).result;
    type Members = { privateProperties?: Runtime.InternalPropertyDescriptor[] };
    const { privateProperties = [] } = ask<Members>('getProperties', { objectId, ownProperties: true });
    const fields = privateProperties.filter(({ value }) => value !== undefined);
    const functionDeclaration = 'function (...values) { __dreyInspected = values; }';
    ask('callFunctionOn', { objectId, functionDeclaration, arguments: fields.map(({ value }) => value) });
    return fields.map(({ name }, index) => [name, (global.__dreyInspected as unknown[])[index]]);
  } finally {
    session.disconnect();
    delete global.__dreyInspected;
  }
}

function gettersOf(target: Class): [step: string, getter: Getter][] {
  const prototypes = lineage(target).flatMap((each) => (isGlobal(each) ? [] : (each.prototype as object)));
  return prototypes
    .flatMap((prototype) => Object.entries(Object.getOwnPropertyDescriptors(prototype)))
    .flatMap(([name, property]: [string, { get?: unknown; value?: unknown }]): [string, Getter][] => {
      const { get, value } = property;
      if (get) return [[fieldStep(name), (instance): unknown => Reflect.get(instance, name)]];
      const isQuery = QUERY.test(name) && typeof value === 'function' && value.length === 0;
      return isQuery ? [[`.${name}()`, (instance): unknown => value.call(instance)]] : [];
    });
}

function callGetter(getter: Getter, instance: object): unknown {
  try {
    const answer = getter(instance);
    return types.isPromise(answer) ? void answer.catch(() => {}) : answer;
  } catch (error) {
    return String(error);
  }
}

function childrenOf(value: object): Map<string, unknown> {
  if (ArrayBuffer.isView(value)) return new Map();
  const items: unknown[] = types.isMap(value) || types.isSet(value) ? [...value] : [];
  return new Map([
    ...items.map((item, index) => [`<${index}>`, item] as const),
    ...Object.entries(value).map(
      ([key, part]) => [Array.isArray(value) ? `[${key}]` : fieldStep(key), part] as const,
    ),
  ]);
}

/** For objects that lie within hidden state, where no later comparison reaches. */
function haveSameShape(actual: object, expected: object): boolean {
  const { size } = childrenOf(expected);
  if (size === 0) return isDeepStrictEqual(actual, expected);
  return (
    childrenOf(actual).size === size && Object.getPrototypeOf(actual) === Object.getPrototypeOf(expected)
  );
}

/** Node's deep equality knows the contents of these. */
function isGlobal(target: Class): boolean {
  return Reflect.get(globalThis, target.name) === target;
}

function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}
