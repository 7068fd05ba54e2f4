// Compares a stored schema with today's. Fields are matched by number, as they are on the wire.
import { fieldStep, Incompatibility, js } from '../../core/index.js';
import { type RangeName, type Scalar, type ScalarName, scalarNamed } from './scalar-types.js';
import {
  type FieldSchema,
  type Label,
  type MessageSchema,
  type MessageValues,
  type ScalarValues,
  scalarValues,
  type Values,
} from './schema.js';

interface StoredField {
  readonly name: string;
  readonly number: number;
  readonly label: Label;
  /** A scalar's name, or the index of a message. */
  readonly type: ScalarName | number;
  readonly isGroup?: boolean;
  readonly members?: ScalarValues['members'];
  readonly keys?: ScalarName;
  readonly oneof?: string;
}

/** What a snapshot holds. The first message is the root. */
export interface Definition {
  readonly messages: readonly { readonly name: string; readonly fields: readonly StoredField[] }[];
}

export function define(root: MessageSchema): Definition {
  const indices = new Map([[root, 0]]);
  const storedValues = (values: Values): Pick<StoredField, 'type' | 'isGroup' | 'members'> => {
    if (values.kind === 'scalar') return { type: values.name, members: values.members };
    if (!indices.has(values.message)) indices.set(values.message, indices.size);
    return { type: indices.get(values.message) as number, isGroup: values.isGroup };
  };
  const storedField = ({ name, number, label, values, keys, oneof }: FieldSchema): StoredField => ({
    name,
    number,
    label,
    ...storedValues(values),
    keys: keys?.name,
    oneof,
  });
  // The iterator also visits the messages that the fields add on the way.
  return {
    messages: Array.from(indices.keys(), ({ name, fields }) => ({ name, fields: fields.map(storedField) })),
  };
}

/** Reads the stored messages as plain objects. */
export function storedSchema({ messages }: Definition): MessageSchema {
  const schemas = messages.map(({ name }): MessageSchema => ({ name, class: Object, fields: [] }));
  const fieldOf = ({ type, isGroup = false, keys, ...field }: StoredField): FieldSchema => ({
    ...field,
    keys: keys && scalarValues(keys),
    values:
      typeof type === 'number' ? { kind: 'message', message: schemas[type], isGroup } : scalarValues(type),
  });
  messages.forEach(({ fields }, index) => schemas[index].fields.push(...fields.map(fieldOf)));
  return schemas[0];
}

/** Today's schema with the stored encodings in it, or undefined if they are today's. */
export function schemaForStored(
  definition: Definition,
  today: MessageSchema,
  path: string,
): MessageSchema | undefined {
  const comparison = new Comparison(definition);
  const schema = comparison.message(0, today, path);
  return comparison.isChanged ? schema : undefined;
}

/** The ranges that hold every value of another. */
const WIDER_RANGES: Partial<Record<RangeName, readonly RangeName[]>> = {
  int32: ['int64', 'double'],
  uint32: ['int64', 'uint64', 'double'],
  float: ['double'],
  string: ['bytes'],
};

const NEW_NUMBER = 'Keep the old field, and give the new one a number of its own.';

class Comparison {
  isChanged = false;
  private readonly results = new Map<MessageSchema, MessageSchema[]>();

  constructor(private readonly definition: Definition) {}

  message(index: number, today: MessageSchema, path: string): MessageSchema {
    const byIndex = this.results.get(today) ?? [];
    this.results.set(today, byIndex);
    if (byIndex[index] === undefined) {
      byIndex[index] = { ...today, fields: [] };
      const stored = this.definition.messages[index].fields;
      byIndex[index].fields.push(
        ...today.fields.map((field) => this.field(stored, field, path + fieldStep(field.name))),
      );
      refuseJoinedOneofs(stored, today, path);
    }
    return byIndex[index];
  }

  private field(storedFields: readonly StoredField[], today: FieldSchema, path: string): FieldSchema {
    const sameNamed = storedFields.find(({ name }) => name === today.name);
    if (sameNamed && sameNamed.number !== today.number)
      throw new Incompatibility(
        path,
        `stored as field ${sameNamed.number}, but today it is ${today.number}. Restore its number.`,
      );
    const stored = storedFields.find(({ number }) => number === today.number);
    if (today.label === 'required' && stored?.label !== 'required')
      throw new Incompatibility(
        path,
        'is required today, but stored messages may lack it. Make it optional.',
      );
    if (stored === undefined) return today;
    if (!canBecome(stored.label, today.label))
      throw new Incompatibility(
        path,
        `stored as ${LABELS[stored.label]}, but today it is ${LABELS[today.label]}. ${NEW_NUMBER}`,
      );
    const keys = stored.keys && today.keys && this.scalar({ type: stored.keys }, today.keys, `${path}<key>`);
    const values =
      today.values.kind === 'scalar'
        ? this.scalar(stored, today.values, path)
        : this.nested(stored, today.values, path);
    return { ...today, keys, values };
  }

  private nested(stored: StoredField, today: MessageValues, path: string): MessageValues {
    if (typeof stored.type !== 'number') throw changedType(stored, 'a message', path);
    const isGroup = stored.isGroup === true;
    this.isChanged ||= isGroup !== today.isGroup;
    return { kind: 'message', message: this.message(stored.type, today.message, path), isGroup };
  }

  private scalar(
    stored: Pick<StoredField, 'type' | 'members'>,
    today: ScalarValues,
    path: string,
  ): ScalarValues {
    const from = typeof stored.type === 'number' ? undefined : scalarNamed(stored.type);
    const to = today.scalar;
    if (from === undefined || (from.range !== to.range && !WIDER_RANGES[from.range]?.includes(to.range)))
      throw changedType(stored, today.members ? 'an enum' : today.name, path);
    if (stored.members && today.members) refuseChangedMembers(stored.members, today.members, path);
    if (from.family === to.family) return today;
    this.isChanged = true;
    return { ...today, scalar: converting(from, to) };
  }
}

function converting(from: Scalar, to: Scalar): Scalar {
  return {
    ...to,
    wireType: from.wireType,
    family: from.family,
    take: (target, scope) =>
      js`${from.take(target, scope)} ${target} = ${scope.constant(to.accept)}(${target});`,
  };
}

function changedType(
  { type, members }: Pick<StoredField, 'type' | 'members'>,
  today: string,
  path: string,
): Incompatibility {
  const stored = typeof type === 'number' ? 'a message' : members ? 'an enum' : type;
  return new Incompatibility(path, `stored as ${stored}, but today it is ${today}. ${NEW_NUMBER}`);
}

const LABELS: Record<Label, string> = {
  implicit: 'a single value',
  optional: 'an optional value',
  required: 'a required value',
  repeated: 'a repeated field',
  map: 'a map',
};

/** An implicit zero was never written, so a list would lack it. */
function canBecome(stored: Label, today: Label): boolean {
  if (stored === 'map' || stored === 'repeated' || today === 'map') return stored === today;
  return stored !== 'implicit' || today !== 'repeated';
}

function refuseChangedMembers(
  stored: Readonly<Record<string, number>>,
  today: Readonly<Record<string, number>>,
  path: string,
): void {
  const numbers = new Set(Object.values(today));
  for (const [name, number] of Object.entries(stored)) {
    if (Object.hasOwn(today, name) && today[name] !== number)
      throw new Incompatibility(
        path,
        `the member ${name} is stored as ${number}, but today it is ${today[name]}. Restore its number.`,
      );
    if (!numbers.has(number))
      throw new Incompatibility(
        path,
        `the member ${name} may be stored, but today no member is ${number}. Keep it, marked as deprecated.`,
      );
  }
}

function refuseJoinedOneofs(storedFields: readonly StoredField[], today: MessageSchema, path: string): void {
  const firstMembers = new Map<string, StoredField>();
  for (const { name, number, oneof } of today.fields) {
    const stored = storedFields.find((field) => field.number === number);
    if (oneof === undefined || stored === undefined) continue;
    const first = firstMembers.get(oneof);
    if (first === undefined) firstMembers.set(oneof, stored);
    else if (first.oneof === undefined || first.oneof !== stored.oneof) {
      const reason = `may be stored beside ${first.name}, but today the oneof ${oneof} holds only one of them. Move it out of the oneof.`;
      throw new Incompatibility(path + fieldStep(name), reason);
    }
  }
}
