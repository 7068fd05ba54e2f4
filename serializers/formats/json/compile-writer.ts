// Generates the function that checks a described value and spells it as JSON.
import { type Code, deeper, join, js, NOTHING, Path } from '../../core/index.js';
import {
  admits,
  check,
  Emitter,
  type Field,
  isInlined,
  type Located,
  type MapNode,
  type Node,
  type OptionNode,
  type Part,
  type ProductNode,
  type ScalarNode,
  type SequenceNode,
  type SumNode,
  typeName,
  withConstantsByValue,
} from '../../model/index.js';
import { isOmittedIfUndefined, subclassForm } from './containers.js';
import { holdsNull, isTextKey, type JsonForm, type JsonForms, presentPart } from './form.js';
import { quote, scalarForm, writeDouble } from './scalar-forms.js';
import { escapeKey, mimicsUndefined, TAGGED_UNDEFINED } from './tags.js';
import { UnionMembers } from './union-members.js';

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
      case 'scalar':
        return {
          code: check(node, value, path, this),
          text: js`${this.constant(scalarForm(node).write)}(${value})`,
        };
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
    const call = js`${this.constant(form, 'form')}.write(${value}, ${this.constant(deeper)}(depth))`;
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
    return this.built(
      (
        text,
      ) => js`${absences.map(([absent, spelled]) => js`if (${value} === ${absent}) ${text} = ${spelled}; else`)} {
        ${assign(text, this.part(present, at))}
        ${isMapped(present.node) ? absences.map(([, spelled]) => this.require(js`${text} !== ${spelled}`, value, NOT_AS_ABSENT, path)) : NOTHING}
      }`,
    );
  }

  private sum(node: SumNode, { value, path }: Located): Written {
    const union = node.type.kind === 'union' && this.constant(new UnionMembers(node, this.forms), 'members');
    return this.built((text) =>
      node.choose(value, path, this, (index) => {
        const member = node.members[index];
        const item = this.name('item');
        const written = this.part(member, { value: item, path: path.step(member.step) });
        const whole = union
          ? js`${union}.tagIfUnclear(${index}, ${written.text})`
          : js`${`{"${member.key}":`} + ${written.text} + '}'`;
        return js`const ${item} = ${member.open(value)}; ${written.code} ${text} = ${whole};`;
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

  /** An object that could be read as the tag of undefined, or whose mapped keys repeat, is written again as pairs. */
  private map(node: MapNode, { value, path }: Located): Written {
    const { code, count, forEach } = node.items(value, path, this);
    const isObject = this.name('isObject');
    const keys = node.key.node.kind === 'mapped' && this.name('keys');
    return this.built(
      (text) => js`${node.check(value, path, this)} ${code} ${keys ? js`const ${keys} = new Set();` : NOTHING}
        for (let ${isObject} = ${isTextKey(node.key) ? js`true` : js`false`}; ; ${isObject} = false, ${text} = '') {
          ${forEach((entry) => {
            const [key, item] = [this.part(node.key, entry.key), this.part(node.value, entry.item)];
            return js`${key.code} ${item.code} ${keys ? js`${keys}.add(${key.text});` : NOTHING}
              const pair = ${isObject} ? ${key.text} + ':' + ${item.text} : '[' + ${key.text} + ',' + ${item.text} + ']';
              ${text} = ${text}.length === 0 ? pair : ${text} + ',' + pair;`;
          })}
          ${text} = ${isObject} ? '{' + ${text} + '}' : '[' + ${text} + ']';
          ${keys ? js`if (${isObject} && ${keys}.size < ${count}) continue;` : NOTHING}
          if (!${isObject} || ${count} !== 2 || !${this.constant(mimicsUndefined)}(${text})) break;
        }`,
    );
  }

  private product(node: ProductNode, at: Located): Written {
    const { type, fields } = node;
    return this.built((text) =>
      withConstantsByValue(node).open(at.value, at.path, this, {
        fields: (variables) => {
          const parts = fields.map((field, index) =>
            this.part(field, { value: variables[index], path: at.path.step(field.step) }),
          );
          if (type.kind === 'tuple') return assign(text, arrayOf(parts));
          if (type.kind === 'row')
            return js`${assign(text, arrayOf(parts.slice(1)))}
              if (${variables[0]} !== 'INSERT') ${text} = '{"kind":"' + ${variables[0]} + '","fields":' + ${text} + '}';`;
          return js`${parts.map((part, index) => entry(fields, index, variables[index], part, text))}
            ${text} += ${text}.length === 0 ? '{}' : '}';`;
        },
        otherClass:
          type.kind === 'pojo' ? assign(text, this.delegate(subclassForm(type, this.forms), at)) : undefined,
      }),
    );
  }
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

/** Appends a POJO's field to `text`. */
function entry(fields: readonly Field[], index: number, value: Code, item: Written, text: Code): Code {
  const label = `${quote(escapeKey(fields[index].name))}:`;
  const mayBeFirst = fields.slice(0, index).every(isOmittedIfUndefined);
  const start = mayBeFirst
    ? js`(${text}.length === 0 ? ${`{${label}`} : ${`,${label}`})`
    : js`${`,${label}`}`;
  const append = js`${item.code} ${text} += ${start} + ${item.text};`;
  return isOmittedIfUndefined(fields[index]) ? js`if (${value} !== undefined) { ${append} }` : append;
}

function isMapped(node: Node): boolean {
  return (
    node.kind === 'mapped' ||
    (node.kind === 'sum' &&
      node.type.kind === 'union' &&
      node.members.some((member) => isMapped(member.node)))
  );
}
