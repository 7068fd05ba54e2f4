// Finds, from their syntax alone, the calls and assignments by which a script may change something that it imports.
import type { AnyNode, Pattern } from 'acorn';
import { withoutComments } from './edits.js';
import { acornWalk } from './parser.js';
import type { UserScript } from './scripts.js';

export interface Statement {
  /** The names in what it calls or assigns to, such as `Decimal` and `set`, with aliases spelt out. */
  readonly chain: readonly string[];
  /** The same for a call's first argument. */
  readonly subject: readonly string[];
  readonly kind: 'assignment' | 'call';
  /**
   * Whether the call has several arguments, and the first is not a string. The call may then change only that first
   * argument.
   */
  readonly hasTarget: boolean;
  /** Whether an arrow gives back its result, as in `plugIns.forEach((each) => dayjs.extend(each))`. */
  readonly isArrowBody: boolean;
  /** Where its first name is declared, if that is as a new object. */
  readonly creation: AnyNode | undefined;
  /** Its result is dropped or it is given only options, and it is not in a function that is meant for workers. */
  readonly isForEffect: boolean;
  readonly offset: number;
}

/** A variable that is another name for a path, or that holds a new object and so has no `chain`. */
interface Local {
  readonly chain: readonly string[];
  readonly declaration: AnyNode;
  readonly block: AnyNode;
}

export interface Statements {
  readonly statements: readonly Statement[];
  /** The specifier behind each name that an import, a `require` or a compiler's form of either binds. */
  readonly imports: ReadonlyMap<string, string>;
  /** The offsets of the imports that bind nothing, by specifier. */
  readonly bareImports: ReadonlyMap<string, number>;
}

const LOADING =
  /^(?:await )?(?:[\w$.]+\()?(?:require|import|__vite_ssr_import__)\(["']([^"']+)["'][^)]*\)+[\w$.]*$/;
const known = new WeakMap<UserScript, Statements>();

export function statementsOf(script: UserScript): Statements {
  if (!known.has(script)) known.set(script, readStatements(script));
  return known.get(script)!;
}

/** The specifier, if the expression only loads a module. */
export function loadedSpecifierOf(node: AnyNode, script: UserScript): string | undefined {
  return LOADING.exec(loadingText(node, script))?.[1];
}

/** Istanbul puts a counter before an initialiser. */
export function loadingText(node: AnyNode, script: UserScript): string {
  const { start, end } = node.type === 'SequenceExpression' ? node.expressions.at(-1)! : node;
  return end - start > 1000 ? '' : withoutComments(script.text.slice(start, end));
}

function readStatements(script: UserScript): Statements {
  const statements: Omit<Statement, 'creation'>[] = [];
  const locals = new Map<string, Local[]>();
  const imports = new Map<string, string>();
  const bareImports = new Map<string, number>();
  // In `require('x').set()`, the specifier stands for a name.
  const pathIn = (node: AnyNode): string[] =>
    namePathOf(node, (root) => {
      const isLoading =
        root.type === 'CallExpression'
          ? namePathOf(root.callee)[0] === 'require'
          : root.type === 'AwaitExpression';
      const specifier = isLoading ? loadedSpecifierOf(root, script) : undefined;
      if (specifier === undefined) return [];
      imports.set(`'${specifier}'`, specifier);
      return [`'${specifier}'`];
    });
  acornWalk().fullAncestor(script.program(), (visited, _state, visitedAncestors) => {
    const [node, ancestors] = [visited as AnyNode, visitedAncestors as AnyNode[]];
    if (node.type === 'ImportDeclaration') {
      for (const { local } of node.specifiers) imports.set(local.name, String(node.source.value));
      if (node.specifiers.length === 0) bareImports.set(String(node.source.value), node.start);
    } else if (node.type === 'VariableDeclarator' && node.init) {
      const specifier = loadedSpecifierOf(node.init, script);
      const start = specifier === undefined ? namePathOf(node.init) : [];
      const block = ancestors.findLast(({ type }) => type === 'BlockStatement' || type === 'Program')!;
      for (const [name, path] of namesIn(node.id)) {
        if (specifier !== undefined) imports.set(name, specifier);
        else if (start.length > 0 || /^(New|Object|Array)Expression/.test(node.init.type)) {
          if (!locals.has(name)) locals.set(name, []);
          locals
            .get(name)!
            .push({ chain: start.length > 0 ? [...start, ...path] : [], declaration: node, block });
        }
      }
    } else if (node.type === 'ExportNamedDeclaration' && node.source) {
      for (const { exported } of node.specifiers)
        imports.set(namePathOf(exported)[0], String(node.source.value));
    } else if (node.type === 'ExpressionStatement') {
      const specifier = loadedSpecifierOf(node.expression, script);
      if (specifier !== undefined) bareImports.set(specifier, node.start);
    } else if (node.type === 'CallExpression' || node.type === 'AssignmentExpression') {
      const parameters = node.type === 'CallExpression' ? node.arguments : [];
      const chain = pathIn(node.type === 'CallExpression' ? node.callee : node.left);
      const subject = parameters.length > 0 ? pathIn(parameters[0]) : [];
      const isMerge = /^Object\.(assign|definePropert(y|ies))$/.test(chain.join('.'));
      const isCall = node.type === 'CallExpression' && !isMerge;
      const passedOn =
        node.type === 'AssignmentExpression' &&
        chain.at(-2) === 'exports' &&
        loadedSpecifierOf(node.right, script);
      if (passedOn) imports.set(chain.at(-1)!, passedOn);
      // A plain assignment changes a variable, and nothing that it named.
      if (node.type === 'AssignmentExpression' && chain.length === 1) return;
      const isGivenOptions =
        parameters.length === 1 &&
        parameters[0].type === 'ObjectExpression' &&
        OPTIONS.test(chain.at(-1) ?? '');
      statements.push({
        chain: isMerge ? [...subject, '[…]'] : chain,
        subject: isMerge ? [] : subject,
        kind: isCall ? 'call' : 'assignment',
        hasTarget: parameters.length > 1 && !parameters[0].type.endsWith('Literal'),
        isArrowBody:
          parameters.length > 0 &&
          ancestors.at(-2)?.type === 'ArrowFunctionExpression' &&
          !ancestors.some(isForWorkers),
        isForEffect: (!isCall || isGivenOptions || isDropped(ancestors)) && !ancestors.some(isForWorkers),
        offset: node.start,
      });
    }
  });
  const spelt = statements.map((each) => ({ ...each, ...expandAliases(each.chain, each.offset, locals) }));
  return { statements: spelt, imports, bareImports };
}

function expandAliases(
  chain: readonly string[],
  offset: number,
  locals: ReadonlyMap<string, readonly Local[]>,
): Pick<Statement, 'chain' | 'creation'> {
  const local = locals
    .get(chain[0])
    ?.findLast(({ declaration, block }) => declaration.end <= offset && offset < block.end);
  if (local === undefined || local.chain.length === 0) return { chain, creation: local?.declaration };
  return expandAliases([...local.chain, ...chain.slice(1)], local.declaration.start, locals);
}

/** The names that a pattern binds, each with its path in the value. */
function namesIn(pattern: Pattern, path: string[] = []): [name: string, path: string[]][] {
  if (pattern.type === 'Identifier') return [[pattern.name, path]];
  if (pattern.type !== 'ObjectPattern') return [];
  return pattern.properties.flatMap((property) =>
    property.type === 'Property' ? namesIn(property.value, [...path, ...namePathOf(property.key)]) : [],
  );
}

/** Empty unless it is a name or a path from one. Compilers write a call of an import as `(0, module.name)()`. */
export function namePathOf(node: AnyNode, otherStart: (root: AnyNode) => string[] = () => []): string[] {
  if (node.type === 'Identifier') return [node.name];
  if (node.type === 'SequenceExpression') return namePathOf(node.expressions.at(-1)!, otherStart);
  if (node.type !== 'MemberExpression') return otherStart(node);
  const start = namePathOf(node.object, otherStart);
  const step = node.property.type === 'Identifier' && !node.computed ? node.property.name : '[…]';
  return start.length === 0 ? [] : [...start, step];
}

/** `ancestors` ends with the call. In `a.use(x).use(y)`, both calls count. */
function isDropped(ancestors: readonly AnyNode[]): boolean {
  const user = ancestors.findLast((node, index) => {
    const child = ancestors.at(index + 1);
    if (child === undefined) return false;
    if (node.type === 'CallExpression') return node.callee !== child || !SETTING.test(methodName(child));
    if (node.type === 'ConditionalExpression') return node.test === child;
    if (node.type === 'UnaryExpression') return node.operator !== 'void';
    return !/^(Await|Chain|Sequence|Logical|Member)Expression$/.test(node.type);
  })!;
  return user.type === 'ExpressionStatement';
}

function methodName(callee: AnyNode): string {
  return callee.type === 'MemberExpression' ? (namePathOf(callee.property).at(0) ?? '') : '';
}

function isForWorkers(node: AnyNode): boolean {
  if (node.type === 'MethodDefinition') return namePathOf(node.key)[0] === 'open';
  if (node.type !== 'CallExpression') return false;
  return methodName(node.callee) === 'addWorkerSetup' || namePathOf(node.callee).at(-1) === 'perWorker';
}

/** With an object literal alone, these are settings even if their result is used, as an arrow's body is. */
const OPTIONS = /^(set|config)$/;

/** How libraries name the functions that change their settings. */
export const SETTING =
  /^(add|config|configure|connect|define|disable|enable|extend|import|init|initialize|install|locale|mixin|override|plugin|register|seed|set|setup|update|use)(?![a-z])/;
