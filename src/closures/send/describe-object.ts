import { types } from 'node:util';
import type { ObjectType } from '../graph.js';
import { classOwning, hasClassSyntax, keysAndValues } from '../values.js';
import { type Description, ownProperties, type OwnProperty, part, recipe, Refusal } from './description.js';
import { describeIntl } from './intl.js';
import { type Lineage, readLineage } from './lineage.js';
import { describeModule } from './module-views.js';
import type { Packing } from './packing.js';

interface Contents {
  readonly type: ObjectType;
  /** What its constructor takes. */
  readonly state?: readonly unknown[];
  readonly elements?: Iterable<unknown>;
  /** Given when they are not simply its own properties. */
  readonly properties?: readonly OwnProperty[];
}

/** Takes apart the objects that are not functions. */
export class ObjectDescriber {
  readonly #packing: Packing;
  readonly #lineages = new Map<object | null, Lineage>();

  constructor(packing: Packing) {
    this.#packing = packing;
  }

  describe(target: object): Description {
    const prototype = Reflect.getPrototypeOf(target);
    const special = this.#describeSpecial(target, prototype);
    if (special !== undefined) return special;

    const { foreignBase, mayHavePrivateMembers } = this.lineageOf(prototype);
    const privateFields = mayHavePrivateMembers ? this.#packing.inspector.privateFieldsOf(target) : undefined;
    const { type, state = [], elements, properties } = contentsOf(target, prototype);
    return {
      form: {
        kind: 'object',
        type,
        isForeign: foreignBase !== undefined,
        hasPrivateMembers: privateFields !== undefined,
      },
      parts: [part('prototype', prototype), ...state.map((value) => part('state', value))],
      properties: properties ?? ownProperties(target),
      privateFields,
      elements,
      isExtensible: Object.isExtensible(target),
    };
  }

  lineageOf(prototype: object | null): Lineage {
    let lineage = this.#lineages.get(prototype);
    if (lineage === undefined) {
      lineage = readLineage(prototype, this.#packing.inspector);
      this.#lineages.set(prototype, lineage);
    }
    return lineage;
  }

  #describeSpecial(target: object, prototype: object | null): Description | undefined {
    const owner = classOwning(target);
    if (owner !== undefined && hasClassSyntax(owner)) {
      return {
        form: { kind: 'class-prototype' },
        parts: [part('class', owner, `class ${owner.name}`)],
        properties: ownProperties(target),
        isExtensible: Object.isExtensible(target),
      };
    }
    if (this.#packing.modules.hasBindings(target))
      return describeModule(target, Object.getOwnPropertyNames(target));
    if (prototype === Object.prototype || this.#lineages.has(prototype)) return undefined;

    if (Object.hasOwn(target, '_isStdio')) {
      return recipe(Reflect, 'get', [process, target === process.stderr ? 'stderr' : 'stdout']);
    }
    if (types.isSharedArrayBuffer(target)) {
      throw new Refusal('it is shared memory, of which a worker would get only a copy', SHARED_MEMORY_REMEDY);
    }
    if (types.isArrayBuffer(target)) return { form: { kind: 'array-buffer', buffer: target } };
    if (prototype === URL.prototype || prototype === URLSearchParams.prototype) {
      const form = { kind: 'recipe', method: 'construct', isText: true } as const;
      return { form, elements: [Reflect, target.constructor, [String(target)]] };
    }
    const parameters = constructorParametersOf(target, prototype);
    return parameters
      ? recipe(Reflect, 'construct', [target.constructor, parameters])
      : describeIntl(target, prototype);
  }
}

const SHARED_MEMORY_REMEDY = 'Copy it to an ordinary array, and return results with executeAndCollect().';

/** These classes of Node's hide their state, but it is no more than what their constructors take. */
function constructorParametersOf(target: object, prototype: object | null): unknown[] | undefined {
  if (prototype === TextEncoder.prototype) return [];
  if (prototype !== TextDecoder.prototype) return undefined;
  const { encoding, fatal, ignoreBOM } = target as InstanceType<typeof TextDecoder>;
  return [encoding, { fatal, ignoreBOM }];
}

const PLAIN: Contents = { type: 'plain' };

function contentsOf(target: object, prototype: object | null): Contents {
  if (Array.isArray(target)) return arrayContents(target);
  if (prototype === Object.prototype) return PLAIN;
  if (types.isMap(target))
    return { type: 'map', elements: { [Symbol.iterator]: () => keysAndValues(target) } };
  if (types.isSet(target))
    return { type: 'set', elements: { [Symbol.iterator]: () => Set.prototype.values.call(target) } };
  if (types.isDate(target)) return { type: 'date', state: [Date.prototype.getTime.call(target)] };
  if (types.isRegExp(target)) return { type: 'regexp', state: [target.source, target.flags] };
  if (types.isWeakMap(target)) return { type: 'weak-map' };
  if (types.isWeakSet(target)) return { type: 'weak-set' };
  if (types.isBoxedPrimitive(target)) return { type: 'boxed', state: [target.valueOf()] };
  if (types.isNativeError(target)) return { type: 'error', properties: errorProperties(target) };
  return ArrayBuffer.isView(target) ? viewContents(target) : PLAIN;
}

function arrayContents(array: unknown[]): Contents {
  const keys = Reflect.ownKeys(array);
  // Indexes come first, so this holds only if there is no hole.
  const isDense = keys[array.length] === 'length';
  if (!isDense || !Object.isExtensible(array)) return { type: 'array' };
  const properties = keys
    .slice(array.length + 1)
    .map((key): OwnProperty => [key, Object.getOwnPropertyDescriptor(array, key)!]);
  return {
    type: 'array',
    elements: { [Symbol.iterator]: () => Array.prototype.values.call(array) },
    properties,
  };
}

/** From Node 22, `stack` is a native accessor. */
function errorProperties(error: Error): OwnProperty[] {
  return ownProperties(error).map(([key, descriptor]) => [
    key,
    key === 'stack' ? { value: error.stack, writable: true, configurable: true } : descriptor,
  ]);
}

/** A view of part of a buffer takes only that part: the rest may be Node's pool, full of other data. */
function viewContents(view: ArrayBufferView): Contents {
  const { buffer, byteOffset, byteLength } = view;
  const own = byteLength === buffer.byteLength ? buffer : buffer.slice(byteOffset, byteOffset + byteLength);
  const className = types.isDataView(view) ? 'DataView' : (view as Uint8Array)[Symbol.toStringTag];
  return { type: 'view', state: [className, own], properties: [] };
}
