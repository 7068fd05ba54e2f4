// How each kind of node is written in a cell. Nullable and mapped types wrap one of these cell types.
import {
  type BasicName,
  lower,
  type MappedNode,
  type Node,
  type OptionNode,
  type TypeDescriptor,
} from '../../../serializers/model/index.js';
import { badCell } from './bad-cell.js';
import type { Convention } from './conventions.js';
import { readDate, readInstant, readLocalDate, readLocalDateTime, readLocalTime } from './dates.js';
import { readBigInt, readDecimal, readDouble, readFloat, readInteger } from './numbers.js';

/** Parses a number, a boolean or a date. People write these in many ways, but they need neither quotes nor escapes. */
export interface CellParser {
  readonly family: 'boolean' | 'integer' | 'fraction' | 'date';
  /** Gives the value, or throws a `BadCell`. */
  read(this: void, cell: string, convention: Convention): unknown;
}

const INTEGER: CellParser = { family: 'integer', read: readInteger };
const BIG_INTEGER: CellParser = { family: 'integer', read: readBigInt };

/** Any other scalar is text, by its text form or its stand-in. */
const CELL_PARSERS: Partial<Record<BasicName, CellParser>> = {
  BOOLEAN: { family: 'boolean', read: readBoolean },
  BYTE: INTEGER,
  SHORT: INTEGER,
  INT: INTEGER,
  LONG: INTEGER,
  INT64: BIG_INTEGER,
  BIG_INT: BIG_INTEGER,
  FLOAT: { family: 'fraction', read: readFloat },
  DOUBLE: { family: 'fraction', read: readDouble },
  BIG_DEC: { family: 'fraction', read: readDecimal },
  DATE: { family: 'date', read: readDate },
  INSTANT: { family: 'date', read: readInstant },
  LOCAL_DATE: { family: 'date', read: readLocalDate },
  LOCAL_DATE_TIME: { family: 'date', read: readLocalDateTime },
  LOCAL_TIME: { family: 'date', read: readLocalTime },
};

/** A cell's type, from the outside in. */
export interface CellType {
  readonly wrappers: readonly (OptionNode | MappedNode)[];
  readonly leaf: Node;
  readonly figure: CellParser | undefined;
  readonly takesNull: boolean;
  readonly takesUndefined: boolean;
}

export function cellTypeOf(type: TypeDescriptor): CellType {
  const wrappers: (OptionNode | MappedNode)[] = [];
  for (let leaf = lower(type); ;) {
    const figure = leaf.type.kind === 'basic' ? CELL_PARSERS[leaf.type.name] : undefined;
    const wrapper = leaf.kind !== 'scalar' ? leaf : figure || leaf.text ? undefined : leaf.simplified;
    if (wrapper?.kind !== 'option' && wrapper?.kind !== 'mapped') {
      const absent = wrappers.map((each) => each.kind === 'option' && each.type.absent);
      return {
        wrappers,
        leaf,
        figure,
        takesNull: absent.includes('null'),
        takesUndefined: absent.includes('undefined'),
      };
    }
    wrappers.push(wrapper);
    leaf = (wrapper.kind === 'option' ? wrapper.inner : wrapper.base).node;
  }
}

/** A value of an enum or a literal, with the text that is written for it and another that is read too. */
export interface Choice {
  readonly value: unknown;
  readonly text: string;
  readonly alias: string;
}

/**
 * Returns undefined unless the type is a fixed set of values with distinct texts. A union of only enums is stored as
 * JSON.
 */
export function choicesOf(node: Node): Choice[] | undefined {
  const members = membersOf(node);
  if (node.kind === 'sum' && !members.some(({ type }) => type.kind === 'literal')) return undefined;
  const choices: Choice[] = [];
  for (const { type } of members) {
    if (type.kind === 'literal') {
      choices.push({ value: type.value, text: String(type.value), alias: String(type.value ?? '') });
    } else if (type.kind === 'enum') {
      for (const { name, value } of type.members)
        choices.push(
          typeof value === 'string'
            ? { value, text: value, alias: name }
            : { value, text: name, alias: String(value) },
        );
    } else return undefined;
  }
  const valueOf = new Map(choices.map(({ text, value }) => [text, value]));
  return choices.every(({ text, value }) => valueOf.get(text) === value) ? choices : undefined;
}

function membersOf(node: Node): Node[] {
  return node.kind === 'sum' && node.type.kind === 'union'
    ? node.members.flatMap((member) => membersOf(member.node))
    : [node];
}

const BOOLEANS = new Map([
  ...['true', 't', 'yes', 'y', '1'].map((word) => [word, true] as const),
  ...['false', 'f', 'no', 'n', '0'].map((word) => [word, false] as const),
]);

function readBoolean(cell: string): boolean {
  const value = BOOLEANS.get(cell) ?? BOOLEANS.get(cell.trim().toLowerCase());
  if (value === undefined) throw badCell('true, false, yes, no, 1 or 0');
  return value;
}
