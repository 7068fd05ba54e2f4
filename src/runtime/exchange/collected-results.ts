import { DataInput, type TypeSerializer } from '../../../serializers/index.js';
import { Queue } from '../support/queue.js';
import { creditFor, type Credit, type Frame } from './messages.js';

/** With this many bytes unread, the job waits for the reader. */
const MAX_UNREAD_BYTES = 1 << 18;

interface Batch {
  readonly bytes: Uint8Array;
  readonly count: number;
}

/** The caller's end of the edge that `executeAndCollect` reads. */
export class CollectedResults implements AsyncIterable<unknown[]> {
  private readonly released = new Queue<Batch>();
  private unreadBytes = 0;
  /** By subtask: the batches since its last barrier. */
  private readonly uncheckpointed = new Map<number, Batch[]>();
  /** The batches before the barrier of the checkpoint in progress. */
  private checkpointed: Batch[][] = [];
  private owedCredits: (() => void)[] = [];
  private unlimitedActions = 0;
  private hasEnded = false;
  private awaken: (() => void) | undefined;

  constructor(
    private readonly serializer: () => TypeSerializer<unknown>,
    /** Whether a restart may repeat records, so that they must wait for a checkpoint. */
    private readonly waitsForCheckpoints: boolean,
  ) {}

  receive(subtask: number, frame: Frame, sendCredit: (credit: Credit) => void): void {
    const held = this.uncheckpointed.get(subtask) ?? [];
    this.uncheckpointed.set(subtask, held);
    if (frame.kind === 'barrier') {
      this.checkpointed.push(held.splice(0));
    } else if (frame.kind === 'records') {
      const batch = { bytes: frame.bytes.slice(), count: frame.count };
      if (this.waitsForCheckpoints) held.push(batch);
      else this.release(batch);
      this.owedCredits.push(() => sendCredit(creditFor(frame.bytes)));
      this.payCredits();
    }
  }

  /** Releases what a complete checkpoint covers. The last one covers everything. */
  commit({ isLast }: { isLast: boolean }): void {
    const batches = [...this.checkpointed.splice(0), ...(isLast ? this.uncheckpointed.values() : [])];
    for (const batch of batches.flat()) this.release(batch);
    if (isLast) this.uncheckpointed.clear();
  }

  /** Forgets what a failed attempt had not committed. */
  rollBack(): void {
    this.uncheckpointed.clear();
    this.checkpointed = [];
    this.owedCredits = [];
  }

  /** Lifts back-pressure meanwhile. The reader may be the one who waits for the action, and so cannot be waited for. */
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
      if (this.released.size === 0) await new Promise<void>((resolve) => (this.awaken = resolve));
      else yield this.take();
    }
  }

  private take(): unknown[] {
    const { bytes, count } = this.released.shift();
    this.unreadBytes -= bytes.length;
    this.payCredits();
    const serializer = this.serializer();
    const input = new DataInput(bytes);
    const values = [];
    for (let left = count; left > 0; left--) values.push(serializer.deserialize(input));
    return values;
  }

  private release(batch: Batch): void {
    if (batch.count === 0) return;
    this.released.push(batch);
    this.unreadBytes += batch.bytes.length;
    this.awaken?.();
  }

  private payCredits(): void {
    if (this.unreadBytes < MAX_UNREAD_BYTES || this.unlimitedActions > 0)
      for (const pay of this.owedCredits.splice(0)) pay();
  }
}
