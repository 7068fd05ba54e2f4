import { spawnSync } from 'node:child_process';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import { parse } from 'csv-parse/sync';
import { FileSource, Types } from 'drey';
import fc from 'fast-check';
import { RowScanner } from '../../src/connectors/csv/rows.js';
import { readAll, scratchFile } from './scratch.js';

const read = (t, content, fields, options = {}) =>
  readAll(FileSource.csv(scratchFile(t, 'in.csv', content), Types.POJO('R', fields), options));

const cell = fc.constantFrom(
  '',
  'a',
  'bb',
  'cc',
  ' ',
  '""',
  '"a"',
  '"a,"',
  '"a""b"',
  '"a\nb"',
  ' "a"',
  '"',
  'a"',
  '"a"b',
  '\ufeff',
);
const line = fc.tuple(
  fc.array(cell, { minLength: 1, maxLength: 3 }),
  fc.constantFrom('\n', '\n', '\r\n', '\r'),
);
const texts = fc
  .array(line, { maxLength: 5 })
  .map((lines) => lines.map(([cells, end]) => cells.join() + end).join(''));

test('a row is the same whether or not the library takes it', (t) => {
  fc.assert(
    fc.property(
      texts,
      fc.integer({ min: 1, max: 3 }),
      fc.boolean(),
      fc.nat(1),
      (whole, width, quote, cut) => {
        const text = whole.slice(0, whole.length - cut);
        const scanner = new RowScanner({ delimiter: ',', quote });
        const rows = [];
        scanner.scan(text, width, true, (row) => rows.push(JSON.stringify(row)) > 0);
        return rows.join() === [...scanner.rowsIn(text, 0, true)].map((row) => JSON.stringify(row)).join();
      },
    ),
    { seed: 3, numRuns: 20_000 },
  );
  t.pass();
});

test('rows of any width are those that another parser finds', (t) => {
  const options = { relax_column_count: true, record_delimiter: ['\r\n', '\n', '\r'] };
  let compared = 0;
  for (const text of fc.sample(texts, { seed: 3, numRuns: 2000 })) {
    let expected;
    try {
      expected = parse(text, options);
    } catch {
      continue;
    }
    const rows = [...new RowScanner({ delimiter: ',', quote: true }).rowsIn(text, 0, true)];
    t.deepEqual(
      rows.map((row) => row.cells),
      expected,
      JSON.stringify(text),
    );
    compared++;
  }
  t.true(compared > 300);
});

test('a cell too many is refused, also when the last is empty', async (t) => {
  const fields = { item: Types.STRING, price: Types.INT };
  for (const rows of ['desk,1,200,\nlamp,30,', 'lamp,30,\ndesk,1,200,', 'desk,1,200,'])
    await t.throwsAsync(read(t, `item,price,note\n${rows}\n`, fields), {
      message: /expected 3 cells, got 4/,
    });
  await t.throwsAsync(read(t, 'item,price\na,1,\nb,2,\ndesk,1,200\n', fields), {
    message: /line 4.*expected 2 cells, got 3/,
  });
});

test('stray quotes between tabs swallow no rows', async (t) => {
  const fields = { id: Types.INT, title: Types.STRING };
  const titles = async (...parameters) => (await read(t, ...parameters)).map(({ title }) => title);
  const content = 'id\ttitle\n1\t"Unfinished\n2\tplain\n3\tRecord 12"\n';
  await t.throwsAsync(titles(content, fields), {
    message: /line 2, .*seems to hold further rows.*quote option to false/,
  });
  t.deepEqual(await titles(content, fields, { quote: false }), ['"Unfinished', 'plain', 'Record 12"']);
  t.deepEqual(await titles(content, fields, { quote: true }), ['Unfinished\n2\tplain\n3\tRecord 12']);
  t.deepEqual(await titles('id\ttitle\n1\t"two\nlines"\n', fields), ['two\nlines']);
});

test('totals, and the notes below them, are not taken for records', async (t) => {
  const fields = { name: Types.STRING, n: Types.NULLABLE(Types.DOUBLE) };
  const names = async (content, options) =>
    (await read(t, content, fields, options)).map(({ name }) => name).join();
  const table = 'name,n\nTotal,1\nShell,2\n';
  for (const footer of ['Total,3\n\n', 'Total,3\nSource: survey,', 'Sum:,3\nAverage,1.5\n\nAs of May']) {
    await t.throwsAsync(names(table + footer), {
      message: /line 4, column 1: expected a record, got what looks like a row of totals\. Set/,
    });
    t.is(await names(table + footer, { totalsRow: 'skip' }), 'Total,Shell');
  }
  t.is(await names(`${table}Total,3\nname,n\nBP,1`, { totalsRow: 'skip' }), 'Total,Shell,BP');
  t.is(await names(`${table}Total,3`, { totalsRow: 'read' }), 'Total,Shell,Total');
  await t.throwsAsync(names(`${table}Total,3\nBP,1`, { totalsRow: 'skip' }), {
    message: /with other records below it/,
  });
  t.is(await names(`${table}Total,3\n${'a,1\n'.repeat(21)}`), `Total,Shell,Total${',a'.repeat(21)}`);
});

test('huge records are read or refused within a heap of 512 MB', (t) => {
  const long = 31 * 2 ** 20;
  const cases = [
    ['csv', `a,b\n1,2\n${','.repeat(long)}\n`, /at most 100000 cells/],
    ['csv', `a,b\n1,2\n${','.repeat(2 * long)}\n`, /a line end within 32 MB.*larger heap/],
    ['csv', `a,b\n1,"${'€\n'.repeat(long / 4)}"\n`, /^1$/],
    ['csv', `a,b\n1,"${'""'.repeat(long / 2)}"\n`, /^1$/],
    ['csv', `a,b\n1,"${'some more text\n'.repeat(long / 7)}`, /a closing quote within 32 MB/],
    ['jsonLines', `[${'{},'.repeat(long / 3)}{}]\n`, /at most 1048576 values/],
    ['jsonLines', `{"a":1,"b":"€${',\\"'.repeat(long / 3)}"}\n`, /^1$/],
  ];
  const files = cases.map(([format, content]) => [
    format,
    scratchFile(t, 'in.gz', gzipSync(content, { level: 1 })),
  ]);
  const program = `
    import { FileSource, Types } from 'drey';
    const type = Types.POJO('R', { a: Types.INT, b: Types.STRING });
    for (const [format, file] of ${JSON.stringify(files)})
      console.log(await FileSource[format](file, type).toArray().then((all) => all.length, (error) => error.message));`;
  const { stdout, stderr } = spawnSync(
    process.execPath,
    ['--max-old-space-size=512', '--input-type=module', '--eval', program],
    {
      encoding: 'utf8',
      env: { ...process.env, NODE_OPTIONS: '' },
    },
  );
  t.is(stderr, '');
  cases.forEach(([, , expected], index) => t.regex(stdout.split('\n')[index], expected));
});
