// A union's value is its member's own JSON. It is tagged only where reading that JSON would give another value.
import { DeserializationError, type Expectation, once } from '../../core/index.js';
import {
  isDeepEqual,
  ownName,
  type PojoType,
  type ResolvedType,
  storedNamesOf,
  type SumNode,
  type TypeDescriptor,
  typeName,
  typesWithin,
} from '../../model/index.js';
import type { ChosenMember } from './containers.js';
import { type JsonForms, mayBeAnyJson } from './form.js';
import { ALL_KINDS, kindsOf, type Strictness } from './matcher.js';
import { exactTree, isJsonObject, type JsonKind, kindOf } from './source.js';
import { escapeKey, isTagged, tagged, tagRefusal } from './tags.js';

const KINDS_BY_START: Partial<Record<string, JsonKind>> = {
  n: 'null',
  t: 'boolean',
  f: 'boolean',
  '"': 'string',
  '[': 'array',
  '{': 'object',
};

export class UnionMembers {
  readonly expectation: Expectation;
  /** What tags call the members. */
  readonly names: readonly string[];
  /** By the classes' own names, even those that a minifier chose. Stored text may have these. */
  private readonly plainNames: readonly string[];
  private readonly types: readonly TypeDescriptor[];
  private readonly indices: readonly number[];
  private readonly mayBeAnyJson = once(() => mayBeAnyJson(this.node.type));
  /** Stored text has the names of such an enum's members, even of those that are numbers. */
  private readonly hasEnumFromSchema = once(() =>
    [...typesWithin(this.node.type)].some((type) => type.kind === 'enum' && type.isJsonValue),
  );
  private readonly discriminator = once(() => discriminatorOf(this.types, this.forms));
  /** For each kind of JSON, the members that write it. */
  private readonly writers = once(() => {
    const kinds = this.types.map((type) => kindsOf(type, this.forms));
    return new Map(
      ALL_KINDS.map((kind) => [kind, [...kinds.keys()].filter((index) => kinds[index].includes(kind))]),
    );
  });

  constructor(
    private readonly node: SumNode,
    private readonly forms: JsonForms,
  ) {
    this.types = node.members.map(({ type }) => type);
    this.indices = [...this.types.keys()];
    const names = this.types.map((type) => typeName(type));
    this.plainNames = numbered(names);
    this.names = numbered(this.types.map((type) => typeName(type, (part) => stableName(part, forms))));
    this.expectation = {
      expected: `one of ${names.join(', ')}`,
      remedy: 'Correct the JSON, or add its type to the union.',
    };
  }

  /** The text for a value, given the member that holds it and that member's text. */
  tagIfUnclear(index: number, text: string, value: unknown, depth: number): string {
    if (this.discriminator() !== undefined) return text;
    const writers = this.writersOf(KINDS_BY_START[text[0]] ?? 'number');
    if (writers.length === 1 && writers[0] === index && !text.includes('"$value":')) return text;
    const json = exactTree(text, this.names[index]);
    const chosen = this.choose(json, depth, true);
    if (chosen.json === json && (chosen.index === index || this.roundTrips(chosen, value, depth)))
      return text;
    if (this.forms.options.tags !== false) return tagged(this.names[index], text);
    throw tagRefusal(`one of ${this.names[index]} that would be read as another member of its union`);
  }

  /**
   * Whether `tagIfUnclear` may tag a value of the member. It never does if the member is the first to write its kind of
   * JSON.
   */
  mayTag(index: number): boolean {
    if (this.discriminator() !== undefined) return false;
    const { type, node } = this.node.members[index];
    if (
      node.type.kind === 'basic' &&
      ['FLOAT', 'DOUBLE'].includes(node.type.name) &&
      this.writersOf('string').length > 0
    )
      return true;
    const isSimple =
      node.kind === 'scalar' || node.kind === 'sequence' || ['tuple', 'pojo'].includes(node.type.kind);
    return !isSimple || kindsOf(type, this.forms).some((kind) => this.writersOf(kind)[0] !== index);
  }

  /** The first member that holds the JSON exactly, or else the first that reads it. */
  choose(json: unknown, depth: number, hasSource: boolean): ChosenMember {
    const declared = this.declaredBy(json);
    if (declared) return declared;
    const kind = kindOf(json);
    const writers = this.writersOf(kind);
    if (writers.length === 1 && !this.mayBeAnyJson() && !(kind === 'string' && this.hasEnumFromSchema()))
      return { index: writers[0], json };
    const firstFitting = (indices: readonly number[], strictness: Strictness): number | undefined =>
      indices.find((index) => this.forms.matcher(strictness).fits(this.types[index], json, depth, hasSource));
    const index =
      firstFitting(writers, 'exact') ??
      // That member's reader refuses the JSON, which another member would have changed.
      firstFitting(this.indices, 'schema') ??
      firstFitting(writers, 'lenient') ??
      firstFitting(this.indices, 'lenient') ??
      this.nearest(writers, json, depth, hasSource);
    return { index, json };
  }

  /** The member that the JSON names, by its discriminator or in a tag. */
  declaredBy(json: unknown): ChosenMember | undefined {
    if (!isJsonObject(json)) return undefined;
    const discriminator = this.discriminator();
    const index = discriminator?.indices.get(json[discriminator.key]);
    if (index !== undefined) return { index, json };
    if (this.forms.options.tags === false || !isTagged(json)) return undefined;
    const names = this.names.includes(json.$type) ? this.names : this.plainNames;
    return names.includes(json.$type) ? { index: names.indexOf(json.$type), json: json.$value } : undefined;
  }

  private roundTrips({ index, json }: ChosenMember, value: unknown, depth: number): boolean {
    try {
      return index !== -1 && isDeepEqual(this.forms.of(this.types[index]).read(json, depth, true), value);
    } catch (error) {
      if (error instanceof DeserializationError) return false;
      throw error;
    }
  }

  /**
   * For JSON that no member can read completely, chooses the object type with the fewest invalid fields, and then the
   * fewest unknown keys. That member's reader reports the error, or drops the unknown keys if they are ignored.
   */
  private nearest(candidates: readonly number[], json: unknown, depth: number, hasSource: boolean): number {
    const matcher = this.forms.matcher('lossy');
    const ranked = candidates.map((index) => {
      const node = this.forms.nodeOf(this.types[index]);
      if (node.kind !== 'product' || node.type.kind !== 'pojo' || !isJsonObject(json))
        return {
          index,
          faults: matcher.fits(this.types[index], json, depth, hasSource) ? 0 : Number.MAX_VALUE,
          unknown: 0,
        };
      const faults = matcher.countFaults(node, json, depth, hasSource, Infinity);
      return { index, faults, unknown: this.forms.keysOf(node.type).othersIn(json).length };
    });
    return (
      ranked.sort((one, other) => one.faults - other.faults || one.unknown - other.unknown).at(0)?.index ?? -1
    );
  }

  private writersOf(kind: JsonKind): number[] {
    return this.writers().get(kind) ?? [];
  }
}

function numbered(names: readonly string[]): string[] {
  return names.map((name, index) => (names.indexOf(name) === index ? name : `${name}#${index}`));
}

/** The next build may give a minified name to another class. */
function stableName(type: ResolvedType, { context }: JsonForms): string {
  const [stored] = type.kind === 'pojo' || type.kind === 'mapped' ? storedNamesOf(type, context) : [''];
  return stored.startsWith('#') ? stored : ownName(type);
}

/** A key under which each member has a string of its own. A subclass may set it otherwise, so classes have none. */
function discriminatorOf(
  types: readonly TypeDescriptor[],
  forms: JsonForms,
): { key: string; indices: Map<unknown, number> } | undefined {
  const members = types.map((member) => forms.nodeOf(member).type);
  if (!members.every((type): type is PojoType => type.kind === 'pojo' && !type.class)) return undefined;
  for (const { name } of members[0].fields) {
    if (escapeKey(name) !== name) continue;
    const values = members.map(({ fields }) => {
      const type = fields.find((field) => field.name === name)?.type;
      return type?.kind === 'literal' ? type.value : undefined;
    });
    const indices = new Map(values.map((value, index) => [value, index]));
    if (indices.size === members.length && values.every((value) => typeof value === 'string'))
      return { key: name, indices };
  }
  return undefined;
}
