import { type Class, fieldStep, lineage } from '../../../serializers/core/index.js';
import { type PojoType, resolve, type TypeDescriptor } from '../../../serializers/model/index.js';
import { optionMistakes, requireClass } from '../arguments.js';
import { descriptorOf } from '../descriptor-of.js';
import { withMigration } from '../migration-declaration.js';
import { declarePojo, FIELD_OPTIONS, type FieldDeclaration, POJO_OPTIONS } from '../pojo-declaration.js';
import { TypeDeclarationError } from '../type-declaration-error.js';
import type { TypeInformation } from '../type-information.js';
import { builtinTypeOf } from './builtin-classes.js';
import {
  type Declarations,
  type DecoratedField,
  type DecoratedMember,
  ownDeclarationsOf,
  TYPE_INFO,
} from './class-metadata.js';
import { reflectedTypeOf } from './reflected-type.js';

const descriptions = new WeakMap<Class, TypeDescriptor>();

const supplied = new WeakMap<Class, TypeInformation>();

const described = new WeakSet<Class>();

/**
 * Refuses a decorator that runs after the class's description was used, because that description can no longer change.
 */
export function refuseIfDescribed(target: Class): void {
  if (!described.has(target)) return;
  throw new TypeDeclarationError([
    `${target.name}: TypeInformation.of(${target.name}) was called before its decorators had run. Write Types.LAZY(() => TypeInformation.of(${target.name})).`,
  ]);
}

export function describeClass(target: Class): TypeDescriptor {
  requireClass(target, 'TypeInformation.of');
  const known = descriptions.get(target);
  if (known) return known;
  described.add(target);
  // A field that leads back to its own class refers to this placeholder.
  descriptions.set(target, { kind: 'lazy', target: selfReference(target) });
  try {
    const declared = suppliedType(target) ?? decoratedType(target);
    if (declared) descriptions.set(target, declared);
    else descriptions.delete(target);
    return (
      declared ??
      builtinTypeOf(target) ?? {
        kind: 'generic',
        class: target,
        cause: `${target.name} has no described fields`,
      }
    );
  } catch (error) {
    descriptions.delete(target);
    throw error;
  }
}

/** The class's own POJO description, if decorators or a factory give it one. */
export function declaredPojoOf(target: Class): PojoType | undefined {
  const type = resolve(describeClass(target));
  return type.kind === 'pojo' && type.class === target ? type : undefined;
}

/** The `MAPPED` type that the class's factory gives it. */
export function declaredMappingOf(target: Class): TypeInformation | undefined {
  return resolve(describeClass(target)).kind === 'mapped' ? supplied.get(target) : undefined;
}

/**
 * Binds one of drey's functions to the class. Unlike a closure inside drey, a bound function can be sent to a worker.
 */
function selfReference(target: Class): () => { descriptor: TypeDescriptor } {
  return describedClass.bind(undefined, target);
}

function describedClass(target: Class): { descriptor: TypeDescriptor } {
  return { descriptor: describeClass(target) };
}

function suppliedType(target: Class): TypeDescriptor | undefined {
  const factory = (target as { [TYPE_INFO]?: (target: Class) => TypeInformation })[TYPE_INFO];
  if (factory === undefined) return undefined;
  const information = factory.call(target, target);
  const type = descriptorOf(information, `${target.name}, its typeInfo factory`);
  supplied.set(target, information);
  // An inherited factory that describes only the parent leaves the subclass to add its own fields.
  return type.kind === 'pojo' && type.class !== target && !Object.hasOwn(target, TYPE_INFO)
    ? undefined
    : type;
}

function decoratedType(target: Class): TypeDescriptor | undefined {
  const parentClass = lineage(target).at(1);
  const parent = parentClass && declaredPojoOf(parentClass);
  const own = ownDeclarationsOf(target);
  if (!own && !parent) return undefined;
  const { fields, transients, options, migrations }: Declarations = own ?? {
    fields: [],
    transients: [],
    migrations: [],
  };
  const mistakes = [...fields, ...transients].flatMap((member) => memberMistake(target, member) ?? []);
  mistakes.push(...optionMistakes(target.name, options ?? {}, POJO_OPTIONS));
  const declared = fields
    .filter((field) => !memberMistake(target, field))
    .flatMap((field) => declareField(target, field, mistakes) ?? []);
  const type = declarePojo({
    ...options,
    name: options?.name ?? target.name,
    class: target,
    parent,
    fields: declared,
    transients: transients.map(({ name }) => String(name)),
    mistakes,
  });
  return migrations.reduce<TypeDescriptor>(
    (today, { earlier, migrate }) => withMigration(today, earlier, migrate, `${target.name}, @migratedFrom`),
    type,
  );
}

function memberMistake(owner: Class, { name, oddity }: DecoratedMember): string | undefined {
  const received = typeof name === 'symbol' ? 'one named by a symbol' : oddity;
  return (
    received &&
    `${owner.name}${fieldStep(String(name))}: expected an ordinary instance field, got ${received}. Make it one, or register a serializer for ${owner.name}.`
  );
}

function declareField(owner: Class, field: DecoratedField, mistakes: string[]): FieldDeclaration | undefined {
  const name = String(field.name);
  mistakes.push(...optionMistakes(owner.name + fieldStep(name), field.options, FIELD_OPTIONS));
  if (field.explicit) return { ...field.options, name, type: field.explicit.type };
  if (field.designType === undefined) {
    mistakes.push(
      `${owner.name}${fieldStep(name)}: @field() has no type, and the compiler recorded none, as only tsc with emitDecoratorMetadata does. Name the type, as in @field(Types.STRING).`,
    );
    return undefined;
  }
  try {
    return {
      name,
      type: { descriptor: reflectedTypeOf(owner, name, field.designType as Class, describeClass) },
    };
  } catch (error) {
    if (!(error instanceof TypeDeclarationError)) throw error;
    mistakes.push(...error.mistakes);
    return undefined;
  }
}
