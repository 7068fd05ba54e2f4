// Three deploys of one service share a real Redis. Each is minified, and has changed the classes.
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { promisify } from 'node:util';
import test from 'ava';
import { build } from 'esbuild';
import { project } from '../cli/project.js';
import { startRedis } from './redis-server.js';

const model = ({
  fields,
  payments,
}) => `import { field, pojo, TypeInformation, Types } from 'drey/serializers';
  ${payments.map((name) => `@pojo({ name: 'shop.${name}' }) export class ${name} { @field(Types.INT) cents = 0; method() { return '${name}'; } }`).join('\n')}
  @pojo({ name: 'shop.Order' }) export class Order {
    @field(Types.UNION(${payments.map((name) => `TypeInformation.of(${name})`)})) payment: any;
    ${fields}
  }`;

const DEPLOYS = [
  {
    payments: ['Card', 'Voucher'],
    fields: `@field(Types.INT) id = 1; @field(Types.STRING) buyer = 'Zoë';
      @field(Types.ENUM(['user', 'admin'])) role = 'user' as const;`,
  },
  {
    payments: ['Voucher', 'Card'],
    fields: `@field(Types.LONG) id = 2; @field(Types.STRING, { aliases: ['buyer'] }) customer = '李';
      @field(Types.ENUM(['admin', 'user'])) role = 'admin' as const;`,
  },
  {
    payments: ['Cash', 'Card', 'Voucher'],
    fields: `@field(Types.INT64) id = 3n; @field(Types.STRING, { aliases: ['buyer'] }) customer = 'Ann';
      @field(Types.ENUM(['guest', 'admin', 'user'])) role = 'guest' as const;
      @field(Types.LIST(Types.STRING), { default: [] }) tags = ['new'];`,
  },
];

const SERVICE = `import { TypeInformation } from 'drey/serializers';
  import { Redis } from 'ioredis';
  import history from './drey.lock.json';
  import { Order, Voucher } from './model.js';

  async function main([socket, key]: string[]) {
    const orders = TypeInformation.of(Order).createCodec({ history });
    const redis = new Redis({ path: socket });
    await redis.set(key, orders.encode(Object.assign(new Order(), { payment: new Voucher() })));
    for (const each of (await redis.keys('*')).sort()) {
      try {
        const order: any = orders.decode((await redis.getBuffer(each))!);
        console.log(each, order instanceof Order, order.id, order.customer, order.role, order.tags, order.payment.method());
      } catch (error: any) {
        console.log(each, error.name, error.fingerprint.length);
      }
    }
    redis.disconnect();
  }
  void main(process.argv.slice(2));`;

test('values in Redis are read by two later deploys, and refused by an earlier one', async (t) => {
  const { folder, drey } = project(t, { 'service.ts': SERVICE });
  const socket = await startRedis(t, folder);
  const serve = async (deploy) =>
    (
      await promisify(execFile)(process.execPath, [
        join(folder, `deploy${deploy}.cjs`),
        socket,
        `order:${deploy}`,
      ])
    ).stdout;

  const outputs = [];
  for (const [deploy, classes] of DEPLOYS.entries()) {
    writeFileSync(join(folder, 'model.ts'), model(classes));
    await drey('lock', 'model.ts');
    const check = await drey('lock', 'model.ts', '--check');
    t.is(check.code, 0, check.stdout + check.stderr);
    await build({
      entryPoints: [join(folder, 'service.ts')],
      outfile: join(folder, `deploy${deploy}.cjs`),
      alias: { ioredis: createRequire(import.meta.url).resolve('ioredis') },
      absWorkingDir: folder,
      bundle: true,
      minify: true,
      platform: 'node',
      target: 'node20',
    });
    outputs.push(await serve(deploy));
  }
  t.is(outputs[1], 'order:0 true 1 Zoë user undefined Voucher\norder:1 true 2 李 admin undefined Voucher\n');
  t.is(
    outputs[2],
    "order:0 true 1n Zoë user [] Voucher\norder:1 true 2n 李 admin [] Voucher\norder:2 true 3n Ann guest [ 'new' ] Voucher\n",
  );
  t.regex(await serve(0), /Voucher\norder:1 DeserializationError 16\norder:2 DeserializationError 16\n$/);
});
