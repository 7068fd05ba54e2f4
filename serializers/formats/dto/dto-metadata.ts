// What class-transformer's decorators say about a class. Its own conversion runs constructors, changes its input and
// loses collections, so drey reads its metadata and converts by itself.
import type * as Transformer from 'class-transformer';
import { type Class, lazyLibrary, lineage, once } from '../../core/index.js';
import { type ClassCatalog, type JsonType, transientsOf } from '../../model/index.js';
import type { EpochUnit, JsonForm } from '../json/index.js';

interface Storage {
  readonly _typeMetadatas: Map<Class, Map<string, unknown>>;
  readonly _transformMetadatas: Map<Class, Map<string, Transformer.TransformMetadata[]>>;
  readonly _exposeMetadatas: Map<Class, Map<string, Transformer.ExposeMetadata>>;
  readonly _excludeMetadatas: Map<Class, Map<string, Transformer.ExcludeMetadata>>;
  getStrategy(target: Class): 'excludeAll' | 'exposeAll' | 'none';
  getExposedMetadatas(target: Class): Transformer.ExposeMetadata[];
  getExposedProperties(target: Class, direction: Direction): string[];
  getExcludedProperties(target: Class, direction: Direction): string[];
  findExposeMetadata(target: Class, property: string): Transformer.ExposeMetadata | undefined;
  findTypeMetadata(target: Class, property: string): Transformer.TypeMetadata | undefined;
  findTransformMetadatas(
    target: Class,
    property: string,
    direction: Direction,
  ): Transformer.TransformMetadata[];
}

type Direction = Transformer.TransformationType;
const TO_CLASS = 0 as Direction;
const TO_PLAIN = 1 as Direction;

const library = lazyLibrary<{ defaultMetadataStorage: Storage }>('class-transformer/cjs/storage.js');

const isInstalled = once(() => {
  try {
    return library().defaultMetadataStorage !== undefined;
  } catch {
    return false;
  }
});

function storage(): Storage {
  if (isInstalled()) return library().defaultMetadataStorage;
  throw new Error('Types.JSON needs the package class-transformer. Run: npm install class-transformer');
}

/** Whether class-transformer would leave out or change any property on the way to JSON. */
export function hasMasks(target: Class): boolean {
  if (!isInstalled()) return false;
  const all = <T>(table: Map<Class, Map<string, T>>): T[] =>
    lineage(target).flatMap((ancestor) => [...(table.get(ancestor)?.values() ?? [])]);
  const { _excludeMetadatas, _transformMetadatas, _exposeMetadatas } = storage();
  return (
    [...all(_excludeMetadatas), ...all(_transformMetadatas).flat()].some(
      ({ options }) => !options?.toClassOnly || options.toPlainOnly,
    ) || all(_exposeMetadatas).some(({ options }) => options?.groups?.length)
  );
}

export interface DtoUse {
  /** The JSON is a serializer's record, which must bring the value back, and not text for other programs. */
  readonly isRecord?: boolean;
  readonly epochUnit?: EpochUnit;
  /** For text, which leaves out the fields that a description of the class calls transient. */
  readonly classes?: ClassCatalog;
  /** Inside a generic value, the form of each property that has neither a `@Type` nor a `@Transform`. */
  readonly undeclared?: JsonForm;
}

export type DtoOptions = Pick<JsonType, 'groups' | 'version'> & DtoUse;

/** What happens to a property in one direction: to JSON, or back. */
export interface OneWayRule {
  readonly isCarried: boolean;
  /** The `@Transform` functions as one. `holder` is the instance, or the JSON object. */
  readonly transform?: (value: unknown, holder: object) => unknown;
}

export interface DtoProperty {
  readonly name: string;
  /** Its name in JSON. */
  readonly key: string;
  readonly isExposed: boolean;
  /** The groups that it is limited to, if the type has chosen none. */
  readonly unchosenGroups?: readonly string[];
  readonly type?: Transformer.TypeMetadata;
  /** The getter, setter or method of that name. */
  readonly member?: PropertyDescriptor;
  readonly toPlain: OneWayRule;
  readonly toClass: OneWayRule;
}

export function hasTransform({ toPlain, toClass }: DtoProperty): boolean {
  return toPlain.transform !== undefined || toClass.transform !== undefined;
}

/** Those with `@Expose` or `@Type`. */
export function decoratedNamesOf(target: Class): string[] {
  const exposed = storage()
    .getExposedMetadatas(target)
    .map(({ propertyName }) => propertyName as string);
  const typed = lineage(target).flatMap((ancestor) => [
    ...(storage()._typeMetadatas.get(ancestor)?.keys() ?? []),
  ]);
  return [...new Set([...exposed, ...typed])];
}

/** The class in the property's `@Type`, if it has one. */
export function classNamedByType(target: Class, name: string): Class | undefined {
  if (!isInstalled()) return undefined;
  return storage().findTypeMetadata(target, name)?.typeFunction?.() as Class | undefined;
}

export function propertyOf(target: Class, name: string, options: DtoOptions): DtoProperty {
  const exposure = storage().findExposeMetadata(target, name)?.options;
  const members = lineage(target).map(({ prototype }) => Object.getOwnPropertyDescriptor(prototype, name));
  const isTransient = options.classes !== undefined && transientsOf(target, options.classes).includes(name);
  const ruleFor = (direction: Direction): OneWayRule => ({
    isCarried:
      isCarried(target, name, direction) &&
      !(direction === TO_PLAIN && isTransient) &&
      isSelected(exposure, { ...options, groups: options.groups ?? exposure?.groups }),
    transform: transformOf(target, name, direction, options),
  });
  return {
    name,
    key: exposure?.name ?? name,
    isExposed: exposure !== undefined,
    unchosenGroups: options.groups === undefined && exposure?.groups?.length ? exposure.groups : undefined,
    type: storage().findTypeMetadata(target, name),
    member: name === 'constructor' ? undefined : members.find(isMethodOrAccessor),
    toPlain: ruleFor(TO_PLAIN),
    toClass: ruleFor(TO_CLASS),
  };
}

function isMethodOrAccessor(member: PropertyDescriptor | undefined): boolean {
  return member !== undefined && (!('value' in member) || typeof member.value === 'function');
}

function isCarried(target: Class, name: string, direction: Direction): boolean {
  if (storage().getExcludedProperties(target, direction).includes(name)) return false;
  return (
    storage().getStrategy(target) !== 'excludeAll' ||
    storage().getExposedProperties(target, direction).includes(name)
  );
}

function isSelected({ groups, since, until }: Transformer.ExposeOptions = {}, options: DtoOptions): boolean {
  const { version } = options;
  if (version !== undefined && (version < (since ?? -Infinity) || version >= (until ?? Infinity)))
    return false;
  return !groups?.length || groups.some((group) => options.groups?.includes(group));
}

function transformOf(
  target: Class,
  key: string,
  type: Direction,
  { groups, version }: DtoOptions,
): OneWayRule['transform'] {
  const options = { groups: groups && [...groups], version };
  const transforms = storage()
    .findTransformMetadatas(target, key, type)
    .filter((transform) => isSelected(transform.options, options));
  if (transforms.length === 0) return undefined;
  return (first, obj) =>
    transforms.reduce((value, { transformFn }) => transformFn({ value, key, obj, type, options }), first);
}
