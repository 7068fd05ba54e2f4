// Chooses the name of a class in stored data. A class's own name is not enough if a minifier chose it, or if two
// classes share it.
import { type Class, lineage } from '../../core/index.js';
import { hashOf, methodsOf, sourceOf, tokensOf } from './source-text.js';

/** The names of a class in stored data. */
export interface ClassNameOptions {
  /** What stored data calls the class. Unlike the class's own name, it survives a minifier or a renaming. */
  readonly name?: string;
  /** Names that it had in stored data. */
  readonly formerNames?: readonly string[];
}

/** What tells a class from others. Plain data, as shipping a class rewrites its source and must send this along. */
export interface ClassTraits {
  readonly isMinified: boolean;
  /** A hash of its code, whatever a minifier has called its variables. */
  readonly code: string;
  /** Tells it from a class with the same code, but only in this process and its jobs. */
  readonly serial: string;
  /** A hash of its exact source. Version 1 of the generic format used it to tell apart classes with the same name. */
  readonly fingerprint: number;
}

const knownTraits = new WeakMap<Class, ClassTraits>();
let serials = 0;

export function traitsOf(target: Class): ClassTraits {
  let traits = knownTraits.get(target);
  if (traits === undefined) {
    const source = sourceOf(target);
    traits = {
      isMinified: isMinified(ownNameOf(target), source),
      code: hexOf(hashOf(comparableCodeOf(target))),
      serial: hexOf(Math.random() * 2 ** 32 + serials++),
      fingerprint: hashOf([...lineage(target).map(({ name }) => name), source].join('\n')),
    };
    knownTraits.set(target, traits);
  }
  return traits;
}

export function keepTraits(copy: Class, traits: ClassTraits): void {
  knownTraits.set(copy, traits);
}

export function hexOf(hash: number): string {
  return (hash >>> 0).toString(16).padStart(8, '0');
}

export function ownNameOf(target: Class): string {
  return typeof target.name === 'string' ? target.name : '';
}

/** People write `class A {`, and a tool that keeps names repeats them as strings. */
function isMinified(name: string, source: string): boolean {
  if (/^(?:[a-z_$][\w$]{0,2})?$/.test(name)) return true;
  return /^[A-Z][\w$]?$/.test(name) && /^[^{]*\S\{/.test(source) && !source.includes(`"${name}"`);
}

/**
 * Only the names of an ancestor's methods are included, so that editing a method does not change the hash of the
 * subclasses.
 */
function comparableCodeOf(target: Class): string {
  const source = sourceOf(target);
  const added = methodsOf(target.prototype as object).map(sourceOf);
  const tokens = tokensOf([source, ...added.filter((method) => !source.includes(method))].join('\n'));
  const isVariable = (token: string, index: number): boolean =>
    tokens[index - 1] !== '.' && (/^[a-z_$][\w$]?$/i.test(token) || token === target.name);
  // A minifier keeps a class's own name only if the class's body refers to it.
  const code = tokens.flatMap((token, index) => (!isVariable(token, index) ? token : index > 1 ? '_' : []));
  const members = lineage(target).map(({ prototype }) => Object.getOwnPropertyNames(prototype).join());
  return [...code, ...members].join(' ');
}

/**
 * The stored names of the classes that one serializer meets. The classes in `known` get their names first, and the
 * others when they first appear.
 */
export class ClassNames {
  private readonly names = new Map<Class, readonly string[]>();
  private readonly seen = new Set<Class>();
  /** The classes that have or had each name. Those that a minifier named are under the empty one. */
  private readonly classesByName = new Map<string, Class[]>();
  private readonly claimed = new Set<string>();

  constructor(
    private readonly known: readonly Class[],
    private readonly optionsOf: (target: Class) => ClassNameOptions,
  ) {}

  /** The name to write, and then each other that stored data may have for the class. */
  of(target: Class): readonly string[] {
    let names = this.names.get(target);
    if (names === undefined) {
      for (const each of this.seen.size === 0 ? [...this.known, target] : [target]) this.add(each);
      this.names.set(target, (names = this.choose(target)));
    }
    return names;
  }

  private add(target: Class): void {
    if (this.seen.has(target)) return;
    this.seen.add(target);
    const { name, formerNames = [] } = this.optionsOf(target);
    const given = [name ?? [], formerNames].flat();
    for (const each of given) this.claimed.add(each);
    for (const each of new Set([...given, trustedNameOf(target)]))
      this.classesByName.set(each, [...(this.classesByName.get(each) ?? []), target]);
  }

  private choose(target: Class): string[] {
    const { name, formerNames = [] } = this.optionsOf(target);
    const { code, serial } = traitsOf(target);
    const [own, base] = [trustedNameOf(target), name ?? trustedNameOf(target)];
    const othersCalled = (wanted: string): Class[] =>
      this.classesByName.get(wanted)!.filter((each) => each !== target);
    const isIdentical = (other: Class): boolean => traitsOf(other).code === code;
    const sameNamed = othersCalled(base).filter(
      (other) => !this.known.includes(target) || this.claims(other, base),
    );
    const [byCode, bySerial] = [`${base}#${code}`, `${base}#${code}#${serial}`];
    const hasIdenticalClass = this.claimed.has(byCode) || sameNamed.some(isIdentical);
    const written = hasIdenticalClass ? bySerial : base === '' || sameNamed.length > 0 ? byCode : base;

    // The names that the class would get if its name were shared, or that it had before the user named it.
    const others = [byCode, bySerial, `${own}#${code}#${serial}`];
    if (!othersCalled(own).some(isIdentical)) others.push(`${own}#${code}`);
    if (own === '' ? name === undefined : othersCalled(own).length === 0) others.push(ownNameOf(target));
    const unclaimed = others.filter((other) => !this.claimed.has(other));
    return [...new Set([written, ...formerNames, ...(base === '' ? [] : [base]), ...unclaimed])];
  }

  private claims(target: Class, wanted: string): boolean {
    const { name = trustedNameOf(target), formerNames = [] } = this.optionsOf(target);
    return name === wanted || formerNames.includes(wanted);
  }
}

/** Whether the name ends in a class's serial number, and so means nothing to another process. */
export function isProcessLocal(name: string): boolean {
  return name.split('#').length > 2;
}

function trustedNameOf(target: Class): string {
  return traitsOf(target).isMinified ? '' : ownNameOf(target);
}
