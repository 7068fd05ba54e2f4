import { type Code, js, NOTHING, Path, unitAt } from '../../../serializers/core/index.js';
import {
  Emitter,
  type MappedNode,
  type Node,
  oneOf,
  resolve,
  type SerializerContext,
  typeName,
} from '../../../serializers/model/index.js';
import { jsonText } from '../../types/index.js';
import { checkJsonValueCount } from '../input/limits.js';
import { detach } from '../input/text-chunks.js';
import { BadCell, badCell } from './bad-cell.js';
import { type CellType, type Choice, choicesOf } from './cells.js';
import type { Convention } from './conventions.js';
import type { CsvField, CsvRecordType } from './fields.js';
import type { Header } from './header.js';
import type { CsvLayoutOptions, CsvReadingOptions } from './options.js';
import type { CsvRow } from './rows.js';
import { NULL_MARKER, unescapeFormula } from './text-cells.js';

/** Makes a record from a row with enough cells, or throws a `BadCell` that has its index. */
export type RecordReader<T> = (row: CsvRow) => T;

export function compileRecordReader<T>(
  { wrappers, product, fields }: CsvRecordType,
  { indexes, quotesAreLiteral }: Header,
  conventions: readonly Convention[],
  { trim = true, escapeFormulas = true }: CsvLayoutOptions & CsvReadingOptions,
  context: SerializerContext,
): RecordReader<T> {
  const emit = new Emitter(context);
  const bareText = js`if (!(${IS_PLAIN_TEXT})) {
      ${trim ? js`if (!quoted[index]) cell = cell.trim();` : NOTHING}
      if ((cell === '' || cell === ${NULL_MARKER}) ${quotesAreLiteral ? js`&& !quoted[index]` : NOTHING}) marker = cell;
      ${escapeFormulas ? js`cell = ${emit.constant(unescapeFormula)}(cell);` : NOTHING}
    }`;
  const values = fields.map((field) => emit.name(field.name));
  const statements = fields.map((field, at) => {
    const index = indexes[at];
    if (index === undefined) return js`const ${values[at]} = ${valueWithoutColumn(field, emit)};`;
    const { figure, takesNull, takesUndefined } = field.cell;
    const figureMarker =
      takesNull || takesUndefined ? js`marker = ${emit.constant(markerIn)}(cell);` : NOTHING;
    return js`index = ${index}; cell = cells[${index}]; marker = undefined;
      ${figure ? figureMarker : bareText}
      ${emptyCellTakesDefault(field) ? js`if (cell.trim() === '') value = ${valueWithoutColumn(field, emit)}; else` : NOTHING}
      { ${readCell(field.cell, conventions[at], emit)} }
      const ${values[at]} = value;`;
  });
  const kind = product?.type.kind === 'row' ? [js`'INSERT'`] : [];
  return emit.compile(js`function readRecord({ cells, quoted }) {
    let index = 0, cell, unit, marker, value;
    try {
      ${statements}
      ${product?.build([...kind, ...values], js`record`, emit) ?? js`const record = ${values[0]};`}
      value = record;
      ${wrappers.map((node) => buildMapped(node, emit)).reverse()}
      return value;
    } catch (error) {
      if (error instanceof ${emit.constant(BadCell)}) error.index = index;
      throw error;
    }
  }`);
}

/**
 * An empty cell takes the field's default, unless the type reads an empty cell as a value, such as empty text or null.
 */
function emptyCellTakesDefault({
  default: declared,
  cell: { leaf, takesNull, takesUndefined },
}: CsvField): boolean {
  if (declared === undefined || takesNull || takesUndefined) return false;
  const choices = choicesOf(leaf);
  if (choices) return choices.every(({ text }) => text.trim() !== '');
  return leaf.kind === 'scalar'
    ? leaf.type.kind === 'basic' && !['STRING', 'CHAR', 'BYTES', 'BUFFER'].includes(leaf.type.name)
    : true;
}

function valueWithoutColumn(field: CsvField, emit: Emitter): Code {
  if (field.default === undefined) return js`undefined`;
  const coder = emit.constant(emit.context.coderFor(resolve(field.type)), 'coder');
  return js`${coder}.copy(${emit.constant(field.default, 'byDefault')}.value, 0)`;
}

/** Sets `value` from `cell`. Where the cell stands for no value, `marker` has its text. */
function readCell(type: CellType, convention: Convention, emit: Emitter): Code {
  const { wrappers, takesNull, takesUndefined } = type;
  return wrappers.reduceRight(
    (inner, node) => {
      if (node.kind === 'mapped') return js`${inner} ${buildMapped(node, emit)}`;
      const isThisMarker = node.type.absent === 'null' ? js`marker` : js`marker === ''`;
      const isAbsent = takesNull && takesUndefined ? isThisMarker : js`marker !== undefined`;
      return js`if (${isAbsent}) value = ${node.absent}; else { ${inner} }`;
    },
    readLeaf(type, convention, emit),
  );
}

function readLeaf({ leaf, figure }: CellType, convention: Convention, emit: Emitter): Code {
  if (figure === undefined || leaf.kind !== 'scalar')
    return js`value = ${emit.constant(textReader(leaf, emit.context), 'readText')}(cell);`;
  const read = js`value = ${emit.constant(figure.read)}(cell, ${emit.constant(convention, 'convention')});`;
  // Only a number can be parsed to a value that is outside its type's range.
  if (figure.family === 'date') return read;
  const refusal = js`new ${emit.constant(BadCell)}(${emit.constant(leaf.expectation, 'expectation')})`;
  return js`${read} if (!(${leaf.test(js`value`, emit)})) throw ${refusal};`;
}

/** Converts `value` from the base type to the mapped type. */
function buildMapped(node: MappedNode, emit: Emitter): Code {
  const name = typeName(node.type);
  const refusal = (error: Error): BadCell => badCell(`a value for ${name}`, error.message);
  return js`try {
      ${node.build(js`value`, js`built`, new Path(name), emit)}
      value = built;
    } catch (error) { throw ${emit.constant(refusal)}(error); }`;
}

const [SPACE, APOSTROPHE, ZERO, NINE, BACKSLASH, TILDE] = [..." '09\\~"].map((character) =>
  character.charCodeAt(0),
);

/** What stands for "no value" in a column that cannot hold such text. */
const NO_VALUE = /^(?:na|#?n\/a|null|none|nil|\\N|(?:\p{Sc}\s*)?[-–—]|[-–—]\s*\p{Sc})?$/iu;

function markerIn(cell: string): string | undefined {
  if (cell === '') return cell;
  const first = unitAt(cell, 0);
  return (first < ZERO || first > NINE) && NO_VALUE.test(cell.trim()) ? cell.trim() : undefined;
}

/** No space around it, and neither escaped nor a marker. It is inline, so that V8 learns each column's kind of string. */
const IS_PLAIN_TEXT = js`cell.length > 0 &&
  (unit = cell.charCodeAt(0)) > ${APOSTROPHE} && unit <= ${TILDE} && unit !== ${BACKSLASH} &&
  (unit = cell.charCodeAt(cell.length - 1)) > ${SPACE} && unit <= ${TILDE}`;

function textReader(node: Node, context: SerializerContext): (text: string) => unknown {
  const choices = choicesOf(node);
  if (choices !== undefined)
    return choiceReader(choices, node.type.kind === 'enum' ? node.type.otherwise : undefined);
  if (node.kind !== 'scalar') return jsonReader(node, context);
  const { text: form } = node;
  if (form === undefined) return detach;
  return (text) => {
    const value = form.parse(detach(text));
    if (value === undefined) throw badCell(form.expected);
    return value;
  };
}

/** Takes any letter case that fits one value only. */
function choiceReader(choices: readonly Choice[], otherwise: unknown): (text: string) => unknown {
  const spellings = [
    ...choices.map(({ alias, value }) => [alias, value] as const),
    ...choices.map(({ text, value }) => [text, value] as const),
  ];
  const exact = new Map(spellings);
  const loose = new Map<string, unknown>();
  for (const [text, value] of spellings) {
    const key = text.toLowerCase();
    loose.set(key, loose.has(key) && loose.get(key) !== value ? undefined : value);
  }
  const { expected } = oneOf(choices.map(({ value }) => value));
  return (text) => {
    let value = exact.get(text);
    if (value === undefined) value = loose.get(text.trim().toLowerCase());
    if (value === undefined && text.trim() !== '' && !loose.has(text.trim().toLowerCase())) value = otherwise;
    if (value === undefined) throw badCell(expected);
    return value;
  };
}

function jsonReader({ type }: Node, context: SerializerContext): (text: string) => unknown {
  const json = jsonText(type, context);
  return (text) => {
    const excess = checkJsonValueCount(text);
    if (excess !== undefined) throw new BadCell(excess);
    try {
      return json.parse(text);
    } catch (error) {
      throw badCell('JSON for the field', (error as Error).message);
    }
  };
}
