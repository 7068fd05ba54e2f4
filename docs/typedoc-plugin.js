// Joins the manual to the API reference. A page takes its title from its first heading, and its group and place from the
// README's contents. In a doc comment, `@see docs/codecs.md#the-lock-file` reads well in an editor, and here becomes a link.
import { readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';

// The TypeDoc that is running may be installed in a folder of its own, where an import from here would not find it.
const typedoc = createRequire(realpathSync(process.argv[1])).resolve('typedoc');
const { Converter, IndexEvent, ReflectionKind } = await import(pathToFileURL(typedoc).href);

const API_PAGE = 'api';
/** A page's keywords count for more than a name that merely contains the word. */
const KEYWORD_WEIGHT = 200;

const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8');

function contents() {
  const sections = read('../README.md').split('\n## Manual\n')[1].split('\n### ').slice(1);
  return sections.flatMap((section) =>
    Array.from(section.matchAll(/\(docs\/([\w-]+)\.md\)/g), ([, name]) => ({
      name,
      group: section.split('\n')[0],
    })),
  );
}

/** Gives the pages by their files' names. */
function arrangePages(project, logger) {
  const pages = new Map(project.documents.map((page) => [page.name, page]));
  const listed = contents().map(({ name, group }) => {
    const page = pages.get(name);
    page.name = /^# (.*)/.exec(read(`${name}.md`))[1];
    page.frontmatter.group = group;
    page.frontmatter.keywords = /<!-- keywords: (.*) -->/.exec(read(`${name}.md`))?.[1];
    return page;
  });
  if (listed.length !== pages.size) logger.warn("The README's contents must list each page once.");
  project.childrenIncludingDocuments = [...listed, ...project.children];
  return pages;
}

/** TypeDoc itself warns of a link to a page or a heading that does not exist. */
function linkTo(text, pages, project) {
  const [, name, targetAnchor] = /^docs\/([\w-]+)\.md(?:#([\w-]+))?$/.exec(text.trim()) ?? [];
  if (name === undefined) return undefined;
  const { target } = project.files.registerAbsolute(fileURLToPath(new URL(`${name}.md`, import.meta.url)));
  return [
    { kind: 'text', text: `[${pages.get(name)?.name}](` },
    { kind: 'relative-link', text: `${name}.md`, target, targetAnchor },
    { kind: 'text', text: ')' },
  ];
}

const exportsOf = (project) => project.children.flatMap((module) => module.children ?? []);
const isCalled = (reflection) => reflection.kindOf([ReflectionKind.Class, ReflectionKind.Function]);

/** On the API page, each name in backticks becomes a link to its entry. */
function linkApiPage(page, project, logger) {
  const entries = new Map(
    exportsOf(project)
      .filter((each) => !each.isReference())
      .map((each) => [each.name, each]),
  );
  const unlisted = new Set([...entries.values()].filter(isCalled));
  page.content = page.content.map((part) => {
    const target = part.kind === 'code' ? entries.get(part.text.slice(1, -1)) : undefined;
    unlisted.delete(target);
    return target ? { kind: 'inline-tag', tag: '@linkcode', text: target.name, target } : part;
  });
  for (const { name } of unlisted) logger.warn(`docs/${API_PAGE}.md must list ${name}.`);
}

const commentsOf = (reflection) =>
  [reflection, ...(reflection.signatures ?? [])].flatMap(({ comment }) => comment ?? []);
const tagsOf = (reflection, tag) => commentsOf(reflection).flatMap((comment) => comment.getTags(tag));

/**
 * Each class and function needs an example and a link to its guide. A method needs an example of its own unless another
 * example of its class calls it, and it takes the link from its class.
 */
function checkExamples(project, logger) {
  for (const entry of exportsOf(project).filter(isCalled)) {
    for (const tag of ['@example', '@see'])
      if (tagsOf(entry, tag).length === 0) logger.warn(`${entry.name} needs ${tag}.`);
    const methods = (entry.children ?? []).filter(
      (each) => each.kindOf(ReflectionKind.Method) && !each.flags.isInherited && !each.name.startsWith('['),
    );
    const examples = [entry, ...methods].flatMap((each) => tagsOf(each, '@example'));
    for (const method of methods) {
      const [comment] = commentsOf(method);
      const example = examples.find(({ content }) =>
        content.some(({ text }) => text.includes(`${method.name}(`)),
      );
      if (tagsOf(method, '@example').length === 0) {
        if (example) comment?.blockTags.push(example.clone());
        else logger.warn(`${entry.name}.${method.name} needs @example.`);
      }
      if (tagsOf(method, '@see').length === 0)
        comment?.blockTags.push(...tagsOf(entry, '@see').map((tag) => tag.clone()));
    }
  }
}

export function load(app) {
  app.converter.on(Converter.EVENT_RESOLVE_BEGIN, ({ project }) => {
    const pages = arrangePages(project, app.logger);
    for (const { comment } of Object.values(project.reflections))
      for (const tag of comment?.getTags('@see') ?? [])
        tag.content = tag.content.flatMap((part) => linkTo(part.text, pages, project) ?? part);
    linkApiPage(pages.get(API_PAGE), project, app.logger);
  });
  app.converter.on(Converter.EVENT_RESOLVE_END, ({ project }) => checkExamples(project, app.logger));
  app.renderer.on(IndexEvent.PREPARE_INDEX, ({ searchResults, searchFields, searchFieldWeights }) => {
    searchFieldWeights.keywords = KEYWORD_WEIGHT;
    searchResults.forEach((result, index) => (searchFields[index].keywords = result.frontmatter?.keywords));
  });
}
