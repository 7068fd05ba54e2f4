// The generic serializer inspects values at run time, so there is no code to write for it. A compiled codec gets tables
// of the classes and types that it looks up.
import {
  type Class,
  constructed,
  deferred,
  isPlainObject,
  madeBy,
  onlyMethod,
} from '../../../serializers/core/index.js';
import {
  compileMemberOf,
  createGenericCoder,
  isExplicit,
} from '../../../serializers/formats/generic/index.js';
import {
  isProcessLocal,
  lower,
  type PojoType,
  resolve,
  type ResolvedType,
  type SerializerContext,
  type SumNode,
  type TypeDescriptor,
  typesWithin,
} from '../../../serializers/model/index.js';
import type { SerializerSettings } from '../../config/index.js';
import { type ClassTables, CompiledContext, type CompiledType } from '../../types/compiled/index.js';

/** The properties that only code generators use. The compiled coders replace them. */
const LEFT_OUT = new Set(['to', 'from', 'convert', 'build', 'serializer', 'subclasses']);

/** Makes the generic coders of one context anew, on a context that can be written to a file. */
export class GenericTables {
  private readonly types = new Map<ResolvedType, CompiledType>();
  private readonly compiled: SerializerContext;
  private readonly isMigrating: boolean;

  constructor(
    private readonly context: SerializerContext,
    settings: SerializerSettings,
  ) {
    this.isMigrating = context.classes.placeholderFor !== undefined;
    this.compiled = constructed(
      CompiledContext,
      deferred(() => this.classTables(settings)),
    );
  }

  coderFor(type: ResolvedType): object {
    return madeBy(createGenericCoder, this.compiledType(type) as PojoType, this.compiled);
  }

  private classTables({ classNames, defaultSerializers }: SerializerSettings): ClassTables {
    const { classes } = this.context;
    const byDefault = classes.registered.filter(([target]) => defaultSerializers.has(target));
    const pojoOf = (target: Class): PojoType | undefined => {
      const pojo = classes.pojoFor(target);
      return pojo && (this.compiledType(pojo) as PojoType);
    };
    return {
      known: new Map(
        classes.known.map((target) => [
          target,
          {
            names: classes.namesOf(target).filter((name, index) => index === 0 || !isProcessLocal(name)),
            pojo: pojoOf(target),
            descriptions: classes.descriptionsOf?.(target).map((pojo) => this.compiledType(pojo) as PojoType),
            serializer: classes.serializerFor(target),
          },
        ]),
      ),
      tagged: classes.tagged,
      registered: classes.registered,
      classNames,
      defaultSerializers: new Map(byDefault),
      placeholders: this.isMigrating ? classes.placeholderFor!('') !== undefined : undefined,
    };
  }

  /** A copy that holds no generator, and has the code that the generic serializer would generate for it. */
  private compiledType(type: ResolvedType): CompiledType {
    let copy = this.types.get(type);
    if (copy === undefined) {
      this.types.set(type, (copy = {} as CompiledType));
      const kept = Object.entries(type).filter(([key]) => !LEFT_OUT.has(key));
      Object.assign(
        copy,
        Object.fromEntries(kept.map(([key, part]) => [key, this.copyOf(part, key)])),
        this.codeOf(type),
      );
    }
    return copy;
  }

  private copyOf(part: unknown, key: string): unknown {
    if (Array.isArray(part)) return part.map((item) => this.copyOf(item, key));
    if (!isPlainObject(part) || key === 'default') return part;
    if (part.kind === 'lazy') {
      const target = deferred(() => ({
        descriptor: this.compiledType(resolve(part as unknown as TypeDescriptor)),
      }));
      return { kind: 'lazy', target };
    }
    if ('kind' in part) return this.compiledType(part as unknown as ResolvedType);
    return Object.fromEntries(Object.entries(part).map(([name, item]) => [name, this.copyOf(item, name)]));
  }

  private codeOf(type: ResolvedType): Partial<CompiledType> {
    const { context } = this;
    if (isExplicit(type)) {
      const coder = context.coderFor(type);
      return { coder: deferred(() => (this.isMigrating ? onlyMethod(coder, 'read') : coder)) };
    }
    if (type.kind === 'pojo' && this.isMigrating)
      return {
        subclassNames: context
          .subclassesOf(type)
          .known()
          .map(({ name }) => name),
      };
    const mayBeAsked = type.kind === 'union' && !this.isMigrating && [...typesWithin(type)].some(isDeclared);
    return mayBeAsked ? { memberOf: compileMemberOf(lower(type) as SumNode, context) } : {};
  }
}

function isDeclared(type: ResolvedType): boolean {
  return isExplicit(type) || (type.kind === 'pojo' && type.transients.length > 0);
}
