import {
  type Barrier,
  type ChannelAddress,
  type Credit,
  creditFor,
  type Frame,
  type Latch,
  nameOf,
  Queue,
  type Transport,
} from '../../runtime/index.js';
import { decodeFrame, encodeFrame, type TravellingFrame } from './frame-codec.js';
import type { Send } from './messages.js';

/** Flink has buffers of its own, and a barrier waits behind all that is under way. */
const MAX_FRAMES_UNTAKEN = 4;

/** Carries channels through Flink. Frames hold their watermarks, so event time is the same as on threads. */
export class BridgeTransport implements Transport {
  private readonly consumers = new Map<string, (frame: Frame) => void>();
  /** One for each frame that the bridge has not taken yet. */
  private readonly whenTaken = new Queue<() => void>();

  constructor(
    private readonly send: Send,
    private readonly pressure: () => Latch,
  ) {}

  connectProducer(address: ChannelAddress, onCredit: (credit: Credit) => void): (frame: Frame) => void {
    return (frame) => {
      if (frame.kind === 'records') this.sendFrame(address, frame, () => onCredit(creditFor(frame.bytes)));
      else if (frame.kind === 'end') this.sendFrame(address, frame);
    };
  }

  connectConsumer(address: ChannelAddress, onFrame: (frame: Frame) => void): (credit: Credit) => void {
    this.consumers.set(nameOf(address), onFrame);
    return () => this.send('FRAME_TAKEN');
  }

  sendFrame(address: ChannelAddress, frame: TravellingFrame, onTaken = (): void => {}): void {
    this.whenTaken.push(onTaken);
    if (this.whenTaken.size === MAX_FRAMES_UNTAKEN) this.pressure().hold();
    this.send('FRAME', ...encodeFrame(address, frame));
  }

  onFrameTaken(): void {
    if (this.whenTaken.size === MAX_FRAMES_UNTAKEN) this.pressure().release();
    this.whenTaken.shift()();
  }

  receive(record: Buffer): void {
    const { address, frame } = decodeFrame(record);
    this.consumers.get(nameOf(address))!(frame);
    if (frame.kind === 'end') this.send('FRAME_TAKEN');
  }

  /** Flink has aligned the barrier, so it follows all that has come on every channel. */
  receiveBarrier(barrier: Barrier): void {
    for (const onFrame of this.consumers.values()) onFrame({ kind: 'barrier', barrier });
  }
}
