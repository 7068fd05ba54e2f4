// What a compiled module does with the values that have no origin of their own.
import { CoderSerializer } from '../../../serializers/compiled/index.js';
import { type Class, constructed, deferred, originOf } from '../../../serializers/core/index.js';
import { DescribedCodec, DescribedSerializer } from '../../../serializers/evolution/index.js';
import { createGenericCoder } from '../../../serializers/formats/generic/index.js';
import type { ResolvedType, SerializerContext } from '../../../serializers/model/index.js';
import type { ConfigContext } from '../../types/index.js';
import { GenericTables } from './generic-tables.js';
import { memberAccess } from './literals.js';
import type { Import, WriterHooks } from './module-writer.js';
import { specifierOf, type UserModule } from './user-modules.js';
import { fixedZodDefault } from './zod-defaults.js';

export type NamedCodec = readonly [name: string, codec: DescribedCodec<unknown>];

export class CodecValues implements WriterHooks {
  /** The context of the codec that is being written. */
  context!: ConfigContext;
  private readonly imports = new Map<unknown, Import>();
  private readonly classes = new Map<unknown, Class>();
  private readonly genericTables = new Map<SerializerContext, GenericTables>();

  /** `out` is the path of the compiled module. */
  constructor(private readonly out: string) {}

  /** A value is imported from the first place that is added for it. */
  addExportsOf(module: UserModule): void {
    for (const [name, value] of Object.entries(module.exports)) this.add(value, module, memberAccess(name));
  }

  addValuesWithin([name, codec]: NamedCodec, module: UserModule): void {
    for (const [place, value] of codec.userValues())
      this.add(value, module, `${memberAccess(name)}.userValue(${JSON.stringify(place)})`);
  }

  findUserValue(value: object): Import | undefined {
    return this.imports.get(value);
  }

  classWithPrototype(prototype: object): Class | undefined {
    return this.classes.get(prototype);
  }

  substitute(value: object): unknown {
    if (value instanceof DescribedCodec) return value.precompiled();
    if (value instanceof DescribedSerializer)
      return constructed(
        CoderSerializer,
        deferred(() => value.context.coderFor(value.type)),
      );
    return this.genericCoder(value) ?? this.serializerOfRegisteredClass(value) ?? fixedZodDefault(value);
  }

  private add(value: unknown, { path }: UserModule, steps: string): void {
    if (!this.imports.has(value)) this.imports.set(value, { specifier: specifierOf(path, this.out), steps });
    if (typeof value === 'function') this.classes.set(value.prototype, value as Class);
  }

  private genericCoder(value: object): object | undefined {
    const origin = originOf(value);
    if (origin?.kind !== 'call' || origin.callee !== createGenericCoder) return undefined;
    const [type, context] = origin.parameters as [ResolvedType, SerializerContext];
    const isSubstitute = context.generatesCode === false;
    if (isSubstitute) return undefined;
    if (!this.genericTables.has(context))
      this.genericTables.set(context, new GenericTables(context, this.context.settings));
    return this.genericTables.get(context)!.coderFor(type);
  }

  /** Where a config was given a serializer's class, drey made the instance, so no module exports that. */
  private serializerOfRegisteredClass(value: object): object | undefined {
    const { settings, classes } = this.context;
    const [target] = classes.registered.find(([, serializer]) => serializer === value) ?? [];
    const given = target && [settings.typeSerializers.get(target), settings.defaultSerializers.get(target)];
    const serializerClass = given?.find((source) => source === value.constructor);
    return typeof serializerClass === 'function' ? constructed(serializerClass) : undefined;
  }
}
