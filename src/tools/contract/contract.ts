import assert from 'node:assert/strict';
import { inspect } from 'node:util';
import {
  DataInput,
  DataOutput,
  DeserializationError,
  type TypeSerializer,
} from '../../../serializers/core/index.js';
import { hiddenDifference } from './hidden-difference.js';
import { sharedObject } from './shared-object.js';

/** How to check a serializer. */
export interface ContractOptions<T> {
  /**
   * Whether two values are equal. The default is Node's strict deep equality, which compares prototypes. For a class
   * with hidden state, it also compares the `#private` fields, the getters and methods such as `toString`.
   */
  readonly equals?: (actual: T, expected: T) => boolean;
}

/** One rule of the contract. */
export interface ContractCheck {
  /** What it demands, as a test's title. */
  readonly name: string;
  /** Throws if the serializer breaks the rule. */
  readonly run: () => void;
}

interface Subject<T> {
  readonly serializer: TypeSerializer<T>;
  readonly samples: readonly T[];
  readonly assertSame: (actual: T, expected: T) => void;
}

/** Long messages are cut at this many places, spread evenly. */
const MOST_CUTS = 256;

const RULES: Record<string, <T>(subject: Subject<T>) => void> = {
  'values come back as they went in': forEachSample(({ serializer, assertSame }, sample) => {
    assertSame(serializer.decode(serializer.encode(sample)), sample);
    assertSame(serializer.decode(serializer.encodeOwned(sample)), sample);
  }),

  'a batch comes back as it went in'({ serializer, samples, assertSame }) {
    const decoded = serializer.decodeAll(serializer.encodeAll(samples));
    assert.equal(decoded.length, samples.length);
    decoded.forEach((value, index) => assertSame(value, samples[index]));
  },

  'records can follow each other, and each reads only its own bytes'({ serializer, samples, assertSame }) {
    const output = new DataOutput();
    const ends = [...samples, ...samples].map((sample) => {
      serializer.serialize(sample, output);
      return output.length;
    });
    const input = new DataInput(output.toBytes());
    ends.forEach((end, index) => {
      assertSame(serializer.deserialize(input), samples[index % samples.length]);
      assert.equal(
        output.length - input.remaining,
        end,
        'deserialize must read exactly what serialize wrote',
      );
    });
  },

  'an instance offered for reuse leaves no trace'({ serializer, samples, assertSame }) {
    samples.forEach((sample, index) => {
      const reuse = serializer.decode(serializer.encode(samples[(index + 1) % samples.length]));
      assertSame(serializer.deserialize(new DataInput(serializer.encode(sample)), reuse), sample);
    });
  },

  'a decoded value shares no memory with its bytes': forEachSample(({ serializer, assertSame }, sample) => {
    const bytes = serializer.encodeOwned(sample);
    const decoded = serializer.deserialize(new DataInput(bytes));
    bytes.fill(0xa5);
    assertSame(decoded, sample);
  }),

  'a copy is equal, and shares nothing that can change': forEachSample(
    ({ serializer, assertSame }, sample) => {
      const copy = serializer.copy(sample);
      assertSame(copy, sample);
      const path = serializer.isImmutable
        ? undefined
        : sharedObject(sample, copy, serializer.decode(serializer.encode(sample)));
      assert.equal(
        path,
        undefined,
        `the copy shares ${path} with the original. Copy it, or set isImmutable.`,
      );
    },
  ),

  'its own snapshot is compatible as it is'({ serializer }) {
    assert.deepEqual(serializer.resolveCompatibility(serializer.snapshot()), { verdict: 'as-is' });
  },

  'bytes that are cut short are refused': forEachSample(({ serializer }, sample) => {
    const bytes = serializer.encode(sample);
    for (let length = bytes.length - 1; length >= 0; length -= Math.ceil(bytes.length / MOST_CUTS)) {
      const message = `the first ${length} of ${bytes.length} bytes must give a DeserializationError`;
      assert.throws(() => serializer.decode(bytes.subarray(0, length)), DeserializationError, message);
    }
  }),

  'bytes after the value are refused': forEachSample(({ serializer }, sample) => {
    const bytes = Buffer.concat([serializer.encode(sample), Uint8Array.of(0)]);
    assert.throws(
      () => serializer.decode(bytes),
      DeserializationError,
      'one more byte must give a DeserializationError',
    );
  }),
};

/**
 * The checks that all of drey's serializers pass, one for each rule, to register with any test runner.
 *
 * @example
 * ```ts
 * declare const urlSerializer: TypeSerializer<URL>;
 * for (const { name, run } of serializerContract(urlSerializer, [new URL('https://example.com')])) test(name, run);
 * ```
 * @see docs/serializers.md#writing-a-serializer
 */
export function serializerContract<T>(
  serializer: TypeSerializer<T>,
  samples: readonly T[],
  { equals }: ContractOptions<T> = {},
): ContractCheck[] {
  if (samples.length === 0)
    throw new TypeError(
      'samples: expected at least one value, got none. Include the awkward ones: empty, largest, non-ASCII.',
    );
  const assertSame = (actual: T, expected: T): void => {
    if (equals)
      return assert.ok(equals(actual, expected), `${inspect(actual)} differs from ${inspect(expected)}`);
    const difference = hiddenDifference(actual, expected);
    assert.deepEqual(actual, expected);
    assert.ok(difference === undefined, `${difference}.`);
  };
  return Object.entries(RULES).map(([name, rule]) => ({
    name,
    run: () => rule({ serializer, samples, assertSame }),
  }));
}

/**
 * Runs the whole {@link serializerContract} in one call.
 * @throws An `AggregateError` that names each broken rule.
 * @example
 * ```ts
 * declare const urlSerializer: TypeSerializer<URL>;
 * verifySerializer(urlSerializer, [new URL('https://example.com')]);
 * ```
 * @see docs/serializers.md#writing-a-serializer
 */
export function verifySerializer<T>(
  serializer: TypeSerializer<T>,
  samples: readonly T[],
  options?: ContractOptions<T>,
): void {
  const failures = serializerContract(serializer, samples, options).flatMap(({ name, run }) => {
    try {
      run();
      return [];
    } catch (cause) {
      return new Error(`${name}: ${messageOf(cause)}`, { cause });
    }
  });
  if (failures.length === 0) return;
  throw new AggregateError(
    failures,
    `${serializer.snapshotName} breaks the contract:\n${failures.map(({ message }) => `- ${message}`).join('\n')}`,
  );
}

function forEachSample(check: <T>(subject: Subject<T>, sample: T) => void): <T>(subject: Subject<T>) => void {
  return (subject) => {
    subject.samples.forEach((sample, index) => {
      try {
        check(subject, sample);
      } catch (cause) {
        throw new Error(`samples[${index}]: ${messageOf(cause)}`, { cause });
      }
    });
  };
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
