import { mkdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import test from 'ava';
import { filesOf, layOutPackages } from '../../src/flink/submit/package-layout.js';
import { temporaryDirectory } from '../stream/helpers.js';

function install(t, files) {
  const root = realpathSync(temporaryDirectory(t));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), JSON.stringify(content));
  }
  return root;
}

const needs = (...names) => ({ dependencies: Object.fromEntries(names.map((name) => [name, '*'])) });

function layoutIn(root, ...roots) {
  const layout = layOutPackages(
    roots.map((each) => ({ ...each, directory: join(root, 'node_modules', each.name) })),
  );
  return Object.fromEntries([...layout].map(([place, directory]) => [place, relative(root, directory)]));
}

test('dependencies come along, each package with its own version, and nothing else does', (t) => {
  const root = install(t, {
    'node_modules/a/package.json': {
      ...needs('@x/shared', 'b', 'tool'),
      optionalDependencies: { absent: '*' },
    },
    'node_modules/b/package.json': needs('a', '@x/shared'),
    'node_modules/b/node_modules/@x/shared/package.json': needs('b'),
    'node_modules/@x/shared/package.json': { devDependencies: { unused: '*' } },
    'node_modules/tool/package.json': {},
    'node_modules/unused/package.json': {},
  });
  t.deepEqual(layoutIn(root, { name: 'a', without: ['tool'] }), {
    'node_modules/a': 'node_modules/a',
    'node_modules/@x/shared': 'node_modules/@x/shared',
    'node_modules/b': 'node_modules/b',
    'node_modules/b/node_modules/@x/shared': 'node_modules/b/node_modules/@x/shared',
  });
});

test('links, as pnpm makes them, are followed', (t) => {
  const root = install(t, {
    'node_modules/.pnpm/a@1/node_modules/a/package.json': needs('b'),
    'node_modules/.pnpm/b@2/node_modules/b/package.json': {},
  });
  symlinkSync('.pnpm/a@1/node_modules/a', join(root, 'node_modules/a'));
  symlinkSync('../../b@2/node_modules/b', join(root, 'node_modules/.pnpm/a@1/node_modules/b'));
  t.deepEqual(layoutIn(root, { name: 'a' }), {
    'node_modules/a': 'node_modules/.pnpm/a@1/node_modules/a',
    'node_modules/b': 'node_modules/.pnpm/b@2/node_modules/b',
  });
});

test('hidden files and nested packages are not among the files of a package', (t) => {
  const root = install(t, {
    'index.js': 0,
    'lib/data.json': 0,
    '.env': 0,
    '.git/config': 0,
    'node_modules/b/index.js': 0,
  });
  t.deepEqual(filesOf(root).sort(), ['index.js', 'lib/data.json']);
});
