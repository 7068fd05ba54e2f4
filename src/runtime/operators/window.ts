import type { TypeSerializer } from '../../../serializers/index.js';
import type { TimeDomain, WindowContext } from '../api/functions.js';
import { JobError } from '../api/job-error.js';
import { LATE_RECORDS_DROPPED } from '../job/job.js';
import type { WindowSpec } from '../job/program.js';
import type { KeyEntry, KeyedStore } from '../state/keyed-store.js';
import { windowsLayout } from '../state/layouts.js';
import { PaneList, type Pane } from '../state/pane-list.js';
import type { Emit, Operator, OperatorContext } from '../task/operator.js';
import { declareState } from '../task/runtime-context.js';
import { createCollector, createSideOutput, synchronous } from '../task/user-code.js';
import { TimeWindow, describeWindows, type FixedWindows } from '../api/window-assigners.js';
import { contentsOf, type WindowContents } from './window-contents.js';

/** A key's windows are one piece of keyed state. The key has one timer, for the next of them to fire or close. */
export class WindowOperator implements Operator {
  readonly process: Emit;
  readonly hasFiniteTimers = true;
  private readonly store: KeyedStore;
  private readonly slot: number;
  private readonly domain: TimeDomain;
  private readonly lateness: number;
  private readonly contents: WindowContents;
  private readonly inputSerializer: TypeSerializer<unknown>;
  private readonly emitPane: (key: unknown, pane: Pane) => void;

  constructor(
    private readonly context: OperatorContext,
    private readonly spec: WindowSpec,
  ) {
    const { assigner } = spec;
    this.domain = assigner.domain;
    this.lateness = assigner.domain === 'EVENT_TIME' ? spec.allowedLateness : 0;
    this.contents = contentsOf(context, spec);
    this.inputSerializer = context.task.serializers.of(context.program.inputType);
    this.emitPane = paneEmitter(context, spec, this.contents);
    // The name keeps stored windows from being restored under other rules.
    const name = describeWindows(assigner) + (this.lateness === 0 ? '' : `, open ${this.lateness} ms longer`);
    const layout = windowsLayout(this.contents.layout);
    [this.store, this.slot] = declareState(context, name, layout, [this.contents.type]);

    const { keyOf } = context.keyed!;
    this.process = (value) => {
      const time = this.timeOfRecord();
      const entry = this.store.select(keyOf(value));
      if ('gap' in assigner) this.addToSession(entry, value, time, time + assigner.gap);
      else this.addToFixedWindows(entry, value, time, assigner);
      if (this.panesOf(entry) === undefined) this.store.release();
    };
  }

  onTimer(time: number): void {
    const entry = this.store.current!;
    const panes = this.panesOf(entry);
    if (panes === undefined) return;
    const due = panes.endingAt(time + 1);
    if (due !== undefined) this.fire(entry, due);
    const closing = this.lateness === 0 ? due : panes.endingAt(time + 1 - this.lateness);
    if (closing !== undefined) panes.remove(closing);
    if (panes.size === 0) return entry.set(this.slot, undefined);
    const nextToFire = panes.firstEndingFrom(time + 2)?.end ?? Infinity;
    const nextToClose = panes.first!.end + this.lateness;
    this.wakeBy(entry, Math.min(nextToFire, nextToClose) - 1);
  }

  private panesOf(entry: KeyEntry): PaneList | undefined {
    return entry.get(this.slot) as PaneList | undefined;
  }

  private timeOfRecord(): number {
    if (this.domain === 'PROCESSING_TIME') return Date.now();
    const { timestamp } = this.context.inputTime;
    if (!Number.isNaN(timestamp)) return timestamp;
    throw new JobError(
      `"${this.context.node.name}" has event-time windows, but got a record without a timestamp. ` +
        'Call assignTimestampsAndWatermarks before keyBy.',
    );
  }

  private addToFixedWindows(
    entry: KeyEntry,
    value: unknown,
    time: number,
    { size, slide, offset }: FixedWindows,
  ): void {
    const lastEnd = Math.floor((time - offset) / slide) * slide + offset + size;
    for (let end = lastEnd; end > time; end -= slide) {
      if (this.isClosed(end)) {
        // As in Flink, a record that is still in time for some of its windows is not set aside.
        if (end === lastEnd || this.spec.lateRecords === 'fail') this.handleLate(value, time, end);
        return;
      }
      // Windows must not share a record, which a function may change.
      const own = end - slide > time ? this.inputSerializer.copy(value) : value;
      let pane = this.panesOf(entry)?.endingAt(end);
      if (pane === undefined)
        this.open(entry, (pane = { start: end - size, end, contents: this.contents.create(own) }));
      else pane.contents = this.contents.add(pane.contents, own);
      if (this.hasFired(end)) this.fire(entry, pane);
    }
  }

  /** Sessions are at least a gap long, so a record's own span touches no more than two. */
  private addToSession(entry: KeyEntry, value: unknown, start: number, end: number): void {
    const panes = this.panesOf(entry);
    let pane = panes?.firstEndingFrom(start);
    if (panes === undefined || pane === undefined || pane.start > end) {
      if (this.isClosed(end)) return this.handleLate(value, start, end);
      this.open(entry, (pane = { start, end, contents: this.contents.create(value) }));
    } else {
      pane.start = Math.min(pane.start, start);
      pane.contents = this.contents.add(pane.contents, value);
      if (end > pane.end) this.extend(entry, panes, pane, end);
    }
    if (this.hasFired(pane.end)) this.fire(entry, pane);
  }

  private extend(entry: KeyEntry, panes: PaneList, pane: Pane, end: number): void {
    panes.remove(pane);
    const next = panes.firstEndingFrom(pane.end);
    pane.end = end;
    if (next !== undefined && next.start <= end) {
      panes.remove(next);
      pane.end = next.end;
      pane.contents = this.contents.merge(pane.contents, next.contents);
    }
    this.open(entry, pane);
  }

  private open(entry: KeyEntry, pane: Pane): void {
    (this.panesOf(entry) ?? entry.set(this.slot, new PaneList())).add(pane);
    this.wakeBy(entry, pane.end - 1 + (this.hasFired(pane.end) ? this.lateness : 0));
  }

  /** Brings the key's timer forward to the time. One that comes early finds nothing to do, and sets the next. */
  private wakeBy(entry: KeyEntry, time: number): void {
    const current = entry.timerTimes(this.domain).at(0) ?? Infinity;
    if (current <= time) return;
    this.store.removeTimer(this.domain, entry, current);
    this.store.addTimer(this.domain, entry, time);
  }

  private hasFired(end: number): boolean {
    return end - 1 <= this.store.watermark && this.domain === 'EVENT_TIME';
  }

  private isClosed(end: number): boolean {
    return this.hasFired(end + this.lateness);
  }

  private fire(entry: KeyEntry, pane: Pane): void {
    this.context.outputTime.timestamp = pane.end - 1;
    this.emitPane(entry.key, pane);
  }

  private handleLate(value: unknown, time: number, windowEnd: number): void {
    const { lateRecords } = this.spec;
    const { node, sideOutputs, task } = this.context;
    if (lateRecords === 'fail') {
      throw new JobError(
        `"${node.name}" got a late record: its timestamp is ${time}, and its window, ending at ${windowEnd}, ` +
          `has closed with the watermark at ${this.store.watermark}. Allow more disorder with ` +
          'forBoundedOutOfOrderness, or choose allowedLateness, sideOutputLateData or dropLateData on the window.',
      );
    }
    const emitAside = lateRecords === 'drop' ? undefined : sideOutputs.get(lateRecords.sideOutput);
    if (emitAside !== undefined) emitAside(value);
    else task.counter(LATE_RECORDS_DROPPED).add();
  }
}

function paneEmitter(
  context: OperatorContext,
  { fn }: WindowSpec,
  contents: WindowContents,
): (key: unknown, pane: Pane) => void {
  if (fn === undefined) return (_key, pane) => context.emit(contents.elements(pane.contents)[0]);
  const process = synchronous(context, fn, 'process');
  const out = createCollector(context.emit);
  const output = createSideOutput(context, out);
  const currentWatermark = (): number => context.keyed!.store.watermark;
  return (key, pane) => {
    const window = new TimeWindow(pane.start, pane.end);
    const windowContext: WindowContext = {
      window: () => window,
      currentProcessingTime: Date.now,
      currentWatermark,
      output,
    };
    out.isOpen = true;
    process(key, windowContext, contents.elements(pane.contents), out);
    out.isOpen = false;
  };
}
