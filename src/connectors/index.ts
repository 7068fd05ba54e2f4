export { AN_OBJECT, checkOptions, type OptionTypes } from './check-options.js';
export type { CsvLayoutOptions, CsvReadingOptions, DateOrder, DecimalMark } from './csv/options.js';
export { type AvroSinkOptions, type CsvSinkOptions, FileSink, type TextSinkOptions } from './file-sink.js';
export {
  type CsvSourceOptions,
  FileSource,
  type FileSourceOptions,
  type InputPaths,
  type JsonLinesSourceOptions,
  type RecordSourceOptions,
  type TextSourceOptions,
} from './file-source.js';
export { type BadRecord, FileInputError } from './input/bad-record.js';
