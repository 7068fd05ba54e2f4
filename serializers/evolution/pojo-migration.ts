// A stored POJO against today's, field by field.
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
  lower,
  type MapType,
  type PojoField,
  type PojoType,
  type ProductNode,
  prototypeOf,
  resolve,
  storedNamesOf,
  type TypeDescriptor,
  hasMigrationWithin,
} from '../model/index.js';
import { holdsAbsent, storedOptionsWithin } from './alternatives.js';
import { type Comparison, type Counterpart, mismatch, type Step } from './comparison.js';
import {
  calling,
  checking,
  compileConvert,
  type Convert,
  convertAt,
  fillerFor,
  inTurn,
} from './conversion-code.js';
import { convertValue, refuseValue, renamingReason } from './conversions.js';
import { matchFields } from './field-matching.js';
import type { NamedNode } from './former-names.js';
import { containsGeneric } from './opaque-migration.js';
import {
  buildFromStored,
  MISSING_FIELD,
  orDefault,
  OTHER_PROPERTIES,
  type OtherProperties,
  takesDefault,
} from './record-conversion.js';
import { namingRemedy, type NodeIndex } from './snapshot.js';

type PojoNode = Extract<NamedNode, { kind: 'pojo' }>;

/** What becomes of one stored field. */
interface StoredField {
  readonly name: string;
  readonly step: Step;
  readonly successor?: PojoField;
  /** Set if it becomes one of an open object's other properties. */
  readonly isMoved?: boolean;
  /** Why a record that has a value for it cannot be read. */
  readonly refusal?: string;
}

/** For a node without subclasses. */
export function migratePojo(
  node: PojoNode,
  counterpart: Counterpart,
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

function migrateFields(node: PojoNode, today: PojoType, path: string, comparison: Comparison): StoredField[] {
  const { sources, undeclared, added, mayBeRenaming } = matchFields(
    node.fields.map(({ name }) => name),
    today,
    node.otherNames,
  );
  const successors = new Map(today.fields.map((field, at) => [sources[at], field]));
  const unexplained = new Set(undeclared);
  const fields = node.fields.map(({ name, type }): StoredField => {
    const successor = successors.get(name);
    const fieldPath = path + fieldStep(successor?.name ?? name);
    comparison.note('changed', successor?.name !== name);
    if (successor) {
      comparison.findings.read.push({ path: fieldPath, owner: today, field: successor });
      return {
        name,
        successor,
        step: comparison.part(type, counterpartOf(type, successor, node, comparison), fieldPath),
      };
    }
    const isDeclared = !unexplained.has(name);
    if (!isDeclared && !mayBeRenaming && today.rest) {
      const inner = (resolve(today.rest) as MapType).value;
      return {
        name,
        isMoved: true,
        step: comparison.part(type, { kind: 'nullable', absent: 'undefined', inner }, fieldPath),
      };
    }
    comparison.findings.dropped.push({ path: fieldPath, owner: today, name, isDeclared });
    comparison.note('lossy', !isDeclared);
    const step = comparison.part(type, undefined, fieldPath);
    if (isDeclared || !mayBeRenaming) return { name, step };
    const reason = renamingReason(name, added[0]);
    return { name, step, refusal: comparison.refuse(fieldPath, reason, !mayBeMissing(type, comparison)) };
  });
  for (const field of today.fields.filter((_field, at) => sources[at] === undefined)) {
    const fieldPath = path + fieldStep(field.name);
    comparison.findings.filled.push({ path: fieldPath, owner: today, field });
    comparison.note('changed');
    if (!fillerFor(field, comparison.context))
      comparison.refuse(fieldPath, MISSING_FIELD, node.rest === undefined);
  }
  if (node.rest !== undefined && !today.rest) comparison.refuse(path, OTHER_PROPERTIES);
  comparison.note('changed', node.rest === undefined && today.rest !== undefined);
  return fields;
}

function mayBeMissing(index: NodeIndex, { nodes }: Comparison): boolean {
  return (
    nodes[index].kind === 'generic' ||
    storedOptionsWithin(index, nodes).some((node) => node.kind === 'nullable' && node.absent === 'undefined')
  );
}

/** The type that a stored field is read as, before its default takes the place of a missing value. */
function counterpartOf(
  index: NodeIndex,
  successor: PojoField,
  owner: PojoNode,
  comparison: Comparison,
): TypeDescriptor {
  const type = resolve(successor.type);
  const node = comparison.nodes[index];
  const isForMigration =
    type.migration && !node.revision && holdsAbsent(resolve(type.migration.earlier), 'undefined');
  if (
    takesDefault(successor) &&
    !node.revision &&
    !isForMigration &&
    type.kind !== 'generic' &&
    mayBeMissing(index, comparison)
  ) {
    comparison.note('changed', node.kind === 'nullable');
    return { kind: 'nullable', absent: 'undefined', inner: type };
  }
  // Flink's POJO has a null flag for every field, so one that becomes nullable keeps its bytes.
  const hasUnusedFlag =
    owner.carrier === 'flink' && !['nullable', 'generic', 'literal', 'mapped'].includes(node.kind);
  const mayBeAbsent =
    node.kind === 'union' &&
    storedOptionsWithin(index, comparison.nodes).some(
      ({ kind }) => kind === 'nullable' || kind === 'literal' || kind === 'generic',
    );
  return hasUnusedFlag && !mayBeAbsent && type.kind === 'nullable' && !type.migration ? type.inner : type;
}

type Build = (values: readonly Code[], target: Code, scope: Scope) => Code;

/** Its values are the stored fields, then the rest. Under the generic serializer, the variable `value` is the object. */
function recordBuilder(
  node: PojoNode,
  fields: readonly StoredField[],
  today: PojoType,
  path: string,
  comparison: Comparison,
): Build {
  const { context, adoption, snapshot } = comparison;
  const places = new Map(fields.map(({ successor }, at) => [successor, at]));
  // Where the bytes had no name for a constant, today's fields may show it.
  const isByValue =
    node.carrier === 'avro' || (node.carrier === 'flink' && node.javaClass && !snapshot.layouts);
  const constantLike = isByValue && constantFinder(today);
  const othersIn = (values: readonly Code[]): OtherProperties | undefined => {
    if (node.rest !== undefined)
      return {
        holder: values[fields.length],
        except: [],
        isRest: true,
        fit: (type) => inTurn(adoption.conversionTo(type), checking(type, context)),
      };
    if (node.carrier !== 'generic') return undefined;
    return {
      holder: js`value`,
      except: fields.map(({ name }) => name),
      isRest: false,
      fit: (type) => adoption.conversionTo(type),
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
        const value = places.has(field) ? values[places.get(field)!] : undefined;
        return value && orDefault(field, value, value, context, scope);
      }),
      moved: fields.flatMap(({ name, isMoved }, at) => (isMoved ? { name, value: values[at] } : [])),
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
    return {
      code: js`${parts.map(({ code }) => code)} ${build(
        parts.map((part) => part.result),
        result,
        emit,
      )}`,
      result,
    };
  });
  const constants = today.class && constantsByValue(today.class);
  const convertOther: Convert = (value) => {
    // Nothing says whether its fields are of before a migration or of after it.
    if (hasMigrationWithin(today))
      refuseValue(
        `stored as another class than ${stored.name}, which its snapshot does not describe. Read it with the type that wrote it.`,
      );
    return comparison.adoption.as(today)(value);
  };
  return calling(convertValue, (value) => {
    if (typeof value !== 'object' || value === null || constants?.has(value)) return value;
    const prototype: unknown = Object.getPrototypeOf(value) ?? Object.prototype;
    return prototype === prototypeOf(stored) ? convertOwn(value) : convertOther(value);
  });
}

function compareRecords(node: PojoNode, today: PojoType, path: string, comparison: Comparison): void {
  const names = storedNamesOf(today, comparison.context);
  const isSame = names.includes(node.name) || node.otherNames?.ofType.includes(names[0]);
  if (!isSame && !mayBeRecompiled(node.name, names[0], comparison)) {
    const remedy = namingRemedy(node.name) ?? `If it was renamed, give it the former name '${node.name}'.`;
    throw new Incompatibility(path, `stored as ${node.name}, but today it is ${today.name}. ${remedy}`);
  }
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

/** A class without a name of its own is called after its code, which any edit changes. Its place still says which it is. */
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
  counterpart: Counterpart,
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
