import type { Class } from '../../../serializers/core/index.js';
import type { Duration } from '../../config/index.js';
import { type TypeInformation, Types } from '../../types/index.js';
import { checkText, checkType } from './arguments.js';
import { StateTtlConfig } from './state-ttl-config.js';

/** One value for each key. */
export interface ValueState<T> {
  /** The current key's value; null if it has none. */
  value(): T | null;
  /** Sets it. Null and undefined clear it. */
  update(value: T | null | undefined): void;
  /** Removes it. */
  clear(): void;
}

/** A list for each key. */
export interface ListState<T> {
  /** The current key's elements; empty if it has none. */
  get(): readonly T[];
  /** Appends an element. */
  add(value: T): void;
  /** Appends elements. */
  addAll(values: Iterable<T>): void;
  /** Replaces all elements. */
  update(values: Iterable<T>): void;
  /** Removes all elements. */
  clear(): void;
}

/** A map for each key. Its keys compare by value, as a stream's keys do. */
export interface MapState<K, V> {
  /** The value under the key; null if there is none. */
  get(key: K): V | null;
  /** Sets an entry. */
  put(key: K, value: V): void;
  /** Sets several entries. */
  putAll(entries: Iterable<readonly [K, V]>): void;
  /** Removes an entry. */
  remove(key: K): void;
  /** Whether there is an entry under the key. */
  contains(key: K): boolean;
  /** The entries, in the order they were added. */
  entries(): Iterable<[K, V]>;
  /** The keys. */
  keys(): Iterable<K>;
  /** The values. */
  values(): Iterable<V>;
  /** Whether there are no entries. */
  isEmpty(): boolean;
  /** Removes all entries. */
  clear(): void;
}

/**
 * The base class of the descriptors of keyed state.
 *
 * @example
 * ```ts
 * const session = new ValueStateDescriptor('session', Types.STRING).enableTimeToLive('30 min');
 * ```
 * @see docs/state.md#time-to-live
 */
export abstract class StateDescriptor {
  /** @internal */
  ttlConfig?: StateTtlConfig;

  /** @internal */
  constructor(
    /** Matches the state with stored state. */
    readonly name: string,
  ) {}

  /**
   * Makes each value expire this long after it was written, or as the config says. Call it before you declare the
   * state.
   */
  enableTimeToLive(timeToLive: Duration | StateTtlConfig): this {
    this.ttlConfig =
      timeToLive instanceof StateTtlConfig ? timeToLive : StateTtlConfig.newBuilder(timeToLive).build();
    return this;
  }
}

/**
 * Names and describes a `ValueState`.
 *
 * @example
 * ```ts
 * const visits = new ValueStateDescriptor('visits', Types.INT).enableTimeToLive('1 h');
 * ```
 * @see docs/state.md#keyed-state-and-timers
 */
export class ValueStateDescriptor<T> extends StateDescriptor {
  /** The value's type. */
  readonly type: TypeInformation<T>;

  /** Without a type, the value is generic. */
  constructor(name: string, type: TypeInformation<T> | Class<T> = Types.GENERIC()) {
    super(checkText('ValueStateDescriptor', name));
    this.type = checkType('ValueStateDescriptor', type);
  }
}

/**
 * Names and describes a `ListState`.
 *
 * @example
 * ```ts
 * declare const context: RuntimeContext;
 * const pages = context.getListState(new ListStateDescriptor('pages', Types.STRING));
 * ```
 * @see docs/state.md#keyed-state-and-timers
 */
export class ListStateDescriptor<T> extends StateDescriptor {
  /** The elements' type. */
  readonly elementType: TypeInformation<T>;

  /** Without a type, the elements are generic. */
  constructor(name: string, elementType: TypeInformation<T> | Class<T> = Types.GENERIC()) {
    super(checkText('ListStateDescriptor', name));
    this.elementType = checkType('ListStateDescriptor', elementType);
  }
}

/**
 * Names and describes a `MapState`.
 *
 * @example
 * ```ts
 * declare const context: RuntimeContext;
 * const visitsByPage = context.getMapState(new MapStateDescriptor('visits', Types.STRING, Types.INT));
 * ```
 * @see docs/state.md#keyed-state-and-timers
 */
export class MapStateDescriptor<K, V> extends StateDescriptor {
  /** The keys' type. */
  readonly keyType: TypeInformation<K>;
  /** The values' type. */
  readonly valueType: TypeInformation<V>;

  /** Without types, keys and values are generic. */
  constructor(
    name: string,
    keyType: TypeInformation<K> | Class<K> = Types.GENERIC(),
    valueType: TypeInformation<V> | Class<V> = Types.GENERIC(),
  ) {
    super(checkText('MapStateDescriptor', name));
    this.keyType = checkType('MapStateDescriptor', keyType);
    this.valueType = checkType('MapStateDescriptor', valueType);
  }
}
