import { setTimeout as sleep } from 'node:timers/promises';
import { CheckpointError, randomId, type SavepointRequest } from '../../runtime/index.js';
import { asCause, rootCauseIn } from '../failures.js';
import { flinkLocation, localLocation } from './flink-configuration.js';
import { type RestClient, RestError } from './rest-client.js';

const POLL_MILLIS = 50;
const STILL_STARTING = /Not all required tasks are currently running|job is (still )?initializing/i;

interface Progress {
  readonly status: { readonly id: 'IN_PROGRESS' | 'COMPLETED' };
  readonly operation: {
    readonly location?: string;
    readonly 'failure-cause'?: { readonly 'stack-trace': string };
  };
}

/** Gives the savepoint's location. It waits for a job whose tasks are still starting. */
export async function takeSavepoint(
  rest: RestClient,
  jobId: string,
  request: SavepointRequest,
): Promise<string> {
  for (;;) {
    const operation = await trySavepoint(rest, jobId, request).catch((error): Progress['operation'] => {
      if (error instanceof RestError) return { 'failure-cause': { 'stack-trace': error.javaStack } };
      throw error;
    });
    if (operation.location !== undefined) return localLocation(operation.location);
    const javaStack = operation['failure-cause']!['stack-trace'];
    if (!STILL_STARTING.test(javaStack))
      throw new CheckpointError(`Cannot take a savepoint: ${rootCauseIn(javaStack)}`, asCause(javaStack));
    await sleep(4 * POLL_MILLIS);
  }
}

async function trySavepoint(
  rest: RestClient,
  jobId: string,
  { directory, then }: SavepointRequest,
): Promise<Progress['operation']> {
  const target = flinkLocation(directory);
  const [action, body] =
    then === 'continue'
      ? ['savepoints', { 'target-directory': target }]
      : ['stop', { targetDirectory: target, drain: then === 'drain' }];
  // With an id of ours, a request that is retried takes no second savepoint.
  const trigger = await rest.request<{ 'request-id': string }>('POST', `/jobs/${jobId}/${action}`, {
    ...body,
    triggerId: randomId(),
  });
  for (;;) {
    const { status, operation } = await rest.get<Progress>(
      `/jobs/${jobId}/savepoints/${trigger['request-id']}`,
    );
    if (status.id === 'COMPLETED') return operation;
    await sleep(POLL_MILLIS);
  }
}
