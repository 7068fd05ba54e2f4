import type { TypeInformation } from '../types/index.js';

/** Names a side output: a second stream that an operator writes to. Tags with one id are the same tag. */
export class OutputTag<T> {
  /** The side output's name. */
  readonly id: string;
  /** The type of its records. Without one they are generic, except late records, which keep their stream's type. */
  readonly type: TypeInformation<T> | undefined;

  /** Makes a tag for records of the given type. */
  constructor(id: string, type?: TypeInformation<T>) {
    this.id = id;
    this.type = type;
  }
}
