// Reads a class's source, which is the only way to see its #private members, or to identify it after a minifier has
// renamed it.

export type Callable = (...parameters: never[]) => unknown;

const SKIPPED = /\s+|\/\/.*|\/\*[^]*?\*\//y;
const WORD = /#?[\p{ID_Continue}$]+/uy;
const STRING = /"(?:\\[^]|[^"\\])*"|'(?:\\[^]|[^'\\])*'/y;
const REGEXP = /\/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/[\\\n])+\//y;
/** From a backtick, or the end of a substitution, to the next of either. */
const TEMPLATE_PART = /[`}](?:\\[^]|[^\\])*?(?:`|\$\{)/y;
const BEFORE_REGEXP = /^(?:[-+*%<>=!&|^~?:,;([{}]|return|typeof|case)$/;

export function sourceOf(target: object): string {
  return Function.prototype.toString.call(target);
}

/** Words, literals and single signs, without comments and spaces. */
export function tokensOf(source: string): string[] {
  const tokens: string[] = [];
  const openBraces: ('block' | 'substitution')[] = [];
  let at = 0;
  const take = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = at;
    return pattern.exec(source)?.[0];
  };
  while (at < source.length) {
    const sign = source[at];
    let token = take(SKIPPED);
    if (token === undefined) {
      if (sign === '`' || (sign === '}' && openBraces.pop() === 'substitution')) token = take(TEMPLATE_PART);
      else if (
        sign === '/' &&
        BEFORE_REGEXP.test(tokens.at(-1) ?? '') &&
        !/^(?:\+\+|--)$/.test(tokens.slice(-2).join(''))
      )
        token = take(REGEXP);
      tokens.push((token ??= take(WORD) ?? take(STRING) ?? sign));
      if (token.endsWith('{')) openBraces.push(token === '{' ? 'block' : 'substitution');
    }
    at += token.length;
  }
  return tokens;
}

/** The methods, getters and setters of a prototype, but not its constructor. */
export function methodsOf(prototype: object): Callable[] {
  return Reflect.ownKeys(prototype).flatMap((key) => {
    const slots: unknown[] = Object.values(Object.getOwnPropertyDescriptor(prototype, key)!);
    return key === 'constructor' ? [] : slots.filter((slot): slot is Callable => typeof slot === 'function');
  });
}

/** 32-bit FNV-1a over UTF-16 units. */
export function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++)
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash | 0;
}
