import type { Codec } from '../../serializers/codec.js';
import type { Choice, ClassCatalog, SerializerContext, Subclasses } from '../../serializers/context.js';
import type { PojoType, ResolvedType } from '../../serializers/descriptor.js';
import { codecCache } from '../../serializers/families.js';
import type { SerializerSettings } from '../config/serializer-settings.js';
import { chooseSerializer } from './choose-serializer.js';
import { createClassCatalog } from './class-catalog.js';
import { Registrations } from './registrations.js';
import { KnownSubclasses } from './subclasses.js';

/** One config, applied to one type. Nothing in it is shared with another serializer. */
export class ConfigContext implements SerializerContext {
  readonly codecFor: (type: ResolvedType) => Codec = codecCache(this);
  readonly classes: ClassCatalog;
  private readonly registrations: Registrations;
  private readonly subclasses = new Map<PojoType, Subclasses>();

  constructor(
    root: ResolvedType,
    readonly settings: SerializerSettings,
  ) {
    this.registrations = new Registrations(settings);
    this.classes = createClassCatalog(root, settings, this.registrations);
  }

  choose(type: ResolvedType): Choice {
    return chooseSerializer(type, this.settings, this.registrations);
  }

  subclassesOf(type: PojoType): Subclasses {
    let subclasses = this.subclasses.get(type);
    if (subclasses === undefined) this.subclasses.set(type, (subclasses = new KnownSubclasses(type, this)));
    return subclasses;
  }
}
