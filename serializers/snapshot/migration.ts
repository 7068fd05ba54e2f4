// Walks a snapshot and today's type side by side. For each pair it builds a type that reads the stored bytes, and a
// function from what that gives to today's value.
import type { SerializerContext } from '../context.js';
import {
  admits,
  type EnumType,
  resolve,
  type ResolvedType,
  type TypeDescriptor,
  typesWithin,
  type UnionType,
} from '../descriptor.js';
import { DeserializationError, PathError, readFailure } from '../errors.js';
import { typeName } from '../type-name.js';
import { TYPED_ARRAYS } from '../values/rules.js';
import { Adoption } from './adoption.js';
import { Incompatibility, type StoredRead } from './compatibility.js';
import {
  convertEither,
  convertList,
  convertMap,
  convertRow,
  convertSet,
  convertTuple,
  convertUnion,
} from './converters.js';
import { type NodeIndex, nodeName, type Snapshot, type SnapshotNode } from './format.js';
import { migrateOpaque, migrateRegistrations } from './opaque-migration.js';
import { migratePojo } from './pojo-migration.js';
import { StoredContext } from './stored-context.js';
import { type Convert, unchanged, widens, widenTo } from './widening.js';

export interface Step {
  readonly stored: TypeDescriptor;
  readonly convert: Convert;
}

/** Today's type at some place: undefined under a field that was removed, and generic under a generic type. */
export type Counterpart = ResolvedType | undefined;

/** Undefined if today's codec reads the stored bytes as they are. */
export function planMigration(
  snapshot: Snapshot,
  today: ResolvedType,
  context: SerializerContext,
): StoredRead | undefined {
  const name = typeName(today);
  const migration = new Migration(snapshot, context);
  const { stored, convert } = migration.step(0, today, name);
  migrateRegistrations(snapshot, name, migration);
  if (!migration.isNeeded) return undefined;
  const storedCodec = migration.storedContext.codecFor(resolve(stored));
  const todaysCodec = context.codecFor(today);
  const { needsCheck } = migration;
  return (input) => {
    const value = storedCodec.read(input);
    try {
      return needsCheck ? todaysCodec.copy(convert(value), 0) : convert(value);
    } catch (error) {
      throw error instanceof PathError
        ? new DeserializationError(error.problem, error.path)
        : readFailure(error, name);
    }
  };
}

export class Migration {
  readonly storedContext: StoredContext;
  readonly adoption: Adoption;
  /** Whether today's codec would misread the bytes. */
  isNeeded = false;
  /** Whether stored values may contradict their description, as the generic serializer checks none. */
  needsCheck = false;
  private steps = new Map<NodeIndex, Map<Counterpart, Step>>();

  constructor(
    private readonly snapshot: Snapshot,
    readonly context: SerializerContext,
  ) {
    this.storedContext = new StoredContext(context);
    this.adoption = new Adoption(context);
  }

  node(index: NodeIndex): SnapshotNode {
    return this.snapshot.nodes[index];
  }

  step(index: NodeIndex, descriptor: TypeDescriptor | undefined, path: string): Step {
    const today = descriptor && resolve(descriptor);
    const steps = this.steps.get(index) ?? new Map<Counterpart, Step>();
    const known = steps.get(today);
    if (known) return known;
    // What a recursive type finds while its own step is being built.
    const forward: Step = {
      stored: { kind: 'lazy', target: () => ({ descriptor: step.stored }) },
      convert: (value) => step.convert(value),
    };
    this.steps.set(index, steps.set(today, forward));
    const step = this.compare(index, today, path);
    this.steps.get(index)?.set(today, step);
    return step;
  }

  changeIf(hasChanged: boolean): void {
    this.isNeeded ||= hasChanged;
  }

  private compare(index: NodeIndex, today: Counterpart, path: string): Step {
    const node = this.node(index);
    if (node.kind === 'generic') return this.fromGeneric(today);
    if (node.kind !== 'nullable' && today?.kind === 'nullable') {
      this.isNeeded = true;
      return this.step(index, today.inner, path);
    }
    if (node.kind !== 'nullable' && node.kind !== 'union' && today?.kind === 'union') {
      this.isNeeded = true;
      return this.intoUnion(index, today, path).step;
    }
    if (node.kind === 'custom' || 'definition' in node) return migrateOpaque(node, today, path, this);
    this.changeIf(today?.kind === 'generic');
    if (node.kind === 'pojo') return migratePojo(node, today, path, this);
    return this.compareShape(node, today, path);
  }

  private fromGeneric(today: Counterpart): Step {
    const stored: TypeDescriptor = { kind: 'generic' };
    if (today === undefined) return { stored, convert: unchanged };
    if (today.kind === 'generic') {
      this.storedContext.keepsGenericValues = true;
      this.changeIf(this.context.choose(today).family !== 'generic');
      return { stored, convert: unchanged };
    }
    this.isNeeded = this.needsCheck = true;
    this.storedContext.keepsGenericValues ||= containsGeneric(today);
    return { stored, convert: this.adoption.as(today) };
  }

  private compareShape(node: ShapeNode, today: Counterpart, path: string): Step {
    const isOpen = today === undefined || today.kind === 'generic';
    /** Today's type, which must be of the node's kind. Undefined if today's says nothing of the parts. */
    const alike = <Kind extends ResolvedType['kind']>(
      kind: Kind,
    ): Extract<ResolvedType, { kind: Kind }> | undefined => {
      if (isOpen) return undefined;
      if (today.kind !== kind) throw mismatch(node, today, path);
      this.changeIf('layout' in node && 'layout' in today && node.layout !== today.layout);
      return today as Extract<ResolvedType, { kind: Kind }>;
    };
    const part = (index: NodeIndex, counterpart: TypeDescriptor | undefined, step: string): Step =>
      this.step(index, counterpart ?? today, path + step);

    switch (node.kind) {
      case 'basic': {
        const name = alike('basic')?.name ?? node.name;
        if (!widens(node.name, name)) throw mismatch(node, today, path);
        this.changeIf(name !== node.name);
        return { stored: node, convert: name === node.name ? unchanged : widenTo(name) };
      }
      case 'enum':
        return { stored: node, convert: this.enumConverter(node, alike('enum') ?? node, path) };
      case 'typedArray': {
        const element = alike('typedArray')?.element ?? node.element;
        if (element === node.element) return { stored: node, convert: unchanged };
        if (!widens(node.element, element)) throw mismatch(node, today, path);
        this.isNeeded = true;
        const wider = TYPED_ARRAYS[element] as { from(items: unknown, convert: Convert): unknown };
        return { stored: node, convert: (value) => wider.from(value, widenTo(element)) };
      }
      case 'list':
      case 'set': {
        const element = part(node.element, alike(node.kind)?.element, '[]');
        return {
          stored: { ...node, element: element.stored },
          convert: (node.kind === 'list' ? convertList : convertSet)(element.convert),
        };
      }
      case 'map': {
        const key = part(node.key, alike('map')?.key, '<key>');
        const value = part(node.value, alike('map')?.value, '[]');
        return {
          stored: { ...node, key: key.stored, value: value.stored },
          convert: convertMap(key.convert, value.convert),
        };
      }
      case 'tuple':
      case 'row': {
        const counterparts = alike(node.kind)?.elements;
        if (counterparts && counterparts.length !== node.elements.length) {
          throw new Incompatibility(
            path,
            `stored with ${node.elements.length} fields, but today it has ${counterparts.length}. Only a POJO can gain or lose fields.`,
          );
        }
        const elements = node.elements.map((element, index) =>
          part(element, counterparts?.[index], `[${index}]`),
        );
        const convert = (node.kind === 'tuple' ? convertTuple : convertRow)(
          elements.map((element) => element.convert),
        );
        return { stored: { ...node, elements: elements.map((element) => element.stored) }, convert };
      }
      case 'either': {
        const [left, right] = (['left', 'right'] as const).map((side) =>
          part(node[side], alike('either')?.[side], `.${side}`),
        );
        return {
          stored: { ...node, left: left.stored, right: right.stored },
          convert: convertEither(left.convert, right.convert),
        };
      }
      case 'nullable':
        return this.fromNullable(node, today, path);
      case 'union':
        return this.fromUnion(node.members, today, path);
    }
  }

  private enumConverter(stored: EnumType, today: EnumType, path: string): Convert {
    const values = new Map<unknown, unknown>();
    const ordinals = new Map(today.members.map((member, ordinal) => [member.name, ordinal]));
    stored.members.forEach(({ name, value }, storedOrdinal) => {
      const ordinal =
        ordinals.get(name) ??
        today.members.findIndex((member) => typeof value === 'string' && member.value === value);
      if (ordinal === -1)
        throw new Incompatibility(
          path,
          `stored data may hold the member ${name}, which is gone. Keep it in the enum.`,
        );
      this.changeIf(ordinal !== storedOrdinal || today.members[ordinal].value !== value);
      values.set(value, today.members[ordinal].value);
    });
    return (value) => values.get(value) ?? value;
  }

  private fromNullable(
    node: Extract<SnapshotNode, { kind: 'nullable' }>,
    today: Counterpart,
    path: string,
  ): Step {
    const [storedAbsent, otherAbsent] = node.absent === 'null' ? [null, undefined] : [undefined, null];
    const isKept = today === undefined || today.kind === 'generic' || admits(today, node.absent);
    if (!isKept && today.kind !== 'nullable') {
      throw new Incompatibility(
        path,
        `stored data may hold ${node.absent}, which ${typeName(today)} does not admit. Keep it ${nodeName(node)}.`,
      );
    }
    const isSameLevel = today?.kind === 'nullable' && today.absent === node.absent;
    this.changeIf(!isSameLevel);
    const inner = this.step(node.inner, isSameLevel ? today.inner : today, path);
    const absent = isKept ? storedAbsent : otherAbsent;
    return {
      stored: { ...node, inner: inner.stored },
      convert: (value) => (value === storedAbsent ? absent : inner.convert(value)),
    };
  }

  private fromUnion(indices: readonly NodeIndex[], today: Counterpart, path: string): Step {
    const members = indices.map((index, tag) => {
      if (today?.kind !== 'union') {
        this.isNeeded = true;
        return this.step(index, today, path);
      }
      const found = this.intoUnion(index, today, path, tag);
      this.changeIf(found.tag !== tag);
      return found.step;
    });
    const stored: UnionType = { kind: 'union', members: members.map((member) => member.stored) };
    return {
      stored,
      convert: convertUnion(
        stored,
        members.map((member) => member.convert),
        this.storedContext,
      ),
    };
  }

  /** A member of the same name if there is one, best at the same tag, or else the first that can take the stored type. */
  private intoUnion(
    index: NodeIndex,
    today: UnionType,
    path: string,
    storedTag?: number,
  ): { tag: number; step: Step } {
    const name = nodeName(this.node(index));
    const isNamesake = (tag: number): boolean => typeName(today.members[tag]).split('(')[0] === name;
    const rank = (tag: number): number => (isNamesake(tag) ? (tag === storedTag ? 0 : 1) : 2);
    const tags = [...today.members.keys()].sort((first, second) => rank(first) - rank(second));
    let namesakeFailure: Incompatibility | undefined;
    for (const tag of tags) {
      const { isNeeded } = this;
      const steps = new Map([...this.steps].map(([node, known]) => [node, new Map(known)]));
      try {
        return { tag, step: this.step(index, today.members[tag], path) };
      } catch (error) {
        if (!(error instanceof Incompatibility)) throw error;
        if (isNamesake(tag)) namesakeFailure ??= error;
        Object.assign(this, { isNeeded, steps });
      }
    }
    throw (
      namesakeFailure ??
      new Incompatibility(
        path,
        `stored as ${name}, which no member of today's union can hold. Keep it in the union.`,
      )
    );
  }
}

type ShapeNode = Exclude<SnapshotNode, { kind: 'pojo' | 'generic' | 'custom' } | { definition: unknown }>;

export function mismatch(node: SnapshotNode, today: Counterpart, path: string): Incompatibility {
  return new Incompatibility(
    path,
    `stored as ${nodeName(node)}, but today it is ${today && typeName(today)}, which cannot hold every such value. Keep the type, or give the new field a new name.`,
  );
}

export function containsGeneric(root: ResolvedType): boolean {
  return [...typesWithin(root)].some((type) => type.kind === 'generic');
}
