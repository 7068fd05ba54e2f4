// The checks that generated code calls. Nothing in this folder generates code, so compiled codecs can import it.
import {
  type Coder,
  describeValue,
  fieldStep,
  invalidValue,
  isPlainObject,
  SerializationError,
} from '../../core/index.js';
import type { MappedType } from '../descriptor.js';
import { kindOf } from '../values/deep-equal.js';
import { Row, ROW_KINDS } from '../values/row.js';

/** The properties that a POJO type names. An open one takes any other that is enumerable. */
export interface DescribedKeys {
  readonly name: string;
  readonly keys: readonly string[];
  readonly isOpen: boolean;
  readonly isClosedByDefault?: true;
}

export type Mapping = Pick<MappedType, 'name' | 'class' | 'to' | 'from'>;

export function refuseUndescribedKeys(type: DescribedKeys, value: object, root: string, steps: string): void {
  const described = new Set([...type.keys, ...(type.isOpen ? Object.keys(value) : [])]);
  const extra = Object.getOwnPropertyNames(value).find((key) => !described.has(key)) ?? symbolKeyOf(value);
  if (extra === undefined) return;
  const problem = {
    expected: `only the fields that ${type.name} describes`,
    received: 'another field',
    remedy:
      typeof extra === 'symbol'
        ? 'Give the field a string as its name, or register a serializer.'
        : type.isClosedByDefault
          ? 'Describe the field, or pass { open: true } to Types.from to keep such keys.'
          : 'Describe the field with @field or in its type, or mark it as transient.',
  };
  throw new SerializationError(problem, root, steps + fieldStep(String(extra)));
}

/** Tools tag objects with hidden symbols, which are not the user's data. */
export function symbolKeyOf(value: object): symbol | undefined {
  for (const key of Object.getOwnPropertySymbols(value))
    if (Object.prototype.propertyIsEnumerable.call(value, key)) return key;
  return undefined;
}

export function refuseMergedKeys(collection: Set<unknown> | Map<unknown, unknown>, coder: Coder): void {
  const rounded = new Set<unknown>();
  for (const key of collection.keys()) {
    if (typeof key !== 'number') continue;
    const { size } = rounded;
    if (rounded.add(coder.copy(key, 0)).size > size) continue;
    throw new SerializationError({
      expected: 'keys that differ as 32-bit floats',
      received: `${key}, which rounds to an earlier one`,
      remedy: 'Use Types.DOUBLE, or round the keys with Math.fround.',
    });
  }
}

export function mergedKeys(root: string, steps: string): Error {
  const problem = {
    expected: 'keys that their type tells apart',
    received: 'two that become one',
    remedy: 'Give the keys a type that keeps them apart.',
  };
  return new SerializationError(problem, root, steps);
}

export function isRow(value: unknown, arity: number): boolean {
  if (!(value instanceof Row) || value.constructor !== Row || Object.keys(value).length !== 2) return false;
  return Array.isArray(value.fields) && value.fields.length === arity && ROW_KINDS.includes(value.kind);
}

export function isEither(value: unknown): boolean {
  if (!isPlainObject(value)) return false;
  const keys = Object.keys(value);
  return keys.length === 1 && (keys[0] === 'left' || keys[0] === 'right');
}

/**
 * The user's `to` may accept a number or a subclass, which would come back as something else. So the first value of
 * each kind is converted both ways and compared.
 */
export function checkedConversion({ name, class: target, to, from }: Mapping): (value: unknown) => unknown {
  const provenKinds = new Set<unknown>();
  const remedy = `Correct the value, or the functions of Types.MAPPED('${name}').`;
  return (value) => {
    const kind = kindOf(value);
    if (provenKinds.has(kind)) return to(value);
    if (target && !(value instanceof target))
      throw invalidValue({ expected: `an instance of ${name}`, remedy }, value);
    const base = to(value);
    const back = from(base);
    if (kindOf(back) !== kind)
      throw invalidValue({ expected: `what ${name} reads back as, ${describeValue(back)}`, remedy }, value);
    provenKinds.add(kind);
    return base;
  };
}
