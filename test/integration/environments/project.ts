// A user's project outside the checkout, with the packed package and the tools that users run it with.
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CHECKOUT } from '../../cli/project.js';

const TOOLS = join(CHECKOUT, '.cache/environments');
const TOOL_VERSIONS = {
  '@babel/preset-env': '7.29.20',
  '@babel/preset-typescript': '7.29.17',
  '@types/node': '20.19.43',
  '@vitest/coverage-v8': '3.2.7',
  ava: '7.0.0',
  bun: '1.5.0',
  c8: '10.1.3',
  deno: '2.9.6',
  esbuild: '0.28.2',
  jest: '30.5.2',
  'ts-jest': '29.4.16',
  tsx: '4.23.18',
  typescript: '~6.0.0',
  vitest: '3.2.7',
  webpack: '5.114.5',
};

/** Gives what the command printed. Its error holds all that it printed. */
export async function run(cwd, command, ...args) {
  const { stdout } = await promisify(execFile)(command, args, {
    cwd,
    env: { ...process.env, NO_COLOR: '1', DENO_NO_UPDATE_CHECK: '1', DO_NOT_TRACK: '1' },
  }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout.trimEnd();
}

export function install(folder, manifest, ...names) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest));
  return run(folder, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', ...names);
}

export const scratch = () => realpathSync(mkdtempSync(join(tmpdir(), 'drey-environments-')));
export const toolPath = (name) => join(TOOLS, 'node_modules/.bin', name);

/** The path of the package's tarball. */
export async function pack(root) {
  // A copy of what is built, as packing the checkout would build it again.
  const built = join(root, 'built');
  for (const path of ['dist', 'esm', 'package.json'])
    cpSync(join(CHECKOUT, path), join(built, path), { recursive: true });
  await run(built, 'npm', 'pkg', 'delete', 'scripts');
  return join(built, await run(built, 'npm', 'pack', '--silent'));
}

/** The project is CommonJS, as `npm init` makes it. It finds the tools in the folder above it. */
export async function createProject(root) {
  await install(TOOLS, { dependencies: TOOL_VERSIONS, allowScripts: { bun: true, deno: true } });
  symlinkSync(join(TOOLS, 'node_modules'), join(root, 'node_modules'), 'junction');

  const project = join(root, 'project');
  await install(project, {}, await pack(root), 'class-transformer', 'reflect-metadata');
  cpSync(join(CHECKOUT, 'test/fixtures/environments'), project, { recursive: true });
  return project;
}
