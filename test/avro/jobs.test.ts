import test from 'ava';
import { AvroMessages, StreamExecutionEnvironment, Types } from 'drey';
import { logicals, logicalValue, Point, points, record } from './samples.js';

async function acrossWorkers(values, type) {
  const env = StreamExecutionEnvironment.getExecutionEnvironment({ 'parallelism.default': '2' });
  env.getConfig().enableForceAvro();
  return env
    .fromCollection(values, type)
    .rebalance()
    .map((value) => value)
    .returns(type)
    .executeAndCollect()
    .toArray();
}

test('given schemas, derived ones and messages cross workers', async (t) => {
  const given = Types.AVRO(record('Point', { x: 'int', y: 'int' }), Point);
  const type = Types.TUPLE(given, points, logicals, Types.CUSTOM(new AvroMessages(points)));
  const value = [new Point(1, 2), new Point(3, 4), logicalValue, new Point(5, 6)];
  t.deepEqual(await acrossWorkers([value, value], type), [value, value]);
});
