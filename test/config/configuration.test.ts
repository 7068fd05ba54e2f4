import test from 'ava';
import { Configuration } from 'drey';
import { scratchFile } from '../connectors/scratch.js';

test('typed getters read what typed setters wrote', (t) => {
  const configuration = new Configuration()
    .setString('s', ' x ')
    .setInteger('i', -7)
    .setLong('l', 2 ** 40)
    .setLong('big', 9007199254740993n)
    .setDouble('d', 0.1)
    .setFloat('f', NaN)
    .setBoolean('b', false)
    .setDuration('t', '2 s')
    .setBytes('bytes', Uint8Array.of(1, 2));
  t.is(configuration.getString('s'), ' x ');
  t.is(configuration.getInteger('i', 0), -7);
  t.is(configuration.getLong('l', 0), 2 ** 40);
  t.is(configuration.getBigInt('big'), 9007199254740993n);
  t.is(configuration.getDouble('d', 0), 0.1);
  t.is(configuration.getFloat('f', 0), NaN);
  t.false(configuration.getBoolean('b', true));
  t.is(configuration.getDuration('t'), 2000);
  t.deepEqual(configuration.getBytes('bytes'), Uint8Array.of(1, 2));
  t.is(configuration.toMap().get('big'), '9007199254740993');
});

test('a default covers a missing value, never a malformed one', (t) => {
  const configuration = new Configuration({ limit: '1.5', big: '9007199254740993', on: 'yes' });
  t.is(configuration.getLong('absent', 3), 3);
  t.throws(() => configuration.getInteger('limit', 3), {
    name: 'ConfigurationError',
    message: 'limit: expected an integer from -2147483648 to 2147483647, got "1.5"',
  });
  t.throws(() => configuration.getLong('big', 3), {
    message: /^big: expected an integer from -9007199254740991/,
  });
  t.throws(() => configuration.getBoolean('on', false), { message: 'on: expected true or false, got "yes"' });
  t.throws(() => configuration.getString('absent'), {
    message: 'absent: expected text, but it is not set. Set it, or pass a default.',
  });
  t.throws(() => configuration.setString('s', null), { message: 's: expected text, got null' });
});

test('durations are read as Flink reads them', (t) => {
  const expected = {
    '5': 5,
    '5ms': 5,
    '2 S': 2000,
    '1 m': 60e3,
    '3 minutes': 180e3,
    '1h': 36e5,
    '1 d': 864e5,
  };
  const iso = { PT1M: 60e3, 'PT1.5S': 1500, P1DT1H: 9e7 };
  for (const [text, millis] of Object.entries({ ...expected, ...iso, '2000 micros': 2 })) {
    t.is(new Configuration({ t: text }).getDuration('t'), millis, text);
  }
  for (const bad of ['', '-1 s', '1.5 s', '1 h 30 min', '1 month', 'P', 'PT', -1, NaN, Infinity]) {
    t.throws(
      () => new Configuration({ t: bad }).getDuration('t'),
      { message: /^t: expected a duration/ },
      String(bad),
    );
  }
});

test('a clone is independent', (t) => {
  const original = new Configuration({ a: 1 });
  const clone = original.clone().setInteger('b', 2);
  t.true(clone.removeKey('a'));
  t.deepEqual([[...original.keySet()], [...clone.keySet()]], [['a'], ['b']]);
});

test('flat and nested YAML give the same entries, spelt as written', (t) => {
  const flat = 'rest.port: 8082\napp.id: 9007199254740993\napp.code: 007\napp.version: 1.10\n';
  const nested =
    '\ufeff# Windows\r\nrest:\r\n  port: 8082\r\nweb:\r\n  # off\r\napp:\r\n  id: 9007199254740993\r\n  code: 007\r\n  version: 1.10';
  const expected = new Map([
    ['rest.port', '8082'],
    ['app.id', '9007199254740993'],
    ['app.code', '007'],
    ['app.version', '1.10'],
  ]);
  t.deepEqual(Configuration.fromFile(scratchFile(t, 'config.yaml', flat)).toMap(), expected);
  t.deepEqual(Configuration.fromFile(scratchFile(t, 'config.yaml', nested)).toMap(), expected);
});

test('a bad file is named, with the cause', (t) => {
  const cases = [
    ['a: 1\na: 2', /config\.yaml: Map keys must be unique at line 2/],
    ['rest.port=8081', /config\.yaml: expected lines of the form "key: value"/],
    [Buffer.from('\ufeffa: 1', 'utf16le'), /config\.yaml: the file is not UTF-8 text\. Save it as UTF-8\./],
  ];
  for (const [content, message] of cases) {
    t.throws(() => Configuration.fromFile(scratchFile(t, 'config.yaml', content)), { message });
  }
  t.throws(() => Configuration.fromFile('absent.yaml'), { message: /^absent\.yaml: ENOENT/ });
});
