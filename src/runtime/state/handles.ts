// What user code holds of its keyed state: views of one slot in the current key's entry.
import type { TypeSerializer } from '../../../serializers/index.js';
import type { ListState, MapState, ValueState } from '../api/state-descriptors.js';
import type { KeyedStore } from './keyed-store.js';
import { identityOf } from './keys.js';
import type { MapEntries } from './layouts.js';

abstract class StateHandle<Held> {
  constructor(
    private readonly store: KeyedStore,
    private readonly slot: number,
  ) {}

  clear(): void {
    this.hold(undefined);
  }

  protected held(): Held | undefined {
    return this.store.requireCurrent().get(this.slot) as Held | undefined;
  }

  protected hold<Value extends Held | undefined>(value: Value): Value {
    return this.store.requireCurrent().set(this.slot, value);
  }
}

export class ValueHandle<T> extends StateHandle<T> implements ValueState<T> {
  value(): T | null {
    return this.held() ?? null;
  }

  update(value: T | null | undefined): void {
    this.hold(value ?? undefined);
  }
}

export class ListHandle<T> extends StateHandle<T[]> implements ListState<T> {
  get(): readonly T[] {
    return this.held() ?? [];
  }

  add(value: T): void {
    const elements = this.held();
    if (elements === undefined) this.hold([value]);
    else elements.push(value);
  }

  addAll(values: Iterable<T>): void {
    for (const value of [...values]) this.add(value);
  }

  update(values: Iterable<T>): void {
    const elements = [...values];
    this.hold(elements.length === 0 ? undefined : elements);
  }
}

export class MapHandle<K, V> extends StateHandle<MapEntries> implements MapState<K, V> {
  constructor(
    store: KeyedStore,
    slot: number,
    private readonly keySerializer: TypeSerializer<unknown>,
  ) {
    super(store, slot);
  }

  get(key: K): V | null {
    const entry = this.held()?.get(identityOf(key));
    return entry === undefined ? null : (entry[1] as V);
  }

  put(key: K, value: V): void {
    const entries = this.held() ?? this.hold<MapEntries>(new Map());
    const identity = identityOf(key);
    const entry = entries.get(identity);
    if (entry !== undefined) entry[1] = value;
    else entries.set(identity, [typeof key === 'object' ? this.keySerializer.copy(key) : key, value]);
  }

  putAll(entries: Iterable<readonly [K, V]>): void {
    for (const [key, value] of entries) this.put(key, value);
  }

  remove(key: K): void {
    const entries = this.held();
    if (entries?.delete(identityOf(key)) && entries.size === 0) this.clear();
  }

  contains(key: K): boolean {
    return this.held()?.has(identityOf(key)) ?? false;
  }

  entries(): [K, V][] {
    return Array.from(this.held()?.values() ?? [], ([key, value]) => [key as K, value as V]);
  }

  keys(): K[] {
    return this.entries().map(([key]) => key);
  }

  values(): V[] {
    return this.entries().map(([, value]) => value);
  }

  isEmpty(): boolean {
    return this.held() === undefined;
  }
}
