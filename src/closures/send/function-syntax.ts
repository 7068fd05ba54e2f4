import type {
  AnyNode,
  Class,
  Identifier,
  MemberExpression,
  PrivateIdentifier,
  Program,
  Property,
} from 'acorn';
import { type CodeForm, SUPPORT } from '../graph.js';
import { type ClassSyntax, readClass } from './class-syntax.js';
import { Refusal } from './description.js';
import { contains, type Edit, type Range, replace } from './edits.js';
import { acornWalk, analyzeScopes, parseFragment } from './parser.js';

/** How a function uses a name that it does not declare. */
export interface FreeVariable {
  /** The properties read from it, or undefined if it is also used as a whole. */
  members: Set<string> | undefined;
  /** The edits that would send its assignments to a guard. */
  readonly assignments: Edit[];
}

/** What a function's source says about the things that it needs. Offsets count from the start of that source. */
export interface FunctionSyntax {
  readonly kind: CodeForm['syntax'];
  /** A `function`'s own name. The edits take it out, so it counts as a free variable. */
  readonly ownName: string | undefined;
  readonly classSyntax: ClassSyntax | undefined;
  readonly edits: readonly Edit[];
  readonly freeVariables: ReadonlyMap<string, FreeVariable>;
  /** Which of `this`, `super` and `new.target` it takes from outside. */
  readonly borrowedKeywords: ReadonlySet<string>;
  readonly borrowedPrivates: ReadonlySet<string>;
  /** The literal specifiers of its `import()` and `require()` calls. */
  readonly specifiers: ReadonlySet<string>;
}

/** The wrappers that make each kind of source parse. The outer function lets an arrow use `new.target`. */
const AS_EXPRESSION = ['(function () { (', '\n) })'];
const AS_METHOD = ['(function () { ({', '\n}) })'];

/** What Vitest writes in place of `import()` and `import.meta`. */
const VITEST_NAMES = new Map([
  ['__vite_ssr_dynamic_import__', 'import'],
  ['__vite_ssr_import_meta__', 'meta'],
]);

const syntaxes = new Map<string, FunctionSyntax>();
const SYNTAXES_KEPT = 5000;

export function readFunction(source: string): FunctionSyntax {
  if (syntaxes.size >= SYNTAXES_KEPT) syntaxes.clear();
  if (!syntaxes.has(source)) syntaxes.set(source, parseFunction(source));
  return syntaxes.get(source)!;
}

function parseFunction(source: string): FunctionSyntax {
  // An object literal cannot hold a private method. Its name is replaced later in any case.
  const text = source.replace(/^((?:async|get|set)?\s*\*?\s*)#/, '$1_');
  let failure: unknown;
  for (const [before, after] of [AS_EXPRESSION, AS_METHOD]) {
    let program: Program;
    try {
      program = parseFragment(before + text + after);
    } catch (error) {
      failure = error;
      continue;
    }
    return new FunctionReader(program, before + text, before.length).read();
  }
  throw new Refusal(`its source cannot be parsed (${(failure as Error).message})`, 'Move it into a package.');
}

class FunctionReader {
  readonly #program: Program;
  readonly #text: string;
  readonly #offset: number;
  readonly #root: AnyNode;
  readonly #classSyntax: ClassSyntax | undefined;
  readonly #edits: Edit[] = [];
  readonly #removed: Range[] = [];
  readonly #parents = new Map<Range, AnyNode>();
  readonly #shorthands = new Set<number>();
  readonly #borrowedKeywords = new Set<string>();
  readonly #borrowedPrivates = new Set<string>();
  readonly #specifiers = new Set<string>();

  constructor(program: Program, text: string, offset: number) {
    this.#text = text;
    this.#program = program;
    this.#offset = offset;
    this.#root = acornWalk().findNodeAt(program, offset, text.length)!.node as AnyNode;
    this.#classSyntax = this.#root.type === 'ClassExpression' ? readClass(this.#root, text) : undefined;
  }

  read(): FunctionSyntax {
    const root = this.#root;
    this.#edits.push(...(this.#classSyntax?.edits ?? []));
    this.#removed.push(...(this.#classSyntax?.removed ?? []));
    if (root.type === 'Property') this.#dropMethodKey(root);
    const id = root.type === 'FunctionExpression' ? root.id : undefined;
    if (id) this.#edits.push(replace(id, ''));

    acornWalk().fullAncestor(root, (node, _state, ancestors) => {
      if (this.#isKept(node)) this.#visit(node as AnyNode, ancestors as AnyNode[]);
    });
    return {
      kind: KINDS[root.type]!,
      ownName: id?.name,
      classSyntax: this.#classSyntax,
      freeVariables: this.#freeVariables(),
      edits: this.#edits.map((edit) => this.#relative(edit)),
      borrowedKeywords: this.#borrowedKeywords,
      borrowedPrivates: this.#borrowedPrivates,
      specifiers: this.#specifiers,
    };
  }

  #dropMethodKey({ key, computed }: Pick<Property, 'key' | 'computed'>): void {
    this.#edits.push(replace(key, computed ? '0' : ' m'));
    this.#removed.push(key);
  }

  #isKept(node: Range): boolean {
    return !this.#removed.some((range) => contains(range, node));
  }

  #relative({ start, end, text }: Edit): Edit {
    return { start: start - this.#offset, end: end - this.#offset, text };
  }

  /** `ancestors` ends with the node itself. */
  #visit(node: AnyNode, ancestors: AnyNode[]): void {
    switch (node.type) {
      case 'Identifier':
        this.#parents.set(node, ancestors.at(-2)!);
        if (VITEST_NAMES.has(node.name)) {
          this.#edits.push(replace(node, `${SUPPORT}.${VITEST_NAMES.get(node.name)}`));
          this.#removed.push(node);
        }
        break;
      case 'ObjectPattern':
        for (const property of node.properties) {
          if (property.type === 'Property' && property.shorthand) this.#shorthands.add(property.start);
        }
        break;
      case 'ThisExpression':
        if (!ancestors.some(bindsThis) && !this.#isUnusedByAsyncHelper(ancestors.at(-2)!)) {
          this.#borrowedKeywords.add('this');
        }
        break;
      case 'Super':
        if (!ancestors.slice(1).some(bindsSuper)) this.#borrowedKeywords.add('super');
        break;
      case 'MetaProperty':
        if (node.meta.name === 'import') this.#edits.push(replace(node, `${SUPPORT}.meta`));
        else if (!ancestors.some(bindsThis)) this.#borrowedKeywords.add('new.target');
        break;
      case 'ImportExpression':
        this.#edits.push(
          replace({ start: node.start, end: node.start + 'import'.length }, `${SUPPORT}.import`),
        );
        this.#noteSpecifier(node.source);
        break;
      case 'CallExpression':
        if (node.callee.type === 'Identifier' && node.callee.name === 'require') {
          this.#noteSpecifier(node.arguments.at(0));
        }
        break;
      case 'MemberExpression':
        if (node.property.type === 'PrivateIdentifier') this.#borrowMember(node, node.property, ancestors);
        break;
      case 'BinaryExpression':
        if (node.left.type === 'PrivateIdentifier' && !isDeclaredIn(ancestors, node.left)) {
          this.#edits.push(replace(node.left, this.#privateKey(node.left)));
        }
        break;
    }
  }

  /** Compiled for old targets, every async arrow function passes `this` to a helper, needed or not. */
  #isUnusedByAsyncHelper(parent: AnyNode): boolean {
    if (parent.type !== 'CallExpression') return false;
    const callee = this.#text.slice(parent.callee.start, parent.callee.end);
    return /\b__(awaiter|async)\b/.test(callee) && this.#text.match(/\bthis\b/g)!.length === 1;
  }

  #noteSpecifier(node: AnyNode | undefined): void {
    if (node?.type === 'Literal' && typeof node.value === 'string') this.#specifiers.add(node.value);
  }

  /** Outside its class, `a.#name` becomes a symbol-keyed accessor that the class offers. */
  #borrowMember(node: MemberExpression, name: PrivateIdentifier, ancestors: AnyNode[]): void {
    if (isDeclaredIn(ancestors, name)) return;
    const start = node.optional ? name.start : this.#text.lastIndexOf('.', name.start);
    this.#edits.push(replace({ start, end: name.end }, `[${this.#privateKey(name)}]`));
  }

  #privateKey({ name }: PrivateIdentifier): string {
    this.#borrowedPrivates.add(`#${name}`);
    return `${SUPPORT}.privateKeys["#${name}"]`;
  }

  #freeVariables(): Map<string, FreeVariable> {
    const variables = new Map<string, FreeVariable>();
    const block = this.#root.type === 'Property' ? this.#root.value : this.#root;
    // A named function expression has an extra, outer scope that holds only its name.
    const scope = analyzeScopes(this.#program).scopes.findLast(
      (candidate) => candidate.block === (block as object),
    )!;
    for (const reference of scope.through) {
      const identifier = reference.identifier as unknown as Identifier;
      if (!this.#isKept(identifier)) continue;
      const { name } = identifier;
      const variable = variables.get(name) ?? { members: new Set(), assignments: [] };
      variables.set(name, variable);

      const member = this.#memberReadFrom(identifier);
      if (member === undefined) variable.members = undefined;
      else variable.members?.add(member);
      if (reference.isWrite()) this.#noteAssignment(variable, identifier);
    }
    return variables;
  }

  #noteAssignment({ assignments }: FreeVariable, identifier: Identifier): void {
    const key = this.#shorthands.has(identifier.start) ? `${identifier.name}: ` : '';
    const edit = this.#relative(replace(identifier, `${key}${SUPPORT}.guards.${identifier.name}`));
    // A target with a default value is reported twice.
    if (assignments.at(-1)?.start !== edit.start) assignments.push(edit);
  }

  #memberReadFrom(identifier: Identifier): string | undefined {
    const parent = this.#parents.get(identifier);
    if (parent?.type !== 'MemberExpression' || parent.object !== identifier) return undefined;
    if (parent.computed)
      return parent.property.type === 'Literal' ? String(parent.property.value) : undefined;
    return parent.property.type === 'Identifier' ? parent.property.name : undefined;
  }
}

const KINDS: Partial<Record<AnyNode['type'], FunctionSyntax['kind']>> = {
  ClassExpression: 'class',
  FunctionExpression: 'function',
  ArrowFunctionExpression: 'arrow',
  Property: 'method',
};

function isClass(node: AnyNode): node is AnyNode & Class {
  return node.type === 'ClassExpression' || node.type === 'ClassDeclaration';
}

function bindsThis({ type }: AnyNode): boolean {
  return ['FunctionExpression', 'FunctionDeclaration', 'PropertyDefinition', 'StaticBlock'].includes(type);
}

function bindsSuper(node: AnyNode): boolean {
  if (node.type === 'Property') return node.method || node.kind !== 'init';
  return ['MethodDefinition', 'PropertyDefinition', 'StaticBlock'].includes(node.type);
}

function isDeclaredIn(ancestors: AnyNode[], { name }: PrivateIdentifier): boolean {
  return ancestors
    .filter(isClass)
    .flatMap((node) => node.body.body)
    .some((member) => 'key' in member && member.key.type === 'PrivateIdentifier' && member.key.name === name);
}
