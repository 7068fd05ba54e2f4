import { invalidArgument, type LatePolicies, type LatePolicy, OutputTag } from '../runtime/index.js';

/**
 * Chooses what a window or a join does with late records. By default, a late record fails the job.
 *
 * @example
 * ```ts
 * declare const sales: DataStream<{ cents: number }>;
 * sales.windowAll(TumblingEventTimeWindows.of('1 h')).dropLateData().sum('cents');
 * ```
 * @see docs/state.md#late-records
 */
export abstract class LateData<T> {
  /** @internal */
  protected latePolicies: LatePolicies = { lateRecords: 'fail', secondLateRecords: 'fail' };

  /**
   * Sends late records to a side output.
   *
   * @example
   * ```ts
   * declare const sales: DataStream<{ cents: number }>;
   * const late = new OutputTag<{ cents: number }>('late');
   * const totals = sales.windowAll(TumblingEventTimeWindows.of('1 h')).sideOutputLateData(late).sum('cents');
   * totals.getSideOutput(late).print('late');
   * ```
   */
  sideOutputLateData(tag: OutputTag<T>): this {
    const policy = toSideOutput('sideOutputLateData', tag);
    this.latePolicies = { lateRecords: policy, secondLateRecords: policy };
    return this;
  }

  /** Drops late records, and counts them in the job's `lateRecordsDropped`. */
  dropLateData(): this {
    this.latePolicies = { lateRecords: 'drop', secondLateRecords: 'drop' };
    return this;
  }
}

/**
 * Chooses what a join does with late records. Each of its streams can have a side output of its own.
 *
 * @example
 * ```ts
 * declare const orders: KeyedStream<string, string>, payments: KeyedStream<number, string>;
 * const [lateOrders, latePayments] = [new OutputTag<string>('orders'), new OutputTag<number>('payments')];
 * orders.intervalJoin(payments).between(0, '1 h').sideOutputLeftLateData(lateOrders).sideOutputRightLateData(latePayments);
 * ```
 * @see docs/joins.md#late-records
 */
export abstract class LateJoinData<Left, Right> extends LateData<Left | Right> {
  /** Sends the first stream's late records to a side output. */
  sideOutputLeftLateData(tag: OutputTag<Left>): this {
    this.latePolicies = { ...this.latePolicies, lateRecords: toSideOutput('sideOutputLeftLateData', tag) };
    return this;
  }

  /** Sends the second stream's late records to a side output. */
  sideOutputRightLateData(tag: OutputTag<Right>): this {
    this.latePolicies = {
      ...this.latePolicies,
      secondLateRecords: toSideOutput('sideOutputRightLateData', tag),
    };
    return this;
  }
}

function toSideOutput(caller: string, tag: unknown): LatePolicy {
  if (tag instanceof OutputTag) return { sideOutput: tag.id };
  throw invalidArgument(caller, 'an OutputTag', tag);
}
