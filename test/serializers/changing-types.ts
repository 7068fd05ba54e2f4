// A model of types that change. Every field, member and tag has an id that stands for its meaning, so the model knows
// what any version must read without asking drey.
import { Types } from 'drey';

/** What the model gives where a version has no value with the stored meaning. */
export const NO_VALUE = Symbol('no value');

export function randomSource(seed) {
  let state = seed;
  const below = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  let ids = 0;
  return { below, pick: (items) => items[below(items.length)], id: () => ids++ };
}

const named = (random, prefix) => {
  const id = random.id();
  return { id, name: prefix + id, aliases: [] };
};

const newField = (random, depth) => ({ ...named(random, 'f'), type: randomType(random, depth) });

export function randomObject(random, depth, name = random.pick(['Object', `T${random.id()}`])) {
  const fields = Array.from({ length: 1 + random.below(3) }, () => newField(random, depth - 1));
  return { kind: 'object', id: random.id(), name, formerNames: [], removed: [], fields };
}

/** A union's members are told apart by a tag, by their names, or by their fields alone. */
function newMember(random, depth, style) {
  const member = randomObject(random, depth, style === 'named' ? `M${random.id()}` : 'Object');
  const first =
    style === 'tagged'
      ? { ...named(random, 'f'), name: 'kind', type: { kind: 'literal', value: `tag${member.id}` } }
      : { ...named(random, 'f'), type: { kind: 'number', basic: 'INT', scale: 1 } };
  // This field stays, so that no value of the union fits two members.
  return { ...member, fields: [{ ...first, isFixed: true }, ...member.fields] };
}

function randomType(random, depth) {
  const kind = random.pick([
    'number',
    'enum',
    'string',
    ...(depth > 0 ? ['object', 'list', 'optional', 'union', 'tuple'] : []),
  ]);
  if (kind === 'number') return { kind, basic: random.pick(['SHORT', 'INT', 'INT64']), scale: 1 };
  if (kind === 'enum') return { kind, members: [`e${random.id()}`, `e${random.id()}`] };
  if (kind === 'string') return { kind };
  if (kind === 'object') return randomObject(random, depth);
  if (kind === 'union') {
    const style = random.pick(['tagged', 'named', 'plain']);
    return {
      kind,
      style,
      members: [newMember(random, depth - 1, style), newMember(random, depth - 1, style)],
    };
  }
  const inner = randomType(random, depth - 1);
  return inner.kind === 'optional' && kind === 'optional' ? inner : { kind, inner };
}

/** A meaning: numbers in their smallest unit, fields and members by their ids. */
export function randomMeaning(type, random) {
  switch (type.kind) {
    case 'number':
      return random.pick([0, 7, type.basic === 'SHORT' ? -300 : 40_000]) * type.scale;
    case 'enum':
      return random.pick(type.members);
    case 'string':
      return random.pick([...(type.members ?? []), 'text']);
    case 'literal':
      return type.value;
    case 'list':
      return Array.from({ length: random.below(3) }, () => randomMeaning(type.inner, random));
    case 'tuple':
      return [randomMeaning(type.inner, random)];
    case 'optional':
      return random.below(3) === 0 ? undefined : randomMeaning(type.inner, random);
    case 'union':
      return randomMeaning(random.pick(type.members), random);
    default:
      return {
        id: type.id,
        fields: new Map(type.fields.map((field) => [field.id, randomMeaning(field.type, random)])),
      };
  }
}

/** The value that has this meaning in a version, or `NO_VALUE`. */
export function valueOf(type, meaning) {
  if (type.kind === 'optional') return meaning === undefined ? undefined : valueOf(type.inner, meaning);
  if (meaning === undefined) return NO_VALUE;
  switch (type.kind) {
    case 'number': {
      const number = meaning / type.scale;
      if (!Number.isInteger(number) || (type.basic === 'SHORT' && Math.abs(number) > 32_767)) return NO_VALUE;
      return type.basic === 'INT64' ? BigInt(number) : number;
    }
    case 'enum':
      return type.members.includes(meaning) ? meaning : (type.otherwise ?? NO_VALUE);
    case 'list':
    case 'tuple': {
      const items = meaning.map((item) => valueOf(type.inner, item));
      return items.includes(NO_VALUE) ? NO_VALUE : items;
    }
    case 'union': {
      const member = type.members.find(({ id }) => id === meaning.id);
      return member ? valueOf(member, meaning) : NO_VALUE;
    }
    case 'object': {
      const entries = type.fields.map((field) => {
        const stored = meaning.fields.get(field.id);
        return [
          field.name,
          stored === undefined && 'default' in field ? field.default : valueOf(field.type, stored),
        ];
      });
      if (entries.some(([, value]) => value === NO_VALUE)) return NO_VALUE;
      return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
    }
    default:
      return meaning;
  }
}

export function describe(type) {
  const described = describeVersion(type);
  return type.earlier ? described.migratedFrom(describe(type.earlier), type.migrate) : described;
}

function describeVersion(type) {
  switch (type.kind) {
    case 'number':
      return Types[type.basic];
    case 'enum':
      return Types.ENUM(type.members, { otherwise: type.otherwise });
    case 'string':
      return Types.STRING;
    case 'literal':
      return Types.LITERAL(type.value);
    case 'union':
      return Types.UNION(...type.members.map(describe));
    case 'object': {
      const byName = (fields, valueIn) =>
        Object.fromEntries(fields.map((field) => [field.name, valueIn(field)]));
      const { name, formerNames, removed, fields } = type;
      return Types.POJO(
        name,
        byName(fields, (field) => describe(field.type)),
        {
          formerNames,
          removed,
          aliases: byName(fields, (field) => field.aliases),
          defaults: byName(
            fields.filter((field) => 'default' in field),
            (field) => field.default,
          ),
        },
      );
    }
    default:
      return Types[type.kind.toUpperCase()](describe(type.inner));
  }
}

const withField = (object, field, changed) => ({
  ...object,
  fields: object.fields.flatMap((each) => (each === field ? changed : each)),
});

const freeField = (object, random) => random.pick(object.fields.filter(({ isFixed }) => !isFixed));

/** Each gives the changed type, or nothing if it does not apply. After a `careless` one, old data may be refused. */
const CHANGES = {
  number: {
    widen: (type) => type.basic !== 'INT64' && { ...type, basic: type.basic === 'SHORT' ? 'INT' : 'INT64' },
    // The fields stay the same, and only the meaning changes.
    rescale: (type) =>
      type.basic === 'INT64' && {
        ...type,
        scale: type.scale / 2,
        earlier: type,
        migrate: (count) => count * 2n,
      },
  },
  enum: {
    append: (type, random) => ({ ...type, members: [...type.members, `e${random.id()}`] }),
    reorder: (type) => ({ ...type, members: type.members.toReversed() }),
    toString: (type) => ({ kind: 'string', members: type.members }),
    carelessRemoval: (type) =>
      type.members.length > 1 && !type.otherwise && { ...type, members: type.members.slice(1) },
    otherwise: (type) => ({ ...type, otherwise: type.otherwise ?? type.members[0] }),
  },
  optional: { carelessTightening: (type) => type.inner },
  union: {
    add: (type, random) => ({ ...type, members: [newMember(random, 1, type.style), ...type.members] }),
    reorder: (type) => ({ ...type, members: type.members.toReversed() }),
    carelessRemoval: (type) => type.members.length > 1 && { ...type, members: type.members.slice(1) },
  },
  object: {
    addOptional: (type, random) => ({
      ...type,
      fields: [
        { ...named(random, 'f'), type: { kind: 'optional', inner: { kind: 'string' } } },
        ...type.fields,
      ],
    }),
    addWithDefault: (type, random) => ({
      ...type,
      fields: [...type.fields, { ...named(random, 'f'), type: { kind: 'string' }, default: 'unset' }],
    }),
    makeOptional(type, random) {
      const field = freeField(type, random);
      const applies = field && field.type.kind !== 'optional' && !('default' in field);
      return applies && withField(type, field, { ...field, type: { kind: 'optional', inner: field.type } });
    },
    remove(type, random) {
      const field = freeField(type, random);
      return (
        field && { ...withField(type, field, []), removed: [...type.removed, field.name, ...field.aliases] }
      );
    },
    rename(type, random) {
      const field = freeField(type, random);
      return (
        field &&
        withField(type, field, { ...field, name: `f${random.id()}`, aliases: [field.name, ...field.aliases] })
      );
    },
    carelessRenaming(type, random) {
      const field = freeField(type, random);
      return field && withField(type, field, { ...field, name: `f${random.id()}` });
    },
    renameType: (type, random) =>
      type.name !== 'Object' && {
        ...type,
        name: `T${random.id()}`,
        formerNames: [type.name, ...type.formerNames],
      },
    // Two fields trade names, which no alias can say.
    swap(type, random) {
      const [one, other] = [freeField(type, random), freeField(type, random)];
      if (one === other) return undefined;
      const fields = type.fields.map((field) => ({
        ...field,
        aliases: [],
        name: field === one ? other.name : field === other ? one.name : field.name,
      }));
      const traded = { [one.name]: other.name, [other.name]: one.name };
      const migrate = (value) =>
        Object.fromEntries(Object.entries(value).map(([key, item]) => [traded[key] ?? key, item]));
      return { ...type, fields, earlier: type, migrate };
    },
  },
};

/** Changes one place in the type. What has a `migratedFrom` stays as it is, as its function was written for that form. */
export function changed(type, random) {
  if (type.earlier) {
    const next = type.kind === 'number' ? CHANGES.number.rescale(type) : undefined;
    return { type: next ?? type, name: 'rescale' };
  }
  const changes = Object.entries(CHANGES[type.kind] ?? {});
  const parts = type.inner
    ? [type.inner]
    : type.kind === 'union'
      ? type.members
      : (type.fields ?? []).filter((field) => !field.isFixed && !('default' in field));
  if (parts.length === 0 || (changes.length > 0 && random.below(3) === 0)) {
    const [name, change] = random.pick(changes) ?? ['none', () => type];
    return { type: change(type, random) || type, name };
  }
  const part = random.pick(parts);
  const result = changed(type.fields ? part.type : part, random);
  if (type.inner) return { ...result, type: { ...type, inner: result.type } };
  if (type.fields) return { ...result, type: withField(type, part, { ...part, type: result.type }) };
  return {
    ...result,
    type: { ...type, members: type.members.map((each) => (each === part ? result.type : each)) },
  };
}
