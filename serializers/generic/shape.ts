import { fieldStep } from '../descriptor.js';
import { writeFailure } from '../errors.js';
import type { ClassPlan } from './class-plan.js';
import type { Copier } from './copier.js';
import { defineRecord, type Definition } from './definitions.js';
import { propertiesOf, siteWithin } from './properties.js';
import { ROOT } from './refusals.js';
import { type CompileBudget, compileCopy, compileMatch, compileWrite, type Fields } from './shape-code.js';
import type { Site } from './site.js';
import type { Writer } from './writer.js';

/** Objects of one class with the same keys in the same order. One that keeps coming gets code of its own. */
export class Shape {
  /** The keys without the transient ones. */
  readonly fields: readonly string[];
  /** The shape's code, once it has any. That code knows of no guide. */
  matches: ((value: object) => boolean) | undefined = undefined;
  write: ((value: object, writer: Writer) => void) | undefined = undefined;
  copy: ((value: object, copier: Copier) => object) | undefined = undefined;
  private uses = 0;
  private knownDefinition: Definition | undefined = undefined;

  constructor(
    readonly plan: ClassPlan,
    readonly keys: readonly string[],
    private readonly budget: CompileBudget,
  ) {
    this.fields = keys.filter((key) => !plan.transients.includes(key));
  }

  get definition(): Definition {
    return (this.knownDefinition ??= defineRecord(this.plan.reference(), this.fields));
  }

  writeFields(object: object, writer: Writer, site: Site): void {
    const within = siteWithin(this.plan, site);
    const properties = propertiesOf(object, this.fields, this.plan, within);
    if (this.write === undefined && this.earnsCode(within))
      this.write = compileWrite(this.fields, object as Fields);
    for (const { key, value } of properties) {
      try {
        writer.value(value, within.property(key));
      } catch (error) {
        throw writeFailure(error, ROOT, fieldStep(key));
      }
    }
  }

  copyFields(object: object, copier: Copier, site: Site): object {
    const within = siteWithin(this.plan, site);
    if (this.copy === undefined && this.earnsCode(within))
      this.copy = compileCopy(this.plan.prototype, this.fields);
    const copy = copier.objects.add(Object.create(this.plan.prototype) as object);
    return copier.properties(object, this.fields, copy, this.plan, within);
  }

  private earnsCode(site: Site): boolean {
    if (site.guide !== undefined || !this.budget.grants(++this.uses)) return false;
    this.matches ??= compileMatch(this.plan.prototype, this.keys);
    return true;
  }
}
