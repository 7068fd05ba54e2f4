import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { Types } from 'drey';
import { project } from './project.js';

const source = (fields, options = '{}') => `import { Types } from 'drey';
  export const users = Types.POJO('User', { id: Types.INT, address: Types.POJO('Address', ${fields}, ${options}) });
  export class Service {}`;

test('lock records each version, and --check names what changed or can no longer be read', async (t) => {
  const { folder, drey } = project(t, { 'types.js': source('{ zip: Types.INT }') });
  const edit = (...parts) => writeFileSync(join(folder, 'types.js'), source(...parts));
  const check = async (code, pattern) => {
    const result = await drey('lock', 'types.js', '--check');
    t.is(result.code, code, result.stderr);
    t.regex(result.stdout, pattern);
  };
  await check(1, /^users \w{16} is not recorded: it is new/);
  await drey('lock', 'types.js');
  await check(0, /^users \w{16} is recorded\n$/);

  edit('{ code: Types.INT }', "{ aliases: { code: ['zip'] } }");
  await check(
    1,
    /not recorded: added User\.address\.code; removed User\.address\.zip\. Run drey lock types\.js/,
  );
  await drey('lock', 'types.js');
  const history = JSON.parse(readFileSync(join(folder, 'drey.lock.json'), 'utf8'));
  t.deepEqual(Object.keys(history.types), ['users']);
  const typeWith = (fields, options) =>
    Types.POJO('User', { id: Types.INT, address: Types.POJO('Address', fields, options) });
  const bytes = typeWith({ zip: Types.INT })
    .createCodec()
    .encode({ id: 1, address: { zip: 2 } });
  const today = typeWith({ code: Types.INT }, { aliases: { code: ['zip'] } }).createCodec({ history });
  t.deepEqual(today.decode(bytes), { id: 1, address: { code: 2 } });

  edit('{ code: Types.STRING }');
  await drey('lock', 'types.js');
  await check(1, /cannot read \w{16}\. User\.address\.code: stored as INT, but today it is STRING/);
});
