import { JobError } from '../api/job-error.js';
import { OutputTag } from '../api/output-tag.js';
import type { SourceBatch } from '../api/source.js';
import type { OperatorProgram } from './program.js';
import type { Serializers } from './serializers.js';

/** A batch of a source that is read on the caller's thread, on its way to the source's subtask. */
export interface EncodedBatch {
  readonly records: Uint8Array;
  readonly timestamps?: readonly number[];
  readonly position: unknown;
  readonly sideRecords: readonly { readonly id: string; readonly bytes: Uint8Array }[];
}

export function encodeBatch(
  batch: SourceBatch<unknown>,
  source: OperatorProgram,
  serializers: Serializers,
): EncodedBatch {
  const sideRecords = (batch.sideRecords ?? []).map(({ tag: { id }, value }) => {
    const type = source.sideTypes.get(id);
    if (type === undefined) throw unreadSideOutput(id);
    return { id, bytes: serializers.of(type).encodeOwned(value) };
  });
  const records = serializers.of(source.outputType).encodeAll(batch.records);
  return { records, timestamps: batch.timestamps, position: batch.position, sideRecords };
}

export function decodeBatch(
  batch: EncodedBatch,
  source: OperatorProgram,
  serializers: Serializers,
): SourceBatch<unknown> {
  const sideRecords = batch.sideRecords.map(({ id, bytes }) => ({
    tag: new OutputTag(id),
    value: serializers.of(source.sideTypes.get(id)!).decode(bytes),
  }));
  return {
    records: serializers.of(source.outputType).decodeAll(batch.records),
    timestamps: batch.timestamps,
    position: batch.position,
    sideRecords,
  };
}

export function unreadSideOutput(id: string): JobError {
  return new JobError(
    `The source set a record aside for the side output "${id}", which nothing reads. ` +
      'Call getSideOutput with that tag on the source, and give the stream a sink.',
  );
}
