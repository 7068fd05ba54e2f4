// Gives each operator its name, and the uid and marks by which it finds its stored state. Uids and marks are stored.
import { hashString } from '../../serializers/model/index.js';
import { JobError, type OperatorNode, userCodeOf } from '../runtime/index.js';
import type { Transformation } from './transformation.js';

const MAX_FIELDS = 64;
const FIELD_LEVELS = 2;

/**
 * The second "map" is named "map #2". An operator without a uid is identified by its position among those of its kind.
 * Their
 * number is part of the uid, so adding an operator never gives it another's stored state. Marks handle reordering.
 */
export function identify(
  transformations: readonly Transformation[],
): Pick<OperatorNode, 'name' | 'uid' | 'hasDeclaredUid' | 'marks'>[] {
  const names = numbered(transformations.map(({ name }) => name));
  const kinds = numbered(transformations.map((each) => (each.uid === undefined ? kindOf(each) : '')));
  const markers = [FIELD_LEVELS, 0].map(createMarker);
  const identities = transformations.map((transformation, id) => {
    const { label, place, total } = kinds[id];
    const isAmbiguous = transformation.uid === undefined && total > 1 && mayHaveState(transformation);
    return {
      name: names[id].place === 1 ? names[id].label : `${names[id].label} #${names[id].place}`,
      uid: transformation.uid ?? `${label}-${place}-of-${total}`,
      hasDeclaredUid: transformation.uid !== undefined,
      ...(isAmbiguous && {
        marks: [...markers.flatMap((marksOf) => marksOf(transformation)), transformation.name],
      }),
    };
  });
  const repeated = numbered(identities.map(({ uid }) => uid)).find(({ total }) => total > 1);
  if (repeated === undefined) return identities;
  throw new JobError(`Two operators have the uid "${repeated.label}". Give each its own.`);
}

function kindOf({ spec, key, inputs }: Transformation): string {
  return `${key ? 'keyed-' : ''}${inputs.some(({ isSecond }) => isSecond) ? 'co-' : ''}${spec.kind}`;
}

/**
 * A source with a fingerprint needs no marks, because the fingerprint stops it from restoring another source's
 * positions.
 */
function mayHaveState({ spec, key }: Transformation): boolean {
  if (spec.kind === 'source') return spec.source.replayable !== false && !('fingerprint' in spec.source);
  return spec.kind === 'sink' ? spec.sink.commit !== undefined : key !== undefined;
}

/**
 * Returns a function that gives two digests of an operator: one that includes its upstream operators, and one that does
 * not.
 */
function createMarker(levels: number): (transformation: Transformation) => [string, string] {
  const known = new Map<Transformation, [string, string]>();
  return function marksOf(transformation): [string, string] {
    const { spec, name, key, secondKey, inputs, parameters } = transformation;
    let marks = known.get(transformation);
    if (marks === undefined) {
      const rules = Object.values(spec).filter((value) => !userCodeOf(spec).includes(value));
      const parts = [name, key?.selector, secondKey?.selector, ...userCodeOf(spec), ...rules];
      const settings = levels === 0 ? [] : [...(parameters?.toMap() ?? [])];
      const own = digest([...parts.map((part) => shallowText(part, levels)), ...settings]);
      const feeders = inputs.map(({ from, sideOutput }) => [from.uid ?? marksOf(from)[0], sideOutput?.id]);
      known.set(transformation, (marks = [digest([own, ...feeders]), own]));
    }
    return marks;
  };
}

/** A function's text, or an object's class and some levels of its fields. No getter runs. */
function shallowText(value: unknown, levels: number): string {
  if (typeof value === 'function') return Function.prototype.toString.call(value);
  if (typeof value !== 'object' || value === null) return String(value);
  const isSequence = Array.isArray(value) || ArrayBuffer.isView(value);
  if (levels === 0 || isSequence) return Object.getPrototypeOf(value)?.constructor?.name ?? '';
  const names = Object.keys(value).sort().slice(0, MAX_FIELDS);
  const fields = names.map((name) =>
    shallowText(Object.getOwnPropertyDescriptor(value, name)!.value, levels - 1),
  );
  return `${shallowText(value, 0)}(${fields.join()})`;
}

function digest(parts: readonly unknown[]): string {
  return hashString(JSON.stringify(parts)).toString(36);
}

function numbered(labels: readonly string[]): { label: string; place: number; total: number }[] {
  const counts = new Map<string, number>();
  const places = labels.map((label) => counts.set(label, (counts.get(label) ?? 0) + 1).get(label)!);
  return labels.map((label, index) => ({ label, place: places[index], total: counts.get(label)! }));
}
