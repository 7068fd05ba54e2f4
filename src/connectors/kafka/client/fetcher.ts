// Reads committed records. The partitions that wait for one broker at the same moment share a request.
import { describeOffset, type KafkaPosition, type TopicPartition } from '../checkpointed.js';
import type { Address } from '../connection-options.js';
import type { Cluster } from './cluster.js';
import { addressOf } from './connections.js';
import { type FetchAnswer, type PartitionRequest, sendFetch } from './fetch-request.js';
import type { Library } from './library.js';
import { checkTruncation, recreatedTopic } from './lost-offsets.js';
import {
  batchesIn,
  IS_CONTROL,
  IS_TRANSACTIONAL,
  isIntact,
  RecordCursor,
  type StoredBatch,
} from './record-batches.js';

/** What a partition holds from an offset on. */
export interface Fetched {
  /** Without aborted ones and markers. The first may start before the offset. */
  readonly batches: readonly StoredBatch[];
  /** Where to go on. */
  readonly next: KafkaPosition;
  /** The producers whose aborted records were left out. */
  readonly abortedBy: readonly bigint[];
}

interface PendingFetch extends PartitionRequest {
  resolve(answer: FetchAnswer): void;
  reject(error: unknown): void;
}

const IDLE_WAIT_MILLIS = 250;
/** A partition whose records are being processed will be back soon, and must not queue behind a long wait. */
const BUSY_WAIT_MILLIS = 10;
const ABORT_MARKER = 0;

export class Fetcher {
  /** By broker. A broker has an entry while it is being served. */
  private readonly queues = new Map<string, PendingFetch[]>();
  /** The broker of each partition that is being read. */
  private readonly readers = new Map<TopicPartition, string>();

  constructor(readonly cluster: Cluster) {}

  /**
   * Waits a moment at most, so the result may be empty.
   * @throws LostOffsets if the partition's log is no longer the one that the position is in.
   */
  fetch(place: TopicPartition, from: KafkaPosition): Promise<Fetched> {
    const { cluster } = this;
    const { library } = cluster;
    const { topic, partition } = place;
    const { offset } = from;
    const about = describeOffset(place, offset);
    return cluster.retrying(about, async () => {
      const metadata = await cluster.metadataOf(topic);
      const { topicId } = metadata;
      if (from.topicId !== undefined && from.topicId !== topicId)
        throw topicId === undefined
          ? new library.ProtocolError('UNKNOWN_TOPIC_ID')
          : recreatedTopic(about, topicId);
      const leader = cluster.leaderIn(metadata, partition);
      await checkTruncation(cluster, place, from, leader);
      // The broker refuses the request if the topic or the leader has changed since these checks.
      const leaderEpoch = leader.epoch;
      // One request names all its topics by id, or none.
      const key = `${addressOf(leader)} ${topicId === undefined}`;
      this.readers.set(place, key);
      const answer = await new Promise<FetchAnswer>((resolve, reject) => {
        const pending = { topic, topicId, partition, leaderEpoch, offset, resolve, reject };
        if (this.queues.get(key)?.push(pending) === undefined) void this.serve(leader, key, [pending]);
      });
      if (answer.errorCode !== 0) throw new library.ProtocolError(answer.errorCode);
      const { next, ...committed } = committedIn(answer, offset, about, library);
      return { ...committed, next: { offset: next, topicId, leaderEpoch } };
    });
  }

  /** Says that a partition will not be fetched again. */
  release(place: TopicPartition): void {
    this.readers.delete(place);
  }

  private async serve(broker: Address, key: string, queue: PendingFetch[]): Promise<void> {
    this.queues.set(key, queue);
    while (queue.length > 0) {
      await new Promise(setImmediate);
      const fetches = queue.splice(0);
      const readers = [...this.readers.values()].filter((each) => each === key).length;
      try {
        await this.request(broker, fetches, fetches.length < readers ? BUSY_WAIT_MILLIS : IDLE_WAIT_MILLIS);
      } catch (error) {
        // Those that have queued meanwhile would only wait for the same broker again.
        for (const pending of [...fetches, ...queue.splice(0)]) pending.reject(error);
      }
    }
    this.queues.delete(key);
  }

  private async request(
    broker: Address,
    fetches: readonly PendingFetch[],
    waitMillis: number,
  ): Promise<void> {
    const connection = await this.cluster.connectionTo(broker, true);
    const answers = await sendFetch(this.cluster.library, connection, fetches, waitMillis);
    // A broker fills its response in the order of the request, so the partitions that got no records go first in the
    // next request.
    const sizeAt = (index: number): number => answers[index].records?.length ?? 0;
    for (const index of [...fetches.keys()].sort((a, b) => sizeAt(a) - sizeAt(b)))
      fetches[index].resolve(answers[index]);
  }
}

/**
 * A broker also sends aborted records, and lists the offset at which each aborted transaction began. An abort marker
 * ends that transaction.
 */
function committedIn(
  { records, aborted }: FetchAnswer,
  offset: number,
  about: string,
  library: Library,
): Omit<Fetched, 'next'> & { next: number } {
  const ahead = aborted.toSorted((a, b) => b.firstOffset - a.firstOffset);
  const aborting = new Set<bigint>();
  const batches: StoredBatch[] = [];
  let next = offset;
  for (const batch of records === null ? [] : batchesIn(records, about)) {
    if (!isIntact(batch, library)) throw new library.ProtocolError('CORRUPT_MESSAGE');
    const { attributes, lastOffset, producerId } = batch;
    next = Math.max(next, lastOffset + 1);
    while (ahead.length > 0 && ahead.at(-1)!.firstOffset <= lastOffset) aborting.add(ahead.pop()!.producerId);
    if (attributes & IS_CONTROL) {
      const marker = new RecordCursor(batch, library);
      // The key is a version and a type, of two bytes each.
      if (marker.next() && marker.key![3] === ABORT_MARKER) aborting.delete(producerId);
    } else if (!(attributes & IS_TRANSACTIONAL && aborting.has(producerId))) batches.push(batch);
  }
  return { batches, next, abortedBy: aborted.map(({ producerId }) => producerId) };
}
