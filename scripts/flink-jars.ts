import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

const DOWNLOAD = join(import.meta.dirname, '../.cache/flink');
const PACKAGE = 'apache-flink-libraries=2.2.0';

/** The class path of Flink's jars: those in `FLINK_HOME`, or else conda-forge's, which are fetched once. */
export function flinkClassPath(): string {
  const home = process.env.FLINK_HOME || undefined;
  const lib = join(home ?? join(DOWNLOAD, 'pyflink'), 'lib');
  if (home === undefined && !existsSync(lib)) download();
  if (!existsSync(lib) || !readdirSync(lib).some((name) => name.startsWith('flink-dist')))
    throw new Error(`${lib} has no flink-dist jar. Set FLINK_HOME to the folder of a Flink 2.2 release.`);
  return join(lib, '*');
}

function download(): void {
  const parameters = ['create', '-q', '-y', '-p', DOWNLOAD, '-c', 'conda-forge', '--no-deps', PACKAGE];
  try {
    execFileSync('micromamba', parameters, { stdio: 'inherit' });
  } catch (cause) {
    throw new Error(
      "micromamba could not fetch Flink's jars. Install it, or set FLINK_HOME to the folder of a Flink 2.2 release.",
      { cause },
    );
  }
}
