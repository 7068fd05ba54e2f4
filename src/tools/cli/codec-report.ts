// What `drey inspect` shows of a codec's bytes. Classes are shown by name, and a mapped type as its base.
import { createReadStream, readFileSync } from 'node:fs';
import { inspect } from 'node:util';
import {
  BATCH,
  DataInput,
  decode,
  decodeBatches,
  DeserializationError,
  isBatch,
  MESSAGE,
  readBatch,
  readHeader,
  type StoredRead,
} from '../../../serializers/core/index.js';
import {
  carriedSnapshot,
  nodeName,
  readerWithoutType,
  type Snapshot,
} from '../../../serializers/evolution/index.js';
import { ExecutionConfig } from '../../config/index.js';
import { CodecContext } from '../../types/index.js';
import { counted } from '../web/index.js';
import { FAILURE, UsageError } from './exit.js';
import type { Report } from './output.js';

/** A stream may hold millions of records. */
const STREAM_RECORDS_SHOWN = 5;

interface Version {
  readonly type: string;
  readonly fingerprint: string;
  readonly snapshot: Snapshot;
  records: number;
}

/** Counts the records of each version, and keeps the first ones. */
class Contents {
  readonly versions = new Map<string, Version>();
  readonly first: unknown[] = [];
  parts = 0;
  private readonly readers = new Map<string, StoredRead>();

  constructor(private readonly recordsShown: number | undefined) {}

  /** Reads one batch or self-describing message. */
  add(bytes: Uint8Array): void {
    const { version, records } = decode({ deserialize: (input) => this.readPart(input) }, bytes);
    this.parts++;
    version.records += records.length;
    this.versions.set(version.fingerprint, version);
    const limit = this.recordsShown ?? (this.parts === 1 ? Infinity : STREAM_RECORDS_SHOWN);
    for (const record of records) this.first.push(record);
    this.first.length = Math.min(this.first.length, limit);
  }

  private readPart(input: DataInput): { version: Version; records: unknown[] } {
    const header = readHeader(input);
    const { fingerprint } = header;
    let version = this.versions.get(fingerprint);
    if (version === undefined) {
      const snapshot = carriedSnapshot(header);
      const context = new CodecContext({ kind: 'generic' }, new ExecutionConfig());
      this.readers.set(fingerprint, readerWithoutType(snapshot, context));
      version = { type: nodeName(snapshot.nodes[0]), fingerprint, snapshot, records: 0 };
    }
    const read = this.readers.get(fingerprint)!;
    return {
      version,
      records: isBatch(header.kind) ? readBatch({ deserialize: read }, input) : [read(input)],
    };
  }
}

/** `kind` is the file's first byte. */
export async function reportOnCodecBytes(path: string, kind: number, recordsShown?: number): Promise<Report> {
  if (kind === MESSAGE) {
    const { fingerprint } = readHeader(new DataInput(readFileSync(path)));
    throw new UsageError(
      `${path} is a message of version ${fingerprint}, which only a codec that knows that version can read. Streams, batches and selfDescribing messages need no type.`,
    );
  }
  const contents = new Contents(recordsShown);
  if (kind !== BATCH) {
    contents.add(readFileSync(path));
    return reportOnPart(isBatch(kind) ? 'batch' : 'message', contents);
  }
  try {
    for await (const batch of decodeBatches(createReadStream(path), (bytes) => contents.add(bytes)))
      void batch;
  } catch (error) {
    if (error instanceof DeserializationError && contents.parts > 0) return reportOnStream(contents, error);
    throw error;
  }
  return contents.parts === 1 ? reportOnPart('batch', contents) : reportOnStream(contents);
}

function reportOnPart(kind: 'batch' | 'message', { versions, first }: Contents): Report {
  const [version] = versions.values();
  return {
    data: { kind, ...version, first },
    text: [`A ${kind} of ${versionLine(version)}`, ...first.map(recordLines)].join('\n'),
  };
}

function reportOnStream({ versions, first, parts }: Contents, error?: DeserializationError): Report {
  const all = [...versions.values()];
  const records = all.reduce((sum, version) => sum + version.records, 0);
  const damage = error && {
    offset: error.offset,
    isTornEnd: error.isTornEnd === true,
    message: error.message,
  };
  return {
    data: { kind: 'stream', batches: parts, records, versions: all, first, error: damage },
    text: [
      `A stream of ${counted(records, 'record')} in ${parts} ${parts === 1 ? 'batch' : 'batches'}`,
      ...all.map((version) => `  ${versionLine(version)}`),
      ...first.map(recordLines),
      ...(error ? [`The rest cannot be read. ${error.message}`] : []),
    ].join('\n'),
    exitCode: error ? FAILURE : 0,
  };
}

function versionLine({ type, fingerprint, records }: Version): string {
  return `${inspect(type)}, version ${fingerprint}: ${counted(records, 'record')}`;
}

function recordLines(record: unknown): string {
  return inspect(record, { depth: null, maxArrayLength: null, maxStringLength: null });
}
