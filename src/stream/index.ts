export { OutputTag } from '../runtime/output-tag.js';
export type { Sink, SinkContext, SinkWriter } from '../runtime/sink.js';
export type { SideRecord, Source, SourceBatch, SourceContext } from '../runtime/source.js';
