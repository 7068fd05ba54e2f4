// A snapshot inside a message may come from anyone. These limits bound the code that it can make a reader compile.
import { badBytes, describeValue, DeserializationError, textToBytes } from '../core/index.js';
import { readCompactSnapshot } from './compact-snapshot.js';
import { type NodeIndex, nodeName, readSnapshot, type Snapshot, type SnapshotNode } from './snapshot.js';
import { canonicalNode } from './version.js';

/** The size of a snapshot's JSON, in whichever form it came. */
const MAX_BYTES = 256 * 1024;
/** How many types it may have, counting a container each time that it is used. */
const MAX_USES = 20_000;
/** How deeply containers may nest before a POJO. */
const MAX_NESTING = 64;
/**
 * Literals and the objects around them are stored in zero bytes, so without this limit a short message could fill the
 * heap.
 */
const MAX_VALUES_PER_BYTE = 64;

/** Releases before 0.3.0 carried the snapshot as JSON, and later ones carry its compact form. */
export function readUntrustedSnapshot(bytes: Uint8Array, isCompact = false): Snapshot {
  checkSize(bytes.length);
  const snapshot = isCompact ? readBoundedCompactSnapshot(bytes) : readSnapshot(bytes);
  const { nodes } = snapshot;
  const pojos = new Set<NodeIndex>([0]);
  const enclosing = new Set<NodeIndex>();
  let uses = 0;
  const visitParts = (index: NodeIndex): void => {
    if (enclosing.add(index).size > MAX_NESTING) throw beyondLimit(`${MAX_NESTING} levels of containers`);
    canonicalNode(nodes[index], (part) => {
      if (++uses > MAX_USES) throw beyondLimit(`${MAX_USES} uses of types`);
      if (!Number.isInteger(part))
        throw new TypeError('a node refers to another by something else than its index');
      if (nodes[part].kind === 'pojo') pojos.add(part);
      else if (!enclosing.has(part)) visitParts(part);
      return part;
    });
    enclosing.delete(index);
  };
  for (const index of pojos) visitParts(index);
  // Only what was visited has been counted.
  if (nodes.length > uses + 1) throw beyondLimit('the types that its root uses');
  for (const node of nodes) {
    checkRevision(node);
    checkRest(node, nodes);
  }
  checkValuesWithoutBytes(nodes);
  for (const node of [...nodes, ...snapshot.classes.map(({ serializer }) => serializer)]) {
    const nested = node.kind === 'custom' && node.snapshot && textToBytes(node.snapshot, 'base64');
    if (nested && describesType(nested)) readUntrustedSnapshot(nested);
  }
  return snapshot;
}

function checkSize(bytes: number): void {
  if (bytes > MAX_BYTES) throw beyondLimit(`${MAX_BYTES} bytes`);
}

function readBoundedCompactSnapshot(bytes: Uint8Array): Snapshot {
  let textLength = 0;
  const snapshot = readCompactSnapshot(bytes, (length) => checkSize((textLength += length)));
  checkSize(JSON.stringify(snapshot).length);
  return snapshot;
}

function checkRevision({ revision }: SnapshotNode): void {
  if (revision !== undefined && !(Number.isInteger(revision) && revision > 0))
    throw badBytes('a revision that is a positive integer', describeValue(revision), 'snapshot');
}

/** Coders merge the rest into its object or tuple without looking at what it is. */
function checkRest(node: SnapshotNode, nodes: Snapshot['nodes']): void {
  if (!('rest' in node) || node.rest === undefined) return;
  const rest = nodes[node.rest];
  const key = rest.kind === 'map' && rest.layout === 'RECORD' ? nodes[rest.key] : undefined;
  const isRecord = key?.kind === 'basic' && key.name === 'STRING';
  if (node.kind === 'pojo' ? node.isPlain && isRecord : node.kind === 'tuple' && rest.kind === 'list') return;
  throw badBytes("a RECORD as a plain object's rest, or a list as a tuple's", nodeName(rest), 'snapshot');
}

/** A serializer that takes its own snapshots may take a described type's, or any other bytes. */
function describesType(bytes: Uint8Array): boolean {
  try {
    return readSnapshot(bytes).nodes.length > 0;
  } catch {
    return false;
  }
}

function checkValuesWithoutBytes(nodes: Snapshot['nodes']): void {
  const counts = new Map<NodeIndex, number>();
  /** How many more values the type builds than its size in bytes allows. */
  const excessValuesOf = (index: NodeIndex): number => {
    const node = nodes[index];
    if (!['literal', 'pojo', 'tuple', 'row', 'mapped'].includes(node.kind)) return 1 - MAX_VALUES_PER_BYTE;
    if (counts.has(index)) return counts.get(index)!;
    let count = 1;
    counts.set(index, count);
    canonicalNode(
      node.kind === 'pojo' ? { ...node, subclasses: [] } : node,
      (part) => (count += excessValuesOf(part)),
    );
    if (count > MAX_VALUES_PER_BYTE)
      throw beyondLimit(`${MAX_VALUES_PER_BYTE} literals and objects for each byte that a type stores`);
    counts.set(index, count);
    return count;
  };
  for (const index of nodes.keys()) excessValuesOf(index);
}

function beyondLimit(limit: string): DeserializationError {
  const remedy = 'If you trust its writer, pass its snapshot as history, or to learn().';
  return new DeserializationError(
    { expected: `at most ${limit} inside a message`, received: 'more', remedy },
    'snapshot',
  );
}
