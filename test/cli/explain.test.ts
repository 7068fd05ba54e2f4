import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import test from 'ava';
import {
  ExecutionConfig,
  explain,
  field,
  OutputTag,
  StreamExecutionEnvironment,
  TypeInformation,
  Types,
} from 'drey';
import { lines, project } from './project.js';

class Coupon {}
class Order {
  @field(Types.LIST(Types.STRING)) tags;
  @field(TypeInformation.of(Coupon)) coupon;
}

test('a type is a tree, with the way off the generic path', (t) => {
  t.deepEqual(lines(String(explain(Order))), [
    'Field      Type          Serializer  Why',
    'Order      Order         pojo        its fields are described',
    '├─ tags    LIST(STRING)  container   a container keeps its own serializer',
    '│  └─ []   STRING        basic       a basic type keeps its own serializer',
    '└─ coupon  Coupon        generic     Coupon has no described fields',
    '',
    'To leave the generic path:',
    '  Order.coupon: Describe Coupon with @field or Types.POJO, or register a serializer for it.',
  ]);
});

test('an explanation follows the config, prints as text and is plain data', (t) => {
  const explanation = explain(TypeInformation.of(Order), new ExecutionConfig().enableForceAvro());
  t.like(explanation, { serializer: 'avro', reason: 'enableForceAvro() is on' });
  t.is(inspect(explanation), String(explanation));
  t.deepEqual(JSON.parse(JSON.stringify(explanation)), explanation);
});

test('a job lists its streams, says where returns() belongs, and can still run', async (t) => {
  const env = StreamExecutionEnvironment.getExecutionEnvironment({ 'parallelism.default': 1 });
  const odd = new OutputTag('odd');
  const split = env.fromSequence(1, 3).process((n, _context, out) => out.collect({ n }));
  split
    .getSideOutput(odd)
    .addSink(() => {})
    .name('aside');
  const kept = split.filter(() => true);
  kept
    .keyBy('n')
    .maxBy('n')
    .name('most')
    .addSink(() => {})
    .name('end');
  t.deepEqual(
    explain(env).streams.map(({ from, to, exchange, type }) => [from, to, exchange, type.remedy]),
    [
      ['sequence', 'process', 'chained', undefined],
      ['process', 'aside', 'chained', 'Give the OutputTag "odd" a type.'],
      ['process', 'filter', 'chained', 'Call returns(type) after "process".'],
      ['filter', 'most', 'hash', 'Call returns(type) after "process".'],
      ['most', 'end', 'chained', 'Call returns(type) after "process".'],
    ],
  );
  const { exchanges } = await env.execute();
  t.like(exchanges[0], { records: 3 });
});

const JOB = `import { FileSink, StreamExecutionEnvironment, Types } from 'drey';
export const points = Types.POJO('Point', { x: Types.INT });
console.log('noise');
const env = StreamExecutionEnvironment.getExecutionEnvironment();
env.fromSequence(1, 3).map((x) => ({ x })).returns(points).rebalance().sinkTo(FileSink.jsonLines('out'));
await env.execute(process.argv[3]);`;

test('drey explain shows a job without running it', async (t) => {
  const { drey, folder } = project(t, { 'job.js': JOB });
  const { code, stdout, stderr } = await drey(
    'explain',
    'job.js',
    '--name',
    'Points',
    '-Dpipeline.force-kryo=true',
  );
  t.deepEqual([code, stderr], [0, 'noise\n']);
  t.deepEqual(lines(stdout), [
    'Job "Points"',
    '',
    'sequence → map: chained',
    '',
    '    Field  Type  Serializer  Why',
    '    LONG   LONG  basic       a basic type keeps its own serializer',
    '',
    'map → FileSink.jsonLines: serialized, to subtasks in turn',
    '',
    '    Field  Type   Serializer  Why',
    '    Point  Point  generic     enableForceKryo() is on',
    '    └─ x   INT    generic     it is inside a value that this serializer carries',
    '',
    '    To leave the generic path:',
    '      Point: Call disableForceKryo().',
  ]);
  t.false(existsSync(join(folder, 'out')));
});

test("--type picks a job's type, or an export of either kind of module", async (t) => {
  const { drey } = project(t, {
    'job.js': JOB,
    'types.cjs': `const { Types } = require('drey'); exports.ids = Types.LIST(Types.INT); exports.other = 1;`,
    'empty.js': '',
  });
  const explained = async (...args) => JSON.parse((await drey('explain', ...args, '--json')).stdout);
  t.like(await explained('job.js', '--type', 'Point'), { path: 'Point', serializer: 'pojo' });
  t.like(await explained('types.cjs', '-t', 'ids'), { type: 'LIST(INT)' });
  t.like(await drey('explain', 'types.cjs', '-t', 'other'), {
    code: 2,
    stderr: 'error: types.cjs has no type "other". Give --type one of: ids.\n',
  });
  t.like(await drey('explain', 'empty.js'), {
    code: 2,
    stderr:
      'error: empty.js executes no job and exports no type. Export a class with @field, or a type such as Types.POJO(...).\n',
  });
});

test("an exported config supplies the module's serializers, which are not types themselves", async (t) => {
  const { drey } = project(t, {
    'types.js': `import { ExecutionConfig, Types, TypeSerializer } from 'drey';
export class Money {}
export class MoneySerializer extends TypeSerializer { serialize() {} deserialize() {} }
export const points = Types.POJO('Point', { x: Types.INT });
export const config = new ExecutionConfig().registerTypeWithKryoSerializer(Money, MoneySerializer);`,
  });
  const { types } = JSON.parse(
    (await drey('explain', 'types.js', '--json', '-Dpipeline.force-avro=true')).stdout,
  );
  t.deepEqual(
    Object.entries(types).map(([name, { serializer }]) => [name, serializer]),
    [
      ['Money', 'custom'],
      ['points', 'avro'],
    ],
  );
});
