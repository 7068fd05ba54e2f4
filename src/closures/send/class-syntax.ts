import type { Class, MethodDefinition, PropertyDefinition } from 'acorn';
import { type MemberAddress, SUPPORT } from '../graph.js';
import { type Edit, insert, type Range, replace } from './edits.js';

/** How a class is rewritten so that evaluating it again runs none of the user's code. */
export interface ClassSyntax {
  readonly edits: Edit[];
  /** The code that the edits take out. */
  readonly removed: Range[];
  readonly hasParent: boolean;
  readonly methods: { readonly source: string; readonly address: MemberAddress }[];
  readonly fieldNames: string[];
  /** The expressions that give computed instance fields their keys. */
  readonly fieldKeys: string[];
  readonly hasStaticPrivateFields: boolean;
}

type Member = MethodDefinition | PropertyDefinition;

export function readClass(node: Class, text: string): ClassSyntax {
  const members = node.body.body.filter((member) => member.type !== 'StaticBlock');
  const privates = members.filter(isPrivate);
  const syntax: ClassSyntax = {
    edits: [],
    removed: [],
    hasParent: Boolean(node.superClass) && node.superClass?.type !== 'Literal',
    methods: [],
    fieldNames: [],
    fieldKeys: [],
    hasStaticPrivateFields: privates.some((member) => member.static && member.type === 'PropertyDefinition'),
  };
  if (syntax.hasParent) remove(syntax, node.superClass!, ` ${SUPPORT}.parent`);

  for (const member of node.body.body) {
    if (member.type === 'StaticBlock') remove(syntax, member, ';');
    else if (member.type === 'MethodDefinition') readMethod(syntax, member, text);
    else readField(syntax, member, text);
  }
  if (privates.some((member) => !member.static)) allowBlankInstances(syntax, members);
  if (privates.length > 0) syntax.edits.push(insert(node.end - 1, privateAccessors(privates)));
  return syntax;
}

function isPrivate(member: Member): boolean {
  return member.key.type === 'PrivateIdentifier';
}

function nameOf({ key }: Member): string {
  if (key.type === 'PrivateIdentifier') return `#${key.name}`;
  return key.type === 'Identifier' ? key.name : String(key.type === 'Literal' ? key.value : '');
}

function remove(syntax: ClassSyntax, range: Range, replacement: string): void {
  syntax.edits.push(replace(range, replacement));
  syntax.removed.push(range);
}

/** A computed method gets a throw-away key. The class's properties, which travel too, put it under the real one. */
function readMethod(syntax: ClassSyntax, member: MethodDefinition, text: string): void {
  if (member.kind === 'constructor' || isPrivate(member)) return;
  const key = member.computed ? `drey ${syntax.methods.length}` : nameOf(member);
  if (member.computed) remove(syntax, member.key, JSON.stringify(key));
  const source = text.slice(member.start, member.end);
  syntax.methods.push({
    source: member.static ? source.replace(/^static\s*/, '') : source,
    address: { key, isStatic: member.static, slot: member.kind === 'method' ? 'value' : member.kind },
  });
}

/** A static field's initialiser has run already: its current value travels in its place. */
function readField(syntax: ClassSyntax, member: PropertyDefinition, text: string): void {
  if (member.static) {
    remove(syntax, member, isPrivate(member) ? `static ${nameOf(member)};` : ';');
  } else if (member.computed) {
    const index = syntax.fieldKeys.push(text.slice(member.key.start, member.key.end)) - 1;
    remove(syntax, member.key, `${SUPPORT}.fieldKeys[${index}]`);
  } else {
    syntax.fieldNames.push(nameOf(member));
  }
}

/** Only a constructor can add private members, so it is rewritten to have a mode in which it does nothing else. */
function allowBlankInstances(syntax: ClassSyntax, members: Member[]): void {
  for (const member of members) {
    if (member.type === 'PropertyDefinition' && !member.static && member.value) {
      syntax.edits.push(
        insert(member.value.start, `${SUPPORT}.isBlank ? void 0 : (`),
        insert(member.value.end, ')'),
      );
    } else if (member.type === 'MethodDefinition' && member.kind === 'constructor') {
      // The real parameters move to an inner arrow function, as defaults and destructuring are the user's code too.
      const leave = `if (${SUPPORT}.isBlank) { ${syntax.hasParent ? 'super(); ' : ''}return; }`;
      const { start, body, end } = member.value;
      syntax.edits.push(
        insert(start, `() { ${leave} return (`),
        insert(body.start, '=> '),
        insert(end, ')(...arguments); }'),
      );
    }
  }
}

/** A static block that hands out a `PrivateMember` for each private name. */
function privateAccessors(privates: Member[]): string {
  const accessors = privates.map((member) => {
    const name = nameOf(member);
    const facts = `name: "${name}", isStatic: ${member.static}, isField: ${member.type === 'PropertyDefinition'}`;
    return `{ ${facts}, get: (o) => o.${name}, set: (o, v) => { o.${name} = v; } }`;
  });
  return `; static { ${SUPPORT}.declarePrivates(this, [${accessors.join(', ')}]); }`;
}
