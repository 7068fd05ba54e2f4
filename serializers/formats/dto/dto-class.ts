// The properties of one DTO class, to and from the entries of a JSON object.
import {
  type Class,
  describeValue,
  DeserializationError,
  fieldStep,
  isInstance,
  localPrototypeOf,
  type Problem,
  readFailure,
  SerializationError,
  writeFailure,
} from '../../core/index.js';
import { addProperty, hiddenStateOf, symbolKeyOf } from '../../model/index.js';
import {
  CLASS_KEY,
  EntryWriter,
  escapeKey,
  exactTree,
  type JsonObject,
  keysListedIn,
  UNDEFINED_KEY,
  unescapeKey,
  UNTRANSFORMED_KEY,
  withFirstEntry,
  withNumbers,
} from '../json/index.js';
import {
  decoratedNamesOf,
  type DtoOptions,
  type DtoProperty,
  hasTransform,
  propertyOf,
} from './dto-metadata.js';
import { formsOf, type PropertyForms } from './dto-value.js';

interface Field extends DtoProperty {
  readonly forms: PropertyForms;
  readonly untransformed: PropertyForms;
}

interface Place {
  readonly instance: JsonObject;
  readonly depth: number;
}

interface Writing extends Place {
  readonly entries: EntryWriter;
  /** The objects that went through a transform, with their text. */
  readonly transformed: [Field, string | undefined][];
  /** The keys whose transforms were left out. */
  readonly untransformed: string[];
}

interface Reading extends Place {
  readonly json: JsonObject;
  readonly isExact: boolean;
  readonly untransformed: readonly string[];
}

/** Names come from the data, so only so many are remembered. */
const MOST_FIELDS_KEPT = 1000;

/** The classes that one `Types.JSON` has met. */
export class DtoClasses {
  private readonly classes = new Map<Class, DtoClass>();

  constructor(readonly options: DtoOptions) {}

  of(target: Class): DtoClass {
    let dto = this.classes.get(target);
    if (dto === undefined) this.classes.set(target, (dto = new DtoClass(target, this)));
    return dto;
  }
}

export class DtoClass {
  readonly decorated: readonly Field[];
  private readonly fields = new Map<string, Field>();
  private readonly hiddenStateProblem?: Problem;
  private readonly exposed: readonly Field[];
  private readonly renamed: ReadonlyMap<string, Field>;

  constructor(
    private readonly target: Class,
    private readonly classes: DtoClasses,
  ) {
    const hidden = hiddenStateOf(target);
    if (hidden) this.hiddenStateProblem = { ...WHOLE_STATE, received: `one with ${hidden}` };
    this.decorated = decoratedNamesOf(target).map((name) => this.field(name));
    this.exposed = this.decorated.filter((field) => field.isExposed);
    this.renamed = new Map(
      this.exposed.filter(({ key, name }) => key !== name).map((field) => [field.key, field]),
    );
  }

  field(name: string): Field {
    let field = this.fields.get(name);
    if (field === undefined) {
      const property = propertyOf(this.target, name, this.classes.options);
      field = { ...property, ...formsOf(property, this.classes) };
      if (this.fields.size < MOST_FIELDS_KEPT) this.fields.set(name, field);
    }
    return field;
  }

  fieldAt(key: string): Field {
    return this.renamed.get(key) ?? this.field(key);
  }

  write(instance: JsonObject, depth: number): string {
    if (this.hiddenStateProblem) throw new SerializationError(this.hiddenStateProblem);
    if (symbolKeyOf(instance) !== undefined) throw new SerializationError(SYMBOL_KEY);
    const writing: Writing = {
      instance,
      depth,
      entries: new EntryWriter(),
      transformed: [],
      untransformed: [],
    };
    for (const name of Object.keys(instance)) this.writeField(this.field(name), true, writing);
    for (const field of this.exposed)
      if (!Object.hasOwn(instance, field.name)) this.writeField(field, false, writing);
    const text = writing.entries.finish();
    if (writing.transformed.length > 0) this.verifyTransforms(writing, text);
    if (writing.untransformed.length === 0) return text;
    return withFirstEntry(UNTRANSFORMED_KEY, JSON.stringify(writing.untransformed), text);
  }

  /** `skippedKey` is a discriminator that is not to become a property. */
  read(json: JsonObject, depth: number, isExact: boolean, skippedKey?: string): object {
    if (this.hiddenStateProblem) throw new DeserializationError(this.hiddenStateProblem);
    const instance = Object.create(this.target.prototype as object) as JsonObject;
    const untransformed = keysListedIn(json, UNTRANSFORMED_KEY);
    // Text from outside must not be able to turn a transform off.
    if (untransformed.length > 0 && !this.classes.options.isRecord) throw new DeserializationError(A_RECORD);
    const reading: Reading = { json, instance, depth, isExact, untransformed };
    for (const key in json) {
      if (key !== CLASS_KEY && key !== UNDEFINED_KEY && key !== UNTRANSFORMED_KEY && key !== skippedKey)
        this.readField(this.fieldAt(unescapeKey(key)), json[key], reading);
    }
    for (const key of keysListedIn(json, UNDEFINED_KEY))
      this.readField(this.fieldAt(key), undefined, reading);
    for (const field of this.exposed)
      if (field.toClass.transform && !untransformed.includes(field.key))
        this.supplyByTransform(field, reading);
    return instance;
  }

  /** As in class-transformer, a transform may supply an exposed property that the JSON lacks. */
  private supplyByTransform(field: Field, reading: Reading): void {
    const { key, name } = field;
    const { json, instance } = reading;
    if (Object.hasOwn(json, escapeKey(key)) || Object.hasOwn(instance, name)) return;
    this.readField(field, undefined, reading);
    if (Object.hasOwn(instance, name) && instance[name] === undefined) delete instance[name];
  }

  private writeField(field: Field, isOwn: boolean, writing: Writing): void {
    const { name, member } = field;
    const { instance } = writing;
    const keepsValue = this.classes.options.isRecord && hasTransform(field);
    if (!field.toPlain.isCarried || (keepsValue && !isRead(field))) return;
    try {
      const problem = isOwn ? this.problemWithOwn(field) : groupsProblem(field);
      if (problem) throw new SerializationError(problem);
      const value = !isOwn && member?.value ? (instance[name] as () => unknown)() : instance[name];
      const text = keepsValue ? untransformedText(field, value, writing) : textOf(field, value, writing);
      if (text !== undefined || isOwn) writing.entries.add(field.key, text);
    } catch (error) {
      throw writeFailure(error, this.target.name, fieldStep(name));
    }
  }

  private problemWithOwn(field: Field): Problem | undefined {
    const owner = this.fieldAt(field.key);
    if (owner.name === field.name) return shadowProblem(field) ?? groupsProblem(field);
    return {
      expected: `one property with the key ${describeValue(field.key)}`,
      received: `this one and ${owner.name}`,
      remedy: 'Rename one with @Expose({ name }), or mark it with @Exclude().',
    };
  }

  private readField(field: Field, item: unknown, reading: Reading): void {
    const { instance } = reading;
    if (!field.toClass.isCarried || (field.isExposed && !isRead(field))) return;
    try {
      const problem = field.member?.set
        ? groupsProblem(field)
        : (shadowProblem(field) ?? groupsProblem(field));
      if (problem) throw new DeserializationError(problem);
      const value = valueOf(field, item, reading);
      if (field.member) instance[field.name] = value;
      else addProperty(instance, field.name, value);
    } catch (error) {
      throw readFailure(error, this.target.name, fieldStep(field.name));
    }
  }

  /**
   * Checks that transforms can be undone. In text, a transform may change a value on purpose, but a Date that comes
   * back as a string is an error. In a record, the value that comes back must also be written as the same text again.
   */
  private verifyTransforms({ instance, depth, transformed }: Writing, text: string): void {
    const json = exactTree(text, this.target.name) as JsonObject;
    const reading: Reading = { json, instance, depth, isExact: true, untransformed: [] };
    for (const [field, written] of transformed) {
      try {
        const after = valueOf(field, json[escapeKey(field.key)], reading);
        const change = changeOfKind(instance[field.name], after);
        if (change) throw new SerializationError(change);
        if (this.classes.options.isRecord && transformedText(field, after, reading) !== written)
          throw new SerializationError(TRANSFORMS_DO_NOT_UNDO);
      } catch (error) {
        const failure = error instanceof DeserializationError ? error.as(SerializationError) : error;
        throw withoutRetry(writeFailure(failure, this.target.name, fieldStep(field.name)));
      }
    }
  }
}

function transformedText(field: Field, value: unknown, { instance, depth }: Place): string | undefined {
  const plain = field.toPlain.transform ? field.toPlain.transform(value, instance) : value;
  return plain === undefined ? undefined : field.forms.formFor(instance, instance).write(plain, depth);
}

function textOf(field: Field, value: unknown, writing: Writing): string | undefined {
  const text = transformedText(field, value, writing);
  if (hasTransform(field) && isRead(field) && isObjectOrBigInt(value))
    writing.transformed.push([field, text]);
  return text;
}

/**
 * The errors for values that failed both with and without their transforms. If each enclosing property tried again, the
 * time would double at each level.
 */
const unretriedFailures = new WeakSet<object>();

function withoutRetry(error: unknown): unknown {
  if (error instanceof SerializationError) unretriedFailures.add(error);
  return error;
}

/** Writes the value without its transforms. They are used only for a value that JSON cannot hold, such as a URL. */
function untransformedText(field: Field, value: unknown, writing: Writing): string | undefined {
  const { instance, depth } = writing;
  try {
    const text =
      value === undefined ? undefined : field.untransformed.formFor(instance, instance).write(value, depth);
    writing.untransformed.push(field.key);
    return text;
  } catch (error) {
    if (unretriedFailures.has(error as object)) throw error;
  }
  try {
    return textOf(field, value, writing);
  } catch (error) {
    throw withoutRetry(error);
  }
}

function valueOf(field: Field, item: unknown, reading: Reading): unknown {
  const { json, instance, depth, isExact } = reading;
  const isUntransformed = reading.untransformed.includes(field.key);
  const forms = isUntransformed ? field.untransformed : field.forms;
  const value = item === undefined ? undefined : forms.formFor(instance, json).read(item, depth, isExact);
  const { transform } = field.toClass;
  return transform && !isUntransformed ? transform(value, isExact ? withNumbers(json) : json) : value;
}

/** An exposed getter or method is written for other readers. */
function isRead({ toClass, member }: Field): boolean {
  return toClass.isCarried && (member === undefined || member.set !== undefined);
}

function isObjectOrBigInt(value: unknown): boolean {
  return typeof value === 'bigint' || (typeof value === 'object' && value !== null);
}

function changeOfKind(before: unknown, after: unknown): Problem | undefined {
  if (!isObjectOrBigInt(before)) return undefined;
  if (!isObjectOrBigInt(after) || localPrototypeOf(before as object) !== localPrototypeOf(after as object)) {
    return {
      expected: `its @Transform to bring back ${describeValue(before)}`,
      received: describeValue(after),
      remedy: 'Add a @Type, or the inverse @Transform with toClassOnly.',
    };
  }
  const elementsAfter = elementsOf(after);
  return elementsOf(before).reduce<Problem | undefined>(
    (change, part, index) =>
      change ?? (index < elementsAfter.length ? changeOfKind(part, elementsAfter[index]) : undefined),
    undefined,
  );
}

/** The parts of an instance are not listed, because the instance's own transform handles them. */
function elementsOf(value: unknown): readonly unknown[] {
  if (Array.isArray(value)) return value;
  if (isInstance(value, Set) || isInstance(value, Map)) return [...value.values()];
  if (localPrototypeOf(value as object) !== Object.prototype) return [];
  return Object.keys(value as object)
    .sort()
    .map((key) => (value as JsonObject)[key]);
}

const WHOLE_STATE = {
  expected: 'a class whose state is all in its fields',
  remedy: 'Use ordinary fields, or convert it to plain data and back with @Transform.',
};

const TRANSFORMS_DO_NOT_UNDO: Problem = {
  expected: 'a value that JSON can hold, or transforms that undo each other',
  received: 'one that they change',
  remedy: 'Add a @Type for its class, or the inverse @Transform.',
};

const A_RECORD: Problem = {
  expected: 'JSON to which the transforms apply',
  received: `a serializer's record, with ${UNTRANSFORMED_KEY}`,
  remedy: "Read it with the serializer's decode, or write it with JsonConverter.",
};

const SYMBOL_KEY: Problem = {
  expected: 'properties that strings name',
  received: 'one named by a symbol',
  remedy: 'Give it a string as its name.',
};

function shadowProblem({ member }: Field): Problem | undefined {
  return (
    member && {
      expected: "a name that none of the class's methods and accessors has",
      received: 'the name of one',
      remedy: 'Rename the property, or mark it with @Exclude().',
    }
  );
}

function groupsProblem({ unchosenGroups }: Field): Problem | undefined {
  return (
    unchosenGroups && {
      expected: 'a choice of groups',
      received: `none, for a property of ${unchosenGroups.join(', ')}`,
      remedy: 'Write Types.JSON(Class, { groups }), with an empty array to leave such properties out.',
    }
  );
}
