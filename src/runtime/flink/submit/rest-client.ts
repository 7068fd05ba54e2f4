import type { ExecutionConfig } from '../../../config/index.js';
import { JobError, messageOf } from '../../api/job-error.js';
import { asCause, rootCauseIn } from '../failures.js';

const ANSWER_MILLIS = 30_000;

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
  readonly origin: string;

  constructor(config: ExecutionConfig) {
    const address = config.getOption('rest.address');
    const scheme = config.getOtherOptions().get('security.ssl.rest.enabled') === 'true' ? 'https' : 'http';
    const isBareIpv6 = /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(address);
    this.origin = `${scheme}://${isBareIpv6 ? `[${address}]` : address}:${config.getOption('rest.port')}`;
  }

  get<Answer>(path: string): Promise<Answer> {
    return this.request('GET', path);
  }

  /** A `FormData` goes as it is, and any other body as JSON. */
  async request<Answer>(
    method: 'GET' | 'POST' | 'PATCH' | 'DELETE',
    path: string,
    body?: object,
    signal = AbortSignal.timeout(ANSWER_MILLIS),
  ): Promise<Answer> {
    let response: Response;
    let text: string;
    try {
      response = await fetch(this.origin + path, {
        method,
        signal,
        body: body instanceof FormData ? body : body && JSON.stringify(body),
      });
      text = await response.text();
    } catch (cause) {
      const { cause: inner = cause } = cause as Error;
      const reason = (inner as NodeJS.ErrnoException).code ?? messageOf(inner);
      throw this.unreachable(typeof reason === 'string' ? reason : messageOf(inner), cause);
    }
    const answer = parseObject(text);
    if (response.ok && answer !== undefined) return answer as Answer;
    if (Array.isArray(answer?.errors)) throw new RestError(response.status, answer.errors.join('\n'));
    throw this.unreachable(`something else answers there, with the status ${response.status}`);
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
