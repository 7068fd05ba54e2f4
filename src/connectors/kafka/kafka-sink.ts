import { describeValue, isInstance, SerializationError } from '../../../serializers/core/index.js';
import { ConfigurationError, type Duration, NON_EMPTY_TEXT, oneOf, readValue } from '../../config/index.js';
import { type Secret, secret } from '../../closures/index.js';
import { randomId, type Sink, type SinkContext, type SinkWriter } from '../../runtime/index.js';
import { checkOptions, type OptionTypes } from '../index.js';
import type { PreparedTransaction } from './checkpointed.js';
import { Cluster } from './client/cluster.js';
import { abortOpenTransactions, commitTransaction } from './client/transactions.js';
import {
  type Access,
  accessOf,
  CONNECTION_OPTIONS,
  type KafkaConnectionOptions,
} from './connection-options.js';
import {
  A_FORMAT,
  type AnyKafkaFormat,
  checkFormat,
  copiedBytes,
  encoderOf,
  textBytes,
  type ValueOf,
} from './formats.js';
import { KafkaError } from './kafka-error.js';
import type { KafkaCompression, OutgoingHeaders, OutgoingKafkaMessage } from './messages.js';
import { A_FUNCTION, TIME_LIMIT, TOPIC } from './options.js';
import { idHeaderOf, type MessagePart } from './registry/framing.js';
import { RegistrySerde } from './registry/serde.js';
import { type EncodedMessage, TopicWriter } from './topic-writer.js';

/** Where and how to write to Kafka. */
export interface KafkaMessageSinkOptions<
  Key extends AnyKafkaFormat,
  Value extends AnyKafkaFormat,
> extends KafkaConnectionOptions {
  /** The topic to write to. Brokers that create topics automatically create a missing one. */
  readonly topic: string;
  /** The format of the values. */
  readonly value: Value;
  /** The format of the keys. The default is `'bytes'`. A key chooses its partition as in Java's producer. */
  readonly key?: Key;
  /** With `'exactly-once'`, the default, messages are committed at each checkpoint and at the job's end. */
  readonly guarantee?: 'exactly-once' | 'at-least-once';
  /** The default is `'none'`. */
  readonly compression?: KafkaCompression;
  /**
   * How long a transaction may stay open. It must cover the time between two checkpoints plus the longest outage. The
   * default is 15 min, which is also Kafka's default limit.
   */
  readonly transactionTimeout?: Duration;
  /** What the transactions' ids start with, for access rules. Jobs may share it. The default is `drey`. */
  readonly transactionalIdPrefix?: string;
  /** With `'warn'`, a job goes on after a transaction has expired. It can be set before a resume. */
  readonly lostTransactions?: 'fail' | 'warn';
}

/** Where and how to write a stream's records to Kafka, as values. */
export interface KafkaSinkOptions<
  Key extends AnyKafkaFormat,
  Value extends AnyKafkaFormat,
> extends KafkaMessageSinkOptions<Key, Value> {
  /** Gives a record's key. */
  readonly keyOf?: (record: ValueOf<Value>) => ValueOf<Key> | null;
  /** Gives a record's headers. */
  readonly headersOf?: (record: ValueOf<Value>) => OutgoingHeaders;
  /**
   * Gives a record's timestamp, as a `Date` or milliseconds since 1970. The default is the time of sending. Kafka's
   * retention goes by this time, so it may delete messages with old timestamps at once.
   */
  readonly timestampOf?: (record: ValueOf<Value>) => Date | number;
}

type Options = KafkaMessageSinkOptions<AnyKafkaFormat, AnyKafkaFormat>;
type Message = OutgoingKafkaMessage<unknown, unknown>;
type Selectors = {
  readonly keyOf?: (record: never) => unknown;
  readonly headersOf?: (record: never) => OutgoingHeaders;
  readonly timestampOf?: (record: never) => unknown;
};

const OPTIONS: OptionTypes<Options> = {
  ...CONNECTION_OPTIONS,
  topic: TOPIC,
  value: A_FORMAT,
  key: A_FORMAT,
  guarantee: oneOf(['exactly-once', 'at-least-once']),
  compression: oneOf(['none', 'gzip', 'snappy', 'lz4', 'zstd']),
  transactionTimeout: TIME_LIMIT,
  transactionalIdPrefix: NON_EMPTY_TEXT,
  lostTransactions: oneOf(['fail', 'warn']),
};

const TRANSACTION_OPTIONS = ['transactionTimeout', 'transactionalIdPrefix', 'lostTransactions'] as const;
const DEFAULT_TRANSACTION_MILLIS = 15 * 60_000;

/** The connections of a writer on this thread, which spare each commit a new login. */
const openClusters = new WeakMap<object, Cluster>();

/**
 * Writes to a Kafka topic, for `stream.sinkTo`. By default, readers of committed records see each message once.
 *
 * @example
 * ```ts
 * const value = Types.POJO('Order', { id: Types.INT }).createCodec();
 * env.fromElements({ id: 7 }).sinkTo(KafkaSink.of({ brokers: ['127.0.0.1:9092'], topic: 'orders', value }));
 * env
 *   .fromElements({ key: 'Leeds', value: { id: 7 } })
 *   .sinkTo(KafkaSink.messages({ brokers: ['127.0.0.1:9092'], topic: 'orders', key: 'text', value }));
 * ```
 * @see docs/kafka.md
 */
export class KafkaSink<T> implements Sink<T> {
  /** The operator's default name. */
  readonly name: string = 'KafkaSink';
  private readonly access: Access;
  private readonly topic: string;
  private readonly formats: Readonly<Record<MessagePart, AnyKafkaFormat>>;
  private readonly transactionalIdPrefix: string | undefined;
  /** Wrapped as a secret only so that these options may change before a job resumes. */
  private readonly tuning: Secret<Pick<Options, 'compression' | 'transactionTimeout' | 'lostTransactions'>>;

  private constructor(
    name: string,
    options: Options,
    /** Absent if the records are whole messages. */
    private readonly selectors: Selectors | undefined,
  ) {
    const { key = 'bytes', value, guarantee, compression, transactionTimeout, lostTransactions } = options;
    this.topic = readValue(`${name} option topic`, TOPIC, options.topic);
    this.formats = { key, value };
    for (const part of ['key', 'value'] as const) {
      checkFormat(name, part, this.formats[part]);
      encoderOf(name, part, this.formats[part]);
    }
    const idle = guarantee === 'at-least-once' && TRANSACTION_OPTIONS.find((option) => option in options);
    if (idle)
      throw new ConfigurationError(
        `${name} option ${idle}: expected exactly-once, got at-least-once, which has no transactions`,
      );
    this.access = accessOf(name, options);
    this.transactionalIdPrefix =
      guarantee === 'at-least-once' ? undefined : (options.transactionalIdPrefix ?? 'drey');
    this.tuning = secret({ compression, transactionTimeout, lostTransactions });
  }

  /** Each record is a message's value. */
  static of<Value extends AnyKafkaFormat, Key extends AnyKafkaFormat = 'bytes'>(
    options: KafkaSinkOptions<Key, Value>,
  ): KafkaSink<ValueOf<Value>> {
    const checked = checkOptions('KafkaSink.of', options, {
      ...OPTIONS,
      keyOf: A_FUNCTION,
      headersOf: A_FUNCTION,
      timestampOf: A_FUNCTION,
    });
    const { key, keyOf, headersOf, timestampOf } = checked;
    if ((key === undefined) !== (keyOf === undefined))
      throw new ConfigurationError(
        "KafkaSink.of: expected both key and keyOf, got one. Write key: 'text', keyOf: (record) => record.id.",
      );
    return new KafkaSink('KafkaSink.of', checked, { keyOf, headersOf, ...(timestampOf && { timestampOf }) });
  }

  /** Each record is a whole message, which may be a tombstone. */
  static messages<Value extends AnyKafkaFormat, Key extends AnyKafkaFormat = 'bytes'>(
    options: KafkaMessageSinkOptions<Key, Value>,
  ): KafkaSink<OutgoingKafkaMessage<ValueOf<Key>, ValueOf<Value>>> {
    return new KafkaSink(
      'KafkaSink.messages',
      checkOptions('KafkaSink.messages', options, OPTIONS),
      undefined,
    );
  }

  /** @internal */
  get needsCommit(): boolean {
    return this.transactionalIdPrefix !== undefined;
  }

  /** @internal */
  async createWriter(context: SinkContext<T>): Promise<SinkWriter<T, PreparedTransaction>> {
    const { topic, transactionalIdPrefix: prefix } = this;
    const { jobId, operatorId, subtaskIndex, parallelism, signal } = context;
    const { compression = 'none', transactionTimeout = DEFAULT_TRANSACTION_MILLIS } = this.tuning.value;
    const interval = context.config.getOption('execution.checkpointing.interval') ?? 0;
    if (this.needsCommit && interval >= (transactionTimeout as number))
      throw new ConfigurationError(
        `${this.name} option transactionTimeout: expected more than the checkpoint interval of ${interval} ms, got ${transactionTimeout} ms. Transactions would expire before they are committed. Take checkpoints more often, or raise transactionTimeout.`,
      );
    const ofThisJob = `-${jobId}-`;
    const cluster = await Cluster.open(this.access, true);
    const writer = new TopicWriter<T>(cluster, {
      topic,
      compression,
      transactionMillis: transactionTimeout as number,
      transactionalIdStem:
        prefix && `${prefix}${ofThisJob}${operatorId}-${subtaskIndex}-${randomId().slice(0, 12)}`,
      encode: this.encoder(),
    });
    const isInherited = (id: string): boolean => {
      // An earlier release of the job may have had another prefix.
      const [operator, subtask] = (id.split(ofThisJob).at(1) ?? '').split('-').map(Number);
      return operator === operatorId && subtask % parallelism === subtaskIndex;
    };
    const giveUp = (): Promise<void> => cluster.close();
    signal.addEventListener('abort', giveUp);
    try {
      await writer.countPartitions();
      if (prefix !== undefined) await abortOpenTransactions(cluster, topic, isInherited);
    } catch (error) {
      await giveUp();
      throw error;
    } finally {
      signal.removeEventListener('abort', giveUp);
    }
    openClusters.set(this, cluster);
    return writer;
  }

  /** @internal */
  async commit(transactions: readonly PreparedTransaction[]): Promise<void> {
    const losses: string[] = [];
    const commitAll = async (cluster: Cluster): Promise<void> => {
      for (const transaction of transactions) {
        const loss = await commitTransaction(cluster, transaction);
        if (loss !== undefined) losses.push(loss);
      }
    };
    const open = openClusters.get(this);
    await (open?.isOpen ? commitAll(open) : Cluster.using(this.access, commitAll));
    if (losses.length === 0) return;
    if (this.tuning.value.lostTransactions === 'warn') return process.emitWarning(losses.join(' '));
    const remedy =
      "Restore an earlier savepoint, or go on without them with lostTransactions: 'warn'. A longer transactionTimeout prevents it.";
    throw new KafkaError(`${losses.join(' ')} ${remedy}`, false);
  }

  private encoder(): (record: T) => EncodedMessage {
    const { formats, selectors } = this;
    const [encodeKey, encodeValue] = (['key', 'value'] as const).map((part) =>
      encoderOf(this.name, part, formats[part]),
    );
    const [keyId, valueId] = [formats.key, formats.value].map((format) =>
      format instanceof RegistrySerde ? Object.entries(format.headers) : [],
    );
    // A header that was read with a message names the schema of the old bytes, so it is not written again.
    const stale = (['key', 'value'] as const).filter((part) => formats[part] !== 'bytes').map(idHeaderOf);
    return (record) => {
      const {
        key = null,
        value,
        headers,
        timestamp,
      } = selectors ? selected(record as never, selectors) : asMessage(record);
      const hasIds = keyId.length + valueId.length > 0;
      const pairs =
        headers === undefined && !hasIds
          ? undefined
          : pairsOf(headers ?? []).filter(([name]) => !stale.includes(name));
      pairs?.push(...(key === null ? [] : keyId), ...(value === null ? [] : valueId));
      return {
        key: key === null ? null : encodeKey(key),
        value: value === null ? null : encodeValue(value),
        headers: pairs && new Map(pairs.map(headerBytes)),
        timestamp: timestamp === undefined || timestamp === -1 ? undefined : BigInt(timestamp),
        givenKey: key,
      };
    };
  }
}

type Pair = readonly [string, string | Uint8Array | null];

function selected(record: never, { keyOf, headersOf, timestampOf }: Selectors): Message {
  if (record === null) return { value: null };
  const key = keyOf === undefined ? null : keyOf(record);
  const timestamp = timestampOf && checkedTimestamp(timestampOf(record));
  if (key !== undefined) return { key, value: record, headers: headersOf?.(record), timestamp };
  throw new SerializationError(
    { expected: 'a key or null', received: 'undefined', remedy: 'Correct keyOf.' },
    'key',
  );
}

function checkedTimestamp(time: unknown): number {
  const millis = (isInstance(time, Date) ? time.getTime() : time) as number;
  if (Number.isSafeInteger(millis) && millis >= 0) return millis;
  const expected = 'a Date or whole milliseconds, from 1970 on';
  throw new SerializationError(
    { expected, received: describeValue(time), remedy: 'Correct timestampOf.' },
    'timestamp',
  );
}

function asMessage(record: unknown): Message {
  const { value, timestamp = 0 } = Object(record) as Partial<Message>;
  if (value !== undefined && Number.isSafeInteger(timestamp) && timestamp >= -1) return record as Message;
  throw new SerializationError({
    expected: 'a message with a value, and with whole milliseconds if it has a timestamp',
    received: describeValue(record),
    remedy: 'To write records as values, use KafkaSink.of.',
  });
}

function pairsOf(headers: OutgoingHeaders): Pair[] {
  return Symbol.iterator in headers ? [...headers] : Object.entries(headers);
}

function headerBytes([name, value]: Pair): [Buffer, Buffer | null] {
  const path = `headers.${name}`;
  if (value === null) return [textBytes(name, path), null];
  return [
    textBytes(name, path),
    typeof value === 'string' ? textBytes(value, path) : copiedBytes(value, path),
  ];
}
