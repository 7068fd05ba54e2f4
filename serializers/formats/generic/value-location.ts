import type { ClassPlan } from './class-plan.js';
import type { Copier } from './copier.js';
import type { DeclaredType } from './declared-type.js';
import type { Run } from './layout-code.js';
import type { Writer } from './writer.js';

/** Gives undefined, having written nothing, for an object of another layout or class. */
export type GuardedWrite = (value: object, writer: Writer, location: ValueLocation) => true | undefined;

/** A place where values occur, such as a field of a layout. It predicts that the next object is like the last. */
export class ValueLocation {
  /**
   * The guarded code of the last compiled layout that occurred here. It is set only in a location without a declared
   * type.
   */
  predictedWrite: GuardedWrite | undefined = undefined;
  predictedCopy: Run<Copier, object | undefined> | undefined = undefined;
  lastBuiltin: ClassPlan | undefined = undefined;
  private inner: ValueLocation | undefined = undefined;

  /** `declared` is set where a description says something that the values themselves do not. */
  constructor(readonly declared?: DeclaredType) {}

  /** The location for this very value, past any nullable or union. */
  narrow(value: unknown): ValueLocation {
    return this.declared === undefined ? this : this.declared.narrow(value, this);
  }

  /** Where the elements of an array or set, or the values of a map, occur. */
  element(index: number): ValueLocation {
    return this.declared === undefined ? (this.inner ??= new ValueLocation()) : this.declared.element(index);
  }

  mapKey(): ValueLocation {
    return this.declared === undefined ? this.element(0) : this.declared.child('<key>');
  }

  property(key: string): ValueLocation {
    return this.declared === undefined ? this.element(0) : this.declared.property(key);
  }
}
