// The Fetch request, by topic name (version 11) or by topic id (version 13). Unlike the library's reader of the answer,
// this one leaves the records as bytes.
import type { Connection, Reader } from '@platformatic/kafka';
import type { TopicPartition } from '../checkpointed.js';
import { groupBy } from './cluster.js';
import type { Library } from './library.js';
import { NO_EPOCH, READ_COMMITTED } from './offsets.js';

export interface PartitionRequest extends TopicPartition {
  readonly topicId: string | undefined;
  readonly leaderEpoch: number;
  readonly offset: number;
}

/** What a broker says of one partition. */
export interface FetchAnswer {
  readonly errorCode: number;
  readonly aborted: readonly { readonly producerId: bigint; readonly firstOffset: number }[];
  readonly records: Buffer | null;
}

interface Answers {
  readonly errorCode: number;
  /** By the topic's id or name, a colon and the partition. */
  readonly answers: ReadonlyMap<string, FetchAnswer>;
}

const PARTITION_BYTES = 1024 * 1024;
const ANSWER_BYTES = 16 * 1024 * 1024;
const NO_SESSION = [0, -1] as const;
const FIRST_VERSION_WITH_IDS = 13;
/** A broker that throttles a client answers for no partition. */
const NOTHING: FetchAnswer = { errorCode: 0, aborted: [], records: null };

/** Gives an answer for each request. Either all of them have a topic id, or none. */
export async function sendFetch(
  library: Library,
  connection: Connection,
  requests: readonly PartitionRequest[],
  waitMillis: number,
): Promise<FetchAnswer[]> {
  const topics = Array.from(groupBy(requests, topicOf), ([topicId, own]) => ({
    topicId,
    partitions: own.map(({ partition, leaderEpoch, offset }) => ({
      partition,
      fetchOffset: BigInt(offset),
      currentLeaderEpoch: leaderEpoch,
      lastFetchedEpoch: NO_EPOCH,
      partitionMaxBytes: PARTITION_BYTES,
    })),
  }));
  const hasIds = requests[0].topicId !== undefined;
  const { api, createRequest } = hasIds ? library.fetchV13 : library.fetchV11;
  const send = library.createAPI<Parameters<typeof library.fetchV11.createRequest>, Answers>(
    api.key,
    api.version,
    createRequest,
    readAnswers,
    hasIds,
    hasIds,
  );
  const limits = [waitMillis, 1, ANSWER_BYTES] as const;
  const { errorCode, answers } = await send.async(
    connection,
    ...limits,
    READ_COMMITTED,
    ...NO_SESSION,
    topics,
    [],
    '',
  );
  if (errorCode !== 0) throw new library.ProtocolError(errorCode);
  return requests.map((request) => answers.get(`${topicOf(request)}:${request.partition}`) ?? NOTHING);
}

function topicOf({ topic, topicId }: PartitionRequest): string {
  return topicId ?? topic;
}

function readAnswers(_correlationId: number, _key: number, version: number, reader: Reader): Answers {
  // The version with ids also has compact lengths and tagged fields.
  const hasIds = version >= FIRST_VERSION_WITH_IDS;
  const listOf = <Item>(read: () => Item): Item[] => reader.readNullableArray(read, hasIds, hasIds) ?? [];
  const [throttleTime, sessionId, watermarks, readReplica] = [4, 4, 3 * 8, 4];
  const errorCode = reader.skip(throttleTime).readInt16();
  reader.skip(sessionId);
  const topics = listOf(() => {
    const topic = hasIds ? reader.readUUID() : reader.readString(false);
    return listOf((): [string, FetchAnswer] => {
      const [partition, errorCode] = [reader.readInt32(), reader.readInt16()];
      reader.skip(watermarks);
      const aborted = listOf(() => ({
        producerId: reader.readInt64(),
        firstOffset: Number(reader.readInt64()),
      }));
      const records = reader.skip(readReplica).readNullableBytes(hasIds);
      return [`${topic}:${partition}`, { errorCode, aborted, records }];
    });
  });
  return { errorCode, answers: new Map(topics.flat()) };
}
