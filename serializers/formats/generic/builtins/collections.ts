// The contents are taken with the built-in methods, which a subclass may have overridden.
import { describeValue, HEAP_BYTES, readFailure, writeFailure } from '../../../core/index.js';
import { readCount } from '../primitives.js';
import { ROOT } from '../properties.js';
import { addedKeys, type Builtin, withoutProxy } from './builtin.js';

const { entries } = Map.prototype;
const { values } = Set.prototype;
const sizeOfMap = Object.getOwnPropertyDescriptor(Map.prototype, 'size')!.get!;
const sizeOfSet = Object.getOwnPropertyDescriptor(Set.prototype, 'size')!.get!;

const realMap = withoutProxy(sizeOfMap, (map: Map<unknown, unknown>) => new Map(map));
const realSet = withoutProxy(sizeOfSet, (set: Set<unknown>) => new Set(set));

const KEY_STEP = '<key>';

function entryStep(isAtKey: boolean, key: unknown): string {
  return isAtKey ? KEY_STEP : `[${describeValue(key)}]`;
}

export const MAP: Builtin<Map<unknown, unknown>> = {
  class: Map,
  heapBytes: HEAP_BYTES.table,
  extraKeys: addedKeys,

  write(given, writer, location) {
    const map = realMap(given);
    writer.output.writeVarUint(sizeOfMap.call(map));
    for (const entry of entries.call(map)) {
      let isAtKey = true;
      try {
        writer.value(entry[0], location.mapKey());
        isAtKey = false;
        writer.value(entry[1], location.element(0));
      } catch (error) {
        throw writeFailure(error, ROOT, entryStep(isAtKey, entry[0]));
      }
    }
  },

  read(reader) {
    const map = reader.objects.add(new Map<unknown, unknown>());
    const size = readCount(reader.input, 2);
    reader.input.reserveHeap(size * HEAP_BYTES.entry);
    for (let left = size; left > 0; left--) {
      let isAtKey = true;
      let key: unknown;
      try {
        key = reader.valueThroughCache(reader.mapKeys);
        isAtKey = false;
        map.set(key, reader.value());
      } catch (error) {
        throw readFailure(error, ROOT, entryStep(isAtKey, key));
      }
    }
    return map;
  },

  copy(map, copier, location) {
    const copy = copier.objects.add(new Map<unknown, unknown>());
    for (const entry of entries.call(realMap(map))) {
      let isAtKey = true;
      try {
        const key = copier.value(entry[0], location.mapKey());
        isAtKey = false;
        copy.set(key, copier.value(entry[1], location.element(0)));
      } catch (error) {
        throw writeFailure(error, ROOT, entryStep(isAtKey, entry[0]));
      }
    }
    return copy;
  },
};

export const SET: Builtin<Set<unknown>> = {
  class: Set,
  heapBytes: HEAP_BYTES.table,
  extraKeys: addedKeys,

  write(given, writer, location) {
    const set = realSet(given);
    writer.output.writeVarUint(sizeOfSet.call(set));
    let index = 0;
    try {
      for (const element of values.call(set)) {
        writer.value(element, location.element(index));
        index++;
      }
    } catch (error) {
      throw writeFailure(error, ROOT, `[${index}]`);
    }
  },

  read(reader) {
    const set = reader.objects.add(new Set<unknown>());
    const size = readCount(reader.input, 1);
    reader.input.reserveHeap(size * HEAP_BYTES.entry);
    try {
      for (let index = 0; index < size; index++) set.add(reader.value());
    } catch (error) {
      throw readFailure(error, ROOT, `[${set.size}]`);
    }
    return set;
  },

  copy(set, copier, location) {
    const copy = copier.objects.add(new Set<unknown>());
    try {
      for (const element of values.call(realSet(set)))
        copy.add(copier.value(element, location.element(copy.size)));
    } catch (error) {
      throw writeFailure(error, ROOT, `[${copy.size}]`);
    }
    return copy;
  },
};
