import type { Class } from '../../../serializers/core/index.js';
import type { Root } from '../../closures/index.js';
import { checkSerializers } from './check-serializers.js';
import { hasIndistinguishableOperators } from './graph.js';
import type { Job } from './job.js';
import { selectorsOf, userCodeOf } from './program.js';
import { Serializers } from './serializers.js';

const OWN_ROOT = /^the job's /;

/** What checkpoints need to know about a job's functions. */
export interface JobCode {
  /** The user's code and the values that it carries, by path. Empty unless a checkpoint or a savepoint needs them. */
  readonly parameters: readonly (readonly [path: string, text: string])[];
  /** The paths of drey's own objects. The parameters at or below them differ between releases of drey. */
  readonly internalPaths: ReadonlySet<string>;
  /** By operator id: texts that change when the operator's source code does. Empty when `parameters` is. */
  readonly code: readonly (readonly string[])[];
  /** The caller's side of the job's serializers. */
  readonly serializers: Serializers;
}

export interface PackedJob extends JobCode {
  /** For `loadProgram`. */
  readonly bytes: Uint8Array;
  readonly classes: readonly Class[];
  readonly packages: readonly { readonly name: string; readonly directory: string }[];
}

/** Packs the program for workers, and checks that every stream has a serializer. */
export async function packJob(job: Job): Promise<PackedJob> {
  const { pack } = await import('../../closures/send/pack.js');
  const { config } = job.program;
  const describe =
    config.hasOption('execution.checkpointing.dir') || hasIndistinguishableOperators(job.graph);
  const packed = await pack(rootsOf(job), { level: config.getClosureCleanerLevel(), describe });
  const serializers = new Serializers(config, packed.classes);
  checkSerializers(job, serializers);
  const parameters = [...packed.parameters].filter(([path]) => !OWN_ROOT.test(path));
  const code = job.program.operators.map((operator) =>
    [...selectorsOf(operator), ...userCodeOf(operator.spec)].flatMap((fn) => packed.code.get(fn) ?? []),
  );
  return { ...packed, parameters, code, serializers };
}

/** Each piece of user code is a root of its own, so that errors start from its operator. The program comes last. */
function rootsOf({ graph, program, inputClasses }: Job): Root[] {
  const userCode = program.operators.flatMap((operator, id) => [
    ...selectorsOf(operator).map((value) => ({ path: 'keyBy', value })),
    ...userCodeOf(operator.spec).map((value) => ({ path: graph.operators[id].name, value })),
  ]);
  return [
    ...program.workerSetup.map((value) => ({ path: 'worker setup', value, isSetUp: true })),
    ...userCode,
    { path: "the job's config", value: program.config },
    { path: "the job's input", value: inputClasses },
    { path: "the job's operators", value: program },
  ];
}
