// Loads a TypeScript file as its project's tsconfig.json would have it.
import { dirname, resolve } from 'node:path';
import { Project, ts } from 'ts-morph';
import { SchemaFileError } from '../module.js';
import { readSchemaFile } from '../schema-file.js';
import { errorAt } from './location.js';

export interface LoadedFile {
  readonly program: ts.Program;
  readonly checker: ts.TypeChecker;
  readonly file: ts.SourceFile;
}

/** Without strictNullChecks the checker forgets null and undefined. A bundler's resolution finds the most imports. */
const FIXED_OPTIONS: ts.CompilerOptions = {
  strictNullChecks: true,
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
};

export function loadFile(path: string): LoadedFile {
  const text = readSchemaFile(path);
  const config = configFor(resolve(path), ts.findConfigFile(dirname(resolve(path)), ts.sys.fileExists));
  const project = new Project({
    compilerOptions: {
      target: ts.ScriptTarget.ESNext,
      types: ['*'],
      configFilePath: resolve(dirname(path), 'tsconfig.json'),
      ...config?.options,
      ...FIXED_OPTIONS,
    },
  });
  // Declaration files may declare global types, which no import leads to.
  for (const name of config?.fileNames ?? []) if (name.endsWith('.d.ts')) project.addSourceFileAtPath(name);
  const { compilerNode: file } = project.createSourceFile(resolve(path), text, { overwrite: true });
  const program = project.getProgram().compilerObject;
  const [mistake] = program.getSyntacticDiagnostics(file);
  if (mistake) throw errorAt(file, ts.flattenDiagnosticMessageText(mistake.messageText, ' '), mistake.start);
  return { program, checker: program.getTypeChecker(), file };
}

/** The config, or else the first of its references that includes the file, as in a Vite project. */
function configFor(file: string, configPath: string | undefined): ts.ParsedCommandLine | undefined {
  if (configPath === undefined) return undefined;
  const config = parseConfig(configPath);
  const references = config.projectReferences?.map(ts.resolveProjectReferencePath) ?? [];
  const includesFile = ({ fileNames }: ts.ParsedCommandLine): boolean =>
    fileNames.some((name) => resolve(name) === file);
  return includesFile(config) ? config : (references.map(parseConfig).find(includesFile) ?? config);
}

function parseConfig(path: string): ts.ParsedCommandLine {
  return ts.getParsedCommandLineOfConfigFile(path, undefined, {
    ...ts.sys,
    onUnRecoverableConfigFileDiagnostic({ messageText }) {
      throw new SchemaFileError(`${path}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`);
    },
  })!;
}

/** The symbol behind any imports and re-exports. */
export function targetOf(symbol: ts.Symbol, checker: ts.TypeChecker): ts.Symbol {
  return symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
}

/** Whether the node lies in a package or in TypeScript's own library, which the user cannot edit. */
export function isInLibrary(node: ts.Node): boolean {
  return node.getSourceFile().fileName.split('/').includes('node_modules');
}

/** The checker takes a name that it cannot find for `any`, which would silently drop or loosen fields. */
export function checkNamesResolve(
  symbol: ts.Symbol,
  checker: ts.TypeChecker,
  checked = new Set<ts.Symbol>(),
): void {
  if (checked.has(symbol)) return;
  checked.add(symbol);
  const visit = (node: ts.Node): void => {
    const name = referencedName(node);
    if (name) {
      const type = checker.getTypeAtLocation(node);
      if (type.flags & ts.TypeFlags.Any && type !== checker.getAnyType())
        throw errorAt(
          node,
          `expected a type that TypeScript can find, got ${name.getText()}. Import it, or install its package.`,
        );
      const referenced = checker.getSymbolAtLocation(name);
      if (referenced) checkNamesResolve(targetOf(referenced, checker), checker, checked);
    }
    ts.forEachChild(node, visit);
  };
  for (const declaration of symbol.declarations ?? [])
    if (
      (ts.isInterfaceDeclaration(declaration) || ts.isTypeAliasDeclaration(declaration)) &&
      !isInLibrary(declaration)
    )
      visit(declaration);
}

function referencedName(node: ts.Node): ts.Node | undefined {
  if (ts.isTypeReferenceNode(node)) return node.typeName;
  if (ts.isExpressionWithTypeArguments(node)) return node.expression;
  if (ts.isTypeQueryNode(node)) return node.exprName;
  return ts.isImportTypeNode(node) ? node.qualifier : undefined;
}
