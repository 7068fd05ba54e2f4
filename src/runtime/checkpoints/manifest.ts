import { parametersAsText } from '../../config/index.js';
import { CheckpointError } from '../api/job-error.js';
import type { Source } from '../api/source.js';
import { describeWindows } from '../api/window-assigners.js';
import { comparedParameters } from '../../closures/index.js';
import { edgesInto, type JobGraph, type OperatorNode } from '../job/graph.js';
import type { Job } from '../job/job.js';
import type { JobCode } from '../job/shipping.js';
import type { OperatorSpec } from '../job/program.js';
import { INTERNALS_VERSION, marksOf } from '../state/operator-matching.js';
import { digest } from '../support/digest.js';
import type { Entries, Manifest } from './checkpoint.js';

const CHANGES_SHOWN = 5;

export function describeJob(
  job: Job,
  { parameters: codeParameters, internalPaths, code }: JobCode,
): Omit<Manifest, 'inputs'> {
  const { graph, program } = job;
  const parameters = [
    ...[...parametersAsText(program.config.getGlobalJobParameters())].map(([key, text]) => [
      `the parameter "${key}"`,
      text,
    ]),
    ...graph.operators.flatMap(({ id, name }) =>
      [...(program.operators[id].parameters?.toMap() ?? [])].map(([key, text]) => [
        `the parameter "${key}" of "${name}"`,
        text,
      ]),
    ),
    ...codeParameters.map(([path, text]) => [codeParameterName(path), text]),
  ];
  return {
    graph: graph.operators.map((node) => [
      `the operator "${node.name}"`,
      describeOperator(graph, node, program.operators[node.id].spec),
    ]),
    parameters: parameters.map(([name, text]) => [name, digest([text])]),
    marks: marksOf(job, codeParameters),
    operators: graph.operators.map(({ id, uid, hasDeclaredUid, kind }) => ({
      uid,
      hasDeclaredUid,
      isSink: kind === 'sink',
      code: digest(code[id]),
    })),
    isBounded: [...job.sources.values()].every((source) => source.bounded),
    internalParameters: [...internalPaths].map(codeParameterName),
    internalsVersion: INTERNALS_VERSION,
  };
}

function codeParameterName(path: string): string {
  return `the code or value at ${path}`;
}

/** The parameters of both manifests, without those that an upgrade of drey would seem to have changed. */
export function comparableParameters(before: Manifest, now: Manifest): [Entries, Entries] {
  const ignored = before.internalsVersion === now.internalsVersion ? [] : now.internalParameters!;
  const isComparable = ([name]: Entries[number]): boolean =>
    !ignored.some((internal) => `${name} → `.startsWith(`${internal} → `));
  return [before.parameters.filter(isComparable), now.parameters.filter(isComparable)];
}

type OperatorName = Pick<OperatorNode, 'uid' | 'name'>;

/** A manifest from before version 0.3 holds only the text of plain functions, among its parameters. */
export function hasCodeChanged(
  before: Manifest,
  was: OperatorName,
  now: Manifest,
  is: OperatorName,
): boolean {
  if (before.operators === undefined) {
    const [stored, current] = comparableParameters(before, now).map((parameters) => new Map(parameters));
    return stored.get(codeParameterName(was.name)) !== current.get(codeParameterName(is.name));
  }
  const codeIn = ({ operators }: Manifest, { uid }: OperatorName): string | undefined =>
    operators!.find((operator) => operator.uid === uid)?.code;
  return codeIn(before, was) !== codeIn(now, is);
}

/** Leaves out parallelism and chaining, which may change. */
function describeOperator(graph: JobGraph, node: OperatorNode, spec: OperatorSpec): string {
  const edges = node.input
    ? [{ from: node.input, partitioning: 'forward' }]
    : edgesInto(graph, graph.chains[node.chain]);
  const inputs = edges.map(({ from, partitioning }) => {
    const sideOutput = from.sideOutput === undefined ? '' : `the side output "${from.sideOutput}" of `;
    return `${sideOutput}"${graph.operators[from.operator].name}"${partitioning === 'hash' ? ' by key' : ''}`;
  });
  const details = [`uid ${node.uid}`, ...inputs.map((input) => `reading ${input}`)];
  if (spec.kind === 'window')
    details.push(describeWindows(spec.assigner), `lateness ${spec.allowedLateness} ms`);
  if (spec.kind === 'countWindow') details.push(`${spec.size} records every ${spec.slide}`);
  if (spec.kind === 'intervalJoin') details.push(`between ${spec.lowerBound} and ${spec.upperBound} ms`);
  if (spec.kind === 'timestamps') details.push(`out of order by ${spec.strategy.outOfOrderness} ms`);
  return details.join(', ');
}

export async function fingerprintOf(source: Source<unknown>): Promise<Entries> {
  return Object.entries((await source.fingerprint?.()) ?? {});
}

/** Positions mean nothing in input that has changed since the job started. */
export async function assertInputUnchanged(source: Source<unknown>, atStart: Entries): Promise<void> {
  const changes = inputChanges(atStart, await fingerprintOf(source));
  if (changes.length > 0) throw new CheckpointError(`The job cannot restart: ${listChanges(changes)}.`);
}

/** Says in words how the job differs from the one that `before` describes. */
export function manifestChanges({ graph, program }: Job, before: Manifest, now: Manifest): string[] {
  const allowed = program.config.getOption('drey.resume.allowed-changes');
  const inputsBefore = new Map(before.inputs);
  const inputs = now.inputs.flatMap(([uid, fingerprint]) =>
    inputChanges(inputsBefore.get(uid) ?? [], fingerprint),
  );
  const code = graph.operators
    .filter((node) => before.operators?.some(({ uid }) => uid === node.uid))
    .filter((node) => hasCodeChanged(before, node, now, node))
    .map(({ name }) => `${codeParameterName(name)} has changed`);
  const parameters = changesBetween(...comparedParameters(...comparableParameters(before, now), allowed), {
    showValues: false,
  });
  return [...new Set([...changesBetween(before.graph, now.graph), ...inputs, ...code, ...parameters])];
}

export function inputChanges(before: Entries, now: Entries): string[] {
  return changesBetween(before, now).map((change) => `the input ${change}`);
}

function changesBetween(beforeEntries: Entries, nowEntries: Entries, { showValues = true } = {}): string[] {
  const before = new Map(beforeEntries);
  const now = new Map(nowEntries);
  const changed = nowEntries.filter(([name, value]) => before.has(name) && before.get(name) !== value);
  return [
    ...nowEntries.filter(([name]) => !before.has(name)).map(([name]) => `${name} was added`),
    ...beforeEntries.filter(([name]) => !now.has(name)).map(([name]) => `${name} was removed`),
    ...changed.map(
      ([name, value]) =>
        `${name} has changed${showValues ? ` from (${before.get(name)}) to (${value})` : ''}`,
    ),
  ];
}

export function listChanges(changes: readonly string[]): string {
  const hidden = changes.length - CHANGES_SHOWN;
  return changes.slice(0, CHANGES_SHOWN).join('; ') + (hidden > 0 ? `; and ${hidden} more` : '');
}
