import { resolve, TYPED_ARRAYS, type TypedArrayElement } from '../../serializers/model/index.js';
import { descriptorOf } from './descriptor-of.js';
import { TypeDeclarationError } from './type-declaration-error.js';
import { TypeInformation } from './type-information.js';

/** A type that Java has as a primitive, and JavaScript as a typed array's element. */
export interface NumberType<T, TypedArray> extends TypeInformation<T> {
  /** Exists only for the compiler, which finds `PRIMITIVE_ARRAY`'s value by it. */
  readonly typedArray: TypedArray;
}

/** Java's `int[]` and its like, as the matching typed array. `LONG` gives a `BigInt64Array`, `CHAR` a `Uint16Array`. */
export function primitiveArrayType<TypedArray>(
  element: NumberType<unknown, TypedArray>,
): TypeInformation<TypedArray>;
/** Java's `boolean[]`, as an array. */
export function primitiveArrayType(element: TypeInformation<boolean>): TypeInformation<boolean[]>;
export function primitiveArrayType(elementType: TypeInformation): TypeInformation {
  const element = resolve(descriptorOf(elementType, 'Types.PRIMITIVE_ARRAY'));
  const name = element.kind === 'basic' ? element.name : '';
  if (name === 'BOOLEAN') return new TypeInformation({ kind: 'list', layout: 'LIST', element });
  if (element.migration) {
    throw new TypeDeclarationError([
      'Types.PRIMITIVE_ARRAY: expected a plain number type, got one with migratedFrom. Call migratedFrom on the array.',
    ]);
  }
  if (name === 'LONG' || name in TYPED_ARRAYS) {
    return new TypeInformation({
      kind: 'typedArray',
      element: name === 'LONG' ? 'INT64' : (name as TypedArrayElement),
    });
  }
  throw new TypeDeclarationError([
    `Types.PRIMITIVE_ARRAY: expected BOOLEAN, CHAR or a number type, got ${String(elementType)}. Use Types.OBJECT_ARRAY.`,
  ]);
}
