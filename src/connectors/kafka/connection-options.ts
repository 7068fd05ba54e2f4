import { type Duration, NON_EMPTY_TEXT } from '../../config/index.js';
import { type Secret, secret } from '../../closures/index.js';
import type { OptionTypes } from '../index.js';
import {
  type Bearer,
  CONFIDENTIAL,
  isBearer,
  isLogin,
  type Login,
  requireSecretOption,
  TIME_LIMIT,
  type TlsOptions,
} from './options.js';

/** SASL with a password. */
export interface SaslLogin extends Login {
  /** What the brokers' listener takes. */
  readonly mechanism: 'PLAIN' | 'SCRAM-SHA-256' | 'SCRAM-SHA-512';
}

/** SASL with an OAuth token. */
export interface SaslBearer extends Bearer {
  /** What the brokers' listener takes. */
  readonly mechanism: 'OAUTHBEARER';
  /** SASL extensions, such as Confluent Cloud's `logicalCluster`. */
  readonly extensions?: Readonly<Record<string, string>>;
}

/** How to reach Kafka. These may change before a resume, except for `brokers` in a bounded job. */
export interface KafkaConnectionOptions {
  /** Some of the brokers, each as `host:port`, in a list or with commas between them. */
  readonly brokers: string | readonly string[];
  /** How to authenticate. */
  readonly sasl?: SaslLogin | SaslBearer;
  /** Encrypts the connections. With `true`, Node's authorities are trusted. */
  readonly tls?: boolean | TlsOptions;
  /** The name in the brokers' logs and quotas. The default is `drey`. */
  readonly clientId?: string;
  /** How long to keep trying while brokers are away, before the job fails or restarts. The default is 2 min. */
  readonly retryTimeout?: Duration;
}

export interface Address {
  readonly host: string;
  readonly port: number;
}

/** The checked options, as they travel with a job. */
export interface Access<Tuning = unknown> {
  readonly brokers: readonly Address[];
  readonly concealed: Secret<Omit<KafkaConnectionOptions, 'brokers'> & Tuning>;
}

export const CONNECTION_OPTIONS: OptionTypes<KafkaConnectionOptions> = {
  brokers: CONFIDENTIAL,
  sasl: CONFIDENTIAL,
  tls: CONFIDENTIAL,
  clientId: NON_EMPTY_TEXT,
  retryTimeout: TIME_LIMIT,
};

const ADDRESS = /^(?:([\w.-]+)|\[([\da-f:.]+)\]):(\d{1,5})$/i;

/** `tuning` is wrapped as a secret too, only so that it may change before a job resumes. */
export function accessOf<Tuning>(
  name: string,
  options: KafkaConnectionOptions,
  tuning?: Tuning,
): Access<Tuning> {
  const { brokers, sasl, tls, clientId, retryTimeout } = options;
  const addresses = String(brokers)
    .split(',')
    .map((text) => ADDRESS.exec(text.trim()));
  requireSecretOption(
    addresses.every((match) => match !== null && Number(match[3]) < 2 ** 16),
    `${name} option brokers`,
    "addresses such as 'host:9092'",
  );
  requireSecretOption(
    sasl === undefined || isSasl(sasl),
    `${name} option sasl`,
    '{ mechanism, username, password } for PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512, or { mechanism, token } for OAUTHBEARER',
  );
  requireSecretOption(
    ['undefined', 'boolean', 'object'].includes(typeof tls),
    `${name} option tls`,
    'true, or an object such as { ca }',
  );
  return {
    brokers: addresses.map((match) => ({ host: match![1] ?? match![2], port: Number(match![3]) })),
    concealed: secret({ sasl, tls, clientId, retryTimeout, ...tuning! }),
  };
}

function isSasl(sasl: SaslLogin | SaslBearer): boolean {
  if (sasl?.mechanism === 'OAUTHBEARER') return isBearer(sasl);
  return isLogin(sasl) && ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512'].includes(sasl.mechanism);
}
