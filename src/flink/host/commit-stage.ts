// A batch job takes no checkpoints. Its sinks' output is published by a last stage, once every other has finished.
import { type Culprit, decodeUnkeyed, type Entries, type Snapshot, type Task } from '../../runtime/index.js';
import { commitEdgeOf } from '../shipped-job.js';
import type { BridgeTransport } from './bridge-transport.js';
import { decodeFrame } from './frame-codec.js';
import type { LoadedJob } from './job-files.js';
import type { MessageType, Send } from './messages.js';
import type { Stage } from './stage.js';

/** A sink's state is its list of committables. */
type SinkStates = [operator: number, state: Uint8Array][];

export function sendCommittables(task: Task, { states }: Snapshot, transport: BridgeTransport): void {
  const { graph, chain, subtask, serializers } = task;
  const ofSinks: SinkStates = [...states].flatMap(([id, { unkeyed }]) =>
    graph.operators[id].kind === 'sink' ? [[id, unkeyed!]] : [],
  );
  transport.sendFrame(
    { edge: commitEdgeOf(graph, chain.id), from: subtask, to: 0 },
    {
      kind: 'records',
      bytes: serializers.plain.encodeOwned(ofSinks),
      count: 1,
      watermark: Infinity,
      idle: false,
    },
  );
}

export class CommitStage implements Stage {
  private readonly received: SinkStates = [];
  private committer: number | undefined;

  constructor(
    private readonly job: LoadedJob,
    private readonly send: Send,
  ) {}

  async start(): Promise<void> {
    this.send('DONE');
  }

  receive(_type: MessageType, record: Buffer): void {
    const { frame } = decodeFrame(record);
    if (frame.kind === 'records')
      this.received.push(...(this.job.loaded.serializers.plain.decode(frame.bytes) as SinkStates));
    this.send('FRAME_TAKEN');
  }

  async endInput(): Promise<void> {
    const { program, serializers } = this.job.loaded;
    for (const [id, state] of this.received) {
      const { spec } = program.operators[(this.committer = id)];
      if (spec.kind === 'sink')
        await spec.sink.commit?.(decodeUnkeyed(state, serializers.plain) as unknown[]);
    }
  }

  async close(): Promise<Entries<number>> {
    return [];
  }

  culpritOf(): Culprit | undefined {
    return this.committer === undefined
      ? undefined
      : { operator: this.job.graph.operators[this.committer].name };
  }
}
