import { fieldStep, MAX_DEPTH, SerializationError, TOO_DEEP, writeFailure } from '../../core/index.js';
import { addProperty } from '../../model/index.js';
import { type ClassPlan, constantOf } from './class-plan.js';
import type { ObjectPlanner } from './object-planner.js';
import { IdentityTable, ObjectList } from './object-tables.js';
import { holdsOwnClass, locationWithin, unsupportedValue, propertiesOf, ROOT } from './properties.js';
import type { ValueLocation } from './value-location.js';

/** Copies one record at a time, to the value that writing and reading it would give. */
export class Copier {
  /** The copies, under the numbers that `seen` gives their originals. */
  readonly objects = new ObjectList();
  private readonly seen = new IdentityTable();
  private depth = 0;
  /** A registered serializer may call this coder again in the middle of a record. That call gets its own copier. */
  private forNestedCall: Copier | undefined = undefined;
  private isBusy = false;

  constructor(
    private readonly planner: ObjectPlanner,
    private readonly root: string,
  ) {}

  record(value: unknown, location: ValueLocation, depth: number): unknown {
    if (this.isBusy)
      return (this.forNestedCall ??= new Copier(this.planner, this.root)).record(value, location, depth);
    this.planner.layouts.trim();
    this.depth = depth;
    this.isBusy = true;
    try {
      return this.value(value, location);
    } catch (error) {
      throw writeFailure(error, this.root);
    } finally {
      this.isBusy = false;
      this.seen.clear();
      this.objects.clear();
    }
  }

  value(value: unknown, outerLocation: ValueLocation): unknown {
    const location = outerLocation.narrow(value);
    if (location.declared?.explicit !== undefined)
      return location.declared.explicit.coder.copy(value, this.depth);
    if (typeof value === 'function' || typeof value === 'symbol') throw unsupportedValue(value);
    if (typeof value !== 'object' || value === null) return value;
    const earlier = this.seen.findOrAdd(value);
    if (earlier !== -1) return this.objects.at(earlier);
    if (++this.depth > MAX_DEPTH) throw new SerializationError(TOO_DEEP);
    let copy: unknown = location.predictedCopy?.(value, this);
    if (copy === undefined) {
      const plan = this.planner.planAt(location, value);
      const isConstant = constantOf(value, plan) !== undefined;
      const layout = isConstant ? undefined : this.planner.layoutOf(value, plan, location);
      if (isConstant) copy = this.objects.add(value);
      else if (layout === undefined) copy = this.withoutLayout(value, plan, location);
      else if (layout.copyCode === undefined || location.declared !== undefined)
        copy = layout.copyFields(value, this, location);
      else {
        if (plan.constants === undefined) location.predictedCopy = layout.copyCode.runIfMatches;
        copy = layout.copyCode.run(value, this);
      }
    }
    this.depth--;
    return copy;
  }

  private withoutLayout(value: object, plan: ClassPlan, location: ValueLocation): unknown {
    if (plan.serializer !== undefined) return this.objects.add(plan.serializer.copy(value));
    const keys = plan.base?.extraKeys(value) ?? Object.getOwnPropertyNames(value);
    const copy: object =
      plan.base?.copy(value, this, location) ?? this.objects.add(Object.create(plan.prototype));
    if (plan.isBase && keys.length === 0) return copy;
    return this.properties(
      value,
      keys,
      Object.setPrototypeOf(copy, plan.prototype),
      plan,
      locationWithin(plan, location),
    );
  }

  properties(
    object: object,
    keys: readonly string[],
    copy: object,
    plan: ClassPlan,
    location: ValueLocation,
  ): object {
    for (const property of propertiesOf(object, keys, plan, location)) {
      const { key, value, isEnumerable } = property;
      try {
        const copied = holdsOwnClass(property, plan) ? value : this.value(value, location.property(key));
        addProperty(copy, key, copied, isEnumerable);
      } catch (error) {
        throw writeFailure(error, ROOT, fieldStep(key));
      }
    }
    return copy;
  }
}
