// Installs the packed package alone, with each package manager. It needs the npm registry.
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { build } from 'esbuild';
import { install, pack, run, scratch } from './environments/project.js';

const ROOT = scratch();
const MANAGERS = join(ROOT, 'managers');
/** A guard against growth. */
const MOST_INSTALLED_BYTES = 15e6;

const CODECS = `import { Types } from 'drey/serializers';
export const numbers = Types.LIST(Types.INT).createCodec();
console.log(numbers.decode(numbers.encode([7])));`;

let tarball;

test.before(async () => {
  tarball = await pack(ROOT);
  await install(MANAGERS, {}, 'pnpm@12', 'yarn@1');
});

test.after.always(() => rmSync(ROOT, { recursive: true, force: true }));

async function projectWith(manager, ...options) {
  const folder = join(ROOT, manager);
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{ "private": true, "type": "commonjs" }');
  writeFileSync(join(folder, 'codecs.mjs'), CODECS);
  const registry = await run(ROOT, 'npm', 'config', 'get', 'registry');
  const command = manager === 'npm' ? manager : join(MANAGERS, 'node_modules/.bin', manager);
  await run(folder, command, 'add', tarball, `--registry=${registry}`, ...options);
  return { folder, drey: (...args) => run(folder, join(folder, 'node_modules/.bin/drey'), ...args) };
}

for (const [manager, ...options] of [['pnpm'], ['yarn', `--cache-folder=${join(ROOT, 'cache')}`]]) {
  test.serial(`after ${manager} add, a codec runs, compiles and bundles`, async (t) => {
    const { folder, drey } = await projectWith(manager, ...options);
    t.is(await run(folder, process.execPath, 'codecs.mjs'), '[ 7 ]');
    t.is(await drey('compile', 'codecs.mjs', '-o', 'out.mjs'), 'Wrote out.mjs with numbers.');
    for (const platform of ['browser', 'node']) {
      const outfile = join(ROOT, `${manager}-${platform}.js`);
      const { warnings } = await build({
        entryPoints: [join(folder, 'codecs.mjs')],
        bundle: true,
        platform,
        outfile,
      });
      t.deepEqual(warnings, []);
      t.is(await run(ROOT, process.execPath, outfile), '[ 7 ]');
    }
  });
}

test.serial('npm installs no optional peer, and each feature that needs one names it', async (t) => {
  const { folder, drey } = await projectWith('npm');
  const files = readdirSync(join(folder, 'node_modules'), { recursive: true, withFileTypes: true }).filter(
    (entry) => entry.isFile(),
  );
  const bytes = files.reduce((sum, { parentPath, name }) => sum + statSync(join(parentPath, name)).size, 0);
  t.log(`${bytes} bytes`);
  t.true(bytes < MOST_INSTALLED_BYTES);

  const job = `const env = StreamExecutionEnvironment.getExecutionEnvironment().setParallelism(1);
    env.fromElements(1).map((number) => number + 1).print();`;
  const sources = {
    'main.js': `const { StreamExecutionEnvironment } = require('drey'); ${job} if (require.main === module) env.execute();`,
    'awaiting.js': `import { StreamExecutionEnvironment } from 'drey'; ${job} await env.execute();`,
    'enum.mts': 'export enum Status { New }',
    'dto.js':
      "class User { id = 1; }; require('drey').Types.JSON(User).createSerializer().encode(new User());",
  };
  for (const [name, source] of Object.entries(sources)) writeFileSync(join(folder, name), source);
  t.is(await drey('run', 'main.js'), '2');
  t.is(await drey('run', 'awaiting.js'), '2');
  await t.throwsAsync(drey('run', 'enum.mts'), { message: /npm install --save-dev tsx/ });
  await t.throwsAsync(drey('run', 'dto.js'), { message: /npm install class-transformer/ });
});
