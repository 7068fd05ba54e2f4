import type * as Protobuf from 'protobufjs';
import { type Coder, Incompatibility } from '../../../../serializers/core/index.js';
import {
  bareSerializer,
  define,
  isReflectedType,
  type MessageSchema,
  reflectedSchema,
  schemaForStored,
  schemaOf,
} from '../../../../serializers/formats/protobuf/index.js';
import type { ProtobufType } from '../../../../serializers/model/index.js';
import { ConfigurationError } from '../../../config/index.js';
import { badIndexes, readIndexes } from './framing.js';
import type { PayloadWriter } from './payload-format.js';
import { isWellKnown, ProtoFiles } from './proto-files.js';
import { ProtoSchema } from './proto-schema.js';
import type { SchemaReference, SchemaText, WholeSchema } from './registry-client.js';

const DEEPEST_COPY = 1000;

export function protobufWriter(type: ProtobufType): PayloadWriter {
  const message = schemaOf(type);
  const reflected = (): Protobuf.Type => {
    if (isReflectedType(type.messageType)) return type.messageType;
    throw new ConfigurationError(
      `${message.name}: expected a Protobuf type with a schema to register, got a class of a static module, which has none. Pin a version, or pass root.lookupType(...).`,
    );
  };
  return {
    recordName: message.fullName,
    write: bareSerializer(message).serialize,
    adaptUntyped: (value) => {
      const isAnother = isMessage(value) && value.$type.fullName !== `.${message.fullName}`;
      return isAnother ? value : withoutClasses(value);
    },
    indexes: () => new ProtoFiles(reflected().root).indexesOf(reflected()),
    schemaText(given, resolveImport) {
      const files = new ProtoFiles(reflected().root);
      const known = new Map(given.map((reference) => [reference.name, reference]));
      const textOf = async (path: string, importers: readonly string[]): Promise<SchemaText> => {
        if (importers.includes(path)) throw importCycle([...importers, path]);
        const { text, imports } = files.file(path);
        const references: SchemaReference[] = [];
        for (const name of imports.filter((each) => !isWellKnown(each))) {
          if (!known.has(name))
            known.set(name, await resolveImport(name, await textOf(name, [...importers, path])));
          references.push(known.get(name)!);
        }
        return { schemaType: 'PROTOBUF', schema: text, references };
      };
      return textOf(files.pathOf(reflected()), []);
    },
    conformTo(schema) {
      const candidates = [...new ProtoSchema(schema).messages].filter(
        ([, { name }]) => name === message.name,
      );
      const found =
        candidates.find(([, { fullName }]) => fullName === `.${message.fullName}`) ?? candidates.at(0);
      if (found === undefined) throw new Incompatibility(message.name, 'it has no message of that name.');
      schemaForStored(define(message), reflectedSchema(found[1]), message.name);
      return found[0].split('.').map(Number);
    },
  };
}

function isMessage(value: unknown): value is Protobuf.Message {
  return isReflectedType((value as Protobuf.Message | null | undefined)?.$type);
}

/** Each schema that is read without a type has classes of its own, which another schema's writer would refuse. */
function withoutClasses(value: unknown, depth = 0): unknown {
  // The writer refuses what is nested deeper, such as a cycle.
  if (typeof value !== 'object' || value === null || depth > DEEPEST_COPY) return value;
  if (Array.isArray(value)) return value.map((each) => withoutClasses(each, depth + 1));
  if (!isMessage(value) && Object.getPrototypeOf(value) !== Object.prototype) return value;
  const properties = Object.getOwnPropertyDescriptors(value);
  for (const property of Object.values(properties))
    if ('value' in property) property.value = withoutClasses(property.value, depth + 1);
  return Object.defineProperties({}, properties);
}

function importCycle(paths: readonly string[]): ConfigurationError {
  return new ConfigurationError(
    `Protobuf: expected files without a cycle of imports, got ${paths.join(' -> ')}. Load the types from their .proto files, or pin a version.`,
  );
}

/** The first message of a schema, which is the one that a subject stands for. */
export function protobufTypeOf(schema: WholeSchema): ProtobufType {
  return { kind: 'protobuf', messageType: messageAt(new ProtoSchema(schema), '0', true) };
}

/** Reads the indexes, and then the message that they name. */
export function protobufReader(schema: WholeSchema, today: ProtobufType | undefined): Coder['read'] {
  const parsed = new ProtoSchema(schema);
  const readers = new Map<string, Coder['read']>();
  const readerAt = (indexes: string): Coder['read'] => {
    const stored = reflectedSchema(messageAt(parsed, indexes, today === undefined));
    const { deserialize } = bareSerializer(today === undefined ? stored : resolved(stored, schemaOf(today)));
    readers.set(indexes, deserialize);
    return deserialize;
  };
  return (input) => {
    const indexes = readIndexes(input);
    return (readers.get(indexes) ?? readerAt(indexes))(input);
  };
}

function messageAt(
  { messages, missingTypes }: ProtoSchema,
  indexes: string,
  needsAll: boolean,
): Protobuf.Type {
  const type = messages.get(indexes);
  if (type === undefined) throw badIndexes(`[${indexes.replaceAll('.', ', ')}]`);
  if (!needsAll || missingTypes.length === 0) return type;
  throw new Incompatibility(
    type.name,
    `its schema uses ${missingTypes[0]} without a reference to its file. Read it with a Types.PROTOBUF.`,
  );
}

function resolved(stored: MessageSchema, today: MessageSchema): MessageSchema {
  // The bytes of one message type often parse as another type without an error, so the names must match.
  if (stored.name !== today.name)
    throw new Incompatibility(
      today.name,
      `the message is a ${stored.fullName}. Read a topic of several types without a type.`,
    );
  return schemaForStored(define(stored), today, today.name) ?? today;
}
