import { type Class, isSubclass, lineage, SerializationError } from '../../../serializers/core/index.js';
import { hiddenStateOf, type PojoType, resolve, type Subclasses } from '../../../serializers/model/index.js';
import { descriptorOf } from '../descriptor-of.js';
import { TypeDeclarationError } from '../type-declaration-error.js';
import type { ConfigContext } from './config-context.js';
import { verifyType } from './verify-type.js';

const declaredSubclasses = new WeakMap<PojoType, PojoType[]>();

/** Those in the type's `subclasses` option, which is called once. */
export function declaredSubclassesOf(base: PojoType): PojoType[] {
  let subclasses = declaredSubclasses.get(base);
  if (subclasses === undefined) {
    subclasses = (base.subclasses?.() ?? []).map((subclass, index) => {
      const path = `${base.name}, subclasses[${index}]`;
      const type = resolve(descriptorOf(subclass, path));
      if (type.kind === 'pojo' && type.class && base.class && isSubclass(type.class, base.class)) return type;
      throw new TypeDeclarationError([
        `${path}: expected the POJO type of a subclass, got ${String(subclass)}. Use Types.UNION for unrelated types.`,
      ]);
    });
    declaredSubclasses.set(base, subclasses);
  }
  return subclasses;
}

export class KnownSubclasses implements Subclasses {
  readonly tagged: readonly PojoType[];
  private readonly types = new Map<Class, PojoType>();
  private readonly written = new Set<Class>();

  constructor(
    private readonly base: PojoType,
    private readonly context: ConfigContext,
  ) {
    const isBelow = (candidate: Class): boolean =>
      base.class !== undefined && isSubclass(candidate, base.class);
    this.tagged = context.settings.pojoTypes.filter(isBelow).map((subclass) => this.typeOf(subclass));
    for (const subclass of context.classes.known.filter(isBelow)) this.typeOf(subclass);
  }

  readonly known = (): PojoType[] => [...this.types.values()];

  describe(subclass: Class): PojoType {
    const type = this.typeOf(subclass);
    if (!this.written.has(subclass)) {
      this.refuseInvalidSubclass(subclass, type);
      verifyType(type, this.context);
      this.written.add(subclass);
    }
    return type;
  }

  /** A subclass with no description of its own has the fields of its nearest described ancestor. */
  private typeOf(subclass: Class): PojoType {
    let type = this.types.get(subclass);
    if (type === undefined) {
      const ancestors = lineage(subclass);
      const below = ancestors.slice(0, ancestors.indexOf(this.base.class as Class));
      const nearest =
        below.map((ancestor) => this.context.classes.pojoFor(ancestor)).find(Boolean) ?? this.base;
      const { fields, transients } = nearest;
      type =
        nearest.class === subclass
          ? nearest
          : { kind: 'pojo', name: subclass.name, class: subclass, aliases: [], fields, transients };
      const names = this.context.settings.classNames.get(subclass);
      if (names)
        type = {
          ...type,
          name: names.name ?? type.name,
          aliases: [...type.aliases, ...(names.formerNames ?? [])],
        };
      this.types.set(subclass, type);
    }
    return type;
  }

  private refuseInvalidSubclass(subclass: Class, type: PojoType): void {
    const hidden = this.context.choose(type).family === 'custom' ? undefined : hiddenStateOf(subclass);
    if (hidden) {
      throw new SerializationError({
        expected: 'a subclass whose state is all in its fields',
        received: `one with ${hidden}`,
        remedy: `Register a serializer for ${subclass.name}.`,
      });
    }
    const nameOf = ({ javaClass, name }: PojoType): string => javaClass ?? name;
    const sameNamed = this.known().find((other) => other !== type && nameOf(other) === nameOf(type));
    if (sameNamed && !this.tagged.includes(type)) {
      if (!this.context.classes.known.includes(subclass)) this.types.delete(subclass);
      throw new SerializationError({
        expected: `one subclass of ${this.base.name} named ${type.name}`,
        received: 'two',
        remedy: 'Give each a name of its own, with registerPojoType(Class, { name }).',
      });
    }
  }
}
