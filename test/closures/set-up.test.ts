import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import test, { type ExecutionContext } from 'ava';

const HARNESS = `const { StreamExecutionEnvironment } = require('drey');
exports.run = async (fn, setUp) => {
  const env = StreamExecutionEnvironment.getExecutionEnvironment({ 'parallelism.default': '1' });
  if (setUp) env.addWorkerSetup(setUp);
  const results = env.fromElements(1).mapAsync(fn).executeAndCollect().toArray();
  console.log(JSON.stringify(await results.then(([result]) => result, (error) => error.message)));
};`;

const LIBRARY = `let digits = 0;
exports.options = {};
exports.config = (options) => Object.assign(exports.options, options);
exports.use = () => {};
exports.precision = (count) => { digits = count; };
exports.show = (value) => value.toFixed(digits);
exports.each = (items, visit) => { for (const item of items) visit(item); };
exports.set = (target, key, value) => { target[key] = value; };
exports.stub = (answer) => () => answer;
exports.spy = () => Object.assign(() => {}, { callCount: 0 });
exports.registry = () => { const names = []; return { register: (name) => names.push(name), list: () => names }; };`;

/** Runs main.cjs, which gets `run` and the package `lib` on its first line, and gives what each job printed. */
async function program(t: ExecutionContext, main: string, others: Record<string, string> = {}) {
  const cwd = mkdtempSync(join(tmpdir(), 'drey-'));
  t.teardown(() => rmSync(cwd, { recursive: true }));
  const files = {
    ...others,
    'main.cjs': `const { run } = require('./harness.cjs'), lib = require('lib'); (async () => {\n${main}\n})();`,
    'harness.cjs': HARNESS,
    'node_modules/lib/package.json': '{}',
    'node_modules/lib/index.js': LIBRARY,
    'node_modules/lib/plugin.js': '',
    'node_modules/lib/other.js': '',
    'node_modules/lib/colours.js': `for (const name of ['red', 'random']) String.prototype.__defineGetter__(name, () => name);`,
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  symlinkSync(resolve('.'), join(cwd, 'node_modules/drey'), 'junction');
  const { stdout } = await promisify(execFile)(process.execPath, ['main.cjs'], { cwd });
  return stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line.replace(/[^\s"]*[\\/](\w+\.cjs)/, '$1')));
}

const lost = (owner: string, place: string, action: string) =>
  `The job uses ${owner}, which the program sets up at ${place}, where it ${action}. Workers start without that. ` +
  'Do the same in a function given to env.addWorkerSetup().';

test.serial("the program's patches take effect, and reach what they replaced", async (t) => {
  const answers = await program(
    t,
    `const { round } = Math, os = require('node:os');
    Math.round = (value) => round(value) + 100;
    BigInt.prototype.toJSON = function () { return 'big'; };
    Object.defineProperty(Array.prototype, 'last', { get() { return this.at(-1); } });
    globalThis.fetch = async () => 'stub';
    os.hostname = () => 'here';
    await run(async (n) => [Math.round(1.2), JSON.stringify(1n), [n, 2].last, await fetch(), os.hostname()]);`,
  );
  t.deepEqual(answers, [[101, '"big"', 2, 'stub', 'here']]);
});

test.serial(
  'a patch that cannot travel is refused if the job uses it, until a set-up function makes it',
  async (t) => {
    const answers = await program(
      t,
      `const pending = Promise.resolve('here');
    globalThis.fetch = () => pending;
    Date.now = lib.stub(5);
    await run(() => fetch());
    await run(() => fetch(), () => { globalThis.fetch = () => 'there'; });
    await run(() => Date.now());
    await run((n) => n);`,
    );
    t.regex(
      answers[0],
      /^The job uses globalThis.fetch, which was replaced at main.cjs:3 with .* env.addWorkerSetup/,
    );
    t.regex(answers[2], /^The job uses Date.now, which was replaced by the package lib /);
    t.deepEqual([answers[1], answers[3]], ['there', 1]);
  },
);

test.serial("a library's setting is refused in any file, until a set-up function repeats it", async (t) => {
  const answers = await program(
    t,
    `require('./settings.cjs');
    await run((n) => lib.show(n));
    await run((n) => lib.show(n), () => lib.precision(2));
    await run((n) => n);`,
    { 'settings.cjs': "const { precision } = require('lib');\nprecision(2);" },
  );
  t.deepEqual(answers, [lost('lib', 'settings.cjs:2', 'calls precision'), '1.00', 1]);
});

test.serial('an assignment and a plug-in are settings too', async (t) => {
  const job = 'await run((n) => lib.show(n));';
  t.deepEqual(await program(t, `lib.options.zone = 'utc'; ${job}`), [
    lost('lib', 'main.cjs:2', 'assigns to zone'),
  ]);
  t.deepEqual(await program(t, `require('lib/plugin'); ${job}`), [
    lost('lib', 'main.cjs:2', 'imports lib/plugin'),
  ]);
});

test.serial('calls that only work on their arguments are no settings', async (t) => {
  const main = `const data = {}; lib.each([1], () => {}); lib.set(data, 'a', 1); lib.set({}, 'a', 1); await run((n) => lib.show(n));`;
  t.deepEqual(await program(t, main), ['1']);
});

test.serial(
  'without perWorker, a value is not recreated on workers if the copy would differ or collect results',
  async (t) => {
    const [mock, time, changed, plain, noisy] = await program(
      t,
      `const spy = lib.spy(), started = lib.stub(Date.now()), names = lib.registry(), fixed = lib.stub(7);
    names.register('a');
    await run((n) => spy(n));
    await run(() => started());
    await run(() => names.list());
    await run(() => fixed());
    function announce() { console.error('made'); return lib.stub(1); }
    const loud = announce();
    await run(() => loud());`,
    );
    t.regex(mock, /Use perWorker\(\(\) => spy\)/);
    t.regex(noisy, /Use perWorker\(\(\) => loud\)/);
    t.regex(time, /Use perWorker\(\(\) => started\)/);
    t.deepEqual([changed, plain], [lost('names', 'main.cjs:3', 'calls register'), 7]);
  },
);

const SPELLINGS = {
  'const { options: all } = lib, same = all; same.zone = 1;': 'assigns to zone',
  'Object.assign(lib.options, { zone: 1 });': 'assigns to options',
  'const apply = () => lib.config({ zone: 1 }); apply();': 'calls config',
  '[1].forEach((each) => lib.use(each));': 'calls use',
  'lib ? void lib?.precision(2) : 0;': 'calls precision',
  "require('lib').precision(2);": 'calls precision',
  "const own = require('./barrel.cjs'); own.lib.use(1);": 'calls use',
};

for (const [line, action] of Object.entries(SPELLINGS)) {
  test.serial(`a setting is found in ${line}`, async (t) => {
    const others = { 'barrel.cjs': "exports.lib = require('lib');" };
    const answers = await program(t, `${line} await run((n) => lib.show(n));`, others);
    t.deepEqual(answers, [lost('lib', 'main.cjs:2', action)]);
  });
}

test.serial("a module's whole export is not set up by another module's exports", async (t) => {
  const main = `const fixed = require('./fixed.cjs'); require('./other.cjs'); await run(() => fixed());`;
  const others = { 'fixed.cjs': "module.exports = require('lib').stub(7);", 'other.cjs': 'exports.a = 1;' };
  t.deepEqual(await program(t, main, others), [7]);
});

test.serial('data that the program adds to a built-in travels too', async (t) => {
  t.deepEqual(await program(t, 'Math.TAU = 6.28; await run(() => Math.TAU);'), [6.28]);
});

test.serial('each plug-in has to be repeated', async (t) => {
  const answers = await program(
    t,
    `const first = require('lib/plugin'), second = require('lib/other'); lib.use(first);
    lib.use(second);
    await run((n) => lib.show(n), () => lib.use(first));
    await run((n) => lib.show(n), () => { lib.use(first); lib.use(second); });
    await run((n) => lib.show(n), () => { for (const each of [first, second]) lib.use(each); });`,
  );
  t.deepEqual(answers, [lost('lib', 'main.cjs:3', 'calls use'), '1', '1']);
});

test.serial('a namesake of a value, or of a patch, is no reason to refuse', async (t) => {
  const answers = await program(
    t,
    `const fixed = lib.stub(7), colours = require('lib/colours');
    { const fixed = new Set(); fixed.add(1); }
    await run(() => fixed());
    await run(() => Math.random() < 1 && 'red');
    await run(() => 'text'.red);`,
  );
  t.deepEqual(answers.slice(0, 2), [7, 'red']);
  t.regex(answers[2], /^The job uses String.prototype.red, which was replaced by the package lib /);
});

const differs = (setting: string) =>
  `The job uses lib, whose "${setting}" is not the same on a worker as in the program. Workers load lib with its ` +
  'defaults. Configure it in a function given to env.addWorkerSetup() as well.';

test.serial('a setting that a helper makes is found in what the library holds', async (t) => {
  const answers = await program(
    t,
    `const prepare = (library) => [library.config({ zone: 'utc' })], zone = () => lib.options.zone;
    const prepared = prepare(lib);
    await run(zone);
    await run(zone, () => prepare(lib));
    await run(zone, () => ((options) => { options.zone = 'other'; })(lib.options));`,
  );
  t.deepEqual(answers, [differs('options.zone'), 'utc', 'other']);
});

test.serial(
  'a plug-in that a helper adds is found, and ordinary use of a library is no setting',
  async (t) => {
    const kit = `module.exports = function kit() {};
    Object.assign(module.exports, { cache: {}, _calls: 0 });
    Object.defineProperty(module.exports, 'lazy', {
      configurable: true,
      get() { return Object.defineProperty(this, 'lazy', { value: 'made' }).lazy; },
    });
    module.exports.work = (key) => (module.exports.cache[key] = ++module.exports._calls) && module.exports.lazy;`;
    const answers = await program(
      t,
      `const kit = require('lib/kit'), used = kit.work('a');
    await run(() => kit.work('b'));
    ((library) => { library.prototype.extra = () => {}; })(kit);
    await run(() => kit.work('b'));`,
      { 'node_modules/lib/kit.js': kit },
    );
    t.deepEqual(answers, ['made', differs('prototype.extra')]);
  },
);
