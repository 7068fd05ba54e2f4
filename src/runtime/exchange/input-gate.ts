import { type Coder, DataInput } from '../../../serializers/core/index.js';
import { edgesInto, producerOf } from '../job/graph.js';
import { typeOf } from '../job/program.js';
import { coderOf } from '../job/serializers.js';
import { Queue } from '../support/queue.js';
import { monomorphic } from '../task/monomorphic.js';
import type { Emit } from '../task/operator.js';
import type { Task } from '../task/task.js';
import { partnersOf } from './edge-writer.js';
import type { Barrier, Credit, Frame, RecordsFrame, Transport } from './messages.js';
import { FIRST_RECORD_LIMIT } from './output-channel.js';
import { Pace } from './pace.js';

// A barrier waits behind a channel's frames, so a slow consumer asks for frames that it can finish in this time.
const FRAME_MILLIS = 20;

/** Processes up to `limit` records, and gives their number. */
type ReadRecords = (input: DataInput, limit: number) => number;

interface InputChannel {
  readonly frames: Queue<Frame>;
  readonly read: ReadRecords;
  readonly sendCredit: (credit: Credit) => void;
  readonly pace: Pace;
  watermark: number;
  idle: boolean;
  /** Set while the channel waits for the others to reach the same barrier. */
  barrier: Barrier | undefined;
}

interface OpenFrame {
  readonly channel: InputChannel;
  readonly frame: RecordsFrame;
  readonly input: DataInput;
  readonly openedAt: number;
  remaining: number;
}

/** Feeds a task from all its channels: aligns their barriers, and merges their watermarks. */
export class InputGate {
  private readonly channels: InputChannel[] = [];
  private open: OpenFrame | undefined;
  private turn = 0;
  private ended = 0;
  private atBarrier = 0;

  constructor(
    private readonly task: Task,
    transport: Transport,
  ) {
    const { graph, subtask } = task;
    for (const edge of edgesInto(graph, task.chain)) {
      const serializer = task.serializers.ofEdge(typeOf(task.program, edge.from), edge);
      const read = monomorphic(reading)(
        edge.isSecondInput ? task.processSecond! : task.process,
        task,
        coderOf(serializer),
        edge.timestamps,
        task.reusesInput,
        (watermark) => {
          this.open!.channel.watermark = watermark;
          this.mergeWatermarks();
        },
      );
      for (const from of partnersOf(edge, subtask, producerOf(graph, edge).parallelism)) {
        const frames = new Queue<Frame>();
        const sendCredit = transport.connectConsumer({ edge: edge.id, from, to: subtask }, (frame) => {
          frames.push(frame);
          task.host.wake();
        });
        const pace = new Pace(FRAME_MILLIS, FIRST_RECORD_LIMIT, Infinity);
        this.channels.push({
          frames,
          read,
          sendCredit,
          pace,
          watermark: -Infinity,
          idle: false,
          barrier: undefined,
        });
      }
    }
  }

  get isExhausted(): boolean {
    return this.ended === this.channels.length;
  }

  /** Gives the barrier once every channel has reached it, and lets them go on. Barriers follow a channel's end too. */
  takeBarrier(): Barrier | undefined {
    if (this.atBarrier < this.channels.length) return undefined;
    const { barrier } = this.channels[0];
    for (const channel of this.channels) channel.barrier = undefined;
    this.atBarrier = 0;
    return barrier;
  }

  /** Processes up to `limit` records and gives their number, or -1 if there is nothing to do until a frame comes. */
  poll(limit: number): number {
    if (this.open !== undefined) return this.readFrom(this.open, limit);
    const channel = this.nextChannel();
    if (channel === undefined) return -1;
    const frame = channel.frames.shift();
    if (frame.kind === 'records') {
      if (frame.count > 0) channel.idle = false;
      this.open = {
        channel,
        frame,
        input: new DataInput(frame.bytes),
        openedAt: performance.now(),
        remaining: frame.count,
      };
      return this.readFrom(this.open, limit);
    }
    if (frame.kind === 'barrier') {
      channel.barrier = frame.barrier;
      this.atBarrier++;
    } else {
      this.ended++;
    }
    return 0;
  }

  private nextChannel(): InputChannel | undefined {
    const { channels } = this;
    for (let tried = 0; tried < channels.length; tried++) {
      const channel = channels[(this.turn = (this.turn + 1) % channels.length)];
      if (channel.frames.size > 0 && channel.barrier === undefined) return channel;
    }
    return undefined;
  }

  private readFrom(open: OpenFrame, limit: number): number {
    const { channel, frame } = open;
    const count = channel.read(open.input, Math.min(limit, open.remaining));
    open.remaining -= count;
    if (open.remaining > 0) return count;
    this.open = undefined;
    channel.pace.observe(frame.count, performance.now() - open.openedAt);
    channel.sendCredit({
      kind: 'credit',
      buffer: frame.bytes.buffer as ArrayBuffer,
      recordLimit: channel.pace.limit,
    });
    channel.watermark = frame.watermark;
    channel.idle = frame.idle;
    this.mergeWatermarks();
    return count;
  }

  /**
   * If every channel is either idle or ended, the watermark must not jump to the end, because the idle channels may
   * still get records.
   */
  private mergeWatermarks(): void {
    let lowestActive = Infinity;
    let highestIdle = NaN;
    for (const { watermark, idle } of this.channels) {
      if (!idle) lowestActive = Math.min(lowestActive, watermark);
      else if (watermark < Infinity && !(highestIdle > watermark)) highestIdle = watermark;
    }
    const isIdle = lowestActive === Infinity && !Number.isNaN(highestIdle);
    this.task.time.idle = isIdle;
    this.task.advanceWatermark(isIdle ? highestIdle : lowestActive);
  }
}

function reading(
  process: Emit,
  { pressure, time }: Task,
  coder: Pick<Coder, 'read'>,
  hasTimestamps: boolean,
  reuses: boolean,
  onWatermark: (watermark: number) => void,
): ReadRecords {
  let previous: unknown;
  return (input, limit) => {
    let count = 0;
    time.timestamp = NaN;
    for (; count < limit && pressure.holds === 0; count++) {
      if (hasTimestamps) {
        if (input.readByte() !== 0) onWatermark(input.readDouble());
        time.timestamp = input.readDouble();
      }
      process(reuses ? (previous = coder.read(input, previous)) : coder.read(input));
    }
    return count;
  };
}
