// The serializer of `Types.JSON`. A record is a JSON object in UTF-8, whose brackets show where it ends.
import {
  badBytes,
  classOfInstance,
  type Coder,
  type DataInput,
  HEAP_BYTES,
  invalidValue,
  once,
  readFailure,
  textAt,
  utf8Write,
  writeFailure,
} from '../../core/index.js';
import type { Format, JsonType, SchemaEvolution } from '../../model/index.js';
import {
  badJson,
  CORRECT_JSON,
  isJsonObject,
  type JsonForm,
  type JsonObject,
  MASKED_KEY,
  type OpaqueJson,
  parserFor,
  withNumbers,
} from '../json/index.js';
import { DtoClasses } from './dto-class.js';
import { define, type Definition, refuseChangedMeanings } from './dto-evolution.js';
import type { DtoUse } from './dto-metadata.js';

const [QUOTE, BACKSLASH, OPEN_BRACKET, OPEN_BRACE, CLOSE_BRACE] = [0x22, 0x5c, 0x5b, 0x7b, 0x7d];

/** A bracket is parsed as an object or an array, from which a Map or a Set may be built. */
const BRACKET_HEAP_BYTES = HEAP_BYTES.array + HEAP_BYTES.table;

/** A `Types.JSON` value: an instance of exactly that class. */
export function dtoForm(type: JsonType, use: DtoUse): JsonForm {
  const { name } = type.class;
  const dto = once(() => new DtoClasses({ ...type, ...use }).of(type.class));
  const expectation = {
    expected: `an instance of ${name} itself`,
    remedy: `Create it with new ${name}() or plainToInstance. For subclasses, use Types.UNION.`,
  };
  return {
    write(value, depth) {
      if (typeof value !== 'object' || value === null || classOfInstance(value) !== type.class)
        throw invalidValue(expectation, value, name);
      try {
        return dto().write(value as JsonObject, use.undeclared ? depth : 0);
      } catch (error) {
        throw writeFailure(error, name);
      }
    },
    read(json, depth, isExact) {
      if (!isJsonObject(json)) throw badJson({ expected: 'an object', remedy: CORRECT_JSON }, json, name);
      try {
        return use.undeclared ? dto().read(json, depth, isExact, MASKED_KEY) : dto().read(json, 0, isExact);
      } catch (error) {
        throw readFailure(error, name);
      }
    },
  };
}

export const dtoJson: OpaqueJson<JsonType> = {
  form: (type, { options, context }) =>
    dtoForm(type, { epochUnit: options.epochUnit, classes: context.classes }),
  // A DTO may have any properties, and its transforms may make anything of them.
  schema: (type) => ({ title: type.class.name, type: 'object' }),
};

/** It reads records and text alike. Given `textUse`, it writes text for other programs in place of a record. */
export function createDtoCoder(type: JsonType, textUse?: DtoUse): Coder {
  const { name } = type.class;
  const form = dtoForm(type, { isRecord: true });
  const parse = parserFor(name, (json, isExact) => form.read(json, 0, isExact));
  const written = textUse ? dtoForm(type, textUse) : form;
  return {
    write(value, output) {
      const text = written.write(value, 0);
      output.reserve(3 * text.length);
      output.position += utf8Write.call(output.bytes, text, output.position, 3 * text.length);
    },
    read: (input) => parse(readObjectText(input, name)),
    copy: (value) => parse(form.write(value, 0)),
  };
}

const evolution: SchemaEvolution<JsonType> = {
  define,
  nameIn: (definition) => (definition as Definition).name,
  readerFor(definition, today, path) {
    if (today === undefined) {
      const parse = parserFor(path, withNumbers);
      return (input) => parse(readObjectText(input, path));
    }
    refuseChangedMeanings(definition as Definition, today, path);
    return undefined;
  },
};

export const dtoFormat: Format = {
  createCoder: (type: JsonType, { masks, classes }) => createDtoCoder(type, masks && { classes }),
  evolution,
};

function readObjectText(input: DataInput, name: string): string {
  const start = input.position;
  input.position = endOfObject(input, name);
  const text = textAt(input.bytes, input.view, start, input.position - start);
  if (text === undefined) throw badBytes('UTF-8 text', 'other bytes', name);
  return text;
}

function endOfObject(input: DataInput, name: string): number {
  const { bytes, end } = input;
  let { position } = input;
  if (position < end && bytes[position] !== OPEN_BRACE)
    throw badBytes('a JSON object', `the byte ${bytes[position]}`, name);
  for (let open = 0; position < end; position++) {
    const byte = bytes[position];
    if (byte === OPEN_BRACE || byte === OPEN_BRACKET) input.reserveHeap(BRACKET_HEAP_BYTES, name);
    if (byte === OPEN_BRACE) open++;
    else if (byte === CLOSE_BRACE && --open === 0) return position + 1;
    else if (byte === QUOTE) {
      for (position++; position < end && bytes[position] !== QUOTE; position++)
        if (bytes[position] === BACKSLASH) position++;
    }
  }
  throw input.cutShort(end, 1, name);
}
