export { Codec, type CodecBytes } from '../core/index.js';
export { carriedSnapshot } from './carried-snapshot.js';
export { DescribedCodec } from './codec.js';
export { convertingType, type Review } from './comparison.js';
export { ADDED_FIELD_REMEDY, checking, fillerFor, migrating } from './conversion-code.js';
export { renamingReason, runMigration, unreadable } from './conversions.js';
export { generateMethods } from './generate-methods.js';
export { matchFields } from './field-matching.js';
export { DescribedSerializer } from './described-serializer.js';
export { compareSnapshot, planMigration, readerWithoutType, reviewSnapshot } from './migration.js';
export {
  literalIn,
  type NodeIndex,
  nodeName,
  readSnapshot,
  type Snapshot,
  type SnapshotNode,
  withParts,
  writeSnapshot,
} from './snapshot.js';
export { takeSnapshot } from './take-snapshot.js';
export { readUntrustedSnapshot } from './untrusted-snapshot.js';
export { canonicalNode, versionOf } from './version.js';
