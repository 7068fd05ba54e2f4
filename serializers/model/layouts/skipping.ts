// A dropped field is stepped over by its ordinary layout, which is given a node that builds nothing.
import { type Code, js, NOTHING } from '../../core/index.js';
import type { Node } from '../nodes/node.js';

const UNDEFINED = js`undefined`;
const declared = (target: Code): Code => js`const ${target} = undefined;`;

export function withoutBuilding<Kind extends Node>(node: Kind): Kind {
  return { ...node, ...skippingBuilders(node), isSkipped: true };
}

export function isSkipped(node: Node): boolean {
  return 'isSkipped' in node;
}

function skippingBuilders(node: Node): Partial<Node> {
  switch (node.kind) {
    case 'sequence':
      return { create: () => UNDEFINED, add: () => NOTHING, fromArray: () => UNDEFINED };
    case 'map':
      return { empty: UNDEFINED, add: () => NOTHING };
    case 'product':
    case 'mapped':
      return { build: (_parts: unknown, target: Code) => declared(target) };
    case 'sum':
      return { members: node.members.map((member) => ({ ...member, build: () => UNDEFINED })) };
    default:
      return {};
  }
}
