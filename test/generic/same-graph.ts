import assert from 'node:assert/strict';
import { types } from 'node:util';

export function everyWay(serializer, value) {
  return [
    serializer.decode(serializer.encode(value)),
    ...serializer.decodeAll(serializer.encodeAll([value, value])),
    serializer.copy(value),
  ];
}

function contentsOf(value) {
  if (types.isMap(value)) return [...Map.prototype.entries.call(value)].flat();
  if (types.isSet(value)) return [...Set.prototype.values.call(value)];
  if (types.isDate(value) || types.isBoxedPrimitive(value)) return [value.valueOf()];
  if (types.isArrayBuffer(value)) return [...new Uint8Array(value)];
  if (types.isDataView(value)) return [...new Uint8Array(value.buffer, value.byteOffset, value.byteLength)];
  if (types.isRegExp(value) || value instanceof URL || value instanceof URLSearchParams)
    return [String(value)];
  return [Array.isArray(value), types.isNativeError(value)];
}

/** Stricter than deepEqual: key order, hidden properties and which objects are the same one all count. */
export function assertSameGraph(actualRoot, expectedRoot) {
  const counterparts = new Map();
  const taken = new Set();
  const pending = [[actualRoot, expectedRoot, 'value']];
  for (const [actual, expected, path] of pending) {
    if (typeof expected !== 'object' || expected === null) {
      assert.equal(actual, expected, path);
    } else if (counterparts.has(expected)) {
      assert.ok(counterparts.get(expected) === actual, `${path} is no longer shared`);
    } else {
      assert.ok(!taken.has(actual), `${path} has become shared`);
      assert.ok(actual !== expected || Object.isFrozen(actual), `${path} is the original`);
      counterparts.set(expected, actual);
      taken.add(actual);
      assert.ok(
        Object.getPrototypeOf(actual) === Object.getPrototypeOf(expected),
        `${path} has another class`,
      );
      assert.deepEqual(Object.keys(actual), Object.keys(expected), path);
      const names = Object.getOwnPropertyNames(expected);
      assert.deepEqual(Object.getOwnPropertyNames(actual), names, path);
      for (const name of names) pending.push([actual[name], expected[name], `${path}.${name}`]);
      const [got, wanted] = [contentsOf(actual), contentsOf(expected)];
      assert.equal(got.length, wanted.length, path);
      wanted.forEach((item, index) => pending.push([got[index], item, `${path}<${index}>`]));
    }
  }
}
