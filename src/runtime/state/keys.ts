// An operator's keys: their type, and what follows from it.
import { isDeepStrictEqual } from 'node:util';
import { fieldStep } from '../../../serializers/core/index.js';
import {
  childrenOf,
  hashString,
  type Identity,
  resolve,
  type TypeDescriptor,
} from '../../../serializers/model/index.js';
import { JobError } from '../api/job-error.js';
import { FieldSelector, stepsOf } from '../built-in/field-functions.js';
import { inputsOf, type OperatorInput, type OperatorProgram } from '../job/program.js';
import type { Serializers } from '../job/serializers.js';

const ANY_KEY: TypeDescriptor = { kind: 'generic' };

export class KeyType {
  readonly identity: Identity;
  /** Whether nothing describes the keys, so that no migration would notice if they changed. */
  readonly isUnknown: boolean;
  /** Only a type given to `keyBy` decides how a number hashes. */
  private readonly declared: TypeDescriptor | undefined;

  constructor(
    program: OperatorProgram,
    readonly serializers: Serializers,
  ) {
    const inputs = inputsOf(program);
    const [first, ...others] = inputs.map(keyTypeOf);
    this.declared = inputs.find(({ key }) => key!.type)?.key!.type!.descriptor;
    const type =
      this.declared ?? (others.every((other) => isDeepStrictEqual(other, first)) ? first : ANY_KEY);
    this.identity = serializers.identityOf(type);
    this.isUnknown = this.declared === undefined && resolve(type).kind === 'generic';
  }

  hash(key: unknown): number {
    if (typeof key === 'string' && this.identity.keepsPrimitives) return hashString(key);
    if (key !== undefined && key !== null) return this.identity.hash(key, this.declared);
    throw new JobError(
      `A record's key is ${key}. Check the field or the function that you gave to keyBy, or filter out the records that have no key.`,
    );
  }
}

/** The type that `keyBy` was given, or else that of the field which it names. */
export function keyTypeOf({ key, inputType }: OperatorInput): TypeDescriptor {
  const { selector, type } = key!;
  if (type !== undefined) return type.descriptor;
  if (!(selector instanceof FieldSelector)) return ANY_KEY;
  return (
    fieldTypeOf(inputType.descriptor, String(selector.field)) ??
    stepsOf(selector.field).reduce<TypeDescriptor | undefined>(
      (owner, step) => owner && fieldTypeOf(owner, step),
      inputType.descriptor,
    ) ??
    ANY_KEY
  );
}

function fieldTypeOf(owner: TypeDescriptor, name: string): TypeDescriptor | undefined {
  return childrenOf(resolve(owner)).find(({ step }) => step === fieldStep(name) || step === `[${name}]`)
    ?.type;
}

/** What a key is made of, such as `[string, bigint]`. A part that is absent could be anything, and shows as `?`. */
export function describeKeyKind(key: unknown, depth = 0): string {
  if (key === null || key === undefined) return '?';
  if (typeof key !== 'object') return typeof key;
  const name = key.constructor?.name ?? 'Object';
  if (depth > 2 || ArrayBuffer.isView(key)) return 'object';
  if (Array.isArray(key)) return `[${key.map((part) => describeKeyKind(part, depth + 1)).join(', ')}]`;
  const fields = Object.entries(key).map(([field, part]) => `${field}: ${describeKeyKind(part, depth + 1)}`);
  return `${name === 'Object' ? '' : `${name} `}{ ${fields.sort().join(', ')} }`;
}
