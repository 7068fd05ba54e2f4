// The code around a coder: the header, the buffers and the loop of a batch. `createCodec` and `createSerializer`
// evaluate it, and `drey compile` writes it to a file.
import {
  checkBatchValues,
  closeInput,
  type Code,
  type Coder,
  type GeneratedMethods,
  halvesOf,
  type Header,
  headerBytes,
  js,
  MESSAGE,
  NOTHING,
  openInput,
  openPool,
  readBatchCount,
  readFailure,
  Scope,
  skipHeaderOf,
  startBatch,
  wholeReadFailure,
  writeFailure,
  writeMessageHeader,
} from '../core/index.js';

/** A bare serializer has no header. */
export function generateMethods(coder: Coder, header?: Header): GeneratedMethods {
  const scope = new Scope();
  const use = (value: unknown): Code => scope.constant(value);
  const [write, read] = [scope.method(coder, 'write'), scope.method(coder, 'read')];
  const writeMessage = js`${header ? writeHeader(header, scope) : NOTHING} ${write}(value, output);`;
  const readMessage = header
    ? js`${isOfVersion(header, scope)} ? ${read}(input) : codec.readOtherVersion(input)`
    : js`${read}(input)`;
  return scope.compile(js`{
    serialize(value, output) { ${writeMessage} },
    deserialize(input, codec) { return ${readMessage}; },
    encode(value) {
      const pool = ${use(openPool)}(), { output } = pool;
      try { ${writeMessage} } catch (error) { pool.abandon(); throw error; }
      return pool.${header ? js`takeHostView` : js`takeView`}();
    },
    decode(bytes, codec) {
      const input = ${use(openInput)}(bytes);
      let value;
      try { value = ${readMessage}; } catch (error) { throw ${use(wholeReadFailure)}(error, input); }
      ${use(closeInput)}(input);
      return value;
    },
    writeAll(values, output) {
      const count = ${use(checkBatchValues)}(values);
      output.writeInt(count);
      let index = 0;
      try {
        for (; index < count; index++) {
          const before = output.length;
          ${write}(values[index], output);
          if (output.length === before) output.countEmptyElements(1);
        }
      } catch (error) { throw ${use(writeFailure)}(error, 'values', '[' + index + ']'); }
    },
    readAll(input) {
      const count = ${use(readBatchCount)}(input), values = ${use(startBatch)}(count);
      let index = 0;
      try {
        for (; index < count; index++) {
          const before = input.position;
          values[index] = ${read}(input);
          if (input.position === before) input.countEmptyElements(1);
        }
      } catch (error) { throw ${use(readFailure)}(error, 'values', '[' + index + ']'); }
      return values;
    },
  }`);
}

function writeHeader(header: Header, scope: Scope): Code {
  if (header.kind !== MESSAGE)
    return js`output.writeBytes(${scope.constant(headerBytes(header), 'header')});`;
  const [high, low] = halvesOf(header.fingerprint);
  return js`${scope.constant(writeMessageHeader)}(output, ${high}, ${low});`;
}

function isOfVersion({ fingerprint }: Header, scope: Scope): Code {
  const [high, low] = halvesOf(fingerprint);
  return js`${scope.constant(skipHeaderOf)}(input, ${high}, ${low})`;
}
