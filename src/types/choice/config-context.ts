import { type Coder, REBUILD, type TypeSerializer } from '../../../serializers/core/index.js';
import { DescribedSerializer } from '../../../serializers/evolution/index.js';
import { dtoMasks } from '../../../serializers/formats/dto/index.js';
import { FORMATS } from '../../../serializers/formats/index.js';
import {
  type Choice,
  type ClassCatalog,
  coderCache,
  type Formats,
  type Masks,
  type PojoType,
  type ResolvedType,
  type SerializerContext,
  type Subclasses,
} from '../../../serializers/model/index.js';
import { ExecutionConfig, type SerializerSettings } from '../../config/index.js';
import { mistake, TypeDeclarationError } from '../type-declaration-error.js';
import { chooseSerializer } from './choose-serializer.js';
import { createClassCatalog } from './class-catalog.js';
import { Registrations } from './registrations.js';
import { KnownSubclasses } from './subclasses.js';
import { verifyType } from './verify-type.js';

/** One config, applied to one type. Nothing in it is shared with another serializer. */
export class ConfigContext implements SerializerContext {
  readonly coderFor: (type: ResolvedType) => Coder = coderCache(this);
  readonly classes: ClassCatalog;
  private readonly registrations: Registrations;
  private readonly subclasses = new Map<PojoType, Subclasses>();

  constructor(
    private readonly root: ResolvedType,
    readonly settings: SerializerSettings,
    readonly formats: Formats = FORMATS,
    /** Whether its snapshot is taken before anything is written. */
    isFixed = false,
    readonly masks?: Masks,
  ) {
    this.registrations = new Registrations(settings);
    this.classes = createClassCatalog(root, settings, this.registrations, { isFixed, masks });
  }

  /** The context of a type whose values are about to be carried. It refuses what the config makes impossible. */
  static verified(root: ResolvedType, config: ExecutionConfig): ConfigContext {
    const context = new ConfigContext(root, config.getSerializerSettings());
    verifyType(root, context);
    return context;
  }

  /** The same choices, for JSON text and for Avro files and messages: what a class masks is written masked. */
  forOtherPrograms(): ConfigContext {
    if (this.masks) return this;
    const { typeSerializers, defaultSerializers, descriptions } = this.settings;
    const settings: SerializerSettings = {
      ...this.settings,
      typeSerializers: mapValues(typeSerializers, masking),
      defaultSerializers: mapValues(defaultSerializers, masking),
      descriptions: mapValues(descriptions, (type) => ({
        descriptor: type.descriptor,
        createSerializer: () => masking(type.createSerializer()),
      })),
    };
    return new ConfigContext(this.root, settings, this.formats, false, dtoMasks);
  }

  choose(type: ResolvedType): Choice {
    const choice = chooseSerializer(type, this.settings, this.registrations);
    return this.masks && choice.family === 'custom'
      ? { ...choice, serializer: masking(choice.serializer) }
      : choice;
  }

  subclassesOf(type: PojoType): Subclasses {
    let subclasses = this.subclasses.get(type);
    if (subclasses === undefined) this.subclasses.set(type, (subclasses = new KnownSubclasses(type, this)));
    return subclasses;
  }
}

/**
 * Makes a serializer from `createSerializer` apply the masks when it is part of another type. Any other serializer is
 * returned unchanged.
 */
function masking<Source>(source: Source): Source | TypeSerializer<unknown> {
  if (!(source instanceof DescribedSerializer && source.context instanceof ConfigContext)) return source;
  const context = source.context.forOtherPrograms();
  return context === source.context
    ? source
    : new DescribedSerializer(source.type, context, source[REBUILD]());
}

function mapValues<Key, Value>(
  map: ReadonlyMap<Key, Value>,
  change: (value: Value) => Value,
): Map<Key, Value> {
  return new Map(Array.from(map, ([key, value]) => [key, change(value)]));
}

/** A copy, which later changes to the user's config do not reach. */
export function ownConfig(config: ExecutionConfig = new ExecutionConfig()): ExecutionConfig {
  if (config instanceof ExecutionConfig) return config.clone();
  throw new TypeDeclarationError([
    mistake('config', 'an ExecutionConfig', config, 'Pass new ExecutionConfig(), or env.getConfig().'),
  ]);
}
