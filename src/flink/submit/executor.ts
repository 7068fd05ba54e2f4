import {
  CheckpointError,
  isBatch,
  type Job,
  JobError,
  packJob,
  randomId,
  type RunningJob,
  widthOf,
} from '../../runtime/index.js';
import { createFailureKey, errorIn } from '../failures.js';
import { FAILURE_KEY_FILE } from '../shipped-job.js';
import { checkCluster } from './check-cluster.js';
import { flinkConfigurationOf } from './flink-configuration.js';
import { jobFilesOf } from './job-files.js';
import { buildJar, readBridge } from './job-jar.js';
import { planOf } from './plan.js';
import { RemoteJob } from './remote-job.js';
import { RestClient, RestError } from './rest-client.js';

const SUBMISSION_MILLIS = 600_000;

export async function executeOnCluster(job: Job): Promise<RunningJob> {
  refuseWhatCannotRun(job);
  const rest = new RestClient(job.program.config);
  const packed = await packJob(job);
  await checkCluster(rest, isBatch(job) ? 1 : widthOf(job.graph));
  const id = randomId();
  const failureKey = createFailureKey();
  const files = { ...(await jobFilesOf(job, id, packed)), [FAILURE_KEY_FILE]: failureKey };
  const jar = buildJar(readBridge(), planOf(job), files, packed.packages);
  await submit(rest, jar, id, flinkConfigurationOf(job), failureKey);
  return new RemoteJob(id, job, packed, rest, failureKey);
}

function refuseWhatCannotRun(job: Job): void {
  for (const [id, { onCallerThread, bounded, replayable = true }] of job.sources) {
    if (!onCallerThread || (bounded && replayable)) continue;
    throw new JobError(
      `The source "${job.graph.operators[id].name}" is read by this process as the job runs, so the job cannot run on ` +
        'a cluster. Use fromCollection, files on shared storage, or a Source that TaskManagers can read.',
    );
  }
  if (isBatch(job) && job.program.config.hasOption('execution.state-recovery.path'))
    throw new CheckpointError('Flink restores no savepoint in BATCH mode. Run the job in PIPELINED mode.');
}

async function submit(
  rest: RestClient,
  jar: Uint8Array,
  jobId: string,
  flinkConfiguration: Record<string, string>,
  failureKey: Uint8Array,
): Promise<void> {
  const form = new FormData();
  form.set('jarfile', new Blob([jar], { type: 'application/x-java-archive' }), 'drey-job.jar');
  const { filename } = await rest
    .request<{ filename: string }>('POST', '/jars/upload', form, SUBMISSION_MILLIS)
    .catch((error) => {
      if (!(error instanceof RestError && error.status === 404)) throw error;
      throw new JobError(
        `The cluster at ${rest.origin} takes no uploads. Set web.submit.enable to true there.`,
      );
    });
  const path = `/jars/${filename.split(/[\\/]/).at(-1)}`;
  try {
    await rest.request(
      'POST',
      `${path}/run`,
      { entryClass: 'drey.Main', jobId, flinkConfiguration },
      SUBMISSION_MILLIS,
    );
  } catch (error) {
    if (!(error instanceof RestError)) throw error;
    // The id is new, so only a request that was retried can have brought the job there before.
    if (!error.javaStack.includes('DuplicateJobSubmissionException'))
      throw errorIn(error.javaStack, [], failureKey);
  } finally {
    // The job has a copy of its own, so a jar that stays behind only takes up room.
    await rest.requestOnce('DELETE', path).catch(() => {});
  }
}
