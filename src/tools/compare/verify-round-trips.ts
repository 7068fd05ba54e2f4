import { isDeepStrictEqual } from 'node:util';
import { SerializationError, type TypeSerializer, writeFailure } from '../../../serializers/core/index.js';
import { resolve, type ResolvedType, typesWithin } from '../../../serializers/model/index.js';
import type { ExecutionConfig } from '../../config/index.js';
import type { TypeInformation } from '../../types/index.js';
import { hiddenDifference } from '../contract/index.js';

/** Throws unless every sample comes back, alone and in a batch. */
export function verifyRoundTrips<T>(
  serializer: TypeSerializer<T>,
  samples: readonly T[],
  copyCounts: boolean,
  equals: (actual: T, expected: T) => boolean = isSame,
): void {
  const verify = (index: number, roundTrip: () => T): void => {
    try {
      const [result, sample] = [roundTrip(), samples[index]];
      if (equals(result, sample)) return;
      // A copy loses hidden state just as the bytes do, so hidden state is compared with the original.
      const hidden = equals === isSame ? hiddenDifference(result, sample) : undefined;
      if (hidden === undefined && copyCounts && equals(result, serializer.copy(sample))) return;
      throw new SerializationError({
        expected: 'the same value after a round trip',
        received: hidden === undefined ? 'another' : `another: ${hidden}`,
        remedy:
          'Check that each custom serializer reads all that it writes; drey/testing shows where they differ.',
      });
    } catch (error) {
      throw writeFailure(error, 'samples', `[${index}]`);
    }
  };
  samples.forEach((sample, index) => verify(index, () => serializer.decode(serializer.encode(sample))));
  const batch = serializer.decodeAll(serializer.encodeAll(samples));
  samples.forEach((_sample, index) => verify(index, () => batch[index]));
}

function isSame(actual: unknown, expected: unknown): boolean {
  return hiddenDifference(actual, expected) === undefined && isDeepStrictEqual(actual, expected);
}

/**
 * A description may change a value on purpose, as FLOAT rounds it, so a decoded value may equal the copy instead of the
 * original. But a custom serializer copies through its own bytes, so its copy has the same faults. If the type has a
 * custom serializer, the copy is accepted only if the description is known to change values.
 */
export function copyCountsFor(type: TypeInformation, config: ExecutionConfig): boolean {
  const types = [...typesWithin(resolve(type.descriptor))];
  const { typeSerializers, defaultSerializers } = config.getSerializerSettings();
  const hasCustom =
    typeSerializers.size + defaultSerializers.size > 0 ||
    types.some(({ kind }) => kind === 'custom' || kind === 'mapped');
  return !hasCustom || types.some(changesValues);
}

function changesValues(type: ResolvedType): boolean {
  switch (type.kind) {
    case 'basic':
      return type.name === 'FLOAT' || type.name === 'BYTES';
    case 'pojo':
      return type.transients.length > 0;
    case 'nullable':
      return type.absent === 'undefined';
    default:
      return type.kind === 'avro' || type.kind === 'protobuf' || type.kind === 'json';
  }
}
