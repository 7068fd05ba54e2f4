import {
  type Class,
  type Coder,
  constructed,
  madeBy,
  type StoredRead,
  type TypeSerializer,
} from '../core/index.js';
import {
  type Choice,
  type ClassCatalog,
  coderCache,
  type Formats,
  placeholderClass,
  type PojoType,
  type ResolvedType,
  type SerializerContext,
  type Subclasses,
} from '../model/index.js';
import { readerOf, StoredReader } from './conversions.js';
import type { PojoNode } from './snapshot.js';

const REASON = 'the snapshot says so';

interface StoredPojo {
  readonly carrier: PojoNode['carrier'];
  readonly subclasses: () => readonly { readonly type: PojoType; readonly isTagged: boolean }[];
  readonly today: PojoType | undefined;
}

/**
 * A context that repeats the serializer choices of the stored version, so that the ordinary coders can read its bytes.
 * A migration fills it in.
 */
export class StoredContext implements SerializerContext {
  readonly coderFor: (type: ResolvedType) => Coder = coderCache(this);
  readonly formats: Formats;
  readonly classes: ClassCatalog;
  /** True if values of the generic serializer are returned unconverted. Their classes must then not be placeholders. */
  keepsGenericValues = false;
  private readonly pojos = new Map<PojoType, StoredPojo>();
  private readonly customSubclasses = new Map<PojoType, ResolvedType>();
  private readonly replacedSerializers = new Map<TypeSerializer<unknown>, StoredReader>();
  private readonly placeholders = new Map<string, Class>();

  constructor(private readonly today: SerializerContext) {
    const { classes } = today;
    this.formats = today.formats;
    this.classes = {
      tagged: classes.tagged,
      known: classes.known,
      registered: classes.registered,
      namesOf: (target) => classes.namesOf(target),
      isInUse: (serializer) => classes.isInUse(serializer),
      placeholderFor: (name) => (this.keepsGenericValues ? undefined : this.placeholder(name)),
      serializerFor: (target) => {
        const serializer = classes.serializerFor(target);
        return serializer && (this.replacedSerializers.get(serializer) ?? serializer);
      },
      descriptionsOf: classes.descriptionsOf,
      pojoFor: (target) =>
        [...this.pojos].find(([type, { today }]) => today?.class === target || type.class === target)?.[0] ??
        classes.pojoFor(target),
    };
  }

  addPojo(type: PojoType, stored: StoredPojo): void {
    this.pojos.set(type, stored);
  }

  /** A copy of a stored POJO that differs in how it is built, or in its subclasses. */
  variantOf(type: PojoType, build: PojoType['build'], subclasses?: StoredPojo['subclasses']): PojoType {
    const [variant, stored] = [{ ...type, build }, this.pojos.get(type)!];
    this.pojos.set(variant, { ...stored, subclasses: subclasses ?? stored.subclasses });
    return variant;
  }

  /** A subclass that a registered serializer carried has no fields, only its names. */
  customSubclass(stored: ResolvedType, name: string, wireName: string): PojoType {
    const type: PojoType = {
      kind: 'pojo',
      name,
      wireName,
      class: this.placeholder(name),
      aliases: [],
      fields: [],
      transients: [],
    };
    const serializer = constructed(StoredReader, madeBy(readerOf, this.coderFor(stored)));
    this.customSubclasses.set(type, { kind: 'custom', serializer });
    return type;
  }

  replaceSerializer(serializer: TypeSerializer<unknown>, read: StoredRead): void {
    this.replacedSerializers.set(serializer, new StoredReader(read));
  }

  /** An empty class, for objects that are read only to be converted or dropped. */
  placeholder(name: string): Class {
    let placeholder = this.placeholders.get(name);
    if (placeholder === undefined)
      this.placeholders.set(name, (placeholder = madeBy(placeholderClass, name)));
    return placeholder;
  }

  choose(type: ResolvedType): Choice {
    const custom = type.kind === 'pojo' ? this.customSubclasses.get(type) : type;
    if (custom?.kind === 'custom')
      return {
        family: 'custom',
        kind: 'custom',
        serializer: custom.serializer,
        coversSubclasses: true,
        reason: REASON,
      };
    if (type.kind === 'generic') return { family: 'generic', kind: 'generic', reason: REASON };
    const stored = type.kind === 'pojo' ? this.pojos.get(type) : undefined;
    return stored ? { family: stored.carrier, kind: 'pojo', reason: REASON } : this.today.choose(type);
  }

  subclassesOf(type: PojoType): Subclasses {
    const stored = this.pojos.get(type);
    if (stored === undefined) return this.today.subclassesOf(type);
    // A subclass that was first written after the snapshot was taken is read as it is described today.
    const later = stored.today && this.today.subclassesOf(stored.today);
    const known = (): PojoType[] => [
      ...stored.subclasses().map((subclass) => subclass.type),
      ...(later?.known() ?? []),
    ];
    const tagged = stored.subclasses().flatMap((subclass) => (subclass.isTagged ? [subclass.type] : []));
    return {
      tagged,
      known,
      describe: (subclass) => known().find((candidate) => candidate.class === subclass) ?? type,
    };
  }
}
