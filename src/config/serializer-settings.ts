import type { Class, TypeSerializer } from '../../serializers/core/index.js';
import type { ClassNameOptions, Described } from '../../serializers/model/index.js';
import { unexpectedValue } from './value-types.js';

/** A serializer, or its class if the constructor takes no arguments. */
export type SerializerSource<T = unknown> = TypeSerializer<T> | (new () => TypeSerializer<T>);

/** A type that describes the instances of a class, such as `Types.POJO(User, fields)`. */
export interface RegisteredDescription {
  /** @internal */
  readonly descriptor: Described['descriptor'];
  /** Makes the type's serializer. */
  createSerializer(): TypeSerializer<unknown>;
}

/** What the choice of a serializer depends on. */
export interface SerializerSettings {
  readonly forceKryo: boolean;
  readonly forceAvro: boolean;
  readonly genericTypes: boolean;
  readonly autoTypeRegistration: boolean;
  /** In registration order. */
  readonly kryoTypes: readonly Class[];
  /** In registration order. */
  readonly pojoTypes: readonly Class[];
  /** Every class that a job's functions and values reach. */
  readonly knownClasses: readonly Class[];
  /** What registrations have said of names. */
  readonly classNames: ReadonlyMap<Class, ClassNameOptions>;
  /** The descriptions that were registered in place of their classes. */
  readonly descriptions: ReadonlyMap<Class, RegisteredDescription>;
  readonly typeSerializers: ReadonlyMap<Class, SerializerSource>;
  readonly defaultSerializers: ReadonlyMap<Class, SerializerSource>;
}

export function checkNames(method: string, names: ClassNameOptions): ClassNameOptions {
  const { name, formerNames = [], ...others } = Object(names) as ClassNameOptions;
  const isName = (each: unknown): boolean => typeof each === 'string' && each !== '';
  const areNames =
    (name === undefined || isName(name)) && Array.isArray(formerNames) && formerNames.every(isName);
  if (typeof names === 'object' && areNames && Object.keys(others).length === 0) return names;
  throw unexpectedValue(method, "options such as { name: 'Order', formerNames: ['Purchase'] }", names);
}

export function checkSerializer<T>(method: string, source: SerializerSource<T>): SerializerSource {
  const instance = typeof source === 'function' ? source.prototype : source;
  if (typeof instance?.serialize !== 'function' || typeof instance.deserialize !== 'function') {
    throw unexpectedValue(
      method,
      'a TypeSerializer, or its class, with serialize and deserialize methods',
      source,
    );
  }
  return source;
}
