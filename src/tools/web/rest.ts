// The view's data as JSON, at the paths and, where they fit, under the names of Flink's REST API.
import { masked } from '../../config/index.js';
import { producerOf } from '../../runtime/index.js';
import type { WatchedJob } from './watched-job.js';

const CHECKPOINTS_LISTED = 20;

const JOB_RESOURCES = new Map<string | undefined, (job: WatchedJob) => object>([
  [undefined, details],
  ['config', configOf],
  ['checkpoints', checkpointsOf],
  ['exceptions', exceptionsOf],
]);

/** Undefined for a path that names nothing. */
export function resourceAt(path: string, jobs: readonly WatchedJob[]): object | undefined {
  if (path === '/jobs') return { jobs: jobs.map(({ id, status }) => ({ id, status })) };
  if (path === '/jobs/overview') return { jobs: jobs.map(overview) };
  const [, id, part] = /^\/jobs\/(\w+)(?:\/(\w+))?$/.exec(path) ?? [];
  const job = jobs.find((each) => each.id === id);
  return job && JOB_RESOURCES.get(part)?.(job);
}

function overview(job: WatchedJob): object {
  return {
    jid: job.id,
    name: job.name,
    state: job.status,
    'start-time': job.startTime,
    'end-time': job.endTime ?? -1,
    duration: job.duration,
  };
}

function details(job: WatchedJob): object {
  const { graph, waits } = job;
  return {
    ...overview(job),
    restarts: job.restarts,
    resumed: job.resumed && {
      from: job.resumed.from,
      checkpoint: job.resumed.checkpointId,
      changes: job.resumed.changes,
    },
    'records-read': job.recordsRead.total,
    'records-read-per-second': job.rateOf(job.recordsRead),
    vertices: graph.chains.map(({ id, name, parallelism }) => ({
      id: String(id),
      name: masked(name),
      parallelism,
    })),
    operators: job.flow.steps.map((step) => ({
      id: step.id,
      name: step.name,
      inputs: job.flow.streams.flatMap(({ from, to, sideOutput }) =>
        to === step ? { id: from.id, 'side-output': sideOutput } : [],
      ),
      'records-in': step.recordsIn.total,
      'records-out': step.recordsOut.total,
      'late-records': step.late,
      watermark: Number.isFinite(step.watermark) ? step.watermark : undefined,
      'waits-for': waits
        .filter((wait) => wait.step === step && !wait.isIdle)
        .map(({ input, split, isStalled }) => ({ id: input.id, name: input.name, split, stalled: isStalled }))
        .at(0),
      keys: step.keys,
      'state-size': job.checkpoints.at(-1)?.operators[step.id],
      lag: step.lags.length === 0 ? undefined : Object.fromEntries(step.lags),
      busy: step.load?.busy,
      'held-back': step.load?.heldBack,
      bottleneck: step === job.flow.bottleneck,
    })),
    counters: Object.fromEntries(job.counters),
    edges: job.flow.exchanges.map(({ exchange: edge, records }) => ({
      from: String(producerOf(graph, edge).id),
      to: String(edge.to),
      partitioning: edge.partitioning,
      type: edge.type,
      serializer: edge.serializer,
      records: records.total,
      bytes: edge.bytes.total,
      'records-per-second': job.rateOf(records),
      'bytes-per-second': job.rateOf(edge.bytes),
    })),
  };
}

function configOf({ id, name, settings: { options, parameters } }: WatchedJob): object {
  return {
    jid: id,
    name,
    'execution-config': {
      'execution-mode': options.get('execution.runtime-mode'),
      'restart-strategy': options.get('restart-strategy'),
      'job-parallelism': Number(options.get('parallelism.default')),
      'object-reuse-mode': options.get('pipeline.object-reuse') === 'true',
      'user-config': Object.fromEntries(parameters),
    },
    options: Object.fromEntries(options),
  };
}

function checkpointsOf(job: WatchedJob): object {
  return {
    counts: { completed: job.completedCheckpoints, restored: job.restarts },
    history: job.checkpoints
      .slice(-CHECKPOINTS_LISTED)
      .reverse()
      .map(({ id, time, duration, bytes, path, savepointPath }) => ({
        id,
        status: 'COMPLETED',
        trigger_timestamp: time,
        end_to_end_duration: duration,
        state_size: bytes,
        is_savepoint: savepointPath !== undefined,
        external_path: (savepointPath ?? path) && masked((savepointPath ?? path)!),
      })),
  };
}

function exceptionsOf({ failures }: WatchedJob): object {
  const entries = failures.toReversed().map(({ time, name, stack, operator, line, restored }) => ({
    exceptionName: name,
    stacktrace: stack,
    timestamp: time,
    taskName: operator,
    line,
    restoredCheckpoint: restored?.id,
  }));
  return { exceptionHistory: { entries } };
}
