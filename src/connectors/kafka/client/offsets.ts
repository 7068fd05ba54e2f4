// Offsets by time, and those of a consumer group. They are numbers: a partition would take centuries to pass 2⁵³.
import type { TopicPartition } from '../checkpointed.js';
import { type Cluster, groupBy } from './cluster.js';

export const EARLIEST = -2;
/** The end of what is committed. */
export const LATEST = -1;
export const NO_OFFSET = -1;
export const READ_COMMITTED = 1;

export const NO_EPOCH = -1;
export const NOT_A_REPLICA = -1;
const NO_GENERATION = -1;

/** For partitions of one topic, the first offset at or after a time, or at `EARLIEST` or `LATEST`. */
export async function offsetsAt(
  cluster: Cluster,
  partitions: readonly TopicPartition[],
  time: number,
): Promise<number[]> {
  const { topic } = partitions[0];
  const answers = await cluster.retrying(`Topic ${topic}`, () =>
    cluster.toLeaders(partitions, (connection, led) => {
      const asked = led.map(({ partition }) => ({
        partitionIndex: partition,
        currentLeaderEpoch: NO_EPOCH,
        timestamp: BigInt(time),
      }));
      const { api } = cluster.library.listOffsetsV5;
      return api.async(connection, NOT_A_REPLICA, READ_COMMITTED, [{ name: topic, partitions: asked }]);
    }),
  );
  const found = answers.flatMap(({ topics }) => topics[0].partitions);
  const offsets = new Map(found.map(({ partitionIndex, offset }) => [partitionIndex, Number(offset)]));
  return partitions.map(({ partition }) => offsets.get(partition)!);
}

/** For partitions of one topic. */
export async function groupOffsets(
  cluster: Cluster,
  groupId: string,
  partitions: readonly TopicPartition[],
): Promise<number[]> {
  const topics = [
    { name: partitions[0].topic, partitionIndexes: partitions.map(({ partition }) => partition) },
  ];
  const answer = await cluster.retrying(`Group ${groupId}`, async () =>
    cluster.library.offsetFetchV5.api.async(
      await cluster.coordinatorOf('group', groupId),
      [{ groupId, topics }],
      false,
    ),
  );
  const offsets = new Map(
    answer.topics[0].partitions.map((each) => [each.partitionIndex, each.committedOffset]),
  );
  return partitions.map(({ partition }) => Number(offsets.get(partition)));
}

export async function commitOffsets(
  cluster: Cluster,
  groupId: string,
  offsets: readonly (TopicPartition & { readonly offset: number })[],
  millis: number,
): Promise<void> {
  const topics = Array.from(
    groupBy(offsets, ({ topic }) => topic),
    ([name, own]) => ({
      name,
      partitions: own.map(({ partition, offset }) => ({
        partitionIndex: partition,
        committedOffset: BigInt(offset),
        committedLeaderEpoch: NO_EPOCH,
        committedMetadata: '',
      })),
    }),
  );
  const commit = async (): Promise<unknown> => {
    const connection = await cluster.coordinatorOf('group', groupId);
    return cluster.library.offsetCommitV7.api.async(connection, groupId, NO_GENERATION, '', null, topics);
  };
  await cluster.retrying(`Group ${groupId}`, commit, millis);
}
