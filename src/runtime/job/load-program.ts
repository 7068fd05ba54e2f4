import type { Class } from '../../../serializers/class.js';
import { unpack } from '../closures/unpack.js';
import type { Program } from './program.js';
import { Serializers } from './serializers.js';

/** A program on the thread or in the process that runs it. */
export interface LoadedProgram {
  readonly program: Program;
  readonly classes: readonly Class[];
  readonly serializers: Serializers;
  readonly assertNoLostWrites: () => void;
}

/** Unpacks what `packJob` made, and runs the job's set-up functions. */
export async function loadProgram(
  bytes: Uint8Array,
  options?: { packageRoot?: string },
): Promise<LoadedProgram> {
  const { values, classes, assertNoLostWrites } = await unpack(bytes, options);
  const program = values.at(-1) as Program;
  for (const setUp of program.workerSetup) await setUp();
  return { program, classes, serializers: new Serializers(program.config, classes), assertNoLostWrites };
}
