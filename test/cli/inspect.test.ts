import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import test from 'ava';
import { Types, writeAvroContainer } from 'drey';
import { countingJob } from './counting-job.js';
import { lines, project } from './project.js';

const events = Types.POJO('Event', {
  id: Types.INT64,
  tags: Types.MAP(Types.STRING, Types.DOUBLE),
  raw: Types.BYTES,
});
const avroFile = () =>
  buffer(
    writeAvroContainer(
      [0n, 1n, 2n].map((n) => ({ id: 2n ** 60n + n, tags: new Map([['a', NaN]]), raw: Uint8Array.of(1, 2) })),
      events,
      { codec: 'deflate', metadata: { origin: 'test' } },
    ),
  );

test('an Avro file: its header, its count and its first records', async (t) => {
  const bytes = await avroFile();
  const { drey } = project(t, { events: bytes });
  const data = JSON.parse((await drey('inspect', 'events', '--json', '-n', '1')).stdout);
  t.like(data, {
    kind: 'avro',
    records: 3,
    codec: 'deflate',
    metadata: { origin: 'test' },
    schema: { name: 'Event' },
  });
  t.deepEqual(data.first, [{ id: '1152921504606846976', tags: { a: 'NaN' }, raw: 'AQI=' }]);
  const { stdout } = await drey('inspect', 'events');
  t.is(lines(stdout)[0], `Avro container: 3 records, ${(bytes.length / 1000).toFixed(1)} kB, codec deflate`);
  t.regex(stdout, /First 3 records\n.*id: 1152921504606846976n/s);
});

test('damaged and foreign files are refused', async (t) => {
  const { drey } = project(t, { 'cut.avro': (await avroFile()).subarray(0, -20), 'notes.txt': 'hi' });
  const cut = await drey('inspect', 'cut.avro');
  t.like(cut, { code: 1, stdout: '' });
  t.regex(cut.stderr, /^DeserializationError: [^\n]+\n$/);
  for (const [path, message] of [
    ['notes.txt', "notes.txt is not a savepoint, an Avro container file or a codec's bytes."],
    ['.', ". is not a savepoint. Give one savepoint's own folder, or one Avro file."],
    ['nope', 'There is no file or folder nope.'],
  ])
    t.like(await drey('inspect', path), { code: 2, stderr: `error: ${message}\n` });
});

test("a savepoint: what it holds, and whether it fits today's job", async (t) => {
  const { drey, start, folder } = project(t, {
    'job.js': countingJob(),
    'wider.js': countingJob({ countType: 'LONG' }),
    'broken.js': countingJob({ countType: 'BOOLEAN' }),
    slow: '',
  });
  const running = start('run', 'job.js', '-p', '1', '-Dexecution.checkpointing.savepoint-dir=saved');
  await running.sees('stdout', /first/);
  running.child.kill('SIGINT');
  await running.ended;
  const path = join('saved', readdirSync(join(folder, 'saved'))[0]);

  t.true((await drey('inspect', 'saved')).stderr.includes(`own folder, such as ${path},`));

  const { stdout } = await drey('inspect', path);
  t.regex(stdout, /^Savepoint of the job "Counting"/);
  t.regex(stdout, /^reduce +totals +1 +2 +\d+ B +\w+: value \(pojo\)$/m);

  const fitting = await drey('inspect', path, '--job', 'wider.js');
  t.deepEqual([fitting.code, lines(fitting.stdout).at(-1)], [0, 'It fits the job "Counting".']);

  const misfit = await drey('inspect', path, '--job', 'broken.js', '--json');
  t.is(misfit.code, 1);
  t.like(JSON.parse(misfit.stdout), { kind: 'savepoint', fits: false });
  t.regex(JSON.parse(misfit.stdout).reason, /Total\.count/);

  const file = join(folder, path, 'checkpoint.drey');
  writeFileSync(file, readFileSync(file).subarray(0, -1));
  t.regex((await drey('inspect', file)).stderr, /^CheckpointError: The checkpoint .* is damaged/);
});
