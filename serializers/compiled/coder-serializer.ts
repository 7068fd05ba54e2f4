import { type Coder, type DataInput, type DataOutput, TypeSerializer } from '../core/index.js';

/** Takes the place of what `createSerializer` made, where a codec holds such a serializer. */
export class CoderSerializer extends TypeSerializer<unknown> {
  constructor(private readonly coder: () => Coder) {
    super();
  }

  serialize(value: unknown, output: DataOutput): void {
    this.coder().write(value, output);
  }

  deserialize(input: DataInput, reuse?: unknown): unknown {
    return this.coder().read(input, reuse);
  }

  override copy(value: unknown): unknown {
    return this.coder().copy(value, 0);
  }
}
