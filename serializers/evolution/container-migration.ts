// Migrates stored lists, sets, maps, tuples and rows to today's types.
import { Incompatibility } from '../core/index.js';
import {
  childrenOf,
  type Conversion,
  type ListType,
  type MapType,
  resolve,
  type ResolvedType,
  type TypeDescriptor,
} from '../model/index.js';
import { type Comparison, type TargetType, mismatch, type Step } from './comparison.js';
import { calling, convertParts, composeConversions } from './conversion-code.js';
import { mapAsRecord, recordAsMap, requireEmpty } from './conversions.js';
import { type ContainerSnapshot, type NodeIndex, withParts } from './snapshot.js';

/** Where a stored part goes. A part without a type has no place today. */
interface Place {
  readonly step: string;
  readonly type?: TypeDescriptor;
}

export function migrateContainer(
  node: ContainerSnapshot,
  today: TargetType,
  path: string,
  comparison: Comparison,
): Step {
  // If the container was removed or has become generic, the same goes for its parts.
  const places = today && today.kind !== 'generic' ? placesIn(today, node, path, comparison) : undefined;
  const changesForm = places !== undefined && isRecord(node) !== isRecord(today!);
  const conversions: (Conversion | undefined)[] = [];
  const stored = withParts(node, (index: NodeIndex): TypeDescriptor => {
    const { type, step } = places?.[conversions.length] ?? { type: today, step: '[]' };
    const partPath = path + step.replace(/^<(left|right)>$/, '.$1');
    let part = comparison.step(index, type, partPath);
    if (today && !type) {
      const reason =
        "stored data may hold more elements than today's tuple has. Keep its rest, or shorten it with migratedFrom.";
      part = { stored: part.stored, convert: calling(requireEmpty, comparison.refuse(path, reason)) };
    }
    // Keys are converted after the map is read, which detects two keys that become equal. A plain object would also
    // turn converted keys back into text.
    const isKey = conversions.length === 0 && (node.kind === 'set' || node.kind === 'map');
    if (!isKey) part = comparison.asPart(part);
    conversions.push(part.convert);
    return part.stored;
  }) as ResolvedType;
  const { storedContext } = comparison;
  if (!changesForm) return { stored, convert: convertParts(stored, conversions, storedContext) };
  const ofMap = convertParts({ ...(stored as MapType), layout: 'MAP' }, conversions, storedContext);
  return {
    stored,
    convert: isRecord(node)
      ? composeConversions(calling(recordAsMap), ofMap)
      : composeConversions(ofMap, calling(mapAsRecord)),
  };
}

function isRecord(type: ContainerSnapshot | ResolvedType): boolean {
  return type.kind === 'map' && type.layout === 'RECORD';
}

function placesIn(
  today: ResolvedType,
  node: ContainerSnapshot,
  path: string,
  comparison: Comparison,
): Place[] {
  if (today.kind !== node.kind) throw mismatch(node, today, path);
  comparison.note('changed', 'layout' in node && 'layout' in today && node.layout !== today.layout);
  if (!('elements' in node && 'elements' in today)) return childrenOf(today);
  const [before, now] = [node.elements.length, today.elements.length];
  const rest = today.kind === 'tuple' ? today.rest : undefined;
  if (before < now || (before > now && !rest)) {
    throw new Incompatibility(
      path,
      `stored with ${before} fields, but today it has ${now}. Keep its length, or convert it with migratedFrom.`,
    );
  }
  comparison.note('changed', before !== now || (node.rest === undefined) !== (rest === undefined));
  const places = node.elements.map((_element, at) => ({
    step: `[${at}]`,
    type: today.elements.at(at) ?? (resolve(rest!) as ListType).element,
  }));
  return [...places, { step: '', type: rest }];
}
