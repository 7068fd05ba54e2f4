// Descriptions for the strings, numbers, bigints and booleans among a union's members.
import type { ts } from 'ts-morph';
import { bracketed, call, keyOf, literal } from '../module.js';
import { errorAt } from './location.js';
import type { Tag } from './tags.js';
import { literalOf, type LiteralValue, memberNameOf, type Primitive, primitiveOf } from './type-kinds.js';

/** The first holds every value. The others can be chosen with @storedAs. */
const SCALARS: Record<Primitive, readonly string[]> = {
  string: ['STRING', 'UUID', 'CHAR'],
  number: ['DOUBLE', 'FLOAT', 'LONG', 'INT', 'SHORT', 'BYTE'],
  bigint: ['BIG_INT', 'INT64'],
  boolean: ['BOOLEAN'],
};

export interface PrimitiveContext {
  readonly Types: string;
  readonly checker: ts.TypeChecker;
  readonly otherwise?: Tag;
  storedAs(member: ts.Type): Tag | undefined;
  markUsed(tag: Tag): void;
}

export interface Constant {
  readonly name: string;
  readonly value: LiteralValue;
}

export function describePrimitives(members: readonly ts.Type[], context: PrimitiveContext): string[] {
  const { Types, checker } = context;
  const scalars = new Map<string, Set<string>>();
  for (const member of members.filter((each) => literalOf(each, checker) === undefined)) {
    const primitive = primitiveOf(member)!;
    scalars.set(
      primitive,
      (scalars.get(primitive) ?? new Set<string>()).add(
        scalarFor(primitive, context.storedAs(member), context),
      ),
    );
  }
  const allConstants = constantsIn(members, checker);
  if (allConstants.filter(({ value }) => typeof value === 'boolean').length === 2)
    scalars.set('boolean', new Set(['BOOLEAN']));
  const constants = allConstants.filter(
    ({ value }) => !scalars.get(typeof value)?.has(SCALARS[typeof value as Primitive][0]),
  );
  const listed = constants.filter(({ value }) => typeof value === 'string' || typeof value === 'number');
  // One string is a literal, which can tell the members of a union apart.
  const isEnum =
    listed.length > 1 ||
    (listed.length === 1 && (listed[0].name !== String(listed[0].value) || context.otherwise));
  return [
    ...[...scalars.values()].flatMap((names) => [...names].map((name) => `${Types}.${name}`)),
    ...(isEnum ? [describeEnum(listed, context)] : []),
    ...constants
      .filter((each) => !isEnum || !listed.includes(each))
      .map(({ value }) => `${Types}.LITERAL(${literal(value)})`),
  ];
}

/** Sorted, so that reordering the source changes no stored byte. */
export function constantsIn(members: readonly ts.Type[], checker: ts.TypeChecker): Constant[] {
  return members
    .flatMap((member) => {
      const value = literalOf(member, checker);
      return value === undefined ? [] : { name: memberNameOf(member) ?? String(value), value };
    })
    .sort((first, second) =>
      `${first.name} ${typeof first.value}` < `${second.name} ${typeof second.value}` ? -1 : 1,
    );
}

function scalarFor(primitive: Primitive, tag: Tag | undefined, context: PrimitiveContext): string {
  if (tag === undefined || !SCALARS[primitive].includes(tag.text)) return SCALARS[primitive][0];
  context.markUsed(tag);
  return tag.text;
}

export function misplacedStoredAs({ node, text }: Tag): Error {
  const choices = (['number', 'bigint', 'string'] as const).map(
    (name) => `a ${name} takes ${SCALARS[name].join(', ')}`,
  );
  return errorAt(
    node,
    `expected a @storedAs that fits the type, got '${text}'. Correct it: ${choices.join('; ')}.`,
  );
}

function describeEnum(
  constants: readonly Constant[],
  { Types, otherwise, markUsed }: PrimitiveContext,
): string {
  const haveOwnNames = new Set(constants.map(({ name }) => name)).size === constants.length;
  // Members of two enums may share a name, and 1 and '1' do.
  const nameOf = ({ name, value }: Constant): string => (haveOwnNames ? name : `${name} ${literal(value)}`);
  const members = constants.every((each) => nameOf(each) === String(each.value))
    ? bracketed(
        '[]',
        constants.map(({ value }) => literal(value)),
      )
    : bracketed(
        '{}',
        constants.map((each) => `${keyOf(nameOf(each))}: ${literal(each.value)}`),
      );
  const fallback = otherwise && constants.find(({ name }) => name === otherwise.text);
  if (!fallback) return call(`${Types}.ENUM`, members);
  markUsed(otherwise);
  return call(`${Types}.ENUM`, members, `{ otherwise: ${literal(fallback.value)} }`);
}
