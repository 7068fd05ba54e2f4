// Questions about one of the checker's types.
import { ts } from 'ts-morph';
import { isInLibrary } from './program.js';

const { TypeFlags, SymbolFlags } = ts;

export type Primitive = 'string' | 'number' | 'bigint' | 'boolean';
export type LiteralValue = string | number | bigint | boolean;

export const membersOf = (type: ts.Type): readonly ts.Type[] => (type.isUnion() ? type.types : [type]);
export const isNull = (type: ts.Type): boolean => Boolean(type.flags & TypeFlags.Null);
export const isUndefined = (type: ts.Type): boolean =>
  Boolean(type.flags & (TypeFlags.Undefined | TypeFlags.Void));
export const isNever = (type: ts.Type): boolean => Boolean(type.flags & TypeFlags.Never);
export const isNullish = (type: ts.Type): boolean => isNull(type) || isUndefined(type);

/** Whether a field of this type can only be absent, as `other?: never` in a member of a union. */
export const isAlwaysAbsent = (type: ts.Type): boolean => membersOf(type).every(isUndefined);

/** A brand, as in `string & { brand: 'UserId' }`, does not exist at run time. */
export function withoutBrand(type: ts.Type): ts.Type {
  return (type.isIntersection() && type.types.find((part) => primitiveOf(part) !== undefined)) || type;
}

export function primitiveOf({ flags }: ts.Type): Primitive | undefined {
  if (flags & TypeFlags.StringLike) return 'string';
  if (flags & TypeFlags.NumberLike) return 'number';
  if (flags & TypeFlags.BigIntLike) return 'bigint';
  return flags & TypeFlags.BooleanLike ? 'boolean' : undefined;
}

export function literalOf(type: ts.Type, checker: ts.TypeChecker): LiteralValue | undefined {
  if (type.flags & TypeFlags.BooleanLiteral) return checker.typeToString(type) === 'true';
  if (!type.isLiteral()) return undefined;
  const { value } = type;
  return typeof value === 'object' ? BigInt(`${value.negative ? '-' : ''}${value.base10Value}`) : value;
}

/** The name of an enum's member. */
export function memberNameOf(type: ts.Type): string | undefined {
  const { symbol } = type;
  if (!(type.flags & TypeFlags.EnumLiteral)) return undefined;
  // An enum with one member has the type of that member.
  return symbol.flags & SymbolFlags.EnumMember ? symbol.name : String([...symbol.exports!.keys()][0]);
}

/** The name of a type that JavaScript or its host declares, such as `Date`, `Map` or `Buffer`. */
export function globalNameOf(type: ts.Type, checker: ts.TypeChecker): string | undefined {
  const symbol = type.getSymbol();
  if (!symbol?.declarations?.some(isInLibrary)) return undefined;
  return checker.resolveName(symbol.name, undefined, SymbolFlags.Type, false) === symbol
    ? symbol.name
    : undefined;
}

export function isClassInstance(type: ts.Type): boolean {
  return Boolean((type.getSymbol()?.flags ?? 0) & SymbolFlags.Class);
}

export function isCallable(type: ts.Type): boolean {
  return type.getCallSignatures().length + type.getConstructSignatures().length > 0;
}

/** Whether the type is an object that is described by its properties. */
export function isPlainObject(type: ts.Type, checker: ts.TypeChecker): boolean {
  if (type.isIntersection()) return type.types.every((part) => isPlainObject(part, checker));
  const isGlobalClass = globalNameOf(type, checker) !== undefined && type.symbol.flags & SymbolFlags.Value;
  return (
    Boolean(type.flags & TypeFlags.Object) &&
    !(isGlobalClass || isClassInstance(type) || isCallable(type) || checker.isArrayLikeType(type)) &&
    !READONLY_COLLECTIONS.includes(globalNameOf(type, checker)!)
  );
}

const READONLY_COLLECTIONS = ['ReadonlySet', 'ReadonlyMap'];

/** `Order`, or `PageOfOrder` for `Page<Order>`. Undefined for a type that is written in place. */
export function declaredNameOf(type: ts.Type, checker: ts.TypeChecker): string | undefined {
  const { aliasSymbol, symbol } = type;
  if (aliasSymbol) {
    const isDictionary = aliasSymbol.name === 'Record' && aliasSymbol.declarations?.some(isInLibrary);
    return isDictionary ? undefined : withArguments(aliasSymbol, type.aliasTypeArguments ?? [], checker);
  }
  if (symbol?.flags & SymbolFlags.Enum) return ownNameOf(symbol);
  if (!(symbol?.flags & SymbolFlags.Interface) || !isPlainObject(type, checker)) return undefined;
  return withArguments(symbol, typeArgumentsOf(type, checker), checker);
}

export function typeArgumentsOf(type: ts.Type, checker: ts.TypeChecker): readonly ts.Type[] {
  const { target } = type as Partial<ts.TypeReference>;
  // The checker may add `this` as a last argument.
  return target
    ? checker.getTypeArguments(type as ts.TypeReference).slice(0, target.typeParameters?.length ?? 0)
    : [];
}

/** A default export's symbol is called `default`. */
export function ownNameOf(symbol: ts.Symbol): string {
  return ts.getNameOfDeclaration(symbol.declarations?.[0])?.getText() ?? symbol.name;
}

function withArguments(
  symbol: ts.Symbol,
  typeArguments: readonly ts.Type[],
  checker: ts.TypeChecker,
): string {
  // Only arguments with a name of their own count, so that the name stays short and outlasts changes to the others.
  const names = typeArguments.flatMap((argument) => {
    const named = argument.aliasSymbol ?? argument.getSymbol();
    if (
      named &&
      named.flags & (SymbolFlags.TypeAlias | SymbolFlags.Interface | SymbolFlags.Class | SymbolFlags.Enum)
    )
      return ownNameOf(named);
    const primitive = literalOf(argument, checker) === undefined ? primitiveOf(argument) : undefined;
    return primitive ? primitive[0].toUpperCase() + primitive.slice(1) : [];
  });
  return names.length === 0 ? ownNameOf(symbol) : `${ownNameOf(symbol)}Of${names.join('And')}`;
}
