// Numbers types by their structure. A stored type and today's type get the same number only if their structures are
// identical.
import type { ResolvedType, SerializerContext } from '../model/index.js';
import { type NodeIndex, type SnapshotNode, withParts } from './snapshot.js';
import { NodeTable } from './take-snapshot.js';

/** A recursive type is infinitely deep, so structures are compared only down to this depth. */
const LEVELS = 16;

export class Structures {
  private readonly numbers = new Map<string, number>();
  private readonly today: NodeTable;
  private readonly storedNumbers = new Map<string, number>();
  private readonly todaysNumbers = new Map<string, number>();

  constructor(
    private readonly stored: readonly SnapshotNode[],
    context: SerializerContext,
  ) {
    this.today = new NodeTable(context);
  }

  ofStored(index: NodeIndex): number {
    return this.numberOf(this.stored, index, LEVELS, this.storedNumbers);
  }

  ofToday(type: ResolvedType): number {
    return this.numberOf(this.today.nodes, this.today.indexOf(type), LEVELS, this.todaysNumbers);
  }

  private numberOf(
    nodes: readonly SnapshotNode[],
    index: NodeIndex,
    levels: number,
    known: Map<string, number>,
  ): number {
    if (levels === 0) return -1;
    const place = `${index} ${levels}`;
    let number = known.get(place);
    if (number === undefined) {
      const node = nodes[index];
      const outline = structureKeyOf(node, (part) => this.numberOf(nodes, part, levels - 1, known));
      const text = JSON.stringify([node.kind, node.revision, outline]);
      if (!this.numbers.has(text)) this.numbers.set(text, this.numbers.size);
      known.set(place, (number = this.numbers.get(text)!));
    }
    return number;
  }
}

/** It leaves out what depends on the config, and the order of a POJO's fields. */
function structureKeyOf(node: SnapshotNode, numberOf: (part: NodeIndex) => number): unknown {
  switch (node.kind) {
    case 'pojo': {
      const fields = node.fields.map(({ name, type }) => `${numberOf(type)} ${name}`).sort();
      return [node.name, fields, node.rest === undefined ? null : numberOf(node.rest)];
    }
    case 'enum':
      return node.members.map(({ name, value }) => [name, value]);
    case 'custom':
      return node.name;
    default:
      return Object.entries(withParts(node, numberOf) as object)
        .filter(([, part]) => part !== undefined)
        .sort(([one], [other]) => (one < other ? -1 : 1));
  }
}
