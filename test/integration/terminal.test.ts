import test from 'ava';
import { countingJob } from '../cli/counting-job.js';
import { CLI, project, start } from '../cli/project.js';

const CTRL_C = '\x03';

/** util-linux's `script` gives the command a terminal. */
function onTerminal(t, files, args) {
  const command = `exec '${process.execPath}' '${CLI}' ${args}`;
  const options = { cwd: project(t, files).folder, env: { ...process.env, TERM: 'xterm', NO_COLOR: '1' } };
  return start(t, 'script', ['--quiet', '--return', '--command', command, '/dev/null'], options);
}

/** What stays on the screen: of each line, what follows its last erasure. */
const screenOf = (output) =>
  output
    .trimEnd()
    .split('\r\n')
    .map((line) => line.split('\r\x1b[2K').at(-1));

test.serial('a job shows its progress, and Ctrl-C leaves only how to resume', async (t) => {
  const options = '-D execution.checkpointing.interval=100 -D execution.checkpointing.dir=state';
  const { child, sees, ended } = onTerminal(
    t,
    { 'job.js': countingJob(), slow: '' },
    `run job.js -p 1 ${options}`,
  );
  await sees('stdout', /Counting · [\d.]+ m?s · [1-9][\d,]* records read · \d+\/s · \d+ checkpoints/);
  child.stdin.write(CTRL_C);
  const { code, stdout } = await ended;
  t.is(code, 130);
  t.deepEqual(screenOf(stdout.replace(/checkpoint \d+/, 'checkpoint N')), [
    'first',
    'Stopping. Press Ctrl-C again to quit at once.',
    'The job "Counting" has stopped. To resume it from checkpoint N in state, run the same command again.',
    'cleaned up',
  ]);
});

test.serial('--ui keeps the view of a short job open until Ctrl-C', async (t) => {
  const { child, sees, ended } = onTerminal(t, { 'job.js': countingJob() }, 'run job.js -p 1 --ui');
  const [, url] = await sees(
    'stdout',
    /is shown at (\S+)[^]*Counting finished in .* 2,000 records read[^]*stays open/,
  );
  t.like(await (await fetch(`${url}jobs`)).json(), { jobs: [{ status: 'FINISHED' }] });
  child.stdin.write(CTRL_C);
  t.like(await ended, { code: 0 });
});
