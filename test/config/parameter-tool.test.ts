import test from 'ava';
import { ParameterTool } from 'drey';
import { scratchFile } from '../connectors/scratch.js';

test('arguments come with a space, an equals sign or no value', (t) => {
  const parameters = ParameterTool.fromArgs('--a 1 --b=x=y -c -5 --verbose --in - --empty= --a 2'.split(' '));
  t.deepEqual(Object.fromEntries(parameters.toMap()), {
    a: '2',
    b: 'x=y',
    c: '-5',
    verbose: 'true',
    in: '-',
    empty: '',
  });
  t.is(parameters.getInt('c'), -5);
  t.true(parameters.getBoolean('verbose'));
  t.is(parameters.get('absent'), undefined);
  t.is(parameters.get('absent', 'x'), 'x');
  t.is(parameters.getNumberOfParameters(), 6);
});

test('stray arguments, missing values and malformed values are errors', (t) => {
  t.throws(() => ParameterTool.fromArgs(['--a', '1', 'stray']), {
    message: 'argument 3: expected --key value or --key=value, got "stray"',
  });
  t.throws(() => ParameterTool.fromArgs(['--']), { message: /^argument 1/ });
  const parameters = ParameterTool.fromArgs(['--input', '--limit', 'many']);
  t.throws(() => parameters.get('input', 'x'), {
    message: 'input: expected a value, as in --input=VALUE, got none',
  });
  t.throws(() => parameters.getLong('limit', 1), { message: /^limit: expected an integer .*, got "many"$/ });
  t.throws(() => parameters.getRequired('output'), { message: /^output: expected text, but it is not set/ });
});

test('mergeWith prefers its argument', (t) => {
  const merged = ParameterTool.fromArgs(['--A', '--B', '1']).mergeWith(
    ParameterTool.fromEnvironment({ A: 'x' }),
  );
  t.deepEqual([merged.get('A'), merged.getConfiguration().getInteger('B')], ['x', 1]);
});

test('the process environment is the default one', (t) => {
  t.is(ParameterTool.fromEnvironment().get('PATH'), process.env.PATH);
});

test('properties files follow Java', (t) => {
  const lines = [
    '\ufeff# a comment \\',
    '! another',
    'a=1',
    '  b : two words',
    'c three',
    'list = x, \\',
    '       y',
    'odd\\ key\\==\\u00e9\\tü\\\\',
    'empty',
  ];
  const parameters = ParameterTool.fromPropertiesFile(scratchFile(t, 'job.properties', lines.join('\r\n')));
  t.deepEqual(Object.fromEntries(parameters.toMap()), {
    a: '1',
    b: 'two words',
    c: 'three',
    list: 'x, y',
    'odd key=': 'é\tü\\',
    empty: '',
  });
});

test('a Windows path does not silently lose its backslashes', (t) => {
  t.throws(() => ParameterTool.fromPropertiesFile(scratchFile(t, 'job.properties', '\ninput=C:\\data')), {
    message: /job\.properties: line 2: \\d is not an escape\. Write a backslash as \\\\\.$/,
  });
});
