// Applies `migratedFrom`. A type's revision is the number of `migratedFrom` calls in its chain. Stored data with a
// lower revision must be migrated.
import { Incompatibility } from '../core/index.js';
import { type ResolvedType, revisionOf, typeName } from '../model/index.js';
import { optionsOf, storedOptionsWithin } from './alternatives.js';
import { type Comparison, mismatch, type Step } from './comparison.js';
import { checking, composeConversions, migrating } from './conversion-code.js';
import type { NodeIndex } from './snapshot.js';

/** Undefined if the revisions leave the pair to the ordinary rules. */
export function migrateRevision(
  index: NodeIndex,
  today: ResolvedType,
  path: string,
  comparison: Comparison,
): Step | undefined {
  const node = comparison.nodes[index];
  const [stored, current] = [node.revision ?? 0, revisionOf(today)];
  if (stored === 0 && current === 0) return undefined;
  if (isOfEarlierType(index, today, comparison))
    return applyMigrationFunction(index, today, path, comparison);
  const isWrapper = optionsOf(today) !== undefined;
  if (stored > current) {
    // The revision may be that of a type inside today's.
    if (current === 0 && (isWrapper || (today.kind === 'mapped' && node.kind !== 'mapped'))) return undefined;
    throw new Incompatibility(
      path,
      `stored by a version with ${stored} migratedFrom in its chain, but today's ${typeName(today)} has ${current}. Read it with the newer code. Do not delete a migratedFrom while the type has stored data.`,
    );
  }
  if (stored < current) {
    // A type inside the stored one is as new as today's. Only a wrapper with no revision of its own can be opened.
    if (stored > 0) throw mismatch(node, today, path);
    return isWrapper ? comparison.step(index, withoutMigration(today), path) : undefined;
  }
  if (node.kind === 'pojo' && today.kind === 'pojo') return undefined;
  return comparison.step(comparison.addNode({ ...node, revision: undefined }), withoutMigration(today), path);
}

/** A type may have been wrapped in a union or in `NULLABLE` since, so the revisions of those inside count too. */
function isOfEarlierType(index: NodeIndex, today: ResolvedType, { nodes }: Comparison): boolean {
  if (today.migration === undefined) return false;
  const { kind, revision = 0 } = nodes[index];
  if (revision >= revisionOf(today) && kind === today.kind) return false;
  return storedOptionsWithin(index, nodes).every((node) => (node.revision ?? 0) < revisionOf(today));
}

function applyMigrationFunction(
  index: NodeIndex,
  today: ResolvedType,
  path: string,
  comparison: Comparison,
): Step {
  const { earlier } = today.migration!;
  const { context } = comparison;
  const { stored, convert } = comparison.step(index, earlier, path);
  const check = comparison.findings.traits.has('unchecked') ? checking(earlier, context) : undefined;
  comparison.note('changed');
  return {
    stored,
    convert: composeConversions(composeConversions(convert, check), migrating(today, context)),
  };
}

const bareTypes = new WeakMap<ResolvedType, ResolvedType>();

function withoutMigration(type: ResolvedType): ResolvedType {
  if (!bareTypes.has(type)) bareTypes.set(type, { ...type, migration: undefined });
  return bareTypes.get(type)!;
}
