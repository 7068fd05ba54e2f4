import { writeFailure } from '../errors.js';
import { DataOutput } from '../io/data-output.js';
import { ownedCopy } from '../io/encoding.js';
import { DictionaryWriter } from '../io/string-dictionary.js';
import { sealBatch } from './frames.js';
import type { CodecUnit } from './generated.js';

/** Writes a batch's header. The count and the values follow, and then `sealBatch`. */
export function beginBatch(unit: CodecUnit, output: DataOutput): void {
  output.writeBytes(unit.batchHeader);
  if (unit.methods().usesDictionary) output.dictionary = new DictionaryWriter();
}

/** Writes one batch after another, value by value. A value is encoded at once, so its source may then change it. */
export class BatchWriter {
  /** How many values the current batch has. */
  count = 0;
  private readonly output = new DataOutput({ sequential: true });
  private valuesAt = 0;

  constructor(private readonly unit: CodecUnit) {
    this.start();
  }

  /** How many bytes the current batch's values take. */
  get size(): number {
    return this.output.length - this.valuesAt;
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
    output.view.setInt32(output.start + this.valuesAt - 4, this.count);
    sealBatch(output);
    const batch = ownedCopy(output);
    this.start();
    return batch;
  }

  private start(): void {
    const { output } = this;
    this.count = 0;
    output.clear();
    beginBatch(this.unit, output);
    output.writeInt(0);
    this.valuesAt = output.length;
  }
}
