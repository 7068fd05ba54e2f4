import test from 'ava';
import { Types } from 'drey/serializers';
import { configFor, MODES } from '../serializers/modes.js';
import { project } from './project.js';

test('inspect prints a batch or a self-describing message with no type at hand', async (t) => {
  class Order {
    id = 7n;
    tags = new Set(['a']);
  }
  const orders = Types.POJO(Order, { id: Types.INT64, tags: Types.SET(Types.STRING) });
  const { drey } = project(t, {
    ...Object.fromEntries(
      MODES.map((mode) => [
        mode,
        orders.createCodec({ config: configFor(mode) }).encodeAll([new Order(), new Order()]),
      ]),
    ),
    described: orders.createCodec({ selfDescribing: true }).encode(new Order()),
    bare: orders.createCodec().encode(new Order()),
  });
  for (const mode of MODES)
    t.regex(
      (await drey('inspect', mode)).stdout,
      /2 records\n(Order \{ id: 7n, tags: Set\(1\) \{ 'a' \} \}\n){2}$/,
    );
  t.deepEqual(JSON.parse((await drey('inspect', 'described', '--json')).stdout).first, [
    { id: '7', tags: ['a'] },
  ]);
  t.regex(
    (await drey('inspect', 'bare')).stderr,
    /^error: bare is a message of version \w{16}, which only a codec/,
  );
});

test('inspect counts the records of each version in a stream, and says where a torn one ends', async (t) => {
  const before = Types.POJO('Order', { id: Types.INT }).createCodec();
  const after = Types.POJO('Order', { id: Types.INT, item: Types.STRING }).createCodec();
  const batches = [
    before.encodeAll([1, 2, 3, 4].map((id) => ({ id }))),
    ...[5, 6].map((id) => after.encodeAll([{ id, item: 'tea' }])),
  ];
  const whole = Buffer.concat(batches);
  const { drey } = project(t, { whole, torn: whole.subarray(0, -1) });
  t.like(await drey('inspect', 'whole'), {
    code: 0,
    stdout: `A stream of 6 records in 3 batches
  'Order', version ${before.fingerprint}: 4 records
  'Order', version ${after.fingerprint}: 2 records
{ id: 1 }\n{ id: 2 }\n{ id: 3 }\n{ id: 4 }\n{ id: 5, item: 'tea' }\n`,
  });
  const { code, stdout } = await drey('inspect', 'torn', '--json', '-n', '1');
  const offset = batches[0].length + batches[1].length;
  t.is(code, 1);
  t.like(JSON.parse(stdout), { records: 5, first: [{ id: 1 }], error: { offset, isTornEnd: true } });
});
