import { fieldStep } from '../descriptor.js';
import { writeFailure } from '../errors.js';
import type { DataOutput } from '../io/data-output.js';
import type { ClassPlan } from './class-plan.js';
import { FALSE, HIDDEN, NULL, REFERENCE, TRUE, UNDEFINED } from './format.js';
import { IdentityTable } from './identity-table.js';
import type { Knowledge } from './knowledge.js';
import { writeBigInt, writeNumber, writeTag, writeTagAndCount, writeText } from './primitives.js';
import { propertiesOf, siteWithin } from './properties.js';
import { notData, refuseSymbolKeys, ROOT } from './refusals.js';
import type { Shape } from './shape.js';
import type { Site } from './site.js';
import { WrittenSlots } from './slots.js';

/** Writes one record at a time. */
export class Writer {
  output!: DataOutput;
  private slots!: WrittenSlots;
  private readonly seen = new IdentityTable();

  constructor(private readonly knowledge: Knowledge) {}

  record(value: unknown, site: Site, output: DataOutput): void {
    const { depth } = output;
    const slots = WrittenSlots.of(output);
    if (!output.sequential) slots.reset();
    this.knowledge.shapes.trim();
    this.output = output;
    this.slots = slots;
    try {
      this.value(value, site);
    } catch (error) {
      // The caller may drop this record's bytes, and the definitions among them.
      slots.reset();
      output.depth = depth;
      throw error;
    } finally {
      this.seen.clear();
      this.output = undefined!;
    }
  }

  value(value: unknown, site: Site): void {
    if (site.guide === undefined) return this.byItself(value, site);
    const narrowed = site.guide.narrow(value, site);
    const explicit = narrowed.guide?.explicit;
    if (explicit === undefined) return this.byItself(value, narrowed);
    this.slots.announce(explicit.definition, this.output);
    explicit.codec.write(value, this.output);
  }

  /** For a value that no description hands to another codec. */
  byItself(value: unknown, site: Site): void {
    const { output } = this;
    if (typeof value === 'string') writeText(output, value);
    else if (typeof value === 'number') writeNumber(output, value);
    else if (typeof value === 'boolean') writeTag(output, value ? TRUE : FALSE);
    else if (value === null) writeTag(output, NULL);
    else if (typeof value === 'object') this.object(value, site);
    else if (value === undefined) writeTag(output, UNDEFINED);
    else if (typeof value === 'bigint') writeBigInt(output, value);
    else throw notData(value);
  }

  private object(value: object, site: Site): void {
    const { output } = this;
    const earlier = this.seen.findOrAdd(value);
    if (earlier !== -1) return writeTagAndCount(output, REFERENCE, earlier);
    output.descend();
    const shape = site.lastShape;
    if (shape?.matches!(value)) this.shaped(value, shape);
    else this.unforeseen(value, site);
    output.depth--;
  }

  private shaped(value: object, shape: Shape): void {
    // Listing symbols costs as much as writing a small object, so only the first of a shape in a message pays it.
    if (this.slots.announce(shape.definition, this.output)) refuseSymbolKeys(value);
    shape.write(value, this);
  }

  private unforeseen(value: object, site: Site): void {
    const { output } = this;
    const plan = this.knowledge.planAt(site, value);
    if (plan.serializer !== undefined) {
      this.slots.announce(plan.definition(), output);
      return plan.serializer.serialize(value, output);
    }
    if (plan.base === undefined) return this.ordinary(value, plan, site);
    const keys = plan.base.extraKeys(value);
    if (!plan.isBase || keys.length > 0) return this.extended(value, keys, plan, siteWithin(plan, site));
    writeTag(output, plan.baseTag);
    plan.base.write(value, this, site);
  }

  private ordinary(value: object, plan: ClassPlan, site: Site): void {
    const within = siteWithin(plan, site);
    const shape = this.knowledge.shapes.shapeOf(value, plan, within.guide?.transients);
    if (shape === undefined) return this.extended(value, Object.getOwnPropertyNames(value), plan, within);
    if (within.guide !== undefined) {
      this.slots.announce(shape.definition, this.output);
      return shape.writeFields(value, this, within);
    }
    site.expect(shape);
    this.shaped(value, shape);
  }

  private extended(object: object, keys: readonly string[], plan: ClassPlan, site: Site): void {
    const { output } = this;
    const properties = propertiesOf(object, keys, plan, site);
    this.slots.announce(plan.definition(), output);
    plan.base?.write(object, this, site);
    output.writeVarUint(properties.length);
    for (const { key, value, isEnumerable } of properties) {
      if (!isEnumerable) writeTag(output, HIDDEN);
      writeText(output, key);
      try {
        this.value(value, site.property(key));
      } catch (error) {
        throw writeFailure(error, ROOT, fieldStep(key));
      }
    }
  }
}
