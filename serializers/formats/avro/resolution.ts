// Avro's rules for reading what one schema wrote as another. They serve given schemas, other programs' data, and
// files that drey wrote before its schemas carried a snapshot.
import { fieldStep, Incompatibility } from '../../core/index.js';
import { renamingReason } from '../../evolution/index.js';
import { type BasicName, SCALARS, widens } from '../../model/index.js';
import { isWidening } from './logical-types.js';
import { escapeName, fullNameOf, namespaceOf, qualified, unnumbered, unqualified } from './names.js';
import {
  branchName,
  contentOf,
  type EnumSchema,
  type FieldSchema,
  isScalar,
  type Named,
  namedOf,
  childSchemasOf,
  type Primitive,
  type RecordSchema,
  type ScalarSchema,
  type Schema,
  withBuilds,
} from './schema.js';

const PROMOTIONS: Partial<Record<Primitive, readonly Primitive[]>> = {
  int: ['long', 'float', 'double'],
  long: ['float', 'double'],
  float: ['double'],
  string: ['bytes'],
  bytes: ['string'],
};

/**
 * The alternatives that a value of the schema may have, ignoring wrapper records. Each of today's alternatives builds
 * the whole value. Stored alternatives are returned unchanged, so that they can be compared by identity.
 */
export function alternativesOf(schema: Schema, side: 'stored' | 'today', isDerived: boolean): Schema[] {
  const expand = (each: Schema, around: readonly Schema[]): Schema[] => {
    const content = isDerived ? contentOf(each) : undefined;
    const options = each.kind === 'union' ? each.branches : content && [content];
    if (options === undefined) return [each];
    const inner = around.includes(each) ? [] : options.flatMap((option) => expand(option, [...around, each]));
    return side === 'today' ? inner.map((alternative) => withBuilds(alternative, each.builds)) : inner;
  };
  return expand(schema, []);
}

/** Those of today's alternatives that may read one of the `stored` alternatives. */
export function candidatesFor(
  branch: Schema,
  stored: readonly Schema[],
  candidates: readonly Schema[],
  isDerived: boolean,
  path: string,
): Schema[] {
  const isAmongOthers = [stored, candidates].some(
    (all) => all.filter(({ kind }) => kind !== 'null').length > 1,
  );
  const readable = candidates.filter((candidate) => canRead(branch, candidate, isDerived));
  const named = namedOf(branch);
  const identity = isDerived && branch.kind === 'record' ? branch.described : undefined;
  const same =
    isDerived && !identity && readable.length > 1 ? withSameStructure(branch, stored, readable) : undefined;
  if (same) return [same];
  if (isDerived && isAmongOthers && isUnnamed(branch))
    return membersForObject(branch, stored, readable, path);
  const found = identity
    ? readable.filter((candidate) => namedOf(candidate)?.storedNames?.includes(identity))
    : named
      ? alternativesWithSameName(named, stored, readable, isDerived)
      : sameOrPromoted(branch, readable);
  if (found.length > 0) return found;
  // A derived schema's names are not the user's choice, so they matter only where there are several to tell apart.
  if (isDerived && readable.length === 1 && stored.filter(({ kind }) => kind === branch.kind).length === 1)
    return readable;
  const remedy =
    named && readable.length > 0
      ? `If it was renamed, give it the alias '${identity ?? named.name}'.`
      : `Use a type that holds every such value, or ${isDerived ? 'convert the values with migratedFrom' : 'give the new field a new name'}.`;
  const [before, ...names] = [branch, ...candidates].map((schema) =>
    describe(schema, isDerived && isDescribed(branch)),
  );
  const now = new Set(names).size === 1 ? names[0] : `[${[...new Set(names)].join(', ')}]`;
  throw new Incompatibility(path, `stored as ${before}, but today it is ${now}. ${remedy}`);
}

export function isUnnamed(schema: Schema): schema is RecordSchema {
  return schema.kind === 'record' && unqualified(unnumbered(schema.name)) === Object.name;
}

/** An object without a name goes to the member with its literal tag, or else to those that keep all its fields. */
function membersForObject(
  stored: RecordSchema,
  siblings: readonly Schema[],
  candidates: readonly Schema[],
  path: string,
): Schema[] {
  const tagOf = ({ name, schema }: FieldSchema): string | undefined =>
    schema.kind === 'record' && /(^|\.)Literal_/.test(schema.name)
      ? `${name} ${unnumbered(schema.name)}`
      : undefined;
  const shared = new Set(
    siblings.flatMap((other) => (other !== stored && other.kind === 'record' ? other.fields.map(tagOf) : [])),
  );
  const members = (candidates as RecordSchema[]).flatMap((today) => {
    const sources = sourcesOf(stored, today, true);
    const tags = today.fields.flatMap(({ schema }, at) =>
      'literal' in schema && sources[at] && tagOf(sources[at]) ? { schema, source: sources[at] } : [],
    );
    if (tags.some(({ schema, source }) => !canRead(source.schema, schema, true))) return [];
    // A member that is already matched to another stored member must not supply its tag to this one.
    if (
      today.fields.some((field, at) => !sources[at] && 'literal' in field.schema && shared.has(tagOf(field)))
    )
      return [];
    return {
      today,
      isTagged: tags.some(({ source }) => !shared.has(tagOf(source))),
      isWhole: lostFieldsOf(stored, today, sources).length === 0,
    };
  });
  const tagged = members.filter(({ isTagged }) => isTagged);
  const found = tagged.length === 1 ? tagged : members.filter(({ isWhole }) => isWhole);
  if (found.length > 0) return found.map(({ today }) => today);
  throw new Incompatibility(
    path,
    "stored as an object, which no member of today's union can hold without loss. Keep it in the union, or convert it with migratedFrom.",
  );
}

export function ambiguity(stored: Schema, path: string): Incompatibility {
  return new Incompatibility(
    path,
    `stored as ${describe(stored, true)}, which several members of today's union could be. Keep it in the union as it was, or choose the member with migratedFrom.`,
  );
}

/** The stored fields that today's record neither reads nor lists as removed. */
function lostFieldsOf(
  stored: RecordSchema,
  today: RecordSchema,
  sources: readonly (FieldSchema | undefined)[],
): FieldSchema[] {
  const { removed = [], transients = [] } = today.product?.kind === 'pojo' ? today.product : {};
  const declared = new Set([...removed, ...transients].flatMap((name) => [name, escapeName(name)]));
  const read = new Set(sources);
  return stored.fields.filter((field) => !read.has(field) && !declared.has(field.name));
}

/** For a described type. Another program's file may have columns that the type leaves out, beside any that it adds. */
export function refuseLostFields(
  stored: RecordSchema,
  today: RecordSchema,
  sources: readonly (FieldSchema | undefined)[],
  isDescribed: boolean,
  path: string,
): void {
  const [lost] = lostFieldsOf(stored, today, sources);
  if (lost === undefined) return;
  const added = today.fields.find(({ isRest }, at) => !sources[at] && !isRest);
  const refusal = (reason: string): Incompatibility =>
    new Incompatibility(path + fieldStep(lost.name), reason);
  if (today.product?.kind !== 'pojo' || today.product.rest)
    throw refusal(
      `stored data has the field ${lost.name}, which today's type would lose. Describe the field, or convert the values with migratedFrom.`,
    );
  if (isDescribed && added) throw refusal(renamingReason(lost.name, added.name));
}

/** Finds the candidate with an identical structure. Identical candidates are matched in their order. */
function withSameStructure(
  branch: Schema,
  stored: readonly Schema[],
  candidates: readonly Schema[],
): Schema | undefined {
  const known = isDescribed(branch) ? structureKeys.withTypes : structureKeys.plain;
  const outline = (schema: Schema): string => {
    if (!known.has(schema)) known.set(schema, structureKeyOf(schema, known === structureKeys.withTypes));
    return known.get(schema)!;
  };
  const [before, now] = [stored, candidates].map((schemas) =>
    schemas.filter((schema) => outline(schema) === outline(branch)),
  );
  return now.at(before.indexOf(branch)) ?? now[0];
}

const structureKeys = { withTypes: new WeakMap<Schema, string>(), plain: new WeakMap<Schema, string>() };

function structureKeyOf(schema: Schema, withTypes: boolean, seen = new Set<Schema>()): string {
  const inner = (part: Schema): string => structureKeyOf(part, withTypes, seen);
  if (schema.kind === 'union') return `[${schema.branches.map(inner).join()}]`;
  if (schema.kind === 'enum') return `enum(${schema.symbols.join()})`;
  if (schema.kind === 'opaque') return 'bytes';
  if (schema.kind !== 'record')
    return `${describe(schema, withTypes)}${'items' in schema ? `<${inner(schema.items)}>` : ''}`;
  if (seen.has(schema)) return unnumbered(schema.name);
  seen.add(schema);
  return `${unnumbered(schema.name)}{${schema.fields.map((field) => field.name + inner(field.schema)).join()}}`;
}

export function isDescribed(schema: Schema, seen = new Set<Schema>()): boolean {
  if (seen.has(schema)) return false;
  seen.add(schema);
  return schema.described !== undefined || childSchemasOf(schema).some((part) => isDescribed(part, seen));
}

/** A full name wins over an alias. The last part of a name is enough only where no other type could be meant. */
function alternativesWithSameName(
  named: Named,
  stored: readonly Schema[],
  readable: readonly Schema[],
  isDerived: boolean,
): Schema[] {
  const plain = isDerived ? unnumbered : (name: string): string => name;
  const fullNames = (schema: Schema): string[] => {
    const { name = '', aliases = [], storedNames = [] } = namedOf(schema) ?? {};
    return [
      name,
      ...aliases.map((alias) => qualified(alias, namespaceOf(name))),
      ...storedNames.map(fullNameOf),
    ].map(plain);
  };
  const shortNames = (schema: Schema): string[] => {
    const { name = '', aliases = [], storedNames = [] } = namedOf(schema) ?? {};
    return [unqualified(name), ...aliases, ...storedNames.map((stored) => escapeName(stored))];
  };
  const name = plain(named.name);
  const exact = readable.filter((candidate) => fullNames(candidate).includes(name));
  if (exact.length > 0)
    return exact.sort((first, second) => fullNames(first).indexOf(name) - fullNames(second).indexOf(name));
  const storedNames = stored.map((schema) => plain(branchName(schema)));
  const taken = new Set(readable.flatMap(fullNames));
  const short = unqualified(name);
  const rivals = storedNames.filter((other) => unqualified(other) === short && !taken.has(other));
  const similar = readable.filter(
    (candidate) =>
      shortNames(candidate).includes(short) &&
      !fullNames(candidate).some((full) => storedNames.includes(full)),
  );
  return rivals.length === 1 && similar.length === 1 ? similar : [];
}

/**
 * The same type wins over a promoted type. If several promoted types fit, Avro would take the first, but drey refuses
 * to choose.
 */
function sameOrPromoted(branch: Schema, readable: readonly Schema[]): Schema[] {
  if (branch.kind === 'bytes' && branch.snapshot && readable.some(({ kind }) => kind === 'opaque'))
    return readable.filter(({ kind }) => kind === 'opaque');
  if ('items' in branch) return [...readable];
  const { described } = branch;
  const same = readable.filter((each) =>
    described ? each.described === described : branchName(each) === branchName(branch),
  );
  if (same.length > 0 || !described) return (same.length > 0 ? same : readable).slice(0, 1);
  // Promotions that give the same value, such as LONG and DOUBLE for an INT, count as one.
  const formOf = (each: Schema): unknown =>
    Object.hasOwn(SCALARS, each.described ?? '') ? SCALARS[each.described as BasicName].category : each;
  return readable.filter((each, at) => readable.findIndex((other) => formOf(other) === formOf(each)) === at);
}

/** Whether `today` can read `stored`, ignoring their names and their parts. */
export function canRead(stored: Schema, today: Schema, isDerived: boolean): boolean {
  if (today.kind === 'opaque') return stored.kind === 'bytes' && !stored.fixed && !stored.described;
  // Other writers store a literal's value, where drey stores an empty record.
  if (today.kind === 'record' && today.literal)
    return stored.kind === 'record'
      ? unnumbered(stored.name) === unnumbered(today.name)
      : (isScalar(stored) && !stored.described) || stored.kind === 'enum';
  if (isScalar(stored) && isScalar(today)) return scalarReading(stored, today, isDerived) !== undefined;
  if (stored.kind === 'bytes' && stored.type.kind === 'typedArray' && today.kind === 'array')
    return today.node.type.kind === 'typedArray' && widens(stored.type.element, today.node.type.element);
  if (isDerived && 'items' in stored && 'items' in today && stored.described)
    return stored.described.replace('plain ', '') === today.described?.replace('plain ', '');
  return stored.kind === today.kind;
}

/** How a stored primitive is read: directly as today's type, as its own type and then widened, or not at all. */
export function scalarReading(
  stored: ScalarSchema,
  today: ScalarSchema,
  isDerived: boolean,
): 'primitive' | 'widened' | undefined {
  const isSame = scalarKeyOf(stored) === scalarKeyOf(today);
  if (isDerived) {
    const name = stored.described ?? (stored.type.kind === 'basic' ? stored.type.name : undefined);
    if (isSame && (!stored.described || name === today.described)) return 'primitive';
    if (name && Object.hasOwn(SCALARS, name) && widens(name as BasicName, today.described as BasicName))
      return 'widened';
    // Nothing says in what unit a plain number was stored.
    if (stored.described || (today.logical && today.kind !== 'string')) return undefined;
  }
  if (stored.logical && today.logical && !isSame)
    return isWidening(stored.logical, today.logical) ? 'widened' : undefined;
  const fits =
    stored.fixed?.size === today.fixed?.size
      ? stored.kind === today.kind || PROMOTIONS[stored.kind]?.includes(today.kind)
      : isDerived && today.kind === 'bytes';
  return fits ? 'primitive' : undefined;
}

function scalarKeyOf({ kind, logical, fixed }: ScalarSchema): string {
  return JSON.stringify([kind, logical, fixed?.size]);
}

function describe(schema: Schema, withTypes: boolean): string {
  if (schema.kind === 'opaque') return 'the bytes of another serializer';
  if (withTypes && schema.described) return schema.described;
  if (!isScalar(schema)) return namedOf(schema) ? `${schema.kind} ${branchName(schema)}` : schema.kind;
  const { logical, fixed } = schema;
  if (logical?.precision) return `decimal(${logical.precision}, ${logical.scale})`;
  return logical?.logicalType ?? (fixed ? `fixed ${fixed.name} of ${fixed.size} bytes` : schema.kind);
}

/** For each of today's fields, the stored one that it reads. A field's own name wins over any alias. */
export function sourcesOf(
  stored: RecordSchema,
  today: RecordSchema,
  isDerived: boolean,
): (FieldSchema | undefined)[] {
  const unclaimed = new Map(stored.fields.map((field) => [field.name, field]));
  const claim = (names: readonly string[]): FieldSchema | undefined => {
    const field = names.map((name) => unclaimed.get(name)).find(Boolean);
    if (field) unclaimed.delete(field.name);
    return field;
  };
  const matchesByName = today.fields.map((field) => claim([field.name]));
  return today.fields.map(({ aliases, declared }, index) => {
    // Another writer may not have escaped a name.
    const unescaped = isDerived && declared ? [declared.name, ...declared.aliases] : [];
    return matchesByName[index] ?? claim([...aliases, ...unescaped]);
  });
}

/** For each stored symbol, today's value, or undefined if there is none. */
export function membersOf(stored: EnumSchema, today: EnumSchema): (string | number | undefined)[] {
  const { members } = today.type;
  // Other writers store a member's value, where a derived schema has its name.
  const values = new Map([
    ...members.map(({ value }) => [escapeName(String(value)), value] as const),
    ...today.symbols.map((symbol, ordinal) => [symbol, members[ordinal].value] as const),
  ]);
  return stored.symbols.map((symbol) => values.get(symbol) ?? today.fallback);
}

export function isCompatible(compare: () => unknown): boolean {
  try {
    compare();
    return true;
  } catch (error) {
    if (error instanceof Incompatibility) return false;
    throw error;
  }
}
