// Generates the function that reads what one schema wrote as values of another, which is most often the same one.
import {
  type Code,
  type Coder,
  compiledAs,
  deferred,
  describeValue,
  HEAP_BYTES,
  Incompatibility,
  js,
  madeBy,
  NOTHING,
  Path,
  textToBytes,
} from '../../core/index.js';
import {
  ADDED_FIELD_REMEDY,
  fillerFor,
  planMigration,
  readSnapshot,
  unreadable,
} from '../../evolution/index.js';
import {
  type BasicType,
  isOptional,
  itemHeapBytes,
  literalOf,
  type LiteralType,
  lower,
  ownHeapBytes,
  ReadEmitter,
  type ResolvedType,
  type TypedArrayType,
  withoutBuilding,
} from '../../model/index.js';
import { readBlockCount, readInt, readScalar, readWidened, skipScalar } from './primitive-reads.js';
import { Place, type Reader, Resolution } from './reader-state.js';
import {
  alternativesOf,
  ambiguity,
  canRead,
  candidatesFor,
  isUnnamed,
  membersOf,
  refuseLostFields,
  scalarReading,
  sourcesOf,
  isCompatible,
} from './resolution.js';
import {
  type Binding,
  type CollectionSchema,
  contentOf,
  type EnumSchema,
  excessValuesOf,
  type FieldSchema,
  isInlined,
  minSizeOf,
  type RecordSchema,
  type ScalarSchema,
  type Schema,
  type UnionSchema,
} from './schema.js';
import { framedReader, readerOnFirstCall } from './wire.js';

/** The variable that a function returns. A record that is read into it needs no other function. */
const RESULT = js`value`;

type Read = (source: ReaderSource, target: Code, place: Place) => Code;

/** Throws an Incompatibility unless `today` can read every value of `stored`. */
export function compileReader(
  stored: Schema,
  today: Binding,
  resolution = new Resolution(stored, today),
): Coder['read'] {
  const source = new ReaderSource(resolution);
  return source.compile(
    (target, place) => source.counted(stored, place, source.read(stored, today.schema, target, place)),
    today.name,
  );
}

/** The source of one function. The code of each method declares the variable `target`. */
class ReaderSource {
  private readonly emit: ReadEmitter;

  constructor(private readonly resolution: Resolution) {
    this.emit = new ReadEmitter(resolution.context);
  }

  compile(body: (target: Code, place: Place) => Code, name: string, isDropped = false): Coder['read'] {
    const path = new Path(name);
    return this.emit.finish(body(RESULT, new Place(path, name, isDropped)), path);
  }

  /** For the root, a branch or an item: a record counts its own fields. */
  counted(stored: Schema, place: Place, read: Code): Code {
    return js`${this.emit.countEmpty(excessValuesOf(stored), place.path)} ${read}`;
  }

  /** `siblings` are the alternatives of the stored union, if there is one. */
  read(stored: Schema, wanted: Schema, target: Code, place: Place, siblings?: readonly Schema[]): Code {
    if (stored === wanted) return this.readAndBuild(stored, wanted, target, place);
    const { isDerived, strict, types } = this.resolution;
    siblings ??= alternativesOf(stored, 'stored', isDerived);
    if (stored.kind === 'union')
      return this.union(stored, target, place, (branch, item) =>
        this.read(branch, wanted, item, place, siblings),
      );
    const content = isDerived ? contentOf(stored) : undefined;
    if (content) {
      return this.inlineOrCall(stored as RecordSchema, wanted, target, place, (source, into, at) =>
        source.read(content, wanted, into, at, siblings),
      );
    }
    const alternatives = alternativesOf(wanted, 'today', isDerived);
    // If today's schema has no alternative of this kind, a value that has a snapshot is migrated by that snapshot.
    const type = stored.snapshot && types?.get(wanted);
    if (
      type &&
      !alternatives.some((each) =>
        stored.kind === 'record'
          ? canRead(stored, each, isDerived) && 'literal' in each
          : each.kind === 'opaque',
      )
    )
      return this.opaque(stored, type, target, place);
    const candidates = candidatesFor(stored, siblings, alternatives, isDerived, place.text);
    const readsAll = (candidate: Schema): boolean =>
      isCompatible(() => new ReaderSource(strict).readAs(stored, candidate, this.emit.name('trial'), place));
    const holders = candidates.length > 1 ? candidates.filter(readsAll) : candidates;
    const mustBeSure = this.resolution.isDescribed || (isDerived && isUnnamed(stored));
    if (candidates.length > 1 && holders.length !== 1 && mustBeSure) throw ambiguity(stored, place.text);
    const today = holders.at(0) ?? candidates[0];
    this.resolution.isAsIs &&= alternatives.indexOf(today) === siblings.indexOf(stored);
    return this.readAndBuild(stored, today, target, place);
  }

  private readAndBuild(
    stored: Schema,
    today: Schema,
    target: Code,
    place: Place,
    builds = today.builds ?? [],
  ): Code {
    if (builds.length === 0 || place.isDropped) return this.readAs(stored, today, target, place);
    const base = this.emit.name('base');
    return js`${this.readAndBuild(stored, today, base, place, builds.slice(0, -1))}
      ${builds.at(-1)!(base, target, place.path, this.emit)}`;
  }

  private readAs(stored: Schema, today: Schema, target: Code, place: Place): Code {
    switch (today.kind) {
      case 'null':
        return js`const ${target} = ${today.absent === 'null' ? js`null` : js`undefined`};`;
      case 'union':
        return this.union(today, target, place, (branch, item) => this.read(branch, branch, item, place));
      case 'opaque':
        return this.opaque(stored, today.type, target, place);
      case 'enum':
        return this.enumeration(stored as EnumSchema, today, target, place);
      case 'array':
      case 'map':
        if (stored.kind === 'bytes')
          return readWidened(stored, today.node.type as TypedArrayType, target, place.path, this.emit);
        return this.collection(stored as CollectionSchema, today, target, place);
      case 'record':
        if (stored.kind !== 'record') return this.readLiteralValue(stored, today.literal!, target, place);
        return this.inlineOrCall(stored, today, target, place, (source, into, at) =>
          source.record(stored, today, into, at),
        );
      default:
        return this.scalar(stored as ScalarSchema, today as ScalarSchema, target, place);
    }
  }

  private scalar(stored: ScalarSchema, today: ScalarSchema, target: Code, { path, isDropped }: Place): Code {
    if (isDropped) return skipScalar(stored, target, path, this.emit);
    const counted = this.emit.countHeap(ownHeapBytes(lower(today.type)));
    if (scalarReading(stored, today, this.resolution.isDerived) !== 'widened')
      return js`${counted} ${readScalar(stored, today, target, path, this.emit)}`;
    this.resolution.isAsIs &&=
      stored.kind === today.kind && stored.logical?.logicalType === today.logical?.logicalType;
    return js`${counted} ${readWidened(stored, today.type as BasicType, target, path, this.emit)}`;
  }

  private readLiteralValue(stored: Schema, { value }: LiteralType, target: Code, place: Place): Code {
    const found = this.emit.name('found');
    return js`${this.read(stored, stored, found, place)}
      ${this.emit.expect(js`String(${found}) === ${String(value)}`, describeValue(value), js`${this.emit.constant(describeValue)}(${found})`, place.path)}
      const ${target} = ${literalOf(value, this.emit)};`;
  }

  private union(
    { branches }: UnionSchema,
    target: Code,
    place: Place,
    readBranch: (branch: Schema, item: Code) => Code,
  ): Code {
    const [index, item] = ['branch', 'item'].map((hint) => this.emit.name(hint));
    const failures: Incompatibility[] = [];
    const cases = branches.map((branch, at) => {
      try {
        const read = readBranch(branch, item);
        return js`case ${at}: { ${this.counted(branch, place, read)} ${target} = ${item}; break; }`;
      } catch (error) {
        if (!(error instanceof Incompatibility) || !this.resolution.isTolerant) throw error;
        failures.push(error);
        return js`case ${at}: throw ${this.emit.constant(unreadable)}(${error.reason}, ${place.path.arguments});`;
      }
    });
    if (failures.length > 0 && failures.length === branches.length) throw failures.at(-1);
    return js`${readInt(index, place.path, this.emit, 'the index of a branch')}
      let ${target};
      switch (${index}) {
        ${cases}
        default: ${this.emit.reject(`a branch below ${branches.length}`, index, place.path)}
      }`;
  }

  private opaque(stored: Schema, type: ResolvedType, target: Code, place: Place): Code {
    const { context } = this.emit;
    const coder = context.coderFor(type);
    const { snapshot } = stored;
    const migrate =
      snapshot &&
      within(place, () => planMigration(readSnapshot(textToBytes(snapshot, 'base64')), type, context));
    this.resolution.isAsIs &&= !migrate;
    const reader: Reader = migrate ? { read: migrate } : coder;
    return this.emit.delegate(
      stored.kind === 'record' ? reader : madeBy(framedReader, reader),
      target,
      place.path,
    );
  }

  private enumeration(stored: EnumSchema, today: EnumSchema, target: Code, { path, text }: Place): Code {
    const { emit } = this;
    const members = membersOf(stored, today);
    const reasonFor = (ordinal: number): string =>
      `stored data may hold the symbol ${stored.symbols[ordinal]}, which is gone. Keep it, or give the enum ${this.resolution.isDerived ? 'an otherwise' : 'a default'}.`;
    const gone = members.indexOf(undefined);
    if (gone >= 0 && !this.resolution.isTolerant) throw new Incompatibility(text, reasonFor(gone));
    const ordinal = emit.name('ordinal');
    const reasons = members.map((member, at) => (member === undefined ? reasonFor(at) : undefined));
    const refuseGone = js`if (${target} === undefined)
      throw ${emit.constant(unreadable)}(${emit.constant(reasons, 'reasons')}[${ordinal}], ${path.arguments});`;
    return js`${readInt(ordinal, path, emit, 'an ordinal')}
      ${emit.member(target, members, ordinal, path)}
      ${gone >= 0 ? refuseGone : NOTHING}`;
  }

  /** `first` counts the items of the first block, and `stop` those up to the end of the current one. */
  private collection(
    stored: CollectionSchema,
    { node: todaysNode, items }: CollectionSchema,
    target: Code,
    place: Place,
  ): Code {
    const { emit } = this;
    const { path, isDropped } = place;
    const node = isDropped ? withoutBuilding(todaysNode) : todaysNode;
    const [first, next, index, stop, item] = ['count', 'count', 'index', 'stop', 'item'].map((hint) =>
      emit.name(hint),
    );
    const itemPlace = node.distinctCount ? place.step('[]') : place.step('[]', path.index(index));
    const readItem =
      node.kind === 'map' && stored.items.kind === 'record'
        ? this.record(stored.items, items as RecordSchema, item, itemPlace)
        : this.read(stored.items, items, item, itemPlace);
    const add =
      node.kind === 'map'
        ? node.add(target, js`${item}[0]`, js`${item}[1]`, emit)
        : node.add(target, index, item);
    const create = (count: Code): Code => (node.kind === 'map' ? node.empty : node.create(count, emit));
    const itemSize = minSizeOf(stored.items);
    const isRigid = node.type.kind === 'typedArray' && !isDropped;
    const reserve = isDropped || isRigid ? NOTHING : emit.reserveHeap(itemHeapBytes(node), path);
    const turn = this.counted(stored.items, place, js`${reserve} ${readItem} ${add}`);
    const enlarge = js`if (${stop} > ${target}.length) {
      const larger = ${create(js`2 * ${stop}`)};
      larger.set(${target});
      ${target} = larger;
    }`;
    const isDistinct = node.distinctCount && !isDropped && js`${node.distinctCount(target)} === ${index}`;
    return js`${readBlockCount(first, itemSize, path, emit)}
      ${isDropped ? NOTHING : emit.countHeap(ownHeapBytes(node))}
      let ${target} = ${create(first)}, ${index} = 0;
      for (let ${stop} = ${first}; ${index} < ${stop}; ) {
        for (; ${index} < ${stop}; ${index}++) {
          ${itemSize === 0 ? emit.countIfEmpty(turn, path) : turn}
        }
        ${readBlockCount(next, itemSize, path, emit)}
        ${stop} += ${next};
        ${isRigid ? enlarge : NOTHING}
      }
      ${isRigid ? js`if (${index} < ${target}.length) ${target} = ${target}.slice(0, ${index});` : NOTHING}
      ${isDistinct ? emit.expect(isDistinct, 'keys that JavaScript tells apart', js`'a repeated key'`, path) : NOTHING}`;
  }

  private record(stored: RecordSchema, today: RecordSchema, target: Code, place: Place): Code {
    const sources = sourcesOf(stored, today, this.resolution.isDerived);
    if (stored !== today && this.resolution.isDerived)
      refuseLostFields(stored, today, sources, this.resolution.isDescribed, place.text);
    const variables = today.fields.map((field) => this.emit.name(field.name));
    const reads = stored.fields.map((source) => {
      const index = sources.indexOf(source);
      if (index < 0)
        return this.read(
          source.schema,
          source.schema,
          this.emit.name('dropped'),
          place.step(source.step).dropped(),
        );
      const { step, declared } = today.fields[index];
      const inField = place.step(step);
      return this.read(
        source.schema,
        this.targetSchemaFor(today.fields[index], source, place),
        variables[index],
        declared?.isDropped ? inField.dropped() : inField,
      );
    });
    if (place.isDropped) return js`${reads} const ${target} = undefined;`;
    const fills = today.fields.map((field, index) =>
      sources[index] ? NOTHING : js`const ${variables[index]} = ${this.filler(field, place)};`,
    );
    const counted = this.emit.countHeap(HEAP_BYTES.object + 2 * HEAP_BYTES.slot * variables.length);
    return js`${reads} ${fills} ${counted} ${today.build(variables, target, this.emit)}`;
  }

  /** If a stored field was optional and today's field has a default, the default acts as one more branch. */
  private targetSchemaFor(field: FieldSchema, source: FieldSchema, place: Place): Schema {
    const { schema, declared } = field;
    const wasOptional =
      source.schema.kind === 'union' &&
      source.schema.branches.some(({ described }) => described === 'undefined');
    if (source === field || !wasOptional || !declared?.default || isOptional(declared)) return schema;
    const builds = [
      (_absent: Code, target: Code): Code => js`const ${target} = ${this.filler(field, place)};`,
    ];
    const missing: Schema = { kind: 'null', absent: 'undefined', described: 'undefined', builds };
    return { ...(source.schema as UnionSchema), branches: [missing, schema] };
  }

  private filler({ declared, step, isRest, schema }: FieldSchema, place: Place): Code {
    if (isRest) return schema.kind === 'map' ? js`{}` : js`[]`;
    const { context, isDerived } = this.resolution;
    // In a schema that the user gave, a union with null does not imply a default.
    const fill = declared && (isDerived || declared.default) && fillerFor(declared, context);
    if (fill) return fill(this.emit);
    const remedy = isDerived
      ? ADDED_FIELD_REMEDY
      : 'Give the field a default that its type holds, or list its old name as an alias.';
    throw new Incompatibility(place.text + step, `stored data has no such field. ${remedy}`);
  }

  private inlineOrCall(stored: RecordSchema, today: Schema, target: Code, place: Place, read: Read): Code {
    return target === RESULT || isInlined(stored)
      ? read(this, target, place)
      : this.emit.delegate(this.readerOf(stored, today, place, read), target, place.path);
  }

  /**
   * The reader is compiled at once, because compiling is what finds a mismatch. A recursive record refers to its own
   * reader before that is complete.
   */
  private readerOf(stored: RecordSchema, today: Schema, place: Place, read: Read): Reader {
    const readers = place.isDropped ? this.resolution.skippers : this.resolution.readers;
    const ofStored = readers.get(stored) ?? new Map<Schema, Reader>();
    const known = ofStored.get(today);
    if (known) return known;
    let failure: unknown;
    const reader: Reader = {
      read: () => {
        throw failure;
      },
    };
    compiledAs(reader, () =>
      madeBy(
        readerOnFirstCall,
        deferred(() => reader.read),
      ),
    );
    readers.set(stored, ofStored.set(today, reader));
    const source = new ReaderSource(this.resolution);
    try {
      reader.read = source.compile((target, root) => read(source, target, root), place.text, place.isDropped);
    } catch (error) {
      throw (failure = error);
    }
    return reader;
  }
}

function within<Result>(place: Place, compare: () => Result): Result {
  try {
    return compare();
  } catch (error) {
    throw error instanceof Incompatibility
      ? new Incompatibility(`${place.text}<${error.path}>`, error.reason)
      : error;
  }
}
