import {
  type CodecUnit,
  type Coder,
  type Compatibility,
  type DataInput,
  type DataOutput,
  decode,
  type Encodable,
  encodeOwned,
  type GeneratedMethods,
  Incompatibility,
  resolveVerdict,
  REBUILD,
  type RebuildRecipe,
  type SerializerKind,
  TypeSerializer,
} from '../core/index.js';
import { isImmutable, type ResolvedType, type SerializerContext, typeName } from '../model/index.js';
import { generateMethods } from './generate-methods.js';
import { planMigration } from './migration.js';
import { readSnapshot, writeSnapshot } from './snapshot.js';
import { takeSnapshot } from './take-snapshot.js';

/** The serializer of a described type: the public face of whichever coder the config chose. */
export class DescribedSerializer<T> extends TypeSerializer<T> {
  override readonly kind: SerializerKind;
  override readonly isImmutable: boolean;
  override readonly snapshotName: string;
  readonly coder: Coder;
  private generated: GeneratedMethods | undefined = undefined;

  constructor(
    readonly type: ResolvedType,
    readonly context: SerializerContext,
    private readonly recipe: RebuildRecipe,
  ) {
    super();
    const { kind, isImmutable, name } = traitsOfType(type, context);
    this.kind = kind;
    this.isImmutable = isImmutable;
    this.snapshotName = name;
    this.coder = context.coderFor(type);
  }

  serialize(value: T, output: DataOutput): void {
    this.coder.write(value, output);
  }

  deserialize(input: DataInput, reuse?: T): T {
    return this.coder.read(input, reuse) as T;
  }

  override encode(value: Encodable<T>): Uint8Array {
    return this.methods.encode(value);
  }

  override decode(bytes: Uint8Array): T {
    return this.methods.decode(bytes) as T;
  }

  override encodeAll(values: readonly Encodable<T>[]): Uint8Array<ArrayBuffer> {
    return encodeOwned({ serialize: this.methods.writeAll }, values);
  }

  override decodeAll(bytes: Uint8Array): T[] {
    return decode({ deserialize: this.methods.readAll }, bytes) as T[];
  }

  override copy(value: T): T {
    return this.coder.copy(value, 0) as T;
  }

  override snapshot(): Uint8Array {
    return writeSnapshot(takeSnapshot(this.type, this.context));
  }

  override resolveCompatibility(snapshot: Uint8Array): Compatibility<T> {
    const stored = readSnapshot(snapshot);
    return resolveVerdict(() => {
      if (stored.layouts)
        throw new Incompatibility(this.snapshotName, 'stored by a codec. Read it with createCodec.');
      return planMigration(stored, this.type, this.context);
    });
  }

  [REBUILD](): RebuildRecipe {
    return this.recipe;
  }

  /** Generated on first use, as a job's serializers need only their coders. */
  private get methods(): GeneratedMethods {
    return (this.generated ??= generateMethods(this.coder, this.context));
  }
}

export function traitsOfType(
  type: ResolvedType,
  context: SerializerContext,
): Pick<CodecUnit, 'kind' | 'isImmutable' | 'name'> {
  const choice = context.choose(type);
  return {
    kind: choice.kind,
    isImmutable: choice.family === 'custom' ? choice.serializer.isImmutable : isImmutable(type),
    name: typeName(type),
  };
}
