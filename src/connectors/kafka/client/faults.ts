// Sorts the client library's errors into those to retry, those that a restart may fix, and those that end a job.
import { KafkaError } from '../kafka-error.js';

/** The properties of the library's errors, and of Node's that they wrap. */
interface Fault extends Error {
  readonly code?: string;
  /** Kafka's name for an error that a broker answered with. */
  readonly apiId?: string;
  readonly canRetry?: boolean;
  readonly errors?: readonly Fault[];
  readonly response?: unknown;
}

/** Refused credentials, rights, versions, settings and messages, which Java's clients do not retry either. */
const FATAL_ERROR_CODES: readonly unknown[] = [
  'CLUSTER_AUTHORIZATION_FAILED',
  'GROUP_AUTHORIZATION_FAILED',
  'ILLEGAL_SASL_STATE',
  'INVALID_RECORD',
  'INVALID_TIMESTAMP',
  'INVALID_TOPIC_EXCEPTION',
  'INVALID_TRANSACTION_TIMEOUT',
  'SASL_AUTHENTICATION_FAILED',
  'TOPIC_AUTHORIZATION_FAILED',
  'TRANSACTIONAL_ID_AUTHORIZATION_FAILED',
  'UNSUPPORTED_COMPRESSION_TYPE',
  'UNSUPPORTED_FOR_MESSAGE_FORMAT',
  'UNSUPPORTED_SASL_MECHANISM',
  'UNSUPPORTED_VERSION',
];

/** The library does not mark these errors as retriable, but all of drey's requests are safe to repeat. */
const TRANSIENT_ERROR_CODES: readonly unknown[] = [
  'BROKER_NOT_AVAILABLE',
  'OPERATION_NOT_ATTEMPTED',
  'UNKNOWN_SERVER_ERROR',
];

/** Node's codes for a refused certificate, key or handshake. A handshake that is only cut off has none of them. */
const TLS_REFUSAL =
  /CERT|SIGNATURE|INVALID_(CA|PURPOSE)|^ERR_OSSL_|^ERR_SSL_.*(ALERT|VERSION|PROTOCOL|CIPHER)/;

const MOST_MESSAGES_SHOWN = 4;

/** Whether the same request may succeed later. */
export function isTransient(error: unknown): boolean {
  return !faultsIn(error).some((fault) => isFatal(fault) || isPermanentResponse(fault));
}

/** Whether a broker answered, if only with an error code. */
export function isBrokerResponse(error: unknown): boolean {
  return (error as Fault).response !== undefined;
}

/** The library throws if any part of an answer has an error code. This gives the answer all the same. */
export async function withPartialErrors<Answer>(asked: Promise<Answer>): Promise<Answer> {
  try {
    return await asked;
  } catch (error) {
    if (!isBrokerResponse(error)) throw error;
    return (error as Fault).response as Answer;
  }
}

/** The library's error is not passed on as the cause: it holds whole answers, with records in them. */
export function toKafkaError(about: string, error: unknown): KafkaError {
  const faults = faultsIn(error);
  const answers = faults.filter(({ apiId }) => apiId !== undefined);
  const code = (answers.findLast(isFatal) ?? answers.findLast(isPermanentResponse) ?? answers.at(-1))?.apiId;
  const messages = faults.filter(({ errors }) => !errors).map(({ message }) => message.replace(/\.?$/, '.'));
  const shown = [...new Set(messages)].slice(0, MOST_MESSAGES_SHOWN).join(' ');
  const isAccessFault = code === undefined || code.includes('SASL');
  const ending = isAccessFault ? 'Check the options brokers, tls and sasl.' : `(${code})`;
  return new KafkaError(`${about}: ${shown} ${ending}`, !faults.some(isFatal), code);
}

/** From the outermost error to its causes. */
function faultsIn(error: unknown): Fault[] {
  const fault = error as Fault;
  const inner = fault.errors ?? (fault.cause instanceof Error ? [fault.cause] : []);
  return [fault, ...inner.flatMap(faultsIn)];
}

function isFatal({ apiId, code, cause }: Fault): boolean {
  // Such as "Broker requires TLS". The library also blames the user for a cut handshake, but then gives the cause.
  const isMisconfiguration = code === 'PLT_KFK_USER' && cause === undefined;
  return FATAL_ERROR_CODES.includes(apiId) || TLS_REFUSAL.test(String(code)) || isMisconfiguration;
}

function isPermanentResponse({ apiId, canRetry }: Fault): boolean {
  return apiId !== undefined && !canRetry && !TRANSIENT_ERROR_CODES.includes(apiId);
}
