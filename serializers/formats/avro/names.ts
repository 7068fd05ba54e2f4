// Names and namespaces: Avro's rules for them, and those that derived schemas get.

const PRIMITIVE_NAMES = ['null', 'boolean', 'int', 'long', 'float', 'double', 'bytes', 'string'] as const;

export function isPrimitiveName(name: string): name is (typeof PRIMITIVE_NAMES)[number] {
  return (PRIMITIVE_NAMES as readonly string[]).includes(name);
}

export function qualified(name: string, namespace: string): string {
  if (name.includes('.')) return name.replace(/^\./, '');
  return namespace ? `${namespace}.${name}` : name;
}

export function unqualified(name: string): string {
  return name.slice(name.lastIndexOf('.') + 1);
}

export function namespaceOf(name: string): string {
  return name.slice(0, Math.max(0, name.lastIndexOf('.')));
}

/** As in Java, a name that its namespace lacks may be one without a namespace. */
export function lookUp<Type>(
  name: string,
  namespace: string,
  types: ReadonlyMap<string, Type>,
): Type | undefined {
  return types.get(qualified(name, namespace)) ?? types.get(name);
}

/** Avro allows only ASCII letters, digits and _ in a name. */
const FORBIDDEN = /^\d|\W|_(?=x[\da-f]*_)/g;

/** Spells each forbidden character as `_xHEX_`. Different names stay different. */
export function escapeName(name: string, forbidden = FORBIDDEN): string {
  return name.replace(forbidden, (character) => `_x${character.charCodeAt(0).toString(16)}_`) || '_x_';
}

const DEFAULT_NAMESPACE = 'drey';

/** A name with dots, such as a Java class's, brings its own namespace. */
export function fullNameOf(name: string): string {
  const parts = name
    .split('.')
    .map((part) => (isPrimitiveName(part) ? escapeName(part, /^./) : escapeName(part)));
  return (parts.length === 1 ? [DEFAULT_NAMESPACE, ...parts] : parts).join('.');
}

/** The name that a type requested from a NameTable, without the number that made it unique. */
export function unnumbered(name: string): string {
  return name.replace(/\.n\d+\.(?=\w+$)/, '.');
}

/** The names in one derived schema. Types with the same name get different namespaces. */
export class NameTable {
  private readonly taken = new Set<string>();

  claim(name: string): string {
    const wanted = fullNameOf(name);
    let free = wanted;
    for (let count = 2; this.taken.has(free); count++) free = wanted.replace(/\.(?=\w+$)/, `.n${count}.`);
    this.taken.add(free);
    return free;
  }
}
