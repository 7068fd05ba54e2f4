import test from 'ava';
import { JsonConverter, perWorker, Types } from 'drey';
import { z } from 'zod';
import { collect, environment } from '../stream/helpers.js';

const parsedOnWorker = (converter) =>
  collect(
    environment()
      .fromElements('{}', '{}')
      .map((line) => converter.parse(line)),
  );

test('a computed default runs for each value on a worker, even if two calls gave the same here', async (t) => {
  const schema = z.object({
    thread: z.int().default(() => process.getBuiltinModule('node:worker_threads').threadId),
    id: z
      .string()
      .default(() => crypto.randomUUID())
      .optional(),
    at: z.date().default(() => new Date()),
    tags: z.array(z.string()).default(['fixed']),
  });
  const [first, second] = await parsedOnWorker(new JsonConverter(Types.from(schema)));
  t.not(first.thread, process.getBuiltinModule('node:worker_threads').threadId);
  t.not(first.id, second.id);
  t.true(first.at instanceof Date);
  t.deepEqual(second.tags, ['fixed']);
});

test('a computed default that needs the rest of its schema is refused, until perWorker makes the schema', async (t) => {
  const createConverter = () =>
    new JsonConverter(
      Types.from(
        z.object({
          id: z
            .string()
            .toUpperCase()
            .prefault(() => `id ${Math.random()}`),
        }),
      ),
    );
  await t.throwsAsync(parsedOnWorker(createConverter()), {
    name: 'ClosureError',
    message: /→ default.* perWorker/,
  });
  const own = perWorker(createConverter);
  const [first, second] = await parsedOnWorker({ parse: (line) => own.value.parse(line) });
  t.regex(first.id, /^ID /);
  t.not(first.id, second.id);
});
