// The state of one comparison between a snapshot and today's type. Each pair of types is compared once.
import { constructed, Incompatibility, js, madeBy } from '../core/index.js';
import {
  type Conversion,
  type PojoField,
  type PojoType,
  resolve,
  type ResolvedType,
  type SerializerContext,
  type TypeDescriptor,
  typeName,
} from '../model/index.js';
import { GenericValueMigration } from './generic-value-migration.js';
import { asFunction, calling, unchanged } from './conversion-code.js';
import { refuseValue, refusingReader, StoredReader } from './conversions.js';
import { type NamedNode, nodesWithOtherNames } from './former-names.js';
import { type NodeIndex, nodeName, type Snapshot, type SnapshotNode } from './snapshot.js';
import { StoredContext } from './stored-context.js';
import { Structures } from './structures.js';

/** One migration step: a type that reads the stored bytes, and the conversion from its values to today's. */
export interface Step {
  readonly stored: TypeDescriptor;
  readonly convert?: Conversion;
}

/** Today's type at some place: undefined under a field that was removed, and generic under a generic type. */
export type TargetType = ResolvedType | undefined;

/** A fact about a pair of a stored type and today's type. It also applies to every pair that contains this pair. */
export type ComparisonFlag =
  /** Today's coder would misread the stored bytes. */
  | 'changed'
  /** A field is dropped without being declared as removed, or a value is replaced by an enum's `otherwise`. */
  | 'lossy'
  /** The values may mean something else: a type became mapped or stopped being so, or an unnamed class was edited. */
  | 'reinterpreted'
  /** Today's declarations do not explain a stored name, so the result depends on the former names in the snapshot. */
  | 'needsFormerNames'
  /** Some stored values, or all, cannot be read. */
  | 'refused'
  /** Stored values may contradict their description, as the generic serializer checks none. */
  | 'unchecked'
  /** Values of the generic serializer are returned unconverted, so their classes must not be placeholders. */
  | 'keepsGenericValues';

interface FieldFinding {
  readonly path: string;
  readonly owner: PojoType;
}

/** What becomes of a stored version when today's type reads it. */
export interface Review {
  /** The stored values that cannot be read. If there are none, the whole version can be. */
  readonly refusals: Incompatibility[];
  /** Stored fields whose values are dropped. */
  readonly dropped: (FieldFinding & { readonly name: string; readonly isDeclared: boolean })[];
  /** Today's fields that take a stored value. */
  readonly read: (FieldFinding & { readonly field: PojoField })[];
  /** Today's fields that the stored version lacks. */
  readonly filled: (FieldFinding & { readonly field: PojoField })[];
}

/** The results of comparing one pair of types. They count only if the migration ends up using that pair. */
export class Findings implements Review {
  readonly refusals: Review['refusals'] = [];
  readonly dropped: Review['dropped'] = [];
  readonly read: Review['read'] = [];
  readonly filled: Review['filled'] = [];
  /** Includes the traits of the pair's parts, except for a recursive part that encloses this pair. */
  readonly traits = new Set<ComparisonFlag>();
  readonly parts = new Set<Findings>();
  /** Set if no stored value at all can be read. */
  unreadable: Incompatibility | undefined;

  /** Merges these findings with the findings of all parts. */
  total(): Findings {
    const total = new Findings();
    const all = new Set<Findings>([this]);
    for (const findings of all) {
      for (const part of findings.parts) all.add(part);
      for (const trait of findings.traits) total.traits.add(trait);
      for (const list of ['refusals', 'dropped', 'read', 'filled'] as const)
        for (const item of findings[list]) total[list].push(item as never);
    }
    return total;
  }
}

export interface Pair {
  step: Step;
  readonly findings: Findings;
}

/** It throws an `Incompatibility` if no value of the stored type can be read. */
type Compare = (index: NodeIndex, today: TargetType, path: string, comparison: Comparison) => Step;

/** A value of these kinds need not hold a value of each of its parts. */
const KINDS_WITH_CHOICE = new Set(['list', 'set', 'map', 'nullable', 'union', 'either']);

export class Comparison {
  /** The snapshot's nodes, and then variants of them that the comparison has made. */
  readonly nodes: NamedNode[];
  readonly storedContext: StoredContext;
  readonly genericValues: GenericValueMigration;
  readonly structures: Structures;
  /** The findings of the pair that is being compared. */
  findings = new Findings();
  /**
   * True inside a POJO that the generic serializer stored. That serializer ignores descriptions, so values are
   * converted after they are read.
   */
  isInGeneric = false;
  private readonly pairs = new Map<TargetType, Map<string, Pair>>();

  constructor(
    readonly snapshot: Snapshot,
    readonly context: SerializerContext,
    private readonly compare: Compare,
    history: readonly Snapshot[] = [],
  ) {
    this.nodes = nodesWithOtherNames(snapshot, history);
    this.storedContext = new StoredContext(context);
    this.genericValues = new GenericValueMigration(context);
    this.structures = new Structures(this.nodes, context);
  }

  note(trait: ComparisonFlag, isSo = true): void {
    if (isSo) this.findings.traits.add(trait);
  }

  /** Records that some stored values cannot be read, or with `isEveryValue` that none can. It returns the reason. */
  refuse(path: string, reason: string, isEveryValue = false): string {
    const refusal = new Incompatibility(path, reason);
    this.findings.refusals.push(refusal);
    if (isEveryValue) this.findings.unreadable ??= refusal;
    this.note('refused');
    this.note('changed');
    return reason;
  }

  /** The step for a stored type that has no place in today's. It fails only the values that hold that type. */
  refusedStep(index: NodeIndex, { path, reason }: Incompatibility, isEveryValue = false): Step {
    this.refuse(path, reason, isEveryValue);
    return {
      stored: this.trial(index, undefined, path).step.stored,
      convert: (value, scope) => js`(${value}, ${scope.constant(refuseValue)}(${reason}, ${path}))`,
    };
  }

  addNode(node: SnapshotNode): NodeIndex {
    return this.nodes.push(node) - 1;
  }

  step(index: NodeIndex, today: TypeDescriptor | undefined, path: string): Step {
    const { step, findings } = this.trial(index, today && resolve(today), path);
    this.findings.parts.add(findings);
    for (const trait of findings.traits) this.note(trait);
    return step;
  }

  /**
   * Like `step`, but moves the conversion into the stored type's reader where that is possible. The enclosing type then
   * has nothing to convert.
   */
  part(index: NodeIndex, today: TypeDescriptor | undefined, path: string): Step {
    return this.asPart(this.step(index, today, path));
  }

  asPart(step: Step): Step {
    return this.isInGeneric ? step : { stored: convertingType(step) };
  }

  within<Result>(isGeneric: boolean, compare: () => Result): Result {
    const { isInGeneric } = this;
    this.isInGeneric = isGeneric;
    try {
      return compare();
    } finally {
      this.isInGeneric = isInGeneric;
    }
  }

  /** Compares a pair without adding its findings to the result. */
  trial(index: NodeIndex, today: TargetType, path: string): Pair {
    const pairs = this.pairs.get(today) ?? new Map<string, Pair>();
    const key = `${index} ${this.isInGeneric}`;
    const known = pairs.get(key);
    if (known) return known;
    const pair: Pair = { step: this.pendingStep(() => pair.step), findings: new Findings() };
    this.pairs.set(today, pairs.set(key, pair));
    const holder = this.findings;
    this.findings = pair.findings;
    pair.step = this.compareOrRefuse(index, today, path);
    const node = this.nodes[index];
    if (!KINDS_WITH_CHOICE.has(node.kind) && !(node.kind === 'pojo' && node.subclasses.length > 0))
      for (const part of pair.findings.parts) pair.findings.unreadable ??= part.unreadable;
    this.findings = holder;
    return pair;
  }

  /** A recursive type refers to this placeholder while its own step is being built. */
  private pendingStep(finished: () => Step): Step {
    if (!this.isInGeneric)
      return { stored: { kind: 'lazy', target: () => ({ descriptor: convertingType(finished()) }) } };
    return {
      stored: { kind: 'lazy', target: () => ({ descriptor: finished().stored }) },
      convert: calling(asFunction(this.storedContext, () => finished().convert)),
    };
  }

  private compareOrRefuse(index: NodeIndex, today: TargetType, path: string): Step {
    try {
      return this.compare(index, today, path, this);
    } catch (error) {
      if (!(error instanceof Incompatibility)) throw error;
      if (today !== undefined) return this.refusedStep(index, error, true);
      // These bytes cannot even be skipped.
      const reason = this.refuse(error.path, error.reason, true);
      return {
        stored: { kind: 'custom', serializer: constructed(StoredReader, madeBy(refusingReader, reason)) },
      };
    }
  }
}

/** The type whose ordinary coder reads the stored bytes and converts the value. */
export function convertingType({ stored, convert }: Step, name = 'value'): TypeDescriptor {
  return convert ? { kind: 'mapped', name, base: stored, to: unchanged, from: unchanged, convert } : stored;
}

export function mismatchReason(node: SnapshotNode, today: ResolvedType): string {
  return `stored as ${nodeName(node)}, but today it is ${typeName(today)}, and drey does not convert one to the other by itself. Keep the type, or convert the values with migratedFrom.`;
}

export function mismatch(node: SnapshotNode, today: ResolvedType, path: string): Incompatibility {
  return new Incompatibility(path, mismatchReason(node, today));
}
