// Detects that a reader's position is no longer valid, because the log was truncated, its messages expired, or the
// topic was recreated.
import { describeOffset, type KafkaPosition, type TopicPartition } from '../checkpointed.js';
import { KafkaError } from '../kafka-error.js';
import type { Cluster, Leader } from './cluster.js';
import { EARLIEST, LATEST, NOT_A_REPLICA, offsetsAt } from './offsets.js';

const MISSING_PARTITION_MILLIS = 1000;

class LostOffsets extends KafkaError {
  constructor(
    message: string,
    code: string,
    /** The first message that has not been read. Its offset may be `EARLIEST`. */
    readonly resumeAt: KafkaPosition,
  ) {
    super(message, false, code);
  }
}

export function recreatedTopic(about: string, topicId: string): LostOffsets {
  return new LostOffsets(
    `${about}: expected the topic that this offset was read from, got another of the same name. The topic was deleted and created again, or the brokers are another cluster.`,
    'INCONSISTENT_TOPIC_ID',
    { offset: EARLIEST, topicId },
  );
}

/** After an election, asks the new leader where the earlier epoch ends in its log, as Java's consumer does (KIP-320). */
export async function checkTruncation(
  cluster: Cluster,
  place: TopicPartition,
  from: KafkaPosition,
  leader: Leader,
): Promise<void> {
  const { offset, leaderEpoch = -1 } = from;
  if (leaderEpoch < 0 || leader.epoch < 0 || leaderEpoch === leader.epoch) return;
  const { library } = cluster;
  // The metadata is older than the last answer.
  if (leader.epoch < leaderEpoch) throw new library.ProtocolError('FENCED_LEADER_EPOCH');
  const partitions = [{ partitionIndex: place.partition, currentLeaderEpoch: leader.epoch, leaderEpoch }];
  const connection = await cluster.connectionTo(leader);
  const { api } = library.offsetForLeaderEpochV3;
  const { topics } = await api.async(connection, NOT_A_REPLICA, [{ name: place.topic, partitions }]);
  const end = Number(topics[0].partitions[0].endOffset);
  if (end >= offset) return;
  // A leader that knows nothing of the epoch answers -1.
  const cut =
    end < 0 ? 'to an unknown offset' : `to offset ${end}, and the messages from there on have been replaced`;
  throw new LostOffsets(
    `${describeOffset(place, offset)}: expected the log that was read, got one that a new leader has cut back ${cut}.`,
    'OFFSET_OUT_OF_RANGE',
    { ...from, offset: end < 0 ? EARLIEST : end, leaderEpoch: leader.epoch },
  );
}

/** Describes the loss that made a fetch fail. Any other error is thrown again. */
export async function asLostOffsets(
  error: unknown,
  cluster: Cluster,
  place: TopicPartition,
  { offset, topicId }: KafkaPosition,
): Promise<LostOffsets> {
  if (error instanceof LostOffsets) return error;
  if (!(error instanceof KafkaError) || error.code !== 'OFFSET_OUT_OF_RANGE') throw error;
  const [[first], [end]] = await Promise.all(
    [EARLIEST, LATEST].map((time) => offsetsAt(cluster, [place], time)),
  );
  const cause =
    offset < first
      ? `the partition now starts at ${first}, so ${first - offset} offsets were removed before they were read`
      : `the partition ends at ${end}, so it was cut back, or deleted and created again`;
  return new LostOffsets(`${describeOffset(place, offset)}: ${cause}.`, error.code, {
    offset: first,
    topicId,
  });
}

export async function positionAfterLoss(
  { resumeAt }: LostOffsets,
  cluster: Cluster,
  place: TopicPartition,
): Promise<KafkaPosition> {
  if (resumeAt.offset !== EARLIEST) return resumeAt;
  const { topic, partition } = place;
  // The new topic may have fewer partitions, and get more later. The search for new ones refreshes the metadata.
  while (cluster.isOpen) {
    const { leaders } = await cluster.retrying(`Topic ${topic}`, () => cluster.metadataOf(topic));
    if (partition < leaders.length) break;
    await cluster.pause(MISSING_PARTITION_MILLIS);
  }
  const [offset] = await offsetsAt(cluster, [place], EARLIEST);
  return { ...resumeAt, offset };
}
