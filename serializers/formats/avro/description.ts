// A derived schema can carry the snapshot of its type. Data with such a schema is then migrated as a codec's is.
import { bytesToText, DeserializationError, textToBytes } from '../../core/index.js';
import {
  readSnapshot,
  readUntrustedSnapshot,
  type Snapshot,
  takeSnapshot,
  writeSnapshot,
} from '../../evolution/index.js';
import { type AvroSchema, hasMigrationWithin } from '../../model/index.js';
import type { Binding, Description } from './schema.js';

const ATTRIBUTE = 'drey.description';

/** The snapshot of a derived binding's type, in base64. */
export function snapshotTextOf({ root, context }: Binding): string {
  return bytesToText(writeSnapshot(takeSnapshot(root!, context)), 'base64');
}

/** A union can have no attribute, so its first branch gets it. */
export function withDescription(json: AvroSchema, description: Description): AvroSchema {
  if (Array.isArray(json))
    return [withDescription(json[0] as AvroSchema, description), ...(json.slice(1) as AvroSchema[])];
  return { ...(typeof json === 'string' ? { type: json } : json), [ATTRIBUTE]: description };
}

export function descriptionIn(json: AvroSchema): Description | undefined {
  const holder: unknown = Array.isArray(json) ? json[0] : json;
  const description = (Object(holder) as { [ATTRIBUTE]?: Description })[ATTRIBUTE];
  return typeof description?.snapshot === 'string' ? description : undefined;
}

export function hasRevisions({ snapshot }: Description): boolean {
  return readSnapshot(textToBytes(snapshot, 'base64')).nodes.some(({ revision }) => revision !== undefined);
}

/** Returns undefined for a snapshot that exceeds the limits, provided that the data can be read by its schema alone. */
export function snapshotIn(description: Description, today: Binding): Snapshot | undefined {
  try {
    return readUntrustedSnapshot(textToBytes(description.snapshot, 'base64'));
  } catch (error) {
    if (
      !(error instanceof DeserializationError) ||
      hasRevisions(description) ||
      hasMigrationWithin(today.root!)
    )
      throw error;
    return undefined;
  }
}
