export { Codec, type CodecBytes } from '../core/index.js';
export { carriedSnapshot } from './carried-snapshot.js';
export { DescribedCodec } from './codec.js';
export { ADDED_FIELD_REMEDY, fillerFor } from './converters.js';
export { DescribedSerializer } from './described-serializer.js';
export { planMigration, readerWithoutType } from './migration.js';
export {
  type NodeIndex,
  nodeName,
  readSnapshot,
  type Snapshot,
  type SnapshotNode,
  writeSnapshot,
} from './snapshot.js';
export { takeSnapshot } from './take-snapshot.js';
export { canonicalNode } from './version.js';
