// Packs the working tree, and uses it from projects outside the checkout. It needs the npm registry.
import { execFile } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import test from 'ava';
import { CHECKOUT, lines } from '../cli/project.js';
import { blocksIn } from '../docs/pages.js';

const ROOT = mkdtempSync(join(tmpdir(), 'drey-package-'));
const REPOSITORY = join(ROOT, 'repository');
const JAR = 'bridge/drey-bridge.jar';
const { devDependencies } = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'));

const REFERENCE_JOB = readFileSync(join(CHECKOUT, 'examples/reference-job.ts'), 'utf8');
const COMMONJS_JOB = REFERENCE_JOB.replace('await env.execute', 'void env.execute');
const REFERENCE_OUTPUT = [':1> 17', ':1> 19', ':2> 18', ':2> 20'].map(
  (end) => `JobParameters stream is ${end}`,
);
const TYPED_USE = `import { ExecutionConfig, field, TypeInformation, Types } from 'drey';
import { Types as PortableTypes } from 'drey/serializers';
import * as kafka from 'drey/kafka';
import * as testing from 'drey/testing';
export class Point { @field(Types.INT) x = 1; }
export const points = Types.LIST(TypeInformation.of(Point));
export const serializer = points.createSerializer(new ExecutionConfig());
export const others: object[] = [kafka, testing];
export const portable: typeof Types = PortableTypes;
// @ts-expect-error The declarations are found, so a wrong value is an error.
export const wrong = () => serializer.encode(['x']);`;
const SOURCES = {
  'job.mts': REFERENCE_JOB,
  'job.cts': COMMONJS_JOB,
  'job.ts': COMMONJS_JOB,
  'types.mts': TYPED_USE,
  'types.cts': TYPED_USE,
  'both.mts': `import type { TypeInformation } from 'drey';
import { points } from './types.cjs';
import { Types } from 'drey';
const shared: TypeInformation = points;
console.log(shared.constructor === Types.INT.constructor);`,
};

/** Gives what the command printed. Its error holds all that it printed. */
async function run(cwd, command, ...args) {
  const { stdout } = await promisify(execFile)(command, args, { cwd }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

const tool = (cwd, name, ...args) => run(cwd, join(CHECKOUT, 'node_modules/.bin', name), ...args);
const npmInstall = (cwd, ...names) => run(cwd, 'npm', 'install', '--prefer-offline', '--no-audit', ...names);

let tarball;
let shipped;

test.before(async () => {
  const files = lines(await run(CHECKOUT, 'git', 'ls-files', '--cached', '--others', '--exclude-standard'));
  for (const file of files.filter((each) => existsSync(join(CHECKOUT, each))))
    cpSync(join(CHECKOUT, file), join(REPOSITORY, file));
  await run(REPOSITORY, 'git', 'init');
  await run(REPOSITORY, 'git', 'add', '.');
  await run(
    REPOSITORY,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@localhost',
    'commit',
    '-qm',
    'Test',
  );

  symlinkSync(join(CHECKOUT, 'node_modules'), join(REPOSITORY, 'node_modules'));
  mkdirSync(join(REPOSITORY, 'bridge'), { recursive: true });
  writeFileSync(join(REPOSITORY, JAR), 'stands in for what build:bridge makes');
  const [packed] = JSON.parse(await run(REPOSITORY, 'npm', 'pack', '--json', '--pack-destination', ROOT));
  tarball = join(ROOT, packed.filename);
  shipped = packed.files.map(({ path }) => path);
});

test.after.always(() => rmSync(ROOT, { recursive: true, force: true }));

test.serial('it ships the code, the manual and a built bridge, and no tests, benchmarks or data', (t) => {
  const wanted =
    /^((dist|esm)\/.*\.([cm]?js|d\.m?ts|json)|docs\/[\w-]+\.(md|svg|png|js|css)|README\.md|LICENSE|(package|typedoc)\.json)$/;
  t.deepEqual(
    shipped.filter((path) => !wanted.test(path)),
    [JAR],
  );
  t.deepEqual(
    shipped.filter((path) => /(^|\/)(test|bench|examples|fixtures)\//.test(path)),
    [],
  );
});

test.serial('publint and arethetypeswrong find nothing', async (t) => {
  t.regex(await tool(ROOT, 'publint', 'run', tarball, '--strict'), /All good/);
  t.regex(await tool(ROOT, 'attw', tarball), /No problems found/);
});

for (const [origin, specifier] of [
  ['tarball', () => tarball],
  ['git', () => `git+${pathToFileURL(REPOSITORY)}`],
]) {
  test.serial(`installed from ${origin}, it works under import and require`, async (t) => {
    const folder = join(ROOT, origin);
    mkdirSync(folder);
    await run(folder, 'npm', 'init', '--yes');
    await npmInstall(folder, specifier(), 'tsx', `@types/node@${devDependencies['@types/node']}`);
    for (const [name, source] of Object.entries(SOURCES)) writeFileSync(join(folder, name), source);

    // node16 cannot require an ES module, and no library's declarations are skipped.
    const options = '--module node16 --target es2022 --strict --declaration --types node --outDir built';
    await tool(folder, 'tsc', ...options.split(' '), ...Object.keys(SOURCES));
    for (const command of [
      'node built/job.mjs',
      'node built/job.cjs',
      'npx --no drey run built/job.mjs',
      'npx --no drey run built/job.cjs',
      'npx --no drey run job.mts',
      'npx --no drey run job.cts',
      'npx --no tsx job.mts',
      'npx --no tsx job.cts',
      'npx --no tsx job.ts',
    ])
      t.deepEqual(lines(await run(folder, ...command.split(' '))).sort(), REFERENCE_OUTPUT, command);
    for (const command of ['node built/both.mjs', 'npx --no tsx both.mts', 'npx --no drey run both.mts'])
      t.is(await run(folder, ...command.split(' ')), 'true\n', command);
    for (const file of ['types.mts', 'types.cts'])
      t.regex(await run(folder, 'npx', '--no', 'drey', 'explain', file), /^Point +Point +pojo/m);
  });
}

test.serial('the API docs can be built as the manual says, in a project with TypeScript 7', async (t) => {
  const folder = join(ROOT, 'tarball');
  await npmInstall(folder, 'typescript@7');
  const [{ source }] = blocksIn('docs/api.md');
  for (const command of lines(source)) await run(folder, 'sh', '-c', command);
  t.true(existsSync(join(folder, 'api-docs/classes/drey.ExecutionConfig.html')));
  t.true(readdirSync(join(folder, 'api-docs/documents')).includes('Command_line.html'));
});
