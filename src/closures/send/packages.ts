import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { LibraryAddress, PackageLocation } from '../graph.js';

const INSIDE_PACKAGE = /^(.*[\\/]node_modules[\\/]((?:@[^\\/]+[\\/])?[^.\\/][^\\/]*))[\\/](.+)$/;

/** Where a file sits in an installed library, or undefined for the user's own file. */
export function libraryAddressOf(path: string, isEsm: boolean): LibraryAddress | undefined {
  const match = INSIDE_PACKAGE.exec(path.replaceAll('\\', '/'));
  if (match === null || match[1] === installedApplication()) return undefined;
  return { kind: 'library', directory: match[1], name: match[2], file: match[3], isEsm };
}

let application: { directory: string | undefined } | undefined;

/** A program built on drey is user code even when it runs from `node_modules`, as after `npm install --global`. */
function installedApplication(): string | undefined {
  if (application === undefined) {
    const entry = process.argv.at(1) ?? '';
    const directory = INSIDE_PACKAGE.exec(
      existsSync(entry) ? realpathSync(entry).replaceAll('\\', '/') : '',
    )?.[1];
    application = { directory: directory !== undefined && dependsOnDrey(directory) ? directory : undefined };
  }
  return application.directory;
}

function dependsOnDrey(directory: string): boolean {
  const manifest = join(directory, 'package.json');
  if (!existsSync(manifest)) return false;
  const { dependencies = {} } = JSON.parse(readFileSync(manifest, 'utf8')) as { dependencies?: object };
  return 'drey' in dependencies;
}

/** The package that a specifier such as `@scope/name/sub` names, or undefined for a path, a URL or an alias. */
export function packageNameOf(specifier: string): string | undefined {
  return /^(?:@[\w.-]+\/)?\w[\w.-]*(?=\/|$)/.exec(specifier)?.[0];
}

/** The installed package that a script would get for a specifier. */
export function findPackage(specifier: string, fromUrl: string): PackageLocation | undefined {
  const name = packageNameOf(specifier);
  if (name === undefined || name === 'drey') return undefined;
  const folders = createRequire(fromUrl).resolve.paths(name) ?? [];
  const directory = folders.map((folder) => join(folder, name)).find((candidate) => existsSync(candidate));
  return directory === undefined
    ? undefined
    : { name, directory: realpathSync(directory).replaceAll('\\', '/') };
}

/** The packages that one pack uses. */
export class PackageList {
  readonly #byDirectory = new Map<string, PackageLocation>();

  /** A second copy of a package gets a name of its own, as both must fit in one `node_modules` on another host. */
  add({ name, directory }: PackageLocation): PackageLocation {
    let entry = this.#byDirectory.get(directory);
    if (entry === undefined) {
      const isTaken = this.toArray().some((other) => other.name === name);
      entry = { name: isTaken ? `${name}~${this.#byDirectory.size}` : name, directory };
      this.#byDirectory.set(directory, entry);
    }
    return entry;
  }

  toArray(): PackageLocation[] {
    return [...this.#byDirectory.values()];
  }
}
