// What class-transformer's decorators hide stays hidden in all that is written for other programs.
import 'reflect-metadata';
import { readdirSync, readFileSync } from 'node:fs';
import test from 'ava';
import { Exclude, Expose, Transform } from 'class-transformer';
import {
  AvroMessages,
  ExecutionConfig,
  FileSink,
  JsonConverter,
  StreamExecutionEnvironment,
  Types,
} from 'drey';
import { scratchFolder } from '../connectors/scratch.js';

const CARD = '4111111111111111';

class Shop {
  name = 'Corner';
}
class Payment {
  card = CARD;
  password: string | undefined = 'hunter2';
  note: string | null = 'for staff';
  at = new Date(5000);
}
Transform(({ value }) => `****${value.slice(-4)}`, { toPlainOnly: true })(Payment.prototype, 'card');
Transform(({ value }) => value.trim(), { toClassOnly: true })(Payment.prototype, 'card');
Exclude({ toPlainOnly: true })(Payment.prototype, 'password');
Expose({ groups: ['staff'] })(Payment.prototype, 'note');
Transform(({ value }) => value.getTime() / 1000, { toPlainOnly: true })(Payment.prototype, 'at');
Transform(({ value }) => new Date(value * 1000), { toClassOnly: true })(Payment.prototype, 'at');

const fields = { card: Types.STRING, note: Types.NULLABLE(Types.STRING), at: Types.DATE };
const TYPES = {
  GENERIC: Types.GENERIC(),
  JSON: Types.JSON(Payment, { groups: [] }),
  POJO: Types.POJO(Payment, { ...fields, password: Types.OPTIONAL(Types.STRING) }),
};
const config = new ExecutionConfig().registerKryoType(Payment).registerKryoType(Shop);

function assertMasked(t, payment) {
  t.true(payment instanceof Payment);
  t.deepEqual([payment.card, payment.password, payment.note ?? null], ['****1111', undefined, null]);
  t.deepEqual(payment.at, new Date(5000));
}

function assertNoSecret(t, text) {
  const decoded = text.match(/[\w+/]{24,}/g)?.map((run) => Buffer.from(run, 'base64').toString('latin1'));
  t.notRegex([text, decoded].join(), /41111111|hunter2|for staff/);
}

for (const [name, type] of Object.entries(TYPES)) {
  const orders = Types.POJO('Order', { payments: Types.LIST(type) });
  const order = { payments: [new Payment()] };

  test(`a ${name} field is masked in JSON and in Avro messages, and whole in a codec`, (t) => {
    const json = new JsonConverter(orders, { config });
    assertNoSecret(t, json.stringify(order));
    assertMasked(t, json.parse(json.stringify(order)).payments[0]);
    const avro = new AvroMessages(orders, { config });
    assertNoSecret(t, Buffer.from(avro.encode(order)).toString('latin1'));
    assertMasked(t, avro.decode(avro.encode(order)).payments[0]);
    const codec = orders.createCodec({ config });
    t.is(codec.decode(codec.encode(order)).payments[0].card, CARD);
  });

  test(`a ${name} field is masked by every file sink`, async (t) => {
    const folder = scratchFolder(t);
    const env = StreamExecutionEnvironment.getExecutionEnvironment().setParallelism(1);
    const stream = env
      .fromElements(1)
      .map(() => ({ payments: [new Payment()] }))
      .returns(orders);
    for (const format of ['jsonLines', 'csv', 'avro']) stream.sinkTo(FileSink[format](`${folder}/${format}`));
    await env.execute();
    for (const format of readdirSync(folder)) {
      const text = readFileSync(`${folder}/${format}/${readdirSync(`${folder}/${format}`)[0]}`, 'latin1');
      assertNoSecret(t, text);
      t.true(text.includes('****1111'), format);
    }
  });
}

test('a generic value is masked also where JSON falls back to bytes', (t) => {
  const json = new JsonConverter(Types.GENERIC(), { config });
  const cycle: Record<string, unknown> = { payment: new Payment() };
  cycle.self = cycle;
  assertNoSecret(t, json.stringify(cycle));
  const back = json.parse(json.stringify(cycle));
  t.is(back.self, back);
  assertMasked(t, back.payment);
});

test("a DTO's serializer masks where it is registered, or is a custom type", (t) => {
  const serializer = TYPES.JSON.createSerializer();
  const uses = [
    [Types.CUSTOM(serializer), config],
    [Types.GENERIC(Payment), new ExecutionConfig().registerTypeWithKryoSerializer(Payment, serializer)],
    [Types.GENERIC(), new ExecutionConfig().registerKryoType(TYPES.JSON)],
  ] as const;
  for (const [type, used] of uses) {
    const [orders, order] = [Types.POJO('Order', { payment: type }), { payment: new Payment() }];
    const [json, avro] = [
      new JsonConverter(orders, { config: used }),
      new AvroMessages(orders, { config: used }),
    ];
    assertNoSecret(t, json.stringify(order) + ' ' + Buffer.from(avro.encode(order)).toString('latin1'));
    assertMasked(t, json.parse(json.stringify(order)).payment);
    assertMasked(t, avro.decode(avro.encode(order)).payment);
  }
  t.is(serializer.copy(new Payment()).card, CARD);
});

test('the undecorated properties of a masked instance are generic values', (t) => {
  const json = new JsonConverter(Types.GENERIC(), { config });
  const text = json.stringify(Object.assign(new Payment(), { shop: new Shop() }));
  t.is(
    text,
    '{"$class":"Payment","$masked":true,"card":"****1111","at":5,"shop":{"$class":"Shop","name":"Corner"}}',
  );
  t.deepEqual(json.parse(text).shop, new Shop());
});

test('JSON from before masks applied is read as it was written', (t) => {
  const { parse } = new JsonConverter(Types.GENERIC(), { config });
  t.deepEqual({ ...parse('{"$class":"Payment","card":" 1 ","at":5}') }, { card: ' 1 ', at: 5 });
});

test('a required field that is excluded is refused', (t) => {
  const { stringify } = new JsonConverter(Types.POJO(Payment, { ...fields, password: Types.STRING }));
  t.throws(() => stringify(new Payment()), {
    message: /^Payment\.password: expected a field that can be left out.* Make its type OPTIONAL/,
  });
});
