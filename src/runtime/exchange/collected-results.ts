import { DataInput, type TypeSerializer } from '../../../serializers/core/index.js';
import { CheckpointError } from '../api/job-error.js';
import type { UnreadBatch } from '../checkpoints/checkpoint.js';
import { Queue } from '../support/queue.js';
import { type Credit, creditFor, type Frame } from './messages.js';

/** With this many bytes unread, the job waits for the reader. */
const MAX_UNREAD_BYTES = 1 << 18;

interface Batch {
  readonly bytes: Uint8Array;
  readonly count: number;
  /** Present if an earlier run wrote it. */
  readonly snapshot?: Uint8Array;
  /** The last barrier before this batch. Every later checkpoint covers the batch. */
  readonly after: number;
}

/** The caller's end of the edge that `executeAndCollect` reads. */
export class CollectedResults implements AsyncIterable<unknown[]> {
  /** Set by `toArray`, which has processed no record until it returns them all. */
  isGathered = false;
  /** Waiting for a checkpoint. */
  private held: Batch[] = [];
  private readonly released = new Queue<Batch>();
  /** The batches that the reader has taken but not finished processing. */
  private inHand: Batch[] = [];
  private unreadBytes = 0;
  /** By subtask. */
  private readonly lastBarriers = new Map<number, number>();
  private owedCredits: (() => void)[] = [];
  private unlimitedActions = 0;
  private hasEnded = false;
  private awaken: (() => void) | undefined;

  constructor(
    private readonly serializer: () => TypeSerializer<unknown>,
    /** Whether a restart may repeat records, so that they must wait for a checkpoint. */
    private readonly waitsForCheckpoints: boolean,
    /** Where unread records outlive the process, if anywhere. */
    private readonly store?: { readonly unread: readonly UnreadBatch[]; forgetUnread(): Promise<void> },
  ) {
    for (const batch of store?.unread ?? []) this.release({ ...batch, after: 0 });
  }

  receive(subtask: number, frame: Frame, sendCredit: (credit: Credit) => void): void {
    if (frame.kind === 'barrier') this.lastBarriers.set(subtask, frame.barrier.checkpointId);
    if (frame.kind !== 'records') return;
    const batch = {
      bytes: frame.bytes.slice(),
      count: frame.count,
      after: this.lastBarriers.get(subtask) ?? 0,
    };
    if (batch.count > 0 && this.waitsForCheckpoints) this.held.push(batch);
    else if (batch.count > 0) this.release(batch);
    this.owedCredits.push(() => sendCredit(creditFor(frame.bytes)));
    this.payCredits();
  }

  /** What the checkpoint has to hold, since the job will not emit it again. */
  unreadAt(checkpointId: number): UnreadBatch[] {
    if (this.store === undefined) return [];
    return [...this.inHand, ...this.released, ...this.held]
      .filter(({ after }) => after < checkpointId)
      .map(({ bytes, count, snapshot = this.serializer().snapshot() }) => ({ bytes, count, snapshot }));
  }

  /** Releases what a complete checkpoint covers. */
  commit(checkpointId: number): void {
    for (const batch of this.held) if (batch.after < checkpointId) this.release(batch);
    this.held = this.held.filter(({ after }) => after >= checkpointId);
  }

  /** Forgets what a failed attempt had not committed. */
  rollBack(): void {
    this.held = [];
    this.lastBarriers.clear();
    this.owedCredits = [];
  }

  /**
   * Turns back-pressure off during the action. The reader may itself be awaiting the action, which would otherwise
   * deadlock.
   */
  async withoutLimit<T>(action: () => Promise<T>): Promise<T> {
    this.unlimitedActions++;
    this.payCredits();
    try {
      return await action();
    } finally {
      this.unlimitedActions--;
    }
  }

  end(): void {
    this.hasEnded = true;
    this.awaken?.();
  }

  async *[Symbol.asyncIterator](): AsyncIterator<unknown[]> {
    while (this.released.size > 0 || !this.hasEnded) {
      if (!this.isGathered || this.store === undefined) this.inHand = [];
      if (this.released.size === 0) await new Promise<void>((resolve) => (this.awaken = resolve));
      else yield this.take();
    }
    await this.store?.forgetUnread();
  }

  private take(): unknown[] {
    const batch = this.released.shift();
    this.inHand.push(batch);
    this.unreadBytes -= batch.bytes.length;
    this.payCredits();
    const reader = this.readerOf(batch);
    const input = new DataInput(batch.bytes);
    const values = [];
    for (let left = batch.count; left > 0; left--) values.push(reader.deserialize(input));
    return values;
  }

  private readerOf({ snapshot }: Batch): Pick<TypeSerializer<unknown>, 'deserialize'> {
    const serializer = this.serializer();
    if (snapshot === undefined) return serializer;
    const compatibility = serializer.resolveCompatibility(snapshot);
    if (compatibility.verdict !== 'incompatible')
      return compatibility.verdict === 'as-is' ? serializer : compatibility.reader;
    throw new CheckpointError(
      `Cannot read the records that an earlier run left unread. ${compatibility.path}: ${compatibility.reason}`,
    );
  }

  private release(batch: Batch): void {
    this.released.push(batch);
    this.unreadBytes += batch.bytes.length;
    this.awaken?.();
  }

  private payCredits(): void {
    if (this.unreadBytes < MAX_UNREAD_BYTES || this.unlimitedActions > 0)
      for (const pay of this.owedCredits.splice(0)) pay();
  }
}
