import { setTimeout as sleep } from 'node:timers/promises';
import { JobError } from '../../runtime/index.js';
import type { RestClient } from './rest-client.js';

/** A job that has just ended may still hold its slots. */
const SLOT_WAIT_MILLIS = 3000;
const POLL_MILLIS = 100;

interface Overview {
  readonly 'flink-version'?: string;
  readonly 'slots-available': number;
  readonly 'slots-total': number;
}

/** Refuses a cluster that cannot run the job. Flink itself would wait five minutes for slots. */
export async function checkCluster(rest: RestClient, slots: number): Promise<void> {
  let overview = await rest.get<Overview>('/overview');
  const version = overview['flink-version'];
  if (version === undefined) throw rest.unreachable('something else answers there');
  if (!version.startsWith('2.'))
    throw new JobError(`The cluster at ${rest.origin} runs Flink ${version}, and drey needs Flink 2.`);
  if (overview['slots-available'] >= slots || (await startsTaskManagers(rest))) return;

  const deadline = Date.now() + SLOT_WAIT_MILLIS;
  while (overview['slots-total'] >= slots && Date.now() < deadline) {
    await sleep(POLL_MILLIS);
    overview = await rest.get<Overview>('/overview');
    if (overview['slots-available'] >= slots) return;
  }
  throw new JobError(
    `The job needs ${slots} ${slots === 1 ? 'slot' : 'slots'}, and the cluster at ${rest.origin} has ` +
      `${overview['slots-available']} free of ${overview['slots-total']}. Add a TaskManager, or lower the parallelism.`,
  );
}

async function startsTaskManagers(rest: RestClient): Promise<boolean> {
  const settings = await rest.get<{ key: string; value: string }[]>('/jobmanager/config');
  return settings.some(({ key, value }) => key === 'execution.target' && /^(kubernetes|yarn)/.test(value));
}
