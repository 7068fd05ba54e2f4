import {
  type Coder,
  type Compatibility,
  customNode,
  type DataInput,
  type DataOutput,
  DeserializationError,
  resolveVerdict,
  REBUILD,
  type RebuildRecipe,
  TypeSerializer,
} from '../../../serializers/core/index.js';
import { nodeName, readSnapshot, writeSnapshot } from '../../../serializers/evolution/index.js';
import {
  type Binding,
  bindSchema,
  compileReader,
  compileTolerantReader,
  compileWriter,
  deriveBinding,
  describedSchemaText,
  fingerprintOf,
  readsAsIs,
  storedAvroType,
} from '../../../serializers/formats/avro/index.js';
import {
  type AvroSchema,
  hasMigrationWithin,
  resolve,
  type ResolvedType,
} from '../../../serializers/model/index.js';
import type { ExecutionConfig } from '../../config/index.js';
import type { TypeInformation } from '../type-information.js';
import { avroBindingOf, ownSchemaOf } from './avro-schema.js';

/** The options of {@link AvroMessages}. */
export interface AvroMessageOptions {
  /** Other types that messages may have been written with. Each is resolved against today's. */
  readonly writtenWith?: readonly TypeInformation[];
  /** Says which subclasses and serializers are registered. */
  readonly config?: ExecutionConfig;
}

const MARKER = 0xc301;
const PREFIX_BYTES = 10;

/**
 * Avro's single-object encoding: each value after a marker and the fingerprint of its schema.
 *
 * @example
 * ```ts
 * const before = Types.POJO('Reading', { temp: Types.INT });
 * const messages = new AvroMessages(Types.POJO('Reading', { temp: Types.DOUBLE }), { writtenWith: [before] });
 * messages.decode(new AvroMessages(before).encode({ temp: 3 })); // { temp: 3 }
 * ```
 * @see docs/avro.md#messages
 */
export class AvroMessages<T> extends TypeSerializer<T> {
  /** The fingerprint that is written into each message. */
  readonly fingerprint: bigint;
  private readonly write: Coder['write'];
  private readonly read: Coder['read'];
  /** The type that is used to read a message, by the message's fingerprint. */
  private readonly known = new Map<bigint, Binding>();
  private readonly today: Binding;
  private readonly otherReaders = new Map<bigint, Coder['read']>();

  /** @throws {@link DeserializationError} if the type cannot read one of `writtenWith`, or two of the types have one
   * fingerprint and different meanings. */
  constructor(
    private readonly type: TypeInformation<T>,
    private readonly options: AvroMessageOptions = {},
  ) {
    super();
    const today = (this.today = avroBindingOf(type, options.config));
    this.fingerprint = fingerprintOf(today);
    this.write = compileWriter(today);
    this.read = compileReader(today.schema, today);
    this.known.set(this.fingerprint, today);
    for (const other of options.writtenWith ?? []) this.learn(avroBindingOf(other, options.config));
    if (today.root && hasMigrationWithin(today.root)) this.learnEarlierTypes(today.root);
  }

  /** Learns the types that `migratedFrom` names: the root's chain, and the type as it was before any migration. */
  private learnEarlierTypes(root: ResolvedType): void {
    const { context } = this.today;
    for (let type = root; type.migration; type = resolve(type.migration.earlier))
      this.learn(deriveBinding(resolve(type.migration.earlier), context));
    const earliest = deriveBinding(root, context, 'earliest');
    const fingerprint = fingerprintOf(earliest);
    if (fingerprint === this.fingerprint) throw sameFingerprint(earliest);
    if (!this.known.has(fingerprint))
      this.otherReaders.set(fingerprint, compileReader(earliest.schema, earliest));
  }

  /** The schema of the messages that this writes, and of container files of the type. */
  get schema(): AvroSchema {
    return ownSchemaOf(this.today);
  }

  private learn(writer: Binding): void {
    const [stored, fingerprint] = [storedAs(describedSchemaText(writer)), fingerprintOf(writer)];
    const twin = this.known.get(fingerprint);
    if (twin && readsAsIs(stored.schema, twin)) return;
    if (twin && (twin === this.today || !readsAsIs(storedAs(describedSchemaText(twin)).schema, writer)))
      throw sameFingerprint(writer);
    this.known.set(fingerprint, writer);
    this.otherReaders.set(fingerprint, compileTolerantReader(stored.schema, this.today));
  }

  /**
   * Appends one message.
   * @example
   * ```ts
   * new AvroMessages(Types.INT).serialize(7, new DataOutput());
   * ```
   */
  serialize(value: T, output: DataOutput): void {
    const position = output.advance(PREFIX_BYTES);
    output.view.setUint16(position, MARKER);
    output.view.setBigInt64(position + 2, this.fingerprint, true);
    // A reader may skip any field of another serializer, so none may rely on an earlier one.
    const { sequential } = output;
    output.sequential = false;
    try {
      this.write(value, output);
    } finally {
      output.sequential = sequential;
    }
  }

  /**
   * Reads one message, which today's type or a type in `writtenWith` wrote.
   * @example
   * ```ts
   * const messages = new AvroMessages(Types.INT);
   * messages.deserialize(new DataInput(messages.encode(7))); // 7
   * ```
   */
  deserialize(input: DataInput): T {
    return this.readerOf(readFingerprint(input))(input) as T;
  }

  private readerOf(fingerprint: bigint): Coder['read'] {
    const read = fingerprint === this.fingerprint ? this.read : this.otherReaders.get(fingerprint);
    if (read) return read;
    throw badMessage(
      'the fingerprint of a known schema',
      String(fingerprint),
      "Add the writer's type to writtenWith.",
    );
  }

  /**
   * Describes the messages by their fingerprint and their whole schema.
   * @example
   * ```ts
   * const snapshot = new AvroMessages(Types.INT).snapshot();
   * ```
   */
  override snapshot(): Uint8Array {
    const nodes = [
      { ...customNode(this), name: nameFor(this.fingerprint) },
      { kind: 'avro', definition: { schema: describedSchemaText(this.today) } } as const,
    ];
    return writeSnapshot({ nodes, classes: [] });
  }

  /**
   * Stored messages are read as they are if their type is today's or is in `writtenWith`. If only their fingerprint
   * is known, as after a change of unit, they need migration or are incompatible.
   * @example
   * ```ts
   * const messages = new AvroMessages(Types.INT);
   * messages.resolveCompatibility(messages.snapshot()).verdict; // 'as-is'
   * ```
   */
  override resolveCompatibility(snapshot: Uint8Array): Compatibility<T> {
    const [root, writer] = readSnapshot(snapshot).nodes;
    const [fingerprint, twin] = [...this.known].find(([known]) => nameFor(known) === nodeName(root)) ?? [];
    if (twin === undefined) {
      const reason = `stored by ${nodeName(root)}, which is not a known schema. Add the writer's type to writtenWith.`;
      return { verdict: 'incompatible', path: String(this.type), reason };
    }
    return resolveVerdict(() => {
      // The first release stored only the fingerprint.
      if (writer?.kind !== 'avro') return undefined;
      const stored = storedAs((writer.definition as { schema: string }).schema).schema;
      if (readsAsIs(stored, twin)) return undefined;
      const read = compileReader(stored, this.today);
      return (input) => {
        const found = readFingerprint(input);
        return (found === fingerprint ? read : this.readerOf(found))(input);
      };
    });
  }

  /** @internal */
  [REBUILD](): RebuildRecipe {
    return { target: Reflect, method: 'construct', parameters: [AvroMessages, [this.type, this.options]] };
  }
}

function readFingerprint(input: DataInput): bigint {
  const position = input.advance(PREFIX_BYTES);
  const marker = input.view.getUint16(position);
  if (marker === MARKER) return input.view.getBigInt64(position + 2, true);
  throw badMessage(
    'the marker c301',
    marker.toString(16).padStart(4, '0'),
    'It is not in single-object encoding.',
  );
}

function storedAs(schema: string): Binding {
  return bindSchema(storedAvroType(schema));
}

function nameFor(fingerprint: bigint): string {
  return `AvroMessages(${fingerprint})`;
}

function sameFingerprint({ name }: Binding): DeserializationError {
  return badMessage(
    'types that a message tells apart',
    `two forms of ${name} with one fingerprint, whose bytes mean different things`,
    "A fingerprint leaves out units, scales, migrations and other serializers' versions: rename the field that changed. Give it its old name as an alias, or declare migratedFrom on the object that holds it.",
  );
}

function badMessage(expected: string, received: string, remedy: string): DeserializationError {
  return new DeserializationError({ expected, received, remedy }, 'Avro message');
}
