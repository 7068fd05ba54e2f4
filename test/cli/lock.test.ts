import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { CHECKOUT, project } from './project.js';

const IMPORTS = `import { readFileSync } from 'node:fs';
  import { TypeSerializer, Types } from 'drey/serializers';
  import { z } from 'zod';
  const { ENUM, INT, INT64, LIST, OPTIONAL, POJO, STRING } = Types;
  const history = () => JSON.parse(readFileSync('drey.lock.json', 'utf8'));`;

/** A project whose file of types is written anew for each run of `drey lock`. */
function lockProject(t, files = {}) {
  const { folder, drey } = project(t, files);
  symlinkSync(join(CHECKOUT, 'node_modules/zod'), join(folder, 'node_modules/zod'), 'junction');
  const path = join(folder, 'drey.lock.json');
  const run = (source, ...flags) => {
    writeFileSync(join(folder, 'types.js'), `${IMPORTS}\n${source}`);
    return drey('lock', 'types.js', ...flags);
  };
  return {
    path,
    run,
    async record(source) {
      const { code, stdout, stderr } = await run(source);
      t.is(code, 0, stdout + stderr);
      return stdout.replace(/\b[\da-f]{16}\b/g, 'V');
    },
    /** Both forms of the command must fail, and leave the file as it was. */
    async refuse(source, message) {
      const before = readFileSync(path, 'utf8');
      for (const flags of [[], ['--check']]) {
        const { code, stdout, stderr } = await run(source, ...flags);
        t.is(code, 1, stdout + stderr);
        t.regex(stdout, message);
      }
      t.is(readFileSync(path, 'utf8'), before);
    },
  };
}

const user = (fields, options = '{}') => `POJO('User', { id: INT, ${fields} }, ${options})`;
const users = (...parts) => `export const users = ${user(...parts)};`;

test('lock records each version, and --check names what is not recorded', async (t) => {
  const { run, record, refuse } = lockProject(t);
  const source = (...parts) =>
    `${users(`address: POJO('Address', ${parts.join(', ')})`)} export class Service {}`;
  const first = source('{ zip: INT }');
  t.is((await run(first, '--check')).code, 1);
  t.is(await record(first), 'users V is now recorded: it is new.\n');
  t.is(await record(first), 'users V is recorded\n');
  t.is((await run(first, '--check')).code, 0);

  const renamed = source('{ code: INT }', "{ aliases: { code: ['zip'] } }");
  const { code, stdout } = await run(renamed, '--check');
  t.is(code, 1);
  t.regex(
    stdout,
    /not recorded: renamed User\.address\.zip to User\.address\.code\.[^]*Run drey lock types\.js/,
  );
  await record(renamed);
  await refuse(source('{ code: STRING }'), /cannot read \w{16}\. User\.address\.code: stored as INT/);
});

test('a recorded field is dropped only with an alias or removed, in every later version', async (t) => {
  const { record, refuse } = lockProject(t);
  await record(users('nick: OPTIONAL(STRING)'));
  await refuse(users(''), /User\.nick: stored, but today's type drops it.*removed: \['nick'\]/);
  await record(users('name: OPTIONAL(STRING)', "{ aliases: { name: ['nick'] } }"));
  await refuse(users('fullName: OPTIONAL(STRING)', "{ aliases: { fullName: ['name'] } }"), /nick/);
  await refuse(users('', "{ removed: ['name'] }"), /User\.nick/);
  await record(users('', "{ removed: ['name', 'nick'] }"));
});

test('a dropped name returns only with migratedFrom', async (t) => {
  const { record, refuse } = lockProject(t);
  const without = user('', "{ removed: ['score'] }");
  await record(users('score: OPTIONAL(INT)'));
  await record(`export const users = ${without};`);
  for (const returned of [
    users('score: OPTIONAL(INT)'),
    users('score: INT64', '{ defaults: { score: 0n } }'),
  ])
    await refuse(returned, /User\.score: dropped by version \w{16}/);
  t.regex(
    await record(
      `export const users = ${user('score: OPTIONAL(INT)')}.migratedFrom(${without}, (old) => old);`,
    ),
    /User is migrated from its earlier type\. It reads every earlier version/,
  );
});

test('a version that comes back is the latest again', async (t) => {
  const { record, refuse } = lockProject(t);
  await record(users(''));
  await record(users('score: OPTIONAL(INT)'));
  await record(users('', "{ removed: ['score'] }"));
  await refuse(users('score: OPTIONAL(INT)'), /User\.score: dropped by version/);
});

test('a recorded type must stay exported, or be renamed in the file', async (t) => {
  const { path, record, refuse } = lockProject(t);
  await record(users(''));
  const renamed = `export const userType = ${user('')};`;
  for (const source of [renamed, ''])
    await refuse(source, /users is recorded, but types\.js no longer exports it/);
  writeFileSync(path, readFileSync(path, 'utf8').replace('"users"', '"userType"'));
  t.is(await record(renamed), 'userType V is recorded\n');
});

test('an exported codec must know each recorded version', async (t) => {
  const { run, record, refuse } = lockProject(t);
  const codec = (id, options) => `export const ids = LIST(${id}).createCodec(${options});`;
  await record(codec('INT', '{}'));
  for (const options of ['{}', '{ selfDescribing: true }', '{ history: { lockVersion: 1, types: {} } }'])
    await refuse(codec('INT64', options), /not in the codec's history/);
  await record(codec('INT64', '{ history: history() }'));
  for (const source of [codec('INT64', '{ history: history() }'), codec('INT64', '{ history: [LIST(INT)] }')])
    t.is((await run(source, '--check')).code, 0);
});

test('a codec that has always been self-describing, or has migratedFrom, needs no history', async (t) => {
  const { record } = lockProject(t);
  const source = (id, price) => `export const ids = ${id}.createCodec({ selfDescribing: true });
    export const prices = ${price}.createCodec();`;
  await record(source('INT', 'INT'));
  await record(source('INT64', 'INT.migratedFrom(INT, (dollars) => 100 * dollars)'));
});

test('zod schemas are recorded, and two that become the same need names', async (t) => {
  const { record, refuse } = lockProject(t);
  const source = (order, refund) =>
    `export const Order = z.object({ cents: ${order} }); export const Refund = z.object({ cents: ${refund} });`;
  t.regex(
    await record(source('z.int32()', 'z.int()')),
    /^Order V is now recorded.*\nRefund V is now recorded/,
  );
  await refuse(source('z.number()', 'z.number()'), /cannot tell which history is its own/);
  await record(source("z.number() }).meta({ id: 'Order'", "z.number() }).meta({ id: 'Refund'"));
});

test('lock says what the previous version cannot read, by what that version declared', async (t) => {
  const previousReads = async (before, after) => {
    const { record } = lockProject(t);
    await record(before);
    return (await record(after)).split('\n').slice(1, -1);
  };
  const CAN = ['  The previous version, V, can read it.'];
  const classes = (subclasses) => `class Shape {} class Circle extends Shape {} class Square extends Shape {}
    const of = (target) => POJO(target, { size: INT }, { extends: shapes });
    export const shapes = POJO(Shape, { id: INT }, { subclasses: () => [${subclasses}].map(of) });`;
  const custom = (version) => `export const money = Types.CUSTOM(new (class Money extends TypeSerializer {
    version = ${version}; serialize() {} deserialize() {} deserializeVersion() {} })());`;
  const avro = (type) =>
    `export const rows = Types.AVRO({ type: 'record', name: 'Row', fields: [{ name: 'n', type: '${type}' }] });`;
  const readable = [
    [users(''), users('nick: OPTIONAL(STRING)')],
    [users('nick: STRING', "{ defaults: { nick: '' } }"), users('', "{ removed: ['nick'] }")],
    [users("role: ENUM(['a', 'x'], { otherwise: 'x' })"), users("role: ENUM(['a', 'b', 'x'])")],
    [users('nick: STRING'), users('name: STRING', "{ aliases: { name: ['nick'] } }")],
  ];
  const unreadable = [
    [users('nick: STRING'), users('', "{ removed: ['nick'] }"), /User\.nick: /],
    [users("a: ENUM(['x']), b: INT"), users("a: ENUM(['x', 'y']), b: INT64"), /User\.a: .*'?y[^]*User\.b: /],
    [users('n: INT'), users('n: INT.migratedFrom(INT, (n) => n)'), /User\.n: /],
    [classes('Circle'), classes('Circle, Square'), /Square/],
    [custom(1), custom(2), /version 2 of Money/],
    [avro('int'), avro('long'), /Row\.n: /],
  ];
  for (const [before, after] of readable) t.deepEqual(await previousReads(before, after), CAN);
  for (const [before, after, named] of unreadable) {
    const [verdict, ...details] = await previousReads(before, after);
    t.regex(verdict, /The previous version, V, cannot read all of it/);
    t.regex(details.join('\n'), named);
  }
});

test('a lock file of release 0.2.0 still passes, and takes new versions', async (t) => {
  const released = readFileSync('test/fixtures/codec/v1.lock.json', 'utf8');
  const { run, record } = lockProject(t, { 'drey.lock.json': released });
  const source = (more) => `${users(`name: STRING, ${more}`, "{ aliases: { name: ['nick'] } }")}
    export const ids = LIST(INT64).createCodec({ history: history() });`;
  t.like(await run(source(''), '--check'), { code: 0, stderr: '' });
  t.regex(await record(source('age: OPTIONAL(INT)')), /The previous version, V, can read it/);
});

test('a lock file that was damaged by hand is refused', async (t) => {
  const { path, run, record } = lockProject(t);
  await record(users(''));
  const text = readFileSync(path, 'utf8');
  for (const damaged of [
    text.replace('"INT"', '"LONG"'),
    '{"lockVersion":1,"types":{"users":[null]}}',
    '<<<<<<<',
  ]) {
    writeFileSync(path, damaged);
    const { code, stderr } = await run(users(''));
    t.is(code, 2);
    t.regex(stderr, /After a merge conflict/);
  }
});
