import { type Code, commaList, fieldStep, js, type Scope } from '../../core/index.js';
import {
  enumOfNames,
  type MapType,
  type PojoType,
  REST_STEP,
  type RowType,
  type TupleType,
  type TypeDescriptor,
} from '../descriptor.js';
import { Row, ROW_KINDS } from '../values/row.js';
import { expecting, isArray } from './collections.js';
import { check, type Field, type PartMaker, type ProductNode } from './node.js';
import {
  buildRecord,
  isObjectOf,
  openRecord,
  isRestFlat,
  otherProperties,
  ownField,
  prototypeOf,
  recordExpectation,
} from './record.js';
import { restNameOf } from './rest.js';
import { isRow } from '../runtime/checks.js';

export function pojoNode(type: PojoType, partOf: PartMaker): ProductNode {
  const fields: Field[] = type.fields.map((declared) =>
    partOf(declared.type, {
      name: declared.name,
      step: fieldStep(declared.name),
      declared,
      get: (value: Code) => ownField(type, value, declared.name),
    }),
  );
  if (type.rest) {
    const get = (value: Code, scope: Scope): Code => otherProperties(type, value, scope);

    const rest: TypeDescriptor = isRestFlat(type) ? { ...(type.rest as MapType), isFlat: true } : type.rest;
    fields.push(partOf(rest, { name: restNameOf(type), step: '', isRest: true as const, get }));
  }
  return {
    kind: 'product',
    type,
    fields,
    category: type.class ?? 'plain',
    expectation: recordExpectation(type),
    test: (value, scope) => isObjectOf(value, prototypeOf(type), scope),
    open: (value, path, emit, use) => openRecord(type, value, path, emit, use),
    build: type.build ?? ((values, target, scope) => buildRecord(type, values, target, scope)),
  };
}

export function tupleNode(type: TupleType, partOf: PartMaker): ProductNode {
  const { length } = type.elements;
  const fields = elementsOf(type.elements, (tuple) => tuple, partOf);
  if (type.rest) {
    const get = (tuple: Code): Code => js`${tuple}.slice(${length})`;
    fields.push(partOf(type.rest, { name: 'rest', step: REST_STEP, isRest: true as const, get }));
  }
  return positional({
    type,
    fields,
    category: Array,
    expectation: expecting(`an array of length ${length}${type.rest ? ' or more' : ''}`),
    test: (value, scope) =>
      js`${isArray(value, scope)} && ${value}.length ${type.rest ? js`>=` : js`===`} ${length}`,
    build: (values, target) =>
      js`const ${target} = [${commaList(values.map((value, index) => (index < length ? value : js`...${value}`)))}];`,
  });
}

const ROW_KIND = enumOfNames(ROW_KINDS);

export function rowNode(type: RowType, partOf: PartMaker): ProductNode {
  const { length } = type.elements;
  return positional({
    type,
    fields: [
      partOf(ROW_KIND, { name: 'kind', step: '.kind', get: (row: Code) => js`${row}.kind` }),
      ...elementsOf(type.elements, (row) => js`${row}.fields`, partOf),
    ],
    category: Row,
    expectation: expecting(`a Row with ${length} fields and a valid kind`),
    test: (value, scope) => js`${scope.constant(isRow)}(${value}, ${length})`,
    build: ([kind, ...values], target, scope) =>
      js`const ${target} = new ${scope.constant(Row)}([${commaList(values)}], ${kind});`,
  });
}

function elementsOf(
  types: readonly TypeDescriptor[],
  arrayOf: (value: Code) => Code,
  partOf: PartMaker,
): Field[] {
  return types.map((type, index) =>
    partOf(type, {
      name: `f${index}`,
      step: `[${index}]`,
      get: (value: Code) => js`${arrayOf(value)}[${index}]`,
    }),
  );
}

function positional(node: Omit<ProductNode, 'kind' | 'open'>): ProductNode {
  return {
    ...node,
    kind: 'product',
    open(value, path, emit, use) {
      const variables = node.fields.map((field) => emit.name(field.name));
      return js`${check(node, value, path, emit)}
        ${node.fields.map((field, index) => js`const ${variables[index]} = ${field.get(value, emit)};`)}
        ${use.fields(variables)}`;
    },
  };
}
