// `drey generate types.ts`: a description for each exported interface, type alias and enum.
import { basename } from 'node:path';
import { ts } from 'ts-morph';
import { comment, SchemaFileError } from '../module.js';
import { definesNothing } from '../schema-file.js';
import type { Declaration } from './declarations.js';
import { Describer } from './describer.js';
import { Output } from './output.js';
import { checkNamesResolve, type LoadedFile, loadFile, targetOf } from './program.js';
import { tagOf } from './tags.js';
import { ownNameOf } from './type-kinds.js';

const { Class, Enum, Interface, TypeAlias } = ts.SymbolFlags;

/** The text of a module that is to be saved in `folder`. One error lists every export that cannot be described. */
export function describeFile(path: string, folder: string): string {
  const loaded = loadFile(path);
  const { checker } = loaded;
  const all = exportedTypes(loaded);
  const generic = all.filter(({ symbol }) => hasTypeParameters(symbol));
  const exported = all.filter((each) => !generic.includes(each));
  if (exported.length === 0)
    throw definesNothing(path, 'an exported interface, type alias or enum without type parameters');

  const output = new Output(loaded, folder, new Set(exported.map(({ constant }) => constant)));
  const { declarations } = new Describer(checker, output, exported);
  const mistakes = new Set<string>();
  const checked = new Set<ts.Symbol>();
  for (const declaration of exported) {
    try {
      checkNamesResolve(declaration.symbol, checker, checked);
      declarations.write(declaration);
    } catch (error) {
      if (!(error instanceof SchemaFileError)) throw error;
      mistakes.add(error.message);
    }
  }
  if (mistakes.size > 0) throw new SchemaFileError([...mistakes].join('\n'));
  for (const { constant } of generic)
    output.add(
      comment(
        `${constant} has type parameters. To describe it, export an alias that gives its arguments.`,
        '/*',
      ).trimEnd(),
    );
  return output.text(basename(path));
}

/** Sorted, so that reordering the source leaves the output as it is. */
function exportedTypes({ checker, file }: LoadedFile): Declaration[] {
  const module = checker.getSymbolAtLocation(file);
  return (module ? checker.getExportsOfModule(module) : [])
    .flatMap((exported) => {
      const symbol = targetOf(exported, checker);
      if (!(symbol.flags & (Interface | TypeAlias | Enum)) || symbol.flags & Class || tagOf(symbol, 'ignore'))
        return [];
      const name = ownNameOf(symbol);
      const constant = exported.name === 'default' ? name : exported.name;
      return {
        type: checker.getDeclaredTypeOfSymbol(symbol),
        name,
        constant,
        symbol,
        exportName: exported.name,
      };
    })
    .sort((first, second) => (first.constant < second.constant ? -1 : 1))
    .filter((each, index, sorted) => each.constant !== sorted[index - 1]?.constant);
}

function hasTypeParameters({ declarations = [] }: ts.Symbol): boolean {
  return declarations.some(
    (each) => (ts.isInterfaceDeclaration(each) || ts.isTypeAliasDeclaration(each)) && each.typeParameters,
  );
}
