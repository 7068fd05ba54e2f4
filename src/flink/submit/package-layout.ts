// Lays out installed packages, with all that they depend on, as one node_modules folder without links.
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';

export interface PackageRoot {
  readonly name: string;
  readonly directory: string;
  /** Dependencies to leave out. */
  readonly without?: readonly string[];
}

type Manifest = Partial<Record<'dependencies' | 'optionalDependencies' | 'peerDependencies', object>>;

/** Gives each package's folder by its place, such as `node_modules/a/node_modules/b`. */
export function layOutPackages(roots: readonly PackageRoot[]): Map<string, string> {
  const layout = new Map(
    roots.map(({ name, directory }) => [`node_modules/${name}`, realpathSync(directory)]),
  );
  const leftOut = new Map(roots.map(({ name, without }) => [`node_modules/${name}`, without]));
  // The loop goes on to what it adds. A package's dependencies are all placed before their own are looked up.
  for (const [place, directory] of layout) {
    for (const name of dependenciesOf(directory)) {
      const installed = leftOut.get(place)?.includes(name) ? undefined : findInstalled(name, directory);
      const visible = findPlaced(layout, name, place);
      if (installed === undefined || installed === visible) continue;
      layout.set(`${visible === undefined ? '' : `${place}/`}node_modules/${name}`, installed);
    }
  }
  return layout;
}

/** A package's files, relative to its folder, apart from hidden ones and its own node_modules. */
export function filesOf(directory: string, folder = ''): string[] {
  return readdirSync(join(directory, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = folder + entry.name;
    if (entry.name.startsWith('.') || path === 'node_modules') return [];
    if (entry.isDirectory()) return filesOf(directory, `${path}/`);
    return statSync(join(directory, path), { throwIfNoEntry: false })?.isFile() ? [path] : [];
  });
}

function dependenciesOf(directory: string): string[] {
  const path = join(directory, 'package.json');
  const manifest = (existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {}) as Manifest;
  return Object.keys({
    ...manifest.dependencies,
    ...manifest.optionalDependencies,
    ...manifest.peerDependencies,
  });
}

function findInstalled(name: string, from: string): string | undefined {
  const candidate = join(from, 'node_modules', name);
  if (existsSync(candidate)) return realpathSync(candidate);
  return dirname(from) === from ? undefined : findInstalled(name, dirname(from));
}

function findPlaced(layout: ReadonlyMap<string, string>, name: string, from: string): string | undefined {
  const parent = from.lastIndexOf('/node_modules/');
  return (
    layout.get(`${from}/node_modules/${name}`) ??
    (parent < 0 ? layout.get(`node_modules/${name}`) : findPlaced(layout, name, from.slice(0, parent)))
  );
}
