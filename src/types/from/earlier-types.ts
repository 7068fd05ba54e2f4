import type { ResolvedType } from '../../../serializers/model/index.js';

/**
 * drey 0.2 translated a few JSON Schemas to a type that lacked some of their values. This maps today's type of such a
 * schema to that earlier type, so that a codec reads the stored messages with no history.
 */
export const earlierTypes = new WeakMap<ResolvedType, ResolvedType>();
