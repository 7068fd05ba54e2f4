import { RestartStrategies, type RestartStrategy, strategyOptions } from '../../config/index.js';
import { absolutePath, isBatch, type Job, unreplayableSource, widthOf } from '../../runtime/index.js';

const MIN_INTERVAL = 10;
/** A century. Sinks commit after the job's last checkpoint, which Flink takes only if there is an interval. */
const NO_INTERVAL = 100 * 365 * 86_400_000;

const DEFAULTS = {
  // Frames are batches already.
  'execution.buffer-timeout.interval': '10 ms',
};

/** The bridge depends on these. */
const REQUIRED = {
  'pipeline.operator-chaining.enabled': true,
  'execution.checkpointing.mode': 'EXACTLY_ONCE',
  'execution.checkpointing.unaligned.enabled': false,
  'execution.checkpointing.max-concurrent-checkpoints': 1,
  'execution.checkpointing.checkpoints-after-tasks-finish': true,
  'execution.batch.speculative.enabled': false,
};

/** The job's options as Flink's. Keys that drey does not know are passed on. */
export function flinkConfigurationOf(job: Job): Record<string, string> {
  const { config } = job.program;
  const interval = Math.max(
    config.getOption('execution.checkpointing.interval') ?? NO_INTERVAL,
    MIN_INTERVAL,
  );
  const locationAt = (key: `execution.${'checkpointing.dir' | 'state-recovery.path'}`): [string, unknown] => {
    const location = config.getOption(key);
    return [key, location && flinkLocation(location)];
  };
  const entries: [string, unknown][] = [
    ...Object.entries(DEFAULTS),
    ...config.getOtherOptions(),
    ...Object.entries(REQUIRED),
    ...strategyOptions(restartStrategyOf(job)),
    ['parallelism.default', widthOf(job.graph)],
    ['pipeline.max-parallelism', job.graph.maxParallelism],
    ['execution.runtime-mode', isBatch(job) ? 'BATCH' : 'STREAMING'],
    ['execution.checkpointing.interval', isBatch(job) ? undefined : interval],
    locationAt('execution.checkpointing.dir'),
    locationAt('execution.state-recovery.path'),
    [
      'execution.state-recovery.ignore-unclaimed-state',
      config.getOption('execution.state-recovery.ignore-unclaimed-state'),
    ],
  ];
  return Object.fromEntries(
    entries.flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]])),
  );
}

/** A job whose input cannot be read again is never restarted. */
export function restartStrategyOf(job: Job): RestartStrategy {
  return unreplayableSource(job) ? RestartStrategies.noRestart() : job.program.config.getRestartStrategy();
}

/** A URL of any of Flink's file systems. Flink takes the path in one as it stands, without escapes. */
export function flinkLocation(location: string): string {
  if (/^(?!file:)[a-z][a-z\d+.-]+:\/\//i.test(location)) return location;
  const path = absolutePath(location);
  return `file://${path.startsWith('/') ? path : `/${path.replaceAll('\\', '/')}`}`;
}

/** The inverse of `flinkLocation`. */
export function localLocation(location: string): string {
  return location.replace(/^file:(\/\/)?(?=\/)/, '').replace(/^\/(?=[A-Za-z]:\/)/, '');
}
