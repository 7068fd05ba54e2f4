// Requests to a registry: authentication, the time limit and retries. No error holds a credential.
import type { RequestOptions } from 'node:https';
import { type Bearer, isLogin, type Login, type TlsOptions } from '../options.js';

/**
 * A request that a schema registry refused or did not answer, or a registered schema that drey cannot use.
 *
 * @example
 * ```ts
 * const registry = new SchemaRegistry({ url: 'http://127.0.0.1:8081' });
 * await registry.serde(Types.INT, { topic: 'counts' }).catch((error) => {
 *   if (error instanceof SchemaRegistryError && error.status === 409) console.error('The type is incompatible.');
 * });
 * ```
 * @see docs/schema-registry.md
 */
export class SchemaRegistryError extends Error {
  /** The class's name. */
  override readonly name = 'SchemaRegistryError';

  /** @internal */
  constructor(
    message: string,
    /** The HTTP status, if the registry answered with an error. */
    readonly status?: number,
    /** The registry's `error_code`, such as 40401 for an unknown subject. */
    readonly code?: number,
  ) {
    super(message);
  }
}

export interface Endpoint {
  /** Without credentials, and without a slash at the end. */
  readonly urls: readonly string[];
  readonly auth?: Login | Bearer;
  readonly headers?: Readonly<Record<string, string>>;
  readonly tls?: TlsOptions;
  readonly timeout: number;
  readonly retries: number;
  readonly retryDelay: number;
}

interface Answer {
  /** Absent if none came. */
  readonly status?: number;
  readonly text: string;
}

const MEDIA_TYPE = 'application/vnd.schemaregistry.v1+json';
const RETRIED_STATUSES = [undefined, 408, 429, 500, 502, 503, 504];
const LONGEST_DELAY = 20_000;
const LARGEST_ANSWER = 64 * 1024 * 1024;

const REMEDIES: Partial<Record<number, string>> = {
  401: 'Check the option auth.',
  403: 'Check the option auth, and what its user may do.',
  409: "Make the change compatible with the subject's earlier versions, or use another subject.",
};

/** Posts `body`, or gets if there is none. `about` is the subject or id, for errors. */
export async function callRegistry<Result>(
  endpoint: Endpoint,
  about: string,
  path: string,
  body?: object,
): Promise<Result> {
  const { urls, retries, retryDelay } = endpoint;
  const attempts = (retries + 1) * urls.length;
  for (let attempt = 1; ; attempt++) {
    const url = urls[(attempt - 1) % urls.length];
    let headers: Record<string, string> = {};
    const { status, text } = await headersOf(endpoint).then(
      (made) => exchange(url + path, endpoint, (headers = made), body && JSON.stringify(body)),
      // The token's provider may be away for a moment, as the registry may.
      (error: unknown): Answer => {
        if (attempt === attempts) throw error;
        return { text: '' };
      },
    );
    const json = parseObject(text);
    if (status !== undefined && status < 300 && json !== undefined) return json as Result;
    if (attempt === attempts || !RETRIED_STATUSES.includes(status)) {
      const { message, error_code: code } = (json ?? {}) as { message?: string; error_code?: number };
      const cause =
        status === undefined
          ? `did not answer (${text}). Check the options url and tls.`
          : message === undefined
            ? `answered ${status}, and not as a schema registry does. ${REMEDIES[status] ?? 'Check the option url.'}`
            : `answered ${code || status}: ${message.replace(/\.?$/, '.')} ${REMEDIES[status] ?? ''}`;
      const shown = withoutCredentials(`${about}: the registry at ${url} ${cause}`.trim(), endpoint, headers);
      throw new SchemaRegistryError(shown, status, code);
    }
    if (attempt % urls.length !== 0) continue;
    const longest = Math.min(retryDelay * 2 ** (attempt / urls.length - 1), LONGEST_DELAY);
    await new Promise((resolve) => setTimeout(resolve, Math.random() * longest));
  }
}

async function headersOf({ auth, headers }: Endpoint): Promise<Record<string, string>> {
  const common = { accept: `${MEDIA_TYPE}, application/json`, 'content-type': MEDIA_TYPE, ...headers };
  if (auth === undefined) return common;
  const authorization = isLogin(auth)
    ? `Basic ${Buffer.from(`${auth.username}:${auth.password}`).toString('base64')}`
    : `Bearer ${typeof auth.token === 'function' ? await auth.token() : auth.token}`;
  return { ...common, authorization };
}

/** A proxy's error may quote the request. */
function withoutCredentials(text: string, { auth }: Endpoint, headers: Record<string, string>): string {
  return [headers.authorization?.split(' ').at(-1), isLogin(auth) && auth.password].reduce<string>(
    (shown, credential) => (credential ? shown.replaceAll(credential, '******') : shown),
    text,
  );
}

/** Node's `fetch` takes no certificates. Redirects are not followed, as they would carry the credentials along. */
function exchange(
  url: string,
  { tls, timeout }: Endpoint,
  headers: Record<string, string>,
  body: string | undefined,
): Promise<Answer> {
  const { request } = process.getBuiltinModule(url.startsWith('https:') ? 'node:https' : 'node:http');
  const signal = AbortSignal.timeout(timeout);
  const options = { ...tls, method: body === undefined ? 'GET' : 'POST', headers, signal } as RequestOptions;
  return new Promise((resolve) => {
    const fail = ({ message, code }: NodeJS.ErrnoException): void =>
      resolve({ text: signal.aborted ? `no answer within ${timeout} ms` : message || String(code) });
    const sent = request(url, options, (response) => {
      let text = '';
      response.setEncoding('utf8').on('error', fail);
      response.on('data', (part: string) => {
        text += part;
        if (text.length > LARGEST_ANSWER) response.destroy(new Error('its answer is larger than 64 MiB'));
      });
      response.on('end', () => resolve({ status: response.statusCode, text }));
    });
    sent.on('error', fail).end(body);
  });
}

function parseObject(text: string): object | undefined {
  try {
    return Object(JSON.parse(text)) as object;
  } catch {
    return undefined;
  }
}
