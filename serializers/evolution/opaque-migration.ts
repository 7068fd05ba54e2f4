// Stored values whose bytes only their own serializer understands.
import {
  type Coder,
  constructed,
  type CustomNode,
  Incompatibility,
  madeBy,
  readerOfVersion,
  type StoredRead,
  textToBytes,
  type TypeSerializer,
} from '../core/index.js';
import { evolutionOf, resolve, type ResolvedType, typesWithin } from '../model/index.js';
import { type Comparison, type TargetType, mismatch, type Step } from './comparison.js';
import { deserializerOf, readerOf, StoredReader } from './conversions.js';
import type { SchemaNode } from './snapshot.js';

export function migrateGeneric(today: TargetType, comparison: Comparison): Step {
  const stored = { kind: 'generic' } as const;
  if (today === undefined) return { stored };
  comparison.note('keepsGenericValues', containsGeneric(today));
  if (today.kind === 'generic') {
    comparison.note('changed', comparison.context.choose(today).family !== 'generic');
    return { stored };
  }
  comparison.note('changed');
  comparison.note('unchecked');
  return { stored, convert: comparison.genericValues.conversionTo(today) };
}

/** Also looks in the types that `migratedFrom` names. */
export function containsGeneric(root: ResolvedType): boolean {
  const roots = new Set([root]);
  for (const each of roots) {
    for (const type of typesWithin(each)) {
      if (type.kind === 'generic') return true;
      if (type.migration) roots.add(resolve(type.migration.earlier));
    }
  }
  return false;
}

export function migrateOpaque(
  node: CustomNode | SchemaNode,
  today: TargetType,
  path: string,
  comparison: Comparison,
): Step {
  const coder = today && comparison.context.coderFor(today);
  const read =
    node.kind === 'custom'
      ? customRead(node, today, path, comparison)
      : schemaRead(node, today, coder, path, comparison);
  return { stored: { kind: 'custom', serializer: constructed(StoredReader, read, coder) } };
}

function schemaRead(
  node: SchemaNode,
  today: TargetType,
  coder: Coder | undefined,
  path: string,
  comparison: Comparison,
): StoredRead {
  if (today !== undefined && today.kind !== node.kind) throw mismatch(node, today, path);
  const evolution = evolutionOf(node.kind, comparison.context);
  const read = evolution.readerFor(node.definition, today, path);
  comparison.note('changed', read !== undefined);
  // Protobuf and JSON read almost any bytes of their own kind, so only the name tells which member of a union was meant.
  const storedName = evolution.nameIn?.(node.definition);
  if (today && storedName)
    comparison.note('lossy', storedName !== evolution.nameIn!(evolution.define(today)));
  return read ?? madeBy(readerOf, coder!);
}

function customRead(node: CustomNode, today: TargetType, path: string, comparison: Comparison): StoredRead {
  const choice = today && comparison.context.choose(today);
  const serializer = choice?.family === 'custom' ? choice.serializer : registeredAs(node, comparison);
  if (serializer === undefined) throw serializerGone(node, path);
  const read = readerFor(node, serializer, path);
  comparison.note('unchecked', today !== undefined && choice?.family !== 'custom');
  comparison.note('changed', choice?.family !== 'custom' || read !== undefined);
  return read ?? madeBy(deserializerOf, serializer);
}

/** Compares the registered serializers that the generic serializer called for particular classes. */
export function migrateRegistrations(path: string, comparison: Comparison): void {
  for (const { name, isInUse, serializer: node } of comparison.snapshot.classes) {
    const { classes } = comparison.context;
    const ofClass = classes.registered
      .filter(([target]) => classes.namesOf(target).includes(name))
      .map(([, each]) => each);
    const serializer =
      ofClass.find(({ snapshotName }) => snapshotName === node.name) ??
      registeredAs(node, comparison) ??
      // A codec's snapshot cannot say which are in use.
      (comparison.snapshot.layouts && ofClass.at(0));
    try {
      if (serializer === undefined && isInUse) throw serializerGone(node, `${path}<${name}>`);
      const read = serializer && readerFor(node, serializer, `${path}<${name}>`);
      if (serializer === undefined || read === undefined) continue;
      comparison.note('changed');
      comparison.storedContext.replaceSerializer(serializer, read);
    } catch (error) {
      if (!(error instanceof Incompatibility)) throw error;
      comparison.refuse(error.path, error.reason, true);
    }
  }
}

function registeredAs(node: CustomNode, { context }: Comparison): TypeSerializer<unknown> | undefined {
  return context.classes.registered.find(([, { snapshotName }]) => snapshotName === node.name)?.[1];
}

function readerFor(
  node: CustomNode,
  serializer: TypeSerializer<unknown>,
  path: string,
): StoredRead | undefined {
  if (node.snapshot === undefined) return readerOfVersion(node, serializer, path);
  const compatibility = serializer.resolveCompatibility(textToBytes(node.snapshot, 'base64'));
  if (compatibility.verdict === 'incompatible')
    throw new Incompatibility(`${path}<${compatibility.path}>`, compatibility.reason);
  return compatibility.verdict === 'as-is' ? undefined : madeBy(deserializerOf, compatibility.reader);
}

function serializerGone(node: CustomNode, path: string): Incompatibility {
  return new Incompatibility(
    path,
    `stored by ${node.name}, which alone can read it. Keep that serializer registered until the data is migrated.`,
  );
}
