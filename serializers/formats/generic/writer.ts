import { type DataOutput, fieldStep, writeFailure } from '../../core/index.js';
import { NO_KEYS } from './builtins/builtin.js';
import { type ClassPlan, constantOf } from './class-plan.js';
import type { Explicit } from './declared-type.js';
import type { Definition } from './definitions.js';
import { HIDDEN, OWN_CLASS, REFERENCE } from './format.js';
import type { ObjectPlanner } from './object-planner.js';
import { IdentityTable } from './object-tables.js';
import { writePrimitive, writeTag, writeTagAndCount, writeText } from './primitives.js';
import { holdsOwnClass, locationWithin, propertiesOf, refuseSymbolKeys, ROOT } from './properties.js';
import { WrittenSlots } from './slots.js';
import type { ValueLocation } from './value-location.js';

/** Writes one record at a time. Each level of nesting takes few calls, so that the deepest value fits the stack. */
export class Writer {
  output!: DataOutput;
  private slots!: WrittenSlots;
  private readonly seen = new IdentityTable();
  /** A registered serializer may call this coder again in the middle of a record. That call gets its own writer. */
  private forNestedCall: Writer | undefined = undefined;
  private isBusy = false;

  constructor(
    private readonly planner: ObjectPlanner,
    private readonly root: string,
  ) {}

  record(value: unknown, location: ValueLocation, output: DataOutput): void {
    if (this.isBusy)
      return (this.forNestedCall ??= new Writer(this.planner, this.root)).record(value, location, output);
    const { depth } = output;
    this.slots = WrittenSlots.of(output);
    if (!output.sequential) this.slots.reset();
    this.planner.layouts.trim();
    this.output = output;
    this.isBusy = true;
    try {
      this.value(value, location);
    } catch (error) {
      // The caller may drop this record's bytes, and the definitions among them.
      this.slots.reset();
      output.depth = depth;
      throw writeFailure(error, this.root);
    } finally {
      this.isBusy = false;
      this.output = undefined!;
      this.seen.clear();
    }
  }

  value(value: unknown, outerLocation: ValueLocation): void {
    const { output } = this;
    const location = outerLocation.narrow(value);
    if (location.declared?.explicit !== undefined) this.explicit(value, location.declared.explicit);
    else if (typeof value !== 'object' || value === null) writePrimitive(output, value);
    else if (!this.writeIfSeen(value)) {
      const { depth } = output;
      output.descend();
      if (!location.predictedWrite?.(value, this, location)) this.unpredicted(value, location);
      output.depth = depth;
    }
  }

  /** Writes an object that differs from the location's previous object, and predicts the same layout for the next. */
  private unpredicted(value: object, location: ValueLocation): void {
    const plan = this.planner.planAt(location, value);
    if (plan.constants !== undefined && this.constant(value, plan)) return;
    const layout = this.planner.layoutOf(value, plan, location);
    const isPredictable = plan.constants === undefined && location.declared === undefined;
    if (layout === undefined) {
      if (isPredictable && plan.isBase) location.predictedWrite = this.planner.writerOfBuiltin(plan);
      this.withoutLayout(value, plan, location);
    } else if (layout.writeCode === undefined || location.declared !== undefined) {
      layout.writeFields(value, this, location);
    } else {
      if (isPredictable) location.predictedWrite = layout.writeCode.runIfMatches;
      layout.writeCode.run(value, this);
    }
  }

  startLayout(definition: Definition, value: object): void {
    // Listing symbols costs as much as writing a small object, so only a layout's first object in a message is checked.
    if (this.slots.startDefinedValue(definition, this.output)) refuseSymbolKeys(value);
  }

  private explicit(value: unknown, { definition, coder }: Explicit): void {
    this.slots.startDefinedValue(definition, this.output);
    this.output.descend();
    coder.write(value, this.output);
    this.output.depth--;
  }

  /** Writes the name of a constant. Returns whether the name is enough, so that no contents need follow. */
  private constant(value: object, plan: ClassPlan): boolean {
    const constant = constantOf(value, plan);
    if (constant === undefined) return false;
    this.slots.startDefinedValue(constant.definition(), this.output);
    if (!constant.isFixed) this.output.descend();
    return constant.isFixed;
  }

  private writeIfSeen(value: object): boolean {
    const earlier = this.seen.findOrAdd(value);
    if (earlier !== -1) writeTagAndCount(this.output, REFERENCE, earlier);
    return earlier !== -1;
  }

  private withoutLayout(value: object, plan: ClassPlan, location: ValueLocation): void {
    const { output } = this;
    if (plan.serializer !== undefined) {
      this.slots.startDefinedValue(plan.definition(NO_KEYS), output);
      return plan.serializer.serialize(value, output);
    }
    const keys = plan.base?.extraKeys(value) ?? Object.getOwnPropertyNames(value);
    const isExtended = !plan.isBase || keys.length > 0;
    if (isExtended) this.slots.startDefinedValue(plan.definition(keys), output);
    else writeTag(output, plan.baseTag);
    plan.base?.write(value, this, location);
    if (isExtended) this.properties(value, keys, plan, locationWithin(plan, location));
  }

  private properties(
    object: object,
    keys: readonly string[],
    plan: ClassPlan,
    location: ValueLocation,
  ): void {
    const { output } = this;
    const properties = propertiesOf(object, keys, plan, location);
    output.writeVarUint(properties.length);
    for (let index = 0; index < properties.length; index++) {
      const property = properties[index];
      const { key, value, isEnumerable } = property;
      if (!isEnumerable) writeTag(output, HIDDEN);
      writeText(output, key);
      try {
        if (holdsOwnClass(property, plan)) writeTag(output, OWN_CLASS);
        else this.value(value, location.property(key));
      } catch (error) {
        throw writeFailure(error, ROOT, fieldStep(key));
      }
    }
  }
}
