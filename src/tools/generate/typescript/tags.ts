// The JSDoc tags that say what TypeScript's types cannot.
import { ts } from 'ts-morph';
import { errorAt } from './location.js';
import { isInLibrary } from './program.js';

const TAG_NAMES = [
  'alias',
  'default',
  'formerName',
  'ignore',
  'otherwise',
  'removed',
  'storedAs',
  'transient',
] as const;

export type TagName = (typeof TAG_NAMES)[number];

export interface Tag {
  readonly name: TagName;
  readonly text: string;
  /** The field or type that has the tag. */
  readonly node: ts.Node;
}

const tagsByDeclaration = new WeakMap<ts.Node, Tag[]>();

/** A library's tags were not written for drey, so they are not read. */
function tagsOf(symbol: ts.Symbol | undefined, name: TagName): Tag[] {
  return (symbol?.declarations ?? [])
    .filter((declaration) => !isInLibrary(declaration))
    .flatMap((declaration) => {
      if (!tagsByDeclaration.has(declaration))
        tagsByDeclaration.set(declaration, [
          ...tagsIn(declaration, declaration),
          ...sameLineTags(declaration),
        ]);
      return tagsByDeclaration.get(declaration)!;
    })
    .filter((tag) => tag.name === name);
}

function tagsIn(documented: ts.Node, node: ts.Node): Tag[] {
  return ts.getJSDocTags(documented).flatMap(({ tagName, comment }) => {
    const name = TAG_NAMES.find((each) => each.toLowerCase() === tagName.text.toLowerCase());
    return name ? { name, node, text: ts.getTextOfJSDocComment(comment)?.trim() ?? '' } : [];
  });
}

/** TypeScript overlooks a comment that does not start its line, as in a type that is written on one line. */
function sameLineTags(declaration: ts.Node): Tag[] {
  const { text } = declaration.getSourceFile();
  const tagsAt = (position: number): Tag[] =>
    (position === 0 ? [] : (ts.getTrailingCommentRanges(text, position) ?? [])).flatMap(({ pos, end }) => {
      const { statements } = ts.createSourceFile(
        'tags.ts',
        `${text.slice(pos, end)}\ntype T = 0`,
        ts.ScriptTarget.Latest,
        true,
      );
      const tags = tagsIn(statements[0], declaration);
      if (tags.length > 0 && text.slice(end, text.indexOf('\n', end)).trim() === '')
        throw errorAt(
          declaration,
          `expected @${tags[0].name} before its field, got it at the end of a line. Move the comment above the field.`,
          pos,
        );
      return tags;
    });
  // Only to refuse a tag that follows the last field.
  tagsAt(declaration.end);
  return tagsAt(declaration.pos);
}

/** The tag, where it may be given only once. */
export function tagOf(symbol: ts.Symbol | undefined, name: TagName): Tag | undefined {
  const [first, ...others] = tagsOf(symbol, name);
  const rival = others.find(({ text }) => text !== first.text);
  if (rival)
    throw errorAt(rival.node, `expected one @${name}, got ${first.text} and ${rival.text}. Remove one.`);
  return first;
}

/** The names that tags such as `@alias nick, handle` list, sorted. */
export function namesIn(symbols: readonly (ts.Symbol | undefined)[], name: TagName): string[] {
  const names = symbols
    .flatMap((symbol) => tagsOf(symbol, name))
    .flatMap(({ text, node }) => {
      const listed = text.split(',').map((each) => each.trim());
      if (listed.some((each) => each === '' || /\s/.test(each)))
        throw errorAt(node, `expected names after @${name}, got '${text}'. Write @${name} first, second.`);
      return listed;
    });
  return [...new Set(names)].sort();
}
