import type { SerializerContext } from '../context.js';
import { ClassNames } from './class-names.js';
import { type ClassPlan, planClass } from './class-plan.js';
import { ShapeCache } from './shape-cache.js';
import { CompileBudget } from './shape-code.js';
import type { Site } from './site.js';

const byContext = new WeakMap<SerializerContext, Knowledge>();

/** What the generic codecs of one context have learnt from the values that they met. */
export class Knowledge {
  readonly names: ClassNames;
  readonly shapes = new ShapeCache(new CompileBudget());
  readonly readBudget = new CompileBudget();
  private readonly plans = new WeakMap<object, ClassPlan>();
  private planWithoutPrototype: ClassPlan | undefined;

  private constructor(readonly context: SerializerContext) {
    this.names = new ClassNames(context.classes);
  }

  static of(context: SerializerContext): Knowledge {
    let knowledge = byContext.get(context);
    if (knowledge === undefined) byContext.set(context, (knowledge = new Knowledge(context)));
    return knowledge;
  }

  planAt(site: Site, value: object): ClassPlan {
    if (site.lastBuiltin?.owns!(value)) return site.lastBuiltin;
    const plan = this.planFor(value);
    if (plan.owns !== undefined) site.lastBuiltin = plan;
    return plan;
  }

  private planFor(value: object): ClassPlan {
    const prototype = Object.getPrototypeOf(value) as object | null;
    if (prototype === null) return (this.planWithoutPrototype ??= planClass(null, this.context, this.names));
    let plan = this.plans.get(prototype);
    if (plan === undefined)
      this.plans.set(prototype, (plan = planClass(prototype, this.context, this.names)));
    return plan;
  }
}
