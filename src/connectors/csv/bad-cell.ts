import type { Expectation } from '../../../serializers/core/index.js';

/**
 * Thrown for a cell that its field cannot take. It has no stack, because the code that catches it knows the cell's text
 * and position.
 */
export class BadCell {
  constructor(
    readonly expectation: Expectation,
    public index = 0,
  ) {}
}

const CORRECT_THE_CELL = 'Correct the cell, or route such records aside with the badRecords option.';

export function badCell(expected: string, remedy = CORRECT_THE_CELL): BadCell {
  return new BadCell({ expected, remedy });
}
