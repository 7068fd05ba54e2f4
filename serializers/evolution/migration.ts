// Compares a snapshot with today's type, part by part, and builds a reader of the stored bytes from the ordinary
// coders.
import { Incompatibility, madeBy, onlyMethod, type StoredRead } from '../core/index.js';
import {
  type MappedType,
  resolve,
  type ResolvedType,
  type SerializerContext,
  storedNamesOf,
  typeName,
} from '../model/index.js';
import { holdsAbsent, optionsWithin, storedOptionsWithin } from './alternatives.js';
import {
  Comparison,
  convertingType,
  type TargetType,
  type Findings,
  mismatch,
  type Review,
  type Step,
} from './comparison.js';
import { migrateContainer } from './container-migration.js';
import { identityConversion, calling, composeConversions, unchanged } from './conversion-code.js';
import { checked, readerOf } from './conversions.js';
import { migrateGeneric, migrateOpaque, migrateRegistrations } from './opaque-migration.js';
import { migratePojo } from './pojo-migration.js';
import { migrateRevision } from './revision-migration.js';
import { migrateScalar } from './scalar-migration.js';
import { type MappedSnapshot, type NodeIndex, nodeName, type Snapshot } from './snapshot.js';
import { migrateSubclasses } from './subclass-migration.js';
import { migrateNullable, migrateUnion } from './union-migration.js';

export interface MigrationPlan {
  /** Whether today's coder would misread bytes in Flink's layouts. */
  readonly isNeeded: boolean;
  /** The stored values on which `read` fails. If there are none, it reads the whole version. */
  readonly refusals: readonly Incompatibility[];
  /** Whether another snapshot with the same fingerprint and other former names might be read differently. */
  readonly needsFormerNames: boolean;
  /** A type whose coder, in any format, reads the stored bytes as today's values. */
  readonly stored: { readonly type: ResolvedType; readonly context: SerializerContext };
  readonly read: StoredRead;
}

/**
 * Judges a whole version, and throws an `Incompatibility` if any stored value could not be read. It returns undefined
 * if today's coder reads the stored bytes as they are.
 */
export function planMigration(
  snapshot: Snapshot,
  today: ResolvedType,
  context: SerializerContext,
): StoredRead | undefined {
  const { isNeeded, refusals, read } = compareSnapshot(snapshot, today, context);
  if (refusals.length > 0) throw refusals[0];
  return isNeeded ? read : undefined;
}

/**
 * Builds a reader that refuses only the values that it cannot read. It throws an `Incompatibility` only if no stored
 * value at all could be read.
 */
export function compareSnapshot(
  snapshot: Snapshot,
  today: ResolvedType,
  context: SerializerContext,
  /** Other versions of the type, whose aliases count too. */
  history: readonly Snapshot[] = [],
): MigrationPlan {
  const comparison = new Comparison(snapshot, context, compare, history);
  const { step, findings } = compareRoots(today, comparison);
  if (findings.unreadable) throw findings.unreadable;
  const { traits, refusals } = findings;
  const { storedContext } = comparison;
  storedContext.keepsGenericValues = traits.has('keepsGenericValues');
  const check = traits.has('unchecked') ? calling(checked, context.coderFor(today)) : undefined;
  // A path in an error starts with the name of the root type. A container's name would otherwise show the conversions
  // inside it.
  const convert =
    composeConversions(step.convert, check) ?? (step.stored.kind === 'pojo' ? undefined : identityConversion);
  const type = resolve(convertingType({ ...step, convert }, typeName(today)));
  return {
    isNeeded: traits.has('changed'),
    refusals,
    needsFormerNames: traits.has('needsFormerNames'),
    stored: { type, context: storedContext },
    read: madeBy(readerOf, onlyMethod(storedContext.coderFor(type), 'read')),
  };
}

/** Says what today's type would refuse, drop and fill in. It evaluates no default, and calls no `migratedFrom`. */
export function reviewSnapshot(snapshot: Snapshot, today: ResolvedType, context: SerializerContext): Review {
  return compareRoots(today, new Comparison(snapshot, context, compare)).findings;
}

function compareRoots(today: ResolvedType, comparison: Comparison): { step: Step; findings: Findings } {
  const name = typeName(today);
  const step = comparison.step(0, today, name);
  migrateRegistrations(name, comparison);
  const [root] = comparison.findings.parts;
  const findings = comparison.findings.total();
  findings.unreadable = root.unreadable ?? comparison.findings.unreadable;
  return { step, findings };
}

/** Reads values as they were stored, with an empty class of the same name for each class. */
export function readerWithoutType(snapshot: Snapshot, context: SerializerContext): StoredRead {
  const comparison = new Comparison(snapshot, context, compare);
  const { stored } = comparison.step(0, undefined, nodeName(snapshot.nodes[0]));
  const [refusal] = comparison.findings.total().refusals;
  if (refusal) throw refusal;
  return readerOf(comparison.storedContext.coderFor(resolve(stored)));
}

function compare(index: NodeIndex, today: TargetType, path: string, comparison: Comparison): Step {
  const node = comparison.nodes[index];
  const isSameKind =
    today === undefined || today.kind === 'pojo' || (today.kind === 'generic' && !today.migration);
  if (node.kind === 'pojo' && node.subclasses.length > 0 && isSameKind)
    return migrateSubclasses(node, today, path, comparison);
  const step =
    today && (migrateRevision(index, today, path, comparison) ?? migrateInto(index, today, path, comparison));
  if (step) return step;
  if (node.kind === 'generic') return migrateGeneric(today, comparison);
  if (node.kind === 'custom' || 'definition' in node) return migrateOpaque(node, today, path, comparison);
  if (node.kind === 'mapped') return migrateMapped(node, today, path, comparison);
  comparison.note('changed', today?.kind === 'generic');
  switch (node.kind) {
    case 'basic':
    case 'enum':
    case 'literal':
    case 'typedArray':
      return migrateScalar(node, today, path, comparison);
    case 'pojo':
      return migratePojo(node, today, path, comparison);
    case 'nullable':
      return migrateNullable(node, today, path, comparison);
    case 'union':
      return migrateUnion(index, today, path, comparison);
    default:
      return migrateContainer(node, today, path, comparison);
  }
}

/** Undefined unless today's type wraps the stored one: in `NULLABLE`, `OPTIONAL`, `UNION` or `MAPPED`. */
function migrateInto(
  index: NodeIndex,
  today: ResolvedType,
  path: string,
  comparison: Comparison,
): Step | undefined {
  const node = comparison.nodes[index];
  const options = (): ReturnType<typeof storedOptionsWithin> => storedOptionsWithin(index, comparison.nodes);
  if (today.kind === 'mapped') {
    const isDescribed = options().every(({ kind }) => !UNMAPPABLE_KINDS.has(kind));
    return isDescribed ? intoMapped(index, today, path, comparison) : undefined;
  }
  if (today.kind !== 'nullable' && today.kind !== 'union') return undefined;
  if (!node.revision) {
    if (node.kind === 'generic' || node.kind === 'nullable') return undefined;
    if (node.kind === 'mapped' && !hasMappedOption(today)) return undefined;
    if (node.kind === 'literal' && node.value === null && holdsAbsent(today, 'null')) {
      comparison.note('changed');
      return { stored: node };
    }
    const mayBeAbsent = options().some(
      (each) => each.kind === 'nullable' || (each.kind === 'literal' && each.value === null),
    );
    if (node.kind === 'union' && mayBeAbsent) return undefined;
  }
  if (today.kind === 'union') return migrateUnion(index, today, path, comparison);
  comparison.note('changed');
  return comparison.step(index, today.inner, path);
}

const UNMAPPABLE_KINDS = new Set(['mapped', 'generic', 'custom', 'avro', 'protobuf', 'json']);

function hasMappedOption(today: ResolvedType): boolean {
  return [...optionsWithin(today)].some((option) => option.kind === 'mapped' || option.migration);
}

/**
 * A mapped type's name says what its stored values mean, so the names must match: cents are not dollars, though both
 * are a LONG.
 */
function migrateMapped(node: MappedSnapshot, today: TargetType, path: string, comparison: Comparison): Step {
  if (today?.kind === 'generic') throw mismatch(node, today, path);
  const successor = today?.kind === 'mapped' ? today : undefined;
  if (successor && !storedNamesOf(successor, comparison.context).includes(node.name)) {
    throw new Incompatibility(
      path,
      `stored as ${node.name}, but today it is ${successor.name}. If they mean the same, keep the name '${node.name}'. If not, convert the values with migratedFrom.`,
    );
  }
  comparison.note('reinterpreted', today !== undefined && !successor);
  comparison.note('changed', !successor || comparison.context.choose(successor).family !== 'flink');
  // Even the generic serializer hands a mapped value to its own coder.
  const base = comparison.within(false, () => comparison.part(node.base, successor?.base ?? today, path));
  const { to = unchanged, from } = successor ?? {};
  const convert = from ? undefined : identityConversion;
  return {
    stored: { kind: 'mapped', name: node.name, base: base.stored, to, from: from ?? unchanged, convert },
  };
}

function intoMapped(index: NodeIndex, today: MappedType, path: string, comparison: Comparison): Step {
  comparison.note('changed');
  comparison.note('reinterpreted');
  const { stored, convert } = comparison.step(index, today.base, path);
  return { stored, convert: composeConversions(convert, calling(today.from)) };
}
