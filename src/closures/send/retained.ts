import type { AnyNode } from 'acorn';
import type { Scope } from './inspector.js';
import { analyzeScopes, parseFragment } from './parser.js';
import type { UserScript } from './scripts.js';

const COMMONJS_NAMES = ['exports', 'require', 'module', '__filename', '__dirname', 'arguments'];
const topLevelNames = new WeakMap<UserScript, ReadonlySet<string>>();

/** The scopes that a function retains, apart from its module's. These ship whole when it is not cleaned. */
export function enclosingFunctionScopes(scopes: readonly Scope[], script: UserScript): Scope[] {
  const moduleScope = scopes.findIndex((scope) => isModuleScope(scope, script));
  return scopes.slice(0, moduleScope === -1 ? undefined : moduleScope);
}

/** V8 reports a CommonJS module's scope as that of an anonymous function, so it is recognised by its variables. */
function isModuleScope({ description, object }: Scope, script: UserScript): boolean {
  if (description === 'Module' || description === 'Script') return true;
  if (script.isModule || description !== 'Closure') return false;
  if (!topLevelNames.has(script)) topLevelNames.set(script, readTopLevelNames(script.text));
  return Object.keys(object).every((name) => topLevelNames.get(script)!.has(name));
}

function readTopLevelNames(text: string): Set<string> {
  const program = parseFragment(text);
  const blocks: unknown[] = [program, text.startsWith('__filename=') && calleeOf(program.body.at(-1))];
  const scopes = analyzeScopes(program).scopes.filter((scope) => blocks.includes(scope.block));
  return new Set([...COMMONJS_NAMES, ...scopes.flatMap((scope) => [...scope.set.keys()])]);
}

/** tsx wraps a CommonJS module in a function that it calls at once. */
function calleeOf(statement: AnyNode | undefined): AnyNode | undefined {
  const expression = statement?.type === 'ExpressionStatement' ? statement.expression : undefined;
  return expression?.type === 'CallExpression' ? expression.callee : undefined;
}
