// Random types that evolve, as keys, map keys and state. A restore gives the right values, or is refused.
import test from 'ava';
import { isDeepStrictEqual } from 'node:util';
import { CheckpointError, KeyedProcessFunction, ListStateDescriptor, MapStateDescriptor, Types } from 'drey';
import { TARGET, environment, randomIntegers, range } from './helpers.js';
import { runFirstPart, runRest } from './restoring.js';

const NUMBERS = range(0, 11);

/** A type and its value for each number, before and after a change. */
const change = (before, after = before, mayBeRefused = false) => ({ before, after, mayBeRefused });
const version = (type, valueOf) => ({ type, valueOf });
const small = (n) => (n % 4) - 2;

const SCALARS = [
  change(version(Types.STRING, (n) => `text ${n % 3}`)),
  change(version(Types.DATE, (n) => new Date(n % 5))),
  change(
    version(Types.INT, small),
    version(Types.INT64, (n) => BigInt(small(n))),
  ),
  change(version(Types.SHORT, small), version(Types.LONG, small)),
  change(version(Types.INT, small), version(Types.DOUBLE, small)),
  change(version(Types.INT, small), version(Types.NULLABLE(Types.INT), small)),
  change(
    version(Types.GENERIC(), small),
    version(Types.INT64, (n) => BigInt(small(n))),
  ),
  change(
    version(Types.ENUM(['a', 'b']), (n) => 'ab'[n % 2]),
    version(Types.ENUM(['c', 'b', 'a']), (n) => 'ab'[n % 2]),
  ),
  change(
    version(Types.INT, small),
    version(Types.STRING, (n) => `${small(n)}`),
    true,
  ),
];

function randomChange(random, depth) {
  if (depth === 0 || random(4) === 0) return SCALARS[random(SCALARS.length)];
  const [a, b] = [randomChange(random, depth - 1), randomChange(random, depth - 1)];
  const both = (make, makeAfter = make) =>
    change(make(a.before, b.before), makeAfter(a.after, b.after), a.mayBeRefused || b.mayBeRefused);
  const name = `Record${random(1e9)}`;
  const record = (fields, options) =>
    version(
      Types.POJO(
        name,
        Object.fromEntries(Object.entries(fields).map(([field, { type }]) => [field, type])),
        options,
      ),
      (n) => Object.fromEntries(Object.entries(fields).map(([field, { valueOf }]) => [field, valueOf(n)])),
    );
  const original = (x, y) => record({ x, y });
  const member = (tag, part) =>
    version(Types.POJO(`${name}${tag}`, { tag: Types.LITERAL(tag), part: part.type }), (n) => ({
      tag,
      part: part.valueOf(n),
    }));
  const union = (order) => (x, y) => {
    const members = [member('x', x), member('y', y)];
    return version(Types.UNION(...order.map((index) => members[index].type)), (n) =>
      members[n % 2].valueOf(n),
    );
  };
  return [
    () => both((x, y) => version(Types.TUPLE(x.type, y.type), (n) => [x.valueOf(n), y.valueOf(n)])),
    () => both((x) => version(Types.LIST(x.type), (n) => range(1, n % 3).map(x.valueOf))),
    () => both((x) => version(Types.RECORD(x.type), (n) => ({ [n % 2]: x.valueOf(n) }))),
    () => both(union([0, 1]), union([1, 0])),
    () => both(original, (x, y) => record({ z: x, y }, { aliases: { z: ['x'] } })),
    () => both(original, (x, y) => record({ added: version(Types.NULLABLE(Types.INT), () => null), x, y })),
    // Keys that differed only in the removed field would become one.
    () => ({ ...both(original, (x) => record({ x })), mayBeRefused: true }),
  ][random(7)]();
}

/** Emits the numbers that it has had under the key and under the map key, and the values that it has stored. */
class Recall extends KeyedProcessFunction {
  constructor(mapKey, state) {
    super();
    Object.assign(this, { mapKey, state });
  }
  open() {
    const context = this.getRuntimeContext();
    this.map = context.getMapState(new MapStateDescriptor('map', this.mapKey.type, Types.LIST(Types.INT)));
    this.values = context.getListState(new ListStateDescriptor('values', this.state.type));
  }
  processElement({ n, isQuestion }, context, out) {
    const mapKey = this.mapKey.valueOf(n);
    if (isQuestion) return out.collect([n, context.getCurrentKey(), this.map.get(mapKey), this.values.get()]);
    this.map.put(mapKey, [...(this.map.get(mapKey) ?? []), n]);
    this.values.add(this.state.valueOf(n));
  }
}

const MODES = [{}, { 'pipeline.force-kryo': true }, { 'pipeline.force-avro': true }];
const steps = [false, true].flatMap((isQuestion) => NUMBERS.map((n) => ({ n, isQuestion })));

for (const seed of range(1, TARGET === 'inline' ? 150 : 4)) {
  test.serial(`evolved keys, map keys and state are restored or refused, seed ${seed}`, async (t) => {
    const random = randomIntegers(seed * 104_729);
    const changes = range(1, 3).map(() => randomChange(random, 2));
    const build = (time) => (input) => {
      const [key, mapKey, state] = changes.map((each) => each[time]);
      return input.keyBy(({ n }) => key.valueOf(n), key.type).process(new Recall(mapKey, state));
    };
    const env = (configuration) => environment(1 + random(3), { ...MODES[random(3)], ...configuration });
    const { restoring } = await runFirstPart(t, env(), [steps], NUMBERS.length, build('before'));
    const answers = await runRest(env(restoring), [steps], build('after')).catch((error) => error);
    if (answers instanceof CheckpointError)
      return t.true(
        changes.some(({ mayBeRefused }) => mayBeRefused),
        answers.message,
      );

    const [key, mapKey, state] = changes.map(({ after }) => after.valueOf);
    const expected = NUMBERS.map((n) => {
      const peers = NUMBERS.filter((other) => isDeepStrictEqual(key(other), key(n)));
      return [
        n,
        key(n),
        peers.filter((other) => isDeepStrictEqual(mapKey(other), mapKey(n))),
        peers.map(state),
      ];
    });
    t.deepEqual(Array.isArray(answers) ? answers.sort(([a], [b]) => a - b) : answers, expected);
  });
}

for (const [mode, configuration] of MODES.entries()) {
  test.serial(
    `migratedFrom converts keys and state once, and a renaming is rolled back, in mode ${mode}`,
    async (t) => {
      const cents = Types.POJO('Price', { amount: Types.INT });
      const halves = Types.POJO('Price', { amount: Types.INT }).migratedFrom(cents, ({ amount }) => ({
        amount: amount * 2,
      }));
      const renamed = Types.POJO('Price', { total: Types.INT }, { aliases: { total: ['amount'] } });
      const versions = {
        cents: version(cents, (n) => ({ amount: n % 3 })),
        halves: version(halves, (n) => ({ amount: (n % 3) * 2 })),
        renamed: version(renamed, (n) => ({ total: n % 3 })),
      };
      const build = (price) => (input) =>
        input.keyBy(({ n }) => price.valueOf(n), price.type).process(new Recall(price, price));
      for (const [from, to] of [
        ['cents', 'halves'],
        ['halves', 'halves'],
        ['renamed', 'cents'],
      ]) {
        const { restoring } = await runFirstPart(
          t,
          environment(2, configuration),
          [steps],
          NUMBERS.length,
          build(versions[from]),
        );
        const answers = await runRest(
          environment(3, { ...configuration, ...restoring }),
          [steps],
          build(versions[to]),
        );
        const price = versions[to].valueOf(1);
        t.deepEqual(
          answers.find(([n]) => n === 1),
          [1, price, [1, 4, 7, 10], [price, price, price, price]],
          `${from} to ${to}`,
        );
      }
    },
  );
}
