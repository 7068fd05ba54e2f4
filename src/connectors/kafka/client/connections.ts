// The connections to brokers, and the choice of a broker for a request that any of them can answer.
import type { Connection, ConnectionOptions, ConnectionPool } from '@platformatic/kafka';
import type { Address, KafkaConnectionOptions, SaslBearer } from '../connection-options.js';
import { isBrokerResponse } from './faults.js';
import type { Library } from './library.js';

/** How long to wait for one broker before the next is asked too. */
const NEXT_BROKER_MILLIS = 1000;

export function addressOf({ host, port }: Address): string {
  return `${host}:${port}`;
}

export function createPool(
  library: Library,
  { sasl, tls, clientId = 'drey' }: Omit<KafkaConnectionOptions, 'brokers'>,
  timeoutMillis: number,
): ConnectionPool {
  return new library.ConnectionPool(clientId, {
    sasl: sasl?.mechanism === 'OAUTHBEARER' ? bearerOptions(sasl, library) : sasl,
    tls: tls === true ? {} : tls || undefined,
    connectTimeout: timeoutMillis,
    requestTimeout: timeoutMillis,
  } as ConnectionOptions);
}

/** The library would wait for a hung broker to take what is still to be sent. */
export async function closePool(pool: ConnectionPool): Promise<void> {
  const connections = Array.from(pool, ([, connection]) => connection);
  const closing = pool.close();
  for (const { socket } of connections) socket?.destroy();
  await closing.catch(() => {});
}

/**
 * Asks the brokers in order until one answers. If a broker is slow, its request stays open while the next broker is
 * asked.
 */
export function askBrokersInOrder<Answer>(
  brokers: readonly Address[],
  ask: (broker: Address) => Promise<Answer>,
): Promise<Answer> {
  const errors: unknown[] = [];
  let timer: NodeJS.Timeout | undefined;
  let asked = 0;
  return new Promise<Answer>((resolve, reject) => {
    const askNext = (): void => {
      clearTimeout(timer);
      if (asked >= brokers.length) return;
      timer = setTimeout(askNext, NEXT_BROKER_MILLIS);
      ask(brokers[asked++]).then(resolve, (error: unknown) => {
        if (isBrokerResponse(error)) reject(error);
        else if (errors.push(error) === brokers.length) reject(new AggregateError(errors));
        else askNext();
      });
    };
    askNext();
  }).finally(() => {
    asked = brokers.length;
    clearTimeout(timer);
  });
}

/** Whether a broker has the versions of Metadata and Fetch that name topics by id, which came with Kafka 3.1. */
export async function supportsTopicIds(connection: Connection, library: Library): Promise<boolean> {
  const { apiKeys } = await library.apiVersionsV1.api.async(connection, '', '');
  return [library.metadataV12.api, library.fetchV13.api].every(({ key, version }) =>
    apiKeys.some(({ apiKey, maxVersion }) => apiKey === key && maxVersion >= version),
  );
}

function bearerOptions(sasl: SaslBearer, library: Library): ConnectionOptions['sasl'] {
  return {
    ...sasl,
    oauthBearerExtensions: sasl.extensions,
    // A broker refuses a token with a message in place of an error code (RFC 7628).
    authBytesValidator: (refusal, done) =>
      done(refusal.length === 0 ? null : new library.ProtocolError('SASL_AUTHENTICATION_FAILED'), refusal),
  };
}
