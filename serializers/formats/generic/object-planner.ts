import { type Class, isInstance, localPrototype, localPrototypeOf } from '../../core/index.js';
import type { SerializerContext } from '../../model/index.js';
import { BUILT_IN_CODES } from './builtins/index.js';
import { type ClassPlan, planClass, refuseHiddenState } from './class-plan.js';
import { ClassReferences } from './class-references.js';
import { Copier } from './copier.js';
import { InstanceMigration } from './instance-migration.js';
import { compileBuiltinWrite } from './layout-code.js';
import { CompileBudget, LayoutCache, type ObjectLayout } from './object-layout.js';
import { locationWithin, ROOT, withoutClass } from './properties.js';
import { type GuardedWrite, ValueLocation } from './value-location.js';

const byContext = new WeakMap<SerializerContext, ObjectPlanner>();

/** What the generic coders of one context have learnt from the values that they met. */
export class ObjectPlanner {
  readonly names: ClassReferences;
  readonly layouts: LayoutCache;
  readonly readBudget: CompileBudget;
  readonly migration: InstanceMigration;
  private readonly plans = new WeakMap<Class, ClassPlan>();
  private readonly builtinWriters = new Map<ClassPlan, GuardedWrite>();
  private planWithoutPrototype: ClassPlan | undefined;

  private constructor(readonly context: SerializerContext) {
    this.names = new ClassReferences(context.classes);
    this.migration = new InstanceMigration(context, (value) =>
      new Copier(this, ROOT).record(value, new ValueLocation(), 0),
    );
    this.layouts = new LayoutCache(new CompileBudget(context.generatesCode));
    this.readBudget = new CompileBudget(context.generatesCode);
  }

  static of(context: SerializerContext): ObjectPlanner {
    let planner = byContext.get(context);
    if (planner === undefined) byContext.set(context, (planner = new ObjectPlanner(context)));
    return planner;
  }

  /** Undefined for an object that is written property by property, or by other means. */
  layoutOf(value: object, plan: ClassPlan, location: ValueLocation): ObjectLayout | undefined {
    refuseHiddenState(plan);
    if (plan.serializer !== undefined || plan.base !== undefined) return undefined;
    return this.layouts.layoutOf(value, plan, locationWithin(plan, location).declared?.transients);
  }

  planAt(location: ValueLocation, value: object): ClassPlan {
    const { lastBuiltin } = location;
    if (lastBuiltin !== undefined && lastBuiltin.prototype === Object.getPrototypeOf(value))
      return lastBuiltin;
    const plan = this.planFor(value);
    if (plan.isBase) location.lastBuiltin = plan;
    return plan;
  }

  /** For the instances of exactly a built-in class. A compiled codec has none. */
  writerOfBuiltin(plan: ClassPlan): GuardedWrite | undefined {
    if (this.context.generatesCode !== false && !this.builtinWriters.has(plan))
      this.builtinWriters.set(plan, compileBuiltinWrite(plan));
    return this.builtinWriters.get(plan);
  }

  private planFor(value: object): ClassPlan {
    const target = this.classOf(value);
    if (target === null) return (this.planWithoutPrototype ??= planClass(null, this.context, this.names));
    let plan = this.plans.get(target);
    if (plan === undefined) this.plans.set(target, (plan = planClass(target, this.context, this.names)));
    return plan;
  }

  /** An object may name its class itself, as those of decimal.js do, or use `constructor` for data. */
  private classOf(value: object): Class | null {
    const prototype = localPrototypeOf(value);
    if (prototype === null) return null;
    const { constructor } = value;
    if (isClassOf(prototype, constructor)) return constructor;
    // Node's own errors have prototypes that claim a built-in class as their constructor, but are not that class's
    // prototype.
    const poses = Object.getOwnPropertyDescriptor(prototype, 'constructor')?.get !== undefined;
    const posed =
      poses && isInstance(value, Error)
        ? localPrototype(constructor.prototype as object)?.constructor
        : undefined;
    if (BUILT_IN_CODES.has(posed as Class)) return posed as Class;
    const target = [prototype.constructor, ...this.context.classes.known].find((candidate) =>
      isClassOf(prototype, candidate),
    );
    if (target === undefined) throw withoutClass();
    return target;
  }
}

function isClassOf(prototype: object, candidate: unknown): candidate is Class {
  return typeof candidate === 'function' && candidate.prototype === prototype;
}
