import { isInstance } from '../../../serializers/core/index.js';
import {
  ConfigurationError,
  type Duration,
  NON_EMPTY_TEXT,
  oneOf,
  readValue,
  restrict,
  type ValueType,
} from '../../config/index.js';
import type {
  OutputTag,
  Source,
  SourceBatch,
  SourceContext,
  SplitDiscovery,
  SplitPosition,
} from '../../runtime/index.js';
import type { TypeInformation } from '../../types/index.js';
import { AN_OBJECT, checkOptions, type OptionTypes } from '../index.js';
import { type KafkaSplit, positionIn, type StoredPosition, type TopicPartition } from './checkpointed.js';
import { Cluster, groupBy } from './client/cluster.js';
import { Fetcher } from './client/fetcher.js';
import { commitOffsets, EARLIEST, groupOffsets, LATEST, NO_OFFSET, offsetsAt } from './client/offsets.js';
import {
  type Access,
  accessOf,
  CONNECTION_OPTIONS,
  type KafkaConnectionOptions,
} from './connection-options.js';
import { A_FORMAT, type AnyKafkaFormat, checkFormat, typeOf, type ValueOf } from './formats.js';
import { KafkaError } from './kafka-error.js';
import { type BadKafkaMessage, type KafkaMessage, messageType } from './messages.js';
import { TIME_LIMIT, TOPIC } from './options.js';
import { PartitionReader, type Reading } from './partition-reader.js';

/** What to read from Kafka. */
export interface KafkaSourceOptions<
  Value extends AnyKafkaFormat = AnyKafkaFormat,
> extends KafkaConnectionOptions {
  /** The topics to read, which must exist. */
  readonly topics: string | readonly string[];
  /** The format of the values. */
  readonly value: Value;
  /**
   * Where a new job starts; the default is `'earliest'`. `'committed'` is at the offsets of `groupId`, and at the
   * earliest where it has none. A time is a `Date`, or milliseconds since 1970.
   */
  readonly startAt?: 'earliest' | 'latest' | 'committed' | Date | number;
  /**
   * Where the source ends: `'latest'` is the end of the committed messages when the job first starts, and a time ends
   * it before that time. Without this option, the source never ends.
   */
  readonly stopAt?: 'latest' | Date | number;
  /** The consumer group that is told the offsets of each checkpoint, for monitoring. The source does not join it. */
  readonly groupId?: string;
  /** Sends messages that cannot be read to this side output. Without it, the first one fails the job. */
  readonly badRecords?: OutputTag<BadKafkaMessage>;
  /** How often a source that never ends looks for new partitions. The default is 30 s. */
  readonly discoveryInterval?: Duration;
  /**
   * What happens when the offset to read has gone: retention removed it, an unclean election cut the log back, or the
   * topic was deleted and created again. The default is `'fail'`. With `'warn'`, a source without `stopAt` goes on
   * with the first message that it has not read. The option can be set before a resume.
   */
  readonly lostOffsets?: 'fail' | 'warn';
}

/** What to read from Kafka, with keys. */
export interface KafkaMessageSourceOptions<
  Key extends AnyKafkaFormat,
  Value extends AnyKafkaFormat,
> extends KafkaSourceOptions<Value> {
  /** The format of the keys. The default is `'bytes'`. */
  readonly key?: Key;
}

type Moment = 'earliest' | 'latest' | 'committed' | number;

interface Plan extends Reading {
  readonly topics: readonly string[];
  readonly startAt: Moment;
  readonly stopAt: Moment | undefined;
  readonly groupId: string | undefined;
  readonly discoveryInterval: Duration;
}

const TOPICS: ValueType<string[]> = {
  expected: 'one or more names of topics, of letters, digits and . _ -',
  parse(value) {
    const names = [value].flat().map((name) => TOPIC.parse(name));
    return names.length === 0 || names.includes(undefined) ? undefined : [...new Set(names as string[])];
  },
};

function momentOrTime(names: readonly Moment[]): ValueType<Moment> {
  return {
    expected: `${names.map((name) => `'${name}'`).join(', ')}, a Date or milliseconds since 1970`,
    parse(value) {
      const moment = (isInstance(value, Date) ? value.getTime() : value) as Moment;
      return names.includes(moment) || (Number.isSafeInteger(moment) && Number(moment) >= 0)
        ? moment
        : undefined;
    },
  };
}

const OPTIONS: OptionTypes<KafkaSourceOptions> = {
  ...CONNECTION_OPTIONS,
  topics: TOPICS,
  value: A_FORMAT,
  startAt: momentOrTime(['earliest', 'latest', 'committed']),
  stopAt: momentOrTime(['latest']),
  groupId: NON_EMPTY_TEXT,
  badRecords: restrict(AN_OBJECT, 'an OutputTag', (tag) => 'id' in tag),
  discoveryInterval: TIME_LIMIT,
  lostOffsets: oneOf(['fail', 'warn']),
};

/** A topic that was made a moment ago may not have reached every broker. */
const NEW_TOPIC_MILLIS = 2000;
/** A group's first use can make the brokers create their topic of offsets. */
const GROUP_COMMIT_MILLIS = 10_000;

/** The connections of each running subtask. They are kept out of the source, which has to stay plain data. */
const fetchers = new WeakMap<SourceContext, Promise<Fetcher>>();

/**
 * Reads the committed records of Kafka topics, for `env.fromSource`. Each partition is a split with its own watermark,
 * and its offset is in the job's checkpoints.
 *
 * @example
 * ```ts
 * const value = Types.POJO('Order', { id: Types.INT }).createCodec();
 * env.fromSource(KafkaSource.of({ brokers: ['127.0.0.1:9092'], topics: ['orders'], value, startAt: 'earliest' }));
 * env.fromSource(KafkaSource.messages({ brokers: ['127.0.0.1:9092'], topics: ['orders'], key: 'text', value }));
 * ```
 * @see docs/kafka.md
 */
export class KafkaSource<T> implements Source<T> {
  /** The operator's default name. */
  readonly name: string = 'KafkaSource';
  /** Whether it has a `stopAt`. */
  readonly bounded: boolean;
  /** The type of the records. */
  readonly type: TypeInformation<T>;
  /** Each record is made from a message's bytes, so the first operator needs no copy of it. */
  readonly makesFreshRecords = true;
  private readonly access: Access<Pick<KafkaSourceOptions, 'lostOffsets'>>;
  private readonly plan: Plan;

  private constructor(name: string, options: KafkaSourceOptions, key: AnyKafkaFormat | undefined) {
    const {
      value,
      startAt = 'earliest',
      stopAt,
      groupId,
      badRecords,
      discoveryInterval,
      lostOffsets,
    } = options;
    const topics = readValue(`${name} option topics`, TOPICS, options.topics);
    checkFormat(name, 'value', value);
    if (key !== undefined) checkFormat(name, 'key', key);
    if (startAt === 'committed' && groupId === undefined)
      throw new ConfigurationError(`${name} option startAt: expected a groupId for 'committed', got none`);
    if (stopAt !== undefined && discoveryInterval !== undefined)
      throw new ConfigurationError(
        `${name}: expected stopAt or discoveryInterval, got both. A source that ends finds no new partitions.`,
      );
    if (stopAt !== undefined && lostOffsets === 'warn')
      throw new ConfigurationError(
        `${name}: expected stopAt or lostOffsets: 'warn', got both. The offsets to stop at would be lost too.`,
      );
    this.access = accessOf(name, options, { lostOffsets });
    this.plan = {
      topics,
      key,
      value,
      startAt,
      stopAt,
      groupId,
      badRecords,
      discoveryInterval: discoveryInterval ?? '30 s',
    } as Plan;
    this.bounded = stopAt !== undefined;
    this.type = (
      key === undefined ? typeOf(value) : messageType(typeOf(key), typeOf(value))
    ) as TypeInformation<T>;
  }

  /** The value of each message. A tombstone has none, and gives no record: {@link messages} gives those too. */
  static of<Value extends AnyKafkaFormat>(options: KafkaSourceOptions<Value>): KafkaSource<ValueOf<Value>> {
    return new KafkaSource('KafkaSource.of', checkOptions('KafkaSource.of', options, OPTIONS), undefined);
  }

  /** Each message with its key, headers, timestamp, partition and offset. */
  static messages<Value extends AnyKafkaFormat, Key extends AnyKafkaFormat = 'bytes'>(
    options: KafkaMessageSourceOptions<Key, Value>,
  ): KafkaSource<KafkaMessage<ValueOf<Key>, ValueOf<Value>>> {
    const checked = checkOptions('KafkaSource.messages', options, { ...OPTIONS, key: A_FORMAT });
    return new KafkaSource('KafkaSource.messages', checked, checked.key ?? 'bytes');
  }

  /** @internal */
  get discovery(): SplitDiscovery<KafkaSplit> | undefined {
    if (this.bounded) return undefined;
    return {
      interval: this.plan.discoveryInterval,
      idOf,
      discover: async (isNew, context) => {
        const { cluster } = await this.fetcherFor(context);
        cluster.forgetMetadata();
        // A partition that was added later is read from its start, whatever `startAt` says.
        return untilStopped(
          context,
          this.splitsIn(cluster, 'earliest', (each) => isNew(idOf(each))),
          [],
        );
      },
    };
  }

  /** @internal */
  createSplits(): Promise<KafkaSplit[]> {
    return Cluster.using(this.access, async (cluster) => {
      for (const topic of this.plan.topics) await requireTopic(cluster, topic);
      return this.splitsIn(cluster, this.plan.startAt, () => true);
    });
  }

  /** @internal */
  async *read(
    split: KafkaSplit,
    position: StoredPosition | undefined,
    context: SourceContext,
  ): AsyncGenerator<SourceBatch<T, StoredPosition>> {
    if (!this.plan.topics.includes(split.topic))
      throw new KafkaError(
        `Topic ${split.topic}: the restored job was reading it, but it is no longer in topics. Put it back, or give the source a new uid to start it afresh.`,
        false,
      );
    const { lostOffsets = 'fail' } = this.access.concealed.value;
    const reader = new PartitionReader(await this.fetcherFor(context), split, this.plan, lostOffsets);
    yield* reader.batchesFrom(positionIn(split, position)) as AsyncGenerator<SourceBatch<T, StoredPosition>>;
  }

  /** @internal */
  async checkpointCompleted(
    positions: readonly SplitPosition<KafkaSplit, StoredPosition>[],
    context: SourceContext,
  ): Promise<void> {
    const { groupId } = this.plan;
    if (groupId === undefined) return;
    const offsets = positions.map(({ split, position }) => ({
      ...split,
      offset: positionIn(split, position).offset,
    }));
    try {
      await commitOffsets((await this.fetcherFor(context)).cluster, groupId, offsets, GROUP_COMMIT_MILLIS);
    } catch (error) {
      // The checkpoint has the offsets, so the job is right without them.
      if (!context.signal.aborted)
        process.emitWarning(`Offsets were not committed. ${(error as Error).message}`);
    }
  }

  /** @internal */
  describeSplit({ topic, partition }: KafkaSplit): string {
    return `topic ${topic}, partition ${partition}`;
  }

  /** @internal */
  async lagOf(
    positions: readonly SplitPosition<KafkaSplit, StoredPosition>[],
    context: SourceContext,
  ): Promise<number[]> {
    const { cluster } = await this.fetcherFor(context);
    const ends = new Map<KafkaSplit, number>();
    for (const splits of groupBy(
      positions.map(({ split }) => split),
      ({ topic }) => topic,
    ).values())
      for (const [index, end] of (await offsetsAt(cluster, splits, LATEST)).entries())
        ends.set(splits[index], end);
    return positions.map(({ split, position }) =>
      Math.max(0, Math.min(ends.get(split)!, split.stop) - positionIn(split, position).offset),
    );
  }

  private fetcherFor(context: SourceContext): Promise<Fetcher> {
    const open = async (): Promise<Fetcher> => {
      const cluster = await Cluster.open(this.access);
      if (context.signal.aborted) await cluster.close();
      else context.signal.addEventListener('abort', () => void cluster.close());
      return new Fetcher(cluster);
    };
    if (!fetchers.has(context)) fetchers.set(context, open());
    return fetchers.get(context)!;
  }

  private async splitsIn(
    cluster: Cluster,
    startAt: Moment,
    isWanted: (partition: TopicPartition) => boolean,
  ): Promise<KafkaSplit[]> {
    const { topics, stopAt } = this.plan;
    const splits: KafkaSplit[] = [];
    for (const topic of topics) {
      const { leaders, topicId } = await cluster.retrying(`Topic ${topic}`, () => cluster.metadataOf(topic));
      const partitions = leaders.map((_leader, partition) => ({ topic, partition })).filter(isWanted);
      if (partitions.length === 0) continue;
      const starts = await this.offsetsOf(cluster, partitions, startAt);
      const stops = stopAt === undefined ? [] : await this.offsetsOf(cluster, partitions, stopAt);
      splits.push(
        ...partitions.map((each, index) => ({
          ...each,
          start: starts[index],
          stop: stops.at(index) ?? Infinity,
          topicId,
        })),
      );
    }
    return splits;
  }

  private async offsetsOf(cluster: Cluster, partitions: TopicPartition[], moment: Moment): Promise<number[]> {
    // The end is asked for first, so that nothing can arrive unseen between the two requests.
    const edges = await offsetsAt(
      cluster,
      partitions,
      moment === 'earliest' || moment === 'committed' ? EARLIEST : LATEST,
    );
    if (moment === 'earliest' || moment === 'latest') return edges;
    const found = await (moment === 'committed'
      ? groupOffsets(cluster, this.plan.groupId!, partitions)
      : offsetsAt(cluster, partitions, moment));
    return found.map((offset, index) => (offset === NO_OFFSET ? edges[index] : offset));
  }
}

function idOf({ topic, partition }: TopicPartition): string {
  return `${topic}:${partition}`;
}

async function requireTopic(cluster: Cluster, topic: string): Promise<void> {
  try {
    await cluster.retrying(`Topic ${topic}`, () => cluster.metadataOf(topic), NEW_TOPIC_MILLIS);
  } catch (error) {
    if (!(error instanceof KafkaError) || !error.recoverable) throw error;
    // Any other transient error will occur again when the offsets are requested, and is retried for longer there.
    if (error.code !== 'UNKNOWN_TOPIC_OR_PARTITION') return;
    throw new KafkaError(
      `Topic ${topic}: expected it to exist, got no such topic. Create it, or correct its name.`,
      false,
      error.code,
    );
  }
}

/** Stopping closes the connections, which is no fault of the job's. */
function untilStopped<Result>(
  { signal }: SourceContext,
  work: Promise<Result>,
  otherwise: Result,
): Promise<Result> {
  return work.catch((error: unknown) => (signal.aborted ? otherwise : Promise.reject(error)));
}
