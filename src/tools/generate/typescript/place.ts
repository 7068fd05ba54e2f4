import type { ts } from 'ts-morph';
import type { SchemaFileError } from '../module.js';
import { errorAt } from './location.js';
import type { Tag } from './tags.js';

/** Where a type is used. */
export interface Place {
  /** Such as `Order.address`. */
  readonly path: string;
  /** The user's own field or declaration, for an error's line. */
  readonly declaration: ts.Node;
  /** The type's syntax, where it is known. */
  readonly node?: ts.TypeNode;
  readonly storedAs?: Tag;
  readonly otherwise?: Tag;
  /** The declarations whose tags apply to an object type at this very place. */
  readonly owners?: readonly ts.Symbol[];
}

export const NO_DATA_REMEDY =
  'Make the field optional and tag it @transient, or tag the exported type @ignore.';

export function refusal(
  { path, declaration }: Place,
  expected: string,
  received: string,
  remedy: string,
): SchemaFileError {
  return errorAt(declaration, `${path}: expected ${expected}, got ${received}. ${remedy}`);
}
