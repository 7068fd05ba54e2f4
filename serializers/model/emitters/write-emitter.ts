import { Code, type Coder, type DataOutput, js, NOTHING, type Path } from '../../core/index.js';
import { Emitter, type Width, WIDTHS } from './emitter.js';

/**
 * Builds a `write(value, output)` function. Its code keeps the output's `view` and `position` in variables.
 *
 * Fixed-width writes check no bounds: every `reserve` leaves room for all of them in the whole function. So a loop
 * must reserve at the end of each turn, and anything of variable size must reserve that size.
 */
export class WriteEmitter extends Emitter {
  private headroom = 0;

  put(width: Width, value: Code | number, littleEndian = false): Code {
    return js`${this.poke(width, 0, value, littleEndian)} position += ${this.allow(WIDTHS[width])};`;
  }

  /** Writes at an offset from the position, within bytes that have been reserved. */
  poke(width: Width, offset: number, value: Code | number, littleEndian = false): Code {
    const store = (stored: Code | number): Code =>
      js`view.${new Code(`set${width}`)}(position + ${offset}, ${stored}${littleEndian ? js`, true` : js``});`;
    if (!width.startsWith('Float')) return store(value);
    // Java writes one NaN, while a processor's own may have other bits. Choosing before the store would box the value.
    return js`${store(value)} if (${value} !== ${value}) ${store(js`NaN`)}`;
  }

  /** Accounts for a write of up to `size` bytes that does not go through `put`. */
  allow(size: number): number {
    this.headroom += size;
    return size;
  }

  /** The test is in the output's method: a branch here would deoptimise the function when it is first taken. */
  reserve(size: Code | number = 0): Code {
    return js`position = output.ensure(position, ${size} + HEADROOM); view = output.view;`;
  }

  /** Calls `put(output, position, value, headroom)`, which reserves its own room and returns the position after it. */
  putWith(
    put: (output: DataOutput, position: number, value: never, headroom: number) => number,
    value: Code,
  ): Code {
    return js`position = ${this.constant(put)}(output, position, ${value}, HEADROOM); view = output.view;`;
  }

  /** Runs statements that write through `output`'s own methods. */
  throughOutput(statements: Code, path: Path): Code {
    return js`output.position = position;
      ${this.locate(statements, path)}
      position = output.position;
      ${this.reserve()}`;
  }

  /** Hands a value to another coder, one level deeper. */
  delegate(coder: Pick<Coder, 'write'>, value: Code, path: Path): Code {
    const call = js`try { output.descend(); ${this.method(coder, 'write')}(${value}, output); } finally { output.depth--; }`;
    return this.throughOutput(call, path);
  }

  /** Wraps the write of a loop's element that may take no bytes. */
  countIfEmpty(statements: Code, path: Path): Code {
    const before = this.name('before');
    return js`const ${before} = position - output.start;
      ${statements}
      if (position - output.start === ${before}) { ${this.countEmpty(1, path)} }`;
  }

  countEmpty(count: number, path: Path): Code {
    return count === 0 ? NOTHING : this.locate(js`output.countEmptyElements(${count});`, path);
  }

  /** `body` writes the variable `value`. */
  finish(body: Code): Coder['write'] {
    this.declare(js`const HEADROOM = ${this.headroom};`);
    return this.compile(js`function write(value, output) {
      let view, position = output.position;
      ${this.reserve()}
      ${body}
      output.position = position;
    }`);
  }
}
