// What decorators record. It is stored on the class, so it is sent to a worker together with the class.
import type { Class } from '../../../serializers/core/index.js';
import type { FieldOptions, PojoOptions } from '../pojo-declaration.js';

// Standard decorators get no metadata object unless this exists when the class is defined. esbuild uses the same key.
(Symbol as { metadata?: symbol }).metadata ??= Symbol.for('Symbol.metadata');

const DECLARATIONS = Symbol.for('drey.declarations');

export const TYPE_INFO: unique symbol = Symbol.for('drey.typeInfo');

export interface DecoratedMember {
  readonly name: string | symbol;
  /** What the member is, if not an ordinary instance field. */
  readonly oddity?: string;
}

export interface DecoratedField extends DecoratedMember {
  /** Absent for a bare `@field()`. */
  readonly explicit?: { readonly type: unknown };
  readonly designType?: unknown;
  readonly options: FieldOptions;
}

export interface Declarations {
  readonly fields: DecoratedField[];
  readonly transients: DecoratedMember[];
  options?: PojoOptions;
  /** The arguments of each `@migratedFrom`. */
  readonly migrations: { readonly earlier: unknown; readonly migrate: unknown }[];
}

type Metadata = { [DECLARATIONS]?: Declarations };

/** Metadata objects inherit from the parent class's, so only an own entry is this class's. */
export function declarationsIn(metadata: Metadata): Declarations {
  if (!Object.hasOwn(metadata, DECLARATIONS))
    metadata[DECLARATIONS] = { fields: [], transients: [], migrations: [] };
  return metadata[DECLARATIONS] as Declarations;
}

/** Creates the metadata object for legacy decorators, as the language does for standard decorators. */
export function metadataOf(target: Class): Metadata {
  if (!Object.hasOwn(target, Symbol.metadata)) {
    const value: unknown = Object.create(target[Symbol.metadata] ?? null);
    Object.defineProperty(target, Symbol.metadata, { value, configurable: true, writable: true });
  }
  return target[Symbol.metadata] as Metadata;
}

export function ownDeclarationsOf(target: Class): Declarations | undefined {
  const metadata = Object.hasOwn(target, Symbol.metadata)
    ? (target[Symbol.metadata] as Metadata | null)
    : null;
  return metadata && Object.hasOwn(metadata, DECLARATIONS) ? metadata[DECLARATIONS] : undefined;
}
