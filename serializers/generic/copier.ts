import { fieldStep } from '../descriptor.js';
import { SerializationError, writeFailure } from '../errors.js';
import { TOO_DEEP } from '../io/message.js';
import { MAX_DEPTH } from '../limits.js';
import type { ClassPlan } from './class-plan.js';
import { IdentityTable } from './identity-table.js';
import type { Knowledge } from './knowledge.js';
import { ObjectList } from './object-list.js';
import { addProperty, propertiesOf, siteWithin } from './properties.js';
import { notData, ROOT } from './refusals.js';
import type { Site } from './site.js';

/** Copies one record at a time, to the value that writing and reading it would give. */
export class Copier {
  /** The copies, under the numbers that `seen` gives their originals. */
  readonly objects = new ObjectList();
  private readonly seen = new IdentityTable();
  private depth = 0;

  constructor(private readonly knowledge: Knowledge) {}

  record(value: unknown, site: Site, depth: number): unknown {
    this.depth = depth;
    this.knowledge.shapes.trim();
    try {
      return this.value(value, site);
    } finally {
      this.seen.clear();
      this.objects.clear();
    }
  }

  value(value: unknown, site: Site): unknown {
    if (site.guide === undefined) return this.byItself(value, site);
    const narrowed = site.guide.narrow(value, site);
    const explicit = narrowed.guide?.explicit;
    return explicit ? explicit.codec.copy(value, this.depth) : this.byItself(value, narrowed);
  }

  /** For a value that no description hands to another codec. */
  byItself(value: unknown, site: Site): unknown {
    if (typeof value === 'object') return value === null ? null : this.object(value, site);
    if (typeof value === 'function' || typeof value === 'symbol') throw notData(value);
    return value;
  }

  private object(value: object, site: Site): unknown {
    const earlier = this.seen.findOrAdd(value);
    if (earlier !== -1) return this.objects.at(earlier);
    if (++this.depth > MAX_DEPTH) throw new SerializationError(TOO_DEEP);
    const shape = site.lastShape;
    const copy = shape?.matches!(value) ? shape.copy(value, this) : this.unforeseen(value, site);
    this.depth--;
    return copy;
  }

  private unforeseen(value: object, site: Site): unknown {
    const plan = this.knowledge.planAt(site, value);
    if (plan.serializer !== undefined) return this.objects.add(plan.serializer.copy(value));
    if (plan.base === undefined) return this.ordinary(value, plan, site);
    const keys = plan.base.extraKeys(value);
    if (!plan.isBase || keys.length > 0) return this.extended(value, keys, plan, siteWithin(plan, site));
    return plan.base.copy(value, this, site);
  }

  private ordinary(value: object, plan: ClassPlan, site: Site): object {
    const within = siteWithin(plan, site);
    const shape = this.knowledge.shapes.shapeOf(value, plan, within.guide?.transients);
    if (shape === undefined) return this.extended(value, Object.getOwnPropertyNames(value), plan, within);
    if (within.guide !== undefined) return shape.copyFields(value, this, within);
    site.expect(shape);
    return shape.copy(value, this);
  }

  private extended(object: object, keys: readonly string[], plan: ClassPlan, site: Site): object {
    const properties = propertiesOf(object, keys, plan, site);
    const copy: object = plan.base
      ? Object.setPrototypeOf(plan.base.copy(object, this, site), plan.prototype)
      : this.objects.add(Object.create(plan.prototype));
    for (const { key, value, isEnumerable } of properties) {
      try {
        addProperty(copy, key, this.value(value, site.property(key)), isEnumerable);
      } catch (error) {
        throw writeFailure(error, ROOT, fieldStep(key));
      }
    }
    return copy;
  }
}
