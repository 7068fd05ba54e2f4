// A new field of an open object takes its value from the stored rest, which has already been read as today's rest.
import { js } from '../core/index.js';
import {
  type Conversion,
  hasMigrationWithin,
  type MapType,
  type PojoType,
  resolve,
  type ResolvedType,
  type TypeDescriptor,
} from '../model/index.js';
import { alternativesOf } from './alternatives.js';
import type { Comparison } from './comparison.js';
import { checking, composeConversions } from './conversion-code.js';
import { refuseValue } from './conversions.js';
import type { NodeIndex } from './snapshot.js';

const CONVERTED_PROPERTY =
  "stored among the other properties, whose type has changed in another way than this field's. Convert the whole object with migratedFrom.";

/** For a field's type, it gives the conversion of a property of the stored rest. */
export function fittingOfRest(
  rest: NodeIndex,
  today: PojoType,
  path: string,
  comparison: Comparison,
): (type: TypeDescriptor) => Conversion | undefined {
  const { context, genericValues, structures } = comparison;
  const stored = (comparison.nodes[rest] as { readonly value: NodeIndex }).value;
  const readAs = today.rest && resolve((resolve(today.rest) as MapType).value);
  const isAnything = readAs === undefined || (readAs.kind === 'generic' && !readAs.migration);
  const isAsStored = (): boolean => {
    if (isAnything) return true;
    const { traits, dropped } = comparison.trial(stored, readAs, path).findings.total();
    const isAltered = dropped.length > 0 || traits.has('lossy') || traits.has('reinterpreted');
    return !isAltered && !hasMigrationWithin(readAs);
  };
  const outlineOf = (type: ResolvedType): string =>
    (type.migration ? [type] : alternativesOf(type)).map((each) => structures.ofToday(each)).join();
  return (descriptor) => {
    const type = resolve(descriptor);
    const check = checking(type, context);
    if (!isAnything && outlineOf(type) === outlineOf(readAs)) return check;
    const reason = isAsStored()
      ? comparison.trial(stored, type, path).findings.unreadable?.reason
      : CONVERTED_PROPERTY;
    if (reason) return (_value, scope) => js`${scope.constant(refuseValue)}(${reason})`;
    return composeConversions(genericValues.conversionTo(type), check);
  };
}
