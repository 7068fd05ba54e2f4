// What checkpoints hold for the source and the sink. Public declarations name these types, so this file must not
// depend on the Kafka client, which a user of the registry alone does not have.

export interface TopicPartition {
  readonly topic: string;
  readonly partition: number;
}

export interface KafkaSplit extends TopicPartition {
  readonly start: number;
  /** The first offset that is not read. */
  readonly stop: number;
  /** Of the topic in which `start` was looked up. Absent before Kafka 3.1, and in checkpoints of drey 0.2. */
  readonly topicId?: string;
}

/**
 * The next offset to read, with the topic id and the leader epoch, which show whether the log has been replaced or
 * truncated.
 */
export interface KafkaPosition {
  readonly offset: number;
  readonly topicId?: string;
  /** Of the leader that last answered for this offset. */
  readonly leaderEpoch?: number;
}

/** Checkpoints of drey 0.2 hold the offset alone. */
export type StoredPosition = KafkaPosition | number;

export function positionIn(split: KafkaSplit, stored: StoredPosition | undefined): KafkaPosition {
  return typeof stored === 'object' ? stored : { offset: stored ?? split.start, topicId: split.topicId };
}

export function describeOffset({ topic, partition }: TopicPartition, offset: number): string {
  return `Topic ${topic}, partition ${partition}, offset ${offset}`;
}

/** What has been written to one partition. */
export interface Written {
  readonly partition: number;
  readonly firstOffset: number;
  count: number;
}

export interface ProducerIdentity {
  readonly producerId: bigint;
  readonly producerEpoch: number;
}

/**
 * A transaction that waits for its commit. Its id is never used again: a replayed commit would otherwise commit the
 * newer transaction, or look like that of an expired one.
 */
export interface PreparedTransaction extends ProducerIdentity {
  readonly transactionalId: string;
  readonly topic: string;
  readonly written: readonly Written[];
}
