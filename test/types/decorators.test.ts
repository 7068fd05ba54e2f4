import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import test from 'ava';
import { field, transient, TypeDeclarationError, TypeInformation, Types } from 'drey';

const FIXTURES = 'test/fixtures/types';
const FINDINGS = 'pojo true true id,tags,parent,at,secret';

async function node(...parameters) {
  const { stdout } = await promisify(execFile)(process.execPath, parameters).catch((error) => {
    throw new Error(error.stdout + error.stderr);
  });
  return stdout.trim();
}

const tsx = (kind, file) =>
  node(
    'node_modules/tsx/dist/cli.mjs',
    '--tsconfig',
    `${FIXTURES}/tsconfig.${kind}.json`,
    `${FIXTURES}/${file}`,
  );

test.before('tsc accepts the fixtures, and refuses their marked lines', async () => {
  for (const kind of ['standard', 'legacy'])
    await node('node_modules/typescript/bin/tsc', '-p', `${FIXTURES}/tsconfig.${kind}.json`);
});

for (const kind of ['standard', 'legacy']) {
  test(`${kind} decorators work under tsc`, async (t) =>
    t.is(await node(`.cache/decorators/${kind}/decorated.js`), FINDINGS));
  test(`${kind} decorators work under tsx`, async (t) => t.is(await tsx(kind, 'decorated.ts'), FINDINGS));
}

test('a bare @field() takes the recorded type, and is generic where that says too little', async (t) => {
  const [lines, ...mistakes] = (await node('.cache/decorators/legacy/reflected.js')).split('\n');
  t.is(lines, "[ Line { sku: 'a' } ]");
  t.is(mistakes.length, 2);
  t.regex(mistakes[0], /^Cart\.note: .* the compiler recorded only Object/);
  t.regex(
    mistakes[1],
    /^Cart\.tags: .* the compiler recorded only Array for it, and no @Type names its elements/,
  );
});

test('a bare @field() under tsx shows the explicit form', async (t) => {
  t.regex(
    await tsx('legacy', 'reflected.ts'),
    /^Cart\.total: @field\(\) has no type, .* Name the type, as in @field\(Types\.STRING\)\./,
  );
});

test('all mistakes in a declaration are reported together', (t) => {
  class Broken {
    @field(Types.INT) static count = 0;
    @field(undefined) early = 0;
    @field(Date) when = new Date();
    @field(Types.INT) @transient both = 0;
    @field(Types.INT, { aliases: ['both'] }) renamed = 0;
  }
  t.deepEqual(t.throws(() => TypeInformation.of(Broken), { instanceOf: TypeDeclarationError }).mistakes, [
    'Broken.count: expected an ordinary instance field, got a static member. Make it one, or register a serializer for Broken.',
    'Broken.early: expected a type, got undefined. Use one from Types. If it is declared later or imported in a cycle, wrap it in Types.LAZY(() => …).',
    'Broken.when: expected a type, got a function. For a class, write TypeInformation.of(Class); call a function such as Types.LIST(…).',
    'Broken.both: it is both described and transient. Remove one.',
    "Broken.renamed: its alias 'both' also stands for the field both. Remove the alias. To give an old name a new meaning, use migratedFrom.",
  ]);
});

test('Types.POJO refuses accessors, and a default that its type refuses', (t) => {
  class Circle {
    get area() {
      return 0;
    }
  }
  t.throws(() => Types.POJO(Circle, { area: Types.DOUBLE }), {
    message: 'Circle.area: expected a field, got an accessor. Describe the field that holds its value.',
  });
  t.throws(() => Types.POJO('P', { n: Types.INT }, { defaults: { n: 0.5 } }).createSerializer(), {
    message: /^P, the default of n: expected a 32-bit integer/,
  });
});

test('a library supplies its own type without importing a decorator', (t) => {
  class Amount {
    static [Symbol.for('drey.typeInfo')] = (target) => Types.POJO(target, { cents: Types.INT });
    cents = 1;
  }
  class Tip extends Amount {}
  const serializer = TypeInformation.of(Tip).createSerializer();
  t.deepEqual([serializer.kind, serializer.decode(serializer.encode(new Tip()))], ['pojo', new Tip()]);
});

test('a class that is described before its decorators have run gets the remedy', (t) => {
  class Tree {}
  const decorate = () => field(Types.LIST(TypeInformation.of(Tree)))(Tree.prototype, 'children');
  t.throws(decorate, { message: /Write Types\.LAZY\(\(\) => TypeInformation\.of\(Tree\)\)\.$/ });
});

test('a description that never ends is refused', (t) => {
  const endless = () => Types.POJO('Tree', { children: Types.LIST(Types.LAZY(() => endless())) });
  t.throws(() => endless().createSerializer(), { message: /^Tree: expected at most 100000 types/ });
  const finite = () => Types.POJO('Tree', { children: Types.LIST(Types.LAZY(finite)) });
  t.deepEqual(
    finite()
      .createSerializer()
      .copy({ children: [{ children: [] }] }),
    { children: [{ children: [] }] },
  );
});
