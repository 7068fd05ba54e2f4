import { type Entries, isRecoverable } from '../../runtime/index.js';
import { describeError } from '../../closures/index.js';
import { flatParameters, secretsAmong } from '../../config/index.js';
import { failureText } from '../failures.js';
import { commitStageOf } from '../shipped-job.js';
import { ChainStage } from './chain-stage.js';
import { CommitStage } from './commit-stage.js';
import { type LoadedJob, loadJob, readFailureKey } from './job-files.js';
import { type MessageType, NUMBER_SIZE, numberBytes, type Placement, type Send } from './messages.js';
import type { Restored, Stage } from './stage.js';

/** Does what the bridge asks of this process. A request that fails is answered by the failure. */
export class BridgeHost {
  private readonly restored: Restored = { states: [], keyChunks: [] };
  private job: LoadedJob | undefined;
  private stage: Stage | undefined;
  private isClosing = false;
  private hasFailed = false;

  constructor(private readonly send: Send) {}

  receive(type: MessageType, bytes: Buffer): void {
    this.handle(type, bytes).catch((error) => this.fail(error));
  }

  fail(error: unknown): void {
    if (this.hasFailed) return;
    this.hasFailed = true;
    const failure = {
      error: describeError(error, this.job?.loaded.classes),
      isRecoverable: isRecoverable(error),
      culprit: this.stage?.culpritOf(error),
    };
    const parameters = this.job?.loaded.program.config.getGlobalJobParameters();
    const text = failureText(
      failure,
      readFailureKey(),
      secretsAmong(parameters ? flatParameters(parameters) : []),
    );
    this.send(failure.isRecoverable ? 'FAILURE' : 'FINAL_FAILURE', Buffer.from(text));
  }

  private async handle(type: MessageType, bytes: Buffer): Promise<void> {
    const stage = this.stage!;
    switch (type) {
      case 'RESTORED_STATE':
        return void this.restored.states.push([bytes.readDoubleBE(), bytes.subarray(NUMBER_SIZE)]);
      case 'RESTORED_KEYS':
        return void this.restored.keyChunks.push(bytes);
      case 'START':
        return this.start(JSON.parse(bytes.toString()) as Placement);
      case 'END_OF_INPUT':
        await stage.endInput({ isComplete: bytes.readDoubleBE() === 1 });
        return this.send('DONE');
      case 'CLOSE':
        return this.close();
      default:
        return stage.receive(type, bytes);
    }
  }

  private async start(placement: Placement): Promise<void> {
    const job = (this.job = await loadJob());
    if (this.isClosing) return;
    const { states, keyChunks } = this.restored;
    this.stage =
      placement.chain === commitStageOf(job.graph)
        ? new CommitStage(job, this.send)
        : new ChainStage(job, placement, this.send, (error) => this.fail(error));
    await this.stage.start({ states: states.splice(0), keyChunks: keyChunks.splice(0) });
  }

  private async close(): Promise<void> {
    this.isClosing = true;
    this.send('CLOSING');
    let counters: Entries<number> = [];
    try {
      counters = (await this.stage?.close()) ?? [];
      this.job?.loaded.assertNoLostWrites();
    } catch (error) {
      this.fail(error);
    }
    for (const [name, total] of counters) this.send('COUNTER', numberBytes(total), Buffer.from(name));
    this.send('CLOSED');
  }
}
