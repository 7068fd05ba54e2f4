// Writes values as the statements of a module, by the origins that `serializers/core/codegen` recorded for them.
import * as runtime from '../../../serializers/compiled/index.js';
import { type Binding, type Origin, originOf } from '../../../serializers/core/index.js';
import * as formatsRuntime from '../../types/compiled/index.js';
import { dataLiteral, memberAccess, objectLiteral, primitiveLiteral, PURE } from './literals.js';

/** An export of a module, and the steps that lead from it to a value. */
export interface Import {
  readonly specifier: string;
  readonly steps: string;
}

export interface WriterHooks {
  /** What to write in the place of a value, if not the value itself. */
  substitute(value: object): unknown;
  /** Where one of the user's classes, functions or objects can be imported from. */
  findUserValue(value: object): Import | undefined;
  /** Not every prototype names its class: those of decimal.js do not. */
  classWithPrototype(prototype: object): object | undefined;
}

/** A value that generated code needs has no source text, and is none of the user's. */
export class UnwritableValue extends Error {}

const RUNTIME = 'drey/compiled';
const FORMATS_RUNTIME = 'drey/compiled/formats';

/** The classes whose frozen instances are just their fields. */
const VALUE_CLASSES: readonly unknown[] = [
  runtime.BigDecimal,
  runtime.Instant,
  runtime.LocalDate,
  runtime.LocalDateTime,
  runtime.LocalTime,
  runtime.Row,
];

/** A coder, of which only the methods that some code calls are written. */
interface PartialCoder {
  readonly builders: Readonly<Record<string, () => unknown>>;
  readonly written: Map<string, string>;
}

export class ModuleWriter {
  /** The name under which each module is imported, by its specifier. */
  readonly imports = new Map<string, string>([[RUNTIME, '$runtime']]);
  private readonly statements: (() => string)[] = [];
  private readonly expressions = new Map<object, string>([[Reflect.get, 'Reflect.get']]);
  private readonly inProgress = new Set<object>();
  private readonly coders = new Map<object, PartialCoder>();
  /** What deferred functions give. It is written last, as it may lead back to what is being written. */
  private readonly pending: (() => void)[] = [];
  private readonly runtimeExports = new Map([
    ...exportsOf(formatsRuntime, FORMATS_RUNTIME),
    ...exportsOf(runtime, RUNTIME),
  ]);
  private nameCount = 0;

  constructor(private readonly hooks: WriterHooks) {}

  /** Declares the value and all that it needs, and returns its name. */
  write(value: object, hint: string): string {
    const expression = this.definitionOf(value, hint);
    for (const finish of this.pending) finish();
    this.pending.length = 0;
    return this.declare(hint, () => expression);
  }

  get source(): string {
    return this.statements.map((statement) => statement()).join('\n');
  }

  /** `methods` are the only ones that will be called, if the value is a coder. */
  private expressionOf(value: unknown, hint = 'data', methods?: Iterable<string>): string {
    if (typeof value === 'symbol') throw new UnwritableValue('a symbol');
    if (Object(value) !== value) return primitiveLiteral(value);
    const object = value as object;
    const origin = originOf(object);
    if (origin?.kind === 'method') return this.expressionOf(origin.coder, hint, [origin.key]);
    const expression = this.expressions.get(object) ?? this.define(object, hint);
    this.expressions.set(object, expression);
    const coder = this.coders.get(object);
    if (coder) for (const method of methods ?? Object.keys(coder.builders)) this.addMethod(coder, method);
    return expression;
  }

  private define(value: object, hint: string): string {
    const known = this.runtimeExports.get(value);
    if (known) return this.imported(known);
    const substitute = this.hooks.substitute(value);
    if (substitute !== undefined) return this.expressionOf(substitute, hint);
    const origin = originOf(value);
    if (origin?.kind === 'substituted') return this.expressionOf(origin.substitute(), hint);
    if (origin?.kind === 'call' && origin.callee === runtime.coderOnFirstCall)
      return this.defineCoder(value, origin.parameters[0] as PartialCoder['builders']);
    if (origin?.kind === 'deferred') return this.declare(hint, this.deferredFunction(value as () => unknown));
    const named = origin ? undefined : this.nameOutside(value);
    if (named) return named;
    const definition = this.definitionOf(value, hint);
    return this.declare(hint, () => definition);
  }

  /** For a built-in class or a prototype, which has a name already. */
  private nameOutside(value: object): string | undefined {
    if (typeof value === 'function')
      return isGlobal(value) ? `globalThis${memberAccess(value.name)}` : undefined;
    const owner: unknown =
      this.hooks.classWithPrototype(value) ?? Object.getOwnPropertyDescriptor(value, 'constructor')?.value;
    return typeof owner === 'function' && owner.prototype === value
      ? `${this.expressionOf(owner, owner.name)}.prototype`
      : undefined;
  }

  private definitionOf(value: object, hint: string): string {
    if (this.inProgress.has(value)) throw new UnwritableValue('a value that contains itself');
    this.inProgress.add(value);
    const origin = originOf(value);
    const definition = origin ? this.recreation(origin) : this.dataOrImport(value, hint);
    this.inProgress.delete(value);
    return definition;
  }

  private recreation(origin: Origin): string {
    if (origin.kind === 'generated') {
      const bindings = origin.bindings.map((binding) => this.bindingOf(binding));
      const lines = [...bindings, ...origin.body.source.split('\n')].map((line) => line.trim());
      return `${PURE} (() => {\n  ${lines.filter(Boolean).join('\n  ')}\n})()`;
    }
    const { kind, callee, parameters } = origin as Extract<Origin, { callee: object }>;
    const expressions = parameters.map((parameter) => this.expressionOf(parameter));
    return `${PURE} ${kind === 'new' ? 'new ' : ''}${this.expressionOf(callee)}(${expressions.join(', ')})`;
  }

  private bindingOf({ name, value, methods }: Binding): string {
    const hint = name.source.slice(0, name.source.lastIndexOf('$'));
    return `const ${name.source} = ${this.expressionOf(value, hint, methods)};`;
  }

  private dataOrImport(value: object, hint: string): string {
    const nested = (item: unknown): string => this.expressionOf(item, hint);
    const literal = typeof value === 'function' ? undefined : dataLiteral(value, nested, '$runtime');
    if (literal !== undefined) return literal;
    if (VALUE_CLASSES.includes(value.constructor)) {
      const blank = `${PURE} Object.create(${nested(value.constructor)}.prototype)`;
      return `${PURE} Object.freeze(${PURE} Object.assign(${blank}, ${objectLiteral(value, nested)}))`;
    }
    const userValue = this.hooks.findUserValue(value);
    if (userValue) return this.imported(userValue);
    throw new UnwritableValue(
      typeof value === 'function'
        ? `the function ${value.name || hint}`
        : `an instance of ${value.constructor?.name}`,
    );
  }

  private defineCoder(value: object, builders: PartialCoder['builders']): string {
    const written = new Map<string, string>();
    this.coders.set(value, { builders, written });
    const methods = (): string => Array.from(written, ([key, builder]) => `${key}: ${builder}`).join(', ');
    return this.declare('coder', () => `${PURE} $runtime.coderOnFirstCall({ ${methods()} })`);
  }

  private addMethod({ builders, written }: PartialCoder, method: string): void {
    if (written.has(method)) return;
    written.set(method, '');
    this.pending.push(() => written.set(method, `() => ${this.expressionOf(builders[method](), method)}`));
  }

  private deferredFunction(build: () => unknown): () => string {
    let result: string;
    this.pending.push(() => (result = this.expressionOf(build(), 'generated')));
    return () => `() => ${result}`;
  }

  private imported({ specifier, steps }: Import): string {
    if (!this.imports.has(specifier)) this.imports.set(specifier, `$module${this.imports.size}`);
    return this.imports.get(specifier) + steps;
  }

  /** A generated unit's own names end in `$` and a number, so none of them hides one of these. */
  private declare(hint: string, expression: () => string): string {
    const name = `${hint.replace(/^\d|\W/g, '_')}_${this.nameCount++}`;
    this.statements.push(() => `const ${name} = ${expression()};`);
    return name;
  }
}

/** Each export, and each function of drey's that an exported table holds at any depth. */
function exportsOf(namespace: object, specifier: string): [object, Import][] {
  const places = new Map<unknown, string>(
    Object.entries(namespace).map(([name, value]) => [value, `.${name}`]),
  );
  const exported = new Set(places.keys());
  for (const [table, steps] of places) {
    const isTable = typeof table === 'object' && table !== null && !(table instanceof RegExp);
    for (const [key, member] of Object.entries(isTable ? table : {}))
      if (Object(member) === member && !places.has(member)) places.set(member, steps + memberAccess(key));
  }
  const isOwnFunction = (value: unknown): boolean => typeof value === 'function' && !isGlobal(value);
  return [...places]
    .filter(([value]) => Object(value) === value && (exported.has(value) || isOwnFunction(value)))
    .map(([value, steps]) => [value as object, { specifier, steps }]);
}

function isGlobal(target: { readonly name: string }): boolean {
  return Reflect.get(globalThis, target.name) === target;
}
