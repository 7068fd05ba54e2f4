// Generic values. An ordinary instance is an object with `$class`; what JSON cannot show is its serializer's bytes.
import { type Class, classOfInstance, type Coder, decode, once, withWorkspace } from '../../core/index.js';
import {
  constantsOf,
  declarationOf,
  type GenericType,
  hiddenStateOf,
  type PojoType,
  type SerializerContext,
  transientsOf,
  typesWithin,
} from '../../model/index.js';
import { ObjectPlanner } from '../generic/index.js';
import { builtinNamed } from './builtins.js';
import type { JsonForm, JsonOptions } from './form.js';
import { basicForm, quote, readScalar } from './scalar-forms.js';
import { badJson, isJsonObject, type JsonObject } from './source.js';
import { PlainForm } from './plain-form.js';
import { CLASS_KEY, escapeKey, isTagged, tagged, type Tagged, withFirstEntry } from './tags.js';
import { UntypedForm } from './untyped.js';

const BYTES_TAG = 'GENERIC_BYTES';

/** Beside `$class`, it says that the object is what the class's decorators made of the instance. */
export const MASKED_KEY = '$masked';

/** The serializer of a class that masks some of its properties. */
export interface MaskedJson {
  /** `undeclared` is the form of the properties that no decorator speaks of. */
  maskedForm(undeclared: JsonForm): JsonForm;
}

const TAG_NAMES = ['undefined', 'SET', 'MAP', BYTES_TAG];

const ANY_VALUE: GenericType = { kind: 'generic' };

/** A coder's bytes, in base64. */
export function bytesForm(coder: Coder): JsonForm {
  return {
    write: (value) =>
      withWorkspace((output) => {
        coder.write(value, output);
        return basicForm('BYTES').write(output.toBytes());
      }),
    read: (json) =>
      decode(
        { deserialize: (input) => coder.read(input) },
        readScalar(basicForm('BYTES'), json, true) as Uint8Array,
      ),
  };
}

export function genericForm(type: GenericType, context: SerializerContext, options: JsonOptions): JsonForm {
  if (options.tags === false && type.class === undefined) return new PlainForm();
  const form = new GenericForm(context);
  return {
    write(value, depth) {
      // A plain object would come back as an instance. The serializer refuses it, if it must.
      if (type.class && classOfInstance(Object(value)) === Object)
        return form.writeBytes(context.coderFor(type).copy(value, depth));
      try {
        return form.write(value, 0);
      } catch {
        // The generic serializer can write cycles, and throws the error for a value that cannot be written at all.
        return form.writeBytes(value);
      }
    },
    read(json, _depth, hasSource) {
      // Other programs do not name the class, which the type then supplies.
      const isUnnamed = isJsonObject(json) && json[CLASS_KEY] === undefined && !isTagged(json);
      return isUnnamed && type.class && form.isOrdinary(type.class)
        ? form.build(type.class, json, 0, hasSource)
        : form.read(json, 0, hasSource);
    },
  };
}

interface InstancePlan {
  readonly masked: JsonForm | undefined;
  readonly description?: PojoType;
  /** The instance's text, without its class. */
  write(instance: object, depth: number): string;
}

class GenericForm extends UntypedForm {
  private readonly bytes: JsonForm;
  /** For each class met so far. It is undefined for a class whose instances are not all in their fields. */
  private readonly plans = new Map<Class, InstancePlan | undefined>();
  /** Null for a name that two classes have. */
  private readonly classes = new Map<unknown, Class | null>();
  /** Such as `Currency.EUR`, which only the generic serializer brings back as itself. */
  private readonly constants = new Set<object>();

  constructor(private readonly context: SerializerContext) {
    super();
    this.bytes = bytesForm(context.coderFor(ANY_VALUE));
    for (const known of context.classes.known) this.learn(known);
  }

  isOrdinary(target: Class): boolean {
    return this.planFor(target) !== undefined;
  }

  private planFor(target: Class): InstancePlan | undefined {
    if (!this.plans.has(target)) {
      this.plans.set(target, this.plan(target));
      for (const { value } of constantsOf(target)) this.constants.add(value);
      if (!this.classes.has(this.nameOf(target))) this.learn(target);
    }
    return this.plans.get(target);
  }

  private plan(target: Class): InstancePlan | undefined {
    const { classes } = this.context;
    const serializer = classes.serializerFor(target);
    const masked = (serializer as Partial<MaskedJson> | undefined)?.maskedForm?.(this);
    if (target === Object || (serializer && !masked) || hiddenStateOf(target)) return undefined;
    if (masked)
      return {
        masked,
        write: (value, depth) => withFirstEntry(MASKED_KEY, 'true', masked.write(value, depth)),
      };
    const transients = once(() => transientsOf(target, classes));
    const description = declarationOf(target, classes);
    // Only the generic serializer knows where in an instance a described plain object lies.
    const hasInnerTransients = [...(description ? typesWithin(description) : [])].some(
      (type) => type.kind === 'pojo' && type.class === undefined && type.transients.length > 0,
    );
    const write = (value: object, depth: number): string => {
      const instance = hasInnerTransients
        ? (this.context.coderFor(ANY_VALUE).copy(value, 0) as object)
        : value;
      const keys = Object.keys(instance).filter((key) => !transients().includes(key));
      return this.writeFields(instance, keys, depth);
    };
    return { masked, description, write };
  }

  writeBytes(value: unknown): string {
    return tagged(BYTES_TAG, this.bytes.write(value, 0));
  }

  build(target: Class, json: JsonObject, depth: number, hasSource: boolean): object {
    const { masked, description } = this.planFor(target)!;
    if (masked && json[MASKED_KEY] === true) return masked.read(json, depth, hasSource) as object;
    const instance = this.readFields(
      json,
      Object.create(target.prototype as object) as object,
      depth,
      hasSource,
    );
    if (description)
      ObjectPlanner.of(this.context).migration.migrateKeys(instance as JsonObject, description);
    return instance;
  }

  /** A plain object's `$value` is escaped only where the object would be read as a tagged value. */
  protected override escaperFor(value: JsonObject, keys: readonly string[]): (key: string) => string {
    if (!keys.includes('$value')) return escapeKey;
    const { $type: name } = value;
    const isTagName =
      typeof name === 'string' && (TAG_NAMES.includes(name) || builtinNamed(name) !== undefined);
    return isTagName ? escapeKey : (key) => (key === '$value' ? key : escapeKey(key));
  }

  protected writeOther(value: unknown, depth: number): string {
    if (typeof value !== 'object' || value === null) return this.writeBytes(value);
    const target = classOfInstance(value);
    const keys = Object.keys(value);
    const isNamed = target && this.isOrdinary(target) && this.classes.get(this.nameOf(target)) === target;
    if (!isNamed || this.constants.has(value) || keys.length !== Reflect.ownKeys(value).length)
      return this.writeBytes(value);
    return withFirstEntry(CLASS_KEY, quote(this.nameOf(target)), this.planFor(target)!.write(value, depth));
  }

  protected readInstance(json: JsonObject, depth: number, hasSource: boolean): unknown {
    const target = this.classes.get(json[CLASS_KEY]);
    if (target && this.isOrdinary(target)) return this.build(target, json, depth, hasSource);
    const remedy = 'Register the class with registerKryoType, and pass that config.';
    throw badJson({ expected: 'the name of one known class', remedy }, json[CLASS_KEY]);
  }

  protected override readTagged(json: Tagged, depth: number, hasSource: boolean): unknown {
    return json.$type === BYTES_TAG
      ? this.bytes.read(json.$value, depth, hasSource)
      : super.readTagged(json, depth, hasSource);
  }

  private nameOf(target: Class): string {
    return this.context.classes.namesOf(target)[0];
  }

  private learn(target: Class): void {
    for (const name of this.context.classes.namesOf(target))
      this.classes.set(name, this.classes.has(name) ? null : target);
  }
}
