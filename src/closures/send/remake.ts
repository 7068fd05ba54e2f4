// A value that cannot be sent is recreated on each worker, by evaluating the expression that defined it.
import type { AnyNode } from 'acorn';
import type { Variable } from 'eslint-scope';
import { type Callable, isObject } from '../values.js';
import type { Closure } from './captures.js';
import type { Definition } from './definitions.js';
import { recipe, Refusal, StandIn } from './description.js';
import { applyEdits, contains, type Edit, replace } from './edits.js';
import { readFunction } from './function-syntax.js';
import type { Packing } from './packing.js';
import { COVERAGE_FUNCTION } from './private-state.js';
import { namePathOf, statementsOf } from './statements.js';
import {
  commonJsNames,
  declarationOf,
  currentValueOf,
  importedValueOf,
  variablesAt,
  type SourceLocation,
} from './variables.js';

/** Holds the variables that are declared later, which a recursive schema names but does not use at once. */
const LATER = '$later';

/** The values that will be recreated on the workers, as found so far for one job. */
export class Remakes {
  readonly byValue = new Map<unknown, Remake>();
  /** The functions that stand for expressions. */
  readonly closures = new Map<unknown, Closure>();
  /** The variables that no function names, whose values V8 has dropped. */
  readonly #dropped = new Map<Variable, StandIn>();

  add(
    value: object,
    definition: Definition,
    refusal: Refusal,
    isInsidePerWorker: boolean,
    packing: Packing,
  ): void {
    const expressions = new Map<string, string>();
    const standIn = this.#evaluating(definition.expression, definition.location, packing, expressions);
    this.byValue.set(value, { definition, standIn, refusal, isInsidePerWorker, expressions });
  }

  #evaluating(
    node: AnyNode,
    location: SourceLocation,
    packing: Packing,
    expressions: Map<string, string>,
    name?: string,
  ): StandIn {
    const { script } = location;
    const text = script.text.slice(node.start, node.end);
    const wrap = (code: string): string =>
      name === undefined ? `() => (${code})` : `() => { const ${code}; return ${name}; }`;
    const visible = variablesAt(script, node.start);
    const object = commonJsNames(location);
    const later: Record<string, unknown> = {};
    const earlier: unknown[] = [];
    const edits: Edit[] = [];
    expressions.set('id' in node && node.id ? namePathOf(node.id).join() : '', wrap(text));
    const { freeVariables } = readFunction(wrap(text));
    // tsc keeps an exported constant nowhere else.
    for (const member of freeVariables.get('exports')?.members ?? []) {
      if (script.text.lastIndexOf(`exports.${member} =`) < script.text.lastIndexOf('\n', node.start))
        earlier.push(Reflect.get(Object(location.exports), member));
    }
    for (const free of freeVariables.keys()) {
      const variable = visible.get(free);
      const declaration = variable && declarationOf(variable);
      if (variable === undefined || declaration === undefined) continue;
      const found = COVERAGE_FUNCTION.test(free)
        ? { value: undefined }
        : (currentValueOf(variable, location) ?? importedValueOf(variable, script, packing));
      if (found === undefined && Object.hasOwn(object, free)) continue;
      const value =
        found === undefined ? this.#declaredAgain(variable, location, packing, expressions) : found.value;
      const isConstant = declaration.type === 'VariableDeclarator' && !statementsOf(script).imports.has(free);
      if (isConstant && declaration.end >= node.end) {
        later[free] = value;
        const uses = variable.references.map(({ identifier }) => identifier as unknown as AnyNode);
        for (const use of uses.filter((each) => contains(node, each)))
          edits.push(
            replace({ start: use.start - node.start, end: use.end - node.start }, `${LATER}.${free}`),
          );
      } else {
        object[free] = value;
        if (isConstant && isObject(value)) earlier.push(value);
      }
    }

    const source = wrap(applyEdits(text, edits, { line: 0, column: 0 }).code);
    const target = (() => {}) as unknown as Callable;
    const scopes = [{ description: 'Block', object: { ...object, [LATER]: later } }];
    const offset = Math.max(0, node.start - source.indexOf(text.slice(0, 1), '() => ('.length));
    this.closures.set(target, { target, source, syntax: readFunction(source), scopes, script, offset });
    // The parameters are not used, but have to be made first.
    return new StandIn(recipe(target, 'call', [undefined, ...earlier]));
  }

  #declaredAgain(
    variable: Variable,
    location: SourceLocation,
    packing: Packing,
    expressions: Map<string, string>,
  ): StandIn {
    const known = this.#dropped.get(variable);
    if (known !== undefined) return known;
    const { name, defs, references } = variable;
    const node = declarationOf(variable)!;
    const isChanged =
      references.some((reference) => reference.isWrite() && !reference.init) ||
      statementsOf(location.script).statements.some(
        ({ chain, subject, isForEffect }) =>
          isForEffect &&
          ((chain[0] === name && chain.length > 1) || (chain[0] === 'Object' && subject[0] === name)),
      );
    const canRun =
      node.type === 'VariableDeclarator'
        ? Boolean(node.init) && node.init?.type !== 'AwaitExpression'
        : ['FunctionName', 'ClassName'].includes(defs[0].type);
    const specifier = statementsOf(location.script).imports.get(name);
    if (specifier !== undefined && !canRun) {
      throw new Refusal(
        `it was made from an import of "${specifier}", which drey cannot find among the loaded modules`,
        "Import that module by a relative path, or create the value inside perWorker's function.",
      );
    }
    if (isChanged || !canRun) {
      throw new Refusal(
        `the value of ${name}, from which it was made, is no longer known`,
        `Export ${name}, or create it in open().`,
      );
    }
    const standIn = new StandIn({ form: { kind: 'weak-entry' } });
    this.#dropped.set(variable, standIn);
    const result = node.type === 'VariableDeclarator' ? name : undefined;
    return Object.assign(standIn, this.#evaluating(node, location, packing, expressions, result));
  }
}

export interface Remake {
  readonly definition: Definition;
  readonly standIn: StandIn;
  /** Why it cannot travel. */
  readonly refusal: Refusal;
  /** Whether it is reached through `perWorker`, which allows it to have side effects. */
  readonly isInsidePerWorker: boolean;
  /** The functions that run again, by the name that each declares. */
  readonly expressions: ReadonlyMap<string, string>;
}
