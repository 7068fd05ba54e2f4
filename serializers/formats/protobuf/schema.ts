// What drey needs to know of a message, whether reflection or generated code has told it.
import { type Class, hideInheritedFields } from '../../core/index.js';
import { enumScalar, type Scalar, type ScalarName, scalarNamed } from './scalar-types.js';
import { DELIMITED, START_GROUP, tagOf } from './wire.js';

/** `implicit` is proto3's plain field, whose zero is the same as its absence. */
export type Label = 'implicit' | 'optional' | 'required' | 'repeated' | 'map';

export interface ScalarValues {
  readonly kind: 'scalar';
  readonly name: ScalarName;
  readonly scalar: Scalar;
  /** For an enum, whose name is int32. */
  readonly members?: Readonly<Record<string, number>>;
}

export interface MessageValues {
  readonly kind: 'message';
  readonly message: MessageSchema;
  /** Written between two tags, and not after a length. */
  readonly isGroup: boolean;
}

export type Values = ScalarValues | MessageValues;

export interface FieldSchema {
  readonly name: string;
  readonly number: number;
  readonly label: Label;
  readonly values: Values;
  /** For a map. */
  readonly keys?: ScalarValues;
  readonly isPacked?: boolean;
  readonly oneof?: string;
}

export interface MessageSchema {
  readonly name: string;
  /** With its package, as in `google.protobuf.Timestamp`, where that is known. */
  readonly fullName?: string;
  readonly class: Class;
  /** Filled in after the schema is made, as they may refer to it. */
  readonly fields: FieldSchema[];
}

/** Where protobufjs too keeps the bytes of fields that the schema lacks. */
export const UNKNOWN_FIELDS = '$unknowns';

/** Whether the field can be unset. A decoded message has every other as an own property. */
export function isOptional(field: FieldSchema): boolean {
  return field.label === 'optional';
}

/** protobufjs keeps a default, such as `''` or a `Long`, on the prototype, where it makes an unset field look set. */
export function hideDefaults({ class: target, fields }: MessageSchema): void {
  const defaults = target.prototype as Record<string, unknown>;
  const names = fields.filter(isOptional).map(({ name }) => name);
  hideInheritedFields(
    target,
    names.filter((name) => (defaults[name] ?? null) !== null),
  );
}

export function scalarValues(name: ScalarName, members?: ScalarValues['members']): ScalarValues {
  return { kind: 'scalar', name, members, scalar: members ? enumScalar(members) : scalarNamed(name) };
}

/** The tag of each value of a field that is neither packed nor a map. */
export function tagOfValues(fieldNumber: number, values: Values): number {
  if (values.kind === 'scalar') return tagOf(fieldNumber, values.scalar.wireType);
  return tagOf(fieldNumber, values.isGroup ? START_GROUP : DELIMITED);
}

export function isPackable(values: Values): boolean {
  return values.kind === 'scalar' && values.scalar.wireType !== DELIMITED;
}
