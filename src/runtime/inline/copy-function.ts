// Each subtask needs its own function object. The fields that the object created itself are copied, as they are for
// threads. Values that the caller supplied, such as a mock, stay shared with the caller.
import { isInstance, isPlainObject } from '../../../serializers/core/index.js';
import { type ClassFields, type FieldOrigins, type Origin, readClassFields } from '../../closures/index.js';
import { RichFunction } from '../api/functions.js';
import { JobError } from '../api/job-error.js';

/** Returns the function that makes one subtask's copy. `uses` is the number of subtasks that run the object. */
export async function functionCopier(fn: object, operator: string, uses: number): Promise<() => object> {
  const refuse = (reason: string): JobError =>
    new JobError(
      `An inline job cannot copy the function of "${operator}" for each subtask: ${reason}, or a parallelism of 1.`,
    );
  const declared = fieldsOfClasses(fn, 'handed');
  const origins = isPlainObject(fn) ? await fieldsOfLiteral(fn) : declared.origins;
  if (origins === undefined) {
    if (uses === 1) return () => fn;
    throw refuse(
      'under this runtime or bundler, the fields of an object literal cannot be read. Use a class',
    );
  }
  const canConstruct = uses > 1 && !isPlainObject(fn) && !declared.takesParameters;
  if (!declared.isBoundToInstance) {
    return () => {
      const copier = new Copier();
      const copy = copier.copyFields(fn, origins, 'handed');
      return copier.isComplete || !canConstruct ? copy : construct(fn, origins);
    };
  }
  if (canConstruct) return () => construct(fn, origins);
  if (uses === 1 || !(fn instanceof RichFunction)) return () => fn;
  throw refuse(
    `${fn.constructor.name} has constructor parameters, and #private fields or functions tied to \`this\`. Use ordinary fields and methods`,
  );
}

/** The object's class and those that it extends, nearest first. */
export function classesOf(value: object): object[] {
  const prototype = Reflect.getPrototypeOf(value);
  const isLast =
    prototype === null || prototype === RichFunction.prototype || !Reflect.getPrototypeOf(prototype);
  return isLast ? [] : [prototype.constructor, ...classesOf(prototype)];
}

function fieldsOfClasses(value: object, parameters: Origin): ClassFields {
  const classes = classesOf(value).map((owner) => readClassFields(owner, parameters));
  return {
    origins: new Map(classes.toReversed().flatMap(({ origins }) => [...origins])),
    takesParameters: classes.some((each) => each.takesParameters),
    isBoundToInstance: classes.some((each) => each.isBoundToInstance),
  };
}

/** An object literal has no source of its own. Finding it takes Node's inspector, and without that this is undefined. */
async function fieldsOfLiteral(literal: object): Promise<FieldOrigins | undefined> {
  const values = Object.values(literal);
  const holdsObjects = values.some((value) => typeof value === 'object' && value !== null);
  if (!holdsObjects || !values.some((value) => typeof value === 'function')) return new Map();
  if (process.versions.bun ?? process.versions.deno) return undefined;
  // In a user's bundle this module is empty.
  const { findLiteralFields } = await import('../../closures/send/pack.js');
  return findLiteralFields?.(literal);
}

/** A new instance, with the fields that were set on the old one after it was made. */
function construct(fn: object, origins: FieldOrigins): object {
  const isMadeAnew = (name: string, value: unknown): boolean =>
    Object(value) === value && (origins.get(name) ?? 'handed') !== 'handed';
  const others = Object.entries(fn).filter(([name, value]) => !isMadeAnew(name, value));
  return Object.assign(new (fn.constructor as new () => object)(), Object.fromEntries(others));
}

class Copier {
  /** False once it has had to share something that the function made, such as a client or a timer. */
  isComplete = true;
  private readonly copies = new Map<object, unknown>();

  copyFields(value: object, origins: FieldOrigins, otherwise: Origin): object {
    const copy = Object.create(Reflect.getPrototypeOf(value)) as object;
    this.copies.set(value, copy);
    for (const key of Reflect.ownKeys(value)) {
      const property = Object.getOwnPropertyDescriptor(value, key)!;
      if ('value' in property)
        property.value = this.copy(property.value, origins.get(String(key)) ?? otherwise);
      Object.defineProperty(copy, key, property);
    }
    return copy;
  }

  private copy(value: unknown, origin: Origin): unknown {
    if (typeof value !== 'object' || value === null || origin === 'handed') return value;
    if (this.copies.has(value)) return this.copies.get(value);
    // A container that holds itself keeps the original there.
    this.copies.set(value, value);
    const copy = this.copyObject(value, origin);
    this.copies.set(value, copy);
    return copy;
  }

  private copyObject(value: object, origin: Origin): unknown {
    const inner = origin === 'own' ? 'own' : 'handed';
    const copyInner = (held: unknown): unknown => this.copy(held, inner);
    if (Array.isArray(value)) return value.map(copyInner);
    if (isInstance(value, Map)) return new Map(Array.from(value, ([key, held]) => [key, copyInner(held)]));
    if (isInstance(value, Set)) return new Set(value);
    if (isInstance(value, Date)) return new Date(value);
    if (isInstance(value, RegExp)) return new RegExp(value);
    if (ArrayBuffer.isView(value) && 'length' in value) return Uint8Array.prototype.slice.call(value);
    if (isPlainObject(value))
      return this.copyFields(value, typeof origin === 'string' ? new Map() : origin, inner);
    const { origins, isBoundToInstance } = fieldsOfClasses(value, inner);
    if (!isBoundToInstance && Object.getOwnPropertySymbols(value).length === 0)
      return this.copyFields(value, origins, inner);
    this.isComplete = false;
    return value;
  }
}
