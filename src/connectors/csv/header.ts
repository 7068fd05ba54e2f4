import { UnreadableInput } from '../input/bad-record.js';
import type { CsvField, CsvRecordType } from './fields.js';
import type { CsvReadingOptions } from './options.js';
import { type CsvRow, isBlank, RowScanner } from './rows.js';

/** Where a file keeps each field. */
export interface Header {
  readonly scanner: RowScanner;
  /** Whether quotes mark a cell as text to be taken as it is. In a file that quotes every cell, they mean nothing. */
  readonly quotesAreLiteral: boolean;
  /** Empty if the file has no header. */
  readonly names: readonly string[];
  /** For each field, the index of its cell, or undefined if the file leaves it out. */
  readonly indexes: readonly (number | undefined)[];
  /** How many cells the header has, or else the first row. */
  readonly cellCount: number;
  /** Where the records start in the text. */
  readonly dataStart: number;
}

const DELIMITERS = [',', ';', '\t', '|'];

/** Titles and export details may fill this many rows above the header. */
const ROWS_SEARCHED = 50;
const NAMES_SHOWN = 30;

interface Candidate {
  readonly row: CsvRow;
  readonly scanner: RowScanner;
  readonly names: string[];
  /** For each field, the cells that could be its own. */
  readonly matches: number[][];
  readonly found: number;
}

/**
 * Finds the header row and the delimiter that match the most fields. If a required field has no column, the result
 * describes the problem, which a longer sample may solve.
 */
export function findHeader(
  text: string,
  record: CsvRecordType,
  { delimiter, quote }: CsvReadingOptions & { readonly delimiter?: string },
  isFinal: boolean,
): Header | UnreadableInput {
  const scanners = (delimiter === undefined ? DELIMITERS : [delimiter]).map(
    (each) => new RowScanner({ delimiter: each, quote }),
  );
  const searched = scanners.map((scanner) => firstRows(scanner, text, isFinal));
  const candidates: Candidate[] = [];
  const isComplete = ({ found }: Candidate): boolean => found === record.fields.length;
  for (const [at, rows] of searched.entries()) {
    for (const row of rows.slice(0, record.hasHeader ? ROWS_SEARCHED + 1 : 1)) {
      if (record.hasHeader && candidates.length > 0 && isComplete(candidates.at(-1)!)) break;
      candidates.push(candidateOf(row, scanners[at], record.fields));
    }
  }
  if (candidates.length === 0) {
    const [first] = scanners[0].rowsIn(text.trimStart(), 0, isFinal);
    return new UnreadableInput(first?.problem ?? 'expected a row of columns, but the file is empty.');
  }
  // Without names to go by, `a;1,5` fits two delimiters, unless other rows rule one out.
  const even = candidates.filter(
    (each) =>
      !record.hasHeader &&
      isComplete(each) &&
      record.fields.length > 1 &&
      searched[scanners.indexOf(each.scanner)].every(({ cells }) => cells.length === each.names.length),
  );
  if (even.length > 1) {
    const found = even.map(({ scanner }) => JSON.stringify(scanner.dialect.delimiter)).join(' and ');
    return new UnreadableInput(
      `expected one delimiter, got rows that fit ${found}. Set the delimiter option.`,
    );
  }
  const best = even.at(0) ?? candidates.reduce((best, each) => (isBetter(each, best) ? each : best));
  const isCutOff = record.hasHeader && searched[0].length > ROWS_SEARCHED + 1;
  return (
    problemWith(best, record.fields, isCutOff) ??
    sharedColumnIn(best, record.fields) ??
    headerOf(best, record)
  );
}

/** The titles, the header, and one row more. */
function firstRows(scanner: RowScanner, text: string, isFinal: boolean): CsvRow[] {
  const rows: CsvRow[] = [];
  for (const row of scanner.rowsIn(text, 0, isFinal))
    if (row.problem === undefined && !isBlank(row, true) && rows.push(row) > ROWS_SEARCHED + 1) break;
  return rows;
}

/** Among rows that name no field, the widest is the likeliest header to show in the error. */
function isBetter(candidate: Candidate, other: Candidate): boolean {
  return candidate.found > other.found || (other.found === 0 && candidate.names.length > other.names.length);
}

function candidateOf(row: CsvRow, scanner: RowScanner, fields: readonly CsvField[]): Candidate {
  const names = row.cells.map((cell) => cell.trim());
  const [exact, bySymbols, byLetters] = [String, withSymbols, lettersOf].map((keyOf) =>
    indexesByKey(names.map(keyOf)),
  );
  const cellsNamed = (column: string, isDeclared: boolean): number[] | undefined => {
    // Symbols count where a name in `columns` has some: `Price ($)` is not `Price (€)`.
    const goesByLetters = isDeclared || withSymbols(column) === lettersOf(column);
    const [loose, key] = goesByLetters ? [byLetters, lettersOf(column)] : [bySymbols, withSymbols(column)];
    return exact.get(column) ?? (key === '' ? undefined : loose.get(key));
  };
  const matches = fields.map(({ name, column, aliases }) => {
    if (typeof column === 'number') return column <= names.length ? [column - 1] : [];
    // The field's own name wins over its aliases.
    return (
      cellsNamed(column, column === name) ??
      aliases.map((alias) => cellsNamed(alias, true)).find(Boolean) ??
      []
    );
  });
  return { row, scanner, names, matches, found: matches.filter((indexes) => indexes.length > 0).length };
}

function indexesByKey(keys: readonly string[]): Map<string, number[]> {
  const indexes = new Map<string, number[]>(keys.map((key) => [key, []]));
  keys.forEach((key, index) => indexes.get(key)!.push(index));
  return indexes;
}

/** Drops what only separates words, and keeps such things as `$`, `<` and the marks in `1-5` and `2.5`. */
function withSymbols(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_()[\]'’"]|[-.,:](?=\s*\p{L})|[.:]$/gu, '');
}

/** NUL is kept, so that UTF-16 that was read as UTF-8 matches nothing. */
function lettersOf(name: string): string {
  return withSymbols(name).replace(/[^\p{L}\p{M}\p{N}\0]/gu, '');
}

function problemWith(
  { names, matches, found }: Candidate,
  fields: readonly CsvField[],
  isCutOff: boolean,
): UnreadableInput | undefined {
  const mayBeLeftOut = (field: CsvField): boolean =>
    found > 0 && (field.default !== undefined || field.cell.takesUndefined);
  const missing = fields.filter((field, index) => matches[index].length === 0 && !mayBeLeftOut(field));
  if (missing.length > 0) {
    const wanted = missing.map(({ column }) => JSON.stringify(column)).join(', ');
    const shown = names.slice(0, NAMES_SHOWN).map((name) => JSON.stringify(name.slice(0, 60)));
    const got = `${shown.join(', ')}${names.length > NAMES_SHOWN ? ', …' : ''}`;
    const remedy = got.includes('\\u0000')
      ? "The file looks like UTF-16: set the encoding option to 'utf-16le'."
      : 'Match fields to columns with the columns option, or set the header or delimiter option.';
    const place = isCutOff && found === 0 ? ` below at most ${ROWS_SEARCHED} rows of titles` : '';
    return new UnreadableInput(
      `expected the column${missing.length > 1 ? 's' : ''} ${wanted}${place}, got ${got}. ${remedy}`,
    );
  }
  const doubtful = matches.findIndex((indexes) => indexes.length > 1);
  if (doubtful === -1) return undefined;
  const choices = matches[doubtful]
    .map((index) => `${index + 1} (${JSON.stringify(names[index])})`)
    .join(' and ');
  return new UnreadableInput(
    `expected one column for the field ${fields[doubtful].name}, got columns ${choices}. Choose one with the columns option.`,
  );
}

/** Names that differ only in punctuation, such as `Price $` and `Price €`, would both take the one that a file has. */
function sharedColumnIn(
  { names, matches }: Candidate,
  fields: readonly CsvField[],
): UnreadableInput | undefined {
  const wantedAs = new Map<number, string>();
  for (const [field, [index]] of matches.entries()) {
    const { column } = fields[field];
    if (index === undefined || typeof column !== 'string') continue;
    const other = wantedAs.get(index) ?? column;
    if (other !== column) {
      return new UnreadableInput(
        `expected the columns ${JSON.stringify(other)} and ${JSON.stringify(column)}, got only ${JSON.stringify(names[index])}. ` +
          'Add the other column, or give both fields one name with the columns option.',
      );
    }
    wantedAs.set(index, column);
  }
  return undefined;
}

function headerOf({ row, scanner, names, matches }: Candidate, { hasHeader }: CsvRecordType): Header {
  return {
    scanner,
    quotesAreLiteral: !hasHeader || names.some((name, index) => name !== '' && !row.quoted[index]),
    names: hasHeader ? names : [],
    indexes: matches.map((cells) => cells.at(0)),
    cellCount: names.length,
    dataStart: hasHeader ? row.end : 0,
  };
}

/**
 * How many cells each row must have. Some programs end every row with a delimiter, or only the header. In a single row,
 * one more cell may as well come from a delimiter inside a value.
 */
export function widthOf(
  sample: readonly (readonly string[])[],
  { names, indexes, cellCount }: Header,
): number {
  const usual = sample.map((cells) => cells.length).sort((a, b) => a - b)[sample.length >> 1];
  const count = sample.filter(
    (cells) => cells.length === usual && cells.slice(cellCount).join('').trim() === '',
  ).length;
  const lastUsed = Math.max(names.findLastIndex(Boolean), ...indexes.map((index) => index ?? 0));
  return 2 * count > sample.length && usual > lastUsed && (count > 1 || usual < cellCount)
    ? usual
    : cellCount;
}
