// Which definitions may run again on workers without `perWorker`. They must not do I/O, vary between runs, or collect
// results.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { AnyNode } from 'acorn';
import type { PackageLocation } from '../graph.js';
import { findPackage, libraryAddressOf } from './packages.js';
import type { Packing } from './packing.js';
import { acornWalk, parseScript } from './parser.js';
import type { Remake } from './remake.js';
import { loadedScripts } from './scripts.js';
import { namePathOf } from './statements.js';
import type { Usage } from './usage.js';

const OUTSIDE = 'child_process|cluster|dgram|dns|fs|https?|http2|net|sqlite|tls|worker_threads';
const OUTSIDE_MODULE = new RegExp(`^node:(${OUTSIDE})\\b`);
const LOADS_OUTSIDE = new RegExp(
  `(?:\\bfrom|require\\w*\\(|import\\(|Module\\()\\s*["'](?:(?:node:)?(?:${OUTSIDE})(?:/\\w+)?|.*\\.node)["']`,
);
const UNREPEATABLE_CALL =
  /^(console\.|Date\.now$|performance\.|fetch$|set(Timeout|Interval)$|WebSocket$)|\b(random\w*|uuid\w*|nanoid)$/i;

/** The members of collections, event sources and mocks. A recreated value would not share their contents. */
const STATEFUL_MEMBERS = ['push', 'set', 'next', 'emit', 'callCount', 'mock'];

export function isRepeatable(
  value: object,
  { expressions }: Remake,
  usage: Usage,
  packing: Packing,
): boolean {
  if (STATEFUL_MEMBERS.some((name) => name in value)) return false;
  if ([...usage.builtins].some((name) => OUTSIDE_MODULE.test(name))) return false;
  const packages = packing.packages.toArray().filter(({ name }) => usage.packages.has(name));
  const helpers = [...packing.closures.values()].filter(({ syntax }) => syntax.kind !== 'method');
  const called = new Set<string>();
  /** Looks at the calls within `depth` functions, and into the user's functions of those names. */
  const hasEffect = (source: string, depth: number): boolean =>
    callsIn(source, depth).some((name) => {
      if (UNREPEATABLE_CALL.test(name)) return true;
      if (called.has(name)) return false;
      called.add(name);
      return (
        (expressions.has(name) && hasEffect(expressions.get(name)!, 2)) ||
        helpers.some(
          ({ target, source: helper }) => target.name === name.split('.').at(-1) && hasEffect(helper, 1),
        )
      );
    });
  return (
    ![...expressions.values()].some((source) => hasEffect(source, 1)) && !reachesOutside(packages, packing)
  );
}

function callsIn(source: string, depth: number): string[] {
  const names: string[] = [];
  acornWalk().fullAncestor(parseScript(`(${source})`), (visited, _state, ancestors) => {
    const node = visited as AnyNode;
    if (node.type !== 'CallExpression' && node.type !== 'NewExpression') return;
    if (ancestors.filter(({ type }) => type.includes('Function')).length > depth) return;
    const name = namePathOf(node.callee).join('.');
    if (name !== '') names.push(name === 'Date' && node.arguments.length === 0 ? 'Date.now' : name);
  });
  return names;
}

const verdicts = new Map<string, boolean>();

/** Whether any loaded file of these packages or of their dependencies loads a module of Node's that does I/O. */
function reachesOutside(packages: readonly PackageLocation[], { inspector }: Packing): boolean {
  const directories = new Set(packages.map(({ directory }) => directory));
  for (const directory of directories) {
    const manifest = join(directory, 'package.json');
    const { dependencies = {} } = JSON.parse(readFileSync(manifest, 'utf8')) as { dependencies?: object };
    for (const name of Object.keys(dependencies)) {
      const dependency = findPackage(name, pathToFileURL(manifest).href);
      if (dependency !== undefined) directories.add(dependency.directory);
    }
  }
  return [...loadedScripts(inspector)].some(([id, { url }]) => {
    if (
      !url.startsWith('file:') ||
      !directories.has(libraryAddressOf(fileURLToPath(url), false)?.directory ?? '')
    )
      return false;
    if (!verdicts.has(url)) verdicts.set(url, LOADS_OUTSIDE.test(inspector.sourceOfScript(id)));
    return verdicts.get(url);
  });
}
