import { describeValue } from '../../../serializers/core/index.js';
import type { RecordError, ParsedRecords } from '../input/format.js';
import { chunkFrom, countLineEnds, detach, type TextChunk } from '../input/text-chunks.js';
import { BadCell } from './bad-cell.js';
import type { Header } from './header.js';
import type { CsvReadingOptions } from './options.js';
import type { RecordReader } from './record-reader.js';
import { type CsvRow, isBlank } from './rows.js';
import { TOTALS_LABEL } from './text-cells.js';

/** What follows a chunk: more of its split, another split, or nothing. */
export type FollowedBy = 'chunk' | 'split' | 'none';

/** A row that starts with "Total" is an ordinary record if more than this many rows follow it. */
const LONGEST_FOOTER = 20;
const LONGEST_LABEL = 'Grand totals:'.length;
const SUMMARY_LABEL = /^\s*(average|mean|median|count|min(imum)?|max(imum)?):?\s*$/i;

const TOTALS = 'expected a record, got what looks like a row of totals';
const TOTALS_PROBLEM = `${TOTALS}. Set the totalsRow option to 'skip' or 'read'.`;
const EARLY_TOTALS_PROBLEM = `${TOTALS}, with other records below it. Remove the rows that are not records, or set the totalsRow option to 'read'.`;

/** Turns the rows below one file's header into records. */
export class CsvTable<T> {
  private text = '';
  private followedBy: FollowedBy = 'chunk';
  private records: T[] = [];
  private errors: RecordError[] = [];
  /** The line that starts at this index in the text. */
  private counted = { index: 0, line: 1 };
  private footerEnd = 0;

  constructor(
    private readonly header: Header,
    /** How many cells each row has. */
    private readonly width: number,
    private readonly readRecord: RecordReader<T>,
    private readonly totalsRow: CsvReadingOptions['totalsRow'],
    /** The first row has nothing to total. */
    private hasRowsAbove: boolean,
  ) {}

  /** The chunk's records, and the rest of it, which has to wait for more text. */
  parse(chunk: TextChunk, sequel: FollowedBy): { parsed: ParsedRecords<T>; rest: TextChunk } {
    [this.text, this.followedBy, this.records, this.errors, this.footerEnd] = [chunk.text, sequel, [], [], 0];
    this.counted = { index: 0, line: chunk.start.line };
    const end = this.header.scanner.scan(chunk.text, this.width, sequel !== 'chunk', (row) =>
      this.visit(row),
    );
    const rest = chunkFrom(chunk, end);
    return { parsed: { records: this.records, flaws: this.errors, position: rest.start }, rest };
  }

  /** Returns false if the row cannot be classified until more text has been read. */
  private visit(row: CsvRow): boolean {
    if (row.start < this.footerEnd) return true;
    if (row.problem !== undefined) return this.refuse(row, 1, row.problem);
    const first = ('' + row.cells[0]).trim();
    if (first === '' && isBlank(row, this.header.quotesAreLiteral)) return true;
    if (first === this.header.names[0] && this.repeatsHeader(row)) return true;
    if ((first === '' || (first.length <= LONGEST_LABEL && TOTALS_LABEL.test(first))) && this.isTotals(row))
      return this.visitTotals(row);
    return this.add(row);
  }

  /** Files that were joined end to end have a header each. */
  private repeatsHeader({ cells, quoted }: CsvRow): boolean {
    const { names, quotesAreLiteral } = this.header;
    if (names.length < 2 || cells.length !== names.length) return false;
    return cells.every((cell, index) => cell.trim() === names[index] && !(quotesAreLiteral && quoted[index]));
  }

  private isTotals({ cells, quoted }: CsvRow): boolean {
    const { names, quotesAreLiteral } = this.header;
    if (this.totalsRow === 'read' || names.length < 2 || !this.hasRowsAbove) return false;
    const label = cells.findIndex((cell) => cell.trim() !== '');
    return label !== -1 && TOTALS_LABEL.test(cells[label]) && !(quotesAreLiteral && quoted[label]);
  }

  private visitTotals(row: CsvRow): boolean {
    const { scanner, quotesAreLiteral } = this.header;
    const footer = [row];
    let endsTable = this.followedBy === 'none';
    for (const below of scanner.rowsIn(this.text, row.end, this.followedBy !== 'chunk')) {
      if (this.repeatsHeader(below)) {
        endsTable = true;
        break;
      }
      if (!isBlank(below, quotesAreLiteral) && footer.push(below) > LONGEST_FOOTER + 1) return this.add(row);
    }
    if (!endsTable) return this.followedBy === 'split' && this.add(row);
    if (!footer.every(belongsInFooter)) return this.refuse(row, 1, EARLY_TOTALS_PROBLEM);
    this.footerEnd = footer.at(-1)!.end;
    return this.totalsRow === 'skip' || this.refuse({ ...row, end: this.footerEnd }, 1, TOTALS_PROBLEM);
  }

  private add(row: CsvRow): true {
    this.hasRowsAbove = true;
    const { cells } = row;
    const named = Math.min(this.header.cellCount, this.width);
    if (cells.length !== this.width || (named < cells.length && cells.slice(named).join('').trim() !== '')) {
      const expected = cells.length === this.width ? named : this.width;
      const remedy =
        cells.length > expected
          ? 'Put quotes around a cell that holds the delimiter.'
          : 'Complete the row, or remove it.';
      const problem = `expected ${expected} cells, got ${cells.length}. ${remedy}`;
      return this.refuse(row, Math.min(cells.length, expected) + 1, problem);
    }
    try {
      this.records.push(this.readRecord(row));
      return true;
    } catch (error) {
      if (!(error instanceof BadCell)) throw error;
      return this.refuse(row, error.index + 1, this.describe(error, cells[error.index]));
    }
  }

  private refuse({ start, end }: CsvRow, column: number, problem: string): true {
    const line = this.counted.line + countLineEnds(this.text.slice(this.counted.index, start));
    this.counted = { index: start, line };
    this.errors.push({
      line,
      column,
      text: detach(this.text.slice(start, end).replace(/\r?\n$|\r$/, '')),
      problem,
    });
    return true;
  }

  private describe({ index, expectation: { expected, remedy } }: BadCell, cell: string): string {
    const name = this.header.names[index];
    const wanted = name ? `${expected} under ${JSON.stringify(name)}` : expected;
    const got =
      cell.trim() === ''
        ? `an empty cell. Fill it, or make the field Types.NULLABLE.`
        : `${describeValue(cell)}. ${remedy}`;
    return `expected ${wanted}, got ${got}`;
  }
}

/** A note, which fills one cell, or a row of other figures about the whole. */
function belongsInFooter({ cells }: CsvRow): boolean {
  const [label = '', ...others] = cells.filter((cell) => cell.trim() !== '');
  return (label !== '' && others.length === 0) || TOTALS_LABEL.test(label) || SUMMARY_LABEL.test(label);
}
