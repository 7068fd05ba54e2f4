import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { Codec, DeserializationError, SerializationError, Types } from 'drey/serializers';
import { CHECKOUT, project } from '../cli/project.js';
import { compileProject, withoutCodeGeneration } from './compiled.js';

const codecsWith = (fields) => `import { Types } from 'drey/serializers';
export const User = Types.POJO('User', { ${fields} });
export const users = User.createCodec();
export default Types.STRING.createCodec();`;
const FILES = { 'codecs.ts': codecsWith('id: Types.INT') };

test('each exported codec keeps its name and its methods, and throws the usual classes', async (t) => {
  const { load, printed } = await compileProject(t, FILES, '-o', 'built/codecs.js');
  t.is(printed, 'Wrote built/codecs.js with default, users.\n');
  const { users, ...others } = await load('built/codecs.js');
  t.deepEqual(Object.keys(others), ['default']);
  t.true(users instanceof Codec);
  t.throws(() => users.encode({ id: 'x' }), { instanceOf: SerializationError, message: /^User\.id: / });
  t.deepEqual(
    withoutCodeGeneration(() => users.decodeText(users.encodeText({ id: 7 }))),
    { id: 7 },
  );
  const streamed = [];
  for await (const user of users.decodeStream(users.encodeStream([{ id: 1 }, { id: 2 }])))
    streamed.push(user);
  t.deepEqual(streamed, [{ id: 1 }, { id: 2 }]);
});

test('a version that was unknown when the codec was compiled is an error that says so', async (t) => {
  const { users } = await (await compileProject(t, FILES)).load('codecs.compiled.js');
  const other = Types.POJO('User', { id: Types.SHORT }).createCodec();
  const message = `User: expected version ${users.fingerprint}, or one that was known when the codec was compiled, got ${other.fingerprint}. Add that version to the codec's history, and run drey compile again.`;
  const expectation = { instanceOf: DeserializationError, message };
  t.throws(() => users.decode(other.encode({ id: 1 })), expectation);
  t.throws(() => users.decodeAll(other.encodeAll([{ id: 1 }])), expectation);
  t.throws(() => users.learn(other.snapshot()), expectation);
});

test('--check fails while the module or its declarations are missing or stale, and writes nothing', async (t) => {
  const { folder, drey } = project(t, FILES);
  const check = () => drey('compile', 'codecs.ts', '--check');
  const remedy = 'Run drey compile codecs.ts -o codecs.compiled.js\n';
  t.like(await check(), {
    code: 1,
    stdout: `Stale or missing: codecs.compiled.js, codecs.compiled.d.ts. ${remedy}`,
  });
  await drey('compile', 'codecs.ts');
  t.like(await check(), { code: 0, stdout: 'codecs.compiled.js is up to date.\n' });
  const before = readFileSync(join(folder, 'codecs.compiled.js'), 'utf8');
  writeFileSync(join(folder, 'codecs.ts'), codecsWith('id: Types.LONG'));
  t.like(await check(), { code: 1, stdout: `Stale or missing: codecs.compiled.js. ${remedy}` });
  t.is(readFileSync(join(folder, 'codecs.compiled.js'), 'utf8'), before);
});

test('the declarations give each codec the type of its source', async (t) => {
  const use = `import names, { users } from './codecs.compiled.js';
    export const id: number = users.decode(users.encode({ id: 1 })).id;
    export const name: string = names.decode(names.encode('Ann'));
    // @ts-expect-error The id is a number.
    users.encode({ id: 'x' });`;
  const { node } = await compileProject(t, { ...FILES, 'use.ts': use });
  const options = '--noEmit --strict --skipLibCheck --module nodenext --target es2022 use.ts'.split(' ');
  t.like(await node(join(CHECKOUT, 'node_modules/typescript/bin/tsc'), ...options).ended, {
    code: 0,
    stdout: '',
  });
});

test('a .cjs module is CommonJS, and finds a class in a CommonJS project', async (t) => {
  const files = {
    'point.js': 'exports.Point = class Point { x = 1; };',
    'codecs.js': `const { Types } = require('drey/serializers');
      exports.points = Types.POJO(require('./point.js').Point, { x: Types.INT }).createCodec();`,
  };
  const { drey, node } = project(t, files, 'commonjs');
  t.is(
    (await drey('compile', 'codecs.js', '-o', 'out.cjs')).stdout,
    'Wrote out.cjs with points. It imports ./point.js.\n',
  );
  t.regex((await drey('compile', 'codecs.js')).stdout, /It is an ES module in a CommonJS package/);
  const script = "const { points } = require('./out.cjs'); points.copy(new (require('./point.js').Point)())";
  t.is(
    (await node('--disallow-code-generation-from-strings', '-p', script).ended).stdout,
    'Point { x: 1 }\n',
  );
});

test("users' text stays text", async (t) => {
  const hostile = '*/ `${globalThis.hacked = 1}` \n\u2028 </script> \\';
  const source = `import { Types } from 'drey/serializers';
    const text = ${JSON.stringify(hostile)};
    const codec = Types.POJO(text, { [text]: Types.ENUM([text, 'b']), ['__proto__']: Types.LITERAL(text) }).createCodec();
    export { codec as 'a-b', codec as class };`;
  const compiled = await (await compileProject(t, { 'codecs.ts': source })).load('codecs.compiled.js');
  const value = { [hostile]: hostile, ['__proto__']: hostile };
  t.deepEqual(compiled['a-b'].decode(compiled.class.encode(value)), value);
  t.false('hacked' in globalThis);
});

test('a module that another release compiled is refused', async (t) => {
  const { folder, load } = await compileProject(t, FILES);
  const code = readFileSync(join(folder, 'codecs.compiled.js'), 'utf8');
  writeFileSync(join(folder, 'old.js'), code.replace(/requireVersion\(".*"\)/, 'requireVersion("0.0.1")'));
  await t.throwsAsync(load('old.js'), {
    message:
      /^These codecs were compiled by drey 0\.0\.1, but drey .* is installed\. Run drey compile again\.$/,
  });
});

test('mistakes in the command name their remedy', async (t) => {
  const { drey } = project(t, { ...FILES, 'empty.ts': 'export const one = 1;' });
  for (const [args, message] of [
    [['empty.ts'], /empty\.ts exports no codec\. Export one/],
    [['codecs.ts', '-o', 'out.ts'], /expected a name that ends in \.js, \.mjs or \.cjs, got out\.ts/],
    [['codecs.ts', '-o', 'codecs.js'], /codecs\.js would take the place of codecs\.ts/],
  ]) {
    const { code, stderr } = await drey('compile', ...args);
    t.is(code, 2);
    t.regex(stderr, message);
  }
});

test('where code generation is forbidden, createCodec points to drey compile and does not blame the bytes', (t) => {
  const type = Types.POJO('Point', { x: Types.INT }, { defaults: { x: 0 } });
  const bytes = type.createCodec().encode({ x: 1 });
  const error = t.throws(() => withoutCodeGeneration(() => type.createCodec().decode(bytes)));
  t.regex(error.message, /^This environment forbids generating code.*npx drey compile/);
  t.false(error instanceof DeserializationError);
});

test('a part that cannot be compiled is named, and nothing is written', async (t) => {
  const source = `import { Types } from 'drey/serializers';
    class User { id = 1; }
    export const users = Types.LIST(Types.JSON(User)).createCodec();`;
  const { drey, folder } = project(t, { 'codecs.ts': source });
  const { code, stderr } = await drey('compile', 'codecs.ts');
  t.is(code, 1);
  t.regex(
    stderr,
    /^users cannot be compiled, as class-transformer carries .*User.*use createCodec at run time/,
  );
  t.false(existsSync(join(folder, 'codecs.compiled.js')));
});
