// Follows each page in an empty project: saves its files, and runs its commands and its samples in order.
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import test from 'ava';
import { CHECKOUT, CLI, project } from '../cli/project.js';
import { blocksIn, commandsIn, generatesModules, PAGES, textOf } from './pages.js';

const TSX = fileURLToPath(import.meta.resolve('tsx/cli'));
const TSC = join(CHECKOUT, 'node_modules/typescript/bin/tsc');
const PROGRAMS = { 'npx tsx': [TSX], 'npx drey': [CLI], node: [] };
const STRICT = {
  strict: true,
  noEmit: true,
  skipLibCheck: true,
  module: 'nodenext',
  target: 'es2022',
  types: ['node'],
};

/** In a comparison of modes, the five times vary, and with them the widths of the columns. */
function withoutTimes(output) {
  if (!output.includes('Nanoseconds and bytes per record')) return output;
  return output.replace(/^(\w+ +\w+)( +[\d.,]+){5}/gm, '$1 TIMES').replace(/([ -])\1+/g, '$1');
}

/** A block that declares a value without making it, or that has no import, is an excerpt: it is only compiled. */
const isProgram = ({ language, source }) =>
  ['ts', 'js'].includes(language) && /^import /m.test(source) && !/^declare /m.test(source);

async function follow(t, page) {
  const { folder, node } = project(t, {
    'tsconfig.json': JSON.stringify({ compilerOptions: STRICT }),
    'legacy.json': JSON.stringify({ compilerOptions: { experimentalDecorators: true } }),
  });
  for (const name of readdirSync(join(CHECKOUT, 'node_modules')).filter((each) => !each.startsWith('.')))
    symlinkSync(join(CHECKOUT, 'node_modules', name), join(folder, 'node_modules', name), 'junction');
  for (const block of blocksIn(page)) {
    const { file = `sample-${block.line}.${block.language}`, runBy, source, line } = block;
    if (block.file || isProgram(block)) {
      mkdirSync(dirname(join(folder, file)), { recursive: true });
      writeFileSync(join(folder, file), source);
    }
    if (runBy) t.true(textOf(runBy).includes(basename(page)), `${runBy} does not read ${page}`);
    else if (block.language === 'console') await runCommands(t, block, node);
    else if (!block.file && isProgram(block)) {
      const config = /'(class-transformer|reflect-metadata)'/.test(source) ? 'legacy.json' : 'tsconfig.json';
      const { code, stderr } = await node(TSX, '--tsconfig', config, file).ended;
      t.is(code, 0, `${page}:${line}: ${stderr}`);
    }
  }
  if (generatesModules(page)) t.is((await node(TSC).ended).stdout, '');
}

async function runCommands(t, block, node) {
  for (const { command, output } of commandsIn(block)) {
    const [, program, rest] = /^(npx \w+|node) (.*)/.exec(command);
    const { code, stdout, stderr } = await node(...PROGRAMS[program], ...rest.split(' ')).ended;
    t.deepEqual([code, stderr], [0, ''], command);
    t.is(withoutTimes(stdout), withoutTimes(output), command);
  }
}

const isChecked = (block) => block.runBy || block.language === 'console' || (!block.file && isProgram(block));
const FOLLOWED = PAGES.filter((page) => blocksIn(page).some(isChecked));

test('the README and the tutorial are followed', (t) => {
  t.deepEqual(
    ['README.md', join('docs', 'tutorial.md')].filter((page) => !FOLLOWED.includes(page)),
    [],
  );
});

for (const page of FOLLOWED) test.serial(`${page} runs, and prints what it shows`, (t) => follow(t, page));
