// An instance of a subclass where its parent is declared: a tag or a class name, then the subclass's own bytes.
import {
  badBytes,
  bytesToText,
  type Class,
  classOfInstance,
  type Coder,
  type DataInput,
  type DataOutput,
  describeValue,
  DeserializationError,
  equalBytes,
  type Expectation,
  invalidValue,
  lineage,
  type Problem,
  SerializationError,
} from '../../core/index.js';
import { type Constant, constantNamed } from '../classes/constants.js';
import { isDeepEqual, kindOf } from '../values/deep-equal.js';

const NULL_POJO = 1;
export const PLAIN_POJO = 2;
const NAMED_SUBCLASS = 4;
const TAGGED_SUBCLASS = 8;
/** Not one of Flink's: a static field's name, and then the instance as any other. */
const CONSTANT = 16;

/** Flink reads the tag as a signed byte. Later registrations go by name. */
const MAX_TAGS = 128;

/** The POJO type that is declared. */
export interface DeclaredClass {
  readonly name: string;
  readonly class: Class | undefined;
  readonly expectation: Expectation;
}

export interface Subclass {
  readonly class: Class | undefined;
  /** -1 for a subclass that is not registered. */
  readonly tag: number;
  /** The name to write, and then the former ones. */
  readonly names: readonly Uint8Array[];
  readonly coder: Coder;
  /** In a fixed table: why its instances cannot be written. */
  readonly refusal?: Problem;
}

/** The subclasses that can stand where a POJO type is declared. */
export interface SubclassTable {
  readonly base: DeclaredClass;
  baseCoder(): Coder;
  tagged(tag: number): Subclass | undefined;
  known(): readonly Subclass[];
  /** For an instance that is about to be written. It throws if that is refused. */
  describe(subclass: Class): Subclass;
}

/** The table of a compiled codec, which learns of no more subclasses. */
export function fixedSubclassTable(
  base: DeclaredClass,
  baseCoder: Coder,
  known: readonly Subclass[],
): SubclassTable {
  return {
    base,
    baseCoder: () => baseCoder,
    tagged: (tag) => known.find((each) => each.tag === tag),
    known: () => known,
    describe(target) {
      const subclass = known.find((each) => each.class === target);
      if (subclass !== undefined && subclass.refusal === undefined) return subclass;
      throw new SerializationError(subclass?.refusal ?? unknownSubclass(base.name, target));
    },
  };
}

export function unknownSubclass(baseName: string, subclass: Class): Problem {
  return {
    expected: `an instance of ${baseName}, or of a subclass that the codec was made with`,
    received: `one of ${subclass.name}`,
    remedy: `List it in the subclasses option of ${baseName}, or register it with registerPojoType.`,
  };
}

/** The class of a value that is not exactly of the declared one. It must be a subclass. */
export function requireSubclass(base: DeclaredClass, value: unknown): Class {
  const subclass = base.class && value instanceof base.class ? classOfInstance(value as object) : undefined;
  if (subclass === undefined) throw invalidValue(base.expectation, value);
  return subclass;
}

export function subclassWriter(table: SubclassTable): Coder['write'] {
  return (value, output) => {
    const { tag, names, coder } = table.describe(requireSubclass(table.base, value));
    if (tag >= 0 && tag < MAX_TAGS) {
      output.writeByte(TAGGED_SUBCLASS);
      output.writeByte(tag);
    } else {
      output.writeByte(NAMED_SUBCLASS);
      output.writeShort(names[0].length);
      output.writeBytes(names[0]);
    }
    coder.write(value, output);
  };
}

export function subclassReader(table: SubclassTable): Coder['read'] {
  return (input) => {
    const header = input.readUnsignedByte();
    return header === CONSTANT
      ? readConstant(table, input)
      : readClass(header, table, input).coder.read(input);
  };
}

export function subclassCopier(table: SubclassTable): Coder['copy'] {
  return (value, depth) => table.describe(requireSubclass(table.base, value)).coder.copy(value, depth);
}

export function writeConstantName({ name }: Constant, output: DataOutput): void {
  output.writeByte(CONSTANT);
  output.writeString(name);
}

/** If the class no longer has the constant, its fields still give an equal instance. */
function readConstant(table: SubclassTable, input: DataInput): unknown {
  const name = input.readString();
  const instance = table.baseCoder().read(input) as object;
  const owners = lineage(classOfInstance(instance) ?? Object);
  const constant = owners.flatMap((owner) => constantNamed(owner, name) ?? []).at(0);
  const isSame = constant && kindOf(constant.value) === kindOf(instance);
  return isSame && (constant.isFixed || isDeepEqual(constant.value, instance)) ? constant.value : instance;
}

function readClass(header: number, table: SubclassTable, input: DataInput): Subclass {
  const { base } = table;
  if (header === NULL_POJO) throw input.nullValue(input.position);
  if (header === TAGGED_SUBCLASS) {
    const tag = input.readUnsignedByte();
    return table.tagged(tag) ?? refuseSubclass(base, `the tag ${tag}`);
  }
  if (header !== NAMED_SUBCLASS) throw badBytes(`the first byte of a ${base.name}`, String(header));
  const name = input.readBytes(input.readShort());
  const known = table.known();
  const isName = (candidate: Uint8Array): boolean => equalBytes(name, candidate);
  const writer = known.find(({ names }) => isName(names[0]));
  const named = writer ? [writer] : known.filter(({ names }) => names.some(isName));
  return named.length === 1 ? named[0] : refuseSubclass(base, describeValue(bytesToText(name)));
}

function refuseSubclass(base: DeclaredClass, received: string): never {
  throw new DeserializationError({
    expected: `a known subclass of ${base.name}`,
    received,
    remedy: 'Register the subclasses with registerPojoType, as the writer did.',
  });
}

/** An empty class, for stored objects that are read only to be converted or dropped. */
export function placeholderClass(name: string): Class {
  return Object.defineProperty(class {}, 'name', { value: name });
}
