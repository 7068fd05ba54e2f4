// Finds the expression in the user's source that made a value.
import { fileURLToPath } from 'node:url';
import { types } from 'node:util';
import type { AnyNode } from 'acorn';
import { isFunction, isObject, ownValue } from '../values.js';
import { ownProperties } from './description.js';
import { requireIndexed, namespaceOfLoadedModule } from './export-index.js';
import type { Packing } from './packing.js';
import { commonJsModules, originOf, type UserScript, userScripts } from './scripts.js';
import { namePathOf, loadedSpecifierOf } from './statements.js';
import { declarationOf, currentValueOf, variablesAt, type SourceLocation } from './variables.js';

export interface Definition {
  /** The variable, export or property that holds it. */
  readonly name: string;
  readonly expression: AnyNode;
  readonly location: SourceLocation;
}

type Binding = readonly [name: string, expression: AnyNode | null | undefined, value: unknown];

/** Looks first among the variables that the job's functions can see, and then among the exports of other modules. */
export function findDefinition(value: object, packing: Packing): Definition | undefined {
  const search = (locations: Iterable<SourceLocation>): Definition | undefined => {
    for (const location of locations) {
      const found = bindingsAt(location).flatMap(withMembers);
      const binding = found.find(
        ([, node, held]) => held === value && node && makesValue(node, location.script),
      );
      if (binding !== undefined) return { name: binding[0], expression: binding[1]!, location };
    }
    return undefined;
  };
  const closures = [...packing.closures.values()].filter(
    ({ target, scopes }) =>
      !packing.remakes.closures.has(target) && scopes.some(({ object }) => holds(object, value, 3)),
  );
  return (
    search(closures.map((closure) => ({ ...closure, exports: commonJsExportsOf(closure.script) }))) ??
    search(exportingModules(value, packing))
  );
}

/** Whether the object holds the value, at most `depth` levels down. Only a module's getters are run. */
function holds(holder: unknown, value: object, depth: number, isModule = false): boolean {
  if (holder === value) return true;
  if (depth === 0 || !isObject(holder) || Array.isArray(holder) || ArrayBuffer.isView(holder)) return false;
  if (types.isProxy(holder) && !isModule) return false;
  return Object.getOwnPropertyNames(holder).some((key) => {
    try {
      return holds(isModule ? Reflect.get(holder, key) : ownValue(holder, key), value, depth - 1);
    } catch {
      // It is not initialised yet.
      return false;
    }
  });
}

function commonJsExportsOf({ shipped }: UserScript): unknown {
  return commonJsModules[fileURLToPath(shipped.url)]?.exports;
}

function* exportingModules(value: object, packing: Packing): Generator<SourceLocation> {
  // Importing a module that is waiting for this job would never finish.
  const running = new Set([...packing.closures.values()].map(({ script }) => script.shipped.url));
  const mayWait = ({ text, shipped: { url } }: UserScript): boolean =>
    /\bawait\b/.test(text) && (running.has(url) || fileURLToPath(url) === process.argv[1]);
  const scripts = userScripts(packing.inspector).filter(
    (script) => !script.isModule || (/\bexport\b/.test(script.text) && !mayWait(script)),
  );
  requireIndexed(scripts.filter(({ isModule }) => isModule).map(({ shipped }) => shipped.url));
  const exportsOf = (script: UserScript): unknown =>
    script.isModule ? namespaceOfLoadedModule(script.shipped.url) : commonJsExportsOf(script);
  const modules = [
    ...Array.from(packing.modules.narrowed, (exports) => ({ script: undefined, exports })),
    ...scripts.map((script) => ({ script, exports: exportsOf(script) })),
  ];
  for (const { script, exports } of modules) {
    if (!isObject(exports) || !holds(exports, value, 3, true)) continue;
    // A function of the module, or the getter that a compiler wrote for an export, shows more of its variables.
    for (const [, { get, value: held }] of ownProperties(exports)) {
      const member: unknown = get ?? held;
      const internals =
        isFunction(member) && !types.isProxy(member) ? packing.inspector.internalsOf(member) : undefined;
      if (internals?.kind !== 'source') continue;
      const origin = originOf(internals.scriptId, packing.inspector);
      if (origin.kind !== 'user' || origin !== (script ?? origin)) continue;
      const offset = origin.offsetOf(Function.prototype.toString.call(member), internals.position);
      yield { script: origin, offset, scopes: internals.scopes, exports };
    }
    if (script !== undefined) yield { script, offset: 0, scopes: [], exports };
  }
}

function bindingsAt(location: SourceLocation): Binding[] {
  const { script, offset, exports } = location;
  const variables = [...variablesAt(script, offset).values()].flatMap((variable): Binding[] => {
    const node = declarationOf(variable);
    const isReassigned = variable.references.some((reference) => reference.isWrite() && !reference.init);
    if (node === undefined || isReassigned) return [];
    const expression =
      node.type !== 'VariableDeclarator' ? node : node.id.type === 'Identifier' ? node.init : undefined;
    return [[variable.name, expression, currentValueOf(variable, location)?.value]];
  });
  return isObject(exports) ? [...variables, ...exportedBindings(location, exports)] : variables;
}

function exportedBindings({ script }: SourceLocation, exports: object): Binding[] {
  return script
    .program()
    .body.flatMap((node): Binding[] => {
      if (node.type === 'ExportDefaultDeclaration')
        return [['default', node.declaration as AnyNode, Reflect.get(exports, 'default')]];
      const declared = node.type === 'VariableDeclaration' ? node.declarations[0].init : undefined;
      const assignment = node.type === 'ExpressionStatement' ? node.expression : declared;
      if (assignment?.type !== 'AssignmentExpression') return [];
      const match = /^(?:module\.)?exports(?:\.(\w+))?$/.exec(namePathOf(assignment.left).join('.'));
      const name = match?.at(1);
      return match
        ? [[name ?? 'exports', assignment.right, name ? Reflect.get(exports, name) : exports]]
        : [];
    })
    .flatMap(withMembers)
    .map(([name, node, value]) => {
      // As in `module.exports = { Order }`.
      const variable =
        node?.type === 'Identifier' ? variablesAt(script, node.start).get(node.name) : undefined;
      const declaration = variable && declarationOf(variable);
      return declaration?.type === 'VariableDeclarator'
        ? [variable!.name, declaration.init, value]
        : [name, node, value];
    });
}

/** A binding, and the properties of an object literal or the static fields of a class that it holds. */
function withMembers([name, node, value]: Binding): Binding[] {
  // Babel and Istanbul wrap an initialiser in these.
  if (node?.type === 'AssignmentExpression') return withMembers([name, node.right, value]);
  if (node?.type === 'SequenceExpression') return withMembers([name, node.expressions.at(-1), value]);
  if (!node || !isObject(value)) return [];
  const isClass = node.type === 'ClassDeclaration' || node.type === 'ClassExpression';
  const members = node.type === 'ObjectExpression' ? node.properties : isClass ? node.body.body : [];
  return [
    [name, node, value],
    ...members.flatMap((member) => {
      const key = 'key' in member && !member.computed ? namePathOf(member.key).at(0) : undefined;
      return key !== undefined && 'value' in member
        ? withMembers([key, member.value, ownValue(value, key)])
        : [];
    }),
  ];
}

function makesValue(node: AnyNode, script: UserScript): boolean {
  if (node.type === 'MemberExpression') return makesValue(node.object, script);
  const isCall = ['CallExpression', 'NewExpression', 'TaggedTemplateExpression'].includes(node.type);
  return isCall && loadedSpecifierOf(node, script) === undefined;
}
