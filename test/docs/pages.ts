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

/** A block is a file if its first line is `// name.ts`, or the text before it ends with "`name.csv`:". */
export function blocksIn(page) {
  const text = textOf(page);
  return Array.from(text.matchAll(FENCED), ({ 1: language, 2: source, index }) => {
    const before = text.slice(0, index);
    const file = (/^\/\/ (\S+\.[jt]s)\n/.exec(source) ?? /`(\S+\.(?:csv|avdl))`:\s*$/.exec(before))?.[1];
    return { language, source, file, line: before.split('\n').length };
  });
}

/** The commands of a `console` block, each with the output below it. */
export const commandsIn = ({ source }) =>
  Array.from(source.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm), ([, command, output]) => ({
    command,
    output,
  }));
