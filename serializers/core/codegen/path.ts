import { describeValue, fieldStep } from '../errors.js';
import { type Code, join, js } from './code.js';
import type { Scope } from './scope.js';

/** A place in a value. Generated code spells it out only when it fails, so the indices in it cost nothing. */
export class Path {
  constructor(
    readonly root: string,
    private readonly steps: readonly Code[] = [js`''`],
  ) {}

  step(text: string): Path {
    return this.extend(js`${text}`);
  }

  field(name: string): Path {
    return this.step(fieldStep(name));
  }

  index(index: Code | number): Path {
    return this.extend(js`'[' + ${index} + ']'`);
  }

  key(key: Code, scope: Scope): Path {
    return this.index(js`${scope.constant(describeValue)}(${key})`);
  }

  /** The `root, steps` arguments that the functions in errors.ts end with. */
  get arguments(): Code {
    return js`${this.root}, ${join(this.steps, js` + `)}`;
  }

  private extend(step: Code): Path {
    return new Path(this.root, [...this.steps, step]);
  }
}
