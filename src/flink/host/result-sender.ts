import { serialize } from 'node:v8';
import { type ChannelMessage, creditFor, PortTransport, randomId } from '../../runtime/index.js';
import type { ResultPacket, ResultEvent } from '../result-packets.js';
import type { Send } from './messages.js';

/** Flink limits the size of a call to the JobManager, by default to 10 MB. */
const MAX_PART_BYTES = 1 << 21;

/** A subtask's end of the edge to the caller. What gathers while one packet is under way goes into the next. */
export class ResultSender {
  readonly transport = new PortTransport((message) => this.take(message));
  private readonly sender = randomId();
  private readonly unsent: ResultEvent[] = [];
  private readonly owedCredits: (() => void)[] = [];
  private sent = 0;
  private taken = 0;

  constructor(
    private readonly send: Send,
    private readonly subtask: number,
  ) {}

  /** Sends at once, so that the submitter has everything before the bridge gets to the next message. */
  mark(kind: Exclude<ResultEvent['kind'], 'records'>, checkpointId: number): void {
    this.unsent.push({ kind, checkpointId });
    this.flush();
  }

  onTaken(): void {
    this.taken++;
    this.onIdle();
  }

  private take({ content, ...address }: ChannelMessage): void {
    if (content.kind !== 'records') return;
    const { bytes, count } = content;
    if (count > 0) this.unsent.push({ kind: 'records', bytes, count });
    this.owedCredits.push(() => this.transport.receive({ ...address, content: creditFor(bytes) }));
    // The producer has yet to note that the frame is unanswered.
    queueMicrotask(() => this.onIdle());
  }

  private onIdle(): void {
    if (this.taken < this.sent) return;
    if (this.unsent.length > 0) this.flush();
    for (const pay of this.owedCredits.splice(0)) pay();
  }

  private flush(): void {
    const { subtask, sender } = this;
    const bytes = serialize(this.unsent.splice(0));
    for (let start = 0; start < bytes.length; start += MAX_PART_BYTES) {
      const part = bytes.subarray(start, start + MAX_PART_BYTES);
      const isLastPart = start + part.length === bytes.length;
      this.send(
        'RESULTS',
        serialize({ subtask, sender, sequence: this.sent++, part, isLastPart } satisfies ResultPacket),
      );
    }
  }
}
