// Generates the function that checks a described value and spells it as JSON.
import { type Code, nextDepth, join, js, NOTHING, Path } from '../../core/index.js';
import {
  admits,
  check,
  Emitter,
  isInlined,
  type Located,
  type MapNode,
  type Node,
  type OptionNode,
  type Part,
  type PojoType,
  type ProductNode,
  type ScalarNode,
  type SequenceNode,
  type SumNode,
  typeName,
  withConstantsByValue,
} from '../../model/index.js';
import { subclassForm } from './containers.js';
import { holdsNull, isTextKey, type JsonForm, type JsonForms, presentPart } from './form.js';
import { isOmittedIfUndefined } from './keys.js';
import { quote, scalarForm, writeDouble } from './scalar-forms.js';
import { mimicsUndefined, TAGGED_UNDEFINED, tagRefusal } from './tags.js';

/** Statements to run first, and then an expression for the text. */
interface Written {
  readonly code: Code;
  readonly text: Code;
}

export function compileWriter(node: Node, forms: JsonForms): JsonForm['write'] {
  const emit = new JsonWriteEmitter(forms);
  const { code, text } = emit.own(node, { value: js`value`, path: new Path(typeName(node.type)) });
  return emit.compile(js`function write(value, depth) { ${code} return ${text}; }`);
}

const NOT_AS_ABSENT = {
  expected: 'a value that is not spelled as an absent one',
  remedy: 'Make either the mapped type or its base nullable, and not both.',
};

class JsonWriteEmitter extends Emitter {
  constructor(private readonly forms: JsonForms) {
    super(forms.context);
    this.masks = forms.context.masks;
  }

  own(node: Node, at: Located): Written {
    const { value, path } = at;
    switch (node.kind) {
      case 'scalar': {
        const text = js`${this.constant(scalarForm(node).write)}(${value})`;
        const isQuoted = this.forms.options.isForHost && node.category === 'bigint';
        return { code: check(node, value, path, this), text: isQuoted ? js`('"' + ${text} + '"')` : text };
      }
      case 'option':
        return this.option(node, at);
      case 'sequence':
        return this.sequence(node, at);
      case 'map':
        return this.map(node, at);
      case 'product':
        return this.product(node, at);
      case 'sum':
        return this.sum(node, at);
      case 'mapped': {
        const opened = node.open(value, path, this);
        const { code, text } = this.part(node.base, { value: opened.result, path });
        return { code: js`${opened.code} ${code}`, text };
      }
      case 'opaque':
        return this.delegate(this.forms.of(node.type), at);
    }
  }

  private part({ type, node }: Part, at: Located): Written {
    return isInlined(type, this.context) ? this.own(node, at) : this.delegate(this.forms.of(type), at);
  }

  /** For statements that build the text in a variable. */
  private built(statements: (text: Code) => Code): Written {
    const text = this.name('text');
    return { code: js`let ${text} = ''; ${statements(text)}`, text };
  }

  private delegate(form: JsonForm, { value, path }: Located): Written {
    const call = js`${this.constant(form, 'form')}.write(${value}, ${this.constant(nextDepth)}(depth))`;
    return this.built((text) => this.locate(js`${text} = ${call};`, path));
  }

  private option(node: OptionNode, at: Located): Written {
    const { value, path } = at;
    const present = presentPart(node);
    const absences = [
      ...(admits(node.type, 'null') ? [[js`null`, 'null'] as const] : []),
      ...(admits(node.type, 'undefined')
        ? [[js`undefined`, holdsNull(node.type, this.forms) ? TAGGED_UNDEFINED : 'null'] as const]
        : []),
    ];
    const spell = (text: Code, spelled: string): Code =>
      spelled === TAGGED_UNDEFINED && this.forms.options.tags === false
        ? this.locate(js`throw ${this.constant(tagRefusal)}('undefined, where null is another value');`, path)
        : js`${text} = ${spelled};`;
    return this.built(
      (
        text,
      ) => js`${absences.map(([absent, spelled]) => js`if (${value} === ${absent}) { ${spell(text, spelled)} } else`)} {
        ${assign(text, this.part(present, at))}
        ${isMapped(present.node) ? absences.map(([, spelled]) => this.require(js`${text} !== ${spelled}`, value, NOT_AS_ABSENT, path)) : NOTHING}
      }`,
    );
  }

  private sum(node: SumNode, { value, path }: Located): Written {
    const union = node.type.kind === 'union' && this.constant(this.forms.membersOf(node), 'members');
    return this.built((text) =>
      node.choose(value, path, this, (index) => {
        const member = node.members[index];
        const item = this.name('item');
        const written = this.part(member, { value: item, path: path.step(member.step) });
        const finish = union
          ? this.locate(js`${text} = ${union}.tagIfUnclear(${index}, ${written.text}, ${item}, depth);`, path)
          : js`${text} = ${`{"${member.key}":`} + ${written.text} + '}';`;
        return js`const ${item} = ${member.open(value)}; ${written.code} ${finish}`;
      }),
    );
  }

  private sequence(node: SequenceNode, at: Located): Written {
    const { type, element } = node;
    const { code, count, forEach } = node.items(at.value, at.path, this);
    const start = js`${node.check(at.value, at.path, this)} ${code}`;
    if (type.kind === 'list' && element.type.kind === 'basic' && element.type.name === 'DOUBLE') {
      // JSON.stringify spells many numbers faster, but knows neither NaN nor -0.
      const isUsual = this.name('isUsual');
      return this.built(
        (text) => js`${start} let ${isUsual} = true;
          ${forEach(
            ({ value, path }) => js`${check(element.node as ScalarNode, value, path, this)}
            if (!Number.isFinite(${value}) || Object.is(${value}, -0)) ${isUsual} = false;`,
          )}
          ${text} = ${isUsual} ? JSON.stringify(${at.value}) : '[' + ${at.value}.map(${this.constant(writeDouble)}).join() + ']';`,
      );
    }
    return this.built(
      (text) => js`${start}
        ${forEach((item) => {
          const written = this.part(element, item);
          return js`${written.code} ${text} += (${text}.length === 0 ? '[' : ',') + ${written.text};`;
        })}
        ${text} += ${count} === 0 ? '[]' : ']';`,
    );
  }

  /** An object is written again as pairs if it looks like the tag of undefined, repeats a mapped key, or would lose its order. */
  private map(node: MapNode, { value, path }: Located): Written {
    const { code, count, forEach } = node.items(value, path, this);
    const [isObject, isReordered] = [this.name('isObject'), this.name('isReordered')];
    const keys = node.key.node.kind === 'mapped' && this.name('keys');
    const { tags, isForHost } = this.forms.options;
    const keepsOrder = isForHost && node.type.layout !== 'RECORD';
    return this.built(
      (text) => js`${node.check(value, path, this)} ${code} ${keys ? js`const ${keys} = new Set();` : NOTHING}
        for (let ${isObject} = ${isTextKey(node.key) ? js`true` : js`false`}; ; ${isObject} = false, ${text} = '') {
          let ${isReordered} = false;
          ${forEach((entry) => {
            const [key, item] = [this.part(node.key, entry.key), this.part(node.value, entry.item)];
            return js`${key.code} ${item.code} ${keys ? js`${keys}.add(${key.text});` : NOTHING}
              ${keepsOrder ? js`if (${isObject} && /^"\\d+"$/.test(${key.text})) ${isReordered} = true;` : NOTHING}
              const pair = ${isObject} ? ${key.text} + ':' + ${item.text} : '[' + ${key.text} + ',' + ${item.text} + ']';
              ${text} = ${text}.length === 0 ? pair : ${text} + ',' + pair;`;
          })}
          ${text} = ${isObject} ? '{' + ${text} + '}' : '[' + ${text} + ']';
          ${keys ? js`if (${isObject} && ${keys}.size < ${count}) continue;` : NOTHING}
          ${keepsOrder ? js`if (${isReordered}) continue;` : NOTHING}
          ${tags === false ? NOTHING : js`if (${isObject} && ${count} === 2 && ${this.constant(mimicsUndefined)}(${text})) continue;`}
          break;
        }`,
    );
  }

  private product(node: ProductNode, at: Located): Written {
    const { type, fields } = node;
    return this.built((text) =>
      withConstantsByValue(node).open(at.value, at.path, this, {
        fields: (variables) => {
          if (type.kind === 'pojo') return this.object(node, type, variables, at, text);
          const parts = fields.map((field, index) =>
            this.part(field, { value: variables[index], path: at.path.step(field.step) }),
          );
          if (type.kind === 'row')
            return js`${assign(text, arrayOf(parts.slice(1)))}
              if (${variables[0]} !== 'INSERT') ${text} = '{"kind":"' + ${variables[0]} + '","fields":' + ${text} + '}';`;
          if (!type.rest) return assign(text, arrayOf(parts));
          const rest = parts.at(-1)!;
          return js`${assign(text, arrayOf(parts.slice(0, -1)))} ${rest.code}
            ${text} = ${this.constant(concatenated)}(${text}, ${rest.text});`;
        },
        otherClass:
          type.kind === 'pojo' ? assign(text, this.delegate(subclassForm(type, this.forms), at)) : undefined,
      }),
    );
  }

  private object(
    node: ProductNode,
    type: PojoType,
    variables: readonly Code[],
    at: Located,
    text: Code,
  ): Code {
    const keys = this.forms.keysOf(type);
    let mayBeFirst = true;
    const entries = node.fields.map((field, index) => {
      const value = variables[index];
      if (field.isRest) return this.restEntries(field.node as MapNode, { value, path: at.path }, text);
      const item = this.part(field, { value, path: at.path.step(field.step) });
      const label = `${quote(keys.of(field.declared!)[0])}:`;
      const start = mayBeFirst
        ? js`(${text}.length === 0 ? ${`{${label}`} : ${`,${label}`})`
        : js`${`,${label}`}`;
      const append = js`${item.code} ${text} += ${start} + ${item.text};`;
      mayBeFirst &&= isOmittedIfUndefined(field);
      if (!isOmittedIfUndefined(field)) return append;
      if (!keys.mayBeMimicked(field.declared!)) return js`if (${value} !== undefined) { ${append} }`;
      const check = js`${this.constant(keys, 'keys')}.refuseMimics(${at.value}, ${this.constant(field.declared!, 'field')});`;
      return js`if (${value} !== undefined) { ${append} } else { ${this.locate(check, at.path)} }`;
    });
    const escape = js`${text} = ${this.constant(keys, 'keys')}.escapeUndefinedTag(${text});`;
    return js`${entries}
      ${text} += ${text}.length === 0 ? '{}' : '}';
      ${keys.mayMimicUndefined() ? js`if (${at.value}.$type === 'undefined') ${this.locate(escape, at.path)}` : NOTHING}`;
  }

  private restEntries(rest: MapNode, { value, path }: Located, text: Code): Code {
    const { code, forEach } = rest.items(value, path, this);
    return js`${code} ${forEach(({ key, item }) => {
      const written = this.part(rest.value, item);
      return js`${written.code} ${text} += (${text}.length === 0 ? '{' : ',') + ${this.constant(quote)}(${key.value}) + ':' + ${written.text};`;
    })}`;
  }
}

/** One array's text from those of two. */
function concatenated(first: string, second: string): string {
  if (first === '[]' || second === '[]') return first === '[]' ? second : first;
  return `${first.slice(0, -1)},${second.slice(1)}`;
}

function assign(target: Code, { code, text }: Written): Code {
  return js`${code} ${target} = ${text};`;
}

function arrayOf(items: readonly Written[]): Written {
  const inside =
    items.length === 0
      ? js`''`
      : join(
          items.map((item) => item.text),
          js` + ',' + `,
        );
  return { code: js`${items.map((item) => item.code)}`, text: js`('[' + ${inside} + ']')` };
}

function isMapped(node: Node): boolean {
  return (
    node.kind === 'mapped' ||
    (node.kind === 'sum' &&
      node.type.kind === 'union' &&
      node.members.some((member) => isMapped(member.node)))
  );
}
