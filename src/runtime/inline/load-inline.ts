import { checkSerializers } from '../job/check-serializers.js';
import type { Job } from '../job/job.js';
import type { LoadedProgram } from '../job/load-program.js';
import { type OperatorSpec, userCodeOf } from '../job/program.js';
import { Serializers } from '../job/serializers.js';
import { functionCopier } from './copy-function.js';

/** Readies a job to run where it was built. All subtasks share the serializers, which can read any class they wrote. */
export async function loadInline(
  job: Job,
): Promise<{ serializers: Serializers; programFor: (subtask: number) => LoadedProgram }> {
  const { graph, program, inputClasses: classes } = job;
  const serializers = new Serializers(program.config, classes);
  checkSerializers(job, serializers);
  for (const setUp of program.workerSetup) await setUp();

  const uses = new Map<object, { operator: string; count: number }>();
  for (const { id, name, chain } of graph.operators) {
    for (const fn of functionsOf(program.operators[id].spec))
      uses.set(fn, { operator: name, count: (uses.get(fn)?.count ?? 0) + graph.chains[chain].parallelism });
  }
  const copiers = new Map<unknown, () => object>();
  for (const [fn, { operator, count }] of uses) copiers.set(fn, await functionCopier(fn, operator, count));

  const programFor = (subtask: number): LoadedProgram => {
    const operators = program.operators.map((operator, id) => {
      const { chain } = graph.operators[id];
      if (subtask >= graph.chains[chain].parallelism) return operator;
      const fields = Object.entries(operator.spec).map(([field, value]) => [
        field,
        copiers.get(value)?.() ?? value,
      ]);
      return { ...operator, spec: Object.fromEntries(fields) as OperatorSpec };
    });
    return { program: { ...program, operators }, classes, serializers, assertNoLostWrites: () => {} };
  };
  return { serializers, programFor };
}

/** Sources and sinks keep what belongs to a subtask in their readers and writers. */
function functionsOf(spec: OperatorSpec): object[] {
  const isConnector = spec.kind === 'source' || spec.kind === 'sink';
  return isConnector ? [] : userCodeOf(spec).filter((fn) => typeof fn !== 'function');
}
