// One way to write and read, for each of the things that `key` and `value` take.
import {
  describeValue,
  isBytes,
  SerializationError,
  TypeSerializer,
} from '../../../serializers/core/index.js';
import { DescribedCodec, DescribedSerializer } from '../../../serializers/evolution/index.js';
import { ConfigurationError, unexpectedValue, type ValueType } from '../../config/index.js';
import { JsonConverter, ProtobufSerializer, TypeInformation, Types } from '../../types/index.js';
import { asBuffer } from './client/library.js';
import { RegistryDeserializer } from './registry/deserializer.js';
import type { MessageHeaders, MessagePart } from './registry/framing.js';
import { RegistrySerde } from './registry/serde.js';
import { textOf } from './text.js';

/**
 * The format of keys or values: a registry's serde or deserializer, a codec, a serializer, a `JsonConverter`,
 * `'bytes'` or `'text'`. Text is UTF-8, as Java's `StringSerializer` writes it. A `ProtobufSerializer` means the message
 * alone, with no length before it.
 */
export type KafkaFormat<T = unknown> =
  RegistryDeserializer<T> | TypeSerializer<T> | JsonConverter<T> | 'text' | 'bytes';

/** What a format reads and writes. */
export type ValueOf<Format> = Format extends 'text'
  ? string
  : Format extends 'bytes'
    ? Uint8Array
    : Format extends RegistryDeserializer<infer T> | TypeSerializer<infer T> | JsonConverter<infer T>
      ? T
      : never;

/** Any format, whatever its values. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- A JsonConverter is invariant in its values.
export type AnyKafkaFormat = KafkaFormat<any>;

/** Gives `UNKNOWN_SCHEMA` where the format's own `decode` has to be awaited. */
export type Decode = (bytes: Uint8Array, headers: MessageHeaders | undefined) => unknown;

export const A_FORMAT: ValueType<AnyKafkaFormat> = {
  expected: "a registry's serde (awaited), a codec, a serializer, a JsonConverter, 'text' or 'bytes'",
  parse(value) {
    const isObject = [RegistryDeserializer, TypeSerializer, JsonConverter].some(
      (kind) => value instanceof kind,
    );
    return isObject || value === 'text' || value === 'bytes' ? (value as AnyKafkaFormat) : undefined;
  },
};

export function checkFormat(name: string, part: MessagePart, format: AnyKafkaFormat | undefined): void {
  if (format === undefined) throw unexpectedValue(`${name} option ${part}`, A_FORMAT.expected, format);
  if (format instanceof RegistryDeserializer && format.part !== part)
    throw new ConfigurationError(
      `${name} option ${part}: expected a serde for ${part}s, got one for ${format.part}s. Make it with part: '${part}'.`,
    );
}

export function typeOf(format: AnyKafkaFormat): TypeInformation {
  if (typeof format === 'string') return format === 'text' ? Types.STRING : Types.BYTES;
  if (format instanceof RegistryDeserializer) return format.type ?? Types.GENERIC();
  if (format instanceof JsonConverter) return format['type'];
  if (format instanceof DescribedCodec || format instanceof DescribedSerializer)
    return new TypeInformation(format.type);
  return Types.CUSTOM(format);
}

export function decoderOf(format: AnyKafkaFormat): Decode {
  if (format === 'text') return textOf;
  // A copy, which does not keep a whole answer alive.
  if (format === 'bytes') return (bytes) => new Uint8Array(bytes);
  if (format instanceof RegistryDeserializer) return (bytes, headers) => format.decodeIfKnown(bytes, headers);
  if (format instanceof JsonConverter) return (bytes) => format.parse(textOf(bytes));
  if (format instanceof ProtobufSerializer) return (bytes) => format.decodeMessage(bytes);
  return (bytes) => format.decode(bytes);
}

export function encoderOf(
  name: string,
  part: MessagePart,
  format: AnyKafkaFormat,
): (value: unknown) => Buffer {
  if (format === 'text') return (value) => textBytes(value, part);
  if (format === 'bytes') return (value) => copiedBytes(value, part);
  if (format instanceof RegistrySerde) return (value) => format.encode(value)!;
  if (format instanceof RegistryDeserializer)
    throw new ConfigurationError(
      `${name} option ${part}: expected a format that writes, got a deserializer. Use registry.serde.`,
    );
  if (format instanceof JsonConverter) return (value) => Buffer.from(format.stringify(value));
  if (format instanceof ProtobufSerializer) return (value) => asBuffer(format.encodeMessage(value));
  return (value) => asBuffer(format.encode(value));
}

export function textBytes(value: unknown, path: string): Buffer {
  if (typeof value === 'string' && value.isWellFormed()) return Buffer.from(value);
  const remedy = 'Convert it, or use another format.';
  throw new SerializationError(
    { expected: 'well-formed text', received: describeValue(value), remedy },
    path,
  );
}

/** The record's own bytes may be reused before they are sent. */
export function copiedBytes(value: unknown, path: string): Buffer {
  if (isBytes(value)) return Buffer.from(value);
  const remedy = 'Convert it, or use another format.';
  throw new SerializationError({ expected: 'a Uint8Array', received: describeValue(value), remedy }, path);
}
