export {
  type ClassNameOptions,
  ClassNames,
  type ClassTraits,
  hexOf,
  isProcessLocal,
  keepTraits,
  ownNameOf,
  traitsOf,
} from './classes/class-names.js';
export { type Constant, constantNamed, constantsByValue, constantsOf } from './classes/constants.js';
export { declarationOf, transientsOf } from './classes/declarations.js';
export { hasUnexportedParts, hiddenStateOf } from './classes/hidden-state.js';
export { hashOf } from './classes/source-text.js';
export {
  type Choice,
  type ClassCatalog,
  coderCache,
  evolutionOf,
  type Format,
  type Formats,
  type Mask,
  type Masks,
  type SchemaEvolution,
  type SerializerContext,
  storedNamesOf,
  type Subclasses,
} from './context.js';
export { compileCopy, isImmutable } from './copy.js';
export {
  admits,
  type AvroSchema,
  type AvroType,
  type BasicType,
  basicType,
  childrenOf,
  classOf,
  type Conversion,
  type Described,
  enumOfNames,
  type EnumType,
  type GenericType,
  hasMigrationWithin,
  type JsonType,
  type ListType,
  type LiteralType,
  type MappedType,
  type MapType,
  type Migration,
  type NullableType,
  type OpaqueType,
  type PojoField,
  type PojoType,
  type ProtobufType,
  resolve,
  type ResolvedType,
  REST_STEP,
  revisionOf,
  type SetType,
  type TupleType,
  type TypedArrayElement,
  type TypedArrayType,
  type TypeDescriptor,
  typesWithin,
  type UnionType,
} from './descriptor.js';
export { Emitter, type Width, WIDTHS } from './emitters/emitter.js';
export { ReadEmitter } from './emitters/read-emitter.js';
export { WriteEmitter } from './emitters/write-emitter.js';
export { itemHeapBytes, ownHeapBytes } from './heap-size.js';
export { hashString, Identity } from './identity.js';
export { HEAVIEST_INLINED, isInlined } from './inlining.js';
export { compileReadAll, compileWriteAll } from './layouts/batch-loops.js';
export {
  BOOLEAN_BYTE,
  countedMap,
  countedSequence,
  fieldsInOrder,
  NUMBER_WIDTHS,
  numberLayout,
  numberRun,
  readCount,
  taggedLayout,
} from './layouts/containers.js';
export { instanceLayout } from './layouts/instance-layout.js';
export {
  createLayoutCoder,
  isLayoutCoder,
  type Layout,
  type Layouts,
  mappedLayout,
  type FormatLayouts,
} from './layouts/layout.js';
export { withoutBuilding } from './layouts/skipping.js';
export { subclassOf, wireNameOf } from './layouts/subclass-coder.js';
export { TYPED_ARRAYS } from './nodes/collections.js';
export { constantFinder, withConstantsByValue } from './nodes/constants-by-value.js';
export { lower } from './nodes/lower.js';
export {
  check,
  type Field,
  isAbsent,
  type Located,
  type MapNode,
  type MappedNode,
  type Member,
  type Node,
  type OptionNode,
  type Part,
  childPartsOf,
  type ProductNode,
  type Result,
  type ScalarNode,
  type SequenceNode,
  type SumNode,
  unmapped,
} from './nodes/node.js';
export { type Container, rebuild } from './nodes/rebuild.js';
export { defineField, hasPrototype, isOptional, prototypeOf, recordExpectation } from './nodes/record.js';
export { addProperty, restOf } from './nodes/rest.js';
export { literalOf, oneOf, openOrdinal, ordinalOf } from './nodes/scalar-nodes.js';
export { symbolKeyOf } from './runtime/checks.js';
export { placeholderClass, unknownSubclass } from './runtime/subclasses.js';
export type { StandIn, TextForm } from './scalars/scalar.js';
export { type BasicName, SCALARS, widens } from './scalars/table.js';
export { DATE, validDate } from './scalars/times.js';
export { ownName, typeName } from './type-name.js';
export { BigDecimal } from './values/big-decimal.js';
export { arrayOfDoubles } from './values/doubles.js';
export { isDeepEqual } from './values/deep-equal.js';
export { type Either, Row, ROW_KINDS, type RowKind } from './values/row.js';
export { Instant, LocalDate, LocalDateTime, LocalTime } from './values/time.js';
export { fromTwosComplement, toTwosComplement } from './values/twos-complement.js';
