export interface Import {
  readonly specifier: string;
  readonly exportName: string;
}

const IMPORT_DECLARATION = /\bimport\b([^;'"()]*)\bfrom\s*["']([^"']+)/g;
const DESTRUCTURED_REQUIRE = /\{([^{}=]*)\}\s*=\s*require\(["']([^"']+)/g;

/** A script's imports by local name. They are only hints, checked against real values, so patterns spare a parse. */
export function readImports(text: string): Map<string, Import> {
  const imports = new Map<string, Import>();
  for (const [, clause, specifier] of [
    ...text.matchAll(IMPORT_DECLARATION),
    ...text.matchAll(DESTRUCTURED_REQUIRE),
  ]) {
    for (const binding of clause.split(',')) {
      const names = binding.match(/[\w$]+/g);
      if (names !== null) imports.set(names.at(-1)!, { specifier, exportName: names[0] });
    }
  }
  return imports;
}
