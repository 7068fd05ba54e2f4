// Equality and hashing of values. Two values are equal if the serializer gives back the same contents for both. Objects
// that the user's code deserializes are compared by their bytes. The hashes are those of the matching Java types, and
// decide the stored key groups.
import {
  type Class,
  DataInput,
  DataOutput,
  isBytes,
  localPrototypeOf,
  SerializationError,
  type TypeSerializer,
  unitAt,
} from '../core/index.js';
import { constantsByValue } from './classes/constants.js';
import type { SerializerContext } from './context.js';
import { resolve, type ResolvedType, type TypeDescriptor, typesWithin } from './descriptor.js';

const MAX_KEY_DEPTH = 64;
const COMPOSITE_MARK = '\0';
const ANY_OBJECT: ResolvedType = { kind: 'generic' };
const doubleBits = new DataView(new ArrayBuffer(8));

type Carrier = Pick<TypeSerializer<unknown>, 'serialize' | 'deserialize'>;

/** What is known of a serializer that the config chose. */
export interface Description {
  readonly type: ResolvedType;
  readonly context: SerializerContext;
}

interface KnownClass {
  /** Tells classes of one name apart. */
  readonly number: number;
  /** Present if the instances count by their bytes. */
  readonly carrier: Carrier | undefined;
  /** The instances in static fields whose contents do not tell them apart, with the names of those fields. */
  readonly constants: Map<object, string>;
}

const ARRAYS: KnownClass = { number: -1, carrier: undefined, constants: new Map() };

/** Equality and hashing for the values of one serializer. */
export class Identity {
  /** Whether every primitive comes back as it is. */
  readonly keepsPrimitives: boolean;
  /**
   * Whether whole values are compared by their bytes, because no class shows which parts the user's code deserializes.
   */
  private readonly isOpaque: boolean;
  /** Whether arrays and plain objects of primitives come back as they are too. */
  private readonly keepsPlainData: boolean;
  private readonly classes = new Map<object | null, KnownClass>();
  private readonly scratch = new DataOutput();

  constructor(
    readonly serializer: TypeSerializer<unknown>,
    private readonly description: Description | undefined,
  ) {
    this.isOpaque = description === undefined || [...typesWithin(description.type)].some(isBuiltByUser);
    this.keepsPlainData = description?.type.kind === 'generic' && description.type.class === undefined;
    this.keepsPrimitives = !this.isOpaque && (serializer.isImmutable || this.keepsPlainData);
  }

  /** The value as it comes back from the serializer. It shares nothing that can change. */
  normalize(value: unknown): unknown {
    if (this.isOpaque) return this.serializer.decode(this.bytesOf(value, this.serializer));
    if (this.keepsPlainData && (typeof value === 'string' || typeof value === 'number')) return value;
    return this.serializer.copy(value === 0 ? 0 : value);
  }

  /** A primitive that two values share exactly when they are the same. It holds for this object's lifetime only. */
  of(value: unknown): unknown {
    if (this.keepsPrimitives && typeof value !== 'object') return ofPrimitive(value);
    if (value === null || value === undefined) return ofPrimitive(value);
    if (this.isOpaque) return this.bytesOf(value, this.serializer).join();
    const normal = this.asNormal(value);
    return typeof normal === 'object' ? COMPOSITE_MARK + this.objectKey(normal, 0) : ofPrimitive(normal);
  }

  /** The value's `hashCode`. The Java type, where there is one, tells Integer, Long and Double apart. */
  hash(value: unknown, javaType?: TypeDescriptor): number {
    if (this.isOpaque) return this.hashCarried(value, this.serializer, javaType, 0);
    const isNormal = this.keepsPrimitives && typeof value !== 'object';
    return this.hashPart(isNormal ? value : this.asNormal(value), javaType, 0);
  }

  /** As `normalize`, for a value that is only looked at. */
  private asNormal(value: unknown): unknown {
    return this.keepsPlainData && isPlainData(value, 0) ? value : this.normalize(value);
  }

  private objectKey(value: unknown, depth: number): string {
    if (typeof value !== 'object' || value === null) return primitiveKey(value);
    if (depth >= MAX_KEY_DEPTH) throw tooDeep();
    const { number, carrier, constants } = this.classOf(value);
    if (constants.size > 0 && constants.has(value)) return `${number}.${primitiveKey(constants.get(value))}`;
    if (carrier !== undefined) return `${number}<${this.bytesOf(value, carrier).join()}>`;
    const { names, parts, isUnordered } = contentsOf(value)!;
    if (isUnordered)
      return `${number}[${Array.from(parts, (part) => this.objectKey(part, depth + 1))
        .sort()
        .join()}]`;
    let text = `${number}[`;
    for (let index = 0; index < parts.length; index++)
      text += `${names === undefined ? '' : primitiveKey(names[index])}:${this.objectKey(parts[index], depth + 1)},`;
    return `${text}]`;
  }

  private hashPart(value: unknown, javaType: TypeDescriptor | undefined, depth: number): number {
    if (typeof value !== 'object' || value === null) return hashPrimitive(value, javaType);
    if (depth >= MAX_KEY_DEPTH) throw tooDeep();
    const { carrier, constants } = this.classOf(value);
    if (constants.size > 0 && constants.has(value)) return hashString(constants.get(value)!);
    return carrier === undefined
      ? this.hashContents(value, javaType, depth)
      : this.hashCarried(value, carrier, javaType, depth);
  }

  private hashContents(value: unknown, javaType: TypeDescriptor | undefined, depth: number): number {
    if (typeof value !== 'object' || value === null) return hashPrimitive(value, javaType);
    const type = javaType && resolve(javaType);
    const { parts, isUnordered, isTime } = contentsOf(value)!;
    if (isTime) return hashLong(parts[0] as number);
    let hash = 0;
    for (let index = 0; index < parts.length; index++) {
      const partType = type?.kind === 'tuple' ? type.elements[index] : undefined;
      hash = (Math.imul(hash, isUnordered ? 1 : 31) + this.hashPart(parts[index], partType, depth + 1)) | 0;
    }
    return hash;
  }

  /**
   * Hashes the contents if the bytes determine them, so that giving a class a serializer moves none of its keys to
   * another key group.
   */
  private hashCarried(
    value: unknown,
    carrier: Carrier,
    javaType: TypeDescriptor | undefined,
    depth: number,
  ): number {
    const bytes = this.bytesOf(value, carrier).slice();
    const [first, second] = [0, 1].map(() => carrier.deserialize(new DataInput(bytes)));
    return haveSameContents(first, second, depth)
      ? this.hashContents(first, javaType, depth)
      : bytes.reduce((hash, byte) => (Math.imul(hash, 31) + byte) | 0, 0);
  }

  /** Valid until the next call. */
  private bytesOf(value: unknown, carrier: Carrier): Uint8Array {
    this.scratch.clear();
    carrier.serialize(value, this.scratch);
    return this.scratch.toBytes();
  }

  private classOf(value: object): KnownClass {
    if (Object.getPrototypeOf(value) === Array.prototype) return ARRAYS;
    // A Buffer is the same as the Uint8Array that it is.
    const prototype =
      ArrayBuffer.isView(value) && isBytes(value) ? Uint8Array.prototype : localPrototypeOf(value);
    return this.classes.get(prototype) ?? this.learn(prototype, value);
  }

  private learn(prototype: object | null, sample: object): KnownClass {
    const context = this.description?.context;
    const target = prototype?.constructor as Class | undefined;
    const generic = contentsOf(sample) === undefined ? context?.coderFor(ANY_OBJECT) : undefined;
    const registered = typeof target === 'function' ? context?.classes.serializerFor(target) : undefined;
    const carrier = registered ?? (generic && { serialize: generic.write, deserialize: generic.read });
    const known: KnownClass = { number: this.classes.size, carrier, constants: new Map() };
    this.classes.set(prototype, known);
    const all = registered === undefined && typeof target === 'function' ? constantsByValue(target) : [];
    const constants = Array.from(all, ([, constant]) => constant).filter(({ isFixed }) => isFixed);
    for (const { name, value } of constants) {
      const alike = constants.filter((other) => haveSameContents(value, other.value, 0));
      if (alike.length !== 1) known.constants.set(value, name);
    }
    return known;
  }
}

function isBuiltByUser(type: ResolvedType): boolean {
  return type.kind === 'custom' || type.kind === 'mapped';
}

function isPlainData(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  const prototype: unknown = Object.getPrototypeOf(value);
  if (depth >= MAX_KEY_DEPTH || (prototype !== Array.prototype && prototype !== Object.prototype))
    return false;
  for (const part of Array.isArray(value) ? value : Object.values(value))
    if (typeof part === 'object' && !isPlainData(part, depth + 1)) return false;
  return true;
}

/** A string that could be confused with the key of an object is escaped. */
function ofPrimitive(value: unknown): unknown {
  return typeof value === 'string' && unitAt(value, 0) === 0 ? COMPOSITE_MARK + primitiveKey(value) : value;
}

function primitiveKey(value: unknown): string {
  if (typeof value === 'string') return `${value.length}"${value}`;
  return typeof value === 'bigint' ? `${value}n` : String(value);
}

interface Contents {
  readonly names?: readonly string[];
  readonly parts: ArrayLike<unknown>;
  readonly isUnordered?: boolean;
  readonly isTime?: boolean;
}

/** The elements of a collection, or an object's fields in the order of their names. Undefined for other built-ins. */
function contentsOf(value: object): Contents | undefined {
  if (Array.isArray(value)) return { parts: value };
  const tag = tagOf(value);
  if (tag === 'Date') return { parts: [(value as Date).getTime()], isTime: true };
  if (tag === 'Set' || tag === 'Map') return { parts: [...(value as Set<unknown>)], isUnordered: true };
  if (ArrayBuffer.isView(value) && tag !== 'DataView') return { parts: value as Uint8Array };
  if (tag !== 'Object') return undefined;
  const names = Object.keys(value).sort();
  return { names, parts: names.map((name) => (value as Record<string, unknown>)[name]) };
}

function tagOf(value: object): string {
  const tag = Object.prototype.toString.call(value);
  return tag === '[object Object]' ? 'Object' : tag.slice('[object '.length, -1);
}

/** Whether the two are the same data, with no cycle and no instance that keeps all its state hidden. */
function haveSameContents(first: unknown, second: unknown, depth: number): boolean {
  if (typeof first !== 'object' || first === null || typeof second !== 'object' || second === null)
    return Object.is(first, second) && typeof first !== 'function' && typeof first !== 'symbol';
  const [own, other] = [contentsOf(first), contentsOf(second)];
  if (depth >= MAX_KEY_DEPTH || own === undefined || own.parts.length !== other?.parts.length) return false;
  if (own.names?.length === 0 && first.constructor !== Object) return false;
  return Array.from(own.parts).every((part, index) => haveSameContents(part, other.parts[index], depth + 1));
}

function hashPrimitive(value: unknown, javaType: TypeDescriptor | undefined): number {
  if (typeof value === 'string') return hashString(value);
  if (typeof value === 'boolean') return value ? 1231 : 1237;
  if (typeof value === 'bigint') return Number(BigInt.asIntN(32, value ^ (value >> 32n)));
  if (typeof value !== 'number') return 0;
  const type = javaType && resolve(javaType);
  const name = type?.kind === 'basic' ? type.name : undefined;
  if (name !== 'DOUBLE' && Number.isSafeInteger(value))
    return name !== 'LONG' && (value | 0) === value ? value | 0 : hashLong(value);
  // Every NaN is the same, and so are the two zeros.
  if (Number.isNaN(value)) return 0x7ff80000;
  doubleBits.setFloat64(0, value + 0);
  return doubleBits.getInt32(0) ^ doubleBits.getInt32(4);
}

export function hashString(text: string): number {
  let hash = 0;
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + unitAt(text, index)) | 0;
  return hash;
}

function hashLong(value: number): number {
  return Math.floor(value / 2 ** 32) ^ value;
}

function tooDeep(): SerializationError {
  return new SerializationError({
    expected: `a key of at most ${MAX_KEY_DEPTH} levels`,
    received: 'one with more, or with a cycle',
    remedy: 'Select a simpler key.',
  });
}
