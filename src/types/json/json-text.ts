// The JSON format, with the JSON that the other formats supply for their own types.
import { avroValueType } from '../../../serializers/formats/avro/index.js';
import { dtoJson } from '../../../serializers/formats/dto/index.js';
import {
  checkedBy,
  Forms,
  type JsonOptions,
  type JsonText,
  type OpaqueJsonByKind,
} from '../../../serializers/formats/json/index.js';
import { protobufJson } from '../../../serializers/formats/protobuf/index.js';
import type { SerializerContext, TypeDescriptor } from '../../../serializers/model/index.js';
import { ConfigContext } from '../choice/config-context.js';

const OPAQUES: OpaqueJsonByKind = {
  json: dtoJson,
  protobuf: protobufJson,
  avro: {
    form: (type, forms) => checkedBy(forms.context.coderFor(type), forms.of(avroValueType(type))),
    describedAs: avroValueType,
  },
};

export function jsonForms(context: SerializerContext, options: JsonOptions = {}): Forms {
  return new Forms(context instanceof ConfigContext ? context.forOtherPrograms() : context, options, OPAQUES);
}

export function jsonText<T>(
  type: TypeDescriptor,
  context: SerializerContext,
  options?: JsonOptions,
): JsonText<T> {
  return jsonForms(context, options).textOf(type);
}
