import type { Job, RunningJob } from '../../../runtime/index.js';
import { cancellationOf, hasWebView, jobHooks } from '../../../stream/index.js';
import { fail, stayAfterFailure } from '../exit.js';
import { Interruption } from '../interruption.js';
import { type Program, runProgram } from '../program.js';
import { ProgressLine } from '../progress-line.js';
import type { SettingsOptions } from '../settings.js';

export async function run(program: Program, options: SettingsOptions): Promise<void> {
  const progress = ProgressLine.forTerminal();
  const interruption = new Interruption();
  let jobs = 0;
  let hasView = false;
  let hasEnded = false;
  let isHeld = false;
  const active = new Map<Job, RunningJob>();
  const holdView = (): boolean => {
    if (!hasView || !process.stderr.isTTY || interruption.wasSignalled) return false;
    if (!isHeld) holdOpen(active);
    return (isHeld = true);
  };

  jobHooks.interceptors.push(async (job, next) => {
    if (isHeld) throw cancellationOf(job.name);
    jobs++;
    hasView ||= hasWebView(job);
    warnOfOverride(options.parallelism, job.program.config.getParallelism());
    const running = await interruption.run(job, next);
    progress?.follow(job, running);
    active.set(job, running);
    void running.result.catch(() => {}).then(() => active.delete(job));
    return running;
  });
  process.once('beforeExit', () => {
    if (!hasEnded) return fail(new Error(`${program.file} awaits a promise that can never settle.`));
    if (jobs === 0)
      console.warn(`${program.file} executed no job. A job starts with execute() or executeAndCollect().`);
    holdView();
  });
  stayAfterFailure(holdView);
  await runProgram(program);
  hasEnded = true;
}

function warnOfOverride(asked: number | undefined, actual: number): void {
  if (asked !== undefined && asked !== actual)
    console.warn(`The job's code sets a parallelism of ${actual}, which wins over -p ${asked}.`);
}

/**
 * Keeps the process alive, because a short or failed job would be gone before anyone could open its web view. If the
 * program fails, its jobs still end.
 */
function holdOpen(active: ReadonlyMap<Job, RunningJob>): void {
  for (const [job, running] of active) running.cancel(cancellationOf(job.name));
  console.warn('The web view stays open. Press Ctrl-C to quit.');
  setInterval(() => {}, 60_000);
  process.once('SIGINT', () => process.exit());
}
