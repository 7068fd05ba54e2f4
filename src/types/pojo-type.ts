import { type Class, fieldStep } from '../../serializers/core/index.js';
import { type PojoType, resolve } from '../../serializers/model/index.js';
import { NAMES, OBJECT, optionMistakes, type OptionRules, requireClass } from './arguments.js';
import { rememberDescription } from './classes/descriptions.js';
import { descriptorOf, isDescribed, recordOf } from './descriptor-of.js';
import type { HasField, IsExactly, Require } from './field-typing.js';
import { declarePojo, POJO_OPTIONS, type PojoOptions } from './pojo-declaration.js';
import { mistake, refuseMistakes, TypeDeclarationError } from './type-declaration-error.js';
import { type Infer, TypeInformation } from './type-information.js';

/** A type for each field. */
export type FieldTypes = Readonly<Record<string, TypeInformation>>;

/** The plain object that has these fields. An `OPTIONAL` one may be left out. */
export type PlainObject<Fields> = {
  -readonly [
    Name in keyof Fields as unknown extends Infer<Fields[Name]>
      ? Name
      : undefined extends Infer<Fields[Name]>
        ? never
        : Name
  ]: Infer<Fields[Name]>;
} & {
  -readonly [
    Name in keyof Fields as unknown extends Infer<Fields[Name]>
      ? never
      : undefined extends Infer<Fields[Name]>
        ? Name
        : never
  ]?: Infer<Fields[Name]>;
} extends infer Both
  ? { [Name in keyof Both]: Both[Name] }
  : never;

/** The options of `Types.POJO`. */
export interface PojoTypeOptions<Fields, Parent = unknown> extends PojoOptions {
  /** The parent's POJO type, whose fields are inherited. */
  readonly extends?: TypeInformation<Parent>;
  /** Own fields to leave out. They are absent from a decoded or copied value. */
  readonly transient?: readonly string[];
  /** What each field holds when it is read from stored data that lacks it. */
  readonly defaults?: { readonly [Name in keyof Fields]?: Infer<Fields[Name]> };
  /** The names that each field had in stored data. */
  readonly aliases?: { readonly [Name in keyof Fields]?: readonly string[] };
}

/** The options of `Types.POJO` for an open object. */
export interface OpenPojoOptions<Fields, Rest, Parent = unknown> extends PojoTypeOptions<Fields, Parent> {
  /** The type of the values under every key that is not a field. Without it, such a key is an error. */
  readonly rest: TypeInformation<Rest>;
}

/** A type for each field of `T` but those in `Elsewhere`, and no other. */
export type ExactFields<T, Fields, Elsewhere> = {
  [Name in Exclude<keyof T, Elsewhere | symbol>]: TypeInformation;
} & {
  [Name in keyof Fields]: Require<Name extends keyof T ? IsExactly<T[Name], Infer<Fields[Name]>> : false>;
};

/** Describes plain objects that have exactly the static type `T`. A transient field must be optional in it. */
export type ExactPojo<T> = <Fields extends FieldTypes, Parent = unknown, Transient extends string = never>(
  name: string,
  fields: Fields & NoInfer<ExactFields<T, Fields, keyof Parent | Transient>>,
  options?: PojoTypeOptions<NoInfer<Fields>, Parent> & {
    /** Optional fields to leave out. */
    readonly transient?: readonly Transient[];
  } & NoInfer<
      Require<IsExactly<Pick<T, keyof Parent & keyof T>, Parent>> &
        Require<object extends Pick<T, Transient & keyof T> ? true : false>
    >,
) => TypeInformation<T>;

const OPTIONS: OptionRules = {
  ...POJO_OPTIONS,
  extends: ['a type', isDescribed],
  rest: ['a type', isDescribed],
  transient: NAMES,
  defaults: OBJECT,
  aliases: [
    'an array of names for each field',
    (aliases) => Object.values(Object(aliases) as object).every(NAMES[1]),
  ],
};

/** Describes the instances of any class, with no decorators. A field that contradicts the class is a compile error. */
export function pojoType<T, Fields extends FieldTypes>(
  target: Class<T>,
  fields: Fields & { [Name in keyof Fields]: Require<HasField<T, Name, Infer<Fields[Name]>>> },
  options?: PojoTypeOptions<NoInfer<Fields>>,
): TypeInformation<T>;
/**
 * Describes plain objects that may have other keys besides their fields.
 *
 * @example
 * ```ts
 * const headers = Types.POJO('Headers', { host: Types.STRING }, { rest: Types.STRING });
 * headers.createCodec().encode({ host: 'example.com', accept: 'text/html' });
 * ```
 * @see docs/types.md
 */
export function pojoType<Fields extends FieldTypes, Rest, Parent = unknown>(
  name: string,
  fields: Fields,
  options: OpenPojoOptions<NoInfer<Fields>, Rest, Parent>,
): TypeInformation<
  Parent & PlainObject<Fields> & Record<string, Rest | Exclude<Infer<Fields[keyof Fields]>, undefined>>
>;
/** Describes plain objects. The name is for messages and snapshots. */
export function pojoType<Fields extends FieldTypes, Parent = unknown>(
  name: string,
  fields: Fields,
  options?: PojoTypeOptions<NoInfer<Fields>, Parent>,
): TypeInformation<Parent & PlainObject<Fields>>;
/**
 * Describes an interface. A field that is extra, forgotten, wrongly optional or of another type is a compile error.
 *
 * @example
 * ```ts
 * interface User {
 *   name: string;
 *   age?: number;
 * }
 * const users = Types.POJO<User>()('User', { name: Types.STRING, age: Types.OPTIONAL(Types.INT) });
 * ```
 * @see docs/types.md#describing-an-object
 */
export function pojoType<T>(): ExactPojo<T>;
export function pojoType(...given: Parameters<typeof describePojo> | []): unknown {
  return given.length === 0 ? describePojo : describePojo(...given);
}

function describePojo(
  target: Class | string,
  fields: FieldTypes,
  options: Partial<OpenPojoOptions<FieldTypes, unknown>> = {},
): TypeInformation {
  if (typeof target !== 'string' && typeof target !== 'function') {
    throw new TypeDeclarationError([
      mistake(
        'Types.POJO',
        'a class or a name',
        target,
        "Write Types.POJO(Class, fields) or Types.POJO('Name', fields).",
      ),
    ]);
  }
  const name = typeof target === 'string' ? target : target.name;
  if (typeof target === 'function') requireClass(target, 'Types.POJO');
  refuseMistakes(optionMistakes(name, options, OPTIONS));
  if (typeof fields !== 'object' || fields === null) {
    throw new TypeDeclarationError([
      mistake(
        name,
        'a type for each field',
        fields,
        'For a class with decorators, use TypeInformation.of(Class).',
      ),
    ]);
  }
  const [defaults, aliases] = [
    new Map(Object.entries(options.defaults ?? {})),
    new Map(Object.entries(options.aliases ?? {})),
  ];
  const strays = [...defaults.keys(), ...aliases.keys()].filter((field) => !Object.hasOwn(fields, field));
  const type = declarePojo({
    ...options,
    name: options.name ?? name,
    class: typeof target === 'string' ? undefined : target,
    parent: options.extends && parentOf(options.extends, name),
    fields: Object.entries(fields).map(([field, type]) => ({
      name: field,
      type,
      aliases: aliases.get(field),
      ...(defaults.has(field) && { default: defaults.get(field) }),
    })),
    rest: options.rest && recordOf(options.rest.descriptor),
    transients: options.transient ?? [],
    mistakes: strays.map(
      (field) =>
        `${name}${fieldStep(field)}: it has a default or aliases, but no type. Describe it, or correct its name.`,
    ),
  });
  rememberDescription(type);
  return new TypeInformation(type);
}

function parentOf(type: TypeInformation, name: string): PojoType {
  const parent = resolve(descriptorOf(type, `${name}, extends`));
  if (parent.kind === 'pojo') return parent;
  throw new TypeDeclarationError([
    `${name}, extends: expected a POJO type, got ${String(type)}. Describe the parent with Types.POJO or @field.`,
  ]);
}
