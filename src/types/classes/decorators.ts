import { type Class, lazyLibrary } from '../../../serializers/core/index.js';
import type { Agrees, HasField, Require } from '../field-typing.js';
import type { FieldOptions, PojoOptions } from '../pojo-declaration.js';
import type { TypeInformation } from '../type-information.js';
import {
  type Declarations,
  declarationsIn,
  type DecoratedMember,
  metadataOf,
  TYPE_INFO,
} from './class-metadata.js';
import { refuseIfDescribed } from './describe-class.js';

const loadReflectMetadata = lazyLibrary('reflect-metadata');

/** A decorator for a field that holds `T`, under standard and legacy decorators alike. */
export interface FieldDecorator<T = unknown> {
  /** As a standard decorator. */
  <Declared>(
    value: undefined,
    context: ClassFieldDecoratorContext<unknown, Declared> & Require<Agrees<Declared, T>>,
  ): void;
  /** As a legacy decorator. */
  <Instance extends object, Name extends string>(
    prototype: Instance & Require<HasField<Instance, Name, T>>,
    name: Name,
  ): void;
}

/** A decorator for a class, under standard and legacy decorators alike. */
export type TypeDecorator = (
  target: Class,
  context?: Pick<ClassDecoratorContext, 'kind' | 'metadata'>,
) => void;

type MemberContext = ClassMemberDecoratorContext | string | symbol;

/**
 * Describes a field. A type that contradicts the field's declaration is a compile error.
 *
 * @example
 * ```ts
 * class User {
 *   @field(Types.STRING, { aliases: ['nick'] }) name = '';
 *   @field(Types.INT, { default: 0 }) visits = 0;
 * }
 * ```
 * @see docs/types.md#describing-an-object
 */
export function field<T>(type: TypeInformation<T>, options?: FieldOptions<NoInfer<T>>): FieldDecorator<T>;
/** Describes a field by its declared type, which tsc records under `emitDecoratorMetadata`. */
export function field(): FieldDecorator;
export function field(...given: [type?: unknown, options?: FieldOptions]): FieldDecorator {
  const [type, options = {}] = given;
  // tsc's output looks for Reflect.metadata right after this call.
  if (given.length === 0) loadReflectMetadata();
  return (target: object | undefined, context: MemberContext) => {
    const { declarations, member } = locate(target, context);
    if (given.length > 0) declarations.fields.push({ ...member, explicit: { type }, options });
    else declarations.fields.push({ ...member, designType: designTypeOf(target, context), options });
  };
}

/**
 * Leaves a field out. It is absent from a decoded or copied value, as no constructor runs.
 *
 * @example
 * ```ts
 * class Order {
 *   @field(Types.INT) id = 7;
 *   @transient cachedTotal?: number;
 * }
 * ```
 * @see docs/types.md#what-a-value-is
 */
export function transient(target: object | undefined, context: ClassFieldDecoratorContext | string): void;
/** The same, written `@transient()`. */
export function transient(): FieldDecorator;
export function transient(target?: object, context?: MemberContext): FieldDecorator | undefined {
  if (context === undefined) return transient as FieldDecorator;
  const { declarations, member } = locate(target, context);
  declarations.transients.push(member);
  return undefined;
}

/**
 * Gives a class with `@field`s a name that survives a minifier, its Java name, its former names, its subclasses or
 * the fields that were removed.
 *
 * @example
 * ```ts
 * @pojo({ name: 'shop.Order' })
 * class Order {
 *   @field(Types.INT) id = 7;
 * }
 * ```
 * @see docs/types.md#classes
 */
export function pojo(options: PojoOptions): TypeDecorator {
  return (target, context) => {
    refuseIfDescribed(target);
    declarationsIn(context?.metadata ?? metadataOf(target)).options = options;
  };
}

/**
 * Makes a class with `@field`s a new version of an earlier type, as {@link TypeInformation.migratedFrom} does. The
 * function returns an instance of the class.
 *
 * @example
 * ```ts
 * const pricesV1 = Types.POJO('Price', { cents: Types.INT });
 *
 * @migratedFrom(pricesV1, ({ cents }): Price => Object.assign(new Price(), { dollars: cents / 100 }))
 * class Price {
 *   @field(Types.DOUBLE) dollars = 0;
 * }
 * ```
 * @see docs/evolution.md
 */
export function migratedFrom<Earlier>(
  earlier: TypeInformation<Earlier>,
  migrate: (earlier: Earlier) => object,
): TypeDecorator {
  return (target, context) => {
    refuseIfDescribed(target);
    declarationsIn(context?.metadata ?? metadataOf(target)).migrations.push({ earlier, migrate });
  };
}

/**
 * Lets a class supply its own type, as Flink's `@TypeInfo` does. Subclasses inherit the factory, which is given the
 * class in question. For a library's class, call `typeInfo(factory)(Class)`. A library that does not import drey can
 * define the factory as a static method under `Symbol.for('drey.typeInfo')`.
 *
 * @example
 * ```ts
 * const urls = Types.MAPPED(URL, Types.STRING, { to: (url) => url.href, from: (href) => new URL(href) });
 * typeInfo(() => urls)(URL);
 * ```
 * @see docs/types.md#library-classes
 */
export function typeInfo(factory: (target: Class) => TypeInformation): TypeDecorator {
  return (target) => {
    refuseIfDescribed(target);
    Object.defineProperty(target, TYPE_INFO, { value: factory, configurable: true });
  };
}

function locate(
  target: object | undefined,
  context: MemberContext,
): { declarations: Declarations; member: DecoratedMember } {
  if (typeof context === 'object') {
    const oddity = context.static
      ? 'a static member'
      : context.private
        ? 'a #private member'
        : context.kind === 'field'
          ? undefined
          : `a class ${context.kind}`;
    return { declarations: declarationsIn(context.metadata), member: { name: context.name, oddity } };
  }
  const isStatic = typeof target === 'function';
  const owner = (isStatic ? target : target?.constructor) as Class;
  refuseIfDescribed(owner);
  return {
    declarations: declarationsIn(metadataOf(owner)),
    member: { name: context, oddity: isStatic ? 'a static member' : undefined },
  };
}

function designTypeOf(target: object | undefined, context: MemberContext): unknown {
  const reflect = Reflect as unknown as {
    getOwnMetadata(key: string, target: object, name: string | symbol): unknown;
  };
  return target && typeof context !== 'object'
    ? reflect.getOwnMetadata('design:type', target, context)
    : undefined;
}
