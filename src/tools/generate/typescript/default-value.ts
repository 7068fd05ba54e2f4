// The value of a @default tag. It is parsed and written again, so that a comment cannot put code into the module.
import { ts } from 'ts-morph';
import { keyOf, literal } from '../module.js';
import { errorAt } from './location.js';
import type { Tag } from './tags.js';

export interface DefaultContext {
  /** The expression for a global, such as `Date`. */
  global(name: string): string;
  /** The value of `Color.Red`, if the field has such a member. */
  enumMember(name: string): string | number | undefined;
}

const KEYWORDS = new Set(['true', 'false', 'null', 'undefined', 'NaN', 'Infinity']);
const CONSTRUCTORS = new Set(['Date', 'Map', 'Set', 'Uint8Array']);

export function defaultValueOf(tag: Tag, context: DefaultContext): string {
  const refuse = (): never => {
    throw errorAt(
      tag.node,
      `expected a value after @default, got '${tag.text}'. Write data alone, such as 0, 7n, 'new', [], Color.Red or new Date(0).`,
    );
  };
  const write = (node: ts.Expression): string => {
    if (ts.isStringLiteralLike(node)) return literal(node.text);
    if (ts.isNumericLiteral(node) || ts.isBigIntLiteral(node)) return node.text;
    if (
      ts.isPrefixUnaryExpression(node) &&
      node.operator === ts.SyntaxKind.MinusToken &&
      !ts.isPrefixUnaryExpression(node.operand)
    )
      return `-${write(node.operand)}`;
    if (ts.isArrayLiteralExpression(node)) return `[${node.elements.map(write).join(', ')}]`;
    if (ts.isObjectLiteralExpression(node))
      return node.properties.length === 0 ? '{}' : `{ ${node.properties.map(writeProperty).join(', ')} }`;
    if (ts.isNewExpression(node) && CONSTRUCTORS.has(node.expression.getText())) {
      const parameters = node.arguments?.map(write) ?? [];
      // Without an argument, a Date would be the time at which the program started.
      if (node.expression.getText() === 'Date' && parameters.length === 0) refuse();
      return `new ${context.global(node.expression.getText())}(${parameters.join(', ')})`;
    }
    if (ts.isPropertyAccessExpression(node)) return literal(context.enumMember(node.name.text) ?? refuse());
    return KEYWORDS.has(node.getText()) ? node.getText() : refuse();
  };
  const writeProperty = (property: ts.ObjectLiteralElementLike): string =>
    ts.isPropertyAssignment(property) && !ts.isComputedPropertyName(property.name)
      ? `${keyOf(property.name.text)}: ${write(property.initializer)}`
      : refuse();

  const source = `(${tag.text}\n)`;
  if (ts.transpileModule(source, { reportDiagnostics: true }).diagnostics?.length) refuse();
  const [statement, ...more] = ts.createSourceFile(
    'default.ts',
    source,
    ts.ScriptTarget.Latest,
    true,
  ).statements;
  return more.length === 0 &&
    ts.isExpressionStatement(statement) &&
    ts.isParenthesizedExpression(statement.expression)
    ? write(statement.expression.expression)
    : refuse();
}
