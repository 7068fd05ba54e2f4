// What must not exhaust a process's memory runs here in a process with a small heap.
import test from 'ava';
import { project, start } from '../cli/project.js';

test('mutated messages, batches, streams and snapshots give a value or a DeserializationError in 512 MB', async (t) => {
  const script = [
    '--max-old-space-size=512',
    '--import=tsx',
    'test/serializers/mutate-codec-bytes.ts',
    '1',
    '60',
  ];
  const { code, stdout, stderr } = await start(t, process.execPath, script).ended;
  t.is(code, 0, stderr);
  const outcomes = JSON.parse(stdout);
  t.deepEqual(Object.keys(outcomes), ['message', 'text', 'snapshot', 'batch', 'stream']);
  for (const { values, errors } of Object.values(outcomes)) t.true(values > 50 && errors > 50, stdout);
});

test('ten million records pass through a stream in 64 MB', async (t) => {
  const { node } = project(t, {
    'count.js': `import { Readable } from 'node:stream';
      import { Types } from 'drey/serializers';
      const events = Types.POJO('Event', { id: Types.INT, user: Types.STRING, value: Types.DOUBLE }).createCodec();
      async function* source() {
        for (let id = 0; id < 10_000_000; id++) yield { id, user: 'user-' + (id % 5000), value: id / 2 };
      }
      let [count, sum, mostBuffered] = [0, 0, 0];
      for await (const { value } of events.decodeStream(Readable.from(events.encodeStream(source())))) {
        sum += value;
        if (++count % 100_000 === 0) mostBuffered = Math.max(mostBuffered, process.memoryUsage().arrayBuffers);
      }
      console.log(count, sum, mostBuffered < 64e6);`,
  });
  t.deepEqual(await node('--max-old-space-size=64', 'count.js').ended, {
    code: 0,
    stdout: '10000000 24999997500000 true\n',
    stderr: '',
  });
});
