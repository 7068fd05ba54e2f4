// Gives a context's subclasses to the functions that write, read and copy their instances.
import {
  bytesToText,
  type Coder,
  compiledAs,
  lazyCoder,
  madeBy,
  onlyMethod,
  type Problem,
  SerializationError,
  textToBytes,
} from '../../core/index.js';
import { isProcessLocal } from '../classes/class-names.js';
import { type SerializerContext, storedNamesOf } from '../context.js';
import type { PojoType } from '../descriptor.js';
import { recordExpectation } from '../nodes/record.js';
import {
  requireSubclass,
  type DeclaredClass,
  fixedSubclassTable,
  type Subclass,
  subclassCopier,
  subclassReader,
  type SubclassTable,
  subclassWriter,
} from '../runtime/subclasses.js';

/** Handles every value of the type but an instance of exactly its class. */
export function subclassCoder(base: PojoType, context: SerializerContext): Coder {
  return lazyCoder({
    write: () => madeBy(subclassWriter, subclassTable(base, context, 'write')),
    read: () => madeBy(subclassReader, subclassTable(base, context, 'read')),
    copy: () => madeBy(subclassCopier, subclassTable(base, context, 'copy')),
  });
}

/** The type of a value that is not exactly of the declared class. It must be of a subclass. */
export function subclassOf(value: unknown, base: PojoType, context: SerializerContext): PojoType {
  return context.subclassesOf(base).describe(requireSubclass(declaredClassOf(base), value));
}

export function wireNameOf(type: PojoType, context: SerializerContext): string {
  return wireNamesOf(type, context)[0];
}

function wireNamesOf(type: PojoType, context: SerializerContext): string[] {
  const given = type.wireName ?? type.javaClass;
  return given === undefined ? storedNamesOf(type, context) : [given];
}

function declaredClassOf(type: PojoType): DeclaredClass {
  return { name: type.name, class: type.class, expectation: recordExpectation(type) };
}

/** `method` is the one that the table's user calls on its coders. */
function subclassTable(base: PojoType, context: SerializerContext, method: keyof Coder): SubclassTable {
  const subclasses = context.subclassesOf(base);
  const entries = new Map<PojoType, Subclass>();
  const entryOf = (type: PojoType): Subclass => {
    if (!entries.has(type)) {
      const names = wireNamesOf(type, context).map(modifiedUtf8);
      entries.set(type, {
        class: type.class,
        tag: subclasses.tagged.indexOf(type),
        names,
        coder: context.coderFor(type),
      });
    }
    return entries.get(type)!;
  };
  const table: SubclassTable = {
    base: declaredClassOf(base),
    baseCoder: () => context.coderFor(base),
    tagged: (tag) => subclasses.tagged[tag] && entryOf(subclasses.tagged[tag]),
    known: () => subclasses.known().map(entryOf),
    describe: (subclass) => entryOf(subclasses.describe(subclass)),
  };
  return compiledAs(table, () => {
    const known = table.known().map((subclass) => ({
      ...subclass,
      names: subclass.names.filter((name, index) => index === 0 || !isProcessLocal(bytesToText(name))),
      coder: onlyMethod(subclass.coder, method),
      refusal: method === 'read' ? undefined : refusalOf(subclass, table),
    }));
    return madeBy(fixedSubclassTable, table.base, onlyMethod(table.baseCoder(), method), known);
  });
}

function refusalOf(subclass: Subclass, table: SubclassTable): Problem | undefined {
  try {
    table.describe(subclass.class!);
    return undefined;
  } catch (error) {
    if (error instanceof SerializationError) return error.problem;
    throw error;
  }
}

/** Java's `writeUTF`, which spells each half of a surrogate pair on its own. */
function modifiedUtf8(name: string): Uint8Array {
  return Uint8Array.from(name.split('').flatMap(unitBytes));
}

function unitBytes(character: string): number[] {
  const unit = character.charCodeAt(0);
  if (unit < 0xd800 || unit > 0xdfff) return [...textToBytes(character)];
  return [0xe0 | (unit >> 12), 0x80 | ((unit >> 6) & 0x3f), 0x80 | (unit & 0x3f)];
}
