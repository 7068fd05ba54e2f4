// Mapped types, records, literals, UUIDs and constants.
import test from 'ava';
import { AvroMessages, avroSchemaOf, readAvroContainer, Types, writeAvroContainer } from 'drey';
import { avroMode, bytesOf, hex, logical, Point, points, record, SAMPLES } from './samples.js';

const holding = (value) => Types.POJO('Box', { value });
const serializerOf = (type) => holding(type).createSerializer(avroMode());
const schemaOf = (type) => avroSchemaOf(holding(type)).fields[0].type;
const throughFile = async (values, before, today = before) =>
  readAvroContainer(await bytesOf(writeAvroContainer(values, before)), today).toArray();

class Cell {
  constructor(public content) {}
}
const cells = (base) =>
  Types.MAPPED(Cell, base, { to: (cell) => cell.content, from: (content) => new Cell(content) });

const PLACES = {
  field: [(type) => type, (value) => value],
  option: [(type) => Types.OPTIONAL(type), (value) => value],
  member: [(type) => Types.UNION(Types.POJO('Other', { other: Types.INT }), type), (value) => value],
  element: [(type) => Types.LIST(type), (value) => [value]],
  key: [(type) => Types.MAP(type, Types.INT), (value) => new Map([[value, 1]])],
};

for (const [place, [around, wrap]] of Object.entries(PLACES)) {
  test(`a mapped ${place} has the schema and the bytes of its base`, async (t) => {
    for (const [name, [base, ...all]] of Object.entries(SAMPLES)) {
      const values = all.filter((value) => value !== null && !Object.is(value, -0));
      const [plain, mapped] = [base, cells(base)].map(around);
      const inCells = values.map((value) => wrap(new Cell(value)));
      t.deepEqual(schemaOf(mapped), schemaOf(plain), name);
      const bytes = serializerOf(mapped).encodeAll(inCells.map((value) => ({ value })));
      t.is(
        hex(bytes),
        hex(serializerOf(plain).encodeAll(values.map((value) => ({ value: wrap(value) })))),
        name,
      );
      t.deepEqual(
        serializerOf(mapped)
          .decodeAll(bytes)
          .map(({ value }) => value),
        inCells,
        name,
      );
      t.deepEqual(await throughFile(values.map(wrap), plain, mapped), inCells, name);
    }
  });
}

test('a mapped type may be the root, and its base may be mapped', async (t) => {
  const values = [new Cell(new Cell(new Point(1, 2)))];
  t.deepEqual(await throughFile(values, cells(cells(points))), values);
});

const circles = Types.POJO('Circle', { kind: Types.LITERAL('circle'), size: Types.INT });
const squares = Types.POJO('Square', { kind: Types.LITERAL('square'), size: Types.INT });

test('a literal takes no bytes', async (t) => {
  t.is(
    hex(serializerOf(Types.UNION(circles, squares)).encode({ value: { kind: 'square', size: 1 } })),
    '0202',
  );
  const values = ['1', 1, 1n, 1.5, true, null];
  const type = Types.UNION(...values.map((value) => Types.LITERAL(value)));
  const reversed = Types.UNION(...values.toReversed().map((value) => Types.LITERAL(value)));
  t.deepEqual(await throughFile(values, type, reversed), values);
  t.notThrows(() => new AvroMessages(type, { writtenWith: [type] }));
  t.throws(() => serializerOf(circles).encode({ value: { kind: 'square', size: 1 } }), {
    message: /expected 'circle'/,
  });
  await t.throwsAsync(throughFile([{ kind: 'circle', size: 1 }], circles, squares), {
    message: /stored as Circle/,
  });
});

test("another writer's text is read as a literal or a UUID, if it is one", async (t) => {
  const theirs = Types.AVRO(record('R', { kind: 'string', id: 'string' }));
  const ours = Types.POJO('R', { kind: Types.LITERAL('circle'), id: Types.UUID });
  const value = { kind: 'circle', id: '00112233-4455-6677-8899-AABBCCDDEEFF' };
  t.deepEqual(await throughFile([value], theirs, ours), [value]);
  await t.throwsAsync(throughFile([{ ...value, kind: 'x' }], theirs, ours), {
    message: /expected 'circle', got 'x'/,
  });
  await t.throwsAsync(throughFile([{ ...value, id: 'x' }], theirs, ours), { message: /expected a UUID/ });
});

test('a record is a map, a UUID is a uuid, and a Buffer is bytes', async (t) => {
  for (const [type, schema, value] of [
    [Types.RECORD(Types.INT), { type: 'map', values: 'int' }, { a: 1, ['__proto__']: 2 }],
    [Types.UUID, logical('string', 'uuid'), '00112233-4455-6677-8899-aabbccddeeff'],
    [Types.BUFFER, 'bytes', Buffer.from('a')],
  ]) {
    t.deepEqual(schemaOf(type), schema);
    t.deepEqual(serializerOf(type).decode(serializerOf(type).encode({ value })), { value });
    t.deepEqual(await throughFile([value], type), [value]);
  }
});

test("a class's constant comes back as itself", (t) => {
  class Currency {
    static EUR = new Currency('EUR');
    static USD = new Currency('USD');
    constructor(public code) {}
  }
  const serializer = serializerOf(Types.POJO(Currency, { code: Types.STRING }));
  t.is(serializer.decode(serializer.encode({ value: Currency.USD })).value, Currency.USD);
});
