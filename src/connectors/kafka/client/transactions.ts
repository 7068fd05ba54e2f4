// Ends transactions, also those that another process began.
import type { PreparedTransaction, ProducerIdentity } from '../checkpointed.js';
import { KafkaError } from '../kafka-error.js';
import type { Cluster } from './cluster.js';
import { Fetcher } from './fetcher.js';
import { Producer } from './producer.js';

/** What a broker says of a transaction that it has aborted. */
export const ABORTED_CODES: readonly unknown[] = [
  'INVALID_PRODUCER_EPOCH',
  'PRODUCER_FENCED',
  'INVALID_TXN_STATE',
];
/** After a week, by default, a broker has forgotten a transaction's id. */
const EXPIRED_TRANSACTION_ID = 'INVALID_PRODUCER_ID_MAPPING';
const ABORT_ONLY_MILLIS = 1000;

export async function endTransaction(
  cluster: Cluster,
  id: string,
  { producerId, producerEpoch }: ProducerIdentity,
  outcome: 'commit' | 'abort',
  millis?: number,
): Promise<void> {
  const end = async (): Promise<unknown> => {
    const connection = await cluster.coordinatorOf('transaction', id);
    return cluster.library.endTxnV1.api.async(
      connection,
      id,
      producerId,
      producerEpoch,
      outcome === 'commit',
    );
  };
  await cluster.retrying(`Transaction ${id}`, end, millis);
}

/** Gives what was lost, as a sentence, or undefined if the transaction is now committed or already was. */
export async function commitTransaction(
  cluster: Cluster,
  transaction: PreparedTransaction,
): Promise<string | undefined> {
  const { transactionalId: id, topic, written } = transaction;
  try {
    await endTransaction(cluster, id, transaction, 'commit');
    return undefined;
  } catch (error) {
    const code = error instanceof KafkaError ? error.code : undefined;
    if (code !== EXPIRED_TRANSACTION_ID && !ABORTED_CODES.includes(code)) throw error;
    const outcome = code === EXPIRED_TRANSACTION_ID ? await outcomeInLog(cluster, transaction) : 'aborted';
    if (outcome === 'committed') return undefined;
    const total = written.reduce((sum, { count }) => sum + count, 0);
    const places = written.map(
      (each) => `${each.count} in partition ${each.partition} from offset ${each.firstOffset}`,
    );
    const what = `${total} messages for the topic ${topic}`;
    return outcome === 'aborted'
      ? `Transaction ${id} expired before it was committed, so ${what} are lost: ${places.join(', ')}.`
      : `Transaction ${id} is too old for Kafka to say whether it was committed, so ${what} may be lost: ${places.join(', ')}.`;
  }
}

/** A transaction was committed if a reader of committed records can see its first record. */
async function outcomeInLog(
  cluster: Cluster,
  { topic, producerId, written: [{ partition, firstOffset }] }: PreparedTransaction,
): Promise<'committed' | 'aborted' | 'unknown'> {
  try {
    const { batches, abortedBy } = await new Fetcher(cluster).fetch(
      { topic, partition },
      { offset: firstOffset },
    );
    if (batches.some((batch) => batch.producerId === producerId)) return 'committed';
    return abortedBy.includes(producerId) ? 'aborted' : 'unknown';
  } catch (error) {
    if (error instanceof KafkaError && error.code === 'OFFSET_OUT_OF_RANGE') return 'unknown';
    throw error;
  }
}

/** Open transactions hold back every reader of committed records, until they are aborted or expire. */
export async function abortOpenTransactions(
  cluster: Cluster,
  topic: string,
  isOurs: (transactionalId: string) => boolean,
): Promise<void> {
  const answers = await cluster.retrying('Open transactions', async () => {
    const connections = await Promise.all(
      (await cluster.metadataOf(topic)).brokers.map((each) => cluster.connectionTo(each)),
    );
    return Promise.all(
      connections.map((each) =>
        cluster.library.listTransactionsV0.api.async(each, ['ONGOING'], [], -1n, null),
      ),
    );
  });
  for (const { transactionalId } of answers.flatMap(({ transactionStates }) => transactionStates))
    if (isOurs(transactionalId)) await Producer.start(cluster, topic, transactionalId, ABORT_ONLY_MILLIS);
}
