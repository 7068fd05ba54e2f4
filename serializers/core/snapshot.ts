// The bytes of a snapshot: a header with the format's version, a checksum, and then JSON. This file also defines what a
// custom serializer puts into its snapshot.
import { madeBy } from './codegen/origin.js';
import { Incompatibility, type StoredRead } from './compatibility.js';
import { describeValue, DeserializationError } from './errors.js';
import { concatBytes } from './platform/bytes.js';
import { bytesToText, crc32, textToBytes } from './platform/index.js';
import { isBytes } from './platform/realm.js';
import type { TypeSerializer } from './type-serializer.js';

const MAGIC = 'DREY';
const FORMAT_VERSION = 1;
const HEADER_BYTES = 9;
const NOT_A_SNAPSHOT = 'Pass what serializer.snapshot() returned.';

export function seal(snapshot: object): Uint8Array {
  const body = textToBytes(JSON.stringify(snapshot));
  const bytes = concatBytes([textToBytes(MAGIC), Uint8Array.of(FORMAT_VERSION, 0, 0, 0, 0), body]);
  new DataView(bytes.buffer).setUint32(5, crc32(body));
  return bytes;
}

export function unseal(bytes: Uint8Array): unknown {
  if (!isBytes(bytes)) throw badSnapshot('a Uint8Array', describeValue(bytes), NOT_A_SNAPSHOT);
  if (bytes.length < HEADER_BYTES || bytesToText(bytes.subarray(0, 4)) !== MAGIC) {
    throw badSnapshot(`bytes that start with ${MAGIC}`, 'others', NOT_A_SNAPSHOT);
  }
  if (bytes[4] !== FORMAT_VERSION) {
    throw badSnapshot(
      `format version ${FORMAT_VERSION}`,
      String(bytes[4]),
      'Upgrade drey to the release that wrote it.',
    );
  }
  const body = bytes.subarray(HEADER_BYTES);
  if (crc32(body) !== new DataView(bytes.buffer, bytes.byteOffset).getUint32(5)) {
    throw badSnapshot(
      'bytes that match their checksum',
      'others',
      'The snapshot is damaged or cut short: restore it from a backup.',
    );
  }
  return JSON.parse(bytesToText(body));
}

function badSnapshot(expected: string, received: string, remedy: string): DeserializationError {
  return new DeserializationError({ expected, received, remedy }, 'snapshot');
}

export interface CustomNode {
  readonly kind: 'custom';
  readonly name: string;
  readonly version: number;
  /** In base64, from a serializer that takes its own snapshots. */
  readonly snapshot?: string;
}

export function customNode(serializer: TypeSerializer<unknown>): CustomNode {
  return { kind: 'custom', name: serializer.snapshotName, version: serializer.version };
}

/** Undefined if the serializer still writes what the node describes. */
export function readerOfVersion(
  stored: { readonly kind: string; readonly name?: string; readonly version?: number },
  serializer: TypeSerializer<unknown>,
  path: string,
): StoredRead | undefined {
  const { snapshotName, version } = serializer;
  if (stored.kind !== 'custom' || stored.name !== snapshotName) {
    const remedy =
      stored.kind === 'custom'
        ? `If the class was renamed, set its snapshotName to '${stored.name}'.`
        : 'Register it for a described class, so that the old fields can be read.';
    throw new Incompatibility(
      path,
      `stored by ${stored.name ?? stored.kind.toUpperCase()}, but today ${snapshotName} reads it. ${remedy}`,
    );
  }
  const storedVersion = stored.version!;
  if (storedVersion === version) return undefined;
  const change = `stored by version ${storedVersion} of ${snapshotName}, but today's is ${version}.`;
  if (storedVersion > version) throw new Incompatibility(path, `${change} Read it with the newer code.`);
  if (!serializer.deserializeVersion)
    throw new Incompatibility(path, `${change} Implement deserializeVersion(input, version).`);
  return madeBy(versionReader, serializer, storedVersion);
}

export function versionReader(serializer: TypeSerializer<unknown>, version: number): StoredRead {
  return (input) => serializer.deserializeVersion!(input, version);
}
