import type { TypeInformation } from 'drey';

/** A serializer, set up for one type. */
export interface Contestant {
  /** Gives a record the form that this contestant takes. */
  prepare?(this: void, record: unknown): unknown;
  /** Evens out a prepared record and a decoded one, so that they can be compared. */
  normalize?(this: void, value: unknown): unknown;
  encode(this: void, value: unknown): Uint8Array;
  decode(this: void, bytes: Buffer): unknown;
  encodeAll(this: void, values: unknown[]): Uint8Array;
  decodeAll(this: void, bytes: Buffer): unknown[];
  copy?(this: void, value: unknown): unknown;
}

export type Entrant = (type: TypeInformation) => Contestant;
