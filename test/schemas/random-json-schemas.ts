import fc from 'fast-check';

/** Few, and much like each other, so that the members of a union overlap. */
const names = fc.constantFrom('a', 'b', 'x-c', '$value', '$type', '7');
const texts = fc.constantFrom('a', '7', 'NaN', '', '2020-01-01');
const scalars = fc.oneof(texts, fc.constantFrom(0, 7, 1.5, true, null));
const few = (items, maxLength = 3) => fc.array(items, { maxLength });
const entries = (items) => few(fc.tuple(names, items)).map(Object.fromEntries);
const some = (keywords) => fc.record(keywords, { requiredKeys: [], noNullPrototype: true });
const merged = (...parts) => fc.tuple(...parts).map((objects) => Object.assign({}, ...objects));
const given = (keywords) => fc.record(keywords, { noNullPrototype: true });
const typed = (kind) =>
  given({ type: fc.constantFrom(kind, kind, [...new Set([kind, 'null'])], [...new Set(['string', kind])]) });

const { schema } = fc.letrec((tie) => {
  const part = tie('schema');
  const several = fc.array(part, { minLength: 1, maxLength: 3 });
  // A reference to the root must lie inside an object or an array.
  const inner = fc.oneof({ weight: 9, arbitrary: part }, fc.constantFrom({ $ref: '#' }, true, false));
  const object = merged(
    given({ properties: entries(inner) }),
    some({
      required: fc.uniqueArray(names, { maxLength: 2 }),
      additionalProperties: fc.oneof(fc.boolean(), inner),
      patternProperties: given({ '^x-': inner }),
    }),
  );
  const combination = fc
    .constantFrom('anyOf', 'anyOf', 'oneOf', 'allOf')
    .chain((key) => given({ [key]: several }));
  return {
    schema: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(
        fc.constantFrom('string', 'integer', 'number', 'boolean', 'null', 'object', 'array').chain(typed),
        given({ enum: fc.uniqueArray(scalars, { minLength: 1, maxLength: 3 }) }),
        merged(typed('integer'), given({ default: scalars })),
      ),
      merged(typed('object'), object),
      object,
      combination,
      merged(typed('object'), object, combination),
      merged(typed('object'), object, given({ if: part, then: part })),
      merged(typed('array'), given({ items: inner })),
      merged(
        typed('array'),
        given({ prefixItems: several }),
        some({ items: inner, minItems: fc.nat(2), maxItems: fc.nat(3) }),
      ),
    ),
  };
});

export const jsonSchemas = schema;

const anyJson = fc.oneof(scalars, few(scalars), entries(scalars));

/** Documents that follow the schema loosely. A validator picks the valid ones. */
export function documentsFor(current, root = current, depth = 0) {
  if (typeof current === 'boolean' || depth > 5) return anyJson;
  const below = (part) => fc.constant(null).chain(() => documentsFor(part ?? true, root, depth + 1));
  if (current.$ref) return below(root);
  if (current.enum) return fc.constantFrom(...current.enum);
  const { properties = {}, required = [], prefixItems = [], items } = current;
  const fields = Object.fromEntries(
    [...Object.keys(properties), ...required].map((name) => [name, below(properties[name])]),
  );
  const ofKind = {
    string: texts,
    integer: fc.constantFrom(0, 7),
    number: fc.constantFrom(7, 1.5),
    array: fc.tuple(fc.tuple(...prefixItems.map(below)), few(below(items), 2)).map((both) => both.flat()),
    object: merged(
      fc.oneof(fc.constant({}), entries(below(current.additionalProperties))),
      fc.record(fields, { requiredKeys: [...new Set(required)], noNullPrototype: true }),
    ),
  };
  const choices = [
    ...[current.type ?? (current.properties ? 'object' : [])].flat().map((kind) => ofKind[kind] ?? scalars),
    ...(current.anyOf ?? current.oneOf ?? current.allOf ?? []).map(below),
  ];
  return fc.oneof(anyJson, ...choices.map((arbitrary) => ({ arbitrary, weight: 5 })));
}
