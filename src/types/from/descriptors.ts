// The types that schemas are translated to, in one form for each meaning, so that equal schemas have equal bytes.
import {
  type LiteralType,
  type NullableType,
  type PojoField,
  type PojoType,
  resolve,
  type TypeDescriptor,
} from '../../../serializers/model/index.js';
import { recordOf } from '../descriptor-of.js';

/** What an object is called unless its schema has a name. A name made from its place would change when it moved. */
export const UNNAMED = 'Object';

const MOST_UNION_MEMBERS = 256;

/** The type of undefined. Its inner type is never used. */
export const UNDEFINED: TypeDescriptor = {
  kind: 'nullable',
  absent: 'undefined',
  inner: { kind: 'literal', value: null },
};

/** Holds no value; a union leaves it out. */
export const NEVER: TypeDescriptor = { kind: 'union', members: [] };

/** If a required field can hold no value, neither can the object. `others` is the type of its other keys. */
export function objectType(fields: readonly PojoField[], others = NEVER): TypeDescriptor {
  if (fields.some(({ type }) => type === NEVER)) return NEVER;
  if (fields.length === 0 && others !== NEVER) return recordOf(others);
  const closed: PojoType = { kind: 'pojo', name: UNNAMED, aliases: [], fields, transients: [] };
  return others === NEVER ? closed : { ...closed, rest: recordOf(others) };
}

export function admitting(absent: NullableType['absent'], inner: TypeDescriptor): TypeDescriptor {
  if (inner === NEVER) return absent === 'null' ? { kind: 'literal', value: null } : UNDEFINED;
  if (inner.kind !== 'nullable' || inner.migration) return { kind: 'nullable', absent, inner };
  // In one order, so that `.nullish()` and `.optional().nullable()` have the same bytes.
  if (inner.absent === absent) return inner;
  return absent === 'undefined'
    ? { kind: 'nullable', absent, inner }
    : { ...inner, inner: admitting(absent, inner.inner) };
}

export function required(type: TypeDescriptor): TypeDescriptor {
  return type.kind === 'nullable' && type.absent === 'undefined' && type !== UNDEFINED && !type.migration
    ? type.inner
    : type;
}

/** The members of its unions, with null and undefined as members too. */
export function alternativesOf(type: TypeDescriptor): TypeDescriptor[] {
  if ('migration' in type && type.migration) return [type];
  if (type.kind === 'union') return type.members.flatMap(alternativesOf);
  if (type.kind !== 'nullable' || type === UNDEFINED) return [type];
  return [admitting(type.absent, NEVER), ...alternativesOf(type.inner)];
}

/** Null and undefined among the members make the whole nullable, and strings and numbers make one enum. */
export function unionOf(types: readonly TypeDescriptor[]): TypeDescriptor {
  const absents = new Set<NullableType['absent']>();
  const members = new Set<TypeDescriptor>();
  const values = new Map<string, string | number>();
  for (const type of types.flatMap(alternativesOf)) {
    const value = type.kind === 'literal' && !type.migration ? type.value : undefined;
    if (type === UNDEFINED || value === null) absents.add(value === null ? 'null' : 'undefined');
    else if ((typeof value === 'string' || typeof value === 'number') && !values.has(String(value)))
      values.set(String(value), value);
    else if (value === undefined || values.get(String(value)) !== value) members.add(type);
  }
  const listed: TypeDescriptor[] =
    values.size > 1
      ? [
          {
            kind: 'enum',
            members: Array.from(values, ([name, value]) => ({ name, value })),
            isJsonValue: true,
          },
        ]
      : Array.from(values.values(), literalType);
  return [...absents].reduce(
    (inner, absent) => admitting(absent, inner),
    presentUnionOf([...listed, ...members]),
  );
}

function presentUnionOf(members: readonly TypeDescriptor[]): TypeDescriptor {
  if (members.length <= 1) return members.at(0) ?? NEVER;
  if (members.length <= MOST_UNION_MEMBERS) return { kind: 'union', members };
  const rest = presentUnionOf(members.slice(MOST_UNION_MEMBERS - 1));
  return { kind: 'union', members: [...members.slice(0, MOST_UNION_MEMBERS - 1), rest] };
}

export function literalType(value: unknown): TypeDescriptor {
  if (value === undefined) return UNDEFINED;
  const isOddNumber = typeof value === 'number' && (!Number.isFinite(value) || Object.is(value, -0));
  return isOddNumber
    ? { kind: 'basic', name: 'DOUBLE' }
    : { kind: 'literal', value: value as LiteralType['value'] };
}

/** A tuple whose last elements may be missing is one of several tuples. `further` is the type of those that follow. */
export function tupleOf(
  elements: readonly TypeDescriptor[],
  fewest: number,
  further = NEVER,
): TypeDescriptor {
  const impossible = elements.indexOf(NEVER);
  if (impossible !== -1) return impossible < fewest ? NEVER : tupleOf(elements.slice(0, impossible), fewest);
  const tuples = Array.from({ length: elements.length - fewest + 1 }, (_, extra): TypeDescriptor => {
    const tuple = { kind: 'tuple', elements: elements.slice(0, fewest + extra) } as const;
    if (further === NEVER || fewest + extra < elements.length) return tuple;
    return elements.length === 0 ? listOf(further) : { ...tuple, rest: listOf(further) };
  });
  return presentUnionOf(tuples);
}

export function listOf(element: TypeDescriptor): TypeDescriptor {
  return element === NEVER ? tupleOf([], 0) : { kind: 'list', layout: 'LIST', element };
}

export function anything(cause: string): TypeDescriptor {
  return { kind: 'generic', cause };
}

/** One for all open objects, so that they share a serializer. */
export const ANY_PROPERTY = /* @__PURE__ */ anything('its schema admits other keys, with any value');

/**
 * Names an object. Its default name becomes a former name, so that data stored before it was named can still be read.
 */
export function named(descriptor: TypeDescriptor, name: string | undefined): TypeDescriptor {
  const type = resolve(descriptor);
  if (name === undefined || name === UNNAMED || type.kind !== 'pojo' || type.class) return type;
  const renamed = { ...type, name, aliases: [...new Set([...type.aliases, UNNAMED])] };
  // An earlier version with no name of its own was stored under the same name.
  const { migration } = type;
  if (migration?.earlier.kind !== 'pojo' || migration.earlier.name !== UNNAMED) return renamed;
  return { ...renamed, migration: { ...migration, earlier: named(migration.earlier, name) } };
}
