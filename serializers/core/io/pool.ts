// The buffers behind `encode`. Messages lie side by side in one buffer, because a fresh ArrayBuffer costs more than a
// small record does.
import { allocateUnzeroed, hostView, pinBuffer } from '../platform/index.js';
import { DataOutput } from './data-output.js';

export const POOL_BYTES = 64 * 1024;

/**
 * Pinning a buffer loads `node:worker_threads`, which takes longer than allocating a buffer for each of this many
 * messages.
 */
const MESSAGES_BEFORE_SHARING = 100;

/** A message has the pool to itself from `openPool` until `takeView`, `takeHostView` or `abandon`. */
export class Pool {
  readonly output = new DataOutput({ capacity: POOL_BYTES });
  isBusy = false;
  /** For a serializer that calls `encode` while it is writing. */
  next: Pool | undefined = undefined;
  private bytes = this.output.bytes;
  private buffer = this.bytes.buffer as ArrayBuffer;
  /** Where the room in `buffer` starts. */
  private free = 0;
  /** A host that cannot pin a buffer never shares one. */
  private messagesBeforeSharing = pinBuffer === undefined ? Infinity : MESSAGES_BEFORE_SHARING;

  constructor() {
    this.output.allocate = (size) =>
      new Uint8Array(size > POOL_BYTES ? allocateUnzeroed(size) : new ArrayBuffer(size));
  }

  open(): this {
    // Before Node 24, a byte stream detaches even a pinned buffer.
    if (this.bytes.length === 0) this.renew();
    this.isBusy = true;
    return this;
  }

  /** Ends the message, and returns it as a Uint8Array. */
  takeView(): Uint8Array {
    const { start, length } = this.output;
    return new Uint8Array(this.close(), start, length);
  }

  /** Ends the message, and returns it as a Buffer where the host has them. */
  takeHostView(): Uint8Array {
    const { start, length } = this.output;
    return hostView(this.close(), start, length);
  }

  /** Erases a message that failed, as other messages' views can reach its bytes. */
  abandon(): void {
    if (this.bytes.length > 0) this.bytes.fill(0, this.free);
    this.resume();
  }

  /** Returns the buffer that holds the message. */
  private close(): ArrayBufferLike {
    const { output } = this;
    if (output.bytes !== this.bytes || this.messagesBeforeSharing > 0) return this.closeElsewhere();
    output.beginAt((this.free = output.position));
    this.isBusy = false;
    return this.buffer;
  }

  private closeElsewhere(): ArrayBufferLike {
    const { bytes, position } = this.output;
    if (this.messagesBeforeSharing > 0) {
      // Until the pool is shared, every message starts at 0.
      const own = bytes.slice(0, position).buffer;
      if (--this.messagesBeforeSharing === 0) this.renew();
      else this.resume();
      return own;
    }
    const buffer = bytes.buffer as ArrayBuffer;
    pinBuffer?.(buffer);
    // A large message does not share its buffer, as later messages would keep that buffer alive.
    if (bytes.length > POOL_BYTES) bytes.fill(0, position);
    else [this.buffer, this.free] = [buffer, position];
    this.resume();
    return buffer;
  }

  private renew(): void {
    [this.buffer, this.free] = [new ArrayBuffer(POOL_BYTES), 0];
    pinBuffer?.(this.buffer);
    this.resume();
  }

  private resume(): void {
    if (this.buffer.byteLength === 0) return this.renew();
    this.output.clear(this.buffer);
    this.output.beginAt(this.free);
    this.bytes = this.output.bytes;
    this.isBusy = false;
  }
}

const firstPool = /* @__PURE__ */ new Pool();

export function openPool(): Pool {
  return (firstPool.isBusy ? idlePoolAfter(firstPool) : firstPool).open();
}

function idlePoolAfter(busy: Pool): Pool {
  const pool = (busy.next ??= new Pool());
  return pool.isBusy ? idlePoolAfter(pool) : pool;
}
