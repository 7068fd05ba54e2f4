import { constants } from 'node:os';
import { JobCancelledError } from '../../runtime/index.js';
import { errorText } from './error-text.js';

export const FAILURE = 1;
export const USAGE_ERROR = 2;
/** What a shell reports after SIGPIPE, which Windows has no number for. */
const BROKEN_PIPE = 141;

/** A mistake in the command itself, as opposed to a failure of what it was asked to do. */
export class UsageError extends Error {}

// Taken before a command redirects the stream.
const writeToStdout = process.stdout.write.bind(process.stdout);
let isExiting = false;
let isInterrupted = false;
let staysAfterFailure = (): boolean => false;

/** What a shell reports for a process that the signal ended. */
export function exitCodeOf(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal];
}

/** Ends the process, whatever the user's program has left running, once the output has been written. */
export function exit(code: number, output = ''): void {
  if (isExiting) return;
  isExiting = true;
  writeToStdout(output, () => process.stderr.write('', () => process.exit(code)));
}

/** From here on the signal decides the exit code, and a cancelled job is no error. */
export function endAsInterrupted(signal: NodeJS.Signals): void {
  isInterrupted = true;
  // Before other listeners, which may report the code.
  process.prependListener('exit', () => (process.exitCode = exitCodeOf(signal)));
}

/** If `stay` gives true, a failure is reported and sets the exit code, but leaves the process running. */
export function stayAfterFailure(stay: () => boolean): void {
  staysAfterFailure = stay;
}

export function fail(error: unknown): void {
  if (isExiting) return;
  if (isInterrupted && error instanceof JobCancelledError) return exit(FAILURE);
  if (isSyntaxErrorOfModule(error)) return leaveToNode(error);
  console.error(error instanceof UsageError ? `error: ${error.message}` : errorText(error));
  const code = error instanceof UsageError ? USAGE_ERROR : FAILURE;
  if (staysAfterFailure()) process.exitCode = code;
  else exit(code);
}

function isSyntaxErrorOfModule(error: unknown): boolean {
  return error instanceof SyntaxError && /^SyntaxError: .*\n.*node:internal\/modules\/esm/.test(error.stack!);
}

/** Only Node's own report has the file and line of such an error. */
function leaveToNode(error: unknown): void {
  process.removeAllListeners('uncaughtException');
  void Promise.reject(error);
}

export function exitOnErrors(): void {
  process.on('uncaughtException', (error) => {
    const programHasHandler = process.listenerCount('uncaughtException') > 1;
    if (!programHasHandler) fail(error);
  });
  // As in `drey run job.ts | head`.
  process.stdout.on('error', (error: NodeJS.ErrnoException) =>
    error.code === 'EPIPE' ? process.exit(BROKEN_PIPE) : fail(error),
  );
}
