// A slot is a path inside a union's member, such as `.body.kind`. Today's member can hold a stored member only if it
// has all of that member's slots.
import { describeValue, fieldStep } from '../core/index.js';
import {
  resolve,
  type ResolvedType,
  type SerializerContext,
  storedNamesOf,
  type TypeDescriptor,
} from '../model/index.js';
import type { NamedNode } from './former-names.js';
import { literalIn, type NodeIndex } from './snapshot.js';

export interface Slot {
  /** The steps that lead to it from the member. */
  readonly steps: readonly string[];
  /** The values of a literal or an enum, each as text. */
  readonly values?: readonly string[];
  readonly isLiteral?: boolean;
  /** For today's member: true if any value is allowed at this path or below it. */
  readonly isOpen?: boolean;
  /** For a stored member: true if the slot is an alias of a tag. Today's member need not have this slot. */
  readonly isAlias?: boolean;
}

/** Besides a member's own fields, at most this many slots are listed. */
const MOST_SLOTS = 64;

export function textOf(value: unknown): string {
  return typeof value === 'string' ? JSON.stringify(value) : describeValue(value);
}

export function slotsOf(root: ResolvedType, context: SerializerContext): Slot[] {
  const slots: Slot[] = [];
  const pending: [readonly string[], ResolvedType][] = [[[], root]];
  for (const [steps, type] of pending) {
    const below = (step: string, part: TypeDescriptor): unknown =>
      pending.push([[...steps, step], resolve(part)]);
    const values = valuesIn(type);
    const isCutOff = steps.length > 0 && pending.length > MOST_SLOTS && type.kind !== 'basic' && !values;
    const isOpen =
      isCutOff ||
      (steps.length > 0 && type.migration !== undefined) ||
      !CLOSED_KINDS.has(type.kind) ||
      ('rest' in type && type.rest !== undefined);
    slots.push({ steps, values, isLiteral: type.kind === 'literal', isOpen });
    if (isCutOff) continue;
    if (type.kind === 'nullable') pending.push([steps, resolve(type.inner)]);
    else if (type.kind === 'list' || type.kind === 'set') below('[]', type.element);
    else if (type.kind === 'map') below('[]', type.value);
    else if (type.kind === 'tuple') type.elements.forEach((element, at) => below(`[${at}]`, element));
    else if (type.kind === 'pojo') {
      for (const name of storedNamesOf(type, context)) slots.push({ steps: [...steps, `<${name}>`] });
      for (const field of type.fields)
        for (const name of [field.name, ...field.aliases]) below(fieldStep(name), field.type);
      for (const name of [...(type.removed ?? []), ...type.transients])
        slots.push({ steps: [...steps, fieldStep(name)], isOpen: true });
    }
  }
  return slots;
}

const CLOSED_KINDS = new Set([
  'basic',
  'enum',
  'literal',
  'typedArray',
  'nullable',
  'list',
  'set',
  'map',
  'tuple',
  'row',
  'either',
  'pojo',
]);

function valuesIn(type: ResolvedType): string[] | undefined {
  if (type.kind === 'literal') return [textOf(type.value)];
  return type.kind === 'enum' ? type.members.map(({ value }) => textOf(value)) : undefined;
}

function storedValuesIn(node: NamedNode): string[] | undefined {
  if (node.kind === 'literal') return valuesIn(literalIn(node));
  return node.kind === 'enum' ? valuesIn(node) : undefined;
}

export function storedSlotsOf(root: NodeIndex, nodes: readonly NamedNode[]): Slot[] {
  const slots: Slot[] = [];
  const pending: [readonly string[], NodeIndex][] = [[[], root]];
  for (const [steps, index] of pending) {
    const below = (step: string, part: NodeIndex): unknown => pending.push([[...steps, step], part]);
    const node = nodes[index];
    slots.push({ steps, values: storedValuesIn(node), isLiteral: node.kind === 'literal' });
    if (steps.length > 0 && (pending.length > MOST_SLOTS || node.revision)) continue;
    // A literal in a nullable type is no tag, as a value may lack it.
    if (node.kind === 'nullable' && !['literal', 'enum', 'nullable'].includes(nodes[node.inner].kind))
      pending.push([steps, node.inner]);
    else if (node.kind === 'list' || node.kind === 'set') below('[]', node.element);
    else if (node.kind === 'map') below('[]', node.value);
    else if (node.kind === 'tuple') node.elements.forEach((element, at) => below(`[${at}]`, element));
    else if (node.kind === 'pojo') {
      // Today's member may know a renamed type or field by another of its names.
      const { ofType = [], ofFields } = node.otherNames ?? {};
      if (!node.name.includes('#') && ofType.length === 0)
        slots.push({ steps: [...steps, `<${node.name}>`] });
      for (const { name, type } of node.fields) {
        const [part, aliases] = [nodes[type], ofFields?.get(name) ?? []];
        if (part.kind === 'literal' || aliases.length === 0) below(fieldStep(name), type);
        for (const alias of part.kind === 'literal' ? aliases : [])
          slots.push({
            steps: [...steps, fieldStep(alias)],
            values: storedValuesIn(part),
            isLiteral: true,
            isAlias: true,
          });
      }
    }
  }
  return slots;
}

/** For an object that was stored with no description. Any primitive in it may be a tag. */
export function slotsOfValue(value: unknown): Slot[] {
  if (typeof value !== 'object' || value === null || Array.isArray(value) || ArrayBuffer.isView(value))
    return [];
  return Object.entries(value).flatMap(([key, item]) =>
    Object(item) === item || item === undefined
      ? []
      : { steps: [fieldStep(key)], values: [textOf(item)], isLiteral: true },
  );
}

/** Whether it is a literal or an enum in one of the member's own fields. */
export function mayBeTag({ steps, values }: Slot): boolean {
  return steps.length === 1 && steps[0] !== '[]' && values !== undefined;
}

/** A key for each value, which says where it stands. */
export function tagsOf({ steps, values = [] }: Slot): string[] {
  return values.map((value) => `${steps.join('')}=${value}`);
}
