// Migrates a stored POJO to today's type, field by field.
import {
  type Class,
  type Code,
  fieldStep,
  Incompatibility,
  js,
  NOTHING,
  Path,
  type Scope,
} from '../core/index.js';
import {
  constantFinder,
  constantsByValue,
  type Conversion,
  hasMigrationWithin,
  lower,
  type PojoType,
  type ProductNode,
  prototypeOf,
  storedNamesOf,
  type TypeDescriptor,
} from '../model/index.js';
import { type Comparison, type TargetType, mismatch, type Step } from './comparison.js';
import { calling, compileConvert, type Convert, convertAt } from './conversion-code.js';
import { convertValue, refuseValue } from './conversions.js';
import { migrateFields, type PojoNode, type StoredField } from './field-migration.js';
import { containsGeneric } from './opaque-migration.js';
import { buildFromStored, orDefault, type OtherProperties } from './record-conversion.js';
import { fittingOfRest } from './rest-migration.js';
import { namingRemedy } from './snapshot.js';

/** For a node without subclasses. */
export function migratePojo(
  node: PojoNode,
  counterpart: TargetType,
  path: string,
  comparison: Comparison,
): Step {
  const today = counterpart?.kind === 'pojo' ? counterpart : undefined;
  if (counterpart && counterpart.kind !== 'generic' && !today) throw mismatch(node, counterpart, path);
  if (today) compareRecords(node, today, path, comparison);
  const target = node.isPlain ? undefined : classFor(node, counterpart, path, comparison);
  const isGeneric = node.carrier === 'generic';
  const { fields, rest } = comparison.within(isGeneric, () => ({
    fields: today
      ? migrateFields(node, today, path, comparison)
      : node.fields.map(({ name, type }): StoredField => ({
          name,
          step: comparison.part(type, counterpart, path + fieldStep(name)),
        })),
    rest:
      node.rest === undefined
        ? undefined
        : comparison.part(node.rest, today ? (today.rest ?? ANYTHING) : counterpart, path),
  }));
  const build = today && recordBuilder(node, fields, today, path, comparison);
  const stored: PojoType = {
    kind: 'pojo',
    name: node.name,
    class: target,
    javaClass: node.javaClass,
    wireName: node.javaClass ?? node.name,
    aliases: [],
    transients: [],
    fields: fields.map(({ name, step, successor, isMoved, refusal }) => ({
      name,
      type: step.stored,
      aliases: [],
      ...(today && !successor && !isMoved && !refusal && { isDropped: true }),
    })),
    rest: rest?.stored,
    build: isGeneric ? undefined : build,
  };
  comparison.storedContext.addPojo(stored, { carrier: node.carrier, subclasses: () => [], today });
  if (!build || !isGeneric) return { stored };
  const conversions = [
    ...fields.map(({ step, successor, isMoved }) => (successor || isMoved ? step.convert : undefined)),
    rest?.convert,
  ];
  return { stored, convert: convertGenericObject(stored, today, conversions, build, comparison) };
}

const ANYTHING: TypeDescriptor = { kind: 'generic' };

type Build = (values: readonly Code[], target: Code, scope: Scope) => Code;

/**
 * The builder receives the stored fields, and then the rest of an open object. Under the generic serializer, the
 * variable `value` holds the whole object.
 */
function recordBuilder(
  node: PojoNode,
  fields: readonly StoredField[],
  today: PojoType,
  path: string,
  comparison: Comparison,
): Build {
  const { context, genericValues, snapshot } = comparison;
  const places = new Map(fields.map(({ successor }, at) => [successor, at]));
  // If the stored bytes do not name a constant, the constant is recognised by the values of its fields.
  const isByValue =
    node.carrier === 'avro' || (node.carrier === 'flink' && node.javaClass && !snapshot.layouts);
  const constantLike = isByValue && constantFinder(today);
  const othersIn = (values: readonly Code[]): OtherProperties | undefined => {
    if (node.rest !== undefined) {
      const fit = fittingOfRest(node.rest, today, path, comparison);
      return { holder: values[fields.length], except: [], isRest: true, fit };
    }
    if (node.carrier !== 'generic') return undefined;
    return {
      holder: js`value`,
      except: fields.map(({ name }) => name),
      isRest: false,
      fit: (type) => genericValues.conversionTo(type),
    };
  };
  return (values, target, scope) => {
    const refusals = fields.map(({ name, refusal }, at) =>
      refusal
        ? js`if (${values[at]} !== undefined) ${scope.constant(refuseValue)}(${refusal}, ${path}, ${fieldStep(name)});`
        : NOTHING,
    );
    const plan = {
      today,
      path,
      context,
      values: today.fields.map((field) => {
        const at = places.get(field);
        if (at === undefined) return undefined;
        return fields[at].hasDefault ? orDefault(field, values[at], values[at], context, scope) : values[at];
      }),
      moved: fields.flatMap(({ name, isMoved }, at) => (isMoved ? { name, value: values[at] } : [])),
      renamed: fields.flatMap(({ name, successor }) =>
        successor && successor.name !== name ? { name: successor.name, storedName: name } : [],
      ),
      others: othersIn(values),
    };
    if (!constantLike) return js`${refusals} ${buildFromStored(plan, target, scope)}`;
    const built = scope.name('built');
    return js`${refusals} ${buildFromStored(plan, built, scope)}
      const ${target} = ${scope.constant(constantLike)}(${built})?.value ?? ${built};`;
  };
}

/** The generic serializer has built the object as it was stored, and may have stored anything in its place. */
function convertGenericObject(
  stored: PojoType,
  today: PojoType,
  conversions: readonly (Conversion | undefined)[],
  build: Build,
  comparison: Comparison,
): Conversion {
  const convertOwn = compileConvert(comparison.context, (emit) => {
    const parts = (lower(stored) as ProductNode).fields.map((field, at) => {
      const item = emit.name(field.name);
      const { code, result } = convertAt(conversions[at], item, new Path(today.name).step(field.step), emit);
      return { code: js`const ${item} = ${field.get(js`value`, emit)}; ${code}`, result };
    });
    const result = js`record`;
    const values = parts.map((part) => part.result);
    return { code: js`${parts.map(({ code }) => code)} ${build(values, result, emit)}`, result };
  });
  const constants = today.class && constantsByValue(today.class);
  const convertOther: Convert = (value) => {
    // Nothing shows whether the object's fields were stored before or after a migration.
    if (hasMigrationWithin(today))
      refuseValue(
        `stored as another class than ${stored.name}, which its snapshot does not describe. Read it with the type that wrote it.`,
      );
    return comparison.genericValues.as(today)(value);
  };
  return calling(convertValue, (value) => {
    if (typeof value !== 'object' || value === null || constants?.has(value)) return value;
    const prototype: unknown = Object.getPrototypeOf(value) ?? Object.prototype;
    return prototype === prototypeOf(stored) ? convertOwn(value) : convertOther(value);
  });
}

function compareRecords(node: PojoNode, today: PojoType, path: string, comparison: Comparison): void {
  const names = storedNamesOf(today, comparison.context);
  comparison.note('needsFormerNames', !names.includes(node.name));
  const isSame = names.includes(node.name) || node.otherNames?.ofType.includes(names[0]);
  if (!isSame && !mayBeRecompiled(node.name, names[0], comparison)) {
    const remedy = namingRemedy(node.name) ?? `If it was renamed, give it the former name '${node.name}'.`;
    throw new Incompatibility(path, `stored as ${node.name}, but today it is ${today.name}. ${remedy}`);
  }
  comparison.note('reinterpreted', !isSame);
  comparison.note('changed', comparison.context.choose(today).family !== node.carrier);
  // Avro writes fields in their declared order, and the generic serializer writes the class.
  if (node.carrier === 'avro')
    comparison.note(
      'changed',
      node.fields.some((field, index) => field.name !== today.fields.at(index)?.name),
    );
  if (node.carrier !== 'generic') return;
  comparison.note('changed', node.name !== names[0] || node.isPlain !== (today.class === undefined));
  comparison.note('unchecked');
  comparison.note('keepsGenericValues', containsGeneric(today));
}

/**
 * A class without a stable name is named by a hash of its code, which changes with any edit. Its position in the type
 * still identifies it.
 */
function mayBeRecompiled(storedName: string, todaysName: string, comparison: Comparison): boolean {
  const [stem, todaysStem] = [storedName, todaysName].map((name) => name.split('#')[0]);
  return (
    storedName.includes('#') &&
    (stem === '' || stem === todaysStem) &&
    classesNamed(storedName, comparison).length === 0
  );
}

function classesNamed(name: string, { context: { classes } }: Comparison): Class[] {
  return classes.known.filter((known) => classes.namesOf(known).includes(name));
}

/** The class of the objects that the stored type's own reader would build. */
function classFor(
  { name, carrier }: PojoNode,
  counterpart: TargetType,
  path: string,
  comparison: Comparison,
): Class {
  const mustBeReal = counterpart?.kind === 'generic';
  const found = mustBeReal || carrier === 'generic' ? classesNamed(name, comparison) : [];
  if (found.length === 1) return found[0];
  if (!mustBeReal) return comparison.storedContext.placeholder(name);
  throw new Incompatibility(
    path,
    `stored as ${name}, but today's config knows ${found.length > 0 ? 'several classes' : 'no class'} of that name. Describe it, or register it with registerKryoType.`,
  );
}
