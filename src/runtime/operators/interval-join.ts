import type { IntervalJoinContext } from '../api/two-input-functions.js';
import type { IntervalJoinSpec } from '../job/program.js';
import type { KeyedStore, KeyEntry } from '../state/keyed-store.js';
import { LIST, windowsLayout } from '../state/layouts.js';
import { Pane, PaneList } from '../state/pane-list.js';
import { type Emit, forEachInput, type Operator, type OperatorContext } from '../task/operator.js';
import { declareState } from '../task/runtime-context.js';
import { collecting, createCollector, createSideOutput, synchronous } from '../task/user-code.js';
import { eventTimeOf, lateOutlets, describeTime, refuseLate } from './late-records.js';
import { inputCopiers } from './retain.js';

interface Side {
  /** Holds a pane for each timestamp. */
  readonly slot: number;
  /**
   * The bounds on the time of a matching record from the other input, relative to the time of a record from this input.
   */
  readonly earliest: number;
  readonly latest: number;
}

/** Pairs each record with the other input's records so far, and keeps it until the watermark has passed its bounds. */
export class IntervalJoinOperator implements Operator {
  readonly process: Emit;
  readonly processSecond: Emit | undefined;
  readonly hasFiniteTimers = true;
  private readonly store: KeyedStore;
  private readonly sides: readonly Side[];
  private readonly emitPair: (left: unknown, leftTime: number, right: unknown, rightTime: number) => void;

  constructor(context: OperatorContext, spec: IntervalJoinSpec) {
    const { lowerBound, upperBound } = spec;
    const store = (this.store = context.store!);
    this.sides = context.inputs.map(({ index, type }) => {
      // The name keeps stored records from being restored under other bounds.
      const name = `${index === 0 ? 'left' : 'right'} records of a join between ${lowerBound} and ${upperBound} ms`;
      const [earliest, latest] = index === 0 ? [lowerBound, upperBound] : [-upperBound, -lowerBound];
      return { slot: declareState(context, name, windowsLayout(LIST), type), earliest, latest };
    });
    this.emitPair = pairEmitter(context, spec);
    const outlets = lateOutlets(context, spec);
    ({ process: this.process, processSecond: this.processSecond } = forEachInput(
      context,
      ({ index, keyOf }) =>
        (value) => {
          const time = eventTimeOf(context);
          if (time >= store.watermark) return this.join(store.select(keyOf!(value)), index, value, time);
          const outlet = outlets[index];
          if (outlet !== undefined) return outlet(value);
          const choices = 'sideOutputLeftLateData, sideOutputRightLateData or dropLateData on the join';
          throw refuseLate(context, time, `the watermark is at ${describeTime(store.watermark)}`, choices);
        },
    ));
  }

  onTimer(): void {
    const { store } = this;
    const entry = store.current!;
    for (const { slot, latest } of this.sides) {
      const panes = entry.get(slot) as PaneList | undefined;
      while (panes?.first !== undefined && panes.first.end + latest < store.watermark)
        panes.remove(panes.first);
      if (panes?.first === undefined) entry.set(slot, undefined);
      else store.wakeBy('EVENT_TIME', entry, panes.first.end + latest + 1);
    }
  }

  private join(entry: KeyEntry, index: number, value: unknown, time: number): void {
    const { slot, earliest, latest } = this.sides[index];
    const partners = entry.get(this.sides[1 - index].slot) as PaneList | undefined;
    let pane = partners?.firstEndingFrom(time + earliest);
    for (; pane !== undefined && pane.end <= time + latest; pane = partners!.firstEndingFrom(pane.end + 1)) {
      for (const partner of pane.contents as unknown[]) {
        if (index === 0) this.emitPair(value, time, partner, pane.end);
        else this.emitPair(partner, pane.end, value, time);
      }
    }
    const panes = (entry.get(slot) as PaneList | undefined) ?? entry.set(slot, new PaneList());
    const peers = panes.endingAt(time)?.contents as unknown[] | undefined;
    if (peers === undefined) panes.add(new Pane(time, time, [value]));
    else peers.push(value);
    this.store.wakeBy('EVENT_TIME', entry, time + latest + 1);
  }
}

function pairEmitter(context: OperatorContext, { fn }: IntervalJoinSpec): IntervalJoinOperator['emitPair'] {
  const out = createCollector(context.emit);
  const process = collecting(context, synchronous(context, fn, 'processElement'), out);
  const [copyLeft, copyRight] = inputCopiers(context);
  const times = { left: NaN, right: NaN };
  const userContext: IntervalJoinContext = {
    getLeftTimestamp: () => times.left,
    getRightTimestamp: () => times.right,
    getTimestamp: () => Math.max(times.left, times.right),
    output: createSideOutput(context, out),
  };
  return (left, leftTime, right, rightTime) => {
    times.left = leftTime;
    times.right = rightTime;
    context.outputTime.timestamp = Math.max(leftTime, rightTime);
    process(copyLeft(left), copyRight(right), userContext, out);
  };
}
