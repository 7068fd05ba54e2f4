/** Which of day and month comes first in a date such as 01/02/2024. */
export type DateOrder = 'day-first' | 'month-first';

/** What stands between a number's whole part and its fraction. */
export type DecimalMark = '.' | ',';

/** How records are laid out in a CSV file. */
export interface CsvLayoutOptions {
  /**
   * The column names of fields that are not named like their columns. For a tuple, a list of names. A source also
   * takes column numbers, from 1.
   */
  readonly columns?: Readonly<Record<string, string | number>> | readonly (string | number)[];
  /** What separates cells. A source finds a comma, a semicolon, a tab or a bar itself; a sink writes commas. */
  readonly delimiter?: string;
  /**
   * Whether a row names the columns. By default one does, unless the fields have no names, as in a tuple. Without a
   * header, the columns are in the order of the fields.
   */
  readonly header?: boolean;
  /**
   * Whether text that a spreadsheet would run has an apostrophe before it, which a sink adds and a source removes. The
   * default is true. Turn it off for files that only programs read.
   */
  readonly escapeFormulas?: boolean;
}

/** How to read the parts of a CSV file that are ambiguous. */
export interface CsvReadingOptions {
  /** For a column whose own numbers do not show what `1.234` or `1,234` means. */
  readonly decimalMark?: DecimalMark;
  /** For a column whose own dates do not show what `01/02/2024` means. */
  readonly dateOrder?: DateOrder;
  /** What to do with a row near the end that starts with "Total", and the notes below it. By default it is a bad record. */
  readonly totalsRow?: 'skip' | 'read';
  /**
   * Pass false if quotes are ordinary text, as in many files with tabs. By default, quotes enclose cells, but in a file
   * with tabs or bars a quoted cell that seems to contain whole rows is a bad record. Pass true to read such a cell.
   */
  readonly quote?: boolean;
  /** Whether to remove the spaces around text that is not in quotes. The default is true. */
  readonly trim?: boolean;
}
