import {
  type Coder,
  type DataInput,
  type DataOutput,
  decode,
  DeserializationError,
  MAX_VAR_UINT_BYTES,
  takeVarUint,
  withWorkspace,
} from '../../core/index.js';
import { NO_END_TAG, readerOf } from './compile-reader.js';
import { writerOf } from './compile-writer.js';
import { hasRequiredFields, requireFields } from './fields.js';
import type { MessageSchema } from './schema.js';
import { LengthPrefix } from './wire.js';

/** A record is the message after its length, as Protobuf's `writeDelimitedTo` has it. */
export function messageCoder(message: MessageSchema): Coder {
  const writer = writerOf(message);
  const readUpTo = wholeReader(message);
  const bare = bareSerializer(message);
  const prefix = new LengthPrefix();
  return {
    write(value, output) {
      const { room } = prefix;
      const offset = output.advance(room) - output.start;
      const end = output.ensure(
        writer.write(value, output, output.position, output.depth),
        MAX_VAR_UINT_BYTES,
      );
      output.position = prefix.close(output, offset, room, end);
    },
    read: (input) => readUpTo(input, readRecordLimit(message.name, input)),
    copy: (value, depth) =>
      withWorkspace((output) => {
        output.depth = depth;
        bare.serialize(value, output);
        return decode(bare, output.toBytes());
      }),
  };
}

export interface BareSerializer {
  serialize(this: void, value: unknown, output: DataOutput): void;
  deserialize(this: void, input: DataInput): unknown;
}

/** The message alone, which ends where the input does. */
export function bareSerializer(message: MessageSchema): BareSerializer {
  const writer = writerOf(message);
  const readUpTo = wholeReader(message);
  return {
    serialize: (value, output) =>
      void (output.position = writer.write(value, output, output.position, output.depth)),
    deserialize: (input) => readUpTo(input, input.end),
  };
}

/** As `bareSerializer`, for `generateMethods`. */
export function bareCoder(message: MessageSchema): Coder {
  const { serialize, deserialize } = bareSerializer(message);
  return { ...messageCoder(message), write: serialize, read: deserialize };
}

function wholeReader(message: MessageSchema): (input: DataInput, limit: number) => unknown {
  const reader = readerOf(message);
  const isChecked = hasRequiredFields(message);
  return (input, limit) => {
    const value = reader.read(input, input.position, limit, NO_END_TAG, undefined, input.depth);
    if (isChecked) requireFields(message, value as Record<string, unknown>);
    return value;
  };
}

function readRecordLimit(name: string, input: DataInput): number {
  const length = takeVarUint(input, input.position);
  if (length >= 0 && length <= input.remaining) return input.position + length;
  const problem = {
    expected: length < 0 ? "a message's length" : `a message of ${length} bytes`,
    received: `${input.remaining} bytes`,
    remedy:
      "The input is cut short. Read a message that has no length before it with ProtobufSerializer's decodeMessage.",
  };
  throw new DeserializationError(problem, name);
}
