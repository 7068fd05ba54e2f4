import { Code, type Coder, type DataOutput, join, js, NOTHING, type Path } from '../../core/index.js';
import { Emitter, type Width, WIDTHS } from './emitter.js';
import { advance, positionPlus } from './position.js';

/**
 * Builds a `write(value, output)` function. Its code keeps the output's `view` and `position` in variables. Fixed-width
 * writes check no bounds, because every `reserve` leaves room for all such writes in the whole function. So a loop must
 * reserve at the end of each iteration, and anything of variable size must reserve that size.
 */
export class WriteEmitter extends Emitter {
  private headroom = 0;
  private stringFields = 0;

  put(width: Width, value: Code | number, littleEndian = false): Code {
    return js`${this.poke(width, [value], littleEndian)} ${advance(this.allow(WIDTHS[width]))}`;
  }

  /** Writes numbers side by side at the position, within bytes that have been reserved. */
  poke(width: Width, values: readonly (Code | number)[], littleEndian = false): Code {
    const store = (value: Code | number, index: number): Code =>
      js`view.${new Code(`set${width}`)}(${positionPlus(index * WIDTHS[width])}, ${value}${littleEndian ? js`, true` : js``});`;
    if (!width.startsWith('Float')) return js`${values.map(store)}`;
    // Java writes one NaN, while a processor's own may have other bits. Choosing before the store would box the value.
    const repairs = js`${values.map((value, index) => js`if (${value} !== ${value}) ${store(js`NaN`, index)}`)}`;
    const sum = join(
      values.map((value) => js`${value}`),
      js` + `,
    );
    return js`${values.map(store)} ${values.length === 1 ? repairs : js`if (Number.isNaN(${sum})) { ${repairs} }`}`;
  }

  /** Counts the places where this function writes a string. */
  nextStringField(): number {
    return this.stringFields++;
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
    put: (output: DataOutput, position: number, value: never, headroom: number, extra: number) => number,
    value: Code,
    extra?: number,
  ): Code {
    return js`position = ${this.constant(put)}(output, position, ${value}, HEADROOM${extra === undefined ? NOTHING : js`, ${extra}`}); view = output.view;`;
  }

  /** Runs statements that write through `output`'s own methods. */
  throughOutput(statements: Code, path: Path): Code {
    return js`output.position = position;
      ${this.locate(statements, path)}
      position = output.position;
      ${this.reserve()}`;
  }

  /**
   * Hands a value to another coder, one level deeper. Only a layout's coder may use a batch's dictionary: another
   * format's reader might skip or copy its bytes, and would then miss a definition.
   */
  delegate(coder: Pick<Coder, 'write'>, value: Code, path: Path, mayUseDictionary = false): Code {
    const call = js`try { output.descend(); ${this.method(coder, 'write')}(${value}, output); } finally { output.depth--; }`;
    const without = js`const { dictionary } = output; output.dictionary = undefined; ${call} output.dictionary = dictionary;`;
    return this.throughOutput(mayUseDictionary ? call : without, path);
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
  finish(body: Code, last = js`output.position = position;`): Coder['write'] {
    this.declare(js`const HEADROOM = ${this.headroom};`);
    return this.compile(js`function write(value, output) {
      let view, position = output.position;
      ${this.reserve()}
      ${body}
      ${last}
    }`);
  }
}
