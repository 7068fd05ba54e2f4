// Builds bridge/drey-bridge.jar. Usage: npm run build:bridge
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { compileJar } from './compile-jar.js';

const BRIDGE = join(import.meta.dirname, '../bridge');
/** The oldest that Flink 2 runs on. */
const JAVA_RELEASE = 11;

const sources = readdirSync(join(BRIDGE, 'drey')).map((name) => join(BRIDGE, 'drey', name));
try {
  compileJar(sources, JAVA_RELEASE, join(BRIDGE, 'drey-bridge.jar'));
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
