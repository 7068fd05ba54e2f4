// State that a class keeps outside the properties of its instances. It is found in the class's source: comparing a
// rebuilt instance with its original would show it only by calling the user's methods, which may have side effects.
import { type Class, lineage } from '../../core/index.js';
import { type Callable, methodsOf, sourceOf, tokensOf } from './source-text.js';

const NATIVE = /\{\s*\[native code\]\s*\}$/;
/** The helpers by which tsc, esbuild, Babel and SWC stand in for #private on older targets. */
const LOWERED_PRIVATE =
  /\b(?:__classPrivateField[GS]et|__private(?:Add|Get|Set)|_classPrivate\w+|_class_private_\w+)\b[\w$]*\)?\((?:this\b|[\w$]+,this\b)/;
/** What those helpers throw, which shows where a minifier has inlined them. */
const INLINED_HELPER = /the same private (?:elements twice|member more)|private field on non-instance/;

/** Luxon's fields hold instances of classes that it does not export, so no reader can be told of them. */
export function hasUnexportedParts(target: Class): boolean {
  return lineage(target).some((ancestor) => /\bthis\.isLuxon\w+ ?=/.test(sourceOf(ancestor)));
}

/** `internal(this).count = 0` */
const SETS_ELSEWHERE = /(?<![\w$.])[\w$]+\(this\)\.[\w$]+=(?!=)/;

const findings = new WeakMap<Class, string | undefined>();

/**
 * What the class's instances hold outside their properties, as a noun phrase. An instance that is rebuilt without
 * its constructor would lack it. The search stops before the ancestor `upTo`, whose state the caller can carry.
 */
export function hiddenStateOf(target: Class, upTo?: Class): string | undefined {
  for (const ancestor of lineage(target)) {
    if (ancestor === upTo) break;
    if (!findings.has(ancestor)) findings.set(ancestor, ownHiddenStateOf(ancestor));
    const hidden = findings.get(ancestor);
    if (hidden !== undefined) return hidden;
  }
  return undefined;
}

function ownHiddenStateOf(target: Class): string | undefined {
  const source = sourceOf(target);
  if (NATIVE.test(source)) return `the internal state of ${target.name}`;
  const tokens = tokensOf(source);
  const member = privateMemberIn(tokens);
  if (member !== undefined) return `the private member ${target.name}.${member}`;

  const sources = methodsOf(target.prototype as object).map(sourceOf);
  const codes = sources.map((method) => codeOf(tokensOf(method)));
  const rest = withoutAliases(codes.reduce((code, method) => code.replace(method, ''), codeOf(tokens)));
  const methods = codes.map(withoutAliases);
  const isLowered =
    [source, ...sources].some((text) => INLINED_HELPER.test(text)) ||
    [rest, ...methods].some((code) => LOWERED_PRIVATE.test(code));
  if (isLowered || hasMinifiedPrivate(rest, methods)) return `the #private members of ${target.name}`;
  if (hasUnexportedParts(target)) return `the internal classes of Luxon's ${target.name}`;
  if (SETS_ELSEWHERE.test(rest) || methods.some(readsTable) || gettersOf(target).some(looksUpByIdentity))
    return `state that ${target.name} keeps outside its instances, as in a WeakMap`;
  return undefined;
}

/** Literals are emptied, and a space is left only between words. */
function codeOf(tokens: readonly string[]): string {
  return tokens
    .map((token) => (/^["'`/}]./s.test(token) ? '""' : token))
    .join(' ')
    .replace(/ (?![\w$])|(?<![\w$]) /g, '');
}

/** Inlining a call leaves its parameters behind: `e = this, t.get(e)`. */
function withoutAliases(code: string): string {
  const aliases = new Map<string, string>();
  const known = (word: string): string => aliases.get(word) ?? word;
  const inlined = code
    .replace(/\bvar [\w$,]+(?=[;}])/g, '')
    .replace(
      /(?<![\w$.])([\w$]+)(?:=(this|[\w$]{1,3})(?=[,;)]))?/g,
      (match, name: string, value?: string) => {
        if (value === undefined) return known(name);
        if (name.length > 1) return match;
        aliases.set(name, known(value));
        return known(value);
      },
    );
  return inlined.replace(/(?<![\w$)])\(([\w$]+)\)\./g, '$1.');
}

function privateMemberIn(tokens: readonly string[]): string | undefined {
  let depth = 0;
  return tokens.find((token, index) => {
    if (token === '{') depth++;
    if (token === '}') depth--;
    if (tokens[0] !== 'class' || depth !== 1 || !token.startsWith('#')) return false;
    const before = tokens.slice(Math.max(0, index - 3), index).join(' ');
    return !/(?:\.|\bstatic(?: (?:async|get|set|accessor|\*))*)$/.test(before) && tokens[index + 1] !== 'in';
  });
}

/**
 * A minifier renames the helpers, but not the pattern: the constructor enters `this` in a table, by `t.set(this, …)`
 * or `add(this, t)`, and a method passes both to another function. No member has that table as a variable of its own.
 */
function hasMinifiedPrivate(constructor: string, methods: readonly string[]): boolean {
  const entered = [
    ...constructor.matchAll(/(?<![\w$.])(?<table>[\w$]{1,3})\.(?:set|add)\(this[,)]/g),
    ...constructor.matchAll(CALL_WITH_TABLE),
  ];
  return methods.some((method) => {
    const elsewhere = variablesIn(method.replace(CALL_WITH_TABLE, ''));
    return [...method.matchAll(CALL_WITH_TABLE)].some(({ groups: use }) => {
      const table = use!['table'] ?? use!['first'];
      const isEntry = ({ groups }: RegExpMatchArray): boolean =>
        groups!['table'] === table && groups!['helper'] !== use!['helper'];
      return !elsewhere.has(table) && entered.some(isEntry);
    });
  });
}

const CALL_WITH_TABLE =
  /(?<helper>(?<![\w$.])[\w$]{1,3}|[)}])\((?:this,(?<table>[\w$]{1,3})|(?<first>[\w$]{1,3}),this)(?=[,)])/g;

/** `table.get(this)` on a table from outside. A method that also fills the table only uses it as a cache. */
function readsTable(method: string): boolean {
  const variables = variablesIn(method);
  return [...method.matchAll(/(?<![\w$.])(([\w$]+)(?:\.#?[\w$]+)*)\.get\(this\)/g)].some(
    ([read, table, root]) =>
      root !== 'this' &&
      !variables.has(root) &&
      (!method.includes(`${table}.set(this,`) || method.includes(`${table}.set(this,${read}`)),
  );
}

/** The local variables of a method. Each appears at least once without a member access, where it is declared. */
function variablesIn(method: string): Set<string> {
  return new Set(method.match(/(?<![\w$.])[\w$]+(?![\w$.])/g));
}

function gettersOf(target: Class): Callable[] {
  const properties: { get?: Callable }[] = Object.values(Object.getOwnPropertyDescriptors(target.prototype));
  return properties.flatMap(({ get }) => get ?? []);
}

/**
 * Temporal's polyfills reach their WeakMap through functions. So a getter that only passes `this` to a function is
 * called on a Proxy that throws at the first access. If the getter fails or returns before any access, it looks
 * instances up in a WeakMap.
 */
function looksUpByIdentity(getter: Callable): boolean {
  const code = codeOf(tokensOf(sourceOf(getter)));
  if (/\bthis[.[]/.test(code) || !/(?<![\w$.])[\w$]+\(this[,)]/.test(code)) return false;
  const looked = new Error();
  const stop = (): never => {
    throw looked;
  };
  try {
    const answer: unknown = getter.call(
      new Proxy({}, { get: stop, set: stop, has: stop, ownKeys: stop, getPrototypeOf: stop }),
    );
    return Object(answer) !== answer && /\breturn [\w$]+\(this[,)]/.test(code);
  } catch (error) {
    return (error as Error | undefined)?.name === 'TypeError';
  }
}
