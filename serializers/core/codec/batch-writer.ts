import { writeFailure } from '../errors.js';
import { DataOutput } from '../io/data-output.js';
import { ownedCopy } from '../io/encoding.js';
import { TextWriter } from '../io/text-writer.js';
import { sealBatch } from './frames.js';
import type { CodecUnit } from './generated.js';

/** Writes a batch's header, and returns the writer of its strings. The count and the values follow. */
export function beginBatch(unit: CodecUnit, output: DataOutput): TextWriter {
  output.writeBytes(unit.batchHeader);
  const text = new TextWriter(output);
  if (unit.methods().hasTextSections) output.text = text;
  return text;
}

export function endBatch(text: TextWriter, output: DataOutput): void {
  text.finish();
  sealBatch(output);
}

/** Writes one batch after another, value by value. A value is encoded at once, so its source may then change it. */
export class BatchWriter {
  /** How many values the current batch has. */
  count = 0;
  private readonly output = new DataOutput({ sequential: true });
  private text!: TextWriter;
  private valuesAt = 0;

  constructor(private readonly unit: CodecUnit) {
    this.start();
  }

  /** About how many bytes the current batch's values take. */
  get size(): number {
    return this.output.length - this.valuesAt + this.text.first.length + 2 * this.text.second.length;
  }

  /** After this has thrown, call only `finish`, which gives the values that came before. */
  add(value: unknown): void {
    const { output } = this;
    const { first, second } = this.text;
    const [before, firstBefore, secondBefore] = [output.length, first.length, second.length];
    try {
      this.unit.coder.write(value, output);
      if (output.length === before) output.countEmptyElements(1);
    } catch (error) {
      output.position = output.start + before;
      first.truncate(firstBefore);
      second.truncate(secondBefore);
      throw writeFailure(error, this.unit.name);
    }
    this.count++;
  }

  /** Returns the batch in a buffer of its own, and starts the next. */
  finish(): Uint8Array<ArrayBuffer> {
    const { output } = this;
    output.view.setInt32(output.start + this.valuesAt - 4, this.count);
    endBatch(this.text, output);
    const batch = ownedCopy(output);
    this.start();
    return batch;
  }

  private start(): void {
    const { output } = this;
    this.count = 0;
    output.clear();
    this.text = beginBatch(this.unit, output);
    output.writeInt(0);
    this.valuesAt = output.length;
  }
}
