import type { Class, Coder, TypeSerializer } from '../../../serializers/core/index.js';
import { DescribedSerializer } from '../../../serializers/evolution/index.js';
import { Identity, type TypeDescriptor } from '../../../serializers/model/index.js';
import { ExecutionConfig } from '../../config/index.js';
import { TypeInformation, Types } from '../../types/index.js';
import type { Edge } from './graph.js';

/** What an exchange calls for each record. A described type's generated functions need no serializer around them. */
export function coderOf(serializer: TypeSerializer<unknown>): Pick<Coder, 'write' | 'read'> {
  if (serializer instanceof DescribedSerializer) return serializer.coder;
  return { write: serializer.serialize.bind(serializer), read: serializer.deserialize.bind(serializer) };
}

/** A job's serializers on one thread, each compiled once. */
export class Serializers {
  /** The job's configuration, knowing every class that the job reaches. */
  readonly config: ExecutionConfig;
  private readonly byType = new Map<TypeInformation<unknown>, TypeSerializer<unknown>>();
  private readonly betweenTasks = new Map<TypeInformation<unknown>, TypeSerializer<unknown>>();
  private readonly identities = new Map<TypeDescriptor, Identity>();
  private plainSerializer: TypeSerializer<unknown> | undefined;

  constructor(
    config: ExecutionConfig,
    private readonly classes: readonly Class[],
  ) {
    this.config = config.clone();
    this.config.addKnownClasses(classes);
  }

  of(type: TypeInformation<unknown>): TypeSerializer<unknown> {
    let serializer = this.byType.get(type);
    if (serializer === undefined) this.byType.set(type, (serializer = type.createSerializer(this.config)));
    return serializer;
  }

  /**
   * Two kinds of edge need Flink's format: records for the caller may be stored in a checkpoint, and only that format
   * decodes into a reused instance.
   */
  ofEdge(type: TypeInformation<unknown>, edge: Edge): TypeSerializer<unknown> {
    const stored = this.of(type);
    const staysAsStored = edge.to === 'caller' || this.config.isObjectReuseEnabled();
    if (staysAsStored || !['basic', 'container', 'pojo'].includes(stored.kind)) return stored;
    let serializer = this.betweenTasks.get(type);
    if (serializer === undefined)
      this.betweenTasks.set(type, (serializer = type.createExchangeSerializer(this.config)));
    return serializer;
  }

  /** How keys of the type compare and are stored. They need no description, even where generic types are disabled. */
  identityOf(type: TypeDescriptor): Identity {
    let identity = this.identities.get(type);
    if (identity === undefined) {
      const serializer = new TypeInformation(type).createSerializer(this.config.clone().enableGenericTypes());
      identity = new Identity(serializer, serializer instanceof DescribedSerializer ? serializer : undefined);
      this.identities.set(type, identity);
    }
    return identity;
  }

  /** For source positions and committables. No option changes it, so their stored form outlives any option. */
  get plain(): TypeSerializer<unknown> {
    if (this.plainSerializer === undefined) {
      const config = new ExecutionConfig();
      const { kryoTypes, pojoTypes, typeSerializers } = this.config.getSerializerSettings();
      config.addKnownClasses([...this.classes, ...kryoTypes, ...pojoTypes, ...typeSerializers.keys()]);
      config.addClassNames(this.config);
      this.plainSerializer = Types.GENERIC().createSerializer(config);
    }
    return this.plainSerializer;
  }
}
