/** In the order of their codes in Flink's bytes. */
export const ROW_KINDS = ['INSERT', 'UPDATE_AFTER', 'UPDATE_BEFORE', 'DELETE'] as const;

/** What a row means in a changelog. */
export type RowKind = 'INSERT' | 'UPDATE_BEFORE' | 'UPDATE_AFTER' | 'DELETE';

/**
 * Flink's Row: fields by position, and the kind of change that they stand for.
 *
 * @example
 * ```ts
 * const rows = Types.ROW(Types.STRING, Types.INT).createCodec();
 * rows.decode(rows.encode(Row.of('Ada', 36))).fields; // ['Ada', 36]
 * ```
 * @see docs/types.md
 */
export class Row<Fields extends readonly unknown[] = unknown[]> {
  /** Keeps the array; it makes no copy. */
  constructor(
    /** The values, in the order of their types. */
    public fields: Fields,
    /** The kind of change. */
    public kind: RowKind = 'INSERT',
  ) {}

  /** An inserted row. */
  static of<Fields extends unknown[]>(...fields: Fields): Row<Fields> {
    return new Row(fields);
  }
}

/** One of two values, as a plain object with exactly one of the two keys. */
export type Either<Left, Right> =
  | {
      /** The first alternative, by custom a failure. */
      left: Left;
    }
  | {
      /** The second alternative. */
      right: Right;
    };
