import {
  type Code,
  type Expectation,
  invalidValue,
  js,
  type Path,
  Scope,
  writeFailure,
} from '../../core/index.js';
import type { Masks, SerializerContext } from '../context.js';

/** The fixed-width numbers of `DataView`, by their size in bytes. */
export const WIDTHS = {
  Int8: 1,
  Uint8: 1,
  Int16: 2,
  Uint16: 2,
  Int32: 4,
  Uint32: 4,
  Float32: 4,
  Float64: 8,
  BigInt64: 8,
} as const;

export type Width = keyof typeof WIDTHS;

/** Builds one function for one config. */
export class Emitter extends Scope {
  /** Set by a writer for other programs. A copy or a check sees each value whole. */
  masks: Masks | undefined = undefined;

  constructor(readonly context: SerializerContext) {
    super();
  }

  /** A statement that refuses the value unless the condition holds. */
  require(condition: Code, value: Code, expectation: Expectation, path: Path): Code {
    return js`if (!(${condition})) ${this.refuse(value, expectation, path)}`;
  }

  refuse(value: Code, expectation: Expectation, path: Path): Code {
    const constant = this.constant(expectation, 'expectation');
    return js`throw ${this.constant(invalidValue)}(${constant}, ${value}, ${path.arguments});`;
  }

  /** Gives the path to whatever the statements throw. */
  locate(statements: Code, path: Path): Code {
    return js`try { ${statements} } catch (error) { throw ${this.constant(this.failure)}(error, ${path.arguments}); }`;
  }

  protected readonly failure: (error: unknown, root: string, steps: string) => Error = writeFailure;
}
