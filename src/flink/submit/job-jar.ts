// The jar that Flink runs: the bridge's classes, the plan, and the files of the job's Node processes.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { unzipSync, zipSync, type Zippable } from 'fflate';
import { JobError } from '../../runtime/index.js';
import { filesOf, layOutPackages, type PackageRoot } from './package-layout.js';
import type { Plan } from './plan.js';

/** This module is bundled into dist. */
const DREY_ROOT = fileURLToPath(new URL('..', import.meta.url));
const DREY: PackageRoot = {
  name: 'drey',
  directory: DREY_ROOT,
  // Only the submitter uses these.
  without: ['acorn', 'acorn-walk', 'commander', 'eslint-scope', 'ts-morph', 'tsx'],
};
const NEVER_LOADED = /\.(?:d\.[cm]?ts|[cm]?[jt]s\.map)$/;

/** The bridge's classes, by path. */
export function readBridge(): Zippable {
  const path = join(DREY_ROOT, 'bridge/drey-bridge.jar');
  if (existsSync(path)) return unzipSync(readFileSync(path), { filter: ({ name }) => !name.endsWith('/') });
  throw new JobError(
    `A job on a cluster needs the bridge jar, and ${path} is missing. ` +
      'Run "npm run build:bridge" in a checkout of drey, and install the package that "npm pack" then makes.',
  );
}

export function buildJar(
  bridge: Zippable,
  plan: Plan,
  jobFiles: Zippable,
  packages: readonly PackageRoot[],
): Uint8Array {
  const files = zipSync({ ...jobFiles, ...packageFiles(packages) }, { level: 0 });
  return zipSync(
    { ...bridge, 'drey-plan.json': Buffer.from(JSON.stringify(plan)), 'drey-files.zip': files },
    { level: 0 },
  );
}

function packageFiles(packages: readonly PackageRoot[]): Zippable {
  const files: Zippable = {};
  for (const [place, directory] of layOutPackages([DREY, ...packages])) {
    const names = place === 'node_modules/drey' ? dreyFiles() : filesOf(directory);
    for (const name of names)
      if (!NEVER_LOADED.test(name)) files[`${place}/${name}`] = readFileSync(join(directory, name));
  }
  return files;
}

/** In a checkout, the folder holds much else. */
function dreyFiles(): string[] {
  return [
    'package.json',
    ...filesOf(DREY_ROOT, 'dist/').filter((name) => /^dist\/([^/]+\.m?js|package\.json)$/.test(name)),
  ];
}
