import type { TypeSerializer } from '../../../serializers/core/index.js';
import { Types } from '../../types/index.js';
import type { CountWindowSpec } from '../job/program.js';
import type { KeyedStore, KeyEntry } from '../state/keyed-store.js';
import { VALUE } from '../state/layouts.js';
import { type Emit, END_OF_TIME, type Operator, type OperatorContext } from '../task/operator.js';
import { declareState } from '../task/runtime-context.js';
import { lateOutlets } from './late-records.js';
import {
  allRecords,
  contentsOf,
  type EmitWindow,
  type WindowContents,
  windowEmitter,
} from './window-contents.js';

/** After every `slide` records of a key, fires with the last `size`. */
export class CountWindowOperator implements Operator {
  private readonly store: KeyedStore;
  private readonly contents: WindowContents;
  /** The records themselves where windows share them, or where they may be wanted back. Otherwise `contents`. */
  private readonly kept: WindowContents;
  private readonly keptSlot: number;
  /** Holds the number of the key's records since it last fired. */
  private readonly countSlot: number;
  /** How many of those are in no window. */
  private readonly skipped: number;
  private readonly serializer: TypeSerializer<unknown>;
  private readonly emitWindow: EmitWindow;

  constructor(
    private readonly context: OperatorContext,
    private readonly spec: CountWindowSpec,
  ) {
    const { size, slide } = spec;
    const [{ type }] = context.inputs;
    this.store = context.store!;
    this.skipped = Math.max(0, slide - size);
    this.contents = contentsOf(context, spec, type);
    this.kept = size > slide || typeof spec.lateRecords === 'object' ? allRecords(type) : this.contents;
    this.serializer = context.task.serializers.of(type);
    this.emitWindow = windowEmitter(context, spec);
    // The name keeps stored windows from being restored under other rules.
    this.keptSlot = declareState(
      context,
      `windows of ${size} records every ${slide}`,
      this.kept.layout,
      this.kept.type,
    );
    this.countSlot = declareState(context, 'records since the last window', VALUE, Types.LONG);
  }

  readonly process: Emit = (value) => {
    const { store, kept, keptSlot, countSlot } = this;
    const entry = store.select(this.context.inputs[0].keyOf!(value));
    const count = entry.set(countSlot, ((entry.get(countSlot) as number | undefined) ?? 0) + 1);
    if (count <= this.skipped) return;
    const held = entry.get(keptSlot);
    entry.set(keptSlot, held === undefined ? kept.create(value) : kept.add(held, value));
    if (count < this.spec.slide) return;
    this.fire(entry);
    store.release();
  };

  /**
   * Each key's unfinished window fires, unless the user chose to drop its new records or to send them to a side output.
   */
  finish(): void {
    const { store, keptSlot, countSlot } = this;
    const [outlet] = lateOutlets(this.context, this.spec);
    this.context.outputTime.timestamp = END_OF_TIME;
    for (const entry of store.entries.values()) {
      store.enter(entry);
      const unseen = ((entry.get(countSlot) as number | undefined) ?? 0) - this.skipped;
      // Records that have been folded can only be counted as dropped.
      const records = this.kept === this.contents ? undefined : (entry.get(keptSlot) as unknown[]);
      if (outlet !== undefined) for (let left = unseen; left > 0; left--) outlet(records?.at(-left));
      else if (unseen > 0) this.fire(entry);
      entry.set(keptSlot, entry.set(countSlot, undefined));
      store.release();
    }
  }

  private fire(entry: KeyEntry): void {
    const { contents } = this;
    const overlap = this.spec.size - this.spec.slide;
    let held = entry.get(this.keptSlot);
    entry.set(this.countSlot, undefined);
    entry.set(this.keptSlot, overlap > 0 ? (held as unknown[]).slice(-overlap) : undefined);
    if (this.kept !== contents) {
      // Windows must not share a record, which a function may change.
      const [first, ...others] = (held as unknown[]).map((record) =>
        overlap > 0 ? this.serializer.copy(record) : record,
      );
      held = others.reduce((soFar, record) => contents.add(soFar, record), contents.create(first));
    }
    this.emitWindow(entry.key, -Infinity, Infinity, contents.elements(held));
  }
}
