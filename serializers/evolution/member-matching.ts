// Matches each member of a stored union to a member of today's union. The rules are tried in this order: an identical
// structure, the same name or a former name, the same literal tag, and then the only member that can hold the stored
// member without loss.
import { Incompatibility } from '../core/index.js';
import { resolve, type ResolvedType } from '../model/index.js';
import { alternativesOf, holdsAbsent } from './alternatives.js';
import type { Comparison, Pair } from './comparison.js';
import { MemberIndex, storedNameOf } from './member-index.js';
import { mayBeTag, type Slot, storedSlotsOf, tagsOf } from './member-slots.js';
import { namingRemedy, type NodeIndex, nodeName } from './snapshot.js';

/**
 * The matching member of today's union, or the reason why there is none. `'by value'` means that a member is chosen for
 * each value.
 */
export type MemberMatch = ResolvedType | Incompatibility | 'by value';

export function matchMembers(
  stored: readonly NodeIndex[],
  today: ResolvedType,
  path: string,
  comparison: Comparison,
): MemberMatch[] {
  const matcher = new MemberMatcher(stored, today, path, comparison);
  const identical = matcher.byStructure();
  const declared = stored.map((index, at) => identical[at] ?? matcher.byNameOrTag(index));
  const taken = new Set(declared);
  return stored.map((index, at) => declared[at] ?? matcher.findOnlyFittingMember(index, taken));
}

interface Trial extends Pair {
  readonly member: ResolvedType;
}

class MemberMatcher {
  private readonly index: MemberIndex;
  private readonly slots: Map<NodeIndex, Slot[]>;
  /**
   * The stored members, indexed by name, by tag, by the tag's path and by set of tags. A key that several members share
   * cannot identify a member.
   */
  private readonly membersByKey: Map<string, NodeIndex[]>;

  constructor(
    private readonly stored: readonly NodeIndex[],
    private readonly today: ResolvedType,
    private readonly path: string,
    private readonly comparison: Comparison,
  ) {
    this.index = new MemberIndex(alternativesOf(today), comparison.context);
    this.slots = new Map(stored.map((index) => [index, storedSlotsOf(index, comparison.nodes)]));
    this.membersByKey = grouped(
      [...this.slots].flatMap(([index, slots]) => {
        const tagSlots = slots.filter(mayBeTag);
        const places = tagSlots.map(({ steps }) => `place ${steps[0]}`);
        const marks = [
          `name ${this.nameOf(index)}`,
          `tags ${literalTagsIn(slots).join()}`,
          ...places,
          ...tagSlots.flatMap(tagsOf),
        ];
        return marks.map((mark) => [mark, index] as const);
      }),
    );
  }

  /**
   * For each stored member, finds today's member with the same structure. Identical members are matched in their order.
   */
  byStructure(): (ResolvedType | undefined)[] {
    const { structures, nodes } = this.comparison;
    const renamed = this.index.forms.flatMap(({ member, type }) =>
      type.kind === 'pojo' && !type.class
        ? type.aliases.map((name) => ({ member, type: { ...type, name } }))
        : [],
    );
    const forms = grouped(
      [...this.index.forms, ...renamed].map((form) => [structures.ofToday(form.type), form] as const),
    );
    const counts = grouped(this.stored.map((index) => [structures.ofStored(index), index] as const));
    const seen = new Map<number, number>();
    return this.stored.map((index) => {
      const structure = structures.ofStored(index);
      const rank = seen.get(structure) ?? 0;
      seen.set(structure, rank + 1);
      const all = forms.get(structure) ?? [];
      const own = all.filter(({ member, type }) => member === type);
      // A snapshot does not say which class a generic member was for.
      if (nodes[index].kind === 'generic' && own.length > 0 && own.length < counts.get(structure)!.length)
        return undefined;
      if (own.length > 0) return (own.at(rank) ?? own[0]).member;
      // A member that has kept the stored name wins over another's earlier form.
      const hasSameNamedMember = this.index
        .named(this.nameOf(index) ?? '')
        .some((member) => member !== all.at(0)?.member);
      return all.length === 1 && !hasSameNamedMember ? all[0].member : undefined;
    });
  }

  byNameOrTag(index: NodeIndex): ResolvedType | undefined {
    const name = this.nameOf(index);
    const named = this.membersWithSameName(index);
    if (named.length === 1 && this.isUniqueKey(`name ${name}`)) return named[0];
    const slots = this.slots.get(index)!.filter(mayBeTag);
    const agreeing = [...new Set(this.tagged(slots))].filter(
      (member) => !this.index.contradicts(member, slots) && (named.length === 0 || named.includes(member)),
    );
    return agreeing.length === 1 ? agreeing[0] : undefined;
  }

  /** The members that have a tag which no other stored member has. */
  private tagged(slots: readonly Slot[]): ResolvedType[] {
    const own = slots.filter((slot) => tagsOf(slot).every((tag) => this.isUniqueKey(tag)));
    const tags = literalTagsIn(slots);
    const byLiteral = literalTagsIn(own).flatMap((tag) => this.index.tagged([tag]));
    if (byLiteral.length > 0) return byLiteral;
    // An enum is a tag only in a field that every stored member has, as in zod's discriminated unions.
    const isInAll = ({ steps }: Slot): boolean =>
      this.slots.size > 1 && this.membersByKey.get(`place ${steps[0]}`)!.length === this.slots.size;
    const byEnum = own
      .filter(isInAll)
      .flatMap(tagsOf)
      .flatMap((tag) => this.index.listing(tag));
    if (byEnum.length > 0) return byEnum;
    return this.isUniqueKey(`tags ${tags.join()}`) ? this.index.tagged(tags) : [];
  }

  /**
   * Finds the only member that can hold the stored member. `taken` lists the members that are already matched to
   * another stored member.
   */
  findOnlyFittingMember(index: NodeIndex, taken: ReadonlySet<unknown>): MemberMatch {
    const node = this.comparison.nodes[index];
    const isNull = node.kind === 'literal' && node.value === null && holdsAbsent(this.today, 'null');
    if (!node.revision && (isNull || node.kind === 'generic' || node.kind === 'custom')) return 'by value';
    const lossless = this.losslessTrials(index, taken);
    const holders = lossless.filter(({ findings }) => !findings.traits.has('refused'));
    const described = holders.filter(({ member }) => member.kind !== 'generic');
    const isScalar = node.kind === 'basic' || node.kind === 'enum' || node.kind === 'literal';
    const isListed = node.kind === 'enum' || (node.kind === 'literal' && this.index.hasOtherwise);
    // A scalar is not ambiguous if every candidate reads it as the same value.
    const isSameInAll = isScalar && described.every(({ step }) => step.convert === undefined);
    const possible = lossless.filter(({ findings }) => !findings.unreadable);
    if (possible.length > 1 && described.some(fillsInLiteralTag)) return this.ambiguity(index);
    if (described.length === 1 || (described.length > 1 && isSameInAll)) return described[0].member;
    if (isListed && !node.revision && !lossless.some(({ member }) => member.migration)) return 'by value';
    if (described.length > 1) return this.ambiguity(index);
    if (this.index.generic) return this.index.generic;
    // A single member may be able to hold some of the values. If there is none, the only member of the same kind gives
    // the clearest error.
    const free = lossless.filter(({ member }) => !taken.has(member));
    const partial = free.filter(({ findings }) => !findings.unreadable);
    if (partial.length === 1) return partial[0].member;
    const alike = free.filter(({ member }) => member.kind === node.kind && !isScalar);
    return partial.length === 0 && alike.length === 1 ? alike[0].member : this.noMatchError(index);
  }

  /**
   * Compares the stored member with each candidate, and keeps those that drop nothing. A candidate that is already
   * matched to another stored member must also preserve the value's meaning.
   */
  private losslessTrials(index: NodeIndex, taken: ReadonlySet<unknown>): Trial[] {
    const trying = (members: readonly ResolvedType[]): Trial[] =>
      members
        .map((member) => ({ member, ...this.comparison.trial(index, member, this.path) }))
        .filter(({ findings }) => !findings.traits.has('lossy'))
        .filter(
          (trial) =>
            !taken.has(trial.member) ||
            !(fillsInLiteralTag(trial) || trial.findings.traits.has('reinterpreted')),
        );
    const lossless = trying(
      this.candidatesFor(index).filter(
        (member) => member.kind !== 'mapped' || this.isMapped(index) || member.migration,
      ),
    );
    if (lossless.some(({ findings }) => !findings.unreadable)) return lossless;
    // A member may have become mapped, or have stopped being so.
    const free = (this.isMapped(index) ? this.index.members : this.index.mapped).filter(
      (member) => !taken.has(member),
    );
    return [...lossless, ...trying(free).filter(({ findings }) => !findings.unreadable)];
  }

  private isMapped(index: NodeIndex): boolean {
    return this.comparison.nodes[index].kind === 'mapped';
  }

  private candidatesFor(index: NodeIndex): ResolvedType[] {
    const name = this.nameOf(index);
    const named = this.membersWithSameName(index);
    // A class whose name is a hash of its code may have been edited since it was stored.
    if (name === undefined || named.length > 1 || name.includes('#')) {
      return this.index.withAllSlots(this.slots.get(index)!);
    }
    return named;
  }

  /** Today's members that have the stored member's name, or else one of the former names that its writer declared. */
  private membersWithSameName(index: NodeIndex): ResolvedType[] {
    const name = this.nameOf(index);
    if (name === undefined) return [];
    const formerNames = (this.comparison.nodes[index].otherNames?.ofType ?? []).filter(
      (former) => !this.membersByKey.has(`name ${former}`),
    );
    const named = this.index.named(name);
    return named.length > 0 ? named : formerNames.flatMap((former) => this.index.named(former));
  }

  private nameOf(index: NodeIndex): string | undefined {
    return storedNameOf(this.comparison.nodes[index], this.comparison.context);
  }

  private isUniqueKey(mark: string): boolean {
    return this.membersByKey.get(mark)!.length === 1;
  }

  private ambiguity(index: NodeIndex): Incompatibility {
    const name = this.describe(index);
    const remedy =
      namingRemedy(name) ?? 'Keep it in the union as it was, or choose the member with migratedFrom.';
    return new Incompatibility(
      this.path,
      `stored as ${name}, which several members of today's union could be. ${remedy}`,
    );
  }

  private noMatchError(index: NodeIndex): Incompatibility {
    const [node, name] = [this.comparison.nodes[index], this.nameOf(index)];
    const ofObject =
      name === undefined
        ? 'If a member has lost fields, list them in its removed.'
        : `If it was renamed, give it the former name '${name}'.`;
    const remedy = `Keep it in the union, or convert it with migratedFrom. ${node.kind === 'pojo' ? (namingRemedy(node.name) ?? ofObject) : ''}`;
    return new Incompatibility(
      this.path,
      `stored as ${this.describe(index)}, which no member of today's union can hold without loss. ${remedy.trim()}`,
    );
  }

  /** An object without a name is shown by its fields. */
  private describe(index: NodeIndex): string {
    const { nodes } = this.comparison;
    const node = nodes[index];
    if (node.kind !== 'pojo' || node.name !== Object.name) return this.nameOf(index) ?? nodeName(node);
    return `{ ${node.fields.map(({ name, type }) => `${name}: ${nodeName(nodes[type])}`).join(', ')} }`;
  }
}

function literalTagsIn(slots: readonly Slot[]): string[] {
  return slots
    .filter((slot) => slot.isLiteral && mayBeTag(slot))
    .flatMap(tagsOf)
    .sort();
}

function fillsInLiteralTag({ findings }: Pair): boolean {
  return findings.filled.some(({ field }) => resolve(field.type).kind === 'literal');
}

function grouped<Key, Item>(entries: readonly (readonly [Key, Item])[]): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const [key, item] of entries) {
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)!.push(item);
  }
  return groups;
}
