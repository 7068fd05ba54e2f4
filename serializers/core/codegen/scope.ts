import { CodeGenerationError } from '../errors.js';
import { isInstance } from '../platform/realm.js';
import { Code, js } from './code.js';
import { type Binding, withOrigin } from './origin.js';

const FORBIDDEN =
  'This environment forbids generating code at run time, which createCodec and createSerializer do. Generate it ' +
  'beforehand with "npx drey compile codecs.ts -o codecs.compiled.js", and import the codecs from that file.';

let compiledCount = 0;

/** The names and constants of one generated unit. This is the only place that turns text into code. */
export class Scope {
  private readonly bindings = new Map<unknown, Binding>();
  private readonly declarations: Code[] = [];
  private nameCount = 0;

  /** A fresh identifier that resembles the hint. */
  name(hint: string): Code {
    return new Code(`${hint.replace(/^\d|\W/g, '_')}$${this.nameCount++}`);
  }

  /** Makes a value available to the code, as a constant that the optimiser can fold. origin.ts says which values. */
  constant(value: unknown, hint = typeof value === 'function' ? value.name : 'constant'): Code {
    const binding = this.bind(value, hint);
    binding.methods = undefined;
    return binding.name;
  }

  /** An expression for one method of a coder. A compiled module leaves out the methods that no code asks for. */
  method<Target extends object>(target: Target, key: keyof Target & string, hint = 'coder'): Code {
    const binding = this.bind(target, hint);
    binding.methods?.add(key);
    return js`${binding.name}[${key}]`;
  }

  /** Adds a statement that runs once, before the result is made. */
  declare(statement: Code): void {
    this.declarations.push(statement);
  }

  compile<Result>(expression: Code): Result {
    const bindings = [...this.bindings.values()];
    const body = js`${this.declarations}
      return (${expression});`;
    // V8 shares type feedback between identical sources, which would make each slow for the other's types.
    const { source } = js`'use strict'; // ${compiledCount++}
      ${bindings.map(({ name }, index) => js`const ${name} = constants[${index}];`)}
      ${body}`;
    const result = evaluate<Result>(source)(bindings.map(({ value }) => value));
    return withOrigin(result, { kind: 'generated', bindings, body });
  }

  private bind(value: unknown, hint: string): Binding {
    let binding = this.bindings.get(value);
    if (binding === undefined)
      this.bindings.set(value, (binding = { name: this.name(hint), value, methods: new Set() }));
    return binding;
  }
}

function evaluate<Result>(source: string): (constants: unknown[]) => Result {
  try {
    return new Function('constants', source) as (constants: unknown[]) => Result;
  } catch (cause) {
    if (isInstance(cause, EvalError)) throw new CodeGenerationError(FORBIDDEN, { cause });
    if (!isInstance(cause, SyntaxError)) throw cause;
    throw new CodeGenerationError(`drey generated code that does not compile. Please report it:\n${source}`, {
      cause,
    });
  }
}
