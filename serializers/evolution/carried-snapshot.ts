// The snapshot inside a batch or a self-describing message.
import { BATCH, DeserializationError, fingerprintOf, type Header, SELF_DESCRIBING } from '../core/index.js';
import { writeCompactSnapshot } from './compact-snapshot.js';
import type { Snapshot } from './snapshot.js';
import { readUntrustedSnapshot } from './untrusted-snapshot.js';

export function snapshotToCarry(snapshot: Snapshot): Uint8Array {
  return writeCompactSnapshot(snapshot);
}

/**
 * Reads the snapshot in a header. The snapshot must match the header's fingerprint, so that no message can redefine
 * another version.
 */
export function carriedSnapshot(header: Header): Snapshot {
  const snapshot = readUntrustedSnapshot(
    header.snapshot!,
    header.kind === SELF_DESCRIBING || header.kind === BATCH,
  );
  const fingerprint = fingerprintOf(snapshot);
  if (fingerprint === header.fingerprint) return snapshot;
  const problem = {
    expected: `that of version ${header.fingerprint}`,
    received: `that of ${fingerprint}`,
    remedy: 'The bytes are damaged.',
  };
  throw new DeserializationError(problem, 'snapshot');
}
