export {
  type Class,
  classOfInstance,
  hideInheritedFields,
  instancePrototypeOf,
  isSubclass,
  lineage,
} from './class.js';
export { Codec, type CodecBytes, fingerprintOf } from './codec/codec.js';
export { decodeBatches } from './codec/decode-stream.js';
export {
  BATCH,
  halvesOf,
  type Header,
  headerBytes,
  isBatch,
  MESSAGE,
  readHeader,
  SELF_DESCRIBING,
  skipHeaderOf,
  writeMessageHeader,
} from './codec/frames.js';
export type { CodecUnit, GeneratedMethods, VersionReader } from './codec/generated.js';
export type { StreamSource, WebStream } from './codec/stream-source.js';
export { allOf, anyOf, Code, commaList, join, js, NOTHING, times } from './codegen/code.js';
export {
  type Binding,
  compiledAs,
  constructed,
  deferred,
  madeBy,
  type Origin,
  originOf,
} from './codegen/origin.js';
export { Path } from './codegen/path.js';
export { Scope } from './codegen/scope.js';
export { type Coder, lazyCoder, lazyFunction, onlyMethod } from './coder.js';
export {
  type Compatibility,
  Incompatibility,
  resolveVerdict,
  type MigrationReader,
  type StoredRead,
} from './compatibility.js';
export { crc64 } from './crc64.js';
export {
  addedKeyOf,
  badBytes,
  CodeGenerationError,
  describeValue,
  DeserializationError,
  type Expectation,
  fieldStep,
  hasAddedKey,
  invalidValue,
  PathError,
  type Problem,
  readFailure,
  SerializationError,
  writeFailure,
} from './errors.js';
export { CORRECT_IT, EXPECTED, fitsFloat, isIntegerBetween, LATEST_DATE } from './expectations.js';
export { DataInput } from './io/data-input.js';
export { DataOutput, type DataOutputOptions } from './io/data-output.js';
export {
  closeInput,
  decode,
  openInput,
  readBatch,
  readBatchCount,
  startBatch,
  wholeReadFailure,
} from './io/decoding.js';
export { checkBatchValues, encodeOwned, encodePooled, withWorkspace } from './io/encoding.js';
export { putString } from './io/flink-string.js';
export { beginLength, endLength, putUtf8 } from './io/length-prefix.js';
export { nextDepth, type MessageState, TOO_DEEP } from './io/message.js';
export { openPool } from './io/pool.js';
export { StringCache } from './io/string-cache.js';
export {
  FIELD_NUMBERS,
  NATIVE_STRING,
  putFieldString,
  skipFieldString,
  takeFieldString,
} from './io/string-dictionary.js';
export { BEYOND_LATIN1, unitAt } from './io/text.js';
export { textAt } from './io/utf8.js';
export {
  int64Halves,
  MAX_VAR_UINT_BYTES,
  MAX_VARINT64_BYTES,
  putVarint64,
  putVarUint,
  putZigzag64,
  takeVarint64,
  takeVarUint,
  takeZigzag64,
} from './io/varint.js';
export { HEAP_BYTES, LONGEST_PREALLOCATED, MAX_DEPTH } from './limits.js';
export { lazyLibrary } from './load-library.js';
export { once } from './once.js';
export { concatBytes, equalBytes } from './platform/bytes.js';
export {
  bytesToText,
  crc32,
  deflateRaw,
  environmentVariables,
  hostView,
  inflateRaw,
  isProtoDisabled,
  isUtf8,
  latin1Slice,
  latin1Write,
  loadYaml,
  MAX_STRING_LENGTH,
  NodeBuffer,
  programArguments,
  readFile,
  surelyHasOnlyElements,
  textToBytes,
  ucs2Slice,
  ucs2Write,
  utf8Write,
} from './platform/index.js';
export {
  isBytes,
  isForeignExactly,
  isInstance,
  isPlainBytes,
  isPlainObject,
  localPrototype,
  localPrototypeOf,
  RealDate,
} from './platform/realm.js';
export { REBUILD, type RebuildRecipe, type VariableReader } from './shipping.js';
export { type CustomNode, customNode, readerOfVersion, seal, unseal } from './snapshot.js';
export {
  type Encodable,
  type ReadonlyWithin,
  type SerializerKind,
  TypeSerializer,
} from './type-serializer.js';
