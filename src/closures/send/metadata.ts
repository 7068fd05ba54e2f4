import { addDescriptions, allDescriptionsOf } from '../../types/index.js';
import { type Callable, isObject, ownValue } from '../values.js';
import { part, type PartValue, recipe, referenceStandIn, StandIn } from './description.js';
import { referenceTo } from './export-index.js';
import { commonJsModules, type UserScript } from './scripts.js';

interface ReflectMetadata {
  getOwnMetadataKeys(target: object, property?: string | symbol): unknown[];
  getOwnMetadata(key: unknown, target: object, property?: string | symbol): unknown;
}

/** The metadata that libraries keep about a class, as calls that register the same metadata on a worker. */
export function metadataOf(target: Callable, fieldNames: readonly string[], script: UserScript): PartValue[] {
  const calls = [...reflectMetadataOf(target, fieldNames, script), ...classTransformerMetadataOf(target)];
  return [...calls.map((call) => part('companion', call, 'its decorators')), ...descriptionsOf(target)];
}

/** What `Types.POJO` has said of the class, which holds for its instances inside generic values. */
function descriptionsOf(target: object): PartValue[] {
  const descriptions = allDescriptionsOf(target);
  if (descriptions === undefined) return [];
  const call = recipe(addDescriptions, 'call', [undefined, target, descriptions]);
  return [part('companion', new StandIn(call), 'its description')];
}

/** The type that the program has given to a library's class, with `typeInfo` or `Types.POJO`. */
export function givenTypeOf(target: object): PartValue[] {
  const key = Symbol.for('drey.typeInfo');
  const descriptor = Object.getOwnPropertyDescriptor(target, key);
  if (descriptor === undefined) return descriptionsOf(target);
  return [
    part('companion', new StandIn(recipe(Reflect, 'defineProperty', [target, key, descriptor])), 'its type'),
  ];
}

function reflectMetadataOf(target: Callable, fieldNames: readonly string[], script: UserScript): StandIn[] {
  if (!('getOwnMetadataKeys' in Reflect)) return [];
  const reflect = Reflect as unknown as ReflectMetadata;
  // reflect-metadata cannot list properties, and a field without an initialiser may show only in a decorator's call.
  const decorated = Array.from(script.text.matchAll(/\.prototype,\s*["']([^"']+)["']/g), (match) => match[1]);
  const calls: StandIn[] = [];
  for (const holder of [target, target.prototype as object]) {
    for (const property of new Set([undefined, ...fieldNames, ...decorated, ...Reflect.ownKeys(holder)])) {
      for (const key of reflect.getOwnMetadataKeys(holder, property)) {
        const value = reflect.getOwnMetadata(key, holder, property);
        calls.push(new StandIn(recipe(Reflect, 'defineMetadata', [key, value, holder, property])));
      }
    }
  }
  return calls;
}

const CLASS_TRANSFORMER_TABLES = [
  '_typeMetadatas',
  '_transformMetadatas',
  '_exposeMetadatas',
  '_excludeMetadatas',
];

function classTransformerMetadataOf(target: Callable): StandIn[] {
  return classTransformerStorages().flatMap((storage) =>
    CLASS_TRANSFORMER_TABLES.flatMap((name) => {
      const entry = (ownValue(storage, name) as Map<unknown, unknown> | undefined)?.get(target);
      if (entry === undefined) return [];
      const { module, path } = referenceTo(storage)!;
      return [
        new StandIn(recipe(referenceStandIn({ module, path: [...path, name] }), 'set', [target, entry])),
      ];
    }),
  );
}

function classTransformerStorages(): object[] {
  return Object.keys(commonJsModules)
    .filter((path) => /class-transformer[\\/]cjs[\\/]storage\.js$/.test(path))
    .map((path) => ownValue(commonJsModules[path]!.exports as object, 'defaultMetadataStorage'))
    .filter(isObject);
}
