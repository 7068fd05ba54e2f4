// Chooses how data of a stored schema is read as today's type: by drey's own matcher if the schema carries a
// snapshot, and otherwise by resolving the two schemas.
import { type Coder, Incompatibility, readFailure } from '../../core/index.js';
import { compareSnapshot, unreadable } from '../../evolution/index.js';
import { hasMigrationWithin } from '../../model/index.js';
import { deriveBinding } from './derive.js';
import { hasRevisions, snapshotIn, snapshotTextOf } from './description.js';
import { fingerprintOf } from './export-schema.js';
import { Resolution } from './reader-state.js';
import { compileReader } from './reader.js';
import { isCompatible } from './resolution.js';
import type { Binding, Description, Schema } from './schema.js';

/** Throws an Incompatibility unless `today` can read every value of `stored`. */
export function compileStrictReader(stored: Schema, today: Binding): Coder['read'] {
  return compileFor(stored, today, false);
}

/** For reading actual data. As in Java, a branch or symbol that `today` lacks is an error only when a value has it. */
export function compileTolerantReader(stored: Schema, today: Binding): Coder['read'] {
  try {
    return compileFor(stored, today, true);
  } catch (error) {
    throw error instanceof Incompatibility
      ? unreadable(error.reason, error.path)
      : readFailure(error, today.name);
  }
}

function compileFor(stored: Schema, today: Binding, isTolerant: boolean): Coder['read'] {
  const { root, context, name } = today;
  const description = descriptionOf(stored, today);
  if (stored === today.schema || (description && description.snapshot === snapshotTextOf(today)))
    return compileReader(today.schema, today);
  const snapshot = description && snapshotIn(description, today);
  if (snapshot === undefined) {
    // Data that names no version predates every migratedFrom.
    const binding = root && hasMigrationWithin(root) ? deriveBinding(root, context, 'earliest') : today;
    return compileReader(stored, binding, new Resolution(stored, binding, isTolerant));
  }
  const plan = compareSnapshot(snapshot, root!, context);
  if (!isTolerant && plan.refusals.length > 0) throw plan.refusals[0];
  const binding = { ...deriveBinding(plan.stored.type, plan.stored.context), name };
  return compileReader(binding.schema, binding);
}

/** For two schemas with one fingerprint: whether today's own reader gives the right values for the stored bytes. */
export function readsAsIs(stored: Schema, today: Binding): boolean {
  const description = descriptionOf(stored, today);
  // The schemas do not show a migratedFrom that keeps the fields.
  if ((today.root && hasMigrationWithin(today.root)) || (description && hasRevisions(description))) {
    const snapshot = description && snapshotIn(description, today);
    let isAsIs = false;
    if (snapshot)
      isCompatible(() => (isAsIs = !compareSnapshot(snapshot, today.root!, today.context).isNeeded));
    return isAsIs;
  }
  const resolution = new Resolution(stored, today);
  return isCompatible(() => compileReader(stored, today, resolution)) && resolution.isAsIs;
}

/** A tool that changes a schema may keep its attributes, so the description must be of this very schema. */
function descriptionOf(stored: Schema, today: Binding): Description | undefined {
  const { description } = stored;
  const isOwn =
    description?.fingerprint === String(description && fingerprintOf({ ...today, schema: stored }));
  return today.root && isOwn ? description : undefined;
}
