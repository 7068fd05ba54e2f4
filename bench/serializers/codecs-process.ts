// The module that compiled.ts compiles: a codec for each workload that it times.
import { WORKLOADS } from './workloads.js';

export { WORKLOADS };
export const tiny = WORKLOADS.tiny.type.createCodec();
export const event = WORKLOADS.event.type.createCodec();
export const order = WORKLOADS.order.type.createCodec();
export const log = WORKLOADS.log.type.createCodec();
