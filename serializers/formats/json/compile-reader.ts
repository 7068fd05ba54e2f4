// Generates the function that checks a parsed tree and builds a described value from it.
import { type Code, type Expectation, join, js, NOTHING, Path, readFailure } from '../../core/index.js';
import {
  admits,
  Emitter,
  type Field,
  isInlined,
  type MapNode,
  type Node,
  type OptionNode,
  type Part,
  type PojoType,
  type ProductNode,
  type Result,
  type SequenceNode,
  type SumNode,
  typeName,
  withConstantsByValue,
} from '../../model/index.js';
import {
  entriesOf,
  isUndescribedKey,
  namesOf,
  positionalFieldsOf,
  refuseRepeats,
  sideOf,
  subclassForm,
} from './containers.js';
import { withEpoch } from './epoch.js';
import { deeperInText, holdsNull, type JsonForm, type JsonForms, mayBeAnyJson, presentPart } from './form.js';
import { withOtherwise } from './scalar-forms.js';
import { badJson, CORRECT_JSON, isJsonObject } from './source.js';
import { CLASS_KEY, isTaggedUndefined } from './tags.js';

/** Code for a read assigns the variable `target` from the variable `json`. */
interface Read {
  readonly json: Code;
  readonly target: Code;
  readonly path: Path;
}

export function compileReader(node: Node, forms: JsonForms): JsonForm['read'] {
  const emit = new JsonReadEmitter(forms);
  const body = emit.own(node, { json: js`json`, target: js`value`, path: new Path(typeName(node.type)) });
  return emit.compile(js`function read(json, depth, hasSource) { let value; ${body} return value; }`);
}

class JsonReadEmitter extends Emitter {
  protected override readonly failure = readFailure;

  constructor(private readonly forms: JsonForms) {
    super(forms.context);
  }

  override refuse(json: Code, expectation: Expectation, path: Path): Code {
    return js`throw ${this.constant(badJson)}(${this.constant(expectation, 'expectation')}, ${json}, ${path.arguments});`;
  }

  own(node: Node, read: Read): Code {
    const { json, target, path } = read;
    switch (node.kind) {
      case 'scalar': {
        const form = withEpoch(withOtherwise(node), this.forms.options.epochUnit);
        return js`${target} = ${this.constant(form.read)}(${json}, hasSource);
          ${this.require(js`${target} !== undefined`, json, form.expectation, path)}`;
      }
      case 'option':
        return this.option(node, read);
      case 'sequence':
        return this.sequence(node, read);
      case 'map':
        return this.map(node, read);
      case 'product':
        return node.type.kind === 'pojo' ? this.pojo(node, node.type, read) : this.positional(node, read);
      case 'sum':
        return this.sum(node, read);
      case 'mapped': {
        const [base, built] = [this.part(node.base, json, path), this.name('built')];
        return js`${base.code} ${node.build(base.result, built, path, this)} ${target} = ${built};`;
      }
      case 'opaque':
        return this.delegate(this.forms.of(node.type), read);
    }
  }

  /** Reads the part that `source` evaluates to. */
  private part({ type, node }: Part, source: Code, path: Path): Result {
    const read = { json: this.name('json'), target: this.name('part'), path };
    const body = isInlined(type, this.context)
      ? this.own(node, read)
      : this.delegate(this.forms.of(type), read);
    return { code: js`const ${read.json} = ${source}; let ${read.target}; ${body}`, result: read.target };
  }

  private assign(target: Code, { code, result }: Result): Code {
    return js`{ ${code} ${target} = ${result}; }`;
  }

  private delegate(form: JsonForm, { json, target, path }: Read): Code {
    const call = js`${this.constant(form, 'form')}.read(${json}, ${this.constant(deeperInText)}(depth), hasSource)`;
    return this.locate(js`${target} = ${call};`, path);
  }

  private expect(condition: Code, expected: string, { json, path }: Read): Code {
    return this.require(condition, json, { expected, remedy: CORRECT_JSON }, path);
  }

  private option(node: OptionNode, { json, target, path }: Read): Code {
    const isTagged =
      this.forms.options.tags === false ? js`false` : js`${this.constant(isTaggedUndefined)}(${json})`;
    const isUndefined =
      holdsNull(node.type, this.forms) || mayBeAnyJson(node.type) ? isTagged : js`${json} === null`;
    return js`${admits(node.type, 'undefined') ? js`if (${json} === undefined || ${isUndefined}) ${target} = undefined; else` : NOTHING}
      ${admits(node.type, 'null') ? js`if (${json} === undefined || ${json} === null) ${target} = null; else` : NOTHING}
      ${this.assign(target, this.part(presentPart(node), json, path))}`;
  }

  private sum(node: SumNode, { json, target, path }: Read): Code {
    const union = node.type.kind === 'union' && this.forms.membersOf(node);
    const chosen = this.name('chosen');
    const cases = node.members.map((member, index) => {
      const { code, result } = this.part(member, js`${chosen}.json`, path.step(member.step));
      return js`case ${index}: { ${code} ${target} = ${member.build(result)}; break; }`;
    });
    const choice = union
      ? js`${this.constant(union, 'members')}.choose(${json}, depth, hasSource)`
      : js`${this.constant(sideOf)}(${json})`;
    const expectation = union
      ? union.expectation
      : { expected: 'either { "left" } or { "right" }', remedy: CORRECT_JSON };
    return js`let ${chosen}; ${this.locate(js`${chosen} = ${choice};`, path)}
      switch (${chosen}.index) { ${cases} default: ${this.refuse(json, expectation, path)} }`;
  }

  private sequence(node: SequenceNode, read: Read): Code {
    const { json, target, path } = read;
    const index = this.name('index');
    // The parsed tree is not shared, so its array can be reused for the items.
    return js`${this.expect(js`Array.isArray(${json})`, 'an array', read)}
      for (let ${index} = 0; ${index} < ${json}.length; ${index}++)
        ${this.assign(js`${json}[${index}]`, this.part(node.element, js`${json}[${index}]`, path.index(index)))}
      ${target} = ${node.fromArray(json, this)};
      ${this.unique(node, json, read)}`;
  }

  private map(node: MapNode, read: Read): Code {
    const { json, target, path } = read;
    const [entries, entry] = [this.name('entries'), this.name('entry')];
    const key = this.part(node.key, js`${entry}[0]`, path.step('<key>'));
    const item = this.part(node.value, js`${entry}[1]`, path.key(key.result, this));
    return js`const ${entries} = ${this.constant(entriesOf)}(${this.constant(node, 'node')}, ${json}, hasSource);
      ${this.expect(js`${entries} !== undefined`, node.type.layout === 'RECORD' ? 'an object' : 'an object, or an array of [key, value] pairs', read)}
      ${target} = ${node.empty};
      for (const ${entry} of ${entries}) { ${key.code} ${this.checkUndescribed(node, entry, path.key(key.result, this))} ${item.code} ${node.add(target, key.result, item.result, this)} }
      ${this.unique(node, entries, read)}`;
  }

  /** A value that the record's schema does not describe is kept only if reading it changes nothing. */
  private checkUndescribed({ type }: MapNode, entry: Code, path: Path): Code {
    if (type.keyPatterns === undefined) return NOTHING;
    const isDescribed = js`!${this.constant(isUndescribedKey)}(${this.constant(type, 'type')}, ${entry}[0])`;
    const isUnchanged = js`${this.constant(this.forms.matcher('exact'), 'matcher')}.fits(${this.constant(type.value, 'type')}, ${entry}[1], depth, hasSource)`;
    const expectation = {
      expected: `${typeName(type.value)}, as under the keys that patternProperties matches`,
      remedy: 'Pass { open: true } to Types.from.',
    };
    return this.require(js`${isDescribed} || ${isUnchanged}`, js`${entry}[1]`, expectation, path);
  }

  private unique({ distinctCount }: SequenceNode | MapNode, items: Code, { target, path }: Read): Code {
    if (distinctCount === undefined) return NOTHING;
    return js`if (${distinctCount(target)} !== ${items}.length) ${this.locate(js`${this.constant(refuseRepeats)}();`, path)}`;
  }

  private build(node: ProductNode, parts: readonly Result[], target: Code): Code {
    const built = this.name('built');
    return js`${parts.map(({ code }) => code)}
      ${withConstantsByValue(node).build(
        parts.map(({ result }) => result),
        built,
        this,
      )}
      ${target} = ${built};`;
  }

  private positional(node: ProductNode, read: Read): Code {
    const items = this.name('items');
    const parts = node.fields.map((field, index) =>
      this.part(field, js`${items}[${index}]`, read.path.step(field.step)),
    );
    return js`const ${items} = ${this.constant(positionalFieldsOf)}(${this.constant(node, 'node')}, ${read.json});
      ${this.expect(js`${items} !== undefined`, node.type.kind === 'row' ? `an array of length ${node.type.elements.length}` : node.expectation.expected, read)}
      ${this.build(node, parts, read.target)}`;
  }

  private pojo(node: ProductNode, type: PojoType, read: Read): Code {
    const { json, target, path } = read;
    const keys = this.forms.keysOf(type);
    const items = type.fields.map(() => this.name('json'));
    const parts = node.fields.map((field, index) =>
      field.isRest
        ? this.part(field, js`${this.constant(keys, 'keys')}.restIn(${json})`, path)
        : this.field(field, items[index], path),
    );
    const isChecked = !type.rest && this.forms.options.unknownKeys !== 'ignore';
    const own = js`${type.fields.map((field, index) => js`const ${items[index]} = ${fieldOf(json, keys.of(field))};`)}
      ${isChecked ? this.checkKeys(type, items, read) : NOTHING}
      ${this.build(node, parts, target)}`;
    const start = this.expect(js`${this.constant(isJsonObject)}(${json})`, 'an object', read);
    if (!keys.hasClassKey) return js`${start} { ${own} }`;
    const className = js`${json}[${CLASS_KEY}]`;
    return js`${start}
      if (${className} === undefined || ${this.constant(namesOf(type, this.context), 'names')}.includes(${className})) {
        ${own}
      } else {
        ${this.delegate(subclassForm(type, this.forms), read)}
      }`;
  }

  private field(field: Field, json: Code, path: Path): Result {
    const part = this.part(field, json, path.step(field.step));
    if (field.declared?.default === undefined) return part;
    const [coder, result] = [
      this.constant(this.context.coderFor(field.node.type), 'coder'),
      this.name(field.name),
    ];
    const code = js`let ${result};
      if (${json} === undefined) ${result} = ${coder}.copy(${this.constant(field.declared.default, 'default')}.value, 0);
      else ${this.assign(result, part)}`;
    return { code, result };
  }

  private checkKeys(type: PojoType, fields: readonly Code[], { json, path }: Read): Code {
    const count = this.name('keyCount');
    const found = join([js`0`, ...fields.map((field) => js`(${field} !== undefined)`)], js` + `);
    return js`let ${count} = 0;
      for (const key in ${json}) ${count}++;
      if (${count} !== ${found}) ${this.constant(this.forms.keysOf(type), 'keys')}.refuseOthers(${json}, ${path.arguments});`;
  }
}

/** The value of the first key that the object has. */
function fieldOf(json: Code, [key, ...others]: readonly string[]): Code {
  if (others.length === 0 && !(key in Object.prototype)) return js`${json}[${key}]`;
  return js`(Object.hasOwn(${json}, ${key}) ? ${json}[${key}] : ${others.length > 0 ? fieldOf(json, others) : js`undefined`})`;
}
