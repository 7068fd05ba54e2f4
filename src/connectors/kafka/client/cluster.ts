// Finds the right broker for a request, and retries while the cluster changes. The library's own consumer and producer
// cannot resume from a checkpoint, so drey uses only its connections and its protocol. Kafka 3.0 to 4 supports the
// request versions used here. Versions with topic ids are used only where the brokers offer them.
import type { Connection, ConnectionPool } from '@platformatic/kafka';
import { pause } from '../../../runtime/index.js';
import type { TopicPartition } from '../checkpointed.js';
import type { Access, Address } from '../connection-options.js';
import { KafkaError } from '../kafka-error.js';
import { addressOf, askBrokersInOrder, closePool, createPool, supportsTopicIds } from './connections.js';
import { isTransient, toKafkaError, withPartialErrors } from './faults.js';
import { type Library, loadLibrary } from './library.js';

export interface Leader extends Address {
  /** It rises with each election. Negative if the brokers keep none. */
  readonly epoch: number;
}

export interface TopicMetadata {
  /** A topic that is deleted and created again gets another. Absent before Kafka 3.1. */
  readonly topicId: string | undefined;
  readonly brokers: readonly Address[];
  /** By partition. An offline partition has no leader. */
  readonly leaders: readonly (Leader | undefined)[];
}

const COORDINATOR_TYPES = { group: 0, transaction: 1 };
const DEFAULT_RETRY_MILLIS = 120_000;
/** Until a broker has answered once, a wrong address is likelier than an outage. */
const FIRST_CONTACT_MILLIS = 10_000;
const LONGEST_PAUSE_MILLIS = 1000;
/** A request gets a quarter of the time for retries, within these bounds. The upper one is Java's default. */
const REQUEST_MILLIS = { least: 5000, most: 30_000 };
const NO_TOPIC_ID = '00000000-0000-0000-0000-000000000000';

export class Cluster {
  private readonly pool: ConnectionPool;
  /**
   * A broker answers a connection's requests in order. A fetch waits for records, so fetches have their own
   * connections.
   */
  private readonly fetchPool: ConnectionPool;
  private readonly closing = new AbortController();
  private readonly retryMillis: number;
  private readonly metadata = new Map<string, Promise<TopicMetadata>>();
  private readonly coordinators = new Map<string, Address>();
  /** The brokers to ask for metadata, in order: the last one that answered comes first. */
  private candidates: readonly Address[];
  private hasConnected = false;
  private hasTopicIds: boolean | undefined;

  private constructor(
    readonly library: Library,
    private readonly access: Access,
    private readonly createsTopics: boolean,
  ) {
    const options = access.concealed.value;
    this.retryMillis = (options.retryTimeout as number | undefined) ?? DEFAULT_RETRY_MILLIS;
    const requestMillis = Math.min(Math.max(this.retryMillis / 4, REQUEST_MILLIS.least), REQUEST_MILLIS.most);
    this.pool = createPool(library, options, Math.ceil(requestMillis));
    this.fetchPool = createPool(library, options, Math.ceil(requestMillis));
    this.candidates = access.brokers;
    process.getBuiltinModule('node:events').setMaxListeners(0, this.closing.signal);
  }

  /** It connects when a request needs it. `createsTopics` lets brokers that are set to do so make a missing topic. */
  static async open(access: Access, createsTopics = false): Promise<Cluster> {
    return new Cluster(await loadLibrary(), access, createsTopics);
  }

  static async using<Result>(access: Access, use: (cluster: Cluster) => Promise<Result>): Promise<Result> {
    const cluster = await Cluster.open(access);
    try {
      return await use(cluster);
    } finally {
      await cluster.close();
    }
  }

  get isOpen(): boolean {
    return !this.closing.signal.aborted;
  }

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.all([this.pool, this.fetchPool].map(closePool));
  }

  /** Resolves after that long, or as soon as the cluster is closed. */
  pause(millis: number): Promise<void> {
    return pause(millis, this.closing.signal);
  }

  /** Runs requests, and retries them after a transient error. `about` starts the error's message. */
  async retrying<Result>(
    about: string,
    attempt: () => Promise<Result>,
    limit = this.retryMillis,
  ): Promise<Result> {
    let failingSince: number | undefined;
    for (let delay = 10; ; delay = Math.min(2 * delay, LONGEST_PAUSE_MILLIS)) {
      try {
        return await attempt();
      } catch (error) {
        if (error instanceof KafkaError) throw error;
        const waited = Date.now() - (failingSince ??= Date.now());
        const isOver = waited >= (this.hasConnected ? limit : Math.min(limit, FIRST_CONTACT_MILLIS));
        this.forgetMetadata();
        // A broker that is cut off from the others answers with stale metadata, so another one is asked next.
        this.candidates = [...this.candidates.slice(1), this.candidates[0]];
        if (!isTransient(error) || isOver || !this.isOpen) throw toKafkaError(about, error);
        await this.pause(delay);
      }
    }
  }

  /** Makes the next requests ask again for leaders and coordinators. */
  forgetMetadata(): void {
    this.metadata.clear();
    this.coordinators.clear();
  }

  async connectionTo(broker: Address, isForFetching = false): Promise<Connection> {
    return (isForFetching ? this.fetchPool : this.pool).get(broker);
  }

  metadataOf(topic: string): Promise<TopicMetadata> {
    if (!this.metadata.has(topic)) this.metadata.set(topic, this.askForMetadata(topic));
    return this.metadata.get(topic)!;
  }

  async leaderOf({ topic, partition }: TopicPartition): Promise<Leader> {
    return this.leaderIn(await this.metadataOf(topic), partition);
  }

  leaderIn({ leaders }: TopicMetadata, partition: number): Leader {
    const leader = leaders.at(partition);
    if (leader === undefined) throw new this.library.ProtocolError('LEADER_NOT_AVAILABLE');
    return leader;
  }

  /** Sends one request to each leader, for the partitions of one topic that it leads. */
  async toLeaders<Item extends TopicPartition, Answer>(
    items: readonly Item[],
    send: (connection: Connection, items: Item[]) => Promise<Answer>,
  ): Promise<Answer[]> {
    const leaders = await Promise.all(items.map((item) => this.leaderOf(item)));
    const groups = groupBy([...items.keys()], (index) => addressOf(leaders[index]));
    return Promise.all(
      Array.from(groups.values(), async (indexes) =>
        send(
          await this.connectionTo(leaders[indexes[0]]),
          indexes.map((index) => items[index]),
        ),
      ),
    );
  }

  async coordinatorOf(kind: keyof typeof COORDINATOR_TYPES, id: string): Promise<Connection> {
    const key = `${kind} ${id}`;
    let coordinator = this.coordinators.get(key);
    if (coordinator === undefined) {
      const { api } = this.library.findCoordinatorV2;
      const answer = await this.toAnyBroker((connection) =>
        api.async(connection, COORDINATOR_TYPES[kind], [id]),
      );
      [coordinator] = answer.coordinators;
      // Each transaction has an id of its own, so only the latest is worth keeping.
      this.coordinators.clear();
      this.coordinators.set(key, coordinator);
    }
    return this.connectionTo(coordinator);
  }

  /** For a request that every broker can answer, and that may be sent to several. */
  toAnyBroker<Answer>(send: (connection: Connection) => Promise<Answer>): Promise<Answer> {
    return this.askCandidates(async (broker) => send(await this.connectionTo(broker)));
  }

  private async askCandidates<Answer>(ask: (broker: Address) => Promise<Answer>): Promise<Answer> {
    const [broker, answer] = await askBrokersInOrder(
      this.candidates,
      async (each) => [each, await ask(each)] as const,
    );
    this.hasConnected = true;
    this.candidates = distinct([broker, ...this.candidates]);
    return answer;
  }

  private async askForMetadata(topic: string): Promise<TopicMetadata> {
    const { library } = this;
    const { brokers, topics, withIds } = await this.askCandidates(async (broker) => {
      // Only readers need ids. If this question goes unanswered, it is asked again with the next request for metadata.
      if (!this.createsTopics && this.hasTopicIds === undefined)
        await supportsTopicIds(await this.connectionTo(broker), library).then(
          (answer) => (this.hasTopicIds = answer),
          () => {},
        );
      const withIds = this.hasTopicIds === true;
      const { api } = withIds ? library.metadataV12 : library.metadataV8;
      const asked = api.async(await this.connectionTo(broker), [topic], this.createsTopics);
      // One partition that is offline must not stop the others.
      return { ...(await withPartialErrors<Awaited<typeof asked>>(asked)), withIds };
    });
    const known = distinct([...this.access.brokers, ...brokers]);
    const isKnown = (broker: Address): boolean => known.some((each) => addressOf(each) === addressOf(broker));
    this.candidates = distinct([...this.candidates.filter(isKnown), ...known]);
    const [{ errorCode, topicId, partitions }] = topics;
    if (errorCode !== 0) throw new library.ProtocolError(errorCode);
    const leaders = partitions
      .toSorted((a, b) => a.partitionIndex - b.partitionIndex)
      .map(({ leaderId, leaderEpoch }) => {
        const broker = brokers.find(({ nodeId }) => nodeId === leaderId);
        return broker && { host: broker.host, port: broker.port, epoch: leaderEpoch };
      });
    return { topicId: withIds && topicId !== NO_TOPIC_ID ? topicId : undefined, brokers, leaders };
  }
}

function distinct(brokers: readonly Address[]): Address[] {
  return [...new Map(brokers.map((broker) => [addressOf(broker), broker])).values()];
}

export function groupBy<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.get(key)?.push(item) === undefined) groups.set(key, [item]);
  }
  return groups;
}
