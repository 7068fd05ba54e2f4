// `@Exclude` and `@Transform` hide values from other programs. They hold in JSON text and in Avro files and messages,
// whatever type the instance travels under.
import {
  type Class,
  type Coder,
  type DataInput,
  type DataOutput,
  SerializationError,
  TypeSerializer,
} from '../../core/index.js';
import {
  admits,
  type ClassCatalog,
  isDeepEqual,
  type JsonType,
  type Mask,
  type Masks,
  type PojoField,
} from '../../model/index.js';
import type { JsonForm, MaskedJson } from '../json/index.js';
import { createDtoCoder, dtoForm } from './dto-format.js';
import { hasMasks, propertyOf } from './dto-metadata.js';

/** As in class-transformer, a property that belongs to groups is left out unless one of them is chosen. */
const NO_GROUPS = { groups: [] };

export const dtoMasks: Masks = {
  serializerFor: (target, classes) => (hasMasks(target) ? new MaskedSerializer(target, classes) : undefined),

  ofField(target, field) {
    if (!hasMasks(target)) return undefined;
    const { toPlain, toClass } = propertyOf(target, field.name, NO_GROUPS);
    if (!toPlain.isCarried) return leaveOut(target, field);
    const { transform } = toPlain;
    if (transform === undefined) return undefined;
    return (value, instance) => {
      const plain = transform(value, instance);
      // Transforms that undo each other hide nothing. They only encode the value, which the field's type does by
      // itself.
      const isReversible =
        toClass.transform &&
        isDeepEqual(toClass.transform(plain, { ...instance, [field.name]: plain }), value);
      return isReversible ? value : plain;
    };
  },
};

function leaveOut({ name }: Class, { type }: PojoField): Mask {
  if (admits(type, 'undefined')) return () => undefined;
  if (admits(type, 'null')) return () => null;
  return () => {
    throw new SerializationError({
      expected: 'a field that can be left out, as its decorators hide it from other programs',
      received: 'a required one',
      remedy: `Make its type OPTIONAL or NULLABLE, mark it as transient, or describe the class as Types.JSON(${name}).`,
    });
  };
}

/** Carries an instance inside a generic value as the text of `Types.JSON`. */
class MaskedSerializer extends TypeSerializer<unknown> implements MaskedJson {
  private readonly type: JsonType;
  private readonly coder: Coder;

  constructor(
    target: Class,
    private readonly classes: ClassCatalog,
  ) {
    super();
    this.type = { kind: 'json', class: target, ...NO_GROUPS };
    this.coder = createDtoCoder(this.type, { classes });
  }

  serialize(value: unknown, output: DataOutput): void {
    this.coder.write(value, output);
  }

  deserialize(input: DataInput): unknown {
    return this.coder.read(input);
  }

  override copy(value: unknown): unknown {
    return this.coder.copy(value, 0);
  }

  maskedForm(undeclared: JsonForm): JsonForm {
    return dtoForm(this.type, { classes: this.classes, undeclared });
  }
}
