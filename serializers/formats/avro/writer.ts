// Generates the function that checks a value and writes it as Avro's binary encoding.
import {
  type Code,
  type Coder,
  deferred,
  type Expectation,
  js,
  madeBy,
  MAX_VARINT64_BYTES,
  NOTHING,
  Path,
  putZigzag64,
} from '../../core/index.js';
import {
  type Located,
  lower,
  openOrdinal,
  type ScalarNode,
  type SerializerContext,
  WriteEmitter,
} from '../../model/index.js';
import {
  type Binding,
  type CollectionSchema,
  type EnumSchema,
  isInlined,
  minSizeOf,
  type RecordSchema,
  type ScalarSchema,
  type Schema,
  excessValuesOf,
} from './schema.js';
import { framed, putInt, putLong, putString, writerOnFirstCall } from './wire.js';

const WELL_FORMED: Expectation = {
  expected: 'a string with no lone surrogate, which UTF-8 cannot carry',
  remedy: 'Repair it with toWellFormed(), or do not use Avro for it.',
};

const MOST_IN_ONE_BYTE = 64;

type Writer = Pick<Coder, 'write'>;

export function compileWriter({ schema, name, context }: Binding): Coder['write'] {
  return new WriterSource(context, new Map()).compile(schema, name, true);
}

/** The source of one function. */
class WriterSource {
  private readonly emit: WriteEmitter;

  constructor(
    private readonly context: SerializerContext,
    /** The records that have a function of their own. */
    private readonly writers: Map<RecordSchema, Writer>,
  ) {
    this.emit = new WriteEmitter(context);
    this.emit.masks = context.masks;
  }

  compile(schema: Schema, name: string, isRoot = false): Coder['write'] {
    const [value, path] = [js`value`, new Path(name)];
    const isBare = schema.kind === 'record' && !(isRoot && schema.opens);
    const write = isBare ? this.record(schema, value, path) : this.write(schema, value, path);
    return this.emit.finish(isRoot ? this.counted(schema, path, write) : write);
  }

  /** For the root, a branch or an item, as the reader counts them. */
  private counted(schema: Schema, path: Path, write: Code): Code {
    return js`${write} ${this.emit.countEmpty(excessValuesOf(schema), path)}`;
  }

  private write(schema: Schema, value: Code, path: Path, [mapping, ...others] = schema.opens ?? []): Code {
    const { emit } = this;
    if (mapping) {
      const { code, result } = mapping.open(value, path, emit);
      return js`${code} ${this.write(schema, result, path, others)}`;
    }
    switch (schema.kind) {
      case 'null':
        return emit.require(
          js`${value} === ${schema.absent === 'null' ? js`null` : js`undefined`}`,
          value,
          { expected: schema.absent, remedy: 'Correct it.' },
          path,
        );
      case 'opaque':
        return emit.delegate(madeBy(framed, this.context.coderFor(schema.type)), value, path);
      case 'enum':
        return this.enumeration(schema, value, path);
      case 'array':
      case 'map':
        return this.collection(schema, value, path);
      case 'record':
        return isInlined(schema) ? this.record(schema, value, path) : this.call(schema, value, path);
      case 'union':
        return schema.choose(value, path, emit, (index, content = value) => {
          const branch = schema.branches[index];
          return js`${this.index(index, schema.branches.length)} ${this.counted(branch, path, this.write(branch, content, path))}`;
        });
      default:
        return this.scalar(schema, value, path);
    }
  }

  private record(schema: RecordSchema, value: Code, path: Path): Code {
    return schema.open(value, path, this.emit, (values) => {
      const writes = schema.fields.map((field, index) => {
        const item = this.emit.name(field.name);
        return js`const ${item} = ${values[index]}; ${this.write(field.schema, item, path.step(field.step))}`;
      });
      return js`${writes}`;
    });
  }

  private call(schema: RecordSchema, value: Code, path: Path): Code {
    const build = (): Coder['write'] =>
      new WriterSource(this.context, this.writers).compile(schema, schema.name);
    const writer = this.writers.get(schema) ?? madeBy(writerOnFirstCall, deferred(build));
    this.writers.set(schema, writer);
    return this.emit.delegate(writer, value, path);
  }

  private enumeration({ type }: EnumSchema, value: Code, path: Path): Code {
    const ordinal = this.emit.name('ordinal');
    return js`${openOrdinal(lower(type) as ScalarNode, value, ordinal, path, this.emit)}
      ${this.index(ordinal, type.members.length)}`;
  }

  /** One block of all the items, then the empty block that ends them. */
  private collection({ node, items }: CollectionSchema, value: Code, path: Path): Code {
    const { emit } = this;
    const { code, count, forEach } = node.items(value, path, emit);
    const isFixedWidth = items.kind === 'float' || items.kind === 'double';
    const writeItem = (item: Located | { key: Located; item: Located }): Code => {
      if ('value' in item) return this.write(items, item.value, item.path);
      const { fields } = items as RecordSchema;
      return js`${[item.key, item.item].map((part, index) => this.write(fields[index].schema, part.value, part.path))}`;
    };
    return js`${node.check(value, path, emit)} ${code}
      if (${count} !== 0) {
        ${this.int(count)}
        ${isFixedWidth ? emit.reserve(js`${count} * ${minSizeOf(items)}`) : NOTHING}
        ${forEach((item) => (isFixedWidth ? writeItem(item) : this.iteration(items, writeItem(item), path)))}
      }
      ${emit.put('Uint8', 0)}`;
  }

  private iteration(items: Schema, writeItem: Code, path: Path): Code {
    const turn = this.counted(items, path, writeItem);
    return js`${minSizeOf(items) === 0 ? this.emit.countIfEmpty(turn, path) : turn} ${this.emit.reserve()}`;
  }

  private scalar(schema: ScalarSchema, value: Code, path: Path): Code {
    const { emit } = this;
    const { conversion } = schema;
    const node = lower(schema.type) as ScalarNode;
    const checked = emit.require(node.test(value, emit), value, schema.expectation ?? node.expectation, path);
    if (!conversion) return js`${checked} ${this.primitive(schema, value, path)}`;
    const raw = emit.name('raw');
    return js`${checked}
      const ${raw} = ${emit.constant(conversion.toRaw)}(${value});
      ${emit.require(js`${raw} !== undefined`, value, conversion.expectation, path)}
      ${this.primitive(schema, raw, path)}`;
  }

  private primitive({ kind, isBigint, fixed }: ScalarSchema, raw: Code, path: Path): Code {
    const { emit } = this;
    switch (kind) {
      case 'boolean':
        return emit.put('Uint8', js`+(${raw} === true)`);
      case 'int':
        return this.int(raw);
      case 'long':
        return this.integer(isBigint ? putZigzag64 : putLong, raw);
      case 'float':
        return emit.put('Float32', raw, true);
      case 'double':
        return emit.put('Float64', raw, true);
      case 'string':
        return js`${emit.putWith(putString, raw)}
          ${emit.require(js`position >= 0`, raw, WELL_FORMED, path)}`;
      case 'bytes':
        return js`${fixed ? NOTHING : this.integer(putLong, js`${raw}.length`)}
          ${emit.reserve(js`${raw}.length`)}
          output.bytes.set(${raw}, position);
          position += ${raw}.length;`;
    }
  }

  private int(value: Code): Code {
    return this.integer(putInt, value);
  }

  /** Writes an enum's ordinal or a branch's index. `count` is the number of choices. */
  private index(index: Code | number, count: number): Code {
    return count <= MOST_IN_ONE_BYTE ? this.emit.put('Uint8', js`${index} << 1`) : this.int(js`${index}`);
  }

  private integer(put: typeof putLong | typeof putZigzag64, value: Code): Code {
    this.emit.allow(MAX_VARINT64_BYTES);
    return js`position = ${this.emit.constant(put)}(view, position, ${value});`;
  }
}
