import type { Class } from '../../../serializers/core/index.js';
import { unpack, type Unpacked } from '../../closures/index.js';
import { type OperatorSpec, type Program, userCodeOf } from './program.js';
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
  const unpacked = await unpack(bytes, options);
  const { classes, assertNoLostWrites } = unpacked;
  const program = withSeparateFunctions(unpacked);
  for (const setUp of program.workerSetup) await setUp();
  unpacked.assertNoLostSettings();
  return { program, classes, serializers: new Serializers(program.config, classes), assertNoLostWrites };
}

/** A function object that serves two operators has fields, and a runtime context, for each. */
function withSeparateFunctions({ values, copyOf }: Unpacked): Program {
  const program = values.at(-1) as Program;
  const used = new Set<unknown>();
  const operators = program.operators.map((operator) => {
    const userCode: unknown[] = userCodeOf(operator.spec);
    const fields = Object.entries(operator.spec).map(([name, value]) => {
      const isShared = userCode.includes(value) && used.has(value);
      used.add(value);
      return [name, isShared ? copyOf(values.indexOf(value)) : value];
    });
    return { ...operator, spec: Object.fromEntries(fields) as OperatorSpec };
  });
  return { ...program, operators };
}
