import type { SerializerContext, TypeDescriptor } from '../../../serializers/model/index.js';
import { endingAt } from '../../runtime/index.js';
import { UnreadableInput } from '../input/bad-record.js';
import { CHUNK_BYTES, readBytes } from '../input/bytes.js';
import type { FilePosition, FileSplit, InputFile, InputFormat, ParsedRecords } from '../input/format.js';
import { isOverLimit, tooLong } from '../input/limits.js';
import {
  chunkFrom,
  FILE_START,
  joinChunks,
  LINE_FEED,
  readTextChunks,
  type TextChunk,
} from '../input/text-chunks.js';
import { type Convention, inferConventions } from './conventions.js';
import { type CsvRecordType, csvRecordType } from './fields.js';
import { findHeader, type Header, widthOf } from './header.js';
import type { CsvLayoutOptions, CsvReadingOptions } from './options.js';
import { compileRecordReader, type RecordReader } from './record-reader.js';
import { hasOneRowPerLine, isBlank } from './rows.js';
import { CsvTable } from './table.js';

/** How much of a file is searched for its header, and for cells that settle what its numbers and dates mean. */
const LONGEST_SAMPLE = 2 * 2 ** 20;

/** The start of a file, which grows on demand. */
class Sample {
  chunk = emptyChunk(FILE_START);
  isWholeFile = false;

  constructor(private readonly chunks: AsyncIterator<TextChunk>) {}

  /** False if it cannot grow. */
  async grow(): Promise<boolean> {
    const { length } = this.chunk.text;
    if (this.isWholeFile || length >= LONGEST_SAMPLE) return false;
    do {
      const next = await this.chunks.next();
      if (next.done) this.isWholeFile = true;
      else this.chunk = joinChunks(this.chunk, next.value);
    } while (!this.isWholeFile && !isWorthRetrying(this.chunk, length));
    return true;
  }
}

export class CsvFormat<T> implements InputFormat<T> {
  private readonly record: CsvRecordType;
  /** By columns and conventions: the files of a folder mostly share one. */
  private readonly readers = new Map<string, RecordReader<T>>();

  constructor(
    type: TypeDescriptor,
    private readonly options: CsvLayoutOptions & CsvReadingOptions,
    private readonly context: SerializerContext,
  ) {
    this.record = csvRecordType(type, options);
  }

  /** A line end may lie inside a quoted cell. Only reading everything before it can rule that out. */
  async recordEnd(file: InputFile, before: number): Promise<Uint8Array | undefined> {
    if (this.options.quote === false || !(await hasQuote(file, before))) return LINE_FEED;
    let header: Header | UnreadableInput | undefined;
    for await (const { text, start } of readTextChunks(file, FILE_START)) {
      header ??= findHeader(text, this.record, this.options, false);
      if (header instanceof UnreadableInput || !hasOneRowPerLine(text, header.scanner.dialect))
        return undefined;
      if (start.offset > before) break;
    }
    return LINE_FEED;
  }

  async *read(split: FileSplit, from: FilePosition, stop?: AbortSignal): AsyncGenerator<ParsedRecords<T>> {
    // Every split, and every resumed run, learns from the same sample and so reads alike.
    const chunks = readTextChunks(split, FILE_START, split.end);
    const fromStart = stop ? endingAt(stop, chunks) : chunks;
    try {
      const sample = new Sample(fromStart);
      const header = await this.readHeader(sample, stop);
      if (header === undefined) return;
      const table = await this.tableFor(header, sample, from);
      if (from.offset === 0)
        yield* readRows(table, chunkFrom(sample.chunk, header.dataStart), fromStart, split);
      else yield* readRows(table, emptyChunk(from), readTextChunks(split, from, split.end), split);
    } finally {
      await fromStart.return!(undefined);
    }
  }

  /** Undefined for an empty file that needs no header, or was stopped before it. */
  private async readHeader(sample: Sample, stop?: AbortSignal): Promise<Header | undefined> {
    for (await sample.grow(); ;) {
      const header = findHeader(sample.chunk.text, this.record, this.options, sample.isWholeFile);
      if (!(header instanceof UnreadableInput)) return header;
      if (await sample.grow()) continue;
      if ((!this.record.hasHeader || stop?.aborted) && sample.chunk.text.trim() === '') return undefined;
      throw header;
    }
  }

  private async tableFor(header: Header, sample: Sample, from: FilePosition): Promise<CsvTable<T>> {
    const { record, options } = this;
    for (;;) {
      const rows: string[][] = [];
      for (const row of header.scanner.rowsIn(sample.chunk.text, header.dataStart, sample.isWholeFile)) {
        if (row.problem === undefined && !isBlank(row, header.quotesAreLiteral)) rows.push(row.cells);
        if (row.end > LONGEST_SAMPLE) break;
      }
      const { conventions, inDoubt } = inferConventions(rows, record.fields, header, options);
      const showsWidth = rows.length > 1 || rows[0]?.length === header.cellCount;
      if ((inDoubt || !showsWidth) && (await sample.grow())) continue;
      const hasRowsAbove = from.offset > chunkFrom(sample.chunk, header.dataStart).start.offset;
      const readRecord = this.readerFor(header, conventions);
      return new CsvTable(header, widthOf(rows, header), readRecord, options.totalsRow, hasRowsAbove);
    }
  }

  private readerFor(header: Header, conventions: readonly Convention[]): RecordReader<T> {
    const { record, options, context, readers } = this;
    const key = JSON.stringify([header.indexes, header.quotesAreLiteral, conventions]);
    if (!readers.has(key))
      readers.set(key, compileRecordReader(record, header, conventions, options, context));
    return readers.get(key)!;
  }
}

async function* readRows<T>(
  table: CsvTable<T>,
  first: TextChunk,
  others: AsyncIterable<TextChunk>,
  split: FileSplit,
): AsyncGenerator<ParsedRecords<T>> {
  let { parsed, rest } = table.parse(first, 'chunk');
  yield parsed;
  let leftOver = rest.text.length;
  for await (const chunk of others) {
    rest = joinChunks(rest, chunk);
    if (!isWorthRetrying(rest, leftOver) && !isOverLimit(rest.text.length)) continue;
    ({ parsed, rest } = table.parse(rest, 'chunk'));
    yield parsed;
    leftOver = rest.text.length;
    if (isOverLimit(leftOver)) throw tooLong('a closing quote', rest.start.line);
  }
  if (rest.text !== '') yield table.parse(rest, split.end === undefined ? 'none' : 'split').parsed;
}

async function hasQuote(file: InputFile, before: number): Promise<boolean> {
  for await (const bytes of readBytes(file, 0, Math.ceil(before))) if (bytes.includes('"')) return true;
  return false;
}

/**
 * Long text is parsed again only when it has doubled, which keeps the time linear. Rows from a pipe are parsed at once.
 */
function isWorthRetrying({ text }: TextChunk, lengthTried: number): boolean {
  return lengthTried < CHUNK_BYTES / 2 || text.length >= 2 * lengthTried;
}

function emptyChunk(position: FilePosition): TextChunk {
  return { text: '', start: position, end: position };
}
