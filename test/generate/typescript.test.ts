import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import test from 'ava';
import { ExecutionConfig } from 'drey';
import { CHECKOUT, project } from '../cli/project.js';

const TSCONFIG = JSON.stringify({
  compilerOptions: {
    strict: true,
    noEmit: true,
    module: 'nodenext',
    target: 'es2022',
    skipLibCheck: true,
    noUnusedLocals: true,
    exactOptionalPropertyTypes: true,
    verbatimModuleSyntax: true,
    types: ['node'],
    paths: { '@/*': ['./lib/*'] },
  },
});

const BASE = `
/** @removed legacyId */
export interface Entity { readonly id: UserId; createdAt: Date }
export type UserId = string & { readonly __brand: 'UserId' };
export enum Hidden { A = 'a', B = 'b' }
export class Money { cents = 0 }
export interface Address { city: string; zip?: string }`;

const TYPES = `
import type { Address, Entity, Hidden, Money } from '@/base.js';
/** @storedAs INT */
export type Count = number;
/** @otherwise other */
export type Status = 'paid' | 'new' | 'other';
export enum Color { Red = 'red', Green = 'green' }
export const enum Level { Low, High }
export interface Order extends Entity {
  status: Status;
  earlier?: Status | null;
  /** @default Color.Red */
  color: Color;
  hidden?: Hidden;
  level: Level;
  /** @storedAs INT64 */
  total: bigint;
  counts: Map<Count, number>;
  byName: Record<string, Count[]>;
  tags: ReadonlySet<string>;
  pair: readonly [x: Count, y: string];
  maybe: [string, number?];
  lines: { sku: \`sku-\${string}\`; /** @storedAs SHORT */ count: number }[];
  money: Money;
  bytes: Buffer;
  extra: unknown;
  mixed: 1 | 2 | 'x' | true | bigint;
  short: Pick<Address, 'city'>;
  /** @transient */
  onChange?: () => void;
  "it's */ odd": null;
}
export interface Page<T> { items: T[]; next?: Page<T> }
export type Names = Page<string>;
export type Patch = Partial<Omit<Address, 'zip'>> & { country: string };
export type Shape = { kind: 'square'; side: number } | { kind: 'circle'; radius: number } | null;
export type Payer = { name: string; card?: never } | { card: number; name?: never };
export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };
export interface Tree { children: Tree[]; owner?: Owner }
export interface Owner { trees: Map<string, Tree> }
export interface Headers { host: string; [name: string]: string }
export type Command = [string, ...number[]];
export interface Types { days: Set<Date> }
/** @ignore */
export type Handler = () => void;`;

function typescriptProject(t, files) {
  const { folder, drey, node } = project(t, { 'tsconfig.json': TSCONFIG, ...files });
  symlinkSync(join(CHECKOUT, 'node_modules/@types'), join(folder, 'node_modules/@types'), 'junction');
  return {
    drey,
    write: (name, text) => writeFileSync(join(folder, name), text),
    read: (name) => readFileSync(join(folder, name), 'utf8'),
    load: (name) => import(pathToFileURL(join(folder, name)).href),
    complaints: async () => (await node(join(CHECKOUT, 'node_modules/typescript/bin/tsc')).ended).stdout,
    async generate(name = 'types') {
      t.like(await drey('generate', `${name}.ts`, '-o', `out/${name}.drey.ts`), { code: 0, stderr: '' });
    },
  };
}

test('each exported type gets a description that compiles and carries its values', async (t) => {
  const { generate, complaints, load } = typescriptProject(t, { 'types.ts': TYPES, 'lib/base.ts': BASE });
  await generate();
  t.is(await complaints(), '');
  const [module, { Money }] = [await load('out/types.drey.ts'), await load('lib/base.ts')];
  const order = {
    id: 'u1',
    createdAt: new Date(1),
    status: 'paid',
    earlier: null,
    color: 'green',
    level: 1,
    total: -(2n ** 63n),
    counts: new Map([[1, 0.5]]),
    byName: { a: [1] },
    tags: new Set(['a']),
    pair: [1, 'y'],
    maybe: ['a'],
    lines: [{ sku: 'sku-1', count: 2 }],
    money: new Money(),
    bytes: Buffer.from('a'),
    extra: [new Set([1n])],
    mixed: 7n,
    short: { city: 'Bonn' },
    "it's */ odd": null,
  };
  const values = {
    Order: order,
    Names: { items: ['a'], next: { items: [], next: { items: ['b'] } } },
    Patch: { country: 'DE' },
    Shape: { kind: 'circle', radius: 1.5 },
    Payer: { card: 4 },
    Json: { a: [null, 1, { b: 'c' }] },
    Tree: { children: [], owner: { trees: new Map([['a', { children: [] }]]) } },
    Headers: { host: 'a', accept: 'b' },
    Command: ['move', 1, 2],
    Types: { days: new Set([new Date(0)]) },
  };
  for (const [name, value] of Object.entries(values)) {
    const inAvro = module[name].createSerializer(new ExecutionConfig().enableForceAvro());
    for (const serializer of [module[name].createCodec(), inAvro])
      t.deepEqual(serializer.decode(serializer.encode(value)), value, name);
  }
  const orders = module.Order.createCodec();
  t.throws(() => orders.encode({ ...order, pair: [0.5, ''] }), { message: /Order.pair\[0\]/ });
  t.throws(() => orders.encode({ ...order, lines: [{ sku: '', count: 1e5 }] }), { message: /count/ });
  t.false('Handler' in module || 'Page' in module);
});

test('tags let a changed type read what the earlier one wrote', async (t) => {
  const { generate, load } = typescriptProject(t, {
    'before.ts': `export interface User { nick: string; fax: string; role: 'admin' | 'owner' | 'guest' }`,
    'after.ts': `
      /** @removed fax */
      export interface User {
        /** @alias nick */
        name: string;
        /** @default new Set(['new']) */
        tags: Set<string>;
        /** @otherwise guest */
        role: 'admin' | 'guest';
      }`,
  });
  await Promise.all([generate('before'), generate('after')]);
  const [before, after] = [await load('out/before.drey.ts'), await load('out/after.drey.ts')];
  const bytes = before.User.createCodec().encode({ nick: 'Ann', fax: '1', role: 'owner' });
  t.deepEqual(after.User.createCodec({ history: [before.User] }).decode(bytes), {
    name: 'Ann',
    tags: new Set(['new']),
    role: 'guest',
  });
});

test('an inline object type is still read when the names around it change, or when it gains a field', async (t) => {
  const { generate, load } = typescriptProject(t, {
    'before.ts': `export interface Buyer { home: { city: string }; pays: { card: string } | { iban: string } }`,
    'after.ts': `
      /** @formerName Buyer */
      export interface Customer {
        /** @alias home */
        address: { city: string } | { box: number };
        pays: { card: string; expiry?: string } | { iban: string };
      }`,
  });
  await Promise.all([generate('before'), generate('after')]);
  const [before, after] = [await load('out/before.drey.ts'), await load('out/after.drey.ts')];
  const bytes = before.Buyer.createCodec().encode({ home: { city: 'Oslo' }, pays: { card: '4242' } });
  t.deepEqual(after.Customer.createCodec({ history: [before.Buyer] }).decode(bytes), {
    address: { city: 'Oslo' },
    pays: { card: '4242' },
  });
});

test('reordering changes nothing, and any other change fails --check and the compiler', async (t) => {
  const { generate, drey, write, complaints } = typescriptProject(t, {
    'types.ts': `
      export interface A { x: number; y: B | C; z: 'p' | 'q'; inner: { n: number } }
      interface B { b: string } interface C { c: string }
      export type U = { kind: 'u' } | { kind: 'v'; w: 1 | 2 } | string;
      export enum E { M = 'm', N = 'n' }`,
  });
  const check = () => drey('generate', 'types.ts', '-o', 'out/types.drey.ts', '--check');
  t.is((await check()).code, 1);
  await generate();
  const reordered = `
      export enum E { N = 'n', M = 'm' }
      export type U = string | { w: 2 | 1; kind: 'v' } | { kind: 'u' };
      interface C { c: string } interface B { b: string }
      export interface A { inner: { n: number }; z: 'q' | 'p'; y: C | B; x: number }`;
  write('types.ts', reordered);
  t.is((await check()).code, 0);
  write(
    'types.ts',
    reordered
      .replace("M = 'm'", "M = 'm', O = 'o'")
      .replace('string |', '')
      .replace('n: number', 'n: number; m?: 1'),
  );
  t.like(await check(), {
    code: 1,
    stdout: 'out/types.drey.ts is out of date. Run drey generate without --check.\n',
  });
  t.is((await complaints()).match(/error TS/g).length, 3);
});

test('what cannot be described is listed with its file and line', async (t) => {
  const lines = {
    'export interface A { run(): void }':
      /A.run: expected a type that holds data, got a function. .*@transient/,
    'export type B = { later: Promise<string> };':
      /B.later: expected a type that holds data, got Promise<string>/,
    'export type C = symbol;': /C: expected a type that holds data, got symbol/,
    'export interface D extends Missing { x: 1 }': /expected a type that TypeScript can find, got Missing/,
    'export interface E { /** @storedAs INT */ x: string }':
      /expected a @storedAs that fits the type, got 'INT'/,
    'export interface F { /** @default process.exit(3) */ x: number }': /expected a value after @default/,
    'export interface G { /** @default 1); (process.exit(3) */ x: number }':
      /expected a value after @default/,
    'export interface H { /** @transient */ x: string }': /H.x: expected an optional field with @transient/,
    "export interface I { /** @otherwise c */ x: 'a' | 'b' }":
      /expected a member of this enum after @otherwise/,
    'export interface J { x: Deep<1> } interface Deep<T> { next: Deep<[T]> }': /expands without end/,
    'export interface K { x: Local } class Local {}': /K.x: expected a class that can be imported/,
    'export interface L { x?: string; /** @transient */\n}': /Move the comment above the field/,
  };
  const { drey } = typescriptProject(t, {
    'types.ts': Object.keys(lines).join('\n'),
    'none.ts': 'export const a = 1;',
  });
  const { code, stderr } = await drey('generate', 'types.ts');
  t.is(code, 2);
  const messages = stderr.replace('error: ', '').trimEnd().split('\n');
  for (const [index, message] of Object.values(lines).entries()) {
    t.regex(messages[index], message);
    t.true(messages[index].startsWith(`types.ts:${index + 1}: `), messages[index]);
  }
  t.regex(
    (await drey('generate', 'none.ts')).stderr,
    /none.ts: expected an exported interface.* defines none/,
  );
});
