// The text of a generated module. Whatever comes from a schema reaches it as a literal, a comment or a cleaned name.

const WIDTH = 100;

const KEYWORDS =
  `any arguments as await bigint boolean break case catch class const continue debugger default delete do else
  enum eval export exports extends false finally for function if implements import in infer instanceof
  interface keyof let module never new null number object package private protected public readonly require
  return static string super switch symbol this throw true try typeof undefined unique unknown var void while
  with yield`.split(/\s+/);

/** The names that a module from schemas uses itself. */
const RESERVED =
  `protobuf protoDescriptor protoRoot Array BigDecimal Date Instant LocalDate LocalDateTime LocalTime Map
  Object Promise Record Types Uint8Array`.split(/\s+/);

/** Hands out identifiers that differ from each other and from the keywords. */
export class Names {
  private readonly taken: Set<string>;

  constructor(reserved: Iterable<string>) {
    this.taken = new Set([...KEYWORDS, ...reserved]);
  }

  has(name: string): boolean {
    return this.taken.has(name);
  }

  take(wanted: string): string {
    let free = wanted;
    for (let count = 2; this.taken.has(free); count++) free = `${wanted}_${count}`;
    this.taken.add(free);
    return free;
  }
}

export class Module {
  private readonly declarations: string[] = [];
  private readonly imports = new Set(['Types']);
  private readonly names = new Names(RESERVED);

  /** For each full name, its last part, or as many parts as it takes to differ from the others. */
  namesFor(fullNames: readonly string[]): string[] {
    const ending = (name: string, parts: number): string =>
      name
        .split('.')
        .slice(-parts)
        .join('_')
        .replace(/[^\p{ID_Continue}$]/gu, '_')
        .replace(/^(?![\p{ID_Start}$_])/u, '_');
    const counts = new Map<string, number>();
    for (const name of fullNames)
      for (let parts = name.split('.').length; parts > 0; parts--)
        counts.set(ending(name, parts), (counts.get(ending(name, parts)) ?? 0) + 1);
    return fullNames.map((name) => {
      const endings = name.split('.').map((_part, index) => ending(name, index + 1));
      const wanted =
        endings.find((each) => counts.get(each) === 1 && !this.names.has(each)) ?? endings.at(-1)!;
      return this.names.take(wanted);
    });
  }

  /** Imports a type of drey's. */
  typeOfDrey(name: string): string {
    this.imports.add(`type ${name}`);
    return name;
  }

  add(...declarations: string[]): void {
    this.declarations.push(declarations.join('\n'));
  }

  text(sources: readonly string[], otherImports: readonly string[]): string {
    const header = comment(
      `Written by drey generate from ${sources.join(', ')}.\nChange those, and run it again.`,
      '/*',
    );
    const imports = [`import { ${[...this.imports].sort().join(', ')} } from 'drey';`, ...otherImports];
    return `${[header + imports.join('\n'), ...this.declarations].join('\n\n')}\n`;
  }
}

/** With its line break, or else empty. */
export function comment(text: unknown, opening = '/**'): string {
  if (typeof text !== 'string' || text.trim() === '') return '';
  const lines = text
    .trim()
    .replaceAll('*/', '*\\/')
    .split(/\s*\n\s*/);
  return lines.length === 1
    ? `${opening} ${lines[0]} */\n`
    : `${opening}\n${lines.map((line) => ` * ${line}\n`).join('')} */\n`;
}

export interface Property {
  readonly name: string;
  readonly type: string;
  readonly isOptional?: boolean;
  readonly doc?: unknown;
}

export function objectType(name: string, properties: readonly Property[]): string {
  if (properties.length === 0) return `export type ${name} = Record<string, never>;`;
  const lines = properties.map(
    (each) => `${comment(each.doc)}${keyOf(each.name)}${each.isOptional ? '?' : ''}: ${each.type};`,
  );
  return `export interface ${name} {\n${indented(lines.join('\n'))}\n}`;
}

export function arrayOf(type: string): string {
  return type.includes(' | ') ? `(${type})[]` : `${type}[]`;
}

export function keyOf(name: string): string {
  // In an object literal, only a computed __proto__ is an ordinary key.
  if (name === '__proto__') return `[${literal(name)}]`;
  return /^[A-Za-z_$][\w$]*$/.test(name) ? name : literal(name);
}

/** JSON, or a bigint, as an expression. */
export function literal(value: unknown, depth = 0): string {
  if (typeof value === 'string')
    return `'${JSON.stringify(value)
      .slice(1, -1)
      .replace(/\\.|'/g, (match) => (match === "'" ? "\\'" : match === '\\"' ? '"' : match))}'`;
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value !== 'object' || value === null) return Object.is(value, -0) ? '-0' : String(value);
  const parts = Array.isArray(value)
    ? value.map((item) => literal(item, depth + 1))
    : Object.entries(value).flatMap(([key, item]) =>
        item === undefined ? [] : `${keyOf(key)}: ${literal(item, depth + 1)}`,
      );
  return bracketed(Array.isArray(value) ? '[]' : '{}', parts, depth);
}

/** An object or a lone argument that has several lines starts on the line of the name. */
export function call(callee: string, ...parameters: string[]): string {
  const isHugged =
    parameters.some((each) => each.startsWith('{\n')) ||
    (parameters.length === 1 && parameters[0].includes('\n'));
  return isHugged
    ? `${callee}(${parameters.join(', ')})`
    : callee + bracketed('()', parameters, callee.length / 2);
}

type Brackets = '[]' | '{}' | '()';

/** On one line if the parts fit, and otherwise on a line each. */
export function bracketed(brackets: Brackets, parts: readonly string[], depth = 0): string {
  const [opening, closing] = brackets;
  const line = opening !== '{' || parts.length === 0 ? parts.join(', ') : ` ${parts.join(', ')} `;
  if (!line.includes('\n') && line.length + 2 * depth < WIDTH - 16) return opening + line + closing;
  return onePerLine(brackets, parts);
}

export function onePerLine([opening, closing]: Brackets, parts: readonly string[]): string {
  if (parts.length === 0) return opening + closing;
  return `${opening}\n${indented(parts.map((part) => `${part},`).join('\n'))}\n${closing}`;
}

function indented(text: string): string {
  return `  ${text.replaceAll('\n', '\n  ')}`;
}

/** A schema file that cannot be used. */
export class SchemaFileError extends Error {
  override name = 'SchemaFileError';
}

/** Gives the file's name to whatever reading it throws. */
export function inFile<Result>(path: string, read: () => Result): Result {
  try {
    return read();
  } catch (cause) {
    if (cause instanceof SchemaFileError) throw cause;
    throw new SchemaFileError(`${path}: ${(cause as Error).message}`, { cause });
  }
}
