import type { ExecutionConfig } from '../../config/index.js';
import type { ChannelMessage } from '../exchange/messages.js';
import type { CallerApi, WorkerApi, WorkerHandle } from '../local/protocol.js';
import { type Port, Rpc } from '../local/rpc.js';
import { type WorkerResources, WorkerHost } from '../local/worker-host.js';
import { timerDelay } from '../support/timer-delay.js';

/** A worker that shares the caller's thread with the attempt's other workers. */
export class InlineHost extends WorkerHost {
  constructor(
    port: Port,
    private readonly peers: readonly InlineHost[],
    private readonly resources: () => WorkerResources,
  ) {
    super(port);
  }

  protected async loadResources(): Promise<WorkerResources> {
    return this.resources();
  }

  /** A consumer's limit on records follows its speed, on which the order of a run must not depend. */
  protected send({ content, ...address }: ChannelMessage, worker: number): void {
    const unlimited = content.kind === 'credit' ? { ...content, recordLimit: Infinity } : content;
    this.peers[worker].receive({ ...address, content: unlimited });
  }

  protected toTransferableError(error: unknown): unknown {
    return error;
  }
}

export class InlineHandle implements WorkerHandle {
  readonly exited: Promise<Error>;
  private readonly port: Port;
  private abandon!: () => void;
  private deadline: NodeJS.Timeout | undefined;
  private isOver = false;

  /** Adds its worker to `hosts`. */
  constructor(hosts: InlineHost[], resources: () => WorkerResources) {
    const [near, far] = createPorts();
    this.port = near;
    hosts.push(new InlineHost(far, hosts, resources));
    this.exited = new Promise(
      (resolve) => (this.abandon = () => resolve(new Error('A worker was abandoned.'))),
    );
  }

  connect(caller: CallerApi, onError: (error: unknown) => void): Rpc<WorkerApi> {
    return new Rpc(this.port, caller, onError);
  }

  /** Nothing can end a function on this thread, so the job only stops waiting for it. */
  enforceCancellation(config: ExecutionConfig): void {
    const timeout = config.getTaskCancellationTimeout() || Infinity;
    if (!this.isOver) this.deadline = setTimeout(this.abandon, timerDelay(timeout));
  }

  async terminate(): Promise<void> {
    this.isOver = true;
    clearTimeout(this.deadline);
  }
}

/** They pass messages as they are, in order, by promises: test runners fake every other way to wait. */
function createPorts(): Port[] {
  const listeners: ((message: unknown) => void)[] = [];
  return [0, 1].map((end) => ({
    on: (_event, listener) => (listeners[end] = listener),
    postMessage: (message) => void Promise.resolve().then(() => listeners[1 - end](message)),
  }));
}
