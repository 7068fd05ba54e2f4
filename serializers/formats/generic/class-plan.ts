import {
  type Class,
  instancePrototypeOf,
  lineage,
  once,
  SerializationError,
  type TypeSerializer,
} from '../../core/index.js';
import {
  type Constant,
  constantNamed,
  constantsByValue,
  declarationOf,
  hiddenStateOf,
  type SerializerContext,
  transientsOf,
} from '../../model/index.js';
import { BUILT_IN_CODES, type Builtin, builtinWithTag } from './builtins/index.js';
import type { ClassReferences } from './class-references.js';
import { declaredTypeFor } from './declared-type.js';
import { define, type Definition } from './definitions.js';
import { CONSTANT, EXTENDED, LIKELY_CONSTANT, REGISTERED } from './format.js';
import { ValueLocation } from './value-location.js';
import { bytesOfNote, noteFor } from './version-note.js';

/** How the instances of one class are serialized. */
export interface ClassPlan {
  readonly class: Class | null;
  readonly prototype: object | null;
  /** The registered serializer, which then carries all of an instance. */
  readonly serializer: TypeSerializer<unknown> | undefined;
  /** What carries the contents, if the class is or extends a built-in one. */
  readonly base: Builtin | undefined;
  readonly baseTag: number;
  /** Whether the class is the base itself. */
  readonly isBase: boolean;
  readonly transients: readonly string[];
  /**
   * Describes state of the instances that cannot be serialized. If it is set, only the class's constants can be
   * written.
   */
  readonly hidden: string | undefined;
  /** The instances that it keeps in static fields, if any. */
  readonly constants: ReadonlyMap<object, ConstantPlan> | undefined;
  /**
   * The location of the properties, unless a layout or the description of an enclosing value gives a more specific
   * location.
   */
  readonly location: ValueLocation;
  reference(): Uint8Array;
  /** What the definition of an instance with these keys starts with. */
  note(keys: readonly string[]): Uint8Array | undefined;
  /** For an instance that has no layout. */
  definition(keys: readonly string[]): Definition;
}

export interface ConstantPlan extends Constant {
  definition(): Definition;
}

/** `null` stands for objects without a prototype. */
export function planClass(
  target: Class | null,
  context: SerializerContext,
  names: ClassReferences,
): ClassPlan {
  const { classes } = context;
  const prototype = target && instancePrototypeOf(target);
  const serializer = target ? classes.serializerFor(target) : undefined;
  const hidden = target && !serializer ? unserializableStateOf(target) : undefined;
  const baseTag = serializer ? 0 : baseTagOf(target);
  const base = builtinWithTag(baseTag);
  const pojo = target && !serializer ? declarationOf(target, classes) : undefined;
  const reference = once(() =>
    names.referenceTo(target && serializer ? registeredClass(target, serializer, context) : target),
  );
  const note: ClassPlan['note'] = (keys) => pojo && bytesOfNote(noteFor(pojo, keys));
  const definitions = new Map<string | undefined, Definition>();
  const definition: ClassPlan['definition'] = (keys) => {
    const bytes = note(keys);
    const id = bytes?.join();
    if (!definitions.has(id))
      definitions.set(
        id,
        serializer ? define(REGISTERED, reference()) : define(EXTENDED, reference(), [baseTag], bytes),
      );
    return definitions.get(id)!;
  };
  return {
    class: target,
    prototype,
    serializer,
    base,
    baseTag,
    isBase: base?.class === target,
    hidden,
    constants: target && !serializer ? planConstants(target, context, names) : undefined,
    transients: target && !serializer ? transientsOf(target, classes) : [],
    location: new ValueLocation(pojo && declaredTypeFor(pojo, { context, classReference: reference })),
    reference,
    note,
    definition,
  };
}

function planConstants(
  target: Class,
  { classes }: SerializerContext,
  names: ClassReferences,
): ClassPlan['constants'] {
  const plans = Array.from(constantsByValue(target), ([value, constant]) => {
    // A reader may know the instance's class and not the ancestor, or the reverse.
    const isInherited = classes.known.includes(target) && findConstant(target, constant.name) === value;
    const [kind, holder] = [
      constant.isFixed ? CONSTANT : LIKELY_CONSTANT,
      isInherited ? target : constant.owner,
    ];
    const definition = once(() => define(kind, names.referenceTo(holder), [constant.name]));
    return [value, { ...constant, definition }] as const;
  });
  return plans.length === 0 ? undefined : new Map(plans);
}

/** What `Class[name]` holds, if that is a constant. */
export function findConstant(target: Class, name: string): object | undefined {
  const owner = lineage(target).find((ancestor) => Object.hasOwn(ancestor, name));
  return owner && constantNamed(owner, name)?.value;
}

/** Finds the constant for an instance, unless the static field has since been assigned another instance. */
export function constantOf(value: object, plan: ClassPlan): ConstantPlan | undefined {
  const constant = plan.constants?.get(value);
  return constant && Reflect.get(constant.owner, constant.name) === value ? constant : undefined;
}

export function refuseHiddenState({ class: target, hidden }: ClassPlan): void {
  if (hidden === undefined) return;
  throw new SerializationError({
    expected: 'an object whose state is all in its properties',
    received: `one with ${hidden}`,
    remedy: `Register a serializer for ${target!.name || 'its class'}, or mark the field that holds it as transient.`,
  });
}

/** The tag of the nearest built-in ancestor with contents, or 0. */
export function baseTagOf(target: Class | null): number {
  const codes = (target ? lineage(target) : []).map((ancestor) => BUILT_IN_CODES.get(ancestor) ?? 0);
  return codes.find((code) => builtinWithTag(code) !== undefined) ?? 0;
}

/** What an instance would lack if it were made from its built-in contents and its properties, as a noun phrase. */
export function unserializableStateOf(target: Class): string | undefined {
  const ancestors = lineage(target);
  const builtIn = ancestors.findIndex((ancestor) => BUILT_IN_CODES.has(ancestor));
  const own = builtIn === -1 ? ancestors : ancestors.slice(0, builtIn);
  const base = builtinWithTag(baseTagOf(target));
  if (base?.isFinal && base.class !== target) return `the frozen state of ${base.class.name}`;
  const platform = own.find(isPlatformClass);
  return platform ? `the internal state of ${platform.name}` : hiddenStateOf(target, ancestors[builtIn]);
}

/** Node writes many of its global classes in JavaScript, and keeps their state where no source shows it. */
function isPlatformClass(target: Class): boolean {
  const { name } = target;
  return (
    Object.getOwnPropertyDescriptor(globalThis, name)?.enumerable === false &&
    Reflect.get(globalThis, name) === target
  );
}

/** A default serializer builds the subclasses itself, so its reader need know only the class that it was added for. */
function registeredClass(
  target: Class,
  serializer: TypeSerializer<unknown>,
  { classes }: SerializerContext,
): Class {
  const isRegistered = (ancestor: Class): boolean =>
    classes.registered.some((entry) => entry[0] === ancestor && entry[1] === serializer) &&
    classes.serializerFor(ancestor) === serializer;
  return lineage(target).find(isRegistered) ?? target;
}
