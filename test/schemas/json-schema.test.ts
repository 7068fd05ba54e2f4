import Ajv from 'ajv/dist/2020.js';
import test from 'ava';
import { explain, JsonConverter, Types } from 'drey';

const [text, integer] = [{ type: 'string' }, { type: 'integer' }];
const objectOf = (properties) => ({ type: 'object', properties, required: Object.keys(properties) });

const unchanged = test.macro((t, schema, documents, options = {}) => {
  const isValid = new Ajv({ strict: false, schemas: options.references }).compile(schema);
  const type = Types.from(schema, options);
  const [json, codec] = [new JsonConverter(type), type.createCodec()];
  for (const document of documents) {
    t.true(isValid(document));
    const value = json.parse(JSON.stringify(document));
    t.deepEqual(value, document);
    t.deepEqual(JSON.parse(json.stringify(codec.decode(codec.encode(value)))), document);
  }
});

test('an enum is its values', unchanged, { type: 'array', items: { enum: [200, 'ok', '200', 0.5] } }, [
  [200, 'ok', '200', 0.5],
]);
test('digits stay a string beside an enum of numbers', unchanged, { anyOf: [{ enum: [1, 2] }, text] }, [
  '1',
  1,
]);
test(
  'a union is told apart at any depth',
  unchanged,
  { anyOf: [integer, text].map((leaf) => [1, 2, 3, 4, 5].reduce((inner) => objectOf({ a: inner }), leaf)) },
  [7, '7'].map((leaf) => [1, 2, 3, 4, 5].reduce((inner) => ({ a: inner }), leaf)),
);
test(
  'no key is invented',
  unchanged,
  { anyOf: [objectOf({ id: text, parent: { type: ['string', 'null'] } }), objectOf({ id: text })] },
  [{ id: 'a' }, { id: 'a', parent: null }],
);
test(
  'keys that look like tags',
  unchanged,
  objectOf({ token: objectOf({ $type: text, $value: text }), $class: text, any: true }),
  [{ token: { $type: 'DATE', $value: 'a' }, $class: 'b', any: { $type: 'color', $value: '#fff' } }],
);
test(
  'a list of types beside allOf',
  unchanged,
  { type: ['object', 'null', 'string'], allOf: [{ properties: { a: text } }] },
  [null, 'a', { a: 'b' }],
);
test(
  'conditional properties',
  unchanged,
  { ...objectOf({ kind: text }), if: objectOf({ kind: { const: 'card' } }), then: objectOf({ last4: text }) },
  [
    { kind: 'card', last4: '0000' },
    { kind: 'cash', last4: 1 },
  ],
  { open: true },
);
test(
  'a default that does not fit',
  unchanged,
  {
    allOf: [
      objectOf({ closed: { type: 'boolean', default: false } }),
      objectOf({ closed: { const: true }, size: { ...integer, default: 'big' } }),
    ],
  },
  [{ closed: true, size: 1 }],
);
test(
  'a part that admits nothing',
  unchanged,
  { properties: { never: false, none: { type: 'array', items: false }, no: objectOf({ a: false }) } },
  [{ none: [] }],
);

const customer = {
  $id: 'people/customer.json',
  ...objectOf({ id: { $ref: '#/$defs/id' }, tag: { $ref: '#tag' } }),
  $defs: { id: text, tag: { $anchor: 'tag', ...text } },
};
const order = {
  $id: 'https://shop.example/order.json',
  ...objectOf({ id: { $ref: '#/$defs/id' }, customer: { $ref: 'people/customer.json' } }),
  $defs: { id: integer, tag: { $anchor: 'tag', ...integer } },
};
const orders = [{ id: 1, customer: { id: '42', tag: '7' } }];

test(
  'a nested $id has definitions of its own',
  unchanged,
  { ...order, $defs: { ...order.$defs, customer } },
  orders,
);
test('supplied schemas, by $id', unchanged, order, orders, {
  references: [{ ...customer, $id: 'https://shop.example/people/customer.json' }],
});
test(
  'supplied schemas, by address',
  unchanged,
  objectOf({ a: { $ref: 'common.json#/$defs/a~1b%20c' } }),
  [{ a: '7' }],
  { references: { 'common.json': { $defs: { 'a/b c': text } } } },
);

test('a schema that is not supplied is refused, or with open: true is any value', (t) => {
  const schema = objectOf({ author: { $ref: 'author.json' } });
  t.throws(() => Types.from(schema), {
    message: /^Object\.author: .*author\.json.* Pass that schema in the option references/,
  });
  t.like(explain(Types.from(schema, { open: true })).parts[0], {
    serializer: 'generic',
    reason: 'its schema refers to author.json, which the option references lacks',
  });
});

test('a valid document that a closed type cannot hold is refused, and not coerced', (t) => {
  const cases = [
    [{ anyOf: [objectOf({ id: text }), objectOf({ id: integer, more: integer })] }, '{"id":"7","more":1}'],
    [{ properties: { inner: { properties: { id: text } } } }, '{"inner":null}'],
    [{ anyOf: [integer, { properties: { id: text } }] }, '"7"'],
    [{ type: 'object', patternProperties: { '^x-': integer } }, '{"a":"7"}'],
  ];
  for (const [schema, document] of cases) {
    t.throws(() => new JsonConverter(Types.from(schema)).parse(document), { name: 'DeserializationError' });
    const json = new JsonConverter(Types.from(schema, { open: true }));
    t.is(json.stringify(json.parse(document)), document);
  }
});

test('an integer that is too large is quoted as it was sent', (t) => {
  t.throws(() => new JsonConverter(Types.from({ ...integer, format: 'int64' })).parse('9007199254740993'), {
    message: /got 9007199254740993\./,
  });
});

test('a schema that cannot be read gets a message with the cause', (t) => {
  let deep = text;
  for (let level = 0; level < 100_000; level++) deep = objectOf({ a: deep });
  const cases = [
    [{ $ref: '#' }, /only a reference to itself/],
    [
      {
        properties: { a: { $ref: '#/$defs/a' } },
        $defs: { a: { anyOf: [{ $ref: '#/$defs/b' }, text] }, b: { $ref: '#/$defs/a' } },
      },
      /^Object\.a: .*only a reference to itself/,
    ],

    [{ $ref: '#/$defs/100%' }, /a reference to #\/\$defs\/100%, where there is no schema/],
    [{ $ref: 'http://[' }, /a reference to http:\/\/\[/],
    [{ $ref: '#/required/0', required: ['a'] }, /got 'a'\. Write the schema as an object/],
    [{ $defs: { a: text } }, /has \$defs but defines no value/],
    [{ $schema: 'https://json-schema.org/draft/2020-12/schema' }, /defines no value/],
    [{ enum: [] }, /admits no value/],
    [{ $ref: 7 }, /Make \$ref a string/],
    [{ anyOf: text }, /Make anyOf an array/],
    [{ enum: 'a' }, /Make enum an array/],
    [{ type: [1] }, /Make type a name/],
    [{ type: 'object', properties: ['a'] }, /Make properties an object/],
    [{ type: 'array', items: null }, /^Object\[\]: .*got null/],
    [{ type: 'array', prefixItems: [text], minItems: -1 }, /Make minItems a count/],
    [{ type: 'object', required: {} }, /List the names/],
    [JSON.stringify(text), /Pass the parsed schema/],
    [null, /got null/],
    [deep, /at most 350 levels/],
  ];
  for (const [schema, message] of cases)
    t.throws(() => Types.from(schema), { name: 'TypeDeclarationError', message });
  t.throws(() => Types.from(text, { opne: true }), { message: /expected one of the options name, open/ });
});
