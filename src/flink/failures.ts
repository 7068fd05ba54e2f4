// An error reaches the submitter inside the text of a Java stack trace.
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { deserialize, serialize } from 'node:v8';
import type { Class } from '../../serializers/core/index.js';
import { masked } from '../config/index.js';
import { CheckpointError, type Failure, JobError, nameCulprit } from '../runtime/index.js';
import { reviveError } from '../closures/index.js';

const CIPHER = 'aes-256-gcm';
const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const ENCODED_FAILURE = /^\[for the submitter: ([\w+/=]+)\]$/m;
const BRIDGE_FAILURE = /^Caused by: .*?drey\.JobFailure: (.*)$/m;
const CAUSE = /^(?:Caused by: )?(?:(?:[a-z\d]+\.)+[A-Z][\w$]*: )+(.*)$/gm;

/**
 * The stack with its secrets masked, for whoever reads Flink's web UI. The whole error follows, encrypted with a key
 * that only the submitter and the job's files have.
 */
export function failureText(failure: Failure, key: Uint8Array, secrets: readonly string[]): string {
  const { stack, message } = failure.error;
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, key, nonce);
  const encrypted = Buffer.concat([cipher.update(serialize(failure)), cipher.final()]);
  const sealed = Buffer.concat([nonce, cipher.getAuthTag(), encrypted]).toString('base64');
  return `${masked(stack ?? message, '', secrets)}\n[for the submitter: ${sealed}]`;
}

export function createFailureKey(): Uint8Array {
  return randomBytes(KEY_BYTES);
}

function decrypt(sealed: Buffer, key: Uint8Array): Failure {
  const decipher = createDecipheriv(CIPHER, key, sealed.subarray(0, NONCE_BYTES));
  decipher.setAuthTag(sealed.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
  const encrypted = sealed.subarray(NONCE_BYTES + TAG_BYTES);
  return deserialize(Buffer.concat([decipher.update(encrypted), decipher.final()])) as Failure;
}

/** The error that a job failed with: the JavaScript one, if there was one. */
export function errorIn(javaStack: string, classes: readonly Class[], key: Uint8Array): Error {
  const encoded = ENCODED_FAILURE.exec(javaStack);
  if (encoded !== null) {
    const failure = decrypt(Buffer.from(encoded[1], 'base64'), key);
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
