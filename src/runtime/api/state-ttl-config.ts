import { type Duration, toMillis } from '../../config/index.js';
import { invalidArgument } from './arguments.js';

/** What starts a value's time to live again. */
export type TtlUpdateType = 'OnCreateAndWrite' | 'OnReadAndWrite';

/** Whether a value that has expired can be read until it is removed. */
export type TtlStateVisibility = 'NeverReturnExpired' | 'ReturnExpiredIfNotCleanedUp';

/**
 * How long keyed state lasts, by the wall clock. Each element of a list and each entry of a map has its own time.
 *
 * @example
 * ```ts
 * const renewedByReads = StateTtlConfig.newBuilder('1 h').setUpdateType('OnReadAndWrite').build();
 * const session = new ValueStateDescriptor('session', Types.STRING).enableTimeToLive(renewedByReads);
 * ```
 * @see docs/state.md#time-to-live
 */
export class StateTtlConfig {
  /** The values of {@link TtlUpdateType}. */
  static readonly UpdateType = {
    /** Only a write starts the time again. */
    OnCreateAndWrite: 'OnCreateAndWrite',
    /** A read does too. */
    OnReadAndWrite: 'OnReadAndWrite',
  } as const;

  /** The values of {@link TtlStateVisibility}. */
  static readonly StateVisibility = {
    /** An expired value is gone. */
    NeverReturnExpired: 'NeverReturnExpired',
    /** It can be read until it is removed. */
    ReturnExpiredIfNotCleanedUp: 'ReturnExpiredIfNotCleanedUp',
  } as const;

  /** @internal */
  constructor(
    /** In milliseconds. */
    readonly timeToLive: number,
    /** What starts the time again. */
    readonly updateType: TtlUpdateType,
    /** Whether an expired value can still be read. */
    readonly stateVisibility: TtlStateVisibility,
  ) {}

  /** Starts a config under which a value lasts that long after it was written, and is never read after that. */
  static newBuilder(timeToLive: Duration): StateTtlConfigBuilder {
    const millis = toMillis(timeToLive, 'time to live');
    if (millis < 1) throw invalidArgument('time to live', 'at least 1 ms', timeToLive);
    return new StateTtlConfigBuilder(millis);
  }
}

/**
 * Makes a {@link StateTtlConfig}.
 *
 * @example
 * ```ts
 * const config = StateTtlConfig.newBuilder('1 h')
 *   .setUpdateType('OnReadAndWrite')
 *   .setStateVisibility('ReturnExpiredIfNotCleanedUp')
 *   .build();
 * ```
 * @see docs/state.md#time-to-live
 */
export class StateTtlConfigBuilder {
  private updateType: TtlUpdateType = 'OnCreateAndWrite';
  private stateVisibility: TtlStateVisibility = 'NeverReturnExpired';

  /** @internal */
  constructor(private readonly timeToLive: number) {}

  /** Whether reading a value starts its time again, as writing does. */
  setUpdateType(updateType: TtlUpdateType): this {
    this.updateType = oneOf('setUpdateType', StateTtlConfig.UpdateType, updateType);
    return this;
  }

  /** Whether a value that has expired can be read until it is removed. */
  setStateVisibility(stateVisibility: TtlStateVisibility): this {
    this.stateVisibility = oneOf('setStateVisibility', StateTtlConfig.StateVisibility, stateVisibility);
    return this;
  }

  /** The config, for a descriptor's `enableTimeToLive`. */
  build(): StateTtlConfig {
    return new StateTtlConfig(this.timeToLive, this.updateType, this.stateVisibility);
  }
}

function oneOf<Name extends string>(caller: string, names: object, name: Name): Name {
  if (Object.hasOwn(names, name)) return name;
  throw invalidArgument(caller, Object.keys(names).join(' or '), name);
}
