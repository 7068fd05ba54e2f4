import type { Coder, Path } from '../../core/index.js';
import type { SerializerContext } from '../../model/index.js';
import { isDescribed } from './resolution.js';
import type { Binding, RecordSchema, Schema } from './schema.js';

export type Reader = Pick<Coder, 'read'>;

/** What the functions of one reader share. */
export class Resolution {
  readonly context: SerializerContext;
  readonly isDerived: boolean;
  /** Whether the stored schema was derived too, so that drey's stricter rules hold. */
  readonly isDescribed: boolean;
  readonly types: Binding['types'];
  /** The stored records that have a function of their own, for each schema that reads them. */
  readonly readers = new Map<RecordSchema, Map<Schema, Reader>>();
  /** As `readers`, for records in dropped fields. */
  readonly skippers = new Map<RecordSchema, Map<Schema, Reader>>();
  /** Whether no stored value has so far changed its branch or its meaning. */
  isAsIs = true;
  /** A strict resolution, which is used to try the candidates for a branch. */
  readonly strict: Resolution;

  constructor(
    stored: Schema,
    today: Binding,
    readonly isTolerant = false,
    isTrial = false,
  ) {
    this.context = today.context;
    this.types = today.types;
    this.isDerived = today.given === undefined;
    this.isDescribed = this.isDerived && isDescribed(stored);
    this.strict = isTrial ? this : new Resolution(stored, today, false, true);
  }
}

/** A place in a value: for errors while reading, and as text for errors while the schemas are compared. */
export class Place {
  constructor(
    readonly path: Path,
    readonly text: string,
    /** In a dropped field, which is only skipped. */
    readonly isDropped = false,
  ) {}

  step(step: string, path = this.path.step(step)): Place {
    return new Place(path, this.text + step, this.isDropped);
  }

  dropped(): Place {
    return new Place(this.path, this.text, true);
  }
}
