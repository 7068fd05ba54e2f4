import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'ava';
import * as drey from 'drey';
import * as kafka from 'drey/kafka';
import * as testing from 'drey/testing';
import ts from 'typescript';
import { CHECKOUT } from '../cli/project.js';
import { blocksIn, generatesModules, PAGES, textOf } from './pages.js';

const OPTIONS = {
  target: ts.ScriptTarget.ES2023,
  module: ts.ModuleKind.NodeNext,
  moduleDetection: ts.ModuleDetectionKind.Force,
  strict: true,
  skipLibCheck: true,
  noEmit: true,
  resolveJsonModule: true,
  types: ['node'],
  typeRoots: [join(CHECKOUT, 'node_modules/@types')],
};

const LOCK_FILE = JSON.stringify({ lockVersion: 1, types: {} });

/**
 * Each block has a folder, with the files that its page has shown so far. It is preceded by empty lines, so that an
 * error has its line in the page.
 */
function samplesIn(page) {
  const shown = { 'drey.lock.json': LOCK_FILE };
  return blocksIn(page)
    .filter(({ language }) => language === 'ts')
    .map(({ file = 'sample.ts', line, source }) => {
      shown[file] = '\n'.repeat(line) + source;
      const folder = join(CHECKOUT, `${page}.${line}`);
      const files = Object.entries(shown).map(([name, text]) => [join(folder, name), { page, text }]);
      return { path: join(folder, file), source, files };
    });
}

function errorsIn(samples, options) {
  const byPath = new Map(samples.flatMap(({ files }) => files));
  const folders = new Set(samples.map(({ path }) => dirname(path)));
  const host = ts.createCompilerHost(options);
  host.readFile = (path) => byPath.get(path)?.text ?? ts.sys.readFile(path);
  host.fileExists = (path) => byPath.has(path) || ts.sys.fileExists(path);
  host.directoryExists = (path) => folders.has(path) || ts.sys.directoryExists(path);
  const roots = samples.map(({ path }) => path);
  const diagnostics = ts.getPreEmitDiagnostics(ts.createProgram(roots, options, host));
  return diagnostics.map(({ file, start, messageText }) => {
    const place =
      file && `${byPath.get(file.fileName)?.page}:${file.getLineAndCharacterOfPosition(start).line + 1}`;
    return `${place}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`;
  });
}

const SAMPLES = PAGES.filter((page) => !generatesModules(page)).flatMap(samplesIn);
const needsLegacyDecorators = ({ source }) => /import .*'(class-transformer|reflect-metadata)'/.test(source);

test("the manual's ts blocks type-check against the package's declarations", (t) => {
  const samples = SAMPLES.filter((sample) => !needsLegacyDecorators(sample));
  t.true(samples.length > 0);
  t.deepEqual(errorsIn(samples, OPTIONS), []);
});

test('those that use class-transformer or reflect-metadata do with experimentalDecorators', (t) => {
  const samples = SAMPLES.filter(needsLegacyDecorators);
  t.true(samples.length > 0);
  t.deepEqual(errorsIn(samples, { ...OPTIONS, experimentalDecorators: true }), []);
});

const ENTRIES = {
  drey: [
    'Collector',
    'DataInput',
    'DataOutput',
    'Infer',
    'IntervalJoinContext',
    'KeyedProcessContext',
    'OnTimerContext',
    'ProcessContext',
    'RuntimeContext',
    'ValueState',
    'WindowContext',
    ...Object.keys(drey),
  ],
  'drey/kafka': Object.keys(kafka),
  'drey/testing': Object.keys(testing),
};
/** What an `@example` may use without saying so, besides `env`. */
const SURROUNDINGS = [
  ...Object.entries(ENTRIES).map(([entry, names]) => `import { ${[...new Set(names)]} } from '${entry}';`),
  "import fs from 'node:fs'; import test from 'node:test'; import protobuf from 'protobufjs'; import { z } from 'zod';",
].join(' ');

function examplesIn(file) {
  const text = textOf(file);
  return Array.from(text.matchAll(/@example\n *\* ```ts\n([^]*?)```/g), ({ 1: lines, index }) => {
    const line = text.slice(0, index).split('\n').length + 1;
    const path = join(CHECKOUT, `${file}.${line}`, 'example.ts');
    const body = lines.replace(/^ *\*/gm, '');
    const env = body.includes('const env') ? '' : 'declare const env: StreamExecutionEnvironment;';
    const source = SURROUNDINGS + env + '\n'.repeat(line) + body;
    return { path, files: [[path, { page: file, text: source }]] };
  });
}

test("so do the doc comments' examples", (t) => {
  const examples = ['src', 'serializers']
    .flatMap((folder) =>
      readdirSync(join(CHECKOUT, folder), { recursive: true }).map((file) => join(folder, file)),
    )
    .filter((file) => file.endsWith('.ts'))
    .flatMap(examplesIn);
  t.true(examples.length > 0);
  t.deepEqual(errorsIn(examples, OPTIONS), []);
});
