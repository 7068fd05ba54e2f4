// Migrates stored scalars, enums, literals and typed arrays to today's types.
import { describeValue, js } from '../core/index.js';
import {
  type BasicType,
  type Conversion,
  type EnumType,
  type LiteralType,
  lower,
  type ResolvedType,
  type ScalarNode,
  SCALARS,
  type SerializerContext,
  TYPED_ARRAYS,
  type TypedArrayType,
  widens,
} from '../model/index.js';
import { type Comparison, type TargetType, mismatch, mismatchReason, type Step } from './comparison.js';
import { calling, compileConvert, composeConversions } from './conversion-code.js';
import { convertMember, memberOr, narrowIfLossless, refuseValue } from './conversions.js';
import { literalIn, type ScalarSnapshot } from './snapshot.js';

export function migrateScalar(
  node: ScalarSnapshot,
  today: TargetType,
  path: string,
  comparison: Comparison,
): Step {
  const stored = node.kind === 'literal' ? literalIn(node) : node;
  if (today === undefined || today.kind === 'generic') return { stored };
  if (stored.kind === 'basic') return { stored, convert: convertBasic(stored, today, path, comparison) };
  if (stored.kind === 'typedArray') return { stored, convert: convertArray(stored, today, path, comparison) };
  const members = membersOf(stored);
  const found = members.map((member) => candidateValuesFor(member, [today], comparison));
  const isEnum = stored.kind === 'enum' && today.kind === 'enum';
  if (!isEnum && found.every((values) => values.length === 0)) throw mismatch(node, today, path);
  const isInPlace = isEnum
    ? members.every(({ value }, ordinal) => today.members.at(ordinal)?.value === value)
    : stored.kind === today.kind;
  comparison.note('changed', !isInPlace);
  return migrateMembers(stored, [today], path, comparison);
}

/** Each member of a stored enum is matched separately, to whichever of today's types has that member. */
export function migrateMembers(
  stored: EnumType | LiteralType,
  targets: readonly ResolvedType[],
  path: string,
  comparison: Comparison,
): Step {
  const [changed, refusals] = [new Map<unknown, unknown>(), new Map<unknown, string>()];
  const members = membersOf(stored);
  for (const member of members) {
    const values = candidateValuesFor(member, targets, comparison);
    if (values.length === 1) {
      if (values[0] !== member.value) changed.set(member.value, values[0]);
      continue;
    }
    const shown = /^\w+$/.test(member.name ?? '') ? member.name : describeValue(member.name ?? member.value);
    const reason =
      values.length === 0
        ? `stored data may hold the member ${shown}, which today's type lacks. Add it to the enum, or give the enum an otherwise.`
        : `stored data may hold the member ${shown}, which has several values today. Choose one with migratedFrom.`;
    refusals.set(member.value, comparison.refuse(path, reason, refusals.size + 1 === members.length));
  }
  if (changed.size + refusals.size === 0) return { stored };
  comparison.note('changed');
  return { stored, convert: calling(convertMember, changed, refusals) };
}

interface Member {
  /** A literal has no name. */
  readonly name?: string;
  readonly value: unknown;
}

function membersOf(type: EnumType | LiteralType): readonly Member[] {
  return type.kind === 'enum' ? type.members : [{ value: type.value }];
}

/**
 * The candidate values for a stored member. An enum or literal that lists the member comes first, then a type that can
 * hold its value, and then an enum's `otherwise`.
 */
function candidateValuesFor(
  member: Member,
  targets: readonly ResolvedType[],
  comparison: Comparison,
): unknown[] {
  let values = targets.flatMap((target) => matchingEnumValues(target, member));
  if (values.length === 0)
    values = targets.flatMap((target) => matchingScalarValues(target, member.value, comparison.context));
  if (values.length === 0) {
    values = targets.flatMap((target) => (target.kind === 'enum' ? (target.otherwise ?? []) : []));
    comparison.note('lossy', values.length > 0);
  }
  return [...new Set(values)];
}

const memberIndexes = new WeakMap<EnumType, { byName: Map<string, unknown>; values: Set<unknown> }>();

function matchingEnumValues(type: ResolvedType, { name, value }: Member): unknown[] {
  if (type.kind === 'literal') return type.value === value ? [value] : [];
  if (type.kind !== 'enum') return [];
  if (!memberIndexes.has(type)) {
    const byName = new Map(type.members.map((member) => [member.name, member.value]));
    memberIndexes.set(type, { byName, values: new Set(byName.values()) });
  }
  const { byName, values } = memberIndexes.get(type)!;
  if (name !== undefined && byName.has(name)) return [byName.get(name)];
  // The number of a named member says nothing of its meaning.
  const hasMeaningfulValue = name === undefined || typeof value === 'string' || name === String(value);
  return hasMeaningfulValue && values.has(value) ? [value] : [];
}

function matchingScalarValues(type: ResolvedType, value: unknown, context: SerializerContext): unknown[] {
  if (type.kind === 'generic') return type.class ? [] : [value];
  if (type.kind !== 'basic') return [];
  const adopted = SCALARS[type.name].adopt?.(value) ?? value;
  try {
    const copy = context.coderFor(type).copy(adopted, 0);
    return typeof copy === 'object' || copy === adopted ? [copy] : [];
  } catch {
    return [];
  }
}

function convertBasic(
  stored: BasicType,
  today: ResolvedType,
  path: string,
  comparison: Comparison,
): Conversion | undefined {
  if (today.kind === 'basic' && today.name === stored.name) return undefined;
  comparison.note('changed');
  const node = lower(today);
  if (node.kind !== 'scalar') throw mismatch(stored, today, path);
  const adopt = node.adopt && calling(node.adopt);
  if (today.kind === 'basic' && widens(stored.name, today.name)) return adopt;
  const isNarrower =
    today.kind === 'basic'
      ? widens(today.name, stored.name) || (widens('BYTE', stored.name) && widens('BYTE', today.name))
      : node.values!.some((value) => typeof value === SCALARS[stored.name].category);
  if (!isNarrower) throw mismatch(stored, today, path);
  if (today.kind === 'enum' && today.otherwise !== undefined) {
    comparison.note('lossy');
    return calling(memberOr, new Set(node.values), today.otherwise);
  }
  const reason = comparison.refuse(path, mismatchReason(stored, today));
  const narrowed = today.kind === 'basic' ? composeConversions(calling(narrowIfLossless), adopt) : undefined;
  return composeConversions(narrowed, requireExact(node, reason, comparison.context));
}

/** After a rollback, today's type is the narrower one, and still holds many of the stored values. */
function requireExact({ test, isExact }: ScalarNode, reason: string, context: SerializerContext): Conversion {
  const value = js`value`;
  return calling(
    compileConvert(context, (emit) => ({
      code: js`if (!((${test(value, emit)}) && (${isExact?.(value, emit) ?? js`true`}))) ${emit.constant(refuseValue)}(${reason});`,
      result: value,
    })),
  );
}

function convertArray(
  stored: TypedArrayType,
  today: ResolvedType,
  path: string,
  comparison: Comparison,
): Conversion | undefined {
  if (today.kind !== 'typedArray') throw mismatch(stored, today, path);
  if (today.element === stored.element) return undefined;
  // A CHAR array holds UTF-16 units, which must not be converted to or from the numbers of another array.
  if (today.element === 'CHAR' || stored.element === 'CHAR') throw mismatch(stored, today, path);
  const element = convertBasic(
    { kind: 'basic', name: stored.element },
    { kind: 'basic', name: today.element },
    `${path}[]`,
    comparison,
  );
  const item = js`item`;
  return (value, scope) =>
    js`${scope.constant(TYPED_ARRAYS[today.element])}.from(${value}, (${item}) => ${element?.(item, scope) ?? item})`;
}
