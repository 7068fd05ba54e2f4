import { setMaxListeners } from 'node:events';
import { inspect } from 'node:util';
import { describeValue } from '../../../serializers/core/index.js';
import { JobError } from '../api/job-error.js';
import type { Source, SourceBatch, SourceContext, SplitPosition } from '../api/source.js';
import { decodeBatch, unreadSideOutput } from '../job/caller-batches.js';
import type { OperatorReport } from '../job/job.js';
import { type CallerSource, isBatch } from '../job/program.js';
import { readSplit } from '../job/read-split.js';
import { SplitFinder, type SplitState } from '../job/split-finder.js';
import { abandon, type AnyIterator, iteratorOf } from '../support/iterators.js';
import type { Latch } from '../support/latch.js';
import type { Locator } from '../task/failed-record.js';
import { LagMonitor } from '../task/lag-monitor.js';
import { monomorphic } from '../task/monomorphic.js';
import type { Emit, Operator, OperatorContext, StreamTime } from '../task/operator.js';
import { isPromise } from '../task/user-code.js';

export type { SplitState };

/** Which splits a subtask is reading, by index. */
export interface SplitActivity {
  /** The one whose records are being emitted. */
  current: number;
  open: number[];
  /** Whether others are still to be opened. */
  hasWaiting: boolean;
  /** Whether finite splits are read side by side, always the one that is furthest behind in event time. */
  isMerged: boolean;
}

/** Each open split holds a file and a batch. */
const MAX_MERGED_SPLITS = 128;

type Batch = SourceBatch<unknown>;

/** Gives the index at which it stopped. */
type EmitRange = (batch: Batch, start: number, end: number) => number;

/** The record that is being emitted. Between records there is no batch. */
interface Cursor {
  batch: Batch | undefined;
  index: number;
}

interface SplitReader {
  readonly state: SplitState;
  readonly batches: AnyIterator<Batch>;
  batch: Batch | undefined;
  isFetching: boolean;
  /** The next record's place in the batch. After a restore it starts beyond the records that were emitted before. */
  offset: number;
  /** The records of the earlier batches since the state's position. */
  passed: number;
  sideRecordsPassed: number;
}

export class SourceOperator implements Operator {
  readonly splits: SplitActivity = { current: -1, open: [], hasWaiting: false, isMerged: false };
  /** Set by the operator that gives the splits their watermarks, if there is one. */
  watermarkOf: ((split: number) => number) | undefined;
  /** How many batches have been emitted whole. */
  batchesEmitted = 0;
  /** A source has no input, but a test can feed its chain here. */
  readonly process: Emit;
  /** Absent when it is read on the caller's thread. */
  private readonly source: Source<unknown> | undefined;
  private readonly hasFiniteSplits: boolean;
  private readonly stopping = new AbortController();
  private readonly sourceContext: SourceContext;
  /** Of every earlier subtask, until the start. */
  private restored: SplitState[] = [];
  /** The next one last. */
  private waiting: SplitState[] = [];
  private readonly readers: SplitReader[] = [];
  private ended: SplitState[] = [];
  private hasSearched = false;
  /** For `checkpointCompleted`: the last positions of splits that have ended since the last snapshot. */
  private readonly lastPositions: SplitPosition[] = [];
  private unannounced: { checkpointId: number; positions: SplitPosition[] }[] = [];
  private onHandedOver: (() => void) | undefined;
  private turn = 0;
  private lagMonitor: LagMonitor | undefined;
  private readonly emitRange: EmitRange;
  private readonly cursor: Cursor = { batch: undefined, index: 0 };

  constructor(
    private readonly context: OperatorContext,
    private readonly traits: Source<unknown> | CallerSource,
  ) {
    const { task, emit } = context;
    this.source = traits.read === undefined ? undefined : traits;
    this.hasFiniteSplits = traits.bounded || this.source?.discovery?.finite === true;
    this.sourceContext = { config: task.serializers.config, signal: this.stopping.signal };
    // Each open split may listen.
    setMaxListeners(0, this.stopping.signal);
    this.process = emit;
    this.emitRange = monomorphic(emitting)(emit, task.pressure, task.time, this.cursor);
  }

  /** Input that was stopped has not ended, so windows stay open. A batch job has no other way to go on. */
  get isExhausted(): boolean {
    if (this.readers.length > 0 || this.source?.discovery !== undefined) return false;
    return !this.stopping.signal.aborted || isBatch(this.context.task);
  }

  restore(states: readonly unknown[]): void {
    this.restored = states.flatMap((state) => (state ?? []) as SplitState[]);
  }

  start(): void {
    const { task, node } = this.context;
    const discovery = this.source?.discovery;
    // Subtasks would find files at different moments, and the first to do so could make the others' records late.
    const readers = discovery?.finite && this.watermarkOf !== undefined ? 1 : task.chain.parallelism;
    const owns = (index: number): boolean => index % readers === task.subtask;
    const restored = this.restored.splice(0);
    const own = restored.filter(({ index }) => owns(index));
    this.ended = own.filter(({ endedId }) => endedId !== undefined);
    const unread = own.filter(({ endedId }) => endedId === undefined);
    this.add(discovery === undefined ? unread.sort((a, b) => a.index - b.index) : unread);
    if (discovery === undefined) return;
    new SplitFinder(discovery, restored, owns)
      .run(this.sourceContext, (found) => {
        this.hasSearched = true;
        this.add(found);
        task.host.wake();
      })
      .catch((error) => task.fail(error, node));
  }

  /** Emits up to `limit` records and gives their number, or -1 if there is nothing to do until the host is woken. */
  poll(limit: number): number {
    const reader = this.splits.isMerged ? this.readerWithLowestWatermark() : this.nextInTurn();
    if (reader === undefined || reader.isFetching) return -1;
    const { batch, offset, state } = reader;
    if (batch === undefined) {
      this.fetch(reader);
      return 0;
    }
    if (this.splits.current !== state.index) {
      this.splits.current = state.index;
      this.context.task.propagate();
    }
    try {
      reader.offset = this.emitRange(batch, offset, Math.min(offset + limit, batch.records.length));
    } catch (error) {
      // A key selector or a serializer that reads the source directly has no operator to name the record.
      const record = { value: batch.records[this.cursor.index], locate: this.locateCurrentRecord() };
      this.context.task.blame(error, this.context.node, record);
      throw error;
    }
    const count = reader.offset - offset;
    state.emitted = reader.passed + reader.offset;
    if (reader.offset >= batch.records.length) this.completeBatch(reader, batch);
    return count;
  }

  locateCurrentRecord(): Locator | undefined {
    const { batch, index } = this.cursor;
    const locate = batch?.locate;
    return locate && (() => locate.call(batch, index));
  }

  report(): Pick<OperatorReport, 'lags'> {
    if (this.source?.lagOf === undefined) return {};
    this.lagMonitor ??= new LagMonitor(this.source, this.sourceContext);
    const states = this.readers.map(({ state }) => state);
    const lags = this.lagMonitor.read(states.flatMap(positionOf));
    const known = states.filter(({ split }) => lags.has(split));
    return { lags: known.map((state) => [this.nameOf(state) ?? '', lags.get(state.split)!]) };
  }

  /** The name of the open split with that index, or else of the next one to be opened. */
  describeSplit(index: number | undefined): string | undefined {
    const state = this.readers.find((reader) => reader.state.index === index)?.state ?? this.waiting.at(-1);
    return state && this.nameOf(state);
  }

  snapshot(checkpointId: number): SplitState[] | undefined {
    const unread = [...this.readers.map((reader) => reader.state), ...this.waiting.toReversed()];
    if (this.source?.checkpointCompleted !== undefined)
      this.unannounced.push({
        checkpointId,
        positions: [...this.lastPositions.splice(0), ...unread.flatMap(positionOf)],
      });
    return this.traits.replayable === false ? undefined : [...unread, ...this.ended];
  }

  async commit(checkpointId: number): Promise<void> {
    const due = this.unannounced.filter((part) => part.checkpointId <= checkpointId);
    this.unannounced = this.unannounced.slice(due.length);
    const latest = new Map(due.flatMap((part) => part.positions).map((each) => [each.split, each]));
    if (latest.size > 0) await this.source!.checkpointCompleted!([...latest.values()], this.sourceContext);
  }

  /** Stops input that cannot be read again, and resolves when all that was read has been emitted. */
  async stopInput(): Promise<void> {
    if (this.traits.replayable !== false || this.isExhausted) return;
    this.waiting = [];
    this.stopping.abort();
    if (this.readers.length > 0) await new Promise<void>((resolve) => (this.onHandedOver = resolve));
  }

  async close(): Promise<void> {
    this.stopping.abort();
    for (const { batches, isFetching } of this.readers) {
      if (isFetching) abandon(batches);
      else await batches.return?.();
    }
  }

  private nameOf({ split }: SplitState): string | undefined {
    if (split === null || split === undefined) return undefined;
    const name = this.source?.describeSplit?.(split) ?? this.source?.discovery?.idOf(split) ?? split;
    return typeof name === 'string'
      ? name
      : inspect(name, { depth: 1, breakLength: Infinity, maxArrayLength: 5 });
  }

  private nextInTurn(): SplitReader | undefined {
    const { readers } = this;
    for (let tried = 0; tried < readers.length; tried++) {
      const reader = readers[(this.turn = (this.turn + 1) % readers.length)];
      if (!reader.isFetching) return reader;
    }
    return undefined;
  }

  private readerWithLowestWatermark(): SplitReader | undefined {
    const watermarks = this.readers.map(({ state }) => this.watermarkOf!(state.index));
    return this.readers.at(watermarks.indexOf(Math.min(...watermarks)));
  }

  private add(splits: readonly SplitState[]): void {
    this.waiting = [...splits.toReversed(), ...this.waiting];
    const count = this.waiting.length + this.readers.length;
    const isWorthMerging = count > 1 && count <= MAX_MERGED_SPLITS;
    this.splits.isMerged = this.hasFiniteSplits && this.watermarkOf !== undefined && isWorthMerging;
    this.openSplits();
  }

  private openSplits(): void {
    while (
      this.waiting.length > 0 &&
      (this.readers.length === 0 || !this.hasFiniteSplits || this.splits.isMerged)
    ) {
      const state = this.waiting.pop()!;
      const batches = this.read(state);
      const reader = {
        state,
        batches,
        batch: undefined,
        isFetching: false,
        offset: state.emitted,
        passed: 0,
        sideRecordsPassed: 0,
      };
      this.readers.push(reader);
    }
    this.splits.open = this.readers.map((reader) => reader.state.index);
    this.splits.hasWaiting = this.waiting.length > 0;
    // A subtask that waits for splits must not hold the others' watermark back.
    this.context.task.time.idle = this.hasSearched && this.readers.length === 0;
    if (this.readers.length === 0) this.onHandedOver?.();
  }

  private read({ split, position }: SplitState): AnyIterator<Batch> {
    if (this.source === undefined) return iteratorOf(this.readOnCaller(split, position));
    return readSplit(this.source, split, position, this.sourceContext);
  }

  private async *readOnCaller(split: unknown, position: unknown): AsyncIterable<Batch> {
    const { task, node, program } = this.context;
    for await (const batch of task.host.readOnCaller(node.id, split, position)) {
      yield decodeBatch(batch, program, task.serializers);
    }
  }

  private fetch(reader: SplitReader): void {
    const { task, node } = this.context;
    const result = reader.batches.next();
    if (!isPromise(result)) return this.receive(reader, result);
    reader.isFetching = true;
    // An unbounded source that waits may just have nothing to read.
    const probe = this.traits.bounded ? task.probe : undefined;
    probe?.awaits(node, 1);
    (result as Promise<IteratorResult<Batch>>)
      .then((next) => {
        if (task.signal.aborted) return;
        reader.isFetching = false;
        probe?.awaits(node, -1);
        this.receive(reader, next);
        task.host.wake();
      })
      .catch((error) => task.fail(error, node));
  }

  private receive(reader: SplitReader, next: IteratorResult<Batch>): void {
    if (next.done) return this.endSplit(reader);
    if (!Array.isArray(next.value?.records)) {
      throw new JobError(
        `A source must yield batches such as { records: [...] }, got ${describeValue(next.value)}.`,
      );
    }
    const { records, timestamps = records } = next.value;
    if (timestamps.length !== records.length) {
      throw new JobError(
        `A batch needs a timestamp for each of its ${records.length} records, got ${timestamps.length}.`,
      );
    }
    reader.batch = next.value;
  }

  private endSplit(reader: SplitReader): void {
    const { state } = reader;
    this.readers.splice(this.readers.indexOf(reader), 1);
    if (this.source?.checkpointCompleted !== undefined) this.lastPositions.push(...positionOf(state));
    const endedId = this.source?.discovery?.idOf(state.split);
    if (endedId !== undefined) this.ended.push({ ...state, split: undefined, position: undefined, endedId });
    this.openSplits();
  }

  private completeBatch(reader: SplitReader, { records, position, sideRecords = [] }: Batch): void {
    const { state } = reader;
    this.batchesEmitted++;
    reader.batch = undefined;
    reader.offset -= records.length;
    reader.passed += records.length;
    this.context.task.time.timestamp = NaN;
    for (const { tag, value } of sideRecords) {
      const emit = this.context.sideOutputs.get(tag.id);
      if (emit === undefined) throw unreadSideOutput(tag.id);
      if (reader.sideRecordsPassed++ >= state.emittedAside) emit(value);
    }
    state.emittedAside = Math.max(state.emittedAside, reader.sideRecordsPassed);
    if (position === undefined) return;
    state.position = position;
    state.emitted = reader.offset;
    state.emittedAside -= reader.sideRecordsPassed;
    reader.passed = reader.sideRecordsPassed = 0;
  }
}

function positionOf({ split, position }: SplitState): SplitPosition[] {
  return position === undefined ? [] : [{ split, position }];
}

function emitting(emit: Emit, pressure: Latch, time: StreamTime, cursor: Cursor): EmitRange {
  return (batch, start, end) => {
    const { records, timestamps } = batch;
    let index = start;
    cursor.batch = batch;
    while (index < end && pressure.holds === 0) {
      if (timestamps !== undefined) time.timestamp = timestamps[index];
      cursor.index = index;
      emit(records[index++]);
    }
    cursor.batch = undefined;
    return index;
  };
}
