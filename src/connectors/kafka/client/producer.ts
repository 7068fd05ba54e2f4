// An idempotent producer for one topic: the brokers drop what a retry repeats. With an id, it is one transaction.
import type { Connection, MessageRecord, NumericMap } from '@platformatic/kafka';
import { describeValue } from '../../../../serializers/core/index.js';
import type { ProducerIdentity, TopicPartition, Written } from '../checkpointed.js';
import { KafkaError } from '../kafka-error.js';
import type { KafkaCompression } from '../messages.js';
import { type Cluster, groupBy } from './cluster.js';
import { withPartialErrors } from './faults.js';

export interface OutgoingMessage {
  readonly topic: string;
  partition: number;
  readonly key: Buffer | null;
  readonly value: Buffer | null;
  readonly headers: Map<Buffer, Buffer | null> | undefined;
  readonly timestamp: bigint | undefined;
  /** The key before it was encoded, for errors. */
  readonly givenKey: unknown;
}

/** The largest batch worth sending to a topic, before compression. It falls whenever a broker refuses a batch. */
export interface BatchLimit {
  bytes: number;
}

interface Batch extends TopicPartition {
  readonly messages: readonly OutgoingMessage[];
}

const ALL_REPLICAS = -1;
const PRODUCE_MILLIS = 25_000;
const SEQUENCES = 2 ** 31;
/** MESSAGE_TOO_LARGE and RECORD_LIST_TOO_LARGE: more than the topic takes in a batch, or in a segment. */
const TOO_LARGE = [10, 18];
/** None, and DUPLICATE_SEQUENCE_NUMBER, which says that an earlier try arrived. */
const ACCEPTED = [0, 46];
/** At most, for the lengths, the offset and the time. */
const BYTES_AROUND_A_MESSAGE = 24;

/** The bytes of a message's key, value and headers. */
function contentSize({ key, value, headers }: OutgoingMessage): number {
  let size = (key?.length ?? 0) + (value?.length ?? 0);
  if (headers !== undefined) for (const [name, bytes] of headers) size += name.length + (bytes?.length ?? 0);
  return size;
}

/** Roughly what a message takes in a batch. */
export function sizeInBatch(message: OutgoingMessage): number {
  return contentSize(message) + BYTES_AROUND_A_MESSAGE * (1 + (message.headers?.size ?? 0));
}

export class Producer {
  readonly written = new Map<number, Written>();

  private constructor(
    private readonly cluster: Cluster,
    private readonly topic: string,
    readonly transactionalId: string | null,
    readonly identity: ProducerIdentity,
  ) {}

  /** Starting a transaction aborts an earlier one of its id. */
  static async start(
    cluster: Cluster,
    topic: string,
    transactionalId: string | null,
    timeoutMillis: number,
  ): Promise<Producer> {
    const about = transactionalId === null ? `Topic ${topic}` : `Transaction ${transactionalId}`;
    const init = (connection: Connection): Promise<ProducerIdentity> =>
      cluster.library.initProducerIdV1.api.async(connection, transactionalId, timeoutMillis);
    const { producerId, producerEpoch } = await cluster.retrying(about, async () =>
      transactionalId === null
        ? cluster.toAnyBroker(init)
        : init(await cluster.coordinatorOf('transaction', transactionalId)),
    );
    return new Producer(cluster, topic, transactionalId, { producerId, producerEpoch });
  }

  /** Resolves when all replicas in sync have the messages. Only one call may be pending. */
  async send(
    messages: readonly OutgoingMessage[],
    compression: KafkaCompression,
    limit: BatchLimit,
  ): Promise<void> {
    const { topic, written } = this;
    const queues = groupBy(messages, ({ partition }) => partition);
    await this.addToTransaction([...queues.keys()].filter((partition) => !written.has(partition)));
    while (queues.size > 0) {
      const batches = Array.from(queues, ([partition, queue]) => ({
        topic,
        partition,
        messages: firstBatchOf(queue, limit),
      }));
      const offsets = await this.sendBatches(batches, compression);
      for (const { partition, messages: sent } of batches) {
        const firstOffset = offsets.get(partition);
        if (firstOffset === undefined) {
          if (sent.length === 1) throw tooLarge(sent[0]);
          limit.bytes = Math.min(limit.bytes, sent.reduce((sum, each) => sum + sizeInBatch(each), 0) / 2);
          continue;
        }
        if (!written.has(partition)) written.set(partition, { partition, firstOffset, count: 0 });
        written.get(partition)!.count += sent.length;
        const rest = queues.get(partition)!.slice(sent.length);
        if (rest.length === 0) queues.delete(partition);
        else queues.set(partition, rest);
      }
    }
  }

  /**
   * Gives the first offset of each batch by partition, and none for a batch that is too large. A retry sends the very
   * same batches, as brokers recognise a repetition only then.
   */
  private async sendBatches(
    batches: readonly Batch[],
    compression: KafkaCompression,
  ): Promise<Map<number, number>> {
    const { cluster, topic, transactionalId, written } = this;
    const { library } = cluster;
    const sequences: NumericMap = new library.NumericMap(
      batches.map(({ partition }) => [
        `${topic}:${partition}`,
        (written.get(partition)?.count ?? 0) % SEQUENCES,
      ]),
    );
    const options = { ...this.identity, transactionalId, sequences, compression };
    return cluster.retrying(`Topic ${topic}`, async () => {
      const answers = await cluster.toLeaders(batches, (connection, led) => {
        const records = led.flatMap(({ messages }) => messages) as MessageRecord[];
        return withPartialErrors(
          library.produceV7.api.async(connection, ALL_REPLICAS, PRODUCE_MILLIS, records, options),
        );
      });
      const results = answers.flatMap((answer) =>
        typeof answer === 'boolean' ? [] : answer.responses[0].partitionResponses,
      );
      const failed = results.filter(
        ({ errorCode }) => !ACCEPTED.includes(errorCode) && !TOO_LARGE.includes(errorCode),
      );
      if (failed.length > 0)
        throw new AggregateError(failed.map(({ errorCode }) => new library.ProtocolError(errorCode)));
      const accepted = results.filter(({ errorCode }) => ACCEPTED.includes(errorCode));
      return new Map(accepted.map(({ index, baseOffset }) => [index, Number(baseOffset)]));
    });
  }

  private async addToTransaction(partitions: number[]): Promise<void> {
    const { cluster, topic, transactionalId } = this;
    if (transactionalId === null || partitions.length === 0) return;
    const transaction = {
      ...this.identity,
      transactionalId,
      verifyOnly: false,
      topics: [{ name: topic, partitions }],
    };
    await cluster.retrying(`Transaction ${transactionalId}`, async () =>
      cluster.library.addPartitionsToTxnV1.api.async(
        await cluster.coordinatorOf('transaction', transactionalId),
        [transaction],
      ),
    );
  }
}

/** The messages that fit in the limit, and at least one. */
function firstBatchOf(queue: readonly OutgoingMessage[], limit: BatchLimit): readonly OutgoingMessage[] {
  if (limit.bytes === Infinity) return queue;
  let size = 0;
  const excess = queue.findIndex((message) => (size += sizeInBatch(message)) > limit.bytes);
  return excess === -1 ? queue : queue.slice(0, Math.max(1, excess));
}

function tooLarge(message: OutgoingMessage): KafkaError {
  const key = message.key === null ? 'no key' : `the key ${describeKey(message.givenKey)}`;
  return new KafkaError(
    `Topic ${message.topic}: expected a message within the topic's max.message.bytes, got one of ${contentSize(message)} bytes with ${key}. Raise that limit, set compression, or filter such records out before the sink. (MESSAGE_TOO_LARGE)`,
    false,
    'MESSAGE_TOO_LARGE',
  );
}

function describeKey(key: unknown): string {
  if (typeof key !== 'object') return describeValue(key);
  const limits = { depth: 2, maxArrayLength: 40, maxStringLength: 40, breakLength: Infinity, compact: true };
  return process.getBuiltinModule('node:util').inspect(key, limits);
}
