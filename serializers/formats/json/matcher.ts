// Says whether JSON is a value of a type, without reading it: reading each member of nested unions in turn would take
// exponential time.
import {
  admits,
  type Field,
  type MapType,
  type MapNode,
  type Node,
  type OptionNode,
  type PojoType,
  type ProductNode,
  resolve,
  type ScalarNode,
  type SumNode,
  type TypeDescriptor,
} from '../../model/index.js';
import { entriesOf, isUndescribedKey, positionalFieldsOf, sideOf, subclassNamed } from './containers.js';
import { withEpoch } from './epoch.js';
import { deeperInText, holdsNull, isTextKey, mayBeAnyJson, type JsonForms, presentPart } from './form.js';
import { isOmittedIfUndefined } from './keys.js';
import { enumKindsOf, isExactScalar, scalarForm, withOtherwise } from './scalar-forms.js';
import { isJsonObject, type JsonKind, type JsonObject, kindOf } from './source.js';
import { CLASS_KEY, isTaggedUndefined } from './tags.js';

/**
 * - `exact`: what the type writes, so that reading changes nothing.
 * - `schema`: also what the type's JSON Schema admits and the type cannot hold, such as another key.
 * - `lenient`: all that the type reads, such as digits in a string, an alias, or a missing key that has a default.
 * - `lossy`: also an enum member that is read as `otherwise`, and unknown keys where they are ignored.
 */
export type Strictness = 'exact' | 'schema' | 'lenient' | 'lossy';

export const ALL_KINDS: JsonKind[] = ['null', 'boolean', 'number', 'string', 'array', 'object'];

/** The kinds of JSON that the type's ordinary values have. */
export function kindsOf(type: TypeDescriptor, forms: JsonForms): JsonKind[] {
  const node = forms.nodeOf(type);
  switch (node.kind) {
    case 'scalar':
      return node.type.kind === 'enum' ? enumKindsOf(node.type) : [scalarForm(node).kind];
    case 'option':
      return ['null', ...kindsOf(node.inner.type, forms)];
    case 'sequence':
      return ['array'];
    case 'map':
      return [isTextKey(node.key) ? 'object' : 'array'];
    case 'product':
      return [node.type.kind === 'pojo' ? 'object' : 'array'];
    case 'sum':
      return node.type.kind === 'union'
        ? node.members.flatMap((member) => kindsOf(member.type, forms))
        : ['object'];
    case 'opaque':
      return node.type.kind === 'generic' ? ALL_KINDS : [node.type.kind === 'custom' ? 'string' : 'object'];
  }
}

export class Matcher {
  /** What was found for each union, so that no part of a tree is examined again for each union above it. */
  private readonly found = new Map<Node, WeakMap<object, boolean>>();
  private readonly isStrict: boolean;

  constructor(
    private readonly forms: JsonForms,
    private readonly strictness: Strictness,
  ) {
    this.isStrict = strictness === 'exact' || strictness === 'schema';
  }

  /** It takes few calls for each level of nesting, so that the deepest JSON that is allowed fits the stack. */
  fits(declared: TypeDescriptor, json: unknown, outerDepth: number, hasSource: boolean): boolean {
    const outer = this.forms.nodeOf(declared);
    if (outer.kind === 'option' && this.isAbsent(outer, json)) return true;
    const type = outer.kind === 'option' ? presentPart(outer).type : declared;
    const depth = declared.kind === 'lazy' || type.kind === 'lazy' ? deeperInText(outerDepth) : outerDepth;
    const node = this.forms.nodeOf(type);
    if (
      this.strictness === 'schema' &&
      'isUntyped' in node.type &&
      node.type.isUntyped &&
      !isJsonObject(json)
    )
      return json !== undefined;
    switch (node.kind) {
      case 'scalar':
        return this.scalarFits(node, json, hasSource);
      case 'option':
        return this.fits(type, json, depth, hasSource);
      case 'sequence':
        return this.allFit(node.element.type, json, depth, hasSource);
      case 'map':
        return this.mapFits(node, json, depth, hasSource);
      case 'product':
        if (node.type.kind === 'pojo')
          return (
            isJsonObject(json) &&
            (this.classFits(node.type, json) ??
              (this.countFaults(node, json, depth, hasSource, 1) === 0 &&
                this.othersFit(node.type, json, depth, hasSource)))
          );
        return (
          positionalFieldsOf(node, json)?.every((item, index) =>
            this.fits(node.fields[index].type, item, depth, hasSource),
          ) ?? false
        );
      case 'sum':
        return this.sumFits(node, json, depth, hasSource);
      case 'opaque':
        return node.type.kind === 'generic' || kindsOf(type, this.forms).includes(kindOf(json));
    }
  }

  /** How many of an object's fields do not fit, counting no further than `most`. */
  countFaults(node: ProductNode, json: JsonObject, depth: number, hasSource: boolean, most: number): number {
    const keys = this.forms.keysOf(node.type as PojoType);
    let faults = 0;
    for (let index = 0; index < node.fields.length && faults < most; index++) {
      const field = node.fields[index];
      if (field.declared === undefined) continue;
      const key = keys.keyIn(json, field.declared);
      if (key === undefined) faults += Number(!this.mayBeMissing(field));
      else if (this.isStrict && (key !== keys.of(field.declared)[0] || this.isDroppedNull(field, json[key])))
        faults++;
      else if (!this.fits(field.type, json[key], depth, hasSource)) faults++;
    }
    return faults;
  }

  private mayBeMissing(field: Field): boolean {
    if (this.isStrict) return isOmittedIfUndefined(field);
    return field.declared!.default !== undefined || this.fits(field.type, undefined, 0, true);
  }

  /** Whether it is a null that is read as undefined, and so written as no key at all. */
  private isDroppedNull(field: Field, json: unknown): boolean {
    return (
      json === null &&
      isOmittedIfUndefined(field) &&
      !holdsNull(field.type, this.forms) &&
      !mayBeAnyJson(field.type)
    );
  }

  private scalarFits(node: ScalarNode, json: unknown, hasSource: boolean): boolean {
    if (this.isStrict) return isExactScalar(node, json, hasSource);
    const form = this.strictness === 'lossy' ? withOtherwise(node) : scalarForm(node);
    return withEpoch(form, this.forms.options.epochUnit).read(json, hasSource) !== undefined;
  }

  private isAbsent({ type }: OptionNode, json: unknown): boolean {
    if (json === undefined) return true;
    if (json === null) return admits(type, 'null') || !mayBeAnyJson(type);
    return this.forms.options.tags !== false && isTaggedUndefined(json) && admits(type, 'undefined');
  }

  private allFit(type: TypeDescriptor, json: unknown, depth: number, hasSource: boolean): boolean {
    if (!Array.isArray(json)) return false;
    for (const item of json) if (!this.fits(type, item, depth, hasSource)) return false;
    return true;
  }

  private mapFits(node: MapNode, json: unknown, depth: number, hasSource: boolean): boolean {
    if (this.isStrict && isJsonObject(json) !== isTextKey(node.key)) return false;
    const entries = entriesOf(node, json, hasSource);
    if (entries === undefined) return false;
    for (const [key, item] of entries) {
      if (this.strictness === 'schema' && isUndescribedKey(node.type, key)) continue;
      if (
        !this.fits(node.key.type, key, depth, hasSource) ||
        !this.fits(node.value.type, item, depth, hasSource)
      )
        return false;
    }
    return true;
  }

  /** Undefined unless the object names its class. */
  private classFits(type: PojoType, json: JsonObject): boolean | undefined {
    if (!this.forms.keysOf(type).hasClassKey || json[CLASS_KEY] === undefined) return undefined;
    return (
      (!this.isStrict || type.class !== undefined) &&
      subclassNamed(json[CLASS_KEY], type, this.forms) !== undefined
    );
  }

  /** For the keys of an object that hold no field. */
  private othersFit(type: PojoType, json: JsonObject, depth: number, hasSource: boolean): boolean {
    const others = this.forms.keysOf(type).othersIn(json);
    if (type.rest) {
      const { value } = resolve(type.rest) as MapType;
      for (const key of others) if (!this.fits(value, json[key], depth, hasSource)) return false;
      return true;
    }
    if (others.every((key) => !this.isStrict && type.removed?.includes(key))) return true;
    if (this.strictness === 'schema') return type.isClosedByDefault === true;
    return this.strictness === 'lossy' && this.forms.options.unknownKeys === 'ignore';
  }

  private sumFits(node: SumNode, json: unknown, depth: number, hasSource: boolean): boolean {
    if (node.type.kind === 'either') {
      const side = sideOf(json);
      return side.index !== -1 && this.fits(node.members[side.index].type, side.json, depth, hasSource);
    }
    const found = this.found.get(node) ?? this.found.set(node, new WeakMap()).get(node)!;
    const isObject = typeof json === 'object' && json !== null;
    let fits = isObject ? found.get(json) : undefined;
    if (fits !== undefined) return fits;
    const union = this.forms.membersOf(node);
    const declared = union.declaredBy(json);
    const members = declared ? [node.members[declared.index]] : node.members;
    fits = false;
    for (let index = 0; index < members.length && !fits; index++)
      fits = this.fits(members[index].type, declared ? declared.json : json, depth, hasSource);
    if (isObject) found.set(json, fits);
    return fits;
  }
}
