// Writes the description of a type that TypeScript's checker has resolved.
import { ts } from 'ts-morph';
import { call } from '../module.js';
import { describeBuiltin } from './builtins.js';
import { type Declaration, Declarations } from './declarations.js';
import { errorAt } from './location.js';
import { describeObject, memberSuffixOf } from './objects.js';
import type { Output } from './output.js';
import { NO_DATA_REMEDY, type Place, refusal } from './place.js';
import { describePrimitives, misplacedStoredAs } from './primitives.js';
import { isInLibrary } from './program.js';
import { type Tag, tagOf } from './tags.js';
import {
  isNever,
  isNull,
  isNullish,
  isPlainObject,
  isUndefined,
  membersOf,
  primitiveOf,
  withoutBrand,
} from './type-kinds.js';
import { writtenTypes } from './written-types.js';

const MOST_UNION_MEMBERS = 256;
/** Only a type that expands without end gets this deep. */
const MOST_LEVELS = 500;

export class Describer {
  readonly declarations: Declarations;
  private readonly usedTags = new Set<Tag>();
  private depth = 0;

  constructor(
    readonly checker: ts.TypeChecker,
    readonly output: Output,
    exported: readonly Declaration[],
  ) {
    this.declarations = new Declarations(checker, output, exported, (each) => this.describeBody(each));
  }

  /** Applies the tags of a field or a declaration, and refuses any that changed nothing. */
  describeTagged(type: ts.Type, symbol: ts.Symbol, place: Place, self?: Declaration): string {
    const [storedAs, otherwise] = [tagOf(symbol, 'storedAs'), tagOf(symbol, 'otherwise')];
    const expression = this.describe(
      type,
      { ...place, storedAs: storedAs ?? place.storedAs, otherwise },
      self,
    );
    if (storedAs && !this.usedTags.has(storedAs)) throw misplacedStoredAs(storedAs);
    if (otherwise && !this.usedTags.has(otherwise))
      throw errorAt(
        otherwise.node,
        `expected a member of this enum after @otherwise, got '${otherwise.text}'. Name one, without quotes.`,
      );
    return expression;
  }

  /** `self` is the declaration whose body this is, which must not be described as a reference to itself. */
  describe(type: ts.Type, place: Place, self?: Declaration): string {
    if (type.flags & (ts.TypeFlags.Any | ts.TypeFlags.Unknown)) return `${this.output.Types}.GENERIC()`;
    if (++this.depth > MOST_LEVELS)
      throw refusal(
        { ...place, path: place.path.split('.')[0] },
        'a type of finite size',
        'one that expands without end',
        'Let it refer to itself by its name, with the same type arguments.',
      );
    try {
      const members = membersOf(type);
      const named = this.declarationFor(type, place, self);
      const covered = new Set(named ? membersOf(named.type) : []);
      const has = (isKind: (member: ts.Type) => boolean): boolean =>
        members.some(isKind) && ![...covered].some(isKind);
      const present = members.filter((member) => !isNullish(member) && !isNever(member));
      const { Types } = this.output;
      let expression: string;
      if (named) expression = this.declarations.reference(named);
      else if (present.length > 0) expression = this.describeMembers(present, place, self);
      else if (has(isNull)) expression = `${Types}.LITERAL(null)`;
      else throw refusal(place, 'a type that holds data', this.checker.typeToString(type), NO_DATA_REMEDY);
      if (has(isNull) && present.length > 0) expression = call(`${Types}.NULLABLE`, expression);
      return has(isUndefined) ? call(`${Types}.OPTIONAL`, expression) : expression;
    } finally {
      this.depth--;
    }
  }

  /** Sorted, so that reordering the source changes no stored byte. */
  union(members: readonly string[]): string {
    const sorted = [...new Set(members)].sort();
    if (sorted.length === 1) return sorted[0];
    if (sorted.length <= MOST_UNION_MEMBERS) return call(`${this.output.Types}.UNION`, ...sorted);
    const groups = Array.from({ length: Math.ceil(sorted.length / MOST_UNION_MEMBERS) }, (_, index) =>
      sorted.slice(index * MOST_UNION_MEMBERS, (index + 1) * MOST_UNION_MEMBERS),
    );
    return this.union(groups.map((group) => this.union(group)));
  }

  private describeBody(self: Declaration): { expression: string; isChecked: boolean } {
    const { type, name, symbol, constant, exportName } = self;
    const declaration = symbol.declarations!.find((each) => !isInLibrary(each)) ?? symbol.declarations![0];
    const alias = symbol.declarations!.find(ts.isTypeAliasDeclaration);
    const place: Place = { path: name, declaration, node: alias?.type, owners: [symbol] };
    const isChecked =
      exportName !== undefined &&
      isPlainObject(type, this.checker) &&
      this.checker.getIndexInfosOfType(type).length === 0 &&
      this.declarations.find(type) === self &&
      tagOf(symbol, 'storedAs') === undefined;
    const expression = isChecked
      ? describeObject(this, type, place, constant)
      : this.describeTagged(type, symbol, place, self);
    return { expression, isChecked };
  }

  /** A named type with the same values, null and undefined aside. */
  private declarationFor(type: ts.Type, place: Place, self?: Declaration): Declaration | undefined {
    const members = new Set(membersOf(type));
    const present = [...members].filter((member) => !isNullish(member));
    const written = writtenTypes(place.node, this.checker).map((each) => each.type);
    for (const candidate of [type, ...written, ...present.slice(0, 1)]) {
      const own = membersOf(candidate);
      if (
        !own.every((member) => members.has(member)) ||
        own.filter((member) => !isNullish(member)).length !== present.length
      )
        continue;
      // A tag on a field changes that field alone, and does not reach into an object that has a name.
      if (
        (place.storedAs || place.otherwise) &&
        (!isPlainObject(candidate, this.checker) || candidate.getProperties().length === 0)
      )
        continue;
      const declaration = this.declarations.find(candidate);
      if (declaration && declaration !== self) return declaration;
    }
    return undefined;
  }

  private describeMembers(members: readonly ts.Type[], place: Place, self?: Declaration): string {
    const { checker } = this;
    const written = writtenTypes(place.node, checker, place.storedAs);
    const asWritten = new Map(written.map((each) => [each.type, each]));
    const storedAs = (member: ts.Type): Tag | undefined => asWritten.get(member)?.storedAs ?? place.storedAs;
    const primitives = members.filter((member) => primitiveOf(withoutBrand(member)) !== undefined);
    const branded = new Map(primitives.map((member) => [withoutBrand(member), member]));
    const descriptions = describePrimitives([...branded.keys()], {
      Types: this.output.Types,
      checker,
      otherwise: place.otherwise,
      storedAs: (member) => storedAs(branded.get(member)!),
      markUsed: (tag) => void this.usedTags.add(tag),
    });
    const objects = members
      .filter((member) => !primitives.includes(member))
      .map((type) => ({ type, suffix: isPlainObject(type, checker) ? memberSuffixOf(type, checker) : '' }));
    // Named types are written as they are met, so they must be met in an order that the source's order cannot change.
    const keyed = objects.map((each) => ({
      ...each,
      key: `${each.suffix} ${checker.typeToString(each.type)}`,
    }));
    for (const { type, suffix } of keyed.sort((first, second) => (first.key < second.key ? -1 : 1))) {
      const isAlone = members.length === 1;
      const own: Place = {
        ...place,
        path: isAlone || suffix === '' ? place.path : `${place.path}.${suffix}`,
        node: asWritten.get(type)?.node,
        storedAs: storedAs(type),
        owners: isAlone ? place.owners : undefined,
      };
      if (!isAlone) descriptions.push(this.describe(type, own, self));
      else
        descriptions.push(
          isPlainObject(type, checker) ? describeObject(this, type, own) : describeBuiltin(this, type, own),
        );
    }
    return this.union(descriptions);
  }
}
