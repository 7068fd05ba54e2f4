// The generated module's names and imports.
import { dirname, relative, resolve, sep } from 'node:path';
import { ts } from 'ts-morph';
import { comment, literal, Names } from '../module.js';
import { isInLibrary, type LoadedFile, targetOf } from './program.js';
import { ownNameOf } from './type-kinds.js';

const JAVASCRIPT_ENDINGS = [
  ['.d.mts', '.mjs'],
  ['.d.cts', '.cjs'],
  ['.d.ts', '.js'],
  ['.mts', '.mjs'],
  ['.cts', '.cjs'],
  ['.tsx', '.js'],
  ['.ts', '.js'],
];

/** A constant that is not exported must not hide these. */
const USED_GLOBALS = ['Date', 'Error', 'Map', 'RegExp', 'Set', 'URL', 'Uint8Array'];

export class Output {
  readonly names: Names;
  private readonly declarations: string[] = [];
  /** For each module, the local name of each of its exports that is used. `*` stands for all its types. */
  private readonly imports = new Map<string, Map<string, string>>();
  private readonly usedAsValues = new Set<string>();

  constructor(
    private readonly loaded: LoadedFile,
    private readonly folder: string,
    private readonly exportedNames: ReadonlySet<string>,
  ) {
    this.names = new Names([...exportedNames, ...USED_GLOBALS]);
  }

  get Types(): string {
    return this.importValue('drey/serializers', 'Types');
  }

  typeInformation(use: 'type' | 'value'): string {
    return use === 'type'
      ? this.importName('drey/serializers', 'TypeInformation')
      : this.importValue('drey/serializers', 'TypeInformation');
  }

  /** A type that the described file exports. */
  sourceType(name: string): string {
    return `${this.importName(this.specifierOf(this.loaded.file), '*', 'source')}.${name}`;
  }

  global(name: string): string {
    return this.exportedNames.has(name) ? `globalThis.${name}` : name;
  }

  /** Imports a class from its own file, or from the package that the project imports it from. */
  importClass(symbol: ts.Symbol): string | undefined {
    const { checker } = this.loaded;
    for (const [specifier, module] of this.modulesThatMayExport(symbol)) {
      const exports = checker.getExportsOfModule(module).filter((each) => targetOf(each, checker) === symbol);
      const name = exports.find((each) => each.name !== 'default')?.name ?? exports[0]?.name;
      if (name !== undefined) return this.importValue(specifier, name, ownNameOf(symbol));
    }
    return undefined;
  }

  add(...lines: string[]): void {
    this.declarations.push(lines.join('\n'));
  }

  text(sourceName: string): string {
    const header = comment(
      `Written by drey generate from ${sourceName}.\nChange that file, and run it again.`,
      '/*',
    );
    const imports = [...this.imports]
      .flatMap(([specifier, names]) => this.importLines(specifier, names))
      .sort();
    return `${[header + imports.join('\n'), ...this.declarations].join('\n\n')}\n`;
  }

  private importLines(specifier: string, names: ReadonlyMap<string, string>): string[] {
    const named = [...names]
      .filter(([name]) => name !== '*')
      .sort()
      .map(
        ([name, local]) =>
          `${this.usedAsValues.has(local) ? '' : 'type '}${name === local ? name : `${name} as ${local}`}`,
      );
    return [
      ...(names.has('*') ? [`import type * as ${names.get('*')} from ${literal(specifier)};`] : []),
      ...(named.length > 0 ? [`import { ${named.join(', ')} } from ${literal(specifier)};`] : []),
    ];
  }

  private importValue(specifier: string, name: string, wanted = name): string {
    const local = this.importName(specifier, name, wanted);
    this.usedAsValues.add(local);
    return local;
  }

  private importName(specifier: string, name: string, wanted = name): string {
    const names = this.imports.get(specifier) ?? new Map<string, string>();
    this.imports.set(specifier, names);
    if (!names.has(name)) names.set(name, this.names.take(wanted));
    return names.get(name)!;
  }

  private modulesThatMayExport(symbol: ts.Symbol): [specifier: string, module: ts.Symbol][] {
    const { program, checker } = this.loaded;
    const ownFiles = program.getSourceFiles().filter((file) => !isInLibrary(file));
    const packages = ownFiles
      .flatMap((file) => file.statements.filter(ts.isImportDeclaration))
      .map(({ moduleSpecifier }) => moduleSpecifier as ts.StringLiteral)
      .filter(({ text }) => !ts.isExternalModuleNameRelative(text))
      .map((node) => [node.text, node] as const)
      .sort(([first], [second]) => (first < second ? -1 : 1));
    const home = symbol.declarations![0].getSourceFile();
    const candidates = isInLibrary(home) ? packages : [[this.specifierOf(home), home] as const, ...packages];
    return candidates.flatMap(([specifier, node]) => {
      const module = checker.getSymbolAtLocation(node);
      return module ? [[specifier, module]] : [];
    });
  }

  private specifierOf({ fileName }: ts.SourceFile): string {
    const path = relative(resolve(this.folder), fileName).replaceAll(sep, '/');
    const [ending, replacement] = JAVASCRIPT_ENDINGS.find(([each]) => path.endsWith(each)) ?? ['', ''];
    return `${dirname(path).startsWith('..') ? '' : './'}${path.slice(0, path.length - ending.length)}${replacement}`;
  }
}
