import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratchFolder } from '../connectors/scratch.js';

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = join(CHECKOUT, 'dist/cli.js');

/** A process whose output can be waited for. `ended` gives its exit code and all that it wrote. */
export function start(t, command, args, options = {}) {
  const child = spawn(command, args, options);
  t.teardown(() => child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  const ended = once(child, 'close').then(([code]) => ({ code, ...output }));
  async function sees(name, pattern) {
    while (!pattern.test(output[name])) {
      const [text] = await Promise.race([once(child[name], 'data'), ended.then(() => [])]);
      if (text === undefined) throw new Error(`The process ended without ${pattern}: ${output.stderr}`);
    }
    return pattern.exec(output[name]);
  }
  return { child, ended, sees };
}

/** A user's project that holds `files`, with this checkout as its drey. */
export function project(t, files = {}, type = 'module') {
  const folder = realpathSync(scratchFolder(t, { 'package.json': JSON.stringify({ type }), ...files }));
  mkdirSync(join(folder, 'node_modules'), { recursive: true });
  symlinkSync(CHECKOUT, join(folder, 'node_modules/drey'), 'junction');
  const node = (...args) => start(t, process.execPath, args, { cwd: folder });
  return {
    folder,
    node,
    start: (...args) => node(CLI, ...args),
    drey: (...args) => node(CLI, ...args).ended,
  };
}

export const lines = (text) => text.trimEnd().split('\n');
