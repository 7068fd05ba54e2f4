import { setTimeout as sleep } from 'node:timers/promises';
import type { ExecutionConfig } from '../../config/index.js';
import { JobError, messageOf } from '../../runtime/index.js';
import { asCause, rootCauseIn } from '../failures.js';

const ANSWER_MILLIS = 30_000;
/** The statuses with which Flink says that it is unavailable for now, as during a leader election. */
const UNAVAILABLE = 503;

type Method = 'GET' | 'POST' | 'PATCH' | 'DELETE';

interface Reply {
  readonly status: number;
  readonly text: string;
}

/** Flink has answered with an error. */
export class RestError extends JobError {
  constructor(
    readonly status: number,
    readonly javaStack: string,
  ) {
    super(`Flink refused a request: ${rootCauseIn(javaStack)}`, asCause(javaStack));
  }
}

/** Calls Flink's REST API. */
export class RestClient {
  /** With `rest.path`. */
  readonly origin: string;
  /** A cluster that has never answered is more likely a wrong address, which should not take a minute to show. */
  private retriesConnections: boolean;

  constructor(private readonly config: ExecutionConfig) {
    this.retriesConnections = config.hasOption('rest.retry.max-attempts');
    const path = `/${config.getOption('rest.path').trim()}`.replace(/\/+/g, '/').replace(/\/$/, '');
    const address = config.getOption('rest.address');
    const scheme = config.getOption('security.ssl.rest.enabled') ? 'https' : 'http';
    const isBareIpv6 = /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(address);
    this.origin = `${scheme}://${isBareIpv6 ? `[${address}]` : address}:${config.getOption('rest.port')}${path}`;
  }

  get<Answer>(path: string): Promise<Answer> {
    return this.request('GET', path);
  }

  /** Retries what Flink's own client does: a connection that failed, and a JobManager that is unavailable. */
  async request<Answer>(
    method: Method,
    path: string,
    body?: object,
    millis = ANSWER_MILLIS,
  ): Promise<Answer> {
    for (let retries = this.config.getOption('rest.retry.max-attempts'); ; retries--) {
      const reply = await this.send(method, path, body, AbortSignal.timeout(millis)).catch((error) => {
        if (retries === 0 || !this.retriesConnections) throw error;
      });
      this.retriesConnections = true;
      if (reply !== undefined && (reply.status !== UNAVAILABLE || retries === 0)) return this.answerIn(reply);
      await sleep(this.config.getOption('rest.retry.delay'));
    }
  }

  async requestOnce<Answer>(
    method: Method,
    path: string,
    body?: object,
    signal = AbortSignal.timeout(ANSWER_MILLIS),
  ): Promise<Answer> {
    return this.answerIn(await this.send(method, path, body, signal));
  }

  /** A `FormData` goes as it is, and any other body as JSON. */
  private async send(
    method: Method,
    path: string,
    body: object | undefined,
    signal: AbortSignal,
  ): Promise<Reply> {
    try {
      const response = await fetch(this.origin + path, {
        method,
        signal,
        body: body instanceof FormData ? body : body && JSON.stringify(body),
      });
      return { status: response.status, text: await response.text() };
    } catch (cause) {
      const { cause: inner = cause } = cause as Error;
      const reason = (inner as NodeJS.ErrnoException).code ?? messageOf(inner);
      throw this.unreachable(typeof reason === 'string' ? reason : messageOf(inner), cause);
    }
  }

  private answerIn<Answer>({ status, text }: Reply): Answer {
    const answer = parseObject(text);
    if (status < 300 && answer !== undefined) return answer as Answer;
    if (Array.isArray(answer?.errors)) throw new RestError(status, answer.errors.join('\n'));
    throw this.unreachable(`something else answers there, with the status ${status}`);
  }

  unreachable(reason: string, cause?: unknown): JobError {
    return new JobError(
      `Cannot reach a Flink cluster at ${this.origin} (${reason}). Check that it is running, and check rest.address and rest.port.`,
      cause === undefined ? undefined : { cause },
    );
  }
}

function parseObject(text: string): { errors?: unknown } | undefined {
  try {
    return Object(JSON.parse(text)) as object;
  } catch {
    return undefined;
  }
}
