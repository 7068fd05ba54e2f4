// Descriptions for arrays, tuples, JavaScript's own classes and the user's.
import { ts } from 'ts-morph';
import { call } from '../module.js';
import type { Describer } from './describer.js';
import { NO_DATA_REMEDY, type Place, refusal } from './place.js';
import { globalNameOf, isCallable, isClassInstance, typeArgumentsOf } from './type-kinds.js';
import { elementNodes } from './written-types.js';

const SCALAR_CLASSES = new Map([
  ['Date', 'DATE'],
  ['Uint8Array', 'BYTES'],
  ['Buffer', 'BUFFER'],
]);

const TYPED_ARRAY_ELEMENTS = new Map([
  ['Int8Array', 'BYTE'],
  ['Int16Array', 'SHORT'],
  ['Uint16Array', 'CHAR'],
  ['Int32Array', 'INT'],
  ['BigInt64Array', 'INT64'],
  ['Float32Array', 'FLOAT'],
  ['Float64Array', 'DOUBLE'],
]);

const COLLECTIONS = new Map([
  ['Array', 'LIST'],
  ['ReadonlyArray', 'LIST'],
  ['Set', 'SET'],
  ['ReadonlySet', 'SET'],
  ['Map', 'MAP'],
  ['ReadonlyMap', 'MAP'],
]);

/** The other global classes that the generic serializer carries. */
const GENERIC_CLASSES = new Set(
  `ArrayBuffer BigUint64Array DataView Error EvalError RangeError ReferenceError RegExp SyntaxError TypeError URIError URL
  URLSearchParams Uint32Array Uint8ClampedArray`.split(/\s+/),
);

export function describeBuiltin(describer: Describer, type: ts.Type, place: Place): string {
  const { checker, output } = describer;
  const { Types } = output;
  const nodes = elementNodes(place.node);
  const describeArguments = (): string[] =>
    typeArgumentsOf(type, checker).map((argument, index) =>
      describer.describe(argument, { ...place, owners: undefined, node: nodes[index] }),
    );
  if (checker.isTupleType(type))
    return describeTuple(describer, type as ts.TupleTypeReference, describeArguments(), place);
  if (type.flags & ts.TypeFlags.NonPrimitive) return `${Types}.GENERIC<object>()`;

  const name = globalNameOf(type, checker) ?? '';
  if (COLLECTIONS.has(name)) return call(`${Types}.${COLLECTIONS.get(name)}`, ...describeArguments());
  if (SCALAR_CLASSES.has(name)) return `${Types}.${SCALAR_CLASSES.get(name)}`;
  if (TYPED_ARRAY_ELEMENTS.has(name))
    return `${Types}.PRIMITIVE_ARRAY(${Types}.${TYPED_ARRAY_ELEMENTS.get(name)})`;
  if (GENERIC_CLASSES.has(name)) return `${Types}.GENERIC<${output.global(name)}>(${output.global(name)})`;

  const text = checker.typeToString(type);
  if (isCallable(type)) throw refusal(place, 'a type that holds data', 'a function', NO_DATA_REMEDY);
  if (!isClassInstance(type)) throw refusal(place, 'a type that holds data', text, NO_DATA_REMEDY);
  const imported = output.importClass(type.symbol);
  if (imported === undefined)
    throw refusal(place, 'a class that can be imported', text, 'Export the class from its module.');
  return `${output.typeInformation('value')}.of(${imported})`;
}

/** An optional element gives a union with a tuple for each length. */
function describeTuple(
  describer: Describer,
  type: ts.TupleTypeReference,
  elements: readonly string[],
  place: Place,
): string {
  const { Types } = describer.output;
  const { minLength, fixedLength } = type.target;
  const rest = elements.slice(fixedLength);
  if (minLength === 0 || rest.length > 1 || (rest.length > 0 && minLength !== fixedLength)) {
    const expected =
      'a tuple that starts with a required element, and has either optional ones or a rest at its end';
    throw refusal(place, expected, describer.checker.typeToString(type), 'Use an array or an object.');
  }
  if (rest.length > 0)
    return call(`${Types}.TUPLE_WITH_REST`, `[${elements.slice(0, fixedLength).join(', ')}]`, rest[0]);
  const lengths = Array.from({ length: fixedLength - minLength + 1 }, (_, index) => minLength + index);
  return describer.union(lengths.map((length) => call(`${Types}.TUPLE`, ...elements.slice(0, length))));
}
