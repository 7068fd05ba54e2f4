// One number inside random wrappers and containers, which are wrapped further or replaced through migratedFrom.
// The number is the identity of its meaning, so a conversion that is skipped or repeated gives another one.
import test from 'ava';
import { DeserializationError, ExecutionConfig, Types } from 'drey';
import fc from 'fast-check';
import { configFor, MODES } from './modes.js';

const same = (value) => value;
const WRAPPERS = [
  [Types.NULLABLE, same],
  [Types.OPTIONAL, same],
  [(type) => Types.UNION(Types.BOOLEAN, type), same],
];
const CONTAINERS = [
  ...WRAPPERS,
  [Types.LIST, (value) => [value]],
  [(type) => Types.POJO('Closed', { item: type }), (item) => ({ item })],
  [(rest) => Types.POJO('Open', {}, { rest }), (item) => ({ item })],
];

const numberIn = (value) => (typeof value === 'number' ? value : numberIn(Object.values(value)[0]));
const valueOf = ({ layer, inner, meaning }) => (layer ? layer[1](valueOf(inner)) : meaning);

function typeOf(shape) {
  // OPTIONAL of an optional type is that very type, which could not take a second migratedFrom.
  fc.pre(!shape.earlier || !shape.layer || shape.layer !== shape.inner.layer);
  const type = shape.layer ? shape.layer[0](typeOf(shape.inner)) : Types.DOUBLE;
  if (!shape.earlier) return type;
  return type.migratedFrom(typeOf(shape.earlier), (value) => {
    if (numberIn(value) !== numberIn(valueOf(shape.earlier))) throw new Error('A conversion was skipped');
    return valueOf(shape);
  });
}

function changed(shape, { depth, wrapper, layers }, meaning) {
  if (depth > 0 && shape.inner)
    return { ...shape, inner: changed(shape.inner, { depth: depth - 1, wrapper, layers }, meaning) };
  if (wrapper) return { layer: wrapper, inner: shape };
  return { ...layers.reduce((inner, layer) => ({ layer, inner }), { meaning }), earlier: shape };
}

const change = fc.record({
  depth: fc.nat(2),
  wrapper: fc.option(fc.constantFrom(...WRAPPERS), { freq: 2 }),
  layers: fc.array(fc.constantFrom(...CONTAINERS), { maxLength: 2 }),
});

/** Each gives a codec for a holder of the type, and a way to make such a holder. */
const PLACES = [
  ...MODES.map((mode) => (item) => ({
    codec: Types.POJO('Holder', { item }).createCodec({ config: configFor(mode), selfDescribing: true }),
    make: same,
  })),
  (item) => {
    const Holder = class Holder {};
    const config = new ExecutionConfig().registerKryoType(Types.POJO(Holder, { item }));
    return {
      codec: Types.GENERIC().createCodec({ config }),
      make: (fields) => Object.assign(new Holder(), fields),
    };
  },
];

test('every version reads a value with its own meaning, or refuses it', (t) => {
  let converted = 0;
  const changes = fc.array(change, { minLength: 4, maxLength: 4 });
  const property = fc.property(changes, fc.constantFrom(...PLACES), (steps, place) => {
    const shapes = [{ meaning: 0 }];
    for (const step of steps) shapes.push(changed(shapes.at(-1), step, shapes.length));
    const versions = shapes.map((shape) => ({ item: valueOf(shape), ...place(typeOf(shape)) }));
    for (const writer of versions) {
      const bytes = writer.codec.encode(writer.make({ item: writer.item }));
      for (const reader of versions) {
        try {
          t.deepEqual(reader.codec.decode(bytes).item, reader.item);
          if (numberIn(reader.item) !== numberIn(writer.item)) converted++;
        } catch (error) {
          if (!(error instanceof DeserializationError) || error.cause || reader === writer) throw error;
        }
      }
    }
  });
  fc.assert(property, { seed: 22, numRuns: 100 });
  t.true(converted > 400, `${converted} values were converted`);
});
