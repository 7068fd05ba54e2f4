import { deserialize, serialize } from 'node:v8';
import { type Graph, GRAPH_VERSION } from './graph.js';

const COLUMNS = ['layoutIndexes', 'starts', 'ends', 'parents', 'links'] as const;

/**
 * The version and the length of each section, the columns, the pool, and all else as V8 serializes it. The memory is
 * shared, so all threads read one copy. `onCopied` may free each large section.
 */
export function encodeGraph(graph: Graph, onCopied: (section: ArrayBufferView) => void): Uint8Array {
  const large = [...COLUMNS, 'pool'] as const;
  const rest = { ...graph, ...Object.fromEntries(large.map((name) => [name, undefined])) };
  const sections = [...large.map((name) => graph[name]), serialize(rest)];
  const header = Int32Array.of(GRAPH_VERSION, ...sections.map(({ byteLength }) => byteLength));
  const bytes = new Uint8Array(
    new SharedArrayBuffer(header.subarray(1).reduce((a, b) => a + b, header.byteLength)),
  );
  let offset = 0;
  for (const section of [header, ...sections]) {
    bytes.set(new Uint8Array(section.buffer, section.byteOffset, section.byteLength), offset);
    offset += section.byteLength;
    onCopied(section);
  }
  return bytes;
}

export function decodeGraph(bytes: Uint8Array): Graph {
  const { buffer, byteOffset } = bytes.byteOffset % 4 === 0 ? bytes : new Uint8Array(bytes);
  const header = new Int32Array(buffer, byteOffset, COLUMNS.length + 3);
  if (header[0] !== GRAPH_VERSION) {
    throw new Error('These functions were packed by another release of drey. Use one release on both sides.');
  }
  let offset = byteOffset + header.byteLength;
  const sections = Array.from(header.subarray(1), (length) =>
    Buffer.from(buffer, (offset += length) - length, length),
  );
  const columns = COLUMNS.map((name, index) => [
    name,
    new Int32Array(buffer, sections[index].byteOffset, sections[index].length / 4),
  ]);
  return { ...deserialize(sections.at(-1)!), ...Object.fromEntries(columns), pool: sections.at(-2) } as Graph;
}
