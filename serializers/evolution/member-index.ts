// Looks up the members of today's union by name, tag or field, so that no stored member is compared with them all.
import { describeValue, fieldStep } from '../core/index.js';
import {
  evolutionOf,
  resolve,
  type ResolvedType,
  type SerializerContext,
  storedNamesOf,
  type TypeDescriptor,
} from '../model/index.js';
import { optionsWithin } from './alternatives.js';
import type { NamedNode } from './former-names.js';
import { literalIn, type NodeIndex, type SnapshotNode } from './snapshot.js';

/** A place that a type has: the type itself, or one of its fields. `tag` is set where a literal stands there. */
export interface Slot {
  readonly place: string;
  readonly tag?: string;
}

/** A member of today's union, with one of the types that it reads: its own, or one that it was migrated from. */
export interface Form {
  readonly member: ResolvedType;
  readonly type: ResolvedType;
}

export class MemberIndex {
  /** Each member's own form comes before any earlier one. */
  readonly forms: Form[];
  readonly mapped: ResolvedType[];
  /** The member that holds any value, if there is one. */
  readonly generic: ResolvedType | undefined;
  readonly hasOtherwise: boolean;
  private readonly entries = new Map<string, Set<ResolvedType>>();
  private readonly tags = new Map<ResolvedType, Map<string, Set<string | undefined>>>();

  constructor(
    readonly members: readonly ResolvedType[],
    context: SerializerContext,
  ) {
    this.mapped = members.filter(({ kind }) => kind === 'mapped');
    this.generic = members.find((member) => member.kind === 'generic' && !member.class);
    this.hasOtherwise = members.some((member) => member.kind === 'enum' && member.otherwise !== undefined);
    this.forms = members.map((member) => ({ member, type: member }));
    for (const member of members)
      for (const type of earlierFormsOf(member)) this.forms.push({ member, type });
    for (const { member, type } of this.forms) {
      namesOf(type, context).forEach((name, rank) =>
        this.add(`${rank === 0 ? 'name' : 'former name'} ${name}`, member),
      );
      if (type.kind === 'pojo' && type.rest) this.add('open', member);
      const tags = this.tags.get(member) ?? new Map<string, Set<string | undefined>>();
      this.tags.set(member, tags);
      for (const { place, tag } of slotsOf(type)) {
        this.add(`place ${place}`, member);
        this.add(tag === undefined ? `untagged ${place}` : `tag ${tag}`, member);
        tags.set(place, (tags.get(place) ?? new Set<string | undefined>()).add(tag));
      }
    }
  }

  /** A member's own name wins over another's former name. */
  named(name: string): ResolvedType[] {
    const own = this.get(`name ${name}`);
    return [...(own.size > 0 ? own : this.get(`former name ${name}`))];
  }

  /** Those that have all of these tags. */
  tagged(slots: readonly Slot[]): ResolvedType[] {
    const sets = slots.map(({ tag }) => this.get(`tag ${tag}`)).sort((one, other) => one.size - other.size);
    return [...(sets.at(0) ?? [])].filter((member) => sets.every((set) => set.has(member)));
  }

  /** Whether the member has another literal in one of these places. */
  contradicts(member: ResolvedType, slots: readonly Slot[]): boolean {
    return slots.some(({ place, tag }) => {
      const tags = this.tags.get(member)!.get(place);
      return tag !== undefined && tags !== undefined && !tags.has(tag) && !tags.has(undefined);
    });
  }

  /** Every member that has a place for each of the slots, and maybe others: those that have the rarest slot. */
  withRoomFor(slots: readonly Slot[]): ResolvedType[] {
    const sizeOf = (sets: Set<ResolvedType>[]): number => sets.reduce((sum, { size }) => sum + size, 0);
    const rarest = slots
      .map(({ place, tag }) => [
        ...(tag === undefined ? [`place ${place}`] : [`tag ${tag}`, `untagged ${place}`]),
        ...(slots[0].place === OBJECT ? ['open'] : []),
      ])
      .map((keys) => keys.map((key) => this.get(key)))
      .reduce((least, sets) => (sizeOf(sets) < sizeOf(least) ? sets : least));
    return [...new Set(rarest.flatMap((set) => [...set]))].filter(
      (member) => !this.contradicts(member, slots),
    );
  }

  private add(key: string, member: ResolvedType): void {
    this.entries.set(key, this.get(key).add(member));
  }

  private get(key: string): Set<ResolvedType> {
    return this.entries.get(key) ?? new Set();
  }
}

const [SCALAR_OR_OTHER, OBJECT, TUPLE] = ['', '{}', '[]'];

function earlierFormsOf(member: ResolvedType): ResolvedType[] {
  if (member.migration === undefined) return [];
  const forms = optionsWithin(member);
  for (const { migration } of forms)
    if (migration) for (const form of optionsWithin(resolve(migration.earlier))) forms.add(form);
  return [...forms].slice(1);
}

function slotAt(place: string, type: ResolvedType | SnapshotNode): Slot {
  if (type.kind !== 'literal') return { place };
  const { value } = 'isBigint' in type ? literalIn(type) : type;
  return {
    place,
    tag: `${place}=${typeof value === 'string' ? JSON.stringify(value) : describeValue(value)}`,
  };
}

function slotsOf(type: ResolvedType): Slot[] {
  // A literal that was migrated has had another value.
  const at = (place: string, part: TypeDescriptor): Slot[] =>
    resolve(part).migration
      ? [slotAt(place, resolve(part)), ...earlierFormsOf(resolve(part)).map((form) => slotAt(place, form))]
      : [slotAt(place, resolve(part))];
  if (type.kind === 'tuple')
    return [{ place: TUPLE }, ...type.elements.flatMap((element, index) => at(`[${index}]`, element))];
  if (type.kind !== 'pojo') return [slotAt(SCALAR_OR_OTHER, type)];
  return [
    { place: OBJECT },
    ...type.fields.flatMap((field) =>
      [field.name, ...field.aliases].flatMap((name) => at(fieldStep(name), field.type)),
    ),
    ...[...(type.removed ?? []), ...type.transients].map((name) => ({ place: fieldStep(name) })),
  ];
}

export function storedSlotsOf(index: NodeIndex, nodes: readonly NamedNode[]): Slot[] {
  const node = nodes[index];
  if (node.kind === 'pojo') {
    // Today's member may know a renamed field by another of its names.
    const fields = node.fields.filter(
      ({ name, type }) => nodes[type].kind === 'literal' || !node.otherNames?.ofFields.get(name)?.length,
    );
    return [{ place: OBJECT }, ...fields.map(({ name, type }) => slotAt(fieldStep(name), nodes[type]))];
  }
  if (node.kind !== 'tuple') return [slotAt(SCALAR_OR_OTHER, node)];
  // Today's tuple may keep the later elements in its rest, so only their literals count.
  const elements = node.elements.map((element, at) => slotAt(`[${at}]`, nodes[element]));
  return [{ place: TUPLE }, ...elements.filter(({ tag }) => tag !== undefined)];
}

/** For a value that was stored with no description. Any primitive may be a tag. */
export function slotsOfValue(value: unknown): Slot[] {
  if (typeof value !== 'object' || value === null || Array.isArray(value) || ArrayBuffer.isView(value))
    return [{ place: SCALAR_OR_OTHER }];
  const properties = Object.entries(value).filter(([, item]) => Object(item) !== item && item !== undefined);
  return [
    { place: OBJECT },
    ...properties.map(([key, item]) => slotAt(fieldStep(key), { kind: 'literal', value: item as string })),
  ];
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
