// Converts data that the generic serializer stored. Such data has no description, so each value is converted to today's
// type as it is read. A value that cannot be converted is passed on unchanged, and the checks of today's type refuse
// it.
import { type Class, describeValue, DeserializationError, js, once, PathError } from '../core/index.js';
import {
  childrenOf,
  hasMigrationWithin,
  constantsByValue,
  type Conversion,
  lower,
  type PojoType,
  resolve,
  type ResolvedType,
  revisionOf,
  type SerializerContext,
  type TypeDescriptor,
} from '../model/index.js';
import { alternativesOf, holdsAbsent } from './alternatives.js';
import {
  asFunction,
  calling,
  checking,
  compileConvert,
  type Convert,
  convertParts,
  composeConversions,
  migrating,
} from './conversion-code.js';
import { convertValue, memberOr, refuseValue } from './conversions.js';
import { MemberIndex } from './member-index.js';
import { slotsOfValue, tagsOf } from './member-slots.js';
import { buildFromStored } from './record-conversion.js';

export class GenericValueMigration {
  private readonly conversions = new Map<ResolvedType, Conversion | undefined>();
  private readonly functions = new Map<Conversion | undefined, Convert>();
  /**
   * Counts the properties that were dropped without being declared as removed. A union uses it to see whether a member
   * loses data.
   */
  private droppedCount = 0;

  /** For the instances of described classes, which the generic serializer has already taken through `migratedFrom`. */
  private readonly ofInstances = once(() => new GenericValueMigration(this.context, true));

  constructor(
    private readonly context: SerializerContext,
    private readonly isMigrated = false,
  ) {}

  /**
   * `storedRevision` applies to the value itself. The values inside it are assumed to be older than every migration.
   */
  as(type: TypeDescriptor, storedRevision = 0): Convert {
    const conversion = this.conversionTo(type, storedRevision);
    if (!this.functions.has(conversion))
      this.functions.set(
        conversion,
        asFunction(this.context, () => conversion),
      );
    return this.functions.get(conversion)!;
  }

  conversionTo(descriptor: TypeDescriptor, storedRevision = 0): Conversion | undefined {
    const type = resolve(descriptor);
    if (this.isMigrated || type.kind !== 'pojo' || type.class === undefined || !hasMigrationWithin(type))
      return this.migrationTo(type, this.isMigrated ? Infinity : storedRevision);
    const { class: target } = type;
    const fromOther = asFunction(this.context, () => this.migrationTo(type, storedRevision));
    return calling(convertValue, (value) =>
      (value instanceof target ? this.ofInstances().as(type) : fromOther)(value),
    );
  }

  private migrationTo(type: ResolvedType, storedRevision: number): Conversion | undefined {
    const { context, conversions } = this;
    if (revisionOf(type) > storedRevision) {
      const { earlier } = type.migration!;
      return composeConversions(
        composeConversions(this.conversionTo(earlier, storedRevision), checking(earlier, context)),
        migrating(type, context),
      );
    }
    if (!conversions.has(type)) {
      // A recursive type refers to this placeholder while its own conversion is being built.
      conversions.set(type, calling(asFunction(context, () => conversions.get(type))));
      conversions.set(type, this.create(type));
    }
    return conversions.get(type);
  }

  private create(type: ResolvedType): Conversion | undefined {
    const node = lower(type);
    if (type.kind === 'enum' && type.otherwise !== undefined)
      return calling(otherwiseOf(type.members, type.otherwise));
    if (node.kind === 'scalar') return node.adopt && calling(node.adopt);
    if (node.kind === 'opaque' || node.kind === 'mapped')
      return type.kind === 'protobuf' ? calling(withoutClasses) : undefined;
    if (type.kind === 'union') return calling(this.union(type));
    if (type.kind === 'pojo') return calling(convertValue, this.record(type));
    return convertParts(
      type,
      childrenOf(type).map((child) => this.conversionTo(child.type)),
      this.context,
    );
  }

  /**
   * Chooses a member for each value by the rules of member-matching.ts: by its class, by its tag, by an identical
   * structure, or else the only member that can hold it.
   */
  private union(type: ResolvedType): Convert {
    const { context } = this;
    const index = once(() => new MemberIndex(alternativesOf(type), context));
    const checks = new Map<ResolvedType, Convert>();
    const attempt = (member: ResolvedType, fit: () => unknown): { value: unknown }[] => {
      if (!checks.has(member))
        checks.set(
          member,
          asFunction(context, () => checking(member, context)),
        );
      const { droppedCount } = this;
      try {
        const value = checks.get(member)!(fit());
        return this.droppedCount === droppedCount ? [{ value }] : [];
      } catch (error) {
        if (error instanceof PathError) return [];
        throw error;
      } finally {
        this.droppedCount = droppedCount;
      }
    };
    const isPlainlyToday = once(
      () => new Set(index().members.filter((member) => !hasMigrationWithin(member))),
    );
    const fit: Convert = (value) => {
      if (
        (value === null && holdsAbsent(type, 'null')) ||
        (value === undefined && holdsAbsent(type, 'undefined'))
      )
        return value;
      const slots = slotsOfValue(value);
      const named =
        isObject(value) && classOfValue(value) !== Object ? index().named(classOfValue(value).name) : [];
      const tagged = new Set(slots.flatMap((slot) => index().tagged(tagsOf(slot))));
      const declared =
        named.length > 0 ? named : [...tagged].filter((member) => !index().contradicts(member, slots));
      if (declared.length === 1) return this.as(declared[0])(value);
      const candidates = declared.length > 1 ? declared : index().members;
      if (
        candidates.some((member) => isPlainlyToday().has(member) && attempt(member, () => value).length > 0)
      )
        return value;
      const holders = candidates.flatMap((member) => attempt(member, () => this.as(member)(value)));
      if (holders.length === 1) return holders[0].value;
      const problem =
        holders.length === 0
          ? "no member of today's union can hold without loss"
          : "several members of today's union could be";
      return refuseValue(
        `stored as ${describeValue(value)}, which ${problem}. Choose the member with migratedFrom(Types.GENERIC(), …).`,
      );
    };
    return memoizeConversion(fit);
  }

  private record(type: PojoType): Convert {
    const { context } = this;
    const convert = compileConvert(context, (emit) => {
      const others = {
        holder: js`value`,
        except: [],
        isRest: false,
        fit: (part: TypeDescriptor) => this.conversionTo(part),
      };
      const plan = { today: type, path: type.name, context, values: [], others };
      return { code: buildFromStored(plan, js`record`, emit), result: js`record` };
    });
    const names = [Object.name, type.name, ...type.aliases];
    const known = new Set([
      ...type.fields.flatMap(({ name, aliases }) => [name, ...aliases]),
      ...type.transients,
      ...(type.removed ?? []),
    ]);
    return (value) => {
      if (!isObject(value)) return value;
      const storedClass = classOfValue(value);
      if (type.class && value instanceof type.class) {
        if (constantsByValue(type.class).has(value) || context.choose(type).family === 'custom') return value;
        if (storedClass !== type.class)
          return this.as(context.subclassesOf(type).describe(storedClass))(value);
      } else if (!names.includes(storedClass.name)) {
        const remedy = `If the class was renamed, give ${type.name} the former name '${storedClass.name}'.`;
        throw new DeserializationError(
          { expected: `a stored ${type.name}`, received: describeValue(value), remedy },
          type.name,
        );
      }
      if (!type.rest && Object.keys(value).some((key) => !known.has(key))) this.droppedCount++;
      return convert(value);
    };
  }
}

/**
 * Caches the result for each value. A recursive union tries each member, and would otherwise convert a value once for
 * each path that leads to it.
 */
function memoizeConversion(fit: Convert): Convert {
  const outcomes = new WeakMap<object, () => unknown>();
  return (value) => {
    if (!isObject(value)) return fit(value);
    if (!outcomes.has(value)) {
      try {
        const result = fit(value);
        outcomes.set(value, () => result);
      } catch (error) {
        if (!(error instanceof DeserializationError)) throw error;
        const first = error.as(DeserializationError);
        outcomes.set(value, () => {
          throw first.as(DeserializationError);
        });
      }
    }
    return outcomes.get(value)!();
  };
}

/**
 * Reads a string or a number that the enum lacks as the enum's `otherwise`. A value of any other kind stays unchanged.
 */
function otherwiseOf(members: readonly { readonly value: unknown }[], otherwise: unknown): Convert {
  const values = new Set(members.map(({ value }) => value));
  return (value) => (typeof value === typeof otherwise ? memberOr(value, values, otherwise) : value);
}

function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}

function classOfValue(value: object): Class {
  return (Object.getPrototypeOf(value)?.constructor ?? Object) as Class;
}

/**
 * A message whose class was not registered is read as an instance of a placeholder class, but its coder needs plain
 * data.
 */
function withoutClasses(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutClasses);
  if (value instanceof Map) return new Map(Array.from(value, ([key, item]) => [key, withoutClasses(item)]));
  if (!isObject(value) || Object.prototype.toString.call(value) !== '[object Object]') return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withoutClasses(item)]));
}
