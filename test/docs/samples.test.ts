import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import ts from 'typescript';
import { CHECKOUT } from '../cli/project.js';

const PAGES = ['.', 'docs'].flatMap((folder) =>
  readdirSync(join(CHECKOUT, folder))
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name)),
);
const OPTIONS = {
  target: ts.ScriptTarget.ES2023,
  module: ts.ModuleKind.NodeNext,
  moduleDetection: ts.ModuleDetectionKind.Force,
  strict: true,
  skipLibCheck: true,
  noEmit: true,
  types: ['node'],
  typeRoots: [join(CHECKOUT, 'node_modules/@types')],
};

/** Each block is preceded by empty lines, so that an error has its line in the page. */
function samplesIn(page) {
  const text = readFileSync(join(CHECKOUT, page), 'utf8');
  return Array.from(text.matchAll(/^ *```(?:ts|typescript)\n([^]*?)^ *```/gm), (block, index) => ({
    page,
    path: join(CHECKOUT, `${page}.${index}.ts`),
    source: '\n'.repeat(text.slice(0, block.index).split('\n').length) + block[1],
  }));
}

function errorsIn(samples, options) {
  const byPath = new Map(samples.map((sample) => [sample.path, sample]));
  const host = ts.createCompilerHost(options);
  host.readFile = (path) => byPath.get(path)?.source ?? ts.sys.readFile(path);
  const diagnostics = ts.getPreEmitDiagnostics(ts.createProgram([...byPath.keys()], options, host));
  return diagnostics.map(({ file, start, messageText }) => {
    const place =
      file && `${byPath.get(file.fileName)?.page}:${file.getLineAndCharacterOfPosition(start).line + 1}`;
    return `${place}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`;
  });
}

const SAMPLES = PAGES.flatMap(samplesIn);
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
