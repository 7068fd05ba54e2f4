import { fieldStep } from '../descriptor.js';
import { writeFailure } from '../errors.js';
import type { ClassPlan } from './class-plan.js';
import type { Copier } from './copier.js';
import { defineRecord, type Definition } from './definitions.js';
import { addProperty, propertyOf } from './properties.js';
import { refuseSymbolKeys, ROOT } from './refusals.js';
import { type CompileBudget, compileCopy, compileMatch, compileWrite, type Fields } from './shape-code.js';
import type { Site } from './site.js';
import type { Writer } from './writer.js';

/** Objects of one class with the same keys in the same order. One that keeps coming gets code of its own. */
export class Shape {
  /** The keys without the transient ones. */
  readonly fields: readonly string[];
  /** Set once there is code for the shape. */
  matches: ((value: object) => boolean) | undefined = undefined;
  write: (value: object, writer: Writer) => void = this.writeUncompiled;
  copy: (value: object, copier: Copier) => object = this.copyUncompiled;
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

  writeFields(value: object, writer: Writer, site: Site): void {
    this.eachField(value, (key, field) => writer.value(field, site.property(key)));
  }

  copyFields(value: object, copier: Copier, site: Site): object {
    const copy = copier.objects.add(Object.create(this.plan.prototype) as object);
    this.eachField(value, (key, field) => addProperty(copy, key, copier.value(field, site.property(key))));
    return copy;
  }

  private eachField(object: object, use: (key: string, value: unknown) => void): void {
    refuseSymbolKeys(object);
    for (const key of this.fields) {
      const { value } = propertyOf(object, key);
      try {
        use(key, value);
      } catch (error) {
        throw writeFailure(error, ROOT, fieldStep(key));
      }
    }
  }

  private writeUncompiled(value: object, writer: Writer): void {
    this.writeFields(value, writer, this.plan.site);
    if (this.write === this.writeUncompiled && this.earnsCode())
      this.write = compileWrite(this.fields, value as Fields);
  }

  private copyUncompiled(value: object, copier: Copier): object {
    const copy = this.copyFields(value, copier, this.plan.site);
    if (this.copy === this.copyUncompiled && this.earnsCode())
      this.copy = compileCopy(this.plan.prototype, this.fields);
    return copy;
  }

  private earnsCode(): boolean {
    if (!this.budget.grants(++this.uses)) return false;
    this.matches ??= compileMatch(this.plan.prototype, this.keys);
    return true;
  }
}
