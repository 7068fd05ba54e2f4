import { Pace } from '../exchange/pace.js';
import type { Subtask } from '../exchange/subtask.js';
import { nextTurn } from '../support/waiting.js';

const RECORDS_PER_TURN = 256;
/** The event loop gets the thread after this long, or after this many steps, since a fake clock stands still. */
const BUSY_MILLIS = 5;
const BUSY_STEPS = 1024;
/** A subtask that keeps the others waiting this long may be waiting for them, so the job gives up its fixed order. */
const LOCKSTEP_TIMEOUT_MILLIS = 1000;

/**
 * Runs all of an attempt's subtasks on one thread. Sources take turns of one batch each, and all the work that a turn
 * causes is finished before the next turn. While the subtasks run in lockstep, the scheduler also waits for their I/O,
 * so that the order does not depend on timing.
 */
export class Scheduler {
  /** The furthest downstream first. */
  private readonly consumers: Subtask[] = [];
  private readonly sources: Subtask[] = [];
  private readonly paces = new Map<Subtask, Pace>();
  /** It goes on for as long as it can, so that the size of its steps makes no difference. */
  private current: Subtask | undefined;
  private turn = 0;
  private emittedInTurn = 0;
  private isRunning = false;
  private wasWoken = false;
  private patience: NodeJS.Timeout | undefined;
  private onSettled: (() => void) | undefined;
  private steps = 0;
  private busySince = performance.now();

  constructor(private isLockstep: boolean) {}

  add(subtask: Subtask): () => void {
    const { task } = subtask;
    (task.source === undefined ? this.consumers : this.sources).push(subtask);
    this.consumers.sort((a, b) => b.task.chain.id - a.task.chain.id || a.task.subtask - b.task.subtask);
    this.sources.sort((a, b) => a.task.chain.id - b.task.chain.id || a.task.subtask - b.task.subtask);
    this.paces.set(subtask, new Pace(BUSY_MILLIS, 1, RECORDS_PER_TURN));
    for (const channel of subtask.outputs) channel.recordLimit = Infinity;
    task.signal.addEventListener('abort', () => this.leaveLockstep());
    this.wake();
    return () => this.wake();
  }

  get subtasks(): Subtask[] {
    return [...this.sources, ...this.consumers];
  }

  /** Resolves when the subtasks have done all that they can without more input. */
  settled(): Promise<void> {
    this.wake();
    return new Promise((resolve) => (this.onSettled = resolve));
  }

  private wake(): void {
    this.wasWoken = true;
    if (!this.isRunning) void this.run();
  }

  private async run(): Promise<void> {
    this.isRunning = true;
    // Whoever woke it may be in the middle of a step of its own.
    await Promise.resolve();
    do {
      if (++this.steps % BUSY_STEPS === 0 || performance.now() - this.busySince >= BUSY_MILLIS) {
        await nextTurn();
        this.busySince = performance.now();
      }
      clearTimeout(this.patience);
      this.wasWoken = false;
    } while (this.step() || this.wasWoken);
    this.isRunning = false;
    if (!this.subtasks.some((subtask) => subtask.isBusy)) this.onSettled?.();
  }

  /** Returns false if there is nothing to do until a subtask is woken. */
  private step(): boolean {
    const { current } = this;
    this.current = undefined;
    if (current !== undefined) {
      if (this.advance(current)) return true;
      const needsConsumer = current.outputs.some((channel) => channel.isFull);
      if (this.isLockstep && current.isBusy && !needsConsumer) return this.waitFor((this.current = current));
    }
    for (const consumer of this.consumers) {
      if (this.advance(consumer)) return true;
      if (this.isLockstep && consumer.isBusy) return this.waitFor(consumer);
      consumer.flush();
      if (this.wasWoken) return true;
    }
    if (this.emittedInTurn === 0 || !this.isLockstep) {
      for (const source of this.sources) {
        if (this.isLockstep && source.isBusy) return this.waitFor(source);
        source.flush();
      }
      if (this.wasWoken) return true;
      // A barrier starts everywhere between two turns, where it changes no order.
      for (const source of this.sources) if (source.hasBarrier && source.advance(0) >= 0) return true;
    }
    for (let left = this.sources.length; left > 0; left--) {
      const source = this.sources[this.turn];
      if (this.advance(source)) return true;
      if (this.isLockstep && source.isReading) return this.waitFor(source);
      if (this.endTurn()) return true;
    }
    return false;
  }

  private advance(subtask: Subtask): boolean {
    const { source } = subtask.task;
    const pace = this.paces.get(subtask)!;
    const batches = source?.batchesEmitted;
    const limit = Math.min(pace.limit, RECORDS_PER_TURN - (source ? this.emittedInTurn : 0));
    const start = performance.now();
    const count = subtask.advance(limit, source === undefined);
    if (count < 0) return false;
    pace.observe(count, performance.now() - start);
    this.current = subtask;
    if (source === undefined) return true;
    this.emittedInTurn += count;
    if (this.emittedInTurn === RECORDS_PER_TURN || source.batchesEmitted !== batches) this.endTurn();
    return true;
  }

  /** Tells whether the turn has left something to do. */
  private endTurn(): boolean {
    const hasEmitted = this.emittedInTurn > 0;
    this.turn = (this.turn + 1) % this.sources.length;
    this.emittedInTurn = 0;
    this.current = undefined;
    return hasEmitted;
  }

  private waitFor(subtask: Subtask): false {
    const { outputToCaller } = subtask;
    // A reader may take as long as it likes.
    if (outputToCaller?.isFull) return false;
    outputToCaller?.flush();
    this.patience = setTimeout(() => this.leaveLockstep(), LOCKSTEP_TIMEOUT_MILLIS);
    return false;
  }

  private leaveLockstep(): void {
    this.isLockstep = false;
    this.wake();
  }
}
