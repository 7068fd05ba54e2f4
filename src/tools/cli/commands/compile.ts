import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { exit, FAILURE, UsageError } from '../exit.js';
import { loadJobAndTypes } from '../job-and-types.js';
import { packageTypeIn, type Program } from '../program.js';

interface CompileOptions {
  readonly out?: string;
  readonly check?: boolean;
}

export async function compile(program: Program, options: CompileOptions): Promise<void> {
  const { file } = program;
  const { out = file.replace(/(\.[cm]?[jt]sx?)?$/, '.compiled.js'), check = false } = options;
  const declarationFile = out.replace(/\.([cm]?)js$/, '.d.$1ts');
  if (declarationFile === out)
    throw new UsageError(`--out: expected a name that ends in .js, .mjs or .cjs, got ${out}.`);
  const { exports } = await loadJobAndTypes(program);
  const path = realpathSync(file);
  if (withoutExtension(realPathOf(out)) === withoutExtension(path))
    throw new UsageError(
      `--out: ${out} would take the place of ${file}. Choose another name, such as codecs.compiled.js.`,
    );
  // It needs Node's inspector, which the other commands can do without.
  const { compileCodecs, CompileError, loadedUserModules } = await import('../../compile/index.js');
  let compiled;
  try {
    compiled = compileCodecs({
      source: { path, exports },
      others: await loadedUserModules(path),
      out: realPathOf(out),
    });
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    console.error(error.message);
    return exit(FAILURE);
  }
  if (compiled.names.length === 0)
    throw new UsageError(
      `${file} exports no codec. Export one, as in: export const orders = Order.createCodec();`,
    );
  const files = Object.entries({ [out]: compiled.code, [declarationFile]: compiled.declarations });
  if (check) {
    const stale = files.filter(([name, text]) => contentOf(name) !== text).map(([name]) => name);
    if (stale.length === 0) return exit(0, `${out} is up to date.\n`);
    return exit(FAILURE, `Stale or missing: ${stale.join(', ')}. Run drey compile ${file} -o ${out}\n`);
  }
  mkdirSync(dirname(out), { recursive: true });
  for (const [name, text] of files) writeFileSync(name, text);
  const imports = compiled.imported.length === 0 ? '' : ` It imports ${compiled.imported.join(', ')}.`;
  exit(0, `Wrote ${out} with ${compiled.names.join(', ')}.${imports}\n${formatNote(out)}`);
}

/** `npm init` makes a CommonJS package. Bundlers and tsx load an ES module there, but Node alone does not. */
function formatNote(out: string): string {
  return out.endsWith('.js') && packageTypeIn(dirname(resolve(out))) === 'commonjs'
    ? 'It is an ES module in a CommonJS package. To load it with Node alone, give --out a name that ends in .mjs or .cjs.\n'
    : '';
}

/** Git may have changed the line endings. */
function contentOf(file: string): string | undefined {
  return existsSync(file) ? readFileSync(file, 'utf8').replaceAll('\r\n', '\n') : undefined;
}

/** Node resolves imports from a file's real folder, which need not exist yet. */
function realPathOf(file: string): string {
  const path = resolve(file);
  return existsSync(path) ? realpathSync(path) : join(realPathOf(dirname(path)), basename(path));
}

function withoutExtension(path: string): string {
  return path.replace(/\.[cm]?[jt]sx?$/, '');
}
