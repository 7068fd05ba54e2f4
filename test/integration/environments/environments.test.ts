// Runs the same checks wherever users' code runs, and compares each outcome with Node's. It needs the npm registry.
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import test from 'ava';
import { chromium } from 'playwright-core';
import { createProject, run, scratch, toolPath } from './project.js';

const ROOT = scratch();
const TAKINGS = 'shop 0,25; shop 1,35';
/** A guard against growth: esbuild keeps every format that `Types` offers. */
const LARGEST_BUNDLE = 450_000;
const FORBIDDEN = /This environment forbids generating code at run time.*drey compile/;

let project;
let expected;

const tool = (name, ...args) => run(project, toolPath(name), ...args);
const node = (...args) => run(project, process.execPath, ...args);
const write = (name, value) => writeFileSync(join(project, name), JSON.stringify(value));

async function esbuild(entry, output, ...options) {
  const strictly = '--log-override:ignored-bare-import=error';
  await tool('esbuild', entry, '--bundle', '--minify', strictly, `--outfile=out/${output}`, ...options);
  return join(project, 'out', output);
}

/** Moves what the bundler wrote to where there is no node_modules. */
function deploy(t) {
  const folder = scratch();
  t.teardown(() => rmSync(folder, { recursive: true }));
  cpSync(join(project, 'out'), folder, { recursive: true });
  return (...args) => run(folder, process.execPath, ...args);
}

async function webpack(target, entry) {
  await tool('esbuild', 'checks.ts', 'job.ts', `${entry}.ts`, '--outdir=plain');
  const compile = createRequire(join(project, 'package.json'))('webpack');
  const options = {
    context: project,
    mode: 'production',
    target,
    entry: `./plain/${entry}.js`,
    output: { path: join(project, 'out'), filename: `${entry}-${target}.js` },
    optimization: { minimize: false },
    performance: false,
  };
  const stats = await new Promise((resolve, reject) =>
    compile(options, (error, result) => (error ? reject(error) : resolve(result))),
  );
  if (stats.hasErrors() || stats.hasWarnings()) throw new Error(stats.toString('errors-warnings'));
  return options.output.filename;
}

/** The first lines that the script logs or throws in a page. Every request is answered from disk. */
async function inChromium(t, script, count, headers = {}) {
  const executablePath = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  t.teardown(() => browser.close());
  const page = await browser.newPage();
  await page.route('**', (route) => {
    const { pathname } = new URL(route.request().url());
    if (pathname.endsWith('.js')) return route.fulfill({ path: join(project, 'out', pathname) });
    const body = `<meta charset="utf-8"><script src="${script}"></script>`;
    return route.fulfill({ contentType: 'text/html', headers, body });
  });
  const lines = [];
  await new Promise((resolve, reject) => {
    page.on(
      'console',
      (message) => message.type() === 'log' && lines.push(message.text()) === count && resolve(),
    );
    page.on('pageerror', (error) => resolve(lines.push(error.message)));
    page.goto('http://localhost/').catch(reject);
  });
  return lines;
}

function expectChecks(t, printed) {
  t.regex(printed, /^\{/);
  const differing = Object.entries(JSON.parse(printed)).filter(
    ([name, outcome]) => outcome !== expected[name],
  );
  t.deepEqual(differing, []);
}

function expectRunnerOutcome(t) {
  const file = join(project, 'outcome.json');
  const { checks, job } = JSON.parse(readFileSync(file, 'utf8'));
  rmSync(file);
  expectChecks(t, checks);
  t.is(job, TAKINGS);
}

test.before(async () => {
  project = await createProject(ROOT);
  write('tsconfig.json', {
    compilerOptions: { target: 'es2022', module: 'node16', strict: true, types: ['node'] },
  });
  expected = JSON.parse(await node('--import=tsx', 'print-checks.ts'));
});

test.after.always(() => rmSync(ROOT, { recursive: true, force: true }));

test.serial('Node passes the checks, and has one copy of each class', async (t) => {
  t.deepEqual(
    Object.entries(expected).filter(([, outcome]) => outcome.startsWith('FAILED')),
    [],
  );
  t.is(expected.DTO, Buffer.from('{"user_id":7,"born":"1970-01-01T00:00:00.000Z"}').toString('hex'));
  t.regex(expected.refusal, /^true SerializationError: Order\.fees: expected a Map, got an array/);
  t.is(await node('one-copy.mjs'), 'true');
  t.is(await node('--import=tsx', 'one-copy.mjs'), 'true');
});

test.serial('Jest with ts-jest', async (t) => {
  await tool('jest', '--preset=ts-jest', '--cacheDirectory=cache');
  expectRunnerOutcome(t);
});

test.serial('Jest with Babel', async (t) => {
  write('babel.config.json', {
    presets: [['@babel/preset-env', { targets: { node: 'current' } }], '@babel/preset-typescript'],
  });
  await tool('jest', '--cacheDirectory=cache');
  expectRunnerOutcome(t);
});

test.serial('Vitest', async (t) => {
  await tool('vitest', 'run', '--globals');
  expectRunnerOutcome(t);
});

test.serial(
  'perWorker makes a value again whose module imports through an alias, under tsx and Vitest',
  async (t) => {
    const folder = join(project, 'path-alias');
    cpSync('test/fixtures/path-alias', folder, { recursive: true });
    t.teardown(() => rmSync(folder, { recursive: true }));
    t.is(await run(folder, process.execPath, '--import=tsx', 'print.ts'), '900150983cd24fb0d6963f7d28e17f72');
    t.regex(await run(folder, toolPath('vitest'), 'run'), /1 passed/);
  },
);

for (const [format, extension] of [
  ['esm', 'mjs'],
  ['cjs', 'cjs'],
]) {
  const options = ['--platform=node', `--format=${format}`];

  test.serial(`esbuild's ${format} bundle, deployed alone`, async (t) => {
    await esbuild('print-checks.ts', `checks.${extension}`, ...options);
    await esbuild('print-job.ts', `job.${extension}`, ...options);
    await esbuild('print-config.ts', `config.${extension}`, ...options);
    const deployed = deploy(t);
    t.is(await deployed(`config.${extension}`, join(project, 'config.yaml')), '3');
    expectChecks(t, await deployed(`checks.${extension}`));
    t.is(await deployed(`job.${extension}`, 'inline'), TAKINGS);
    t.regex(
      await deployed(`job.${extension}`, 'local'),
      /inside a bundle.*execution\.target to inline.*external/,
    );
  });

  test.serial(`esbuild's ${format} bundle with drey external runs a job on threads`, async (t) => {
    const bundle = await esbuild('print-job.ts', `external.${extension}`, ...options, '--external:drey');
    t.is(await node(bundle, 'local'), TAKINGS);
  });
}

test.serial('webpack for Node, deployed alone', async (t) => {
  const [checks, job] = [await webpack('node', 'print-checks'), await webpack('node', 'print-job')];
  const deployed = deploy(t);
  expectChecks(t, await deployed(checks));
  t.is(await deployed(job, 'inline'), TAKINGS);
});

test.serial('Chromium, from esbuild and from webpack', async (t) => {
  await esbuild('print-checks.ts', 'browser.js');
  for (const script of ['browser.js', await webpack('web', 'print-checks')])
    expectChecks(t, ...(await inChromium(t, script, 1)));
});

test.serial(
  'in Chromium, codecs of random types meet the contract, migrate and refuse bad bytes',
  async (t) => {
    const options = [
      '--keep-names',
      '--alias:drey=drey/serializers',
      '--loader:.batch=binary',
      '--loader:.message=binary',
      `--inject:${join(import.meta.dirname, 'buffer-stand-in.ts')}`,
    ];
    await esbuild(join(import.meta.dirname, 'codec-properties.ts'), 'codecs.js', ...options);
    t.deepEqual(await inChromium(t, 'codecs.js', 5), [
      'contract',
      'migration',
      'texts true',
      'stored true',
      'mutations',
    ]);
  },
);

test.serial('in a browser, encoded bytes own their buffer', async (t) => {
  await esbuild('one-pojo.ts', 'pojo.js');
  t.deepEqual(await inChromium(t, 'pojo.js', 2), ['imported', '1 owned']);
});

test.serial(
  "one POJO's bundle has no job code and no library but class-transformer's metadata",
  async (t) => {
    const { size } = statSync(await esbuild('one-pojo.ts', 'pojo.js', '--metafile=meta.json'));
    const { inputs } = JSON.parse(readFileSync(join(project, 'meta.json'), 'utf8')).outputs['out/pojo.js'];
    const wanted = /^one-pojo|class-transformer\/|drey\/esm\/(serializers|src\/(types|config|entries))\//;
    t.deepEqual(
      Object.keys(inputs).filter((path) => inputs[path].bytesInOutput > 0 && !wanted.test(path)),
      [],
    );
    t.log(`${size} bytes`);
    t.true(size < LARGEST_BUNDLE);
  },
);

test.serial('where code generation is forbidden, importing works and first use says so', async (t) => {
  await esbuild('one-pojo.ts', 'pojo.js');
  const [first, second] = await inChromium(t, 'pojo.js', 2, {
    'content-security-policy': "script-src 'self'",
  });
  t.is(first, 'imported');
  t.regex(second, FORBIDDEN);

  const flag = '--disallow-code-generation-from-strings';
  t.is(await node(flag, 'one-copy.mjs'), 'true');
  const external = await esbuild('one-pojo.ts', 'pojo.cjs', '--platform=node', '--external:drey');
  await t.throwsAsync(node(flag, external), { message: FORBIDDEN });
});

for (const [name, ...command] of [
  ['Bun', 'bun', '--no-install'],
  ['Deno', 'deno', 'run', '--allow-all', '--sloppy-imports', '--cached-only'],
]) {
  test.serial(name, async (t) => {
    expectChecks(t, await tool(...command, 'print-checks.ts'));
    t.is(await tool(...command, 'one-copy.mjs'), 'true');
    t.is(await tool(...command, 'print-job.ts', 'inline'), TAKINGS);
    t.regex(
      await tool(...command, 'print-job.ts', 'local'),
      new RegExp(`under ${name}.*execution\\.target to inline`),
    );
  });
}
