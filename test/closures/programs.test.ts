import { execFile } from 'node:child_process';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import test, { type ExecutionContext } from 'ava';
import ts from 'typescript';

const FIXTURES = resolve('test/fixtures/closures');
const LIBRARIES = [
  'class-transformer',
  'date-fns',
  'fflate',
  'protobufjs',
  'reflect-metadata',
  'tsx',
  'yaml',
  'zod',
];
const read = (file: string) => readFileSync(join(FIXTURES, file), 'utf8');

async function node(parameters: string[], { cwd = '.', input = '' } = {}) {
  const env = { ...process.env, DREY_TEST: 'set' };
  const running = promisify(execFile)(process.execPath, parameters, { cwd, env });
  running.child.stdin!.end(input);
  const { stdout, stderr } = await running;
  return (stdout + stderr).trimEnd().split('\n');
}

interface Toolchain {
  type: 'module' | 'commonjs';
  /** Without these, tsx runs the sources. */
  tsc?: ts.CompilerOptions;
}

const TOOLCHAINS: Record<string, Toolchain> = {
  'tsx as ES modules': { type: 'module' },
  'tsx as CommonJS': { type: 'commonjs' },
  'tsc as ES modules': { type: 'module', tsc: { target: ts.ScriptTarget.ES2022 } },
  'tsc as CommonJS with legacy decorators': {
    type: 'commonjs',
    tsc: {
      target: ts.ScriptTarget.ES2022,
      experimentalDecorators: true,
      emitDecoratorMetadata: true,
      useDefineForClassFields: false,
    },
  },
  'tsc for a target without private fields or async': {
    type: 'commonjs',
    tsc: { target: ts.ScriptTarget.ES2016 },
  },
};

/** Runs the first of some TypeScript fixtures in a project of their own. */
async function runProject(t: ExecutionContext, { type, tsc }: Toolchain, files: string[]) {
  const cwd = mkdtempSync(join(tmpdir(), 'drey-'));
  t.teardown(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, 'package.json'), JSON.stringify({ type }));
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(resolve('.'), join(cwd, 'node_modules/drey'), 'junction');
  for (const name of LIBRARIES) {
    symlinkSync(resolve('node_modules', name), join(cwd, 'node_modules', name), 'junction');
  }

  const module = type === 'module' ? ts.ModuleKind.ESNext : ts.ModuleKind.CommonJS;
  const names = files.map((file) => {
    const name = tsc ? basename(file).replace(/ts$/, 'js') : basename(file);
    writeFileSync(join(cwd, name), tsc ? ts.transpile(read(file), { ...tsc, module }) : read(file));
    return name;
  });
  return node(tsc ? [names[0]] : ['--import=tsx', names[0]], { cwd });
}

const printsReferenceLines = test.macro(async (t, run: (t: ExecutionContext) => Promise<string[]>) => {
  t.deepEqual((await run(t)).sort(), [
    'JobParameters stream is :1> 17',
    'JobParameters stream is :1> 19',
    'JobParameters stream is :2> 18',
    'JobParameters stream is :2> 20',
    'side effect',
  ]);
});

const LAUNCHES: Record<string, () => Promise<string[]>> = {
  'an .mjs file': () => node([join(FIXTURES, 'reference-job.mjs')]),
  'a CommonJS file': () => node([join(FIXTURES, 'reference-job.cjs')]),
  'node -e': () => node(['-e', read('reference-job.cjs')]),
  'standard input': () => node(['--input-type=module'], { input: read('reference-job.mjs') }),
  'a worker thread': () =>
    node(['-e', `new worker_threads.Worker(${JSON.stringify(join(FIXTURES, 'reference-job.mjs'))})`]),
};

for (const [name, launch] of Object.entries(LAUNCHES)) {
  test.serial(`the reference job runs from ${name}`, printsReferenceLines, launch);
}

test.serial('the reference job runs inside an AVA test', printsReferenceLines, async () => {
  const lines = await node([
    'node_modules/ava/entrypoints/cli.mjs',
    '--config',
    join(FIXTURES, 'ava.config.js'),
  ]);
  return lines.filter((line) => /^(JobParameters|side effect)/.test(line));
});

for (const [name, toolchain] of Object.entries(TOOLCHAINS)) {
  test.serial(`the reference job runs from ${name}`, printsReferenceLines, (t) =>
    runProject(t, toolchain, ['reference-job.ts']),
  );

  test.serial(`shared modules serve a job as they are, from ${name}`, async (t) => {
    const lines = await runProject(t, toolchain, ['shared/main.ts', 'shared/schemas.ts', 'shared/tools.ts']);
    const { shared, log, unasked, setting, handed } = JSON.parse(lines.pop()!);
    t.deepEqual(shared, [
      {
        orders: [true, false],
        others: [false, true, true],
        tree: true,
        numbers: [20, 4, 4, 1],
        texts: ['2,00\u00a0€', 'z', 'ä'],
        logged: true,
      },
    ]);
    t.is(log, 'once');
    t.regex(
      unasked,
      /it is a live WriteStream. Use perWorker\(\(\) => log\) to have each worker make its own, as tools does/,
    );
    t.regex(
      setting,
      /^The job uses date-fns, which the program sets up at main, where it calls setDefaultOptions/,
    );
    t.regex(handed, /^A function changed the captured value map/);
    t.deepEqual(lines, ['side effect: schemas', 'side effect: tools']);
  });

  test.serial(`ordinary code gives the same answers on a worker, from ${name}`, async (t) => {
    const files = new Set(['main.ts', ...readdirSync(join(FIXTURES, 'program'))]);
    const lines = await runProject(
      t,
      toolchain,
      Array.from(files, (file) => `program/${file}`),
    );
    const { onWorker, uncleaned, here } = JSON.parse(lines.pop()!);
    t.true(Object.keys(here).length > 30);
    t.deepEqual(onWorker, here);
    t.deepEqual(uncleaned, here);
    t.deepEqual(lines.sort(), [
      'side effect: decorator class',
      'side effect: decorator field',
      'side effect: helpers',
      'side effect: loaded-late',
      'side effect: static block',
    ]);
  });
}
