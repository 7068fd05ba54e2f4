import { Code, type Coder, js, NOTHING, type Path, readFailure } from '../../core/index.js';
import { Emitter, type Width, WIDTHS } from './emitter.js';
import { advance, positionPlus } from './position.js';

/**
 * Builds a `read(input, reuse)` function. Its code keeps the input's `bytes`, `view`, `position` and `end` in
 * variables.
 *
 * `nextByte` checks no bounds, as indexing cannot throw. A byte from past the end leaves `position` past it too,
 * which the next checked read or the function's last line reports.
 */
export class ReadEmitter extends Emitter {
  readonly nextByte: Code = js`bytes[position++]`;

  protected override readonly failure = readFailure;

  /** Declares `target` as the next number. */
  take(target: Code, width: Width, path: Path, littleEndian = false): Code {
    return js`${this.need(WIDTHS[width], path)} const ${target} = ${this.peek(width, 0, littleEndian)}; ${advance(WIDTHS[width])}`;
  }

  /** Steps over bytes. As with `nextByte`, the next check reports a position past the end. */
  skip(size: number): Code {
    return advance(size);
  }

  /** Counts what is about to be built. Only a loop or recursion can make the sum large, and both check it. */
  countHeap(size: number): Code {
    return size === 0 ? NOTHING : js`input.heapBytes += ${size};`;
  }

  /** Counts what is about to be built, and refuses a value that would fill the heap. */
  reserveHeap(size: Code | number, path: Path): Code {
    return size === 0 ? NOTHING : js`input.reserveHeap(${size}, ${path.root});`;
  }

  /** Declares `target` from the next byte, which must be 0 or 1. */
  takeBoolean(target: Code, path: Path): Code {
    const byte = this.name('byte');
    return js`const ${byte} = ${this.nextByte};
      ${this.expect(js`${byte} < 2`, 'a boolean (0 or 1)', byte, path)}
      const ${target} = ${byte} === 1;`;
  }

  /** Declares `target` as the member with that ordinal. */
  member(target: Code, members: readonly unknown[], ordinal: Code, path: Path): Code {
    return js`${this.expect(js`${ordinal} >= 0 && ${ordinal} < ${members.length}`, `an ordinal below ${members.length}`, ordinal, path)}
      const ${target} = ${this.constant(members, 'members')}[${ordinal}];`;
  }

  /** Other languages tell apart keys that JavaScript does not, such as 0 and -0; one would overwrite the other. */
  expectDistinct(distinctCount: Code, count: Code, path: Path): Code {
    const isWhole = js`${distinctCount} === ${count}`;
    return this.expect(isWhole, 'keys that JavaScript tells apart', js`'a repeated key'`, path);
  }

  /** The number at an offset from the position, within bytes that `need` has checked. */
  peek(width: Width, offset: number, littleEndian = false): Code {
    return js`view.${new Code(`get${width}`)}(${positionPlus(offset)}${littleEndian ? js`, true` : js``})`;
  }

  need(size: Code | number, path: Path): Code {
    return js`if (${size} > ((end - position) | 0)) throw input.cutShort(position, ${size}, ${path.arguments});`;
  }

  /** A statement that refuses the bytes unless the condition holds. `received` is an expression. */
  expect(condition: Code, expected: string, received: Code, path: Path): Code {
    return js`if (!(${condition})) ${this.reject(expected, received, path)}`;
  }

  reject(expected: string, received: Code, path: Path): Code {
    return js`throw input.unexpected(position, ${expected}, ${received}, ${path.arguments});`;
  }

  /** Runs statements that read through `input`'s own methods. */
  throughInput(statements: Code, path: Path): Code {
    return js`${this.need(0, path)} input.position = position; ${this.locate(statements, path)} position = input.position;`;
  }

  /** Declares `target` as what another coder reads, one level deeper. */
  delegate(coder: Pick<Coder, 'read'>, target: Code, path: Path): Code {
    const call = js`try { input.descend(); ${target} = ${this.method(coder, 'read')}(input); } finally { input.depth--; }`;
    return js`let ${target}; ${this.throughInput(call, path)}`;
  }

  /** Wraps the read of a loop's element that may take no bytes. */
  countIfEmpty(statements: Code, path: Path): Code {
    const before = this.name('before');
    return js`const ${before} = position;
      ${statements}
      if (position === ${before}) { ${this.countEmpty(1, path)} }`;
  }

  countEmpty(count: number, path: Path): Code {
    return count === 0 ? NOTHING : this.locate(js`input.countEmptyElements(${count});`, path);
  }

  storePosition(path: Path): Code {
    return js`${this.need(0, path)} input.position = position;`;
  }

  /** `body` declares the variable `value`. */
  finish(body: Code, path: Path, last = this.storePosition(path)): Coder['read'] {
    return this.compile(js`function read(input, reuse) {
      const { bytes, view, end } = input;
      let position = input.position;
      ${body}
      ${last}
      return value;
    }`);
  }
}
