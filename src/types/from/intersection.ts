// The type of what two schemas both admit. It may admit more, as it does for a refinement, but never less.
import { fieldStep } from '../../../serializers/core/index.js';
import {
  type MapType,
  type PojoType,
  SCALARS,
  type TupleType,
  type TypeDescriptor,
} from '../../../serializers/model/index.js';
import {
  alternativesOf,
  ANY_PROPERTY,
  anything,
  listOf,
  NEVER,
  objectType,
  UNDEFINED,
  unionOf,
} from './descriptors.js';
import type { Translation } from './translation.js';

const MOST_COMBINATIONS = 4096;
/** Where objects are open, either side alone holds every value, so there is no need for a large union. */
const MOST_OPEN_COMBINATIONS = 64;
/** An intersection of recursive schemas may lead to ever new ones. */
const MOST_ROUNDS = 3;

export class Intersections {
  /** Whether an object without a `type` has let another kind of value through. */
  hasKeptOtherKinds = false;
  /** Objects whose JSON Schema forbids other keys. */
  readonly sealed = new Set<TypeDescriptor>();
  private readonly known = new Map<TypeDescriptor, Map<TypeDescriptor, TypeDescriptor>>();
  private round = 0;

  constructor(
    private readonly translation: Pick<
      Translation<unknown>,
      'isOpen' | 'later' | 'settled' | 'field' | 'checked' | 'refuse'
    >,
  ) {}

  of(first: TypeDescriptor, second: TypeDescriptor, path: string): TypeDescriptor {
    if (first === second) return first;
    const known = this.known.get(first) ?? new Map<TypeDescriptor, TypeDescriptor>();
    this.known.set(first, known);
    if (!known.has(second)) known.set(second, this.combine(first, second, path));
    return known.get(second)!;
  }

  private combine(first: TypeDescriptor, second: TypeDescriptor, path: string): TypeDescriptor {
    const [ones, others] = [alternativesOf(first), alternativesOf(second)];
    const count = ones.length * others.length;
    if (this.translation.isOpen && count > MOST_OPEN_COMBINATIONS)
      return ones.length > others.length ? first : second;
    if (count > MOST_COMBINATIONS)
      return anything(`its schema is an intersection of over ${MOST_COMBINATIONS} combinations`);
    return unionOf(ones.flatMap((one) => others.map((other) => this.overlapOf(one, other, path))));
  }

  private overlapOf(one: TypeDescriptor, other: TypeDescriptor, path: string): TypeDescriptor {
    if (one === other || other.kind === 'generic') return one;
    if (one.kind === 'generic') return other;
    if ([one, other].some((type) => 'migration' in type && type.migration))
      return this.translation.refuse(
        path,
        'a migratedFrom on one side of an intersection',
        'Declare it on the whole intersection.',
      );
    if (covers(other, one)) return one;
    if (covers(one, other)) return other;
    if (isObject(one) && isObject(other)) return this.objects(one, other, path);
    if (one.kind === 'lazy' || other.kind === 'lazy') return this.recursive(one, other, path);
    if (one === UNDEFINED || other === UNDEFINED) return NEVER;
    if (isUntyped(one) || isUntyped(other)) {
      this.hasKeptOtherKinds = true;
      return isUntyped(one) ? other : one;
    }
    if (one.kind === 'list' && other.kind === 'list')
      return listOf(this.of(one.element, other.element, `${path}[]`));
    if (one.kind === 'tuple' && (other.kind === 'list' || other.kind === 'tuple'))
      return other.kind === 'tuple' && !shareLength(one, other) ? NEVER : one;
    if (one.kind === 'list' && other.kind === 'tuple') return other;
    if (one.kind === 'map' && other.kind === 'map' && one.layout === other.layout)
      return { ...one, value: this.of(one.value, other.value, `${path}[]`) };
    return isJson(one) && isJson(other) ? NEVER : anything('its schema is an intersection of unlike types');
  }

  private recursive(one: TypeDescriptor, other: TypeDescriptor, path: string): TypeDescriptor {
    const { translation } = this;
    if (isAnyRecord(one) || isAnyRecord(other)) return one.kind === 'lazy' ? one : other;
    const round = this.round + 1;
    if (round > MOST_ROUNDS) return anything('its schema is a recursive intersection');
    // Absence is kept apart, as a field's own type must show that it is optional.
    if (one === UNDEFINED || other === UNDEFINED) return NEVER;
    return translation.later(() => {
      const [first, second, outer] = [translation.settled(one), translation.settled(other), this.round];
      this.round = round;
      const both = this.of(first, second, path);
      this.round = outer;
      return both;
    });
  }

  private objects(one: PojoType | MapType, other: PojoType | MapType, path: string): TypeDescriptor {
    const [specific, record] = isAnyRecord(one) ? [other, one] : [one, other];
    // A JSON Schema's `type: 'object'` does not open the object beside it.
    const addsNothing =
      isAnyRecord(record) && (specific.kind === 'map' || specific.rest || !this.translation.isOpen);
    const merged = addsNothing ? specific : this.merged(one, other, path);
    const areUntyped = isUntyped(one) && isUntyped(other);
    if (!isObject(merged)) return areUntyped ? anything('its schema admits any value but an object') : merged;
    const both = { ...merged, isUntyped: areUntyped || undefined };
    if (this.sealed.has(one) || this.sealed.has(other)) this.sealed.add(both);
    return both;
  }

  /** The fields of both. It is open if either is open, unless the other forbids other keys. */
  private merged(one: PojoType | MapType, other: PojoType | MapType, path: string): TypeDescriptor {
    if (one.kind === 'map' && other.kind === 'map') {
      const record = objectType([], this.of(one.value, other.value, `${path}[]`));
      return record.kind === 'map' && (one.keyPatterns ?? other.keyPatterns)
        ? { ...record, keyPatterns: [] }
        : record;
    }
    const pojos = [one, other].filter((type) => type.kind === 'pojo');
    const fields = new Map(pojos[0].fields.map((field) => [field.name, field]));
    for (const field of pojos[1]?.fields ?? []) {
      const earlier = fields.get(field.name) ?? field;
      const type = this.of(earlier.type, field.type, path + fieldStep(field.name));
      const aliases = [...new Set([...earlier.aliases, ...field.aliases])];
      fields.set(
        field.name,
        this.translation.field({ ...field, type, aliases, default: field.default ?? earlier.default }),
      );
    }
    const [first, second] = [one, other].map(otherPropertiesOf);
    const isSealed = this.sealed.has(one) || this.sealed.has(other);
    const others = first && second ? this.of(first, second, `${path}[]`) : (first ?? second);
    const both = objectType([...fields.values()], isSealed ? NEVER : others);
    if (both.kind !== 'pojo') return both;
    const removed = pojos.flatMap((pojo) => pojo.removed ?? []);
    const isClosedByDefault = !isSealed && pojos.some((pojo) => pojo.isClosedByDefault) ? true : undefined;
    return this.translation.checked({ ...both, removed, isClosedByDefault }, path);
  }
}

/** Whether `narrow` is enough to describe what both admit. */
function covers(wide: TypeDescriptor, narrow: TypeDescriptor): boolean {
  switch (wide.kind) {
    case 'literal':
      return narrow.kind === 'literal' && narrow.value === wide.value;
    case 'enum':
      return (
        narrow.kind === 'enum' ||
        wide.members.some(({ value }) => narrow.kind === 'literal' && narrow.value === value)
      );
    case 'basic':
      if (narrow.kind === 'literal') return typeof narrow.value === SCALARS[wide.name].category;
      return (
        narrow.kind === 'enum' ||
        (narrow.kind === 'basic' && SCALARS[narrow.name].category === SCALARS[wide.name].category)
      );
    default:
      return false;
  }
}

function isObject(type: TypeDescriptor): type is PojoType | MapType {
  return type.kind === 'pojo' ? type.class === undefined : type.kind === 'map' && type.layout === 'RECORD';
}

export function isUntyped(type: TypeDescriptor): boolean {
  return isObject(type) && type.isUntyped === true;
}

/** Undefined for a closed object. */
function otherPropertiesOf(type: PojoType | MapType): TypeDescriptor | undefined {
  if (type.kind === 'pojo') return (type.rest as MapType | undefined)?.value;
  return type.keyPatterns ? unionOf([type.value, ANY_PROPERTY]) : type.value;
}

function isAnyRecord(type: TypeDescriptor): boolean {
  return isObject(type) && type.kind === 'map' && type.value.kind === 'generic';
}

/** Two such types that are of different kinds have no value in common. */
function isJson(type: TypeDescriptor): boolean {
  return isObject(type) || ['basic', 'enum', 'literal', 'list', 'tuple'].includes(type.kind);
}

function shareLength(one: TupleType, other: TupleType): boolean {
  const [shorter, longer] = one.elements.length < other.elements.length ? [one, other] : [other, one];
  return shorter.rest !== undefined || shorter.elements.length === longer.elements.length;
}
