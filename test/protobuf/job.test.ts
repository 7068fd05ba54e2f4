import test from 'ava';
import { ProtobufSerializer, StreamExecutionEnvironment, Types } from 'drey';
import { classOf, order, plain, sources } from './schemas.js';

const ids = [1n, 2n, 3n, 2n ** 62n + 1n];

const crosses = test.macro(async (t, messageType, typeIn) => {
  const Order = classOf(messageType);
  const env = StreamExecutionEnvironment.getExecutionEnvironment({ 'parallelism.default': '2' });
  const type = typeIn(env.getConfig());
  const results = await env
    .fromCollection(
      ids.map((id) => new Order({ ...order, id })),
      type,
    )
    .keyBy((received) => received.id)
    .map((received) => new Order({ ...received, userId: `${received instanceof Order} ${received.payment}` }))
    .returns(type)
    .executeAndCollect()
    .toArray();
  t.true(results.every((result) => result instanceof Order));
  t.deepEqual(
    plain(results).sort((first, second) => Number(first.id - second.id)),
    ids.map((id) => ({ ...order, id, userId: 'true voucher' })),
  );
});

for (const [source, { Order }] of Object.entries(sources)) {
  test.serial(`messages from ${source} cross workers`, crosses, Order, () => Types.PROTOBUF(Order));

  test.serial(`messages from ${source} cross workers by a registration`, crosses, Order, (config) => {
    config.registerTypeWithKryoSerializer(classOf(Order), new ProtobufSerializer(Order));
    return Types.GENERIC();
  });
}
