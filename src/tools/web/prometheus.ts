// The view's figures in Prometheus's text format.
import type { Step, Stream } from './flow.js';
import type { WatchedJob } from './watched-job.js';

export const PROMETHEUS_TYPE = 'text/plain; version=0.0.4';

type Sample = readonly [value: number | undefined, labels?: Record<string, string | number>];
type Family = readonly [name: string, help: string, samplesOf: (job: WatchedJob) => readonly Sample[]];

const STATUSES = ['RUNNING', 'RESTARTING', 'CANCELLING', 'CANCELED', 'FAILED', 'FINISHED'];

/** Those that end in `_total` are counters, and the others gauges. */
const FAMILIES: readonly Family[] = [
  [
    'job_status',
    '1 for the status that the job is in.',
    (job) => STATUSES.map((status) => [Number(job.status === status), { status }]),
  ],
  ['job_restarts_total', 'Restarts after a failure.', (job) => [[job.restarts]]],
  ['job_checkpoints_total', 'Completed checkpoints.', (job) => [[job.completedCheckpoints]]],
  [
    'job_last_checkpoint_bytes',
    'The size of the latest checkpoint.',
    (job) => [[job.checkpoints.at(-1)?.bytes]],
  ],
  [
    'job_last_checkpoint_duration_seconds',
    'How long the latest checkpoint took.',
    (job) => [[seconds(job.checkpoints.at(-1)?.duration)]],
  ],
  [
    'job_last_checkpoint_age_seconds',
    'The time since the latest checkpoint completed, or since the start if none has.',
    (job) => [[seconds(job.checkpointAge)]],
  ],
  [
    'job_accumulator',
    "The job's own counters.",
    (job) => Array.from(job.counters, ([name, count]) => [count, { name }]),
  ],
  ['operator_records_in_total', 'Records taken.', perStep((step) => step.recordsIn.total)],
  ['operator_records_out_total', 'Records emitted.', perStep((step) => step.recordsOut.total)],
  [
    'operator_late_records_total',
    'Late records, dropped or sent to a side output.',
    perStep((step) => step.late),
  ],
  ['operator_busy_ratio', 'The share of time spent on its own work.', perStep((step) => step.load?.busy)],
  [
    'operator_held_back_ratio',
    'The share of time spent waiting for later operators.',
    perStep((step) => step.load?.heldBack),
  ],
  [
    'operator_bottleneck',
    '1 for the operator that limits the job.',
    perStep((step, job) => Number(job.flow.bottleneck === step)),
  ],
  [
    'operator_watermark_seconds',
    'The watermark of its output, since 1970.',
    perStep((step) => seconds(step.watermark)),
  ],
  [
    'operator_watermark_age_seconds',
    'How long the lowest watermark among the inputs of a keyed operator has stood still.',
    ({ waits }) => waits.map(({ step, stillMillis }) => [seconds(stillMillis), labelsOf(step)]),
  ],
  ['operator_state_keys', 'Keys that have state or timers.', perStep((step) => step.keys)],
  [
    'operator_state_bytes',
    'The size of its state in the latest checkpoint.',
    perStep((step, job) => job.checkpoints.at(-1)?.operators[step.id]),
  ],
  [
    'source_lag_records',
    'Records of a split, such as a Kafka partition, that have not been read yet.',
    ({ flow }) =>
      flow.steps.flatMap((step) =>
        step.lags.map(([split, lag]): Sample => [lag, { ...labelsOf(step), split }]),
      ),
  ],
  [
    'exchange_records_total',
    'Records serialized between chains.',
    perExchange(({ records }) => records.total),
  ],
  [
    'exchange_bytes_total',
    'Bytes serialized between chains.',
    perExchange(({ exchange }) => exchange.bytes.total),
  ],
];

export function metricsOf(jobs: readonly WatchedJob[]): string {
  return FAMILIES.flatMap(([name, help, samplesOf]) => [
    `# HELP drey_${name} ${help}\n`,
    `# TYPE drey_${name} ${name.endsWith('_total') ? 'counter' : 'gauge'}\n`,
    ...jobs.flatMap((job) =>
      samplesOf(job).map(([value, labels]) =>
        Number.isFinite(value)
          ? `drey_${name}{${formatLabels({ job_id: job.id, job_name: job.name, ...labels })}} ${value}\n`
          : '',
      ),
    ),
  ]).join('');
}

function perStep(valueOf: (step: Step, job: WatchedJob) => number | undefined): Family[2] {
  return (job) => job.flow.steps.map((step) => [valueOf(step, job), labelsOf(step)]);
}

function labelsOf({ name, id }: Step): Sample[1] {
  return { operator: name, operator_id: id };
}

function perExchange(valueOf: (stream: Required<Stream>) => number): Family[2] {
  return ({ flow }) =>
    flow.exchanges.map((stream) => [
      valueOf(stream),
      { from: stream.from.name, to: stream.to.name, exchange_id: stream.exchange.id },
    ]);
}

function seconds(millis: number | undefined): number | undefined {
  return millis === undefined ? undefined : millis / 1000;
}

function formatLabels(labels: Record<string, string | number>): string {
  const escaped = (text: string): string => text.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n');
  return Object.entries(labels)
    .map(([name, value]) => `${name}="${escaped(String(value))}"`)
    .join(',');
}
