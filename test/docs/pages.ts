// The manual's pages, and the fenced blocks in them.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKOUT } from '../cli/project.js';

export const PAGES = ['.', 'docs'].flatMap((folder) =>
  readdirSync(join(CHECKOUT, folder))
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name)),
);

export const FENCED = /^ *```(\w*)\n([^]*?)^ *```/gm;

export const textOf = (page) => readFileSync(join(CHECKOUT, page), 'utf8');

/**
 * A block is a file if its first line is `// name.ts`, or the text before it ends with "`name.csv`:". A block that
 * needs a server follows a comment such as `<!-- run by test/integration/redis.test.ts -->`.
 */
export function blocksIn(page) {
  const text = textOf(page);
  return Array.from(text.matchAll(FENCED), ({ 0: whole, 1: language, 2: indented, index }) => {
    const before = text.slice(0, index);
    const source = indented.replace(new RegExp(`^ {0,${whole.indexOf('`')}}`, 'gm'), '');
    const file = (/^\/\/ (\S+\.[cm]?[jt]s)\n/.exec(source) ??
      /`(\S+\.(?:csv|avdl|avsc|proto|json|html))`:\s*$/.exec(before))?.[1];
    const runBy = /<!-- run by (\S+) -->\s*$/.exec(before)?.[1];
    return { language, source, file, runBy, line: before.split('\n').length };
  });
}

/** Whether the page's samples import modules that its commands write. */
export const generatesModules = (page) =>
  blocksIn(page).some((block) =>
    commandsIn(block).some(({ command }) => /drey (generate|compile)/.test(command)),
  );

/** The commands of a `console` block, each with the output below it. */
export const commandsIn = ({ source }) =>
  Array.from(source.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm), ([, command, output]) => ({
    command,
    output,
  }));
