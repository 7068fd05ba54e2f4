import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { flinkClassPath } from './flink-jars.js';

/** Compiles Java sources against Flink, for that release of Java, into a jar. */
export function compileJar(sources: readonly string[], release: number, jar: string): void {
  const classes = mkdtempSync(join(tmpdir(), 'drey-classes-'));
  const options = ['--release', String(release), '-proc:none', '-cp', flinkClassPath()];
  try {
    runJdkTool('javac', [...options, '-d', classes, ...sources]);
    runJdkTool('jar', ['--create', '--file', jar, '-C', classes, '.']);
  } finally {
    rmSync(classes, { recursive: true });
  }
}

function runJdkTool(tool: string, parameters: readonly string[]): void {
  try {
    execFileSync(tool, parameters, { stdio: 'inherit' });
  } catch (cause) {
    const isMissing = (cause as NodeJS.ErrnoException).code === 'ENOENT';
    throw new Error(isMissing ? `${tool} is not on the PATH. Install JDK 17.` : `${tool} failed.`, { cause });
  }
}
