import type { MessagePort } from 'node:worker_threads';
import type { Entries } from '../checkpoints/checkpoint.js';
import { describeError } from '../../closures/index.js';
import type { ChannelMessage } from '../exchange/messages.js';
import { createMeters, type Meters, resetMeters } from '../exchange/meters.js';
import { runFreely } from '../exchange/run-freely.js';
import { type LoadedProgram, loadProgram } from '../job/load-program.js';
import { type Deployment, transferOf } from '../local/protocol.js';
import { type WorkerResources, WorkerHost } from '../local/worker-host.js';

const REPORT_MILLIS = 250;

/** What a thread is sent when an attempt starts. */
export interface Assignment {
  readonly port: MessagePort;
  readonly program: Uint8Array;
  /** By worker index; none to the worker itself, or in a job that needs none. */
  readonly peers: readonly (MessagePort | undefined)[];
}

/** A worker that has a thread to itself. */
export class ThreadHost extends WorkerHost {
  private meters: Meters | undefined;
  private loaded: LoadedProgram | undefined;

  constructor(private readonly assignment: Assignment) {
    super(assignment.port);
    process.on('uncaughtException', (error) => this.fail(error));
  }

  override async close(): Promise<Entries<number>> {
    const counters = await super.close();
    try {
      this.loaded?.assertNoLostWrites();
    } catch (error) {
      this.fail(error);
    }
    this.reportMeters();
    // A worker's output reaches the real streams through the caller's thread, and ends with the worker.
    await Promise.all(
      [process.stdout, process.stderr].map(
        (stream) => stream.writableLength > 0 && new Promise((resolve) => stream.write('', resolve)),
      ),
    );
    return counters;
  }

  protected async loadResources({ graph }: Deployment): Promise<WorkerResources> {
    this.loaded = await loadProgram(this.assignment.program);
    for (const peer of this.assignment.peers)
      peer?.on('message', (message: ChannelMessage) => this.receive(message));
    this.meters = createMeters(graph);
    setInterval(() => this.reportMeters(), REPORT_MILLIS);
    return { loaded: this.loaded, meters: this.meters, schedule: runFreely };
  }

  protected send(message: ChannelMessage, worker: number): void {
    const peer = this.assignment.peers.at(worker);
    if (peer === undefined) this.receive(message);
    else peer.postMessage(message, transferOf(message));
  }

  protected toTransferableError(error: unknown): unknown {
    return describeError(error, this.loaded?.classes);
  }

  private reportMeters(): void {
    if (this.meters === undefined) return;
    this.caller.notify('report', [this.meters]);
    resetMeters(this.meters);
  }
}
