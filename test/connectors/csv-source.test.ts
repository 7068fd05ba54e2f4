import test from 'ava';
import { BigDecimal, FileSource, Instant, LocalDate, LocalDateTime, LocalTime, Types } from 'drey';
import { readAll, readBatches, scratchFile } from './scratch.js';

const sales = Types.POJO('Sale', {
  id: Types.INT,
  itemName: Types.STRING,
  price: Types.DOUBLE,
  day: Types.DATE,
});
const expected = [
  { id: 1, itemName: 'Tea, "green"', price: 1234.5, day: new Date('2024-01-31') },
  { id: 2, itemName: 'Café', price: -0.25, day: new Date('2024-02-01') },
];
const HEADER = 'id,itemName,price,day';
const ROWS = ['1,"Tea, ""green""",1234.5,2024-01-31', '2,Café,-0.25,2024-02-01'];
const clean = [HEADER, ...ROWS];

const read = (t, content, type = sales, options = {}) =>
  readAll(FileSource.csv(scratchFile(t, 'in.csv', content), type, options));

const messageOf = async (t, ...parameters) =>
  (await t.throwsAsync(read(t, ...parameters), { name: 'FileInputError' })).message.replace(
    /^.*in\.csv/,
    'in.csv',
  );

/** The values of a column of one type, beside another column. */
async function column(t, type, cells, options = {}, delimiter = ';') {
  const content = [`n${delimiter}value`, ...cells.map((cell) => `1${delimiter}${cell}`)].join('\n');
  return (await read(t, content, Types.POJO('R', { value: type }), options)).map(({ value }) => value);
}

const spellings = {
  'line feeds': clean.join('\n') + '\n',
  'a BOM and CRLF': '\ufeff' + clean.join('\r\n') + '\r\n',
  'carriage returns': clean.join('\r'),
  'carriage returns and a final line feed': clean.join('\r') + '\n',
  'a delimiter at the end of each row but the header': [HEADER, ...ROWS.map((row) => `${row},`)].join('\n'),
  'a delimiter at the end of the header alone': [`${HEADER},`, ...ROWS].join('\n'),
  'spaces around quotes': `${HEADER}\n1,  "Tea, ""green""" ,1234.5,2024-01-31\n "2",Café,-0.25,2024-02-01`,
  "a bank's signs and dates": `${HEADER}\n1,"Tea, ""green""","+ £1,234.50",2024.01.31.\n2,Café,- $0.25,20240201T000000Z`,
  'mixed line ends': `${HEADER}\r\n${ROWS[0]}\n${ROWS[1]}\r\n`,
  'empty rows': ['', HEADER, '  ', ROWS[0], ',,,', ROWS[1], '', ',,,'].join('\n'),
  'a second header, from joining files': [HEADER, ROWS[0], '\ufeff' + HEADER, ROWS[1]].join('\n'),
  'a title and export details': ['Sales; "all', 'Exported:,today', '', 'Item,,Money,', ...clean].join('\n'),
  'another case and punctuation in the header': [' ID ,Item name,Price ($),DAY', ...ROWS].join('\n'),
  'other columns in another order':
    'day,x,price,item_name,id\n2024-01-31,,1234.5,"Tea, ""green""",1\n2024-02-01,y,-.25,Café,2',
  'a delimiter at the end of each row': clean.map((row) => `${row},`).join('\n'),
  'spaces after delimiters':
    'id, itemName, price, day\n1, "Tea, ""green""", 1234.5, 2024-01-31\n2, Café , -0.25, 2024-02-01',
  'quotes everywhere':
    '"id","itemName","price","day"\r\n"1","Tea, ""green""","1234.5","2024-01-31"\r\n"2","Café","-0.25","2024-02-01"\r\n"","","",""',
  'German Excel':
    'sep=;\nid;itemName;price;day\n1,0;"Tea, ""green""";1.234,50 €;31.01.2024\n2;Café;−0,25;1.2.2024',
  'American Excel': `${HEADER}\n1,"Tea, ""green""","$1,234.50",1/31/2024\n2,Café,($0.25),2/1/2024 12:00 AM`,
  'tabs and British dates':
    'id\titemName\tprice\tday\n1\tTea, "green"\t1.2345E+03\t31/01/2024\n2\tCafé\t0.25-\t01/02/2024',
  'month names and offsets': `${HEADER}\n1,"Tea, ""green""",1 234.5,31 Jan 2024\n２,Café,-0.25,"February 1, 2024 05:30+0530"`,
};

for (const [name, content] of Object.entries(spellings)) {
  test(`a file with ${name} gives the clean file's records`, async (t) => {
    t.deepEqual(await read(t, content), expected);
  });
}

test('records are instances of the class, built without its constructor', async (t) => {
  class Item {
    constructor() {
      throw new Error('not to be called');
    }
  }
  const [item] = await read(t, 'name\nx', Types.POJO(Item, { name: Types.STRING }));
  t.true(item instanceof Item);
  t.deepEqual({ ...item }, { name: 'x' });
});

test('each type reads its cells', async (t) => {
  const cases = [
    [Types.BOOLEAN, ['TRUE', 'no', ' 1'], [true, false, true]],
    [Types.INT64, ['9007199254740993', '-1 000'], [9007199254740993n, -1000n]],
    [Types.INT, ['12.0', '-0', '+5', '1.2E+03', "1'000"], [12, 0, 5, 1200, 1000]],
    [Types.DOUBLE, ['0.1', '-0', 'NaN', '-inf', '0.30000000000000004'], [0.1, -0, NaN, -Infinity, 0.1 + 0.2]],
    [Types.FLOAT, ['0.1'], [Math.fround(0.1)]],
    [Types.BIG_DEC, ['1.234,50'], [new BigDecimal(123450n, 2)]],
    [Types.INSTANT, ['1970-01-01 01:00:01.000000002+01'], [new Instant(1n, 2)]],
    [
      Types.LOCAL_DATE,
      ['2024/2/29', '20240229', '29-Feb-2024 00:00'],
      Array(3).fill(new LocalDate(2024, 2, 29)),
    ],
    [Types.LOCAL_TIME, ['1:02 pm'], [new LocalTime(13, 2)]],
    [Types.LOCAL_DATE_TIME, ['2024-02-29 13:14'], [LocalDateTime.parse('2024-02-29T13:14')]],
    [Types.ENUM(['Day', 'Night']), ['Day', 'NIGHT'], ['Day', 'Night']],
    [Types.BYTES, ['AQI='], [Uint8Array.of(1, 2)]],
    [Types.LIST(Types.INT64), ['[9007199254740993]'], [[9007199254740993n]]],
    [Types.NULLABLE(Types.INT), ['', 'N/A', 'null', '$ -', '3'], [null, null, null, null, 3]],
    [
      Types.NULLABLE(Types.STRING),
      ['', '""', 'N/A', '\\N', '" x "', ' x '],
      [null, '', 'N/A', null, ' x ', 'x'],
    ],
    [Types.STRING, ['', '5" pipe', "'tis"], ['', '5" pipe', "'tis"]],
  ];
  for (const [type, cells, values] of cases) t.deepEqual(await column(t, type, cells), values, String(type));
  t.deepEqual(await column(t, Types.STRING, [' x '], { trim: false }), [' x ']);
});

test('a cell that its field cannot hold is refused', async (t) => {
  const cases = [
    [Types.INT, '1.5', /expected an integer under "value", got '1.5'\. Use Types\.DOUBLE/],
    [Types.INT, '2147483648', /expected a 32-bit integer/],
    [Types.LONG, '9007199254740993', /expected a safe integer .* Types\.INT64/],
    [Types.INT64, '1.23457E+15', /A spreadsheet has rounded it/],
    [Types.INT, '', /got an empty cell\. Fill it, or make the field Types\.NULLABLE\./],
    ...['0x10', '12 kg', '5%', '1 2', '10²', '--1', '-', '.', '#DIV/0!'].map((cell) => [
      Types.DOUBLE,
      cell,
      /expected a number/,
    ]),
    [Types.DOUBLE, '1e999', /within the range of a double/],
    [Types.DATE, '2023-02-29', /expected a date or time that exists/],
    [Types.DATE, '2024-01-31 10:00:00.000001', /Use Types.INSTANT/],
    [Types.DATE, '45322', /A bare number may count days, seconds or milliseconds/],
    [Types.DATE, '31 janv. 2024', /the English name of a month/],
    [Types.DATE, '1/31/24', /a year of four digits/],
    [Types.DATE, '2024-01-31 10:00 EST', /any time zone as an offset/],
    [Types.LOCAL_DATE, '2024-01-31 10:00', /a date without a time/],
    [Types.LOCAL_DATE_TIME, '2024-01-31T10:00Z', /a time in no time zone/],
    [Types.ENUM(['A', 'B']), 'C', /expected one of 'A', 'B'/],
  ];
  for (const [type, cell, message] of cases) await t.throwsAsync(column(t, type, [cell]), { message }, cell);
});

test('what has two meanings is settled by other cells or an option, and never guessed', async (t) => {
  await t.throwsAsync(column(t, Types.DOUBLE, ['1.234']), {
    message: /It could be 1\.234 or 1234: set the decimalMark/,
  });
  t.deepEqual(await column(t, Types.DOUBLE, ['1.234', '0,5']), [1234, 0.5]);
  t.deepEqual(await column(t, Types.DOUBLE, ['1.234', '0.5']), [1.234, 0.5]);
  t.deepEqual(await column(t, Types.DOUBLE, ['1.234'], { decimalMark: ',' }), [1234]);
  t.deepEqual(await column(t, Types.DOUBLE, ['1.234'], {}, ','), [1.234]);
  t.deepEqual(await column(t, Types.INT, ['"1,234"'], {}, ','), [1234]);
  await t.throwsAsync(column(t, Types.DOUBLE, ['"1,234"'], {}, ','), { message: /set the decimalMark/ });

  await t.throwsAsync(column(t, Types.DATE, ['01/02/2024']), { message: /Set the dateOrder option/ });
  t.deepEqual(await column(t, Types.DATE, ['01/02/2024'], { dateOrder: 'month-first' }), [
    new Date('2024-01-02'),
  ]);
  const [first] = await column(t, Types.DATE, [...Array(10_000).fill('01/02/2024'), '13/02/2024']);
  t.deepEqual(first, new Date('2024-02-01'));
});

test('one column does not settle what another means', async (t) => {
  const type = Types.POJO('R', { share: Types.DOUBLE, people: Types.INT });
  t.regex(
    await messageOf(t, 'share;people\n0.5;1.000', type),
    /column 2: expected a number with one meaning/,
  );
});

test('a doubtful number far down a file is not guessed either', async (t) => {
  const cells = [...Array(30_000).fill('1'), '"1,234"', '"2,5"'];
  await t.throwsAsync(column(t, Types.DOUBLE, cells, {}, ','), { message: /line 30002, column 2: / });
});

test('an error gives file, line and column, counting lines inside cells', async (t) => {
  t.is(
    await messageOf(t, `Title\n\n${HEADER}\n1,"a\nb",2,2024-01-01\n2,c,free,2024-01-01`),
    `in.csv, line 6, column 3: expected a number under "price", got 'free'. Correct the cell, or route such records aside with the badRecords option.`,
  );
  t.regex(await messageOf(t, `${HEADER}\n1,a,2`), /^in\.csv, line 2, column 4: expected 4 cells, got 3\./);
  t.regex(
    await messageOf(t, `${HEADER}\n1,a,2,5,2024-01-01`),
    /column 5: expected 4 cells, got 5\. Put quotes around/,
  );
  t.regex(
    await messageOf(t, `${HEADER}\n1,"a,2,2024-01-01\n`),
    /line 2, column 1: expected each quoted cell to end/,
  );
});

test('a file without the columns is refused, with those that it has', async (t) => {
  t.is(
    await messageOf(t, 'id;name;cost;day\n1;a;2;2024-01-01'),
    'in.csv: expected the columns "itemName", "price", got "id", "name", "cost", "day". Match fields to columns with the columns option, or set the header or delimiter option.',
  );
  t.is(await messageOf(t, ''), 'in.csv: expected a row of columns, but the file is empty.');
  t.regex(
    await messageOf(t, 'id,itemName,Price $,Price €,day'),
    /got columns 3 \("Price \$"\) and 4 \("Price €"\)/,
  );
  t.regex(await messageOf(t, '# note\n'.repeat(51) + HEADER), /below at most 50 rows of titles/);
  t.deepEqual(await read(t, '# note\n'.repeat(50) + HEADER), []);
});

test('without a header, a delimiter is not guessed', async (t) => {
  const pairs = Types.TUPLE(Types.STRING, Types.DOUBLE);
  t.regex(await messageOf(t, 'a;1,5\nb;2,5', pairs), /rows that fit "," and ";"\. Set the delimiter option/);
  t.deepEqual(await read(t, 'a;1,5\nb;2', pairs), [
    ['a', 1.5],
    ['b', 2],
  ]);
  t.deepEqual(await read(t, 'a;b,5\nc,2', pairs), [
    ['a;b', 5],
    ['c', 2],
  ]);
});

test('columns can be mapped, numbered or left out', async (t) => {
  const renamed = ['No.,Article,price,day', ...ROWS].join('\n');
  t.deepEqual(await read(t, renamed, sales, { columns: { id: 1, itemName: 'article' } }), expected);
  t.deepEqual(await read(t, ROWS.join('\n'), sales, { header: false }), expected);
  const pairs = Types.TUPLE(Types.STRING, Types.INT);
  t.deepEqual(await read(t, 'a;1\nb;2', pairs), [
    ['a', 1],
    ['b', 2],
  ]);
  t.deepEqual(await read(t, 'n,s\n1,a', pairs, { columns: ['s', 'n'] }), [['a', 1]]);
  t.deepEqual(await read(t, 'a\n1', Types.POJO('R', { a: Types.INT, b: Types.OPTIONAL(Types.INT) })), [
    { a: 1 },
  ]);
  await t.throwsAsync(read(t, renamed, sales, { columns: { name: 'Article' } }), {
    message: /^columns: expected fields of Sale/,
  });
  t.throws(() => FileSource.csv('in.csv', sales, { seperator: ';' }), {
    message: /expected one of the options .*delimiter/,
  });
});

test('bad records go aside, and take no good one with them', async (t) => {
  const file = scratchFile(
    t,
    'in.csv',
    [HEADER, '9,"open,1,2024-01-01', ROWS[0], 'x,y,1,2024-01-01', ROWS[1]].join('\r\n'),
  );
  const batches = await readBatches(FileSource.csv(file, sales, { badRecords: { id: 'bad' } }));
  t.deepEqual(
    batches.flatMap((batch) => batch.records),
    expected,
  );
  t.like(
    batches.flatMap((batch) => batch.sideRecords.map(({ value }) => value)),
    [
      { file, line: 2, column: 1, text: '9,"open,1,2024-01-01' },
      { file, line: 4, column: 1, text: 'x,y,1,2024-01-01' },
    ],
  );
});

test('after malformed quotes, a cell may still span lines', async (t) => {
  const file = scratchFile(t, 'in.csv', 'n,s\n1,"a"b\n2,c\n3,"d\ne"\n4,"f"g\n5,h');
  const batches = await readBatches(
    FileSource.csv(file, Types.STRING, { columns: ['s'], badRecords: { id: 'bad' } }),
  );
  t.deepEqual(
    batches.flatMap((batch) => batch.records),
    ['c', 'd\ne', 'h'],
  );
  t.deepEqual(
    batches.flatMap((batch) => batch.sideRecords.map(({ value }) => value.line)),
    [2, 6],
  );
});

test('another encoding is refused until it is named', async (t) => {
  const latin = Buffer.from(clean.join('\n'), 'latin1');
  t.regex(await messageOf(t, latin), /^in\.csv, line 3: expected UTF-8 text, .* set the encoding option/);
  t.regex(await messageOf(t, Buffer.from(HEADER, 'utf16le')), /looks like UTF-16/);
  t.deepEqual(await read(t, latin, sales, { encoding: 'windows-1252' }), expected);
  t.deepEqual(
    await read(t, Buffer.from('\ufeff' + clean.join('\r\n'), 'utf16le'), sales, { encoding: 'utf-16le' }),
    expected,
  );
});

test('a cell may be far longer than a chunk', async (t) => {
  const text = 'a "line", and more\n'.repeat(200_000);
  t.true(
    (await column(t, Types.STRING, [`"${text.replaceAll('"', '""')}"`, 'next'])).join() === `${text},next`,
  );
});

test("a name's symbols count", async (t) => {
  const prices = Types.POJO('Prices', { dollars: Types.INT, euros: Types.INT });
  const columns = { dollars: 'Price $', euros: 'Price €' };
  t.deepEqual(await read(t, 'PRICE (€),price_$\n1,2', prices, { columns }), [{ dollars: 2, euros: 1 }]);
  for (const [wanted, header] of [
    ['Price ($)', 'Price (€)'],
    ['Age >65', 'Age <65'],
    ['Age 1-5', 'Age 15'],
  ]) {
    const message = await messageOf(t, `id,${header}\n1,2`, Types.INT, { columns: [wanted] });
    t.true(message.startsWith(`in.csv: expected the column "${wanted}", got`), message);
  }
  t.is(
    await messageOf(t, 'id,Price $\n1,2', prices, { columns: { dollars: 'Price $', euros: 'Price' } }),
    'in.csv: expected the columns "Price $" and "Price", got only "Price $". ' +
      'Add the other column, or give both fields one name with the columns option.',
  );
  t.deepEqual(await read(t, 'id,Price $\n1,2', prices, { columns: { dollars: 'price', euros: 'price' } }), [
    { dollars: 2, euros: 2 },
  ]);
});

test('aliases, defaults and otherwise hold for a file that an earlier version wrote', async (t) => {
  const users = Types.POJO(
    'User',
    {
      email: Types.OPTIONAL(Types.STRING),
      visits: Types.INT,
      plan: Types.ENUM(['free', 'other'], { otherwise: 'other' }),
      days: Types.NULLABLE(Types.INT),
    },
    { aliases: { email: ['mail'] }, defaults: { visits: 1, days: 30 } },
  );
  t.deepEqual(await read(t, 'Mail,visits,plan\nann@x,,gold\n,5,free', users), [
    { email: 'ann@x', visits: 1, plan: 'other', days: 30 },
    { visits: 5, plan: 'free', days: 30 },
  ]);
  t.like(await read(t, 'mail,email,plan\nold@x,new@x,free', users), [{ email: 'new@x' }]);
});
