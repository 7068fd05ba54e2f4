import { fieldStep, writeFailure } from '../../core/index.js';
import type { ClassPlan } from './class-plan.js';
import type { Copier } from './copier.js';
import { define, type Definition } from './definitions.js';
import { MAX_LAYOUT_KEY_LENGTH, MAX_LAYOUT_KEYS, MAX_SLOTS, RECORD } from './format.js';
import { compileCopy, compileGuard, compileWrite, type Fields, type Run } from './layout-code.js';
import { locationWithin, propertiesOf, ROOT } from './properties.js';
import type { ValueLocation } from './value-location.js';
import type { Writer } from './writer.js';

export interface LayoutCode<Worker, Result> {
  readonly run: Run<Worker, Result>;
  /** Gives undefined, having done nothing, for an object of another layout. */
  readonly runIfMatches: Run<Worker, Result | undefined>;
}

/** Objects of one class with the same keys in the same order. A layout that occurs often gets generated code. */
export class ObjectLayout {
  /** The keys without the transient ones. */
  readonly fields: readonly string[];
  /** The layout's generated code, once it has been compiled. That code ignores declared types. */
  writeCode: LayoutCode<Writer, true> | undefined = undefined;
  copyCode: LayoutCode<Copier, object> | undefined = undefined;
  private uses = 0;
  private knownDefinition: Definition | undefined = undefined;

  constructor(
    readonly plan: ClassPlan,
    readonly keys: readonly string[],
    private readonly budget: CompileBudget,
  ) {
    this.fields = keys.filter((key) => !plan.transients.includes(key));
  }

  private get definition(): Definition {
    return (this.knownDefinition ??= define(
      RECORD,
      this.plan.reference(),
      this.fields,
      this.plan.note(this.fields),
    ));
  }

  writeFields(object: object, writer: Writer, location: ValueLocation): void {
    const within = locationWithin(this.plan, location);
    const properties = propertiesOf(object, this.fields, this.plan, within);
    if (this.writeCode === undefined && this.shouldCompile(within))
      this.writeCode = this.guarded(compileWrite(this.definition, this.fields, object as Fields));
    writer.startLayout(this.definition, object);
    for (const { key, value } of properties) {
      try {
        writer.value(value, within.property(key));
      } catch (error) {
        throw writeFailure(error, ROOT, fieldStep(key));
      }
    }
  }

  copyFields(object: object, copier: Copier, location: ValueLocation): object {
    const within = locationWithin(this.plan, location);
    if (this.copyCode === undefined && this.shouldCompile(within))
      this.copyCode = this.guarded(compileCopy(this.plan.prototype, this.fields));
    const copy = copier.objects.add(Object.create(this.plan.prototype) as object);
    return copier.properties(object, this.fields, copy, this.plan, within);
  }

  private shouldCompile(location: ValueLocation): boolean {
    return location.declared === undefined && this.budget.allowsCompiling(++this.uses, this.keys.length);
  }

  private guarded<Worker, Result>(run: Run<Worker, Result>): LayoutCode<Worker, Result> {
    return { run, runIfMatches: compileGuard(this.plan.prototype, this.keys, run) };
  }
}

/** The most keys, summed over all uncompiled layouts, that stay cached between records. */
const MAX_CACHED_KEYS = 16_384;
/** Clearing the cache in the middle of a record changes the record's bytes, so the limit there is far higher. */
const MAX_CACHED_KEYS_WITHIN_RECORD = MAX_CACHED_KEYS + 64 * MAX_SLOTS;

class Branch {
  layout: ObjectLayout | undefined = undefined;
  next: Map<string | ClassPlan, Branch> | undefined = undefined;
}

/** The layouts that have been met, in a tree by class and keys. */
export class LayoutCache {
  private root = new Branch();
  private layouts: ObjectLayout[] = [];
  private branchCount = 0;

  constructor(private readonly budget: CompileBudget) {}

  /** Undefined for a dictionary, and for an object with hidden properties. */
  layoutOf(value: object, plan: ClassPlan, transients: readonly string[] = []): ObjectLayout | undefined {
    const all = Object.keys(value);
    if (isDictionary(all) || Object.getOwnPropertyNames(value).length !== all.length) return undefined;
    if (this.branchCount > MAX_CACHED_KEYS_WITHIN_RECORD) this.forget();
    const keys = transients.length === 0 ? all : all.filter((key) => !transients.includes(key));
    const branch = this.branchFor(plan, keys);
    if (branch.layout === undefined)
      this.layouts.push((branch.layout = new ObjectLayout(plan, keys, this.budget)));
    return branch.layout;
  }

  /** If the cache is full, forgets each layout that has no code. */
  trim(): void {
    if (this.branchCount > MAX_CACHED_KEYS) this.forget();
  }

  private forget(): void {
    this.root = new Branch();
    this.layouts = this.layouts.filter((layout) => layout.writeCode ?? layout.copyCode);
    for (const layout of this.layouts) this.branchFor(layout.plan, layout.keys).layout = layout;
    this.branchCount = 0;
  }

  private branchFor(plan: ClassPlan, keys: readonly string[]): Branch {
    let branch = this.follow(this.root, plan);
    for (const key of keys) branch = this.follow(branch, key);
    return branch;
  }

  private follow(from: Branch, step: string | ClassPlan): Branch {
    let branch = from.next?.get(step);
    if (branch === undefined) {
      (from.next ??= new Map()).set(step, (branch = new Branch()));
      this.branchCount++;
    }
    return branch;
  }
}

export function isDictionary(keys: readonly string[]): boolean {
  // Keys that are indices come first.
  if (keys.length > MAX_LAYOUT_KEYS || /^\d+$/.test(keys.at(0) ?? '')) return true;
  return keys.some((key) => key.length > MAX_LAYOUT_KEY_LENGTH || key === 'constructor');
}

const FIRST_THRESHOLD = 4;
const FIELDS_PER_DOUBLING = 1024;
/** What a function costs besides its fields, in fields. */
const FIXED_COST = 24;

/**
 * Limits compilation. Each compiled layout raises the number of uses that the next layout needs, so objects whose keys
 * keep changing cannot keep the compiler busy.
 */
export class CompileBudget {
  private spent: number;

  constructor(generatesCode = true) {
    this.spent = generatesCode ? 0 : Infinity;
  }

  allowsCompiling(uses: number, fieldCount: number): boolean {
    if (uses < FIRST_THRESHOLD * 2 ** Math.floor(this.spent / FIELDS_PER_DOUBLING)) return false;
    this.spent += FIXED_COST + fieldCount;
    return true;
  }
}
