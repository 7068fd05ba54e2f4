import { createHash } from 'node:crypto';
import { inspect } from 'node:util';
import { type Form, type Graph, layoutOf, primitiveIn } from '../graph.js';
import { slotNames } from '../paths.js';
import { hasPrimitive } from '../primitives.js';
import { ENVIRONMENT } from '../resume.js';

/** What identifies a job's functions and their data, as text that is the same in every run of a program. */
export interface RootDescriptions {
  /** The data that the roots carry, by path. */
  readonly parameters: Map<string, string>;
  /** The paths of drey's own objects, such as types. What is at or below them differs between releases of drey. */
  readonly internalPaths: Set<string>;
  /** For each root's value, a digest of its source text and that of its methods and helpers. */
  readonly code: Map<unknown, string>;
}

export function describeRoots(graph: Graph, roots: readonly { readonly value: unknown }[]): RootDescriptions {
  const code = new Map(roots.map(({ value }, root) => [value, digestOfCode(graph, graph.links[root])]));
  return { ...parametersOf(graph), code };
}

/** Covers a function, or an object's methods, and every function that they name. */
function digestOfCode(graph: Graph, root: number): string {
  const nodes = new Set(root < 0 ? [] : [root]);
  const texts: string[] = [];
  for (const node of nodes) {
    const { form, parts } = layoutOf(graph, node);
    if (form.kind === 'code') texts.push(form.code);
    for (let slot = graph.starts[node]; slot < graph.ends[node]; slot++) {
      const child = graph.links[slot];
      const role = parts.at(slot - graph.starts[node])?.role;
      if (child >= 0 && role !== 'retained' && isCode(layoutOf(graph, child).form)) nodes.add(child);
    }
  }
  return digest(texts);
}

/**
 * The data that each root carries, as text that is the same in every run of a program: a captured variable or a
 * field under its path (`filter → limit`), and the root's own code under its bare path.
 */
function parametersOf(graph: Graph): Omit<RootDescriptions, 'code'> {
  const parameters = new Map<string, string>();
  const internalPaths = new Set<string>();
  const digests = new Map<number, DataDigest>();
  const describeSlot = (slot: number): DataDigest => {
    const node = graph.links[slot];
    if (node < 0) return { text: inspect(primitiveIn(graph, slot)), isInternal: false };
    if (!digests.has(node)) digests.set(node, digestOfData(graph, node));
    return digests.get(node)!;
  };

  const uses = new Map<string, number>();
  graph.rootPaths.forEach((rootPath, root) => {
    uses.set(rootPath, (uses.get(rootPath) ?? 0) + 1);
    const path = uses.get(rootPath) === 1 ? rootPath : `${rootPath} #${uses.get(rootPath)}`;
    if (graph.links[root] < 0) return;
    const { form } = layoutOf(graph, graph.links[root]);
    if (form.kind === 'code') parameters.set(path, digest([form.code]));
    for (const [slotPath, slot] of dataSlots(graph, graph.links[root], path)) {
      const { text, isInternal } = describeSlot(slot);
      parameters.set(slotPath, text);
      if (isInternal) internalPaths.add(slotPath);
    }
    if (isDreyInstance(graph, graph.links[root])) internalPaths.add(path);
  });
  return { parameters: new Map([...parameters, ...environmentOf(graph)]), internalPaths };
}

/**
 * The environment variables that the code may read: once it uses `process.env`, those whose name, or a prefix such
 * as `RATE_`, is in its source or in a string that it captures. That also finds those that a helper looks up.
 */
function environmentOf(graph: Graph): [path: string, text: string][] {
  const forms = graph.layouts.map(({ form }) => form);
  const code = forms.map((form) => (form.kind === 'code' ? form.code : '')).join('\n');
  const paths = forms.flatMap((form) => (form.kind === 'reference' ? form.reference.path : []));
  const words = new Set([...paths, ...(code.match(/\w+/g) ?? [])]);
  if (!words.has('process') || !words.has('env')) return [];

  const prefixes = code.match(/\b\w+_(?=\$\{|["'])/g) ?? [];
  const variables = Object.entries(process.env).filter(
    // Shells keep the last command in `_`.
    ([name]) =>
      name !== '_' &&
      (words.has(name) ||
        prefixes.some((prefix) => name.startsWith(prefix)) ||
        hasPrimitive(graph.pool, name)),
  );
  return [
    [ENVIRONMENT, ''],
    ...variables.map(([name, value]): [string, string] => [`${ENVIRONMENT}.${name}`, digest([value ?? ''])]),
  ];
}

function isCode({ kind }: Form): boolean {
  return ['code', 'class-prototype', 'class-member', 'bound-function'].includes(kind);
}

function isSecret(form: Form): boolean {
  return form.kind === 'recipe' && form.method === 'conceal';
}

/** Goes through a root and the code that it reaches, and yields the variables and fields that hold data. */
function* dataSlots(graph: Graph, root: number, rootPath: string): Generator<[path: string, slot: number]> {
  const paths = new Map([[root, rootPath]]);
  for (const [node, path] of paths) {
    const { form, parts } = layoutOf(graph, node);
    for (const [offset, name] of slotNames(graph, node).entries()) {
      const slot = graph.starts[node] + offset;
      const child = graph.links[slot];
      const role = parts.at(offset)?.role;
      const isBookkeeping = role === undefined && isCode(form) && /^(name|length|prototype|\[.*)$/.test(name);
      if (role === 'companion' || role === 'retained' || isBookkeeping) continue;

      const slotPath = name === '' ? path : `${path} → ${name}`;
      if (child >= 0 && isCode(layoutOf(graph, child).form)) {
        if (!paths.has(child)) paths.set(child, slotPath);
      } else if (name !== '' && role !== 'prototype' && child !== root) {
        yield [slotPath, slot];
      }
    }
  }
}

/** Whether the root is an instance of one of drey's classes, as a built-in source is. */
function isDreyInstance(graph: Graph, root: number): boolean {
  const prototype =
    layoutOf(graph, root).parts[0]?.role === 'prototype' ? graph.links[graph.starts[root]] : -1;
  return prototype >= 0 && isFromDrey(layoutOf(graph, prototype).form);
}

function isFromDrey(form: Form): boolean {
  return form.kind === 'reference' && form.reference.module.kind === 'drey';
}

interface DataDigest {
  readonly text: string;
  readonly isInternal: boolean;
}

/** Nodes are numbered afresh, so that the digest does not depend on what else the job holds. Code is left out. */
function digestOfData(graph: Graph, start: number): DataDigest {
  const numbers = new Map([[start, 0]]);
  function* tokens(): Generator<string | Uint8Array> {
    for (const node of numbers.keys()) {
      const { form, properties } = layoutOf(graph, node);
      yield form.kind === 'object' ? form.type : form.kind;
      if (form.kind === 'array-buffer') yield new Uint8Array(form.buffer);
      if (form.kind === 'reference') yield form.reference.path.join();
      if (isCode(form) || isSecret(form)) continue;
      for (const { key } of properties) if (typeof key === 'string') yield key;
      for (let slot = graph.starts[node]; slot < graph.ends[node]; slot++) {
        const child = graph.links[slot];
        if (child >= 0 && !numbers.has(child)) numbers.set(child, numbers.size);
        const value = child < 0 ? primitiveIn(graph, slot) : numbers.get(child);
        yield `${child < 0 ? typeof value : 'node'} ${String(value)}`;
      }
    }
  }
  const text = digest(tokens());
  return { text, isInternal: [...numbers.keys()].some((node) => isFromDrey(layoutOf(graph, node).form)) };
}

function digest(tokens: Iterable<string | Uint8Array>): string {
  const hash = createHash('sha256');
  let text = '';
  for (const token of tokens) {
    text += typeof token === 'string' ? `${token.length}:${token}` : `${token.length}:`;
    // A call for each token would cost more than the hashing.
    if (typeof token === 'string' && text.length < 65_536) continue;
    hash.update(text);
    if (typeof token !== 'string') hash.update(token);
    text = '';
  }
  return `digest ${hash.update(text).digest('hex').slice(0, 16)}`;
}
