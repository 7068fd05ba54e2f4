import { type Code, join, js, Path } from '../../../serializers/core/index.js';
import {
  check,
  Emitter,
  oneOf,
  ordinalOf,
  type SerializerContext,
  type TypeDescriptor,
  typeName,
} from '../../../serializers/model/index.js';
import { ConfigurationError } from '../../config/index.js';
import { jsonText } from '../../types/index.js';
import { type Encoder, LineEncoder } from '../output/encoder.js';
import { type CellType, choicesOf } from './cells.js';
import { type CsvRecordType, csvRecordType } from './fields.js';
import type { CsvLayoutOptions } from './options.js';
import { escapeFormula, NULL_MARKER, TOTALS_LABEL } from './text-cells.js';

export function csvEncoder<T>(
  type: TypeDescriptor,
  options: CsvLayoutOptions,
  context: SerializerContext,
): Encoder<T> {
  const record = csvRecordType(type, options);
  const delimiter = options.delimiter ?? ',';
  const textCell = textCellWriter(delimiter, options.escapeFormulas ?? true);
  const names = record.fields.map(({ name, column }, index) => {
    if (typeof column === 'string') return textCell(column);
    if (column === index + 1) return `f${index}`;
    throw new ConfigurationError(
      `columns.${name}: expected a name, as a sink keeps the order of the fields, got ${column}`,
    );
  });
  const emit = new Emitter(context);
  emit.masks = context.masks;
  const lineOf = compileLine<T>(record, new Path(typeName(type)), { delimiter, textCell, emit });
  if (!record.hasHeader) return new LineEncoder(lineOf);
  // A reader passes over a repeated header, so a record that looks like one gets quotes.
  const header = names.join(delimiter);
  const lookAlike = header.startsWith('"') ? header : [`"${names[0]}"`, ...names.slice(1)].join(delimiter);
  return new LineEncoder((value: T) => {
    const line = lineOf(value);
    return line === header ? lookAlike : line;
  }, header);
}

/** Most text needs neither quotes nor an apostrophe, and one test says so. */
const PLAIN_TEXT = /^(?!total|grand|sum)[a-z\d](?:[^",;|\t\r\n]*[^",;|\s])?$/i;

/** Quotes protect every delimiter that a reader might look for, and whatever it would trim or take for a marker. */
const NEEDS_QUOTES = /[",;|\t\r\n]|^\s|\s$|^$/;

function textCellWriter(delimiter: string, escapesFormulas: boolean): (text: string) => string {
  return (text) => {
    const hasDelimiter = delimiter !== ',' && text.includes(delimiter);
    if (!hasDelimiter && PLAIN_TEXT.test(text)) return text;
    const cell = escapesFormulas ? escapeFormula(text) : text;
    const needsQuotes =
      hasDelimiter || NEEDS_QUOTES.test(cell) || cell === NULL_MARKER || TOTALS_LABEL.test(cell);
    return needsQuotes ? `"${cell.replaceAll('"', '""')}"` : cell;
  };
}

interface Writing {
  readonly delimiter: string;
  readonly textCell: (text: string) => string;
  readonly emit: Emitter;
}

const AN_INSERT = {
  expected: 'a row of the kind INSERT',
  remedy: 'CSV has no place for the kind: put it in a field.',
};

function compileLine<T>(
  { wrappers, product, fields }: CsvRecordType,
  root: Path,
  writing: Writing,
): (value: T) => string {
  const { emit, delimiter } = writing;
  const line = (values: readonly Code[], paths: readonly Path[]): Code => {
    const cells = fields.map((field) => emit.name(field.name));
    const statements = fields.map(
      (field, at) => js`${writeCell(field.cell, values[at], paths[at], writing)} const ${cells[at]} = cell;`,
    );
    // A reader skips a row of empty cells, so a record without any value gets a marker.
    return js`${statements}
      const isEmpty = ${join(
        cells.map((cell) => js`${cell} === ''`),
        js` && `,
      )};
      return ${join([js`(isEmpty ? ${NULL_MARKER} : ${cells[0]})`, ...cells.slice(1)], js` + ${delimiter} + `)};`;
  };
  const unwrap = wrappers.map((node) => {
    const { code, result } = node.open(js`value`, root, emit);
    return js`${code} value = ${result};`;
  });
  const body = product?.open(js`value`, root, emit, {
    fields(values) {
      const paths = product.fields.map(({ step }) => root.step(step));
      if (product.type.kind !== 'row') return line(values, paths);
      return js`${emit.require(js`${values[0]} === 'INSERT'`, values[0], AN_INSERT, root)}
        ${line(values.slice(1), paths.slice(1))}`;
    },
  });
  return emit.compile(
    js`function lineOf(value) { let cell; ${unwrap} ${body ?? line([js`value`], [root])} }`,
  );
}

/** Sets `cell` to the text of the variable `value`. */
function writeCell(type: CellType, value: Code, path: Path, writing: Writing): Code {
  const [node, ...wrappers] = type.wrappers;
  if (node === undefined) return writeLeaf(type, value, path, writing);
  const inner = (variable: Code): Code => writeCell({ ...type, wrappers }, variable, path, writing);
  if (node.kind === 'mapped') {
    const { code, result } = node.open(value, path, writing.emit);
    return js`${code} ${inner(result)}`;
  }
  const marker = node.type.absent === 'null' && type.takesUndefined ? NULL_MARKER : '';
  return js`if (${value} === ${node.absent}) cell = ${marker}; else { ${inner(value)} }`;
}

function writeLeaf(
  { leaf, figure }: CellType,
  value: Code,
  path: Path,
  { delimiter, textCell, emit }: Writing,
): Code {
  const asText = (text: Code): Code => js`${emit.constant(textCell, 'textCell')}(${text})`;
  const choices = choicesOf(leaf);
  if (choices !== undefined) {
    const values = choices.map((choice) => choice.value);
    return js`cell = ${emit.constant(choices.map(({ text }) => textCell(text)))}[${ordinalOf(values, value, emit)}];
      ${emit.require(js`cell !== undefined`, value, oneOf(values), path)}`;
  }
  if (leaf.kind !== 'scalar') {
    const json = emit.constant(jsonText(leaf.type, emit.context), 'json');
    return emit.locate(js`cell = ${asText(js`${json}.stringify(${value})`)};`, path);
  }
  let text = leaf.text ? js`${emit.constant(leaf.text.format)}(${value})` : js`'' + ${value}`;
  if (figure?.family === 'fraction') {
    text = js`Object.is(${value}, -0) ? '-0' : ${text}`;
    // If the delimiter is not a comma, a reader may take the point in 1.234 for a thousands separator. A trailing zero,
    // or an exponent for a decimal, prevents that.
    const tail = leaf.category === 'number' ? '$&0' : '$&E0';
    if (delimiter.trim() !== ',')
      text = js`(${text}).replace(${emit.constant(/^-?[1-9]\d{0,2}\.\d{3}$/)}, ${tail})`;
  }
  return js`${check(leaf, value, path, emit)} cell = ${figure ? text : asText(text)};`;
}
