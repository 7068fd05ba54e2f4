import { MessageChannel, type MessagePort } from 'node:worker_threads';
import type { ExecutionConfig } from '../../config/index.js';
import { type ErrorDescription, reviveError } from '../../closures/index.js';
import type { PackedJob } from '../job/shipping.js';
import type { CallerApi, WorkerApi, WorkerHandle } from '../local/protocol.js';
import { Rpc } from '../local/rpc.js';
import { timerDelay } from '../support/timer-delay.js';
import type { Assignment } from './thread-host.js';
import type { Thread } from './thread.js';

/** The caller's handle on one thread, for one attempt. */
export class ThreadHandle implements WorkerHandle {
  readonly exited: Promise<Error>;
  private readonly port: MessagePort;
  private connection!: Rpc<WorkerApi>;
  private isOver = false;

  constructor(
    private readonly thread: Thread,
    private readonly packed: PackedJob,
    peers: Assignment['peers'],
  ) {
    const { port1, port2: port } = new MessageChannel();
    const assignment: Assignment = { port, peers, program: packed.bytes };
    thread.worker.postMessage(assignment, [port, ...peers.filter((peer) => peer !== undefined)]);
    this.port = port1;
    this.exited = thread.exited;
  }

  connect(caller: CallerApi, onError: (error: unknown) => void): Rpc<WorkerApi> {
    const fail: CallerApi['fail'] = (error, details) =>
      caller.fail(reviveError(error as ErrorDescription, this.packed.classes), details);
    return (this.connection = new Rpc(this.port, { ...caller, fail }, onError));
  }

  async terminate(): Promise<void> {
    this.isOver = true;
    await this.thread.terminate();
    this.port.close();
  }

  /** Ends the thread by force if it is stuck in a function after the interval, or still there after the timeout. */
  enforceCancellation(config: ExecutionConfig): void {
    if (this.isOver) return;
    const whenStuck = this.terminateAfter(config.getTaskCancellationInterval());
    void this.connection.call('ping', []).then(() => clearTimeout(whenStuck));
    this.terminateAfter(config.getTaskCancellationTimeout() || Infinity);
  }

  private terminateAfter(millis: number): NodeJS.Timeout {
    const timer = setTimeout(() => void this.thread.terminate(), timerDelay(millis));
    void this.exited.then(() => clearTimeout(timer));
    return timer;
  }
}
