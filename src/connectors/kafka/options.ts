// What the registry's, the source's and the sink's options have in common.
import { ConfigurationError, DURATION, restrict, TEXT, type ValueType } from '../../config/index.js';

/** How to make a TLS connection. Certificates and keys are the content of their files, and not paths. */
export interface TlsOptions {
  /** The authorities to trust, as PEM, in place of Node's. */
  readonly ca?: string | Uint8Array | readonly (string | Uint8Array)[];
  /** The client's certificate, as PEM. */
  readonly cert?: string | Uint8Array;
  /** The client's private key, as PEM. */
  readonly key?: string | Uint8Array;
  /** The client's certificate and key, as PKCS #12. */
  readonly pfx?: Uint8Array;
  /** Opens `key` or `pfx`. */
  readonly passphrase?: string;
  /** The name that the server's certificate must have, if not its host's. */
  readonly servername?: string;
}

/** A user's name and password. */
export interface Login {
  /** The name, or an API key. */
  readonly username: string;
  /** The password, or an API secret. */
  readonly password: string;
}

/** An OAuth token. */
export interface Bearer {
  /** A function is asked whenever the token is needed, so it can renew it. */
  readonly token: string | (() => string | Promise<string>);
}

export const TOPIC = restrict(TEXT, "a topic's name, of letters, digits and . _ -", (name) =>
  /^[\w.-]{1,249}$/.test(name),
);

export const TIME_LIMIT = restrict(
  DURATION,
  "a duration such as '30 s', of at most 24 days",
  (millis) => millis >= 1 && millis < 2 ** 31,
);

export const A_FUNCTION: ValueType<unknown> = {
  expected: 'a function',
  parse: (value) => (typeof value === 'function' ? value : undefined),
};

/** For an option that is checked by {@link requireSecretOption}. */
export const CONFIDENTIAL: ValueType<unknown> = { expected: 'a value', parse: (value) => value };

/** Unlike other checks, it does not repeat the value, which may hold a credential. */
export function requireSecretOption(isValid: boolean, name: string, expected: string): void {
  if (!isValid) throw new ConfigurationError(`${name}: expected ${expected}, got something else (not shown)`);
}

export function isLogin(value: unknown): value is Login {
  const { username, password } = Object(value) as Partial<Login>;
  return typeof username === 'string' && typeof password === 'string';
}

export function isBearer(value: unknown): value is Bearer {
  return ['string', 'function'].includes(typeof (Object(value) as Partial<Bearer>).token);
}
