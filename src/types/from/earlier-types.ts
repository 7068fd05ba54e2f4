import type { ResolvedType } from '../../../serializers/model/index.js';

/**
 * drey 0.2 gave a few JSON Schemas a type that lacked some of their values. For such a schema's type of today, this has
 * the earlier type, so that a codec reads the stored messages with no history.
 */
export const earlierTypes = new WeakMap<ResolvedType, ResolvedType>();
