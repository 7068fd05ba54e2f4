// Finds out from its source whether a function object created the value in each field, or received it from the caller.
// Threads use this to find writes that would be lost, and the inline executor to choose what subtasks share.
import type { AnyNode, Expression, ExpressionStatement, ObjectExpression, Pattern, Program } from 'acorn';
import { acornWalk, parseFragment } from './send/parser.js';
import { namePathOf } from './send/statements.js';
import { isNative, sourceOf } from './values.js';

/**
 * A `shell` is a new object that may contain values from the caller. A map gives the origin of each field that it
 * knows.
 */
export type Origin = 'own' | 'handed' | 'shell' | FieldOrigins;
export type FieldOrigins = ReadonlyMap<string, Origin>;

/** What a class's source says about its instances. */
export interface ClassFields {
  readonly origins: FieldOrigins;
  readonly takesParameters: boolean;
  /** Whether it has private fields, or functions that keep their `this`. A copy of its properties lacks those. */
  readonly isBoundToInstance: boolean;
}

type Locals = ReadonlyMap<string, Origin>;

const NO_LOCALS: Locals = new Map();

export function fieldsOfLiteral({ properties }: ObjectExpression, locals: Locals = NO_LOCALS): FieldOrigins {
  return new Map(
    properties.flatMap((property): [string, Origin][] =>
      property.type === 'Property' ? [[nameOf(property.key), originOf(property.value, locals)]] : [],
    ),
  );
}

const knownClasses = new WeakMap<object, Map<Origin, ClassFields>>();

/** Reads a class, or a constructor function. `parameters` is the origin of what its constructor was given. */
export function readClassFields(owner: object, parameters: Origin = 'handed'): ClassFields {
  if (isNative(owner)) return { origins: new Map(), takesParameters: true, isBoundToInstance: true };
  const known = knownClasses.get(owner) ?? new Map<Origin, ClassFields>();
  knownClasses.set(owner, known);
  if (!known.has(parameters))
    known.set(parameters, readClass(parseFragment(`(${sourceOf(owner)})`), parameters));
  return known.get(parameters)!;
}

function readClass(program: Program, parameterOrigin: Origin): ClassFields {
  const parameters = constructorParametersOf(program);
  const locals = new Map(
    parameters.map((each) => [nameOf(each.type === 'AssignmentPattern' ? each.left : each), parameterOrigin]),
  );
  const fields = new Map<string, Origin>();
  let isBoundToInstance = false;
  const note = (key: AnyNode, value: AnyNode | null | undefined, ancestors: AnyNode[]): void => {
    if (!value || fields.get(nameOf(key)) === 'handed') return;
    const method = ancestors.find((node) => node.type === 'MethodDefinition');
    if (method === undefined || method.kind === 'constructor') {
      // Compilers declare a field with `void 0`.
      if (value.type !== 'UnaryExpression') fields.set(nameOf(key), originOf(value, locals));
    } else if (value.type === 'Identifier' && method.value.params.some((p) => nameOf(p) === value.name)) {
      fields.set(nameOf(key), 'handed');
    } else if (!fields.has(nameOf(key)) && originOf(value, NO_LOCALS) === 'own') {
      fields.set(nameOf(key), 'own');
    }
  };
  acornWalk().fullAncestor(program, (visited, _state, visitedAncestors) => {
    const [node, ancestors] = [visited as AnyNode, visitedAncestors as AnyNode[]];
    isBoundToInstance ||= isPrivateState(node) || keepsThis(node, ancestors);
    if (node.type === 'VariableDeclarator' && node.init)
      locals.set(nameOf(node.id), originOf(node.init, locals));
    if (node.type === 'PropertyDefinition' && !node.static) note(node.key, node.value, ancestors);
    if (node.type === 'AssignmentExpression' && node.left.type === 'MemberExpression') {
      if (isThis(node.left.object)) note(node.left.property, node.right, ancestors);
    }
    // Compilers set fields through helpers: __publicField(this, "name", value), _set(_name, this, value).
    if (
      node.type === 'CallExpression' &&
      node.arguments.length >= 3 &&
      node.arguments.slice(0, 2).some(isThis)
    ) {
      const [first, second, value] = node.arguments;
      const defined = value.type === 'ObjectExpression' && nameOf(node.callee) === 'defineProperty';
      const held = defined
        ? value.properties.find((p) => p.type === 'Property' && nameOf(p.key) === 'value')
        : value;
      note(isThis(first) ? second : first, held?.type === 'Property' ? held.value : held, ancestors);
    }
  });
  return { origins: fields, takesParameters: parameters.length > 0, isBoundToInstance };
}

function constructorParametersOf({ body: [statement] }: Program): readonly Pattern[] {
  const { expression } = statement as ExpressionStatement;
  if (expression.type === 'FunctionExpression') return expression.params;
  const members = expression.type === 'ClassExpression' ? expression.body.body : [];
  return members.flatMap((each) =>
    each.type === 'MethodDefinition' && each.kind === 'constructor' ? each.value.params : [],
  );
}

/** Compilers turn a private member into calls of helpers, such as `__privateAdd` and `__classPrivateFieldGet`. */
function isPrivateState(node: AnyNode): boolean {
  if (node.type === 'MemberExpression') return node.property.type === 'PrivateIdentifier';
  const helper =
    node.type === 'CallExpression' && node.arguments.some(isThis) ? namePathOf(node.callee).join() : '';
  return helper.toLowerCase().includes('private');
}

/** Whether the node is a `this` that an arrow function or `bind` keeps while the instance is being made. */
function keepsThis(node: AnyNode, ancestors: readonly AnyNode[]): boolean {
  if (!isThis(node)) return false;
  if (ancestors.some((each) => each.type === 'MethodDefinition' && each.kind !== 'constructor')) return false;
  const parent = ancestors.at(-2);
  const isBound = parent?.type === 'CallExpression' && nameOf(parent.callee) === 'bind';
  return isBound || ancestors.some(({ type }) => type === 'ArrowFunctionExpression');
}

function originOf(node: AnyNode, locals: Locals): Origin {
  const anyHanded = (nodes: readonly (AnyNode | null)[]): boolean =>
    nodes.some((each) => each !== null && involvesCallerData(originOf(each, locals)));
  const either = (...branches: Expression[]): Origin =>
    branches.map((branch) => originOf(branch, locals)).find(involvesCallerData) ?? 'own';
  switch (node.type) {
    case 'Identifier':
      return locals.get(node.name) ?? 'handed';
    case 'MemberExpression':
      return isThis(node.object) || !anyHanded([node.object]) ? 'own' : 'handed';
    case 'ChainExpression':
      return originOf(node.expression, locals);
    case 'SequenceExpression':
      return originOf(node.expressions.at(-1)!, locals);
    case 'SpreadElement':
      return originOf(node.argument, locals);
    case 'LogicalExpression':
      return either(node.left, node.right);
    case 'ConditionalExpression':
      return either(node.consequent, node.alternate);
    case 'ObjectExpression':
      return fieldsOfLiteral(node, locals);
    case 'ArrayExpression':
      return anyHanded(node.elements) ? 'shell' : 'own';
    case 'CallExpression': {
      if (
        !/^Object\.(assign|freeze|seal)$/.test(namePathOf(node.callee).join('.')) ||
        !anyHanded(node.arguments)
      )
        return 'own';
      // These functions return their first argument. Compilers turn an object spread into a call of `Object.assign`.
      const literals = node.arguments.filter((each) => each.type === 'ObjectExpression');
      return originOf(node.arguments[0], locals) === 'handed'
        ? 'handed'
        : new Map(literals.flatMap((literal) => [...fieldsOfLiteral(literal, locals)]));
    }
    case 'NewExpression':
      return anyHanded(node.arguments) ? 'shell' : 'own';
    default:
      return 'own';
  }
}

function involvesCallerData(origin: Origin): boolean {
  return typeof origin === 'string' ? origin !== 'own' : [...origin.values()].some(involvesCallerData);
}

function isThis(node: AnyNode): boolean {
  return node.type === 'ThisExpression' || nameOf(node) === '_this';
}

function nameOf(node: AnyNode): string {
  if (node.type === 'MemberExpression') return nameOf(node.property);
  if (node.type === 'PrivateIdentifier') return `#${node.name}`;
  return node.type === 'Identifier' ? node.name : node.type === 'Literal' ? String(node.value) : '';
}
