// The code around a coder: the header, the buffers and the loop of a batch. `createCodec` and `createSerializer`
// evaluate it, and `drey compile` writes it to a file.
import {
  closeInput,
  type Code,
  type Coder,
  type GeneratedMethods,
  halvesOf,
  type Header,
  headerBytes,
  js,
  lazyFunction,
  MESSAGE,
  NOTHING,
  openInput,
  openPool,
  Scope,
  skipHeaderOf,
  wholeReadFailure,
  writeMessageHeader,
} from '../core/index.js';
import { compileReadAll, compileWriteAll, isLayoutCoder, type SerializerContext } from '../model/index.js';

/** A bare serializer has no header. */
export function generateMethods(coder: Coder, context: SerializerContext, header?: Header): GeneratedMethods {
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
    usesDictionary: ${isLayoutCoder(coder) ? js`true` : js`false`},
    writeAll: ${scope.constant(
      lazyFunction(() => compileWriteAll(coder, context)),
      'writeAll',
    )},
    readAll: ${scope.constant(
      lazyFunction(() => compileReadAll(coder, context)),
      'readAll',
    )},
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
