// An error reaches the submitter inside the text of a Java stack trace.
import { deserialize, serialize } from 'node:v8';
import type { Class } from '../../serializers/core/index.js';
import { masked } from '../config/index.js';
import { CheckpointError, type Failure, JobError, nameCulprit } from '../runtime/index.js';
import { reviveError } from '../closures/index.js';

const ENCODED_FAILURE = /^\[for the submitter: ([\w+/=]+)\]$/m;
const BRIDGE_FAILURE = /^Caused by: .*?drey\.JobFailure: (.*)$/m;
const CAUSE = /^(?:Caused by: )?(?:(?:[a-z\d]+\.)+[A-Z][\w$]*: )+(.*)$/gm;

/** The stack, for whoever reads Flink's web UI, and then the whole error. */
export function failureText(failure: Failure): string {
  const { stack, message } = failure.error;
  return `${masked(stack ?? message)}\n[for the submitter: ${serialize(failure).toString('base64')}]`;
}

/** The error that a job failed with: the JavaScript one, if there was one. */
export function errorIn(javaStack: string, classes: readonly Class[]): Error {
  const encoded = ENCODED_FAILURE.exec(javaStack);
  if (encoded !== null) {
    const failure = deserialize(Buffer.from(encoded[1], 'base64')) as Failure;
    const error = reviveError(failure.error, classes);
    if (failure.culprit !== undefined) nameCulprit(error, failure.culprit);
    return error;
  }
  const options = asCause(javaStack);
  const ofBridge = BRIDGE_FAILURE.exec(javaStack);
  if (ofBridge !== null) return new JobError(ofBridge[1], options);
  if (javaStack.includes('NoResourceAvailableException'))
    return new JobError(
      'The cluster has too few free slots for the job. Add a TaskManager, or lower the parallelism.',
      options,
    );
  if (javaStack.includes('Cannot map checkpoint/savepoint state for operator')) {
    return new CheckpointError(
      'Cannot restore the savepoint. It holds state under a uid that no operator of the job has. Give that uid to the ' +
        'operator that takes its place, or set execution.state-recovery.ignore-unclaimed-state to drop the stored state.',
      options,
    );
  }
  if (javaStack.includes('tryRestoreExecutionGraphFromSavepoint'))
    return new CheckpointError(`Flink cannot restore the savepoint: ${rootCauseIn(javaStack)}`, options);
  const innermost = javaStack.match(CAUSE)?.at(-1)?.replace('Caused by: ', '') ?? rootCauseIn(javaStack);
  return new JobError(`The job failed on the cluster: ${innermost}`, options);
}

/** The chain of Java's exceptions. Their frames are in Flink's logs. */
export function asCause(javaStack: string): ErrorOptions {
  return { cause: javaStack.replace(/\n\t.*/g, '').trim() };
}

/** The message of the innermost exception that has one. */
export function rootCauseIn(javaStack: string): string {
  return [...javaStack.matchAll(CAUSE)].at(-1)?.[1] ?? javaStack.split('\n', 1)[0];
}
