// The value of a DTO's property. With a `@Type` it is plain JSON; without one, what JSON lacks is tagged.
import type { TypeOptions } from 'class-transformer';
import {
  type Class,
  classOfInstance,
  describeValue,
  hasAddedKey,
  isInstance,
  localPrototypeOf,
  SerializationError,
} from '../../core/index.js';
import type { BasicName } from '../../model/index.js';
import {
  badJson,
  basicForm,
  builtinWith,
  CLASS_KEY,
  CORRECT_JSON,
  isJsonObject,
  isTagged,
  type JsonForm,
  type JsonObject,
  literalOf,
  orderedKeys,
  quote,
  readScalar,
  type ScalarForm,
  SOURCE_NEEDED,
  UntypedForm,
  withEpoch,
  withFirstEntry,
  withNumbers,
  writeAt,
} from '../json/index.js';
import type { DtoClasses } from './dto-class.js';
import { type DtoProperty, hasTransform } from './dto-metadata.js';

/** What a `@Type` says. */
export interface Declared {
  /** Of the value, or of its elements. */
  readonly class?: Class;
  readonly collection?: Class;
  readonly options?: TypeOptions;
}

const COLLECTIONS: readonly unknown[] = [Set, Map];
const UNTYPED: readonly unknown[] = [Object, Array, ...COLLECTIONS];

export function declaredBy({ type }: DtoProperty, named: unknown): Declared {
  return {
    class: UNTYPED.includes(named) ? undefined : (named as Class | undefined),
    collection: [named, type?.reflectedType].find((target) => COLLECTIONS.includes(target)) as
      Class | undefined,
    options: type?.options,
  };
}

/** A `@Type` function may look at the object, so one property can have several forms. */
export class PropertyForms {
  private readonly forms = new Map<unknown, JsonForm>();

  constructor(
    private readonly property: DtoProperty,
    private readonly create: (declared: Declared) => JsonForm,
  ) {}

  formFor(newObject: object, object: object): JsonForm {
    const { name, type } = this.property;
    const named: unknown = type?.typeFunction
      ? type.typeFunction({ newObject, object, property: name })
      : type?.reflectedType;
    let form = this.forms.get(named);
    if (form === undefined) this.forms.set(named, (form = this.create(declaredBy(this.property, named))));
    return form;
  }
}

export function formsOf(
  property: DtoProperty,
  classes: DtoClasses,
): Record<'forms' | 'untransformed', PropertyForms> {
  const Form = hasTransform(property) ? TransformedValue : DtoValue;
  const undeclared = property.type || hasTransform(property) ? undefined : classes.options.undeclared;
  return {
    forms: new PropertyForms(property, (declared) => undeclared ?? new Form(declared, classes)),
    // A transform may have made anything of what the @Type declares, so only a class of objects still counts.
    untransformed: new PropertyForms(
      property,
      ({ class: target, options }) =>
        new UntransformedValue(scalarOfClass(target) ? {} : { class: target, options }, classes),
    ),
  };
}

/** As in class-transformer, these three convert what they read, but only where the meaning is plain. */
const CONVERTING = new Map<unknown, readonly [BasicName, ScalarForm['read']]>([
  [String, ['STRING', readString]],
  [Boolean, ['BOOLEAN', readBoolean]],
  [Number, ['DOUBLE', readNumber]],
]);

function readBoolean(json: unknown): boolean | undefined {
  const text = isJsonObject(json) ? '' : String(withNumbers(json));
  return /^(?:true|1)$/i.test(text) || (/^(?:false|0)$/i.test(text) ? false : undefined);
}

function readString(json: unknown, isExact: boolean): string | undefined {
  if (typeof json === 'number' && !isExact) throw SOURCE_NEEDED;
  return isJsonObject(json) ? undefined : (literalOf(json) ?? String(json));
}

function readNumber(json: unknown): unknown {
  const converted = typeof json === 'string' && json.trim() !== '' ? Number(json) : NaN;
  return Number.isNaN(converted) ? basicForm('DOUBLE').read(json, true) : converted;
}

export function scalarOfClass(target: Class | undefined): ScalarForm | undefined {
  const [name, read] = CONVERTING.get(target) ?? [];
  return name && read ? { ...basicForm(name), read } : builtinWith(target?.prototype)?.form;
}

class DtoValue extends UntypedForm {
  protected readonly scalar: ScalarForm | undefined;
  /** The form of what a declared Set or Map holds. */
  private readonly elements: DtoValue;

  constructor(
    protected readonly declared: Declared,
    protected readonly classes: DtoClasses,
  ) {
    super();
    const scalar = declared.collection ? undefined : scalarOfClass(declared.class);
    this.scalar = scalar && this.reading(scalar);
    this.elements = declared.collection ? this.withDeclaration({ ...declared, collection: undefined }) : this;
  }

  protected reading(scalar: ScalarForm): ScalarForm {
    return withEpoch(scalar, this.classes.options.epochUnit);
  }

  /** The same kind of form for another declaration. */
  protected withDeclaration(declared: Declared): DtoValue {
    return new (this.constructor as typeof DtoValue)(declared, this.classes);
  }

  override write(value: unknown, depth: number): string {
    const { scalar, declared } = this;
    if (hasAddedKey(value)) return this.writeMismatch(value, depth);
    if (value === null || value === undefined || !(scalar || declared.collection))
      return super.write(value, depth);
    if (scalar && isExactly(value, declared.class)) return scalar.write(value);
    if (isExactly(value, declared.collection))
      return this.elements.writeCollection(value as Set<unknown>, depth + 1);
    return scalar && isCollection(value) ? super.write(value, depth) : this.writeMismatch(value, depth);
  }

  override read(json: unknown, depth: number, isExact: boolean): unknown {
    const { scalar, elements, declared } = this;
    if (json === null) return null;
    if (isTagged(json))
      return elements === this ? super.read(json, depth, isExact) : elements.read(json, depth, isExact);
    if (declared.collection === Set && Array.isArray(json)) return elements.readSet(json, depth + 1, isExact);
    if (declared.collection === Map && isJsonObject(json)) return elements.readMap(json, depth + 1, isExact);
    if (declared.collection) return elements.read(json, depth, isExact);
    const isElement = !Array.isArray(json) || (scalar?.kind === 'array' && !json.some(Array.isArray));
    return scalar && isElement ? readScalar(scalar, json, isExact) : super.read(json, depth, isExact);
  }

  protected override writeObject(value: object, depth: number): string {
    if (this.declared.class === undefined || isCollection(value)) return super.writeObject(value, depth);
    return this.writeOther(value, depth);
  }

  protected writeOther(value: unknown, depth: number): string {
    const { class: declared, options } = this.declared;
    const target = typeof value === 'object' && value !== null ? classOfInstance(value) : undefined;
    const subtype = options?.discriminator?.subTypes.find((candidate) => candidate.value === target);
    if (target === undefined || (target !== declared && !subtype)) return this.writeMismatch(value, depth);
    const text = this.classes.of(target).write(value as JsonObject, depth);
    return options?.discriminator
      ? this.discriminated(text, value as JsonObject, options.discriminator.property, subtype?.name)
      : text;
  }

  /** Adds the subtype's name: in `$class`, if the discriminator would add a property, drop one, or choose wrongly. */
  private discriminated(text: string, instance: JsonObject, key: string, name: string | undefined): string {
    const field = this.classes.of(classOfInstance(instance) as Class).fieldAt(key);
    const isWritten = field.toPlain.isCarried && (field.isExposed || Object.hasOwn(instance, field.name));
    const isKept = this.declared.options?.keepDiscriminatorProperty === true;
    if (name === undefined) return isWritten ? withFirstEntry(CLASS_KEY, 'null', text) : text;
    if (isWritten && isKept && instance[field.name] === name) return text;
    return withFirstEntry(isWritten || isKept ? CLASS_KEY : key, quote(name), text);
  }

  protected writeMismatch(value: unknown, _depth: number): string {
    const declared = this.declared.collection ?? this.declared.class;
    throw new SerializationError({
      expected: declared
        ? `an instance of ${declared.name} itself, as its @Type says`
        : 'plain data, or a class that a @Type names',
      received: describeValue(value),
      remedy: declared
        ? 'Correct the value, or list its class in a discriminator.'
        : 'Add @Type(() => Class), convert it with @Transform, or mark it with @Exclude().',
    });
  }

  /** A Map with other keys than strings keeps its tag. */
  protected writeCollection(value: Set<unknown> | Map<unknown, unknown>, depth: number): string {
    if (isInstance(value, Set)) return this.writeArray([...value], depth);
    if (![...value.keys()].every((key) => typeof key === 'string' && key !== '$value'))
      return super.writeObject(value, depth);
    return `{${Array.from(value, ([key, item]) => `${quote(key as string)}:${writeAt(this, item, depth, { key })}`).join()}}`;
  }

  private readMap(json: JsonObject, depth: number, isExact: boolean): Map<unknown, unknown> {
    return this.readPairs(
      orderedKeys(json, isExact).map((key) => [key, json[key]]),
      depth,
      isExact,
    );
  }

  /** A `@Type` says nothing of a Map's keys. */
  protected override get keys(): JsonForm {
    return this.declared.class === undefined ? this : new DtoValue({}, this.classes);
  }

  protected override readObject(json: JsonObject, depth: number, isExact: boolean): unknown {
    if (this.declared.class === undefined || isTagged(json)) return super.readObject(json, depth, isExact);
    return this.readInstance(json, depth, isExact);
  }

  protected readInstance(json: JsonObject, depth: number, isExact: boolean): unknown {
    const { class: declared, options: { discriminator, keepDiscriminatorProperty } = {} } = this.declared;
    const isNamed = json[CLASS_KEY] !== undefined;
    const name = isNamed ? json[CLASS_KEY] : discriminator && json[discriminator.property];
    const subtype = discriminator?.subTypes.find((candidate) => candidate.name === name);
    const target = subtype?.value ?? declared;
    if (target === undefined || (isNamed && name !== null && !subtype))
      throw badJson({ expected: "a name from the @Type's discriminator", remedy: CORRECT_JSON }, name);
    const isDropped = subtype && !isNamed && !keepDiscriminatorProperty;
    return this.classes
      .of(target)
      .read(json, depth, isExact, isDropped ? discriminator?.property : undefined);
  }
}

/** What a property holds after its transform, which may be a Date or the like whatever its `@Type` says. */
class UntransformedValue extends DtoValue {
  protected override writeMismatch(value: unknown, depth: number): string {
    const isOfClass =
      this.declared.class && typeof value === 'object' && value !== null && classOfInstance(value) !== Object;
    return isOfClass ? this.withDeclaration({}).write(value, depth) : super.writeMismatch(value, depth);
  }
}

/**
 * Transforms expect the JSON that class-transformer writes, so a value that class-transformer can write gets no tag.
 */
class TransformedValue extends DtoValue {
  /** The transform decides the final value, so it receives what class-transformer would give it. */
  protected override reading(scalar: ScalarForm): ScalarForm {
    const Convert = this.declared.class as unknown as (json: unknown) => unknown;
    if (!CONVERTING.has(Convert)) return withEpoch(scalar, this.classes.options.epochUnit ?? 'milliseconds');
    return { ...scalar, read: (json, isExact) => scalar.read(json, isExact) ?? Convert(withNumbers(json)) };
  }

  override write(value: unknown, depth: number): string {
    return typeof value === 'bigint' ? String(value) : super.write(value, depth);
  }

  protected override writeObject(value: object, depth: number): string {
    if (isInstance(value, Set) || isInstance(value, Map)) return this.writeCollection(value, depth);
    return builtinWith(localPrototypeOf(value))?.form.write(value) ?? super.writeObject(value, depth);
  }

  protected override writeMismatch(value: unknown, depth: number): string {
    if (hasAddedKey(value)) return super.writeMismatch(value, depth);
    if (this.declared.class ?? this.declared.collection) return this.withDeclaration({}).write(value, depth);
    const target = typeof value === 'object' && value !== null ? classOfInstance(value) : undefined;
    return target
      ? this.classes.of(target).write(value as JsonObject, depth)
      : super.writeMismatch(value, depth);
  }
}

function isExactly(value: unknown, target: Class | undefined): boolean {
  return localPrototypeOf(value as object) === target?.prototype;
}

function isCollection(value: unknown): boolean {
  return isExactly(value, Array) || isExactly(value, Set) || isExactly(value, Map);
}
