import test from 'ava';
import { DataInput, DataOutput, Types } from 'drey';
import { assertSameGraph, everyWay } from './same-graph.js';

const generic = () => Types.GENERIC().createSerializer();
const mentions = (bytes, text) => Buffer.from(bytes).toString('latin1').split(text).length - 1;
const nested = (levels) =>
  Array.from({ length: levels }).reduce((inner, _, level) => (level % 2 ? [inner] : { inner }), 0);

test('a sequential message names a shape once, and otherwise each record stands alone', (t) => {
  const serializer = generic();
  const records = [{ colour: 1 }, { colour: 2 }];
  t.is(mentions(serializer.encodeAll(records), 'colour'), 1);

  const output = new DataOutput();
  serializer.serialize(records[0], output);
  const second = output.length;
  serializer.serialize(records[1], output);
  t.deepEqual(generic().decode(output.toBytes().subarray(second)), records[1]);
});

test('each output has its own shapes, until it is cleared', (t) => {
  const serializer = generic();
  const outputs = [new DataOutput({ sequential: true }), new DataOutput({ sequential: true })];
  for (let message = 0; message < 2; message++) {
    for (let index = 0; index < 10; index++) serializer.serialize({ colour: index }, outputs[index % 2]);
    for (const output of outputs) {
      t.is(mentions(output.toBytes(), 'colour'), 1);
      output.clear();
    }
  }
});

test('references never cross records', (t) => {
  const serializer = generic();
  const shared = { a: 1 };
  const [first, second] = serializer.decodeAll(serializer.encodeAll([[shared], [shared]]));
  t.not(first[0], second[0]);
});

test('a record that failed leaves nothing that later ones depend on', (t) => {
  const serializer = generic();
  const output = new DataOutput({ sequential: true });
  const shared = { a: 1 };
  t.throws(() => serializer.serialize({ shared, deep: nested(1001) }, output));
  const start = output.length;
  const value = { shared, deep: nested(999) };
  serializer.serialize(value, output);
  t.notThrows(() =>
    assertSameGraph(generic().deserialize(new DataInput(output.toBytes().subarray(start))), value),
  );
});

test('nesting has one limit in every direction', (t) => {
  const serializer = generic();
  const wide = Object.fromEntries(Array.from({ length: 250 }, (_, index) => [`field${index}`, index]));
  const wrappers = [
    (inner) => ({ inner }),
    (inner) => ({ ...wide, inner }),
    (inner) => ({ 0: inner }),
    (inner) => Object.assign([inner], { note: 1 }),
    (inner) => Object.assign(new Map([[1, inner]]), { note: 1 }),
    (inner) => Object.assign([], { 5: inner }),
  ];
  for (const wrap of wrappers) {
    const value = Array.from({ length: 1000 }).reduce(wrap, 0);
    for (const result of everyWay(generic(), value)) t.notThrows(() => assertSameGraph(result, value));
  }
  const message = /expected at most 1000 levels of nesting, got more/;
  t.throws(() => serializer.encode(nested(1001)), { name: 'SerializationError', message });
  t.throws(() => serializer.copy(nested(1001)), { name: 'SerializationError', message });
  const opening = serializer.encode([null]).subarray(0, -1);
  t.throws(() => serializer.decode(Buffer.alloc(100_000 * opening.length, opening)), {
    name: 'DeserializationError',
    message,
  });
});

test('keys that keep changing do not keep the compiler busy', (t) => {
  const serializer = generic();
  let compiled = 0;
  const original = globalThis.Function;
  globalThis.Function = new Proxy(original, {
    construct: (target, parameters) => (compiled++, new target(...parameters)),
  });
  try {
    for (let batch = 0; batch < 4; batch++) {
      const records = Array.from({ length: 12_000 }, (_, index) => ({
        [`user${batch}-${index % 2000}`]: index,
      }));
      t.is(JSON.stringify(serializer.decodeAll(serializer.encodeAll(records))), JSON.stringify(records));
    }
  } finally {
    globalThis.Function = original;
  }
  t.true(compiled > 0 && compiled < 200, `${compiled} functions`);
});

test('carries large values and wide graphs', (t) => {
  const serializer = generic();
  const text = 'x'.repeat(100 * 2 ** 20);
  t.true(serializer.decode(serializer.encode({ text })).text === text);
  const bytes = Buffer.alloc(100 * 2 ** 20, 7);
  t.true(serializer.decode(serializer.encode([bytes]))[0].equals(bytes));

  const nodes = Array.from({ length: 100_000 }, (_, id) => ({ id, parent: null }));
  for (const node of nodes) node.parent = nodes[node.id >> 1];
  const decoded = serializer.decode(serializer.encode(nodes));
  t.true(
    decoded.length === nodes.length &&
      decoded.every((node, id) => node.id === id && node.parent === decoded[id >> 1]),
  );
});

test('decoded values share no memory with their input', (t) => {
  const serializer = generic();
  const value = [Buffer.alloc(5000, 1), new Float64Array(8).fill(2), 'y'.repeat(100)];
  const bytes = serializer.encodeOwned(value);
  const decoded = serializer.decode(bytes);
  bytes.fill(0);
  t.deepEqual(decoded, value);
});
