// The form in which a message or a batch carries its snapshot. It says exactly what the canonical JSON says, so both
// have one fingerprint. docs/formats.md specifies it.
import { badBytes, MAX_DEPTH } from '../core/index.js';
import { SymbolReader, SymbolWriter } from './five-bit-code.js';
import type { FormerName, NodeIndex, Snapshot } from './snapshot.js';
import { withSortedKeys } from './version.js';

type JsonObject = Readonly<Record<string, unknown>>;

/** The placeholders, or gaps, in a template. `MEMBER` is a member of an enum whose value equals its name. */
const TEXT = Symbol('text');
const NODE = Symbol('node');
const MEMBER = Symbol('member');
const JSON_VALUE = Symbol('JSON value');

/** In a template, a scalar matches only itself, and an array of one template matches a list of any length. */
type Template = symbol | string | boolean | readonly Template[] | { readonly [key: string]: Template };

const basic = (names: string): Template[] => names.split(' ').map((name) => ({ kind: 'basic', name }));
const FIELDS: Template = [{ name: TEXT, type: NODE }];
const POJO = { kind: 'pojo', carrier: 'flink', name: TEXT, isPlain: true, fields: FIELDS, subclasses: [] };
const SUBCLASSES: Template = [{ name: TEXT, wireName: TEXT, isTagged: JSON_VALUE, type: NODE }];

/** The codes that come before those of the templates. */
const REFERENCE = 0;
const OTHER_KEY = 1;
const FIRST_TEMPLATE = 2;

/**
 * A node is the code of a template that it fits, and then what fills the gaps. The first 22 have codes of
 * one symbol. Stored bytes refer to the templates by position, so the list never changes.
 */
const TEMPLATES = [
  ...basic('STRING INT LONG DOUBLE BOOLEAN DATE INT64 UUID FLOAT BIG_INT BIG_DEC BYTES INSTANT'),
  POJO,
  { ...POJO, isPlain: false },
  { kind: 'nullable', absent: 'undefined', inner: NODE },
  { kind: 'nullable', absent: 'null', inner: NODE },
  { kind: 'list', layout: 'LIST', element: NODE },
  { kind: 'map', layout: 'RECORD', key: NODE, value: NODE },
  { kind: 'enum', members: [MEMBER] },
  { kind: 'literal', value: TEXT },
  { kind: 'union', members: [NODE] },
  ...basic('BYTE SHORT CHAR_CODE CHAR BUFFER LOCAL_DATE LOCAL_TIME LOCAL_DATE_TIME'),
  { kind: 'generic' },
  { ...POJO, carrier: TEXT, isPlain: JSON_VALUE, subclasses: SUBCLASSES },
  { ...POJO, rest: NODE },
  { kind: 'pojo', carrier: TEXT, name: TEXT, isPlain: true, fields: FIELDS, rest: NODE, subclasses: [] },
  { kind: 'enum', members: [{ name: TEXT, value: JSON_VALUE }] },
  { kind: 'literal', value: JSON_VALUE },
  { kind: 'mapped', name: TEXT, base: NODE },
  { kind: 'typedArray', element: TEXT },
  { kind: 'list', layout: TEXT, element: NODE },
  { kind: 'set', layout: 'SET', element: NODE },
  { kind: 'set', layout: TEXT, element: NODE },
  { kind: 'map', layout: 'MAP', key: NODE, value: NODE },
  { kind: 'map', layout: TEXT, key: NODE, value: NODE },
  { kind: 'tuple', elements: [NODE] },
  { kind: 'tuple', elements: [NODE], rest: NODE },
  { kind: 'row', elements: [NODE] },
  { kind: 'either', left: NODE, right: NODE },
  { kind: 'custom', name: TEXT, version: JSON_VALUE },
  { kind: TEXT, definition: JSON_VALUE },
  {},
] as readonly Readonly<Record<string, Template>>[];

/** What a snapshot has besides its nodes, unless it says otherwise. */
const USUAL_KEYS: JsonObject = { layouts: 'native', classes: [] };

const JSON_KINDS = ['null', 'false', 'true', 'number', 'string', 'array', 'object'] as const;

/** The snapshot must be in its canonical form, where no two nodes are equal. */
export function writeCompactSnapshot(snapshot: Snapshot): Uint8Array {
  const { former = [], ...described } = snapshot;
  const { nodes, ...keys } = JSON.parse(JSON.stringify(described)) as { nodes: JsonObject[] } & JsonObject;
  const writer = new CompactWriter(nodes);
  writer.writeNode(0);
  const unusual = Object.entries(keys).filter(
    ([key, value]) => JSON.stringify(value) !== JSON.stringify(USUAL_KEYS[key]),
  );
  // This part is longer than the padding of the last byte, so a reader can tell whether it is there.
  if (former.length > 0 || unusual.length > 0 || writer.nodesWritten < nodes.length) {
    writer.writeFormerNames(former);
    writer.writeJson(Object.fromEntries(unusual));
    writer.writeNumber(nodes.length);
    while (writer.nodesWritten < nodes.length) writer.writeNode(writer.nodesWritten);
  }
  return writer.toBytes();
}

/**
 * `onText` is called with the length of each text, so that the caller can limit the total. A repeated word takes few
 * bits, so a few bytes can expand to much text.
 */
export function readCompactSnapshot(bytes: Uint8Array, onText: (length: number) => void): Snapshot {
  const reader = new CompactReader(bytes, onText);
  reader.readNode(0);
  let unusual: unknown = {};
  let former: FormerName[] = [];
  if (!reader.isAtEnd) {
    former = reader.readFormerNames();
    unusual = reader.readJson(0);
    for (const count = reader.readNumber(); reader.nodes.length < count;) reader.readNode(0);
  }
  if (!reader.isAtEnd) throw badBytes('the snapshot to end', 'more bytes', 'snapshot');
  const known = { nodes: reader.nodes, former: former.length > 0 ? former : undefined };
  return withSortedKeys({ ...USUAL_KEYS, ...(unusual as JsonObject), ...known }) as Snapshot;
}

function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A node may have keys that its template lacks, but nothing inside a node may. */
function hasKeysOf(template: object, value: JsonObject): boolean {
  return Object.entries(template).every(([key, part]) => fits(part as Template, value[key]));
}

/**
 * Finds the first template that covers the most of the node's keys. The last template has no keys, so it fits any node.
 */
function templateFor(node: JsonObject): (typeof TEMPLATES)[number] {
  const fitting = TEMPLATES.filter((template) => hasKeysOf(template, node));
  return fitting.toSorted((one, other) => Object.keys(other).length - Object.keys(one).length)[0];
}

function fits(template: Template, value: unknown): boolean {
  if (template === JSON_VALUE) return value !== undefined;
  if (template === TEXT) return typeof value === 'string';
  if (template === NODE) return Number.isInteger(value);
  if (template === MEMBER)
    return isObject(value) && value.name === value.value && fits({ name: TEXT, value: TEXT }, value);
  if (Array.isArray(template))
    return Array.isArray(value) && value.every((item) => fits(template[0] as Template, item));
  if (typeof template !== 'object') return template === value;
  return (
    isObject(value) &&
    Object.keys(value).length === Object.keys(template).length &&
    hasKeysOf(template, value)
  );
}

/** A template without gaps describes one node, so a second use of its code refers to that node. */
function hasNoGaps(template: object): boolean {
  return Object.values(template).every((part) => typeof part === 'string');
}

class CompactWriter extends SymbolWriter {
  /** Nodes are numbered in the order in which they are written. */
  nodesWritten = 0;
  private readonly codesWithoutGaps = new Map<NodeIndex, number>();

  constructor(private readonly nodes: readonly JsonObject[]) {
    super();
  }

  writeNode(index: NodeIndex): void {
    if (index !== this.nodesWritten) {
      const code = this.codesWithoutGaps.get(index);
      this.writeNumber(code ?? REFERENCE);
      if (code === undefined) this.writeNumber(index);
      return;
    }
    const node = this.nodes[this.nodesWritten++];
    const template = templateFor(node);
    const position = TEMPLATES.indexOf(template);
    const otherKeys = Object.keys(node).filter((key) => !Object.hasOwn(template, key));
    for (const key of otherKeys) {
      this.writeNumber(OTHER_KEY);
      this.writeText(key);
      this.writeJson(node[key]);
    }
    if (otherKeys.length === 0 && hasNoGaps(template))
      this.codesWithoutGaps.set(index, FIRST_TEMPLATE + position);
    this.writeNumber(FIRST_TEMPLATE + position);
    this.writeGaps(template, node);
  }

  writeFormerNames(names: readonly FormerName[]): void {
    this.writeNumber(names.length);
    for (const [node, former, field] of names) {
      this.writeNumber(node);
      this.writeText(former);
      // No field has the value false, so that stands for a former name of the type itself.
      this.writeJson(field === undefined ? false : field);
    }
  }

  writeJson(value: unknown): void {
    const isConstant = value === null || typeof value === 'boolean';
    const kind = isConstant ? String(value) : Array.isArray(value) ? 'array' : typeof value;
    this.writeNumber(JSON_KINDS.findIndex((each) => each === kind));
    if (typeof value === 'number' || typeof value === 'string') this.writeText(String(value));
    else if (Array.isArray(value)) this.writeGaps([JSON_VALUE], value);
    else if (isObject(value)) this.writeGaps([{ 0: TEXT, 1: JSON_VALUE }], Object.entries(value));
  }

  private writeGaps(template: Template, value: unknown): void {
    if (template === JSON_VALUE) this.writeJson(value);
    else if (template === TEXT) this.writeText(value as string);
    else if (template === NODE) this.writeNode(value as NodeIndex);
    else if (template === MEMBER) this.writeText((value as { name: string }).name);
    else if (Array.isArray(template)) {
      if (template.length > 0) this.writeNumber((value as unknown[]).length);
      for (const item of value as unknown[]) this.writeGaps(template[0] as Template, item);
    } else if (typeof template === 'object') {
      for (const [key, part] of Object.entries(template)) this.writeGaps(part, (value as JsonObject)[key]);
    }
  }
}

class CompactReader extends SymbolReader {
  readonly nodes: JsonObject[] = [];
  private readonly nodesWithoutGaps = new Map<Template, NodeIndex>();

  constructor(
    bytes: Uint8Array,
    private readonly onText: (length: number) => void,
  ) {
    super(bytes);
  }

  override readText(): string {
    const text = super.readText();
    this.onText(text.length);
    return text;
  }

  readNode(depth: number): NodeIndex {
    let code = this.readNumber();
    if (code === REFERENCE) return this.readNumber();
    const otherKeys: [string, unknown][] = [];
    for (; code === OTHER_KEY; code = this.readNumber())
      otherKeys.push([this.readText(), this.readJson(depth)]);
    const template = TEMPLATES[code - FIRST_TEMPLATE];
    if (template === undefined) throw badBytes('the code of a type', `the number ${code}`, 'snapshot');
    const index = this.nodes.length;
    if (otherKeys.length === 0 && hasNoGaps(template)) {
      if (this.nodesWithoutGaps.has(template)) return this.nodesWithoutGaps.get(template)!;
      this.nodesWithoutGaps.set(template, index);
    }
    this.nodes.push(template);
    this.nodes[index] = { ...Object.fromEntries(otherKeys), ...(this.readGaps(template, depth) as object) };
    return index;
  }

  readFormerNames(): FormerName[] {
    const names: FormerName[] = [];
    for (const count = this.readNumber(); names.length < count;) {
      const [node, former, field] = [this.readNumber(), this.readText(), this.readJson(0)];
      names.push(field === null || typeof field === 'string' ? [node, former, field] : [node, former]);
    }
    return names;
  }

  readJson(depth: number): unknown {
    const kind = JSON_KINDS.at(this.readNumber());
    if (kind === undefined) throw badBytes('the code of a JSON value', 'another number', 'snapshot');
    if (kind === 'string') return this.readText();
    if (kind === 'number') return Number(this.readText());
    if (kind === 'array') return this.readGaps([JSON_VALUE], depth);
    if (kind !== 'object') return JSON.parse(kind);
    return Object.fromEntries(this.readGaps([{ 0: TEXT, 1: JSON_VALUE }], depth) as [string, unknown][]);
  }

  private readGaps(template: Template, depth: number): unknown {
    if (depth > MAX_DEPTH) throw badBytes(`at most ${MAX_DEPTH} levels of nesting`, 'more', 'snapshot');
    if (template === JSON_VALUE) return this.readJson(depth + 1);
    if (template === TEXT) return this.readText();
    if (template === NODE) return this.readNode(depth + 1);
    if (template === MEMBER) {
      const name = this.readText();
      return { name, value: name };
    }
    if (Array.isArray(template)) {
      // The array is not allocated from the count, which may be false. Each item consumes bits, so the input bounds the
      // loop.
      const items: unknown[] = [];
      const count = template.length > 0 ? this.readNumber() : 0;
      while (items.length < count) items.push(this.readGaps(template[0] as Template, depth));
      return items;
    }
    if (typeof template !== 'object') return template;
    return Object.fromEntries(
      Object.entries(template).map(([key, part]) => [key, this.readGaps(part, depth)]),
    );
  }
}
