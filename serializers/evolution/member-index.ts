// Looks up the members of today's union by name, tag or field path, so that a stored member is not compared with all of
// them.
import {
  evolutionOf,
  resolve,
  type ResolvedType,
  type SerializerContext,
  storedNamesOf,
} from '../model/index.js';
import { optionsWithin } from './alternatives.js';
import { mayBeTag, type Slot, slotsOf, tagsOf } from './member-slots.js';
import type { SnapshotNode } from './snapshot.js';

/** A member of today's union, with a type that it can read: its own type, or a type that it was migrated from. */
export interface MemberVersion {
  readonly member: ResolvedType;
  readonly type: ResolvedType;
}

type Members = ReadonlySet<ResolvedType>;

const NONE: Members = new Set();

export class MemberIndex {
  /** Each member's own form comes before any earlier one. */
  readonly forms: MemberVersion[];
  readonly mapped: ResolvedType[];
  /** The member that holds any value, if there is one. */
  readonly generic: ResolvedType | undefined;
  readonly hasOtherwise: boolean;
  private readonly entries = new Map<string, Set<ResolvedType>>();

  constructor(
    readonly members: readonly ResolvedType[],
    context: SerializerContext,
  ) {
    this.mapped = members.filter(({ kind }) => kind === 'mapped');
    this.generic = members.find((member) => member.kind === 'generic' && !member.class);
    this.hasOtherwise = members.some((member) => member.kind === 'enum' && member.otherwise !== undefined);
    this.forms = members.map((member) => ({ member, type: member }));
    for (const member of members)
      for (const type of earlierVersionsOf(member)) this.forms.push({ member, type });
    for (const { member, type } of this.forms) {
      namesOf(type, context).forEach((name, rank) =>
        this.add(`${rank === 0 ? 'name' : 'former name'} ${name}`, member),
      );
      for (const slot of slotsOf(type, context)) {
        const place = slot.steps.join('');
        this.add(`place ${place}`, member);
        if (slot.isOpen) this.add(`open ${place}`, member);
        if (slot.isOpen || !slot.isLiteral) this.add(`not literal ${place}`, member);
        for (const tag of slot.isLiteral || mayBeTag(slot) ? tagsOf(slot) : [])
          this.add(`${slot.isLiteral ? 'literal' : 'enum'} ${tag}`, member);
      }
    }
  }

  /** A member's own name wins over another's former name. */
  named(name: string): ResolvedType[] {
    const own = this.get(`name ${name}`);
    return [...(own.size > 0 ? own : this.get(`former name ${name}`))];
  }

  /** The members that have each of these tags as a literal. */
  tagged(tags: readonly string[]): ResolvedType[] {
    const sets = tags.map((tag) => this.get(`literal ${tag}`)).sort((one, other) => one.size - other.size);
    return [...(sets.at(0) ?? [])].filter((member) => sets.every((set) => set.has(member)));
  }

  /** The members that have the tag as a literal, or in an enum. */
  listing(tag: string): ResolvedType[] {
    return [...this.get(`literal ${tag}`), ...this.get(`enum ${tag}`)];
  }

  /** Whether the member has another literal where one of the slots has a literal. */
  contradicts(member: ResolvedType, slots: readonly Slot[]): boolean {
    return slots.some((slot) => {
      const place = slot.steps.join('');
      const hasLiteral =
        this.get(`place ${place}`).has(member) && !this.get(`not literal ${place}`).has(member);
      return slot.isLiteral && hasLiteral && !this.get(`literal ${tagsOf(slot)[0]}`).has(member);
    });
  }

  /** The members that have every one of these slots. It checks only the members that have the rarest slot. */
  withAllSlots(slots: readonly Slot[]): ResolvedType[] {
    const sizeOf = (sets: readonly Members[]): number => sets.reduce((sum, { size }) => sum + size, 0);
    const membersPerSlot = slots.filter(({ isAlias }) => !isAlias).map((slot) => this.withSlot(slot));
    const rarest = membersPerSlot.reduce((least, sets) => (sizeOf(sets) < sizeOf(least) ? sets : least));
    const candidates = new Set(rarest.flatMap((set) => [...set]));
    return [...candidates].filter((member) =>
      membersPerSlot.every((sets) => sets.some((set) => set.has(member))),
    );
  }

  private withSlot(slot: Slot): Members[] {
    const { steps } = slot;
    const place = steps.join('');
    const keys = slot.isLiteral ? [`literal ${tagsOf(slot)[0]}`, `not literal ${place}`] : [`place ${place}`];
    const above = steps.map((_step, count) => `open ${steps.slice(0, count).join('')}`);
    return [...keys, ...above].map((key) => this.get(key));
  }

  private add(key: string, member: ResolvedType): void {
    this.entries.set(key, (this.entries.get(key) ?? new Set<ResolvedType>()).add(member));
  }

  private get(key: string): Members {
    return this.entries.get(key) ?? NONE;
  }
}

function earlierVersionsOf(member: ResolvedType): ResolvedType[] {
  if (member.migration === undefined) return [];
  const forms = optionsWithin(member);
  for (const { migration } of forms)
    if (migration) for (const form of optionsWithin(resolve(migration.earlier))) forms.add(form);
  return [...forms].slice(1);
}

function namesOf(type: ResolvedType, context: SerializerContext): readonly string[] {
  const choice = context.choose(type);
  const own = type.kind === 'pojo' || type.kind === 'mapped' ? storedNamesOf(type, context) : [];
  if (choice.family === 'custom') return [choice.serializer.snapshotName, ...own];
  if (type.kind === 'generic') return type.class ? context.classes.namesOf(type.class) : [];
  if (type.kind !== 'protobuf' && type.kind !== 'json') return own;
  const evolution = evolutionOf(type.kind, context);
  return [evolution.nameIn!(evolution.define(type)) ?? []].flat();
}

/** Undefined for a type that nobody has named, such as a list or one of zod's objects. */
export function storedNameOf(node: SnapshotNode, context: SerializerContext): string | undefined {
  if ('definition' in node) return evolutionOf(node.kind, context).nameIn?.(node.definition);
  const isNamed =
    node.kind === 'custom' || node.kind === 'mapped' || (node.kind === 'pojo' && node.name !== Object.name);
  return isNamed ? node.name : undefined;
}
