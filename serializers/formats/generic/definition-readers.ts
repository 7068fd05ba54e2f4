// Reads definitions. The stored bytes decide how a value is read, whatever today's config would write.
import {
  badBytes,
  type Class,
  DataInput,
  describeValue,
  DeserializationError,
  fieldStep,
  HEAP_BYTES,
  instancePrototypeOf,
  lineage,
  once,
  readFailure,
} from '../../core/index.js';
import {
  addProperty,
  declarationOf,
  hasUnexportedParts,
  isDeepEqual,
  type PojoType,
  type ResolvedType,
  typesWithin,
} from '../../model/index.js';
import { builtinWithTag } from './builtins/index.js';
import { baseTagOf, findConstant, unserializableStateOf } from './class-plan.js';
import { atRevision, isExplicit, typeAt } from './declared-type.js';
import { Definition } from './definitions.js';
import {
  EXPLICIT,
  EXTENDED,
  HIDDEN,
  LIKELY_CONSTANT,
  NOTED,
  OWN_CLASS,
  RECORD,
  REGISTERED,
} from './format.js';
import { compileRead, type Fields } from './layout-code.js';
import { isDictionary } from './object-layout.js';
import type { ObjectPlanner } from './object-planner.js';
import { readCount, readText, skipTag, unknownTag } from './primitives.js';
import { ROOT } from './properties.js';
import type { Reader } from './reader.js';
import {
  INNER_REVISIONS,
  NO_NOTE,
  OWN_REVISION,
  readNote,
  sumInnerRevisions,
  type VersionNote,
} from './version-note.js';

type Read = (reader: Reader) => unknown;

/** How to read the values of one definition. */
export class DefinitionReader {
  isCompiled = false;
  read!: Read;
  /** About what each value takes, apart from the values inside it. */
  heapBytes: number = HEAP_BYTES.table;
  readonly definition: Definition;

  constructor(
    readonly owner: DefinitionReaders,
    readonly bytes: Uint8Array,
  ) {
    this.definition = new Definition(bytes);
  }
}

/** The most bytes of uncompiled definitions to cache. Each definition also counts a fixed overhead. */
const MAX_CACHED_BYTES = 512 * 1024;
const BYTES_PER_DEFINITION = 128;
const REMEMBERED_SLOTS = 16;

/** The definitions that have been read, by a hash of their bytes. */
export class DefinitionReaders {
  private readonly byHash = new Map<number, DefinitionReader>();
  private readonly lastInSlot = new Array<DefinitionReader | undefined>(REMEMBERED_SLOTS).fill(undefined);
  private used = 0;
  /** The coder's snapshot describes these, and so says how to migrate their instances. */
  private readonly describedClasses = once(
    () => new Set([...typesWithin(this.type)].map((type) => (type.kind === 'pojo' ? type.class : undefined))),
  );

  /** A path to an explicit type may start at `type`, which is the coder's own. */
  constructor(
    private readonly type: ResolvedType,
    private readonly planner: ObjectPlanner,
  ) {}

  /** Records that stand alone tend to give each slot the same definition again. */
  read(input: DataInput, slot: number): DefinitionReader {
    const size = input.readVarUint();
    const start = input.advance(size);
    const index = slot % REMEMBERED_SLOTS;
    const last = this.lastInSlot[index];
    return last?.definition.isAt(input, start, size)
      ? last
      : (this.lastInSlot[index] = this.find(input, start, size));
  }

  /** One message may be read by the coders of several types or configs, and each knows other classes. */
  ownReaderOf(definitionReader: DefinitionReader): DefinitionReader {
    return definitionReader.owner === this
      ? definitionReader
      : this.find(new DataInput(definitionReader.bytes), 0, definitionReader.bytes.length);
  }

  private find(input: DataInput, start: number, size: number): DefinitionReader {
    const hash = hashOfBytes(input.bytes, start, size);
    const known = this.byHash.get(hash);
    if (known?.definition.isAt(input, start, size)) return known;
    const definitionReader = new DefinitionReader(this, input.bytes.slice(start, start + size));
    definitionReader.read = this.interpret(definitionReader);
    if ((this.used += size + BYTES_PER_DEFINITION) > MAX_CACHED_BYTES) this.trim();
    this.byHash.set(hash, definitionReader);
    return definitionReader;
  }

  private trim(): void {
    for (const [hash, definitionReader] of this.byHash)
      if (!definitionReader.isCompiled) this.byHash.delete(hash);
    this.used = 0;
  }

  private interpret(definitionReader: DefinitionReader): Read {
    const input = new DataInput(definitionReader.bytes);
    const note = skipTag(input, NOTED) ? readNote(input) : NO_NOTE;
    const kind = input.readUnsignedByte();
    if (kind > LIKELY_CONSTANT) throw unknownTag('a definition', kind);
    const target = this.planner.names.read(input);
    switch (kind) {
      case RECORD: {
        const keys = readStrings(input);
        return this.record(
          definitionReader,
          this.prototypeOf(target, 0),
          keys,
          this.migrating(target, note, keys),
        );
      }
      case EXTENDED:
        return this.migrating(target, note)(this.extended(target, input.readUnsignedByte()));
      case REGISTERED:
        return this.registered(target ?? Object);
      case EXPLICIT:
        return this.explicit(target ?? Object, readStrings(input), note);
      case LIKELY_CONSTANT:
        return likelyConstant(target ?? Object, input.readString());
      default:
        return this.constant(target ?? Object, input.readString());
    }
  }

  /**
   * Wraps a reader, so that it migrates instances to today's class. Without `keys`, each instance's own keys are used.
   */
  private migrating(target: Class | null, note: VersionNote, keys?: readonly string[]): (read: Read) => Read {
    const { context, names, migration } = this.planner;
    const isInSnapshot = (ancestor: Class): boolean =>
      this.describedClasses().has(ancestor) ||
      (this.type.kind === 'pojo' && context.classes.pojoFor(ancestor)?.wireName !== undefined);
    if (target === null || target === Object || names.isPlaceholder(target)) return (read) => read;
    if ([target, ...lineage(target)].some(isInSnapshot)) return (read) => read;
    const type = declarationOf(target, context.classes);
    if (type === undefined && (note.revision > 0 || note.migrations.size > 0)) throw undescribed(target);
    if (type === undefined || (keys && !migration.isNeeded(type, note, keys))) return (read) => read;
    return (read) => (reader) => {
      const instance = read(reader) as Fields;
      migration.migrate(instance, type, note);
      return instance;
    };
  }

  private constant(target: Class, name: string): Read {
    const isGone = this.planner.names.isPlaceholder(target);
    const constant: unknown = isGone ? Object.create(target.prototype as object) : findConstant(target, name);
    if (constant !== undefined) return ({ objects }) => objects.add(constant);
    throw new DeserializationError({
      expected: `an instance in the static field ${describeValue(name)} of ${target.name}, as the writer had`,
      received: 'none',
      remedy: 'Keep that field. If it was renamed, let the old one hold the same instance.',
    });
  }

  private record(
    definitionReader: DefinitionReader,
    prototype: object | null,
    keys: readonly string[],
    migrating: (read: Read) => Read,
  ): Read {
    if (isDictionary(keys)) throw badBytes('the keys of a layout', 'those of a dictionary');
    definitionReader.heapBytes =
      prototype === null
        ? HEAP_BYTES.table + keys.length * HEAP_BYTES.entry
        : 2 * HEAP_BYTES.object + keys.length * HEAP_BYTES.slot;
    let uses = 0;
    return migrating((reader) => {
      const object = reader.objects.add(Object.create(prototype) as Fields);
      for (const key of keys) readProperty(reader, object, key, true);
      if (!definitionReader.isCompiled && this.planner.readBudget.allowsCompiling(++uses, keys.length)) {
        definitionReader.read = migrating(compileRead(prototype, keys, object));
        definitionReader.isCompiled = true;
      }
      return object;
    });
  }

  private extended(target: Class | null, baseTag: number): Read {
    const base = builtinWithTag(baseTag);
    if (base === undefined && baseTag !== 0) throw unknownTag('a built-in class', baseTag);
    const prototype = this.prototypeOf(target, baseTag);
    return (reader) => {
      const { input } = reader;
      const object: object = base
        ? Object.setPrototypeOf(base.read(reader), prototype)
        : reader.objects.add(Object.create(prototype));
      const count = readCount(input, 2);
      input.reserveHeap((base?.heapBytes ?? 0) + count * HEAP_BYTES.entry);
      for (let left = count; left > 0; left--) {
        const isEnumerable = !skipTag(input, HIDDEN);
        const key = readText(input, input.readUnsignedByte());
        // Setting the length of an array would allocate that much.
        if (base && Object.hasOwn(object, key))
          throw badBytes('a new property', 'one that the object has', ROOT, fieldStep(key));
        if (key === 'constructor' && skipTag(input, OWN_CLASS))
          addProperty(object, key, target, isEnumerable);
        else readProperty(reader, object, key, isEnumerable);
      }
      return object;
    };
  }

  private registered(target: Class): Read {
    const serializer = this.planner.context.classes.serializerFor(target);
    if (serializer !== undefined) return (reader) => reader.objects.add(serializer.deserialize(reader.input));
    throw new DeserializationError({
      expected: `a registered serializer for ${target.name}, as the writer had`,
      received: 'none',
      remedy: 'Register the serializer that wrote it.',
    });
  }

  private explicit(owner: Class, steps: readonly string[], note: VersionNote): Read {
    const { context } = this.planner;
    const start =
      owner === Object ? this.type : declarationOf(owner, context.classes, this.type.kind === 'pojo');
    // A description from a snapshot is already that of the stored version.
    const isStored = owner === Object || (start as PojoType | undefined)?.wireName !== undefined;
    const holder = isStored ? start : atRevision(start, note.revision);
    const found = holder && typeAt(holder, steps);
    const type = isStored ? found : atRevision(found, note.migrations.get(OWN_REVISION) ?? 0);
    // A stored description may have only the base of what was mapped.
    if (type === undefined || !(isExplicit(type) || context.classes.placeholderFor !== undefined)) {
      throw new DeserializationError({
        expected: 'a CUSTOM, MAPPED, AVRO, PROTOBUF or JSON type for this value, as the writer had',
        received: 'none',
        remedy: 'Read it with the type that wrote it, or through resolveCompatibility.',
      });
    }
    if (!isStored && sumInnerRevisions(type) !== (note.migrations.get(INNER_REVISIONS) ?? 0)) {
      throw new DeserializationError({
        expected: "a MAPPED value that was stored with the migratedFrom that today's base type has",
        received: 'one of another version, which a generic value does not describe',
        remedy: 'Declare migratedFrom on the MAPPED type itself, and not inside its base type.',
      });
    }
    const coder = context.coderFor(type);
    return ({ input }) => coder.read(input);
  }

  /** Refuses a class whose instances can no longer be made from what was written of them. */
  private prototypeOf(target: Class | null, baseTag: number): object | null {
    // An earlier release wrote Luxon's values. They can be read if the classes inside them are registered.
    const lack = target && !hasUnexportedParts(target) ? unserializableStateOf(target) : undefined;
    const fits =
      baseTagOf(target) === baseTag || (target !== null && this.planner.names.isPlaceholder(target));
    if (fits && !lack) return target && instancePrototypeOf(target);
    throw new DeserializationError({
      expected: `${target?.name ?? 'a class'} as it was written`,
      received: lack ? `a class with ${lack}` : 'a class with another built-in ancestor',
      remedy: 'Read the data with the earlier class, and write it again.',
    });
  }
}

function undescribed({ name }: Class): DeserializationError {
  return new DeserializationError({
    expected: `one description of ${name}, with the migratedFrom that the writer had`,
    received: 'none, or several',
    remedy: `Register it: config.registerKryoType(Types.POJO(${name}, …).migratedFrom(…)).`,
  });
}

/**
 * The static field may be reassigned, so its instance replaces the stored instance only if their contents are equal.
 */
function likelyConstant(target: Class, name: string): Read {
  return (reader) => {
    const index = reader.objects.size;
    const stored = reader.value();
    const constant = findConstant(target, name);
    return constant && isDeepEqual(stored, constant) ? reader.objects.replace(index, constant) : stored;
  };
}

function readProperty(reader: Reader, object: object, key: string, isEnumerable: boolean): void {
  try {
    addProperty(object, key, reader.value(), isEnumerable);
  } catch (error) {
    throw readFailure(error, ROOT, fieldStep(key));
  }
}

function readStrings(input: DataInput): string[] {
  const strings: string[] = [];
  while (input.remaining > 0) strings.push(input.readString());
  return strings;
}

function hashOfBytes(bytes: Uint8Array, start: number, size: number): number {
  let hash = size;
  for (let index = start; index < start + size; index++) hash = (Math.imul(hash, 31) + bytes[index]) | 0;
  return hash >> 2;
}
