import { describeValue, type TypeSerializer } from '../../../serializers/core/index.js';
import { ExecutionConfig } from '../../config/index.js';
import { TypeInformation } from '../../types/index.js';
import { ModeComparison, type ModeFigures, type SerializationMode } from './mode-comparison.js';
import { timeEach, type Times } from './timing.js';
import { copyCountsFor, verifyRoundTrips } from './verify-round-trips.js';

/** The options of {@link compareModes}. */
export interface CompareModesOptions<T = unknown> {
  /**
   * Registrations and other settings for every mode. Any mode that this config forces is ignored, and the config is not
   * changed.
   */
  readonly config?: ExecutionConfig;
  /** About how long to time each mode. The default is 600. */
  readonly millis?: number;
  /** Whether a decoded value equals its original. The default is the comparison that `verifySerializer` uses. */
  readonly equals?: (actual: T, expected: T) => boolean;
}

type Create = <T>(type: TypeInformation<T>, config: ExecutionConfig) => TypeSerializer<T>;

/** Each is given a config that forces nothing. */
const MODES: Record<SerializationMode, Create> = {
  pojo: (type, config) => type.createSerializer(config),
  avro: (type, config) => type.createSerializer(config.enableForceAvro()),
  generic: (type, config) => type.createSerializer(config.enableForceKryo()),
  codec: (type, config) => type.createCodec({ config }),
};

type Attempt<T> = { readonly mode: SerializationMode } & (
  { readonly serializer: TypeSerializer<T> } | { readonly error: Error }
);

/**
 * Sends the samples through POJO, Avro and generic mode and a codec, checks that each comes back, and measures time and size.
 * It blocks the thread while it runs. A mode that fails is reported as such; if all fail, the first error is thrown.
 *
 * @example
 * ```ts
 * const points = Types.POJO('Point', { x: Types.INT, y: Types.INT });
 * console.log(compareModes(points, [{ x: 1, y: 2 }]));
 * ```
 * @see docs/comparing-modes.md
 */
export function compareModes<T>(
  type: TypeInformation<T>,
  samples: readonly NoInfer<T>[],
  { config = new ExecutionConfig(), millis = 600, equals }: CompareModesOptions<NoInfer<T>> = {},
): ModeComparison {
  check(type instanceof TypeInformation, 'a type, such as TypeInformation.of(Class)', type);
  check(Array.isArray(samples) && samples.length > 0, 'an array of one sample or more', samples);
  check(config instanceof ExecutionConfig, 'an ExecutionConfig as config', config);
  check(Number.isFinite(millis) && millis > 0, 'a positive number as millis', millis);

  const attempts = (Object.keys(MODES) as SerializationMode[]).map((mode) =>
    attempt(mode, type, samples, config, equals),
  );
  const serializers = attempts.flatMap((each) => ('serializer' in each ? [each.serializer] : []));
  if (serializers.length === 0 && 'error' in attempts[0]) throw attempts[0].error;
  const times = timeEach(serializers, samples, millis);
  const results = attempts.map(({ mode, ...outcome }) =>
    'error' in outcome
      ? { mode, failure: outcome.error.message }
      : figuresOf(mode, outcome.serializer, samples, times[serializers.indexOf(outcome.serializer)]),
  );
  return new ModeComparison(String(type), samples.length, results);
}

function check(condition: boolean, expected: string, value: unknown): void {
  if (!condition) throw new TypeError(`compareModes: expected ${expected}, got ${describeValue(value)}.`);
}

function attempt<T>(
  mode: SerializationMode,
  type: TypeInformation<T>,
  samples: readonly T[],
  config: ExecutionConfig,
  equals: CompareModesOptions<T>['equals'],
): Attempt<T> {
  try {
    const serializer = MODES[mode](type, config.clone().disableForceKryo().disableForceAvro());
    verifyRoundTrips(serializer, samples, copyCountsFor(type, config), equals);
    return { mode, serializer };
  } catch (error) {
    if (error instanceof Error) return { mode, error };
    throw error;
  }
}

function figuresOf<T>(
  mode: SerializationMode,
  serializer: TypeSerializer<T>,
  samples: readonly T[],
  times: Times,
): ModeFigures {
  const figures = {
    ...times,
    bytes: samples.reduce((sum, sample) => sum + serializer.encode(sample).length, 0) / samples.length,
    batchBytes: serializer.encodeAll(samples).length / samples.length,
  };
  const rounded = Object.entries(figures).map(([name, figure]) => [name, Math.round(10 * figure) / 10]);
  return { mode, serializer: serializer.kind, ...(Object.fromEntries(rounded) as typeof figures) };
}
