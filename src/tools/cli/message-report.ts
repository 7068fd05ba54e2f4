import { readFileSync } from 'node:fs';
import { inspect } from 'node:util';
import {
  DataInput,
  decode,
  isBatch,
  MESSAGE,
  readBatch,
  readHeader,
} from '../../../serializers/core/index.js';
import { carriedSnapshot, nodeName, readerWithoutType } from '../../../serializers/evolution/index.js';
import { ExecutionConfig } from '../../config/index.js';
import { CodecContext } from '../../types/index.js';
import { counted } from '../web/index.js';
import { UsageError } from './exit.js';
import type { Report } from './output.js';

/** A codec's batch or self-describing message. Classes are shown by name, and a mapped type as its base. */
export function reportOnMessage(path: string, recordsShown = Infinity): Report {
  const bytes = readFileSync(path);
  const { kind: start, fingerprint } = readHeader(new DataInput(bytes));
  if (start === MESSAGE) {
    throw new UsageError(
      `${path} is a message of version ${fingerprint}, which only a codec that knows that version can read. Batches and selfDescribing messages need no type.`,
    );
  }
  const deserialize = (input: DataInput): Report => {
    const header = readHeader(input);
    const snapshot = carriedSnapshot(header);
    const read = readerWithoutType(snapshot, new CodecContext({ kind: 'generic' }, new ExecutionConfig()));
    const all = isBatch(header.kind) ? readBatch({ deserialize: read }, input) : [read(input)];
    const [type, first] = [nodeName(snapshot.nodes[0]), all.slice(0, recordsShown)];
    const kind = isBatch(header.kind) ? 'batch' : 'message';
    const lines = first.map((record) =>
      inspect(record, { depth: null, maxArrayLength: null, maxStringLength: null }),
    );
    return {
      data: { kind, type, fingerprint, records: all.length, snapshot, first },
      text: [
        `A ${kind} of ${inspect(type)}, version ${fingerprint}: ${counted(all.length, 'record')}`,
        ...lines,
      ].join('\n'),
    };
  };
  return decode({ deserialize }, bytes);
}
