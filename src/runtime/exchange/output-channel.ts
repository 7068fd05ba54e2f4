import { DataOutput } from '../../../serializers/core/index.js';
import type { Traffic } from '../job/job.js';
import type { Latch } from '../support/latch.js';
import type { StreamTime } from '../task/operator.js';
import type { ChannelAddress, Credit, Frame, Transport } from './messages.js';

export const FRAME_SIZE = 64 * 1024;
const BUFFER_SIZE = FRAME_SIZE + 8 * 1024;

/**
 * How many unacknowledged frames an edge's channels may have in total. A channel that has used its share blocks its
 * task.
 */
const FRAMES_IN_FLIGHT = 32;
const MIN_FRAMES_IN_FLIGHT = 2;

export const FIRST_RECORD_LIMIT = 4;

/** Gathers the records for one consuming subtask into frames. */
export class OutputChannel {
  readonly output = new DataOutput({ sequential: true });
  count = 0;
  recordLimit = FIRST_RECORD_LIMIT;
  isFull = false;
  readonly send: (frame: Frame) => void;
  private readonly maxFrames: number;
  private sentWatermark = -Infinity;
  private sentIdle = false;
  /** The size of each unanswered frame. */
  private readonly inFlight: number[] = [];
  private readonly spareBuffers: ArrayBuffer[] = [];

  constructor(
    transport: Transport,
    address: ChannelAddress,
    private readonly time: StreamTime,
    private readonly pressure: Latch,
    private readonly traffic: Traffic,
    channelCount: number,
  ) {
    this.maxFrames = Math.max(MIN_FRAMES_IN_FLIGHT, FRAMES_IN_FLIGHT / Math.max(channelCount, 2));
    this.send = transport.connectProducer(address, (credit) => this.accept(credit));
  }

  /**
   * Precedes a record. A new watermark goes ahead of the record if that can change a result, so that results depend on
   * the data alone, and never on timing. Otherwise the watermark waits for the frame's end, which is faster.
   */
  writeTime(hasTimers: boolean): void {
    const { output, time } = this;
    if (time.watermark > this.sentWatermark && (hasTimers || time.timestamp <= time.watermark + 1)) {
      output.writeByte(1);
      output.writeDouble((this.sentWatermark = time.watermark));
    } else {
      output.writeByte(0);
    }
    output.writeDouble(time.timestamp);
  }

  flush(): void {
    const { count, output } = this;
    const { watermark, idle } = this.time;
    if (count === 0 && watermark === this.sentWatermark && idle === this.sentIdle) return;
    const bytes = output.toBytes();
    output.clear(this.spareBuffers.pop() ?? new ArrayBuffer(BUFFER_SIZE));
    this.count = 0;
    this.sentWatermark = watermark;
    this.sentIdle = idle;
    this.traffic.records += count;
    this.traffic.bytes += bytes.length;
    this.inFlight.push(bytes.length);
    this.send({ kind: 'records', bytes, count, watermark, idle });
    this.updatePressure();
  }

  private accept({ buffer, recordLimit }: Credit): void {
    this.inFlight.shift();
    this.recordLimit = recordLimit;
    if (this.spareBuffers.length < this.maxFrames) this.spareBuffers.push(buffer);
    this.updatePressure();
  }

  private updatePressure(): void {
    const { inFlight } = this;
    const isFull =
      inFlight.length >= this.maxFrames ||
      (inFlight.length > 1 && inFlight.reduce((total, size) => total + size) >= this.maxFrames * BUFFER_SIZE);
    // One record may yield any number of others, and those must not each get a buffer of their own.
    if (isFull) this.recordLimit = Infinity;
    if (isFull === this.isFull) return;
    this.isFull = isFull;
    if (isFull) this.pressure.hold();
    else this.pressure.release();
  }
}
