// What becomes of each field of a stored POJO, and of today's fields that it lacks.
import { fieldStep } from '../core/index.js';
import { type MapType, type PojoField, type PojoType, resolve, type TypeDescriptor } from '../model/index.js';
import { holdsAbsent, storedOptionsWithin } from './alternatives.js';
import type { Comparison, Step } from './comparison.js';
import { fillerFor } from './conversion-code.js';
import { renamingReason } from './conversions.js';
import { matchFields } from './field-matching.js';
import type { NamedNode } from './former-names.js';
import { MISSING_FIELD, OTHER_PROPERTIES, takesDefault } from './record-conversion.js';
import type { NodeIndex } from './snapshot.js';

export type PojoNode = Extract<NamedNode, { kind: 'pojo' }>;

/** What becomes of one stored field. */
export interface StoredField {
  readonly name: string;
  readonly step: Step;
  readonly successor?: PojoField;
  /** True if the default of today's field replaces a missing value. */
  readonly hasDefault?: boolean;
  /** Set if it becomes one of an open object's other properties. */
  readonly isMoved?: boolean;
  /** Why a record that has a value for it cannot be read. */
  readonly refusal?: string;
}

export function migrateFields(
  node: PojoNode,
  today: PojoType,
  path: string,
  comparison: Comparison,
): StoredField[] {
  const storedNames = node.fields.map(({ name }) => name);
  const { sources, undeclared, added, mayBeRenaming } = matchFields(storedNames, today, node.otherNames);
  comparison.note('needsFormerNames', matchFields(storedNames, today).mayBeRenaming);
  const successors = new Map(today.fields.map((field, at) => [sources[at], field]));
  const unexplained = new Set(undeclared);
  const fields = node.fields.map(({ name, type }): StoredField => {
    const successor = successors.get(name);
    const fieldPath = path + fieldStep(successor?.name ?? name);
    comparison.note('changed', successor?.name !== name);
    if (successor) {
      comparison.findings.read.push({ path: fieldPath, owner: today, field: successor });
      const hasDefault = fillsMissing(type, successor, comparison);
      comparison.note('changed', hasDefault);
      const wanted = hasDefault ? optional(successor.type) : targetTypeOf(type, successor, node, comparison);
      return { name, successor, hasDefault, step: comparison.part(type, wanted, fieldPath) };
    }
    const isDeclared = !unexplained.has(name);
    if (!isDeclared && !mayBeRenaming && today.rest) {
      const wanted = optional((resolve(today.rest) as MapType).value);
      return { name, isMoved: true, step: comparison.part(type, wanted, fieldPath) };
    }
    comparison.findings.dropped.push({ path: fieldPath, owner: today, name, isDeclared });
    comparison.note('lossy', !isDeclared);
    const step = comparison.part(type, undefined, fieldPath);
    if (isDeclared || !mayBeRenaming) return { name, step };
    const reason = renamingReason(name, added[0]);
    return { name, step, refusal: comparison.refuse(fieldPath, reason, !mayBeMissing(type, comparison)) };
  });
  for (const field of today.fields.filter((_field, at) => sources[at] === undefined)) {
    const fieldPath = path + fieldStep(field.name);
    comparison.findings.filled.push({ path: fieldPath, owner: today, field });
    comparison.note('changed');
    if (!fillerFor(field, comparison.context))
      comparison.refuse(fieldPath, MISSING_FIELD, node.rest === undefined);
  }
  if (node.rest !== undefined && !today.rest) comparison.refuse(path, OTHER_PROPERTIES);
  comparison.note('changed', node.rest === undefined && today.rest !== undefined);
  return fields;
}

function optional(inner: TypeDescriptor): TypeDescriptor {
  return { kind: 'nullable', absent: 'undefined', inner };
}

function mayBeMissing(index: NodeIndex, { nodes }: Comparison): boolean {
  return (
    nodes[index].kind === 'generic' ||
    storedOptionsWithin(index, nodes).some((node) => node.kind === 'nullable' && node.absent === 'undefined')
  );
}

/** Whether the field's default takes the place of a value that stored records may lack. */
function fillsMissing(index: NodeIndex, successor: PojoField, comparison: Comparison): boolean {
  if (!takesDefault(successor) || comparison.nodes[index].revision || !mayBeMissing(index, comparison))
    return false;
  // If the function of a `migratedFrom` accepts undefined, it runs instead of the default.
  const { migration } = resolve(successor.type);
  return !(migration && holdsAbsent(resolve(migration.earlier), 'undefined'));
}

/** Flink's POJO has a null flag for every field, so a field that becomes nullable keeps its bytes. */
function targetTypeOf(
  index: NodeIndex,
  successor: PojoField,
  owner: PojoNode,
  { nodes }: Comparison,
): TypeDescriptor {
  const type = resolve(successor.type);
  if (owner.carrier !== 'flink' || type.kind !== 'nullable' || type.migration) return type;
  const mayBeAbsent = storedOptionsWithin(index, nodes).some(({ kind }) =>
    ['nullable', 'literal', 'generic'].includes(kind),
  );
  return mayBeAbsent || nodes[index].kind === 'mapped' ? type : type.inner;
}
