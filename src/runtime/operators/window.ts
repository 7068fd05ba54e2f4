import type { TypeSerializer } from '../../../serializers/core/index.js';
import type { Either } from '../../../serializers/model/index.js';
import { Types } from '../../types/index.js';
import type { TimeDomain } from '../api/functions.js';
import { describeWindows, type FixedWindows } from '../api/window-assigners.js';
import type { WindowSpec } from '../job/program.js';
import type { KeyedStore, KeyEntry } from '../state/keyed-store.js';
import { VALUE, windowsLayout } from '../state/layouts.js';
import { Pane, PaneList } from '../state/pane-list.js';
import { type Emit, forEachInput, type Operator, type OperatorContext } from '../task/operator.js';
import { declareState } from '../task/runtime-context.js';
import { eventTimeOf, lateOutlets, describeTime, refuseLate } from './late-records.js';
import { contentsOf, type EmitWindow, type WindowContents, windowEmitter } from './window-contents.js';

/**
 * A closed session is remembered for this many gaps. A record further behind the watermark may overlap a session that
 * has been forgotten.
 */
const GAPS_REMEMBERED = 3;

/**
 * A key's windows are one piece of keyed state. The key has one timer, for the next of them to fire or close. With two
 * inputs, a window holds each record as the left or the right of an `Either`.
 */
export class WindowOperator implements Operator {
  readonly process: Emit;
  readonly processSecond: Emit | undefined;
  readonly hasFiniteTimers = true;
  private readonly store: KeyedStore;
  private readonly slot: number;
  /** For event-time sessions: holds `closedUntil`. */
  private readonly closedSlot: number | undefined;
  private readonly domain: TimeDomain;
  private readonly lateness: number;
  private readonly gap: number;
  /** How far the watermark goes past the end of a key's last session before that is forgotten. */
  private readonly memory: number;
  private readonly contents: WindowContents;
  private readonly recordSerializer: TypeSerializer<unknown>;
  private readonly emitWindow: EmitWindow;
  private readonly lateOutlets: readonly (Emit | undefined)[];

  constructor(
    private readonly context: OperatorContext,
    spec: WindowSpec,
  ) {
    const { assigner } = spec;
    const [first, second] = context.inputs;
    const recordType = second === undefined ? first.type : Types.EITHER(first.type, second.type);
    const isEventTime = assigner.domain === 'EVENT_TIME';
    this.store = context.store!;
    this.domain = assigner.domain;
    this.lateness = isEventTime ? spec.allowedLateness : 0;
    this.gap = 'gap' in assigner ? assigner.gap : 0;
    this.memory = this.lateness + GAPS_REMEMBERED * this.gap;
    this.contents = contentsOf(context, spec, recordType);
    this.recordSerializer = context.task.serializers.of(recordType);
    this.emitWindow = windowEmitter(context, spec);
    this.lateOutlets = lateOutlets(context, spec);
    // The name keeps stored windows from being restored under other rules.
    const name = describeWindows(assigner) + (this.lateness === 0 ? '' : `, open ${this.lateness} ms longer`);
    this.slot = declareState(context, name, windowsLayout(this.contents.layout), this.contents.type);
    this.closedSlot =
      isEventTime && this.gap > 0
        ? declareState(context, 'last closed session', VALUE, Types.DOUBLE)
        : undefined;

    const fixed = 'gap' in assigner ? undefined : assigner;
    ({ process: this.process, processSecond: this.processSecond } = forEachInput(
      context,
      ({ index, keyOf }) =>
        (value) => {
          const time = isEventTime ? eventTimeOf(context) : context.task.now();
          const entry = this.store.select(keyOf!(value));
          const record = second === undefined ? value : index === 0 ? { left: value } : { right: value };
          if (fixed === undefined) this.addToSession(entry, record, time);
          else this.addToFixedWindows(entry, record, time, fixed);
          if (this.panesOf(entry) === undefined) this.store.release();
        },
    ));
  }

  /** A timer that comes early finds nothing to do, and sets the next. */
  onTimer(time: number): void {
    const entry = this.store.current!;
    const panes = this.panesOf(entry);
    const due = panes?.endingAt(time + 1);
    if (due !== undefined) this.fire(entry, due);
    const closing = this.lateness === 0 ? due : panes?.endingAt(time + 1 - this.lateness);
    if (closing !== undefined) panes!.remove(closing);
    if (closing !== undefined && this.closedSlot !== undefined) entry.set(this.closedSlot, closing.end);
    if (panes === undefined || panes.size === 0) {
      if (this.closedSlot !== undefined) this.forgetClosedSessions(entry, this.closedSlot, time);
      return entry.set(this.slot, undefined);
    }
    const nextToFire = panes.firstEndingFrom(time + 2)?.end ?? Infinity;
    const nextToClose = panes.first!.end + this.lateness;
    this.store.wakeBy(this.domain, entry, Math.min(nextToFire, nextToClose) - 1);
  }

  private forgetClosedSessions(entry: KeyEntry, slot: number, time: number): void {
    const needlessFrom = ((entry.get(slot) as number | undefined) ?? -Infinity) + this.memory;
    if (time < needlessFrom) this.store.wakeBy(this.domain, entry, needlessFrom);
    else entry.set(slot, undefined);
  }

  private panesOf(entry: KeyEntry): PaneList | undefined {
    return entry.get(this.slot) as PaneList | undefined;
  }

  private addToFixedWindows(
    entry: KeyEntry,
    record: unknown,
    time: number,
    { size, slide, offset }: FixedWindows,
  ): void {
    const lastEnd = Math.floor((time - offset) / slide) * slide + offset + size;
    for (let end = lastEnd; end > time; end -= slide) {
      if (this.isClosed(end)) return this.handleLate(record, time, end, end !== lastEnd);
      // Windows must not share a record, which a function may change.
      const own = end - slide > time ? this.recordSerializer.copy(record) : record;
      let pane = this.panesOf(entry)?.endingAt(end);
      if (pane === undefined) this.open(entry, (pane = new Pane(end - size, end, this.contents.create(own))));
      else pane.contents = this.contents.add(pane.contents, own);
      if (this.hasFired(end)) this.fire(entry, pane);
    }
  }

  /** Sessions are at least a gap long, so a record's own span touches no more than two. */
  private addToSession(entry: KeyEntry, record: unknown, start: number): void {
    const end = start + this.gap;
    const panes = this.panesOf(entry);
    let pane = panes?.firstEndingFrom(start);
    const closedUntil = this.closedUntil(entry);
    // As in Flink, a record at the very end of a session joins it while it is open, and is in time for a new one after.
    if (start < closedUntil && !(pane !== undefined && pane.start <= start))
      return this.handleLate(record, start, Math.min(end, closedUntil), false);
    if (panes === undefined || pane === undefined || pane.start > end) {
      if (this.isClosed(end)) return this.handleLate(record, start, end, false);
      this.open(entry, (pane = new Pane(start, end, this.contents.create(record))));
      if (this.closedSlot !== undefined) entry.set(this.closedSlot, closedUntil);
    } else {
      pane.start = Math.min(pane.start, start);
      pane.contents = this.contents.add(pane.contents, record);
      if (end > pane.end) this.extend(entry, panes, pane, end);
    }
    if (this.hasFired(pane.end)) this.fire(entry, pane);
  }

  /**
   * The latest end of a closed session of this key. If the sessions have been forgotten, it is the latest end that they
   * could have had.
   */
  private closedUntil(entry: KeyEntry): number {
    if (this.closedSlot === undefined) return -Infinity;
    return (entry.get(this.closedSlot) as number | undefined) ?? this.store.watermark - this.memory;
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
    this.store.wakeBy(this.domain, entry, pane.end - 1 + (this.hasFired(pane.end) ? this.lateness : 0));
  }

  private hasFired(end: number): boolean {
    return end - 1 <= this.store.watermark && this.domain === 'EVENT_TIME';
  }

  private isClosed(end: number): boolean {
    return this.hasFired(end + this.lateness);
  }

  private fire(entry: KeyEntry, { start, end, contents }: Pane): void {
    this.context.outputTime.timestamp = end - 1;
    this.emitWindow(entry.key, start, end, this.contents.elements(this.contentsToFire(contents)));
  }

  /** A window that stays open may fire again, so its function gets a copy, which it is free to change. */
  private contentsToFire(contents: unknown): unknown {
    if (this.lateness === 0) return contents;
    const serializer = this.context.task.serializers.of(this.contents.type);
    if (this.contents.layout === VALUE) return serializer.copy(contents);
    return this.contents.elements(contents).map((record) => serializer.copy(record));
  }

  /** As in Flink, a record that was still in time for some of its windows is not set aside. */
  private handleLate(record: unknown, time: number, windowEnd: number, wasPlaced: boolean): void {
    const side = (this.processSecond === undefined ? { left: record } : record) as Either<unknown, unknown>;
    const outlet = this.lateOutlets['left' in side ? 0 : 1];
    if (outlet === undefined) {
      const reason = `its window, ending at ${describeTime(windowEnd)}, has closed with the watermark at ${describeTime(this.store.watermark)}`;
      throw refuseLate(
        this.context,
        time,
        reason,
        'allowedLateness, sideOutputLateData or dropLateData on the window',
      );
    }
    if (!wasPlaced) outlet('left' in side ? side.left : side.right);
  }
}
