import { SerializationError } from '../../../serializers/core/index.js';
import { NATIVE_FORMATS } from '../../../serializers/formats/index.js';
import {
  type MappedType,
  type PojoType,
  type ResolvedType,
  storedNamesOf,
  type Subclasses,
  typesWithin,
  unknownSubclass,
} from '../../../serializers/model/index.js';
import type { ExecutionConfig } from '../../config/index.js';
import { refuseMistakes } from '../type-declaration-error.js';
import { ConfigContext } from './config-context.js';
import { verifyType } from './verify-type.js';

/** A fingerprint is fixed when its codec is made, so this context carries only the classes that are known by then. */
export class CodecContext extends ConfigContext {
  constructor(root: ResolvedType, config: ExecutionConfig) {
    super(root, config.getSerializerSettings(), NATIVE_FORMATS, true);
    verifyType(root, this);
    const named = [...typesWithin(root)].flatMap((type): (PojoType | MappedType)[] =>
      type.kind === 'pojo'
        ? [type, ...this.subclassesOf(type).known()]
        : type.kind === 'mapped'
          ? [type]
          : [],
    );
    refuseMistakes(
      named
        .filter((type) => type.class && /#.*#/.test(storedNamesOf(type, this)[0]))
        .map(
          ({ name }) =>
            `${name}: expected a class that another process can tell from the others, got one with a twin of the same name and code. Give each a name, as in @pojo({ name }) or beside a mapping's to and from.`,
        ),
    );
  }

  override subclassesOf(base: PojoType): Subclasses {
    const subclasses = super.subclassesOf(base);
    const { tagged, known } = subclasses;
    return {
      tagged,
      known,
      describe: (subclass) => {
        if (this.classes.known.includes(subclass)) return subclasses.describe(subclass);
        throw new SerializationError(unknownSubclass(base.name, subclass));
      },
    };
  }
}
