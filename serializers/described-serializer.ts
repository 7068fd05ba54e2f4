import type { Codec } from './codec.js';
import type { SerializerContext } from './context.js';
import type { ResolvedType } from './descriptor.js';
import type { DataInput } from './io/data-input.js';
import type { DataOutput } from './io/data-output.js';
import { REBUILD, type RebuildRecipe } from './shipping.js';
import { type Compatibility, judge } from './snapshot/compatibility.js';
import { readSnapshot, writeSnapshot } from './snapshot/format.js';
import { planMigration } from './snapshot/migration.js';
import { takeSnapshot } from './snapshot/take-snapshot.js';
import { typeName } from './type-name.js';
import { type SerializerKind, TypeSerializer } from './type-serializer.js';
import { isImmutable } from './values/copy.js';

/** The serializer of a described type: the public face of whichever codec the config chose. */
export class DescribedSerializer<T> extends TypeSerializer<T> {
  override readonly kind: SerializerKind;
  override readonly isImmutable: boolean;
  override readonly snapshotName: string;
  private readonly codec: Codec;

  constructor(
    readonly type: ResolvedType,
    readonly context: SerializerContext,
    private readonly recipe: RebuildRecipe,
  ) {
    super();
    const choice = context.choose(type);
    this.kind = choice.kind;
    this.isImmutable = choice.family === 'custom' ? choice.serializer.isImmutable : isImmutable(type);
    this.snapshotName = typeName(type);
    this.codec = context.codecFor(type);
  }

  serialize(value: T, output: DataOutput): void {
    this.codec.write(value, output);
  }

  deserialize(input: DataInput, reuse?: T): T {
    return this.codec.read(input, reuse) as T;
  }

  override copy(value: T): T {
    return this.codec.copy(value, 0) as T;
  }

  override snapshot(): Uint8Array {
    return writeSnapshot(takeSnapshot(this.type, this.context));
  }

  override resolveCompatibility(snapshot: Uint8Array): Compatibility<T> {
    const stored = readSnapshot(snapshot);
    return judge(() => planMigration(stored, this.type, this.context));
  }

  [REBUILD](): RebuildRecipe {
    return this.recipe;
  }
}
