import { writeFailure } from '../errors.js';
import { DataOutput } from '../io/data-output.js';
import { ownedCopy } from '../io/encoding.js';
import { sealBatch } from './frames.js';
import type { CodecUnit } from './generated.js';

/** Writes one batch after another, value by value. A value is encoded at once, so its source may then change it. */
export class BatchWriter {
  /** How many values the current batch has. */
  count = 0;
  private readonly output = new DataOutput({ sequential: true });

  constructor(private readonly unit: CodecUnit) {
    this.start();
  }

  /** How many bytes the current batch's values take. */
  get size(): number {
    return this.output.length - this.unit.batchHeader.length - 4;
  }

  /** After this has thrown, call only `finish`, which gives the values that came before. */
  add(value: unknown): void {
    const { output } = this;
    const before = output.length;
    try {
      this.unit.coder.write(value, output);
      if (output.length === before) output.countEmptyElements(1);
    } catch (error) {
      output.position = output.start + before;
      throw writeFailure(error, this.unit.name);
    }
    this.count++;
  }

  /** Returns the batch in a buffer of its own, and starts the next. */
  finish(): Uint8Array<ArrayBuffer> {
    const { output } = this;
    output.view.setInt32(output.start + this.unit.batchHeader.length, this.count);
    sealBatch(output);
    const batch = ownedCopy(output);
    this.start();
    return batch;
  }

  private start(): void {
    this.count = 0;
    this.output.clear();
    this.output.writeBytes(this.unit.batchHeader);
    this.output.writeInt(0);
  }
}
