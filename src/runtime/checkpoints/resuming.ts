// Whether a job may continue from the checkpoint in its own directory.
import { howToAllowChanges } from '../../closures/index.js';
import { CheckpointError } from '../api/job-error.js';
import { isService, type Job } from '../job/job.js';
import { matchStoredUid } from '../state/operator-matching.js';
import type { Manifest, StoredCheckpoint } from './checkpoint.js';
import { comparableParameters, hasCodeChanged, listChanges, manifestChanges } from './manifest.js';
import { isSafeToDrop, unreplayableSource } from './recovery.js';

const START_OVER = 'To start from the beginning, empty that directory or choose another.';

/** A service may have changed. A bounded job may not, because its result would mix the work of two programs. */
export function assertResumable(
  job: Job,
  manifest: Manifest,
  stored: StoredCheckpoint,
  directory: string,
): void {
  const changes = manifestChanges(job, stored.manifest, manifest);
  const mayChange = isService(job) && !stored.manifest.isBounded && stored.kind !== 'finished';
  if (changes.length > 0 && !mayChange) {
    const allowed = job.program.config.getOption('drey.resume.allowed-changes');
    const keepState =
      'To keep its state, give it as execution.state-recovery.path, with a new checkpoint directory.';
    throw new CheckpointError(
      `The job differs from the one that wrote the checkpoint in ${directory}: ${listChanges(changes)}. ` +
        (stored.kind === 'finished' ? START_OVER : `${START_OVER} ${keepState}`) +
        howToAllowChanges(...comparableParameters(stored.manifest, manifest), allowed),
    );
  }
  const source = unreplayableSource(job);
  if (source !== undefined) {
    throw new CheckpointError(
      `The directory ${directory} holds an earlier run, which cannot be resumed or recognised, because the source ` +
        `"${source.name}" cannot replay its records. ${START_OVER}`,
    );
  }
}

/**
 * Without a uid, nothing shows that an operator whose code has changed is still the one that stored the state. A uid in
 * either release is enough, so the release that adds the uid can be rolled back.
 */
export function assertChangedOperatorsHaveUids(
  { graph }: Job,
  manifest: Manifest,
  stored: StoredCheckpoint,
  directory: string,
): void {
  for (const state of stored.operators) {
    const uid = matchStoredUid(state.uid, stored.manifest.marks ?? [], manifest.marks ?? []);
    const node = graph.operators.find((operator) => operator.uid === uid);
    const before = stored.manifest.operators?.find((operator) => operator.uid === state.uid);
    if (node === undefined || node.hasDeclaredUid || before?.hasDeclaredUid || isSafeToDrop(state)) continue;
    const isRenamed = withoutNumber(node.name) !== withoutNumber(state.name);
    if (!isRenamed && !hasCodeChanged(stored.manifest, state, manifest, node)) continue;
    throw new CheckpointError(
      `The operator "${node.name}" has changed since the checkpoint in ${directory}, and it has state but no uid. ` +
        `To keep its state, add .uid('${state.uid}') to it. To drop its state, give it any other uid and set ` +
        'execution.state-recovery.ignore-unclaimed-state.',
    );
  }
}

/** Operators of one name are numbered by their order, which may change. */
function withoutNumber(name: string): string {
  return name.replace(/ #\d+$/, '');
}
