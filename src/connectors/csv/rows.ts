import { initParser, type SchemaColumn } from 'udsv';
import { occurrences } from '../input/text-chunks.js';

const QUOTE = '"';
const MOST_CELLS = 100_000;

/** How a file separates and quotes its cells. A row ends at any LF, CRLF or CR outside quotes. */
export interface Dialect {
  readonly delimiter: string;
  /** Undefined unless the user has said whether a quote opens a cell. */
  readonly quote: boolean | undefined;
}

/** One row, and where it lies in its text. */
export interface CsvRow {
  cells: string[];
  readonly quoted: boolean[];
  start: number;
  /** After its line end. */
  end: number;
  /** Why it has no cells. Such a row takes only its first line, so that it cannot swallow good rows. */
  readonly problem: string | undefined;
}

const OR_NO_QUOTES = 'or set the quote option to false if quotes are ordinary text in this file.';
const BAD_QUOTES = `expected each quoted cell to end with a quote before the delimiter. Close it and double any quote inside, ${OR_NO_QUOTES}`;
const ROWS_IN_QUOTES = `expected one row, got a quoted cell that seems to hold further rows. Set the quote option to true if it is one cell, ${OR_NO_QUOTES}`;
const TOO_WIDE = `expected at most ${MOST_CELLS} cells, got more. Check the file's line ends.`;

/** Bounds the parser's work on a row that turns out to be irregular. */
const LONGEST_RUN = 256 * 1024;
const NOT_FOUND = 2 * LONGEST_RUN;
/** After an irregular row others are likely, and each attempt at a run has a cost. */
const ROWS_BETWEEN_RUNS = 16;

/**
 * uDSV parses runs of regular rows, which are on one line and have the expected number of cells. It checks nothing, and
 * lets a short row continue into the next, so each of its rows is verified against the text. {@link rowAt} parses the
 * other rows.
 */
export class RowScanner {
  private readonly openingQuote: RegExp;
  private readonly afterClosingQuote: RegExp;
  private readonly cellEnd: RegExp;

  constructor(readonly dialect: Dialect) {
    const delimiter = dialect.delimiter.replace(/[^\s\w]/g, '\\$&');
    const padding = `[${[' ', '\t'].filter((space) => !dialect.delimiter.startsWith(space)).join('')}]*`;
    const end = String.raw`(${delimiter})|\r\n?|\n|$`;
    this.openingQuote = new RegExp(`${padding}"`, 'y');
    this.afterClosingQuote = new RegExp(`${padding}(?:${end})`, 'y');
    this.cellEnd = new RegExp(end, 'g');
  }

  /** Visits the rows of whole lines until `visit` declines one, and returns where it stopped. Rows are reused. */
  scan(text: string, width: number, isFinal: boolean, visit: (row: CsvRow) => boolean): number {
    for (let at = 0; at < text.length;) {
      at = this.scanRun(text, at, width, visit);
      for (let count = 0; count < ROWS_BETWEEN_RUNS && at < text.length; count++) {
        const row = this.rowAt(text, at, isFinal);
        if (row === undefined || !visit(row)) return at;
        at = row.end;
      }
    }
    return text.length;
  }

  /** Rows of any width. Unless `isFinal`, they stop before a quoted cell that more text may close. */
  *rowsIn(text: string, start: number, isFinal: boolean): Generator<CsvRow> {
    for (let row; start < text.length && (row = this.rowAt(text, start, isFinal)); start = row.end) yield row;
  }

  private scanRun(text: string, start: number, width: number, visit: (row: CsvRow) => boolean): number {
    const { delimiter, quote } = this.dialect;
    const run = text.slice(start, start + LONGEST_RUN);
    const checker = new RowChecker(run, delimiter, quote !== false);
    // uDSV takes one character as a delimiter, drops a first BOM, and passes over rows of one cell amid quotes.
    if (delimiter.length > 1 || run.startsWith('\ufeff') || (width === 1 && checker.hasQuotes)) return start;
    const encl = checker.hasQuotes ? QUOTE : '';
    const cols = Array<SchemaColumn>(width);
    const schema = { col: delimiter, row: checker.newline, encl, esc: encl, trim: false, skip: 0, cols };
    const row: CsvRow = {
      cells: [],
      quoted: Array(width).fill(false),
      start,
      end: start,
      problem: undefined,
    };
    initParser(schema).stringArrs<string[]>(run, (cells) => {
      const end = cells.length === width ? checker.endOfRow(cells, row.start - start, row.quoted) : -1;
      if (end === -1 || end === LONGEST_RUN) return false;
      row.cells = cells;
      row.end = start + end;
      if (!visit(row)) return false;
      row.start = row.end;
      return true;
    });
    return row.start;
  }

  private rowAt(text: string, start: number, isFinal: boolean): CsvRow | undefined {
    const row: CsvRow = { cells: [], quoted: [], start, end: start, problem: undefined };
    const refused = (problem: string): CsvRow => {
      const end = start + /[^\r\n]*\r?\n?/.exec(text.slice(start))![0].length;
      return { cells: [], quoted: [], start, end, problem };
    };
    for (let hasMore = true; hasMore;) {
      if (row.cells.length === MOST_CELLS) return refused(TOO_WIDE);
      const opening = this.dialect.quote === false ? null : matchAt(this.openingQuote, text, row.end);
      let ending;
      if (opening === null) {
        ending = matchAt(this.cellEnd, text, row.end)!;
        row.cells.push(text.slice(row.end, ending.index));
      } else {
        const first = row.end + opening[0].length;
        const close = closingQuote(text, first);
        if (close === -1 && !isFinal) return undefined;
        ending = close === -1 ? null : matchAt(this.afterClosingQuote, text, close + 1);
        if (ending === null) return refused(BAD_QUOTES);
        const cell = text.slice(first, close);
        if (this.seemsToContainRows(cell, row.cells.length)) return refused(ROWS_IN_QUOTES);
        row.cells.push(withSingleQuotes(cell));
      }
      row.quoted.push(opening !== null);
      row.end = ending.index + ending[0].length;
      hasMore = ending[1] !== undefined;
    }
    return row;
  }

  /**
   * Files with tabs or bars often have no quoting, so two stray quotes in a column look like one long cell. Such a cell
   * contains delimiters, and its last line has exactly as many as come before that column.
   */
  private seemsToContainRows(cell: string, index: number): boolean {
    const { delimiter, quote } = this.dialect;
    if (quote === true || /^[,;]/.test(delimiter) || !cell.includes(delimiter)) return false;
    const lastLine = Math.max(cell.lastIndexOf('\n'), cell.lastIndexOf('\r'));
    return lastLine !== -1 && occurrences(cell.slice(lastLine), delimiter) === index;
  }
}

/** Follows the parser's cells through the text, by their lengths. */
class RowChecker {
  readonly hasQuotes: boolean;
  /** The first line's end, which the parser takes for that of all. */
  readonly newline: string;
  /** Where the next of each lies. */
  private quote: number;
  private lineFeed = -1;
  private carriageReturn = -1;

  constructor(
    private readonly text: string,
    private readonly delimiter: string,
    takesQuotes: boolean,
  ) {
    this.quote = takesQuotes ? this.next(QUOTE, 0) : NOT_FOUND;
    this.hasQuotes = this.quote < text.length;
    this.newline = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
  }

  /** Where the row ends, or -1 unless the line at `at` spells exactly these cells. Notes which of them have quotes. */
  endOfRow(cells: readonly string[], at: number, quoted: boolean[]): number {
    const { text, delimiter, newline } = this;
    if (this.lineFeed < at) this.lineFeed = this.next('\n', at);
    if (this.carriageReturn < at) this.carriageReturn = this.next('\r', at);
    const lineEnd = Math.min(this.lineFeed, this.carriageReturn);
    const last = cells.length - 1;
    for (let index = 0; index <= last; index++) {
      let end = at + cells[index].length;
      if ((quoted[index] = this.quote <= end)) {
        if (this.quote !== at) return -1;
        // Where the closing quote should be. Each doubled one before it moves that on.
        end++;
        this.quote = this.next(QUOTE, at + 1);
        while (this.quote < end) {
          if (text[this.quote + 1] !== QUOTE) return -1;
          this.quote = this.next(QUOTE, this.quote + 2);
          end++;
        }
        if (this.quote !== end++ || (index < last && text[end] !== delimiter)) return -1;
        this.quote = this.next(QUOTE, end);
      }
      at = end + 1;
    }
    const ending = this.lineFeed === lineEnd ? '\n' : this.lineFeed === lineEnd + 1 ? '\r\n' : '\r';
    if (at - 1 !== lineEnd || lineEnd === NOT_FOUND || ending !== newline) return -1;
    return quoted[last] || !cells[last].includes(delimiter) ? lineEnd + newline.length : -1;
  }

  private next(character: string, from: number): number {
    const index = this.text.indexOf(character, from);
    return index === -1 ? NOT_FOUND : index;
  }
}

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** In pieces, as `replaceAll` keeps an object for each match, and a huge cell would fill the heap. */
function withSingleQuotes(cell: string): string {
  return cell.replace(/""(?:[^"]|""){0,4096}/g, (piece) => piece.split('""').join(QUOTE));
}

function closingQuote(text: string, from: number): number {
  let at = text.indexOf(QUOTE, from);
  while (at !== -1 && text[at + 1] === QUOTE) at = text.indexOf(QUOTE, at + 2);
  return at;
}

/**
 * Whether the row has no values: it is empty, or has only delimiters and spaces. Quotes can make empty text count as a
 * value.
 */
export function isBlank({ cells, quoted, problem }: CsvRow, quotesAreLiteral: boolean): boolean {
  return (
    problem === undefined &&
    cells.every((cell, index) => cell.trim() === '' && !(quotesAreLiteral && quoted[index]))
  );
}

/** Whether every line end in `text` ends a row: each quote opens or closes a cell that stays on its line. */
export function hasOneRowPerLine(text: string, { delimiter }: Dialect): boolean {
  for (let open = text.indexOf(QUOTE), lineEnd = -1; open !== -1;) {
    if (lineEnd < open) lineEnd = text.indexOf('\n', open);
    const close = text.indexOf(QUOTE, open + 1);
    const opensCell = open === 0 || '\n"'.includes(text[open - 1]) || text.endsWith(delimiter, open);
    if (!opensCell || close === -1 || close > lineEnd) return false;
    open = text.indexOf(QUOTE, close + 1);
  }
  return true;
}
