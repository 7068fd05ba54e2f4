// One subtask's writing: it buffers messages, and sends one buffer while the next fills.
import type { SinkWriter } from '../../runtime/index.js';
import type { PreparedTransaction } from './checkpointed.js';
import type { Cluster } from './client/cluster.js';
import { partitionOf } from './client/partitioner.js';
import { type BatchLimit, type OutgoingMessage, Producer, sizeInBatch } from './client/producer.js';
import { ABORTED_CODES, endTransaction } from './client/transactions.js';
import { KafkaError } from './kafka-error.js';
import type { KafkaCompression } from './messages.js';

export type EncodedMessage = Omit<OutgoingMessage, 'topic' | 'partition'>;

export interface Writing<T> {
  readonly topic: string;
  readonly compression: KafkaCompression;
  readonly transactionMillis: number;
  /** Absent for at-least-once. */
  readonly transactionalIdStem: string | undefined;
  encode(value: T): EncodedMessage;
}

/** Well below the megabyte that a broker takes for one partition by default. */
const BUFFER_BYTES = 256 * 1024;
/** The library writes wrong timestamps for messages of one batch that are 2³¹ ms or more apart. */
const BUFFER_SPAN_MILLIS = 2 ** 29;
const LINGER_MILLIS = 10;
const PARTITION_COUNT_MILLIS = 30_000;
const ABORT_MILLIS = 1000;
/** Stands for the partition of a message without a key, until it is sent. */
const ANY_PARTITION = -1;

export class TopicWriter<T> implements SinkWriter<T, PreparedTransaction> {
  private buffer: OutgoingMessage[] = [];
  private bufferBytes = 0;
  /** Of the buffer's first message. */
  private bufferTime = 0;
  /** The buffers that are on their way, one after another. Once one has failed, so does every later one. */
  private sending: Promise<void> = Promise.resolve();
  private failure: unknown;
  private lingering: NodeJS.Timeout | undefined;
  private producer: Producer | undefined;
  private transactions = 0;
  private partitionCount = 0;
  private countedAt = 0;
  private readonly batchLimit: BatchLimit = { bytes: Infinity };
  /** Messages without a key go to one partition for each buffer. */
  private turn = Math.floor(Math.random() * 2 ** 30);

  constructor(
    private readonly cluster: Cluster,
    private readonly writing: Writing<T>,
  ) {}

  async countPartitions(): Promise<void> {
    const { cluster } = this;
    const { topic } = this.writing;
    cluster.forgetMetadata();
    this.partitionCount = (
      await cluster.retrying(`Topic ${topic}`, () => cluster.metadataOf(topic))
    ).leaders.length;
    this.countedAt = Date.now();
  }

  write(record: T): Promise<void> | undefined {
    if (this.failure !== undefined) throw this.failure;
    const { key, value, headers, timestamp, givenKey } = this.writing.encode(record);
    const partition = key === null ? ANY_PARTITION : partitionOf(key, this.partitionCount);
    const message = { topic: this.writing.topic, partition, key, value, headers, timestamp, givenKey };
    const size = sizeInBatch(message);
    const time = timestamp === undefined ? Date.now() : Number(timestamp);
    const fits =
      this.bufferBytes + size <= BUFFER_BYTES && Math.abs(time - this.bufferTime) < BUFFER_SPAN_MILLIS;
    const earlier = fits || this.buffer.length === 0 ? undefined : this.sending;
    if (earlier !== undefined) this.sendBuffer();
    if (this.buffer.length === 0) this.bufferTime = time;
    this.buffer.push(message);
    this.bufferBytes += size;
    // A transaction's messages become visible only after the next checkpoint, so they need not be sent early.
    if (this.writing.transactionalIdStem === undefined) this.linger();
    return earlier;
  }

  async prepareCommit(): Promise<PreparedTransaction[]> {
    this.sendBuffer();
    await this.sending;
    const { producer } = this;
    if (!producer?.transactionalId) return [];
    this.producer = undefined;
    const { transactionalId, identity, written } = producer;
    return [{ transactionalId, ...identity, topic: this.writing.topic, written: [...written.values()] }];
  }

  async close(): Promise<void> {
    clearTimeout(this.lingering);
    const { cluster, producer } = this;
    this.failure ??= new KafkaError('The sink is closed.', false);
    // If this fails, the next run aborts the transaction, or it expires.
    if (producer?.transactionalId)
      await endTransaction(cluster, producer.transactionalId, producer.identity, 'abort', ABORT_MILLIS).catch(
        () => {},
      );
    await cluster.close();
  }

  private linger(): void {
    this.lingering ??= setTimeout(async () => {
      // While a buffer is on its way, the next one goes on filling.
      await this.sending.catch(() => {});
      this.lingering = undefined;
      this.sendBuffer();
    }, LINGER_MILLIS);
  }

  private sendBuffer(): void {
    const { buffer } = this;
    if (buffer.length === 0) return;
    this.buffer = [];
    this.bufferBytes = 0;
    this.sending = this.sending.then(() => this.send(buffer));
    this.sending.catch((error: unknown) => (this.failure ??= error));
  }

  private async send(buffer: readonly OutgoingMessage[]): Promise<void> {
    if (this.failure !== undefined) throw this.failure;
    const { topic, compression, transactionalIdStem: stem, transactionMillis } = this.writing;
    try {
      const id = (): string | null => (stem === undefined ? null : `${stem}-${this.transactions++}`);
      this.producer ??= await Producer.start(this.cluster, topic, id(), transactionMillis);
      if (this.failure !== undefined) throw this.failure;
      await this.placeKeyless(buffer);
      await this.producer.send(buffer, compression, this.batchLimit);
    } catch (error) {
      throw error instanceof KafkaError ? withRemedy(error) : error;
    }
    if (Date.now() - this.countedAt > PARTITION_COUNT_MILLIS) await this.countPartitions();
  }

  /** As in Java's producer, messages without a key avoid partitions that have no leader. */
  private async placeKeyless(messages: readonly OutgoingMessage[]): Promise<void> {
    const { cluster } = this;
    const { topic } = this.writing;
    const keyless = messages.filter(({ partition }) => partition === ANY_PARTITION);
    if (keyless.length === 0) return;
    const partition = await cluster.retrying(`Topic ${topic}`, async () => {
      const { leaders } = await cluster.metadataOf(topic);
      const online = [...leaders.keys()].filter((each) => leaders[each] !== undefined);
      if (online.length === 0) throw new cluster.library.ProtocolError('LEADER_NOT_AVAILABLE');
      return online[this.turn++ % online.length];
    });
    for (const message of keyless) message.partition = partition;
  }
}

/** No checkpoint holds an open transaction, so a restart writes its messages again. */
function withRemedy(error: KafkaError): KafkaError {
  const { message, code } = error;
  if (code === 'INVALID_TRANSACTION_TIMEOUT')
    return new KafkaError(
      `${message} Lower transactionTimeout, or raise the brokers' transaction.max.timeout.ms.`,
      false,
      code,
    );
  if (!ABORTED_CODES.includes(code)) return error;
  return new KafkaError(
    `${message} The transaction has expired. Take checkpoints more often than transactionTimeout.`,
    true,
    code,
  );
}
