// 1.234 and 01/02/2024 have two meanings each. Other cells of the same column usually show which one holds.
import type { CellParser } from './cells.js';
import { dateOrderIn, type DateStyle } from './dates.js';
import type { CsvField } from './fields.js';
import type { Header } from './header.js';
import { decimalMarkIn, isAssumed, type NumberStyle } from './numbers.js';
import type { CsvReadingOptions } from './options.js';

/**
 * How one column writes its numbers and dates. An undefined property is unknown, and a cell that depends on it is
 * refused.
 */
export type Convention = NumberStyle & DateStyle;

/** The convention of each field, and whether a cell of the sample is still in doubt. */
export function inferConventions(
  sample: readonly (readonly string[])[],
  fields: readonly CsvField[],
  header: Header,
  options: CsvReadingOptions,
): { conventions: Convention[]; inDoubt: boolean } {
  const columnsOf = (...families: CellParser['family'][]): string[][] =>
    fields.map((field, index) => {
      const cell = header.indexes[index];
      return cell !== undefined && families.some((family) => family === field.cell.figure?.family)
        ? sample.map((cells) => cells[cell] ?? '')
        : [];
    });
  const numbers = columnsOf('integer', 'fraction');
  const dates = columnsOf('date');
  const marks = numbers.map((cells) => options.decimalMark ?? onlyConventionIn(cells, decimalMarkIn));
  const orders = dates.map((cells) => options.dateOrder ?? onlyConventionIn(cells, dateOrderIn));
  const conventions = fields.map((field, index): Convention => {
    // Where a comma is the decimal mark, files have semicolons between their cells.
    const usual = field.cell.figure?.family === 'integer' ? 'thousands comma' : 'decimal point';
    const assumed = header.scanner.dialect.delimiter.trim() === ',' ? usual : undefined;
    return { decimalMark: marks[index], assumed, dateOrder: orders[index] };
  });
  const inDoubt = conventions.some(
    ({ decimalMark, assumed, dateOrder }, index) =>
      (!decimalMark &&
        numbers[index].some((cell) => decimalMarkIn(cell) === 'either' && !isAssumed(cell, assumed))) ||
      (!dateOrder && dates[index].some((cell) => dateOrderIn(cell) === 'either')),
  );
  return { conventions, inDoubt };
}

function onlyConventionIn<Choice extends string>(
  cells: readonly string[],
  evidenceIn: (cell: string) => Choice | 'either' | undefined,
): Choice | undefined {
  const proofs = [...new Set(cells.map(evidenceIn))].filter(
    (proof) => proof !== undefined && proof !== 'either',
  );
  return proofs.length === 1 ? (proofs[0] as Choice) : undefined;
}
