// The checker forgets an alias such as `type Count = number`, so its tags are found through the syntax.
import { ts } from 'ts-morph';
import { targetOf } from './program.js';
import { type Tag, tagOf } from './tags.js';

/** A type as the user wrote it. */
export interface WrittenType {
  readonly type: ts.Type;
  readonly node: ts.TypeNode;
  /** That of the nearest alias which led here. */
  readonly storedAs?: Tag;
}

/** The node, and then what it stands for: the members of a union, and the body of an alias. */
export function writtenTypes(
  node: ts.TypeNode | undefined,
  checker: ts.TypeChecker,
  storedAs?: Tag,
): WrittenType[] {
  if (node === undefined) return [];
  if (isWrapper(node)) return writtenTypes(node.type, checker, storedAs);
  const self = { type: checker.getTypeFromTypeNode(node), node, storedAs };
  if (ts.isUnionTypeNode(node))
    return [self, ...node.types.flatMap((member) => writtenTypes(member, checker, storedAs))];
  const name = ts.isTypeReferenceNode(node) ? checker.getSymbolAtLocation(node.typeName) : undefined;
  const symbol = name && targetOf(name, checker);
  const alias = symbol?.declarations?.find(ts.isTypeAliasDeclaration);
  if (alias === undefined || alias.typeParameters) return [self];
  const tag = storedAs ?? tagOf(symbol, 'storedAs');
  return [{ ...self, storedAs: tag }, ...writtenTypes(alias.type, checker, tag)];
}

/** The nodes for the elements of an array or a tuple, or for the arguments of `Set`, `Map` or `Record`. */
export function elementNodes(node: ts.TypeNode | undefined): readonly ts.TypeNode[] {
  if (node === undefined) return [];
  if (ts.isArrayTypeNode(node)) return [node.elementType];
  if (ts.isTupleTypeNode(node)) return node.elements;
  return (ts.isTypeReferenceNode(node) && node.typeArguments) || [];
}

function isWrapper(node: ts.TypeNode): node is ts.TypeNode & { type: ts.TypeNode } {
  return (
    ts.isParenthesizedTypeNode(node) ||
    ts.isNamedTupleMember(node) ||
    ts.isOptionalTypeNode(node) ||
    (ts.isTypeOperatorNode(node) && node.operator === ts.SyntaxKind.ReadonlyKeyword)
  );
}
