// What the writer does to text, and the reader undoes.

/** Stands for null where an empty cell cannot, as it does in MySQL and PostgreSQL. */
export const NULL_MARKER = '\\N';

/** The first cell of the row of sums that reports end with. */
export const TOTALS_LABEL = /^\s*((grand )?totals?|sum):?\s*$/i;

// Text that starts with apostrophes is included, so that removing one always gives back the original.
const FORMULA = /^(?:['\s]*[=+\-@＝＋－＠]|'*[\t\r])/;

/** A signed number or a telephone number: it names no cell and no function, and has no operator. */
const NOT_A_FORMULA = /^[+-][\d., ]*$/;

/** Puts an apostrophe before text that a spreadsheet would run. */
export function escapeFormula(text: string): string {
  return FORMULA.test(text) && !NOT_A_FORMULA.test(text) ? `'${text}` : text;
}

export function unescapeFormula(text: string): string {
  return text.startsWith("'") && FORMULA.test(text) ? text.slice(1) : text;
}
