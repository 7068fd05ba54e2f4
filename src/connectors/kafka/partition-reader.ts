// Turns one partition's committed records into a source's batches.
import { DeserializationError } from '../../../serializers/core/index.js';
import type { OutputTag, SideRecord, SourceBatch } from '../../runtime/index.js';
import { describeOffset, type KafkaPosition, type KafkaSplit } from './checkpointed.js';
import type { Fetched, Fetcher } from './client/fetcher.js';
import { asBuffer } from './client/library.js';
import { asLostOffsets, positionAfterLoss } from './client/lost-offsets.js';
import { RecordCursor } from './client/record-batches.js';
import { type AnyKafkaFormat, type Decode, decoderOf } from './formats.js';
import { KafkaError } from './kafka-error.js';
import type { BadKafkaMessage, KafkaHeader, KafkaMessage } from './messages.js';
import { RegistryDeserializer, UNKNOWN_SCHEMA } from './registry/deserializer.js';

export interface Reading {
  /** Present if the records are whole messages. */
  readonly key: AnyKafkaFormat | undefined;
  readonly value: AnyKafkaFormat;
  readonly badRecords: OutputTag<BadKafkaMessage> | undefined;
}

interface Batch {
  readonly records: unknown[];
  readonly timestamps: number[];
  readonly offsets: number[];
  readonly sideRecords: SideRecord[];
}

/** Decoded records that wait in large batches outlive the young generation of the heap. */
const RECORDS_IN_A_BATCH = 1000;

export class PartitionReader {
  private readonly decodeKey: Decode | undefined;
  private readonly decodeValue: Decode;

  constructor(
    private readonly fetcher: Fetcher,
    private readonly split: KafkaSplit,
    private readonly reading: Reading,
    private readonly lostOffsets: 'fail' | 'warn',
  ) {
    this.decodeKey = reading.key && decoderOf(reading.key);
    this.decodeValue = decoderOf(reading.value);
  }

  async *batchesFrom(start: KafkaPosition): AsyncGenerator<SourceBatch<unknown, KafkaPosition>> {
    const { stop } = this.split;
    yield { records: [], position: start };
    let { offset } = start;
    let fetching = offset < stop ? this.fetchFrom(start) : undefined;
    try {
      while (fetching !== undefined) {
        const { batches, next } = await fetching;
        fetching = next.offset < stop ? this.fetchFrom(next) : undefined;
        let batch = emptyBatch();
        for (const stored of batches) {
          const record = new RecordCursor(stored, this.fetcher.cluster.library);
          for (let reason; (reason = this.fill(batch, record, offset)) !== 'end';) {
            if (reason === 'schema') await this.addAfterFetchingSchemas(batch, record);
            if (batch.records.length < RECORDS_IN_A_BATCH) continue;
            yield this.finished(batch, { ...next, offset: record.offset + 1 });
            batch = emptyBatch();
          }
        }
        offset = Math.min(next.offset, stop);
        yield this.finished(batch, { ...next, offset });
      }
    } finally {
      this.fetcher.release(this.split);
    }
  }

  private finished(
    { offsets, ...batch }: Batch,
    position: KafkaPosition,
  ): SourceBatch<unknown, KafkaPosition> {
    const { topic, partition } = this.split;
    return {
      ...batch,
      position,
      locate: (index) => `topic ${topic}, partition ${partition}, offset ${offsets[index]}`,
    };
  }

  /** It runs ahead of the reader, which may stop and never await it. */
  private fetchFrom(position: KafkaPosition): Promise<Fetched> {
    const fetching = this.waitForProgress(position).catch((error: unknown) =>
      this.skipLostOffsets(error, position),
    );
    fetching.catch(() => {});
    return fetching;
  }

  /** A new epoch or topic id is progress too, as checkpoints should hold it even while the partition is quiet. */
  private async waitForProgress(from: KafkaPosition): Promise<Fetched> {
    for (;;) {
      const fetched = await this.fetcher.fetch(this.split, from);
      const { offset, leaderEpoch, topicId } = fetched.next;
      if (offset > from.offset || leaderEpoch !== from.leaderEpoch || topicId !== from.topicId)
        return fetched;
    }
  }

  private async skipLostOffsets(error: unknown, from: KafkaPosition): Promise<Fetched> {
    const { cluster } = this.fetcher;
    const loss = await asLostOffsets(error, cluster, this.split, from);
    if (this.lostOffsets === 'fail') {
      const remedy =
        this.split.stop === Infinity
          ? "To go on with the messages that are there now, resume with lostOffsets: 'warn'."
          : 'Start the source afresh, with another startAt or without its checkpoint.';
      throw new KafkaError(`${loss.message} ${remedy}`, false, loss.code);
    }
    process.emitWarning(loss.message);
    return { batches: [], abortedBy: [], next: await positionAfterLoss(loss, cluster, this.split) };
  }

  /** Adds records from an offset on, and says why it stopped. */
  private fill(batch: Batch, record: RecordCursor, from: number): 'end' | 'full' | 'schema' {
    const { stop } = this.split;
    while (record.next()) {
      if (record.offset < from || record.offset >= stop) continue;
      if (!this.add(batch, record)) return 'schema';
      if (batch.records.length >= RECORDS_IN_A_BATCH) return 'full';
    }
    return 'end';
  }

  /** Gives false, and adds nothing, if a schema has to be fetched first. */
  private add(batch: Batch, record: RecordCursor): boolean {
    const { headers, timestamp } = record;
    let key, value;
    try {
      key = record.key === null || this.decodeKey === undefined ? null : this.decodeKey(record.key, headers);
      value = record.value === null ? null : this.decodeValue(record.value, headers);
    } catch (error) {
      this.refuse(batch, record, error);
      return true;
    }
    if (key === UNKNOWN_SCHEMA || value === UNKNOWN_SCHEMA) return false;
    if (this.decodeKey !== undefined) batch.records.push(this.messageOf(record, key, value));
    else if (record.value !== null) batch.records.push(value);
    else return true;
    batch.timestamps.push(timestamp < 0 ? NaN : timestamp);
    batch.offsets.push(record.offset);
    return true;
  }

  private async addAfterFetchingSchemas(batch: Batch, record: RecordCursor): Promise<void> {
    do {
      try {
        for (const part of ['key', 'value'] as const) {
          const format = this.reading[part];
          if (format instanceof RegistryDeserializer) await format.decode(record[part], record.headers);
        }
      } catch (error) {
        return this.refuse(batch, record, error);
      }
    } while (!this.add(batch, record));
  }

  /** A registry that is down says nothing about the message. */
  private refuse(batch: Batch, record: RecordCursor, error: unknown): void {
    if (!(error instanceof DeserializationError)) throw error;
    const { badRecords: tag } = this.reading;
    if (tag === undefined) {
      const remedy = 'To set such messages aside, use the option badRecords.';
      throw new KafkaError(`${describeOffset(this.split, record.offset)}: ${error.message} ${remedy}`, false);
    }
    const message = this.messageOf(record, copyOf(record.key), copyOf(record.value));
    batch.sideRecords.push({ tag, value: { ...message, problem: error.message } });
  }

  private messageOf(
    { offset, timestamp, headers = [] }: RecordCursor,
    key: unknown,
    value: unknown,
  ): KafkaMessage<unknown, unknown> {
    const { topic, partition } = this.split;
    const copies = headers.map(([name, bytes]): KafkaHeader => [asBuffer(name).toString(), copyOf(bytes)]);
    return { topic, partition, offset, timestamp, key, value, headers: copies };
  }
}

function emptyBatch(): Batch {
  return { records: [], timestamps: [], offsets: [], sideRecords: [] };
}

function copyOf(bytes: Uint8Array | null): Uint8Array | null {
  return bytes && new Uint8Array(bytes);
}
