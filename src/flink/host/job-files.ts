// The job's files, which the bridge has unpacked around this copy of drey.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { deserialize } from 'node:v8';
import { type EncodedBatch, type LoadedProgram, loadProgram } from '../../runtime/index.js';
import {
  FAILURE_KEY_FILE,
  inputFileOf,
  JOB_FILE,
  type ShippedInput,
  type ShippedJob,
} from '../shipped-job.js';

/** This module is bundled into node_modules/drey/dist. */
const ROOT = fileURLToPath(new URL('../../..', import.meta.url));

export interface LoadedJob extends Omit<ShippedJob, 'program'> {
  readonly loaded: LoadedProgram;
}

export async function loadJob(): Promise<LoadedJob> {
  const { program, ...job } = deserialize(readFileSync(join(ROOT, JOB_FILE))) as ShippedJob;
  return { ...job, loaded: await loadProgram(program, { packageRoot: ROOT }) };
}

export function readFailureKey(): Uint8Array {
  return readFileSync(join(ROOT, FAILURE_KEY_FILE));
}

/** A split is its index here, and a position is the number of batches that have been read. */
export async function* readShippedInput(
  operator: number,
  split: unknown,
  position: unknown = 0,
): AsyncIterable<EncodedBatch> {
  const input = deserialize(readFileSync(join(ROOT, inputFileOf(operator)))) as ShippedInput;
  const batches = input[split as number];
  for (let index = position as number; index < batches.length; index++)
    yield { ...batches[index], position: index + 1 };
}
