// Writes the references by which bytes name a class, and resolves them to classes when reading.
import {
  type Class,
  type DataInput,
  type DataOutput,
  describeValue,
  DeserializationError,
  once,
  type Problem,
  SerializationError,
} from '../../core/index.js';
import { type ClassCatalog, hashOf, hexOf, ownNameOf, traitsOf } from '../../model/index.js';
import { BUILT_IN_CLASSES, BUILT_IN_CODES } from './builtins/index.js';
import { bytesOf } from './definitions.js';
import { BUILT_IN, NAMED, NAME_AND_FINGERPRINT, NO_PROTOTYPE, PLAIN, TAGGED } from './format.js';
import { unknownTag } from './primitives.js';

const MAX_WRITTEN_CLASSES = 10_000;
/** Damaged bytes can name any number of classes that are gone. */
const MAX_PLACEHOLDERS = 10_000;

function tagOf(name: string): number {
  return hashOf(name) >>> 8;
}

/** `null` stands for an object without a prototype. */
export class ClassReferences {
  private readonly known = new Map<string, Class[]>();
  private readonly written = new Map<string, Class[]>();
  private readonly namesByTag = new Map<number, Set<string>>();
  private readonly references = new Map<Class | null, Uint8Array>([
    [Object, Uint8Array.of(PLAIN)],
    [null, Uint8Array.of(NO_PROTOTYPE)],
  ]);
  private readonly placeholders = new Set<Class>();

  /** Naming a class reads its source, which plain data never needs. */
  private readonly indexKnown = once(() => {
    for (const target of this.catalog.known) {
      if (target === Object || BUILT_IN_CODES.has(target)) continue;
      for (const name of this.catalog.namesOf(target)) this.add(this.known, name, target);
    }
  });

  constructor(private readonly catalog: ClassCatalog) {}

  /** Lets a tag be resolved to this name, even if no class has the name today. */
  addTagName(name: string): void {
    const tag = tagOf(name);
    this.namesByTag.set(tag, (this.namesByTag.get(tag) ?? new Set<string>()).add(name));
  }

  /** The bytes that name the class. From now on, this reader may build it. */
  referenceTo(target: Class | null): Uint8Array {
    let reference = this.references.get(target);
    if (reference === undefined) {
      if (this.references.size > MAX_WRITTEN_CLASSES) throw tooManyClasses();
      this.references.set(target, (reference = bytesOf((output) => this.write(target as Class, output))));
    }
    return reference;
  }

  read(input: DataInput): Class | null {
    const form = input.readUnsignedByte();
    if (form !== PLAIN && form !== BUILT_IN) this.indexKnown();
    switch (form) {
      case PLAIN:
        return Object;
      case NO_PROTOTYPE:
        return null;
      case BUILT_IN:
        return readBuiltIn(input);
      case NAMED:
        return this.named(input.readString());
      case TAGGED:
        return this.tagged((input.readUnsignedByte() << 16) | (input.readShort() & 0xffff));
      case NAME_AND_FINGERPRINT:
        return this.classByFingerprint(input.readString(), input.readInt(), input.readVarUint());
      default:
        throw unknownTag('a class', form);
    }
  }

  isPlaceholder(target: Class): boolean {
    return this.placeholders.has(target);
  }

  private write(target: Class, output: DataOutput): void {
    const code = BUILT_IN_CODES.get(target);
    if (code !== undefined) return output.writeBytes(Uint8Array.of(BUILT_IN, code));
    this.indexKnown();
    const [name] = this.catalog.namesOf(target);
    if (!this.catalog.known.includes(target)) this.add(this.written, name, target);
    const tag = tagOf(name);
    // A name that was made from the class's code is written in full, as a reader's error has to show it.
    if (this.catalog.tagged.includes(target) && this.namesByTag.get(tag)?.size === 1 && !name.includes('#')) {
      output.writeBytes(Uint8Array.of(TAGGED, tag >> 16, tag >> 8, tag));
    } else {
      output.writeByte(NAMED);
      output.writeString(name);
    }
  }

  private add(classes: Map<string, Class[]>, name: string, target: Class): void {
    classes.set(name, [...(classes.get(name) ?? []), target]);
    this.addTagName(name);
  }

  private named(name: string): Class {
    const known = this.known.get(name) ?? [];
    if (known.length > 1) throw ambiguous(`the name ${describeValue(name)}`);
    return known.at(0) ?? this.written.get(name)?.[0] ?? this.missingClass(name);
  }

  private tagged(tag: number): Class {
    const [name, ...others] = this.namesByTag.get(tag) ?? [];
    const label = `#${tag.toString(16).padStart(6, '0')}`;
    if (others.length > 0) throw ambiguous(`the tag ${label}`);
    return name === undefined ? this.missingClass(label, unknownTagged(label)) : this.named(name);
  }

  /** Version 1 told classes with one name apart by their exact source, and then by their order. */
  private classByFingerprint(name: string, fingerprint: number, rank: number): Class {
    const label = `${name}#${hexOf(fingerprint)}#${rank}`;
    if (this.known.has(label)) return this.named(label);
    const sameNamed = this.catalog.known.filter((target) => ownNameOf(target) === name);
    const match = sameNamed.filter((target) => traitsOf(target).fingerprint === fingerprint).at(rank);
    return match ?? this.named(sameNamed.length === 0 ? name : label);
  }

  private missingClass(name: string, problem = unknownClass(name)): Class {
    const placeholder =
      this.placeholders.size < MAX_PLACEHOLDERS ? this.catalog.placeholderFor?.(name) : undefined;
    if (placeholder === undefined) throw new DeserializationError(problem);
    this.placeholders.add(placeholder);
    return placeholder;
  }
}

const KNOWN_CLASS = 'a class that this serializer knows';
const REGISTER_IT =
  'Register it with registerKryoType in the config of the reader. If it was renamed, give it its former name.';

function unknownClass(name: string): Problem {
  const remedy = name.includes('#')
    ? `Its name was minified or shared, so it was stored under a hash of its code, and no known class has that hash. Register it: registerKryoType(Class, { name: 'AStableName', formerNames: [${describeValue(name)}] }).`
    : REGISTER_IT;
  return { expected: KNOWN_CLASS, received: `one named ${describeValue(name)}`, remedy };
}

function unknownTagged(label: string): Problem {
  return {
    expected: KNOWN_CLASS,
    received: `one that the writer had registered (${label})`,
    remedy: REGISTER_IT,
  };
}

function readBuiltIn(input: DataInput): Class {
  const code = input.readUnsignedByte();
  const target = BUILT_IN_CLASSES.get(code);
  if (target === undefined) throw unknownTag('a built-in class', code);
  return target;
}

function ambiguous(naming: string): DeserializationError {
  return new DeserializationError({
    expected: `one class with ${naming}`,
    received: 'several, where the writer knew one',
    remedy: 'Give the newer class a name of its own with registerKryoType(Class, { name }), or leave it out.',
  });
}

function tooManyClasses(): SerializationError {
  return new SerializationError({
    expected: `instances of at most ${MAX_WRITTEN_CLASSES} classes`,
    received: 'one more',
    remedy: 'Declare each class once, not in a function that runs for every value.',
  });
}
