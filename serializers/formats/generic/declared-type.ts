// The generic serializer inspects values and needs no description. It uses a description only for what a value cannot
// show: that a field has an explicit type, or that a field of a plain object is transient.
import { type Coder, fieldStep, js, Path } from '../../core/index.js';
import {
  admits,
  childrenOf,
  Emitter,
  lower,
  type PojoType,
  resolve,
  REST_STEP,
  type ResolvedType,
  revisionOf,
  type SerializerContext,
  type SumNode,
  type TypeDescriptor,
  typesWithin,
  unmapped,
} from '../../model/index.js';
import { define, type Definition } from './definitions.js';
import { EXPLICIT, PLAIN } from './format.js';
import { ROOT } from './properties.js';
import { ValueLocation } from './value-location.js';
import { bytesOfNote, INNER_REVISIONS, OWN_REVISION, sumInnerRevisions } from './version-note.js';

/** The description from which the path to an explicit type starts. */
export interface Origin {
  readonly context: SerializerContext;
  /** The class whose description it is, or that of plain objects for the type of the coder itself. */
  classReference(): Uint8Array;
}

export interface Explicit {
  readonly coder: Coder;
  readonly definition: Definition;
}

/**
 * Returns the index of the union's member that holds a value. In a compiled codec, each union has this function already
 * compiled.
 */
type MemberOf = (value: unknown) => number;

/** Whether the type keeps its own coder. */
export function isExplicit(type: ResolvedType): boolean {
  const { kind } = lower(type);
  return kind === 'mapped' || (kind === 'opaque' && type.kind !== 'generic');
}

export function declaredTypeFor(type: ResolvedType, origin: Origin): DeclaredType | undefined {
  return needsDescription(type) ? new DeclaredType(type, origin, []) : undefined;
}

/** The type at the end of a path that was written. */
export function typeAt(start: ResolvedType, steps: readonly string[]): ResolvedType | undefined {
  return steps.reduce<ResolvedType | undefined>((type, step) => {
    // A migration wraps stored types in mapped ones.
    const holder = type && unmapped(lower(type)).type;
    const child = holder && (childOf(holder, step) ?? fieldWithAlias(holder, step));
    return child && withoutNullable(child);
  }, start);
}

/** What a description says of one place in a value. */
export class DeclaredType {
  readonly type: ResolvedType;
  readonly transients: readonly string[];
  /** Set if another coder carries the values. */
  readonly explicit: Explicit | undefined;
  private readonly children = new Map<string, ValueLocation>();
  private readonly elsewhere = new ValueLocation();
  private memberOf: MemberOf | undefined;

  constructor(
    private readonly descriptor: TypeDescriptor,
    private readonly origin: Origin,
    private readonly steps: readonly string[],
    private readonly parent?: DeclaredType,
  ) {
    const type = (this.type = withoutNullable(descriptor));
    this.transients = type.kind === 'pojo' ? type.transients : [];
    this.explicit = isExplicit(type)
      ? {
          coder: origin.context.coderFor(type),
          definition: define(EXPLICIT, origin.classReference(), steps, this.noteOfExplicit()),
        }
      : undefined;
  }

  private get root(): DeclaredType {
    return this.parent?.root ?? this;
  }

  /** Which versions of the class and of this type wrote the value. A snapshot covers the type of the coder itself. */
  private noteOfExplicit(): Uint8Array | undefined {
    if (this.origin.classReference()[0] === PLAIN) return undefined;
    const counts = [
      [OWN_REVISION, revisionOf(this.type)],
      [INNER_REVISIONS, sumInnerRevisions(this.type)],
    ] as const;
    const migrations = new Map(counts.filter(([, count]) => count > 0));
    return bytesOfNote({ revision: revisionOf(this.root.type), migrations, asWritten: [] });
  }

  narrow(value: unknown, location: ValueLocation): ValueLocation {
    const { descriptor, type } = this;
    if (value === null && admits(descriptor, 'null')) return this.elsewhere;
    if (value === undefined && admits(descriptor, 'undefined')) return this.elsewhere;
    if (type.kind !== 'union') return location;
    this.memberOf ??=
      (type as { memberOf?: MemberOf }).memberOf ??
      compileMemberOf(lower(type) as SumNode, this.origin.context);
    return this.child(`<${this.memberOf(value)}>`).narrow(value);
  }

  /** Whether this is the description of exactly the objects with that prototype. */
  describes(prototype: object | null): boolean {
    const { type } = this;
    return type.kind !== 'pojo' || type.class === undefined || type.class.prototype === prototype;
  }

  element(index: number): ValueLocation {
    const { kind } = this.type;
    if (kind === 'tuple' && index >= this.type.elements.length) return this.child(REST_STEP).element(0);
    return this.child(kind === 'tuple' || kind === 'row' ? `[${index}]` : '[]');
  }

  property(key: string): ValueLocation {
    const { kind } = this.type;
    if (this.type.kind === 'map' && this.type.layout === 'RECORD') return this.element(0);
    if (kind === 'row') return key === 'fields' ? new ValueLocation(this) : this.elsewhere;
    if (kind === 'pojo' && this.type.rest && !this.type.fields.some(({ name }) => name === key))
      return this.child(REST_STEP).element(0);
    return this.child(kind === 'either' ? `<${key}>` : fieldStep(key));
  }

  child(step: string): ValueLocation {
    let location = this.children.get(step);
    if (location === undefined) {
      const child = childOf(this.type, step);
      if (child === undefined) return this.elsewhere;
      this.children.set(step, (location = new ValueLocation(this.declaredChild(child, step))));
    }
    return location;
  }

  private declaredChild(child: TypeDescriptor, step: string): DeclaredType | undefined {
    const type = withoutNullable(child);
    if (!needsDescription(type)) return undefined;
    return (
      this.enclosing(resolve(child)) ?? new DeclaredType(child, this.origin, [...this.steps, step], this)
    );
  }

  /** A recursive type reuses the DeclaredType of its outer occurrence, however deep its values are. */
  private enclosing(type: ResolvedType): DeclaredType | undefined {
    return resolve(this.descriptor) === type ? this : this.parent?.enclosing(type);
  }
}

function needsDescription(type: ResolvedType): boolean {
  const hasTransients = (pojo: PojoType): boolean => pojo.class === undefined && pojo.transients.length > 0;
  return [...typesWithin(type)].some(
    (inner) => isExplicit(inner) || (inner.kind === 'pojo' && hasTransients(inner)),
  );
}

function childOf(type: ResolvedType, step: string): TypeDescriptor | undefined {
  return childrenOf(type).find((child) => child.step === step)?.type;
}

function fieldWithAlias(type: ResolvedType, step: string): TypeDescriptor | undefined {
  const fields = type.kind === 'pojo' ? type.fields : [];
  return fields.find(({ aliases }) => aliases.some((alias) => fieldStep(alias) === step))?.type;
}

/** The version in the type's chain of `migratedFrom` that has this revision. */
export function atRevision(type: ResolvedType | undefined, revision: number): ResolvedType | undefined {
  if (type === undefined || revisionOf(type) === revision) return type;
  return type.migration && atRevision(withoutNullable(type.migration.earlier), revision);
}

function withoutNullable(descriptor: TypeDescriptor): ResolvedType {
  const type = resolve(descriptor);
  return type.kind === 'nullable' ? withoutNullable(type.inner) : type;
}

export function compileMemberOf(node: SumNode, context: SerializerContext): MemberOf {
  const emit = new Emitter(context);
  const body = node.choose(js`value`, new Path(ROOT), emit, (index) => js`return ${index};`);
  return emit.compile(js`(value) => { ${body} }`);
}
