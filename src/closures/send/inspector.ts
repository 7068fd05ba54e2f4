import { Session, type Debugger, type Runtime } from 'node:inspector';
import { runInThisContext } from 'node:vm';
import type { Position } from '../graph.js';
import type { Callable } from '../values.js';

/** One scope that a function has closed over. */
export interface Scope {
  /** V8's word for it: `Closure`, `Closure (name)`, `Block`, `Module`, `Script` and so on. */
  readonly description: string;
  readonly object: Record<string, unknown>;
}

export type FunctionInternals =
  | { readonly kind: 'native' }
  | {
      readonly kind: 'bound';
      readonly target: Callable;
      readonly self: unknown;
      readonly parameters: unknown[];
    }
  | {
      readonly kind: 'source';
      readonly scriptId: string;
      readonly position: Position;
      readonly scopes: Scope[];
    };

export interface ParsedScript {
  readonly url: string;
  readonly isModule: boolean;
  /** The column that V8 reports for its first character. Vitest sets it below zero, to hide the wrapper that it adds. */
  readonly startColumn?: number;
  /** It belongs to another context, such as that of an earlier test file under Jest. */
  readonly isElsewhere?: boolean;
}

interface Properties extends Runtime.GetPropertiesReturnType {
  readonly privateProperties?: Runtime.InternalPropertyDescriptor[];
}

const OBJECT_GROUP = 'drey';

// Disconnecting the debugger erases V8's block coverage, while leaving it on makes `await` several times slower.
const staysConnected = Boolean(process.env['NODE_V8_COVERAGE']);
let connected: Inspector | undefined;

/** Reads what JavaScript hides (scopes, private fields, sources) through an in-process session. No port is opened. */
export class Inspector {
  readonly #session = new Session();
  /** Values pass between this code and the inspector through this object. */
  readonly #hatch: { value?: unknown } = {};
  readonly #hatchId: string | undefined;
  readonly #contextId: number | undefined;
  #scripts: Map<string, ParsedScript> | undefined;

  /** Lends the inspector to `use`, which must not keep it. */
  static lend<T>(use: (inspector: Inspector) => T): T {
    const inspector = (connected ??= new Inspector());
    try {
      return use(inspector);
    } finally {
      inspector.#release();
    }
  }

  static async collectGarbage(): Promise<void> {
    const session = new Session();
    session.connect();
    // The answer comes from a task that does not keep the process alive.
    const keepAlive = setInterval(() => {}, 1);
    await new Promise((resolve) => session.post('HeapProfiler.collectGarbage', resolve));
    clearInterval(keepAlive);
    if (!staysConnected) session.disconnect();
  }

  private constructor() {
    this.#session.connect();
    Reflect.set(globalThis, '__dreyHatch', this.#hatch);
    for (const contextId of this.#contextIds()) {
      const parameters = { expression: 'globalThis.__dreyHatch', contextId };
      this.#hatchId = this.#post<Runtime.EvaluateReturnType>('Runtime.evaluate', parameters).result.objectId;
      this.#contextId = contextId;
      if (this.#hatchId !== undefined) break;
    }
    Reflect.deleteProperty(globalThis, '__dreyHatch');
  }

  /** The contexts that this code may be in. Jest runs it in one of its own. */
  #contextIds(): (number | undefined)[] {
    if (runInThisContext('globalThis') === globalThis) return [undefined];
    const ids: number[] = [];
    this.#session.on('Runtime.executionContextCreated', ({ params }) => ids.unshift(params.context.id));
    this.#post('Runtime.enable');
    this.#post('Runtime.disable');
    return ids;
  }

  internalsOf(target: Callable): FunctionInternals {
    const internals = new Map(
      this.#propertiesOf(target).internalProperties?.map(({ name, value }) => [name, value]),
    );
    const read = (...names: string[]): unknown[] => this.#receive(names.map((name) => internals.get(name)!));

    if (internals.has('[[TargetFunction]]')) {
      const [bound, self, parameters] = read('[[TargetFunction]]', '[[BoundThis]]', '[[BoundArgs]]');
      return {
        kind: 'bound',
        target: bound as Callable,
        self,
        parameters: Array.from(parameters as unknown[]),
      };
    }
    const location = internals.get('[[FunctionLocation]]')?.value as Debugger.Location | undefined;
    if (location === undefined) return { kind: 'native' };
    return {
      kind: 'source',
      scriptId: location.scriptId,
      position: { line: location.lineNumber, column: location.columnNumber ?? 0 },
      get scopes() {
        return Array.from(read('[[Scopes]]')[0] as Scope[]).filter(
          ({ description }) => description !== 'Global',
        );
      },
    };
  }

  /** The object's `#private` fields, a base class's first, or undefined if it has no private member at all. */
  privateFieldsOf(target: object): [name: string, value: unknown][] | undefined {
    const { privateProperties, internalProperties } = this.#propertiesOf(target);
    const hasMethods = internalProperties?.some(({ name }) => name === '[[PrivateMethods]]');
    if (!privateProperties?.length && !hasMethods) return undefined;
    const fields = (privateProperties ?? []).filter(({ value }) => value !== undefined);
    const values = this.#receive(fields.map(({ value }) => value!));
    return fields.map(({ name }, index) => [name, values[index]]);
  }

  /** Every live object of this realm that inherits from `Object`. This collects garbage first. */
  allObjects(): object[] {
    const { objects } = this.#post<Runtime.QueryObjectsReturnType>('Runtime.queryObjects', {
      prototypeObjectId: this.#idOf(Object.prototype),
      objectGroup: OBJECT_GROUP,
    });
    return this.#receive([objects])[0] as object[];
  }

  /** Every script of this thread by id. This starts the debugger, which takes a while. */
  scripts(): ReadonlyMap<string, ParsedScript> {
    if (this.#scripts !== undefined) return this.#scripts;
    const scripts = new Map<string, ParsedScript>();
    this.#session.on('Debugger.scriptParsed', ({ params }) => {
      const { scriptId, url, isModule = false, executionContextId, startColumn } = params;
      scripts.set(scriptId, {
        url,
        isModule,
        startColumn,
        isElsewhere: executionContextId !== (this.#contextId ?? executionContextId),
      });
    });
    this.#post('Debugger.enable');
    this.#post('Debugger.setSkipAllPauses', { skip: true });
    return (this.#scripts = scripts);
  }

  sourceOfScript(scriptId: string): string {
    this.scripts();
    return this.#post<Debugger.GetScriptSourceReturnType>('Debugger.getScriptSource', { scriptId })
      .scriptSource;
  }

  #propertiesOf(target: object): Properties {
    return this.#post('Runtime.getProperties', { objectId: this.#idOf(target), ownProperties: true });
  }

  #idOf(target: object): string | undefined {
    this.#hatch.value = target;
    return this.#callOnHatch('function () { return this.value; }', []).result.objectId;
  }

  /** Turns the inspector's handles into the values themselves. */
  #receive(handles: Runtime.RemoteObject[]): unknown[] {
    const parameters = handles.map(({ objectId, unserializableValue, value }) =>
      objectId === undefined ? { unserializableValue, value: value as unknown } : { objectId },
    );
    this.#callOnHatch('function (...values) { this.value = values; }', parameters);
    return this.#hatch.value as unknown[];
  }

  #callOnHatch(
    functionDeclaration: string,
    parameters: Runtime.CallArgument[],
  ): Runtime.CallFunctionOnReturnType {
    return this.#post('Runtime.callFunctionOn', {
      objectId: this.#hatchId,
      objectGroup: OBJECT_GROUP,
      functionDeclaration,
      arguments: parameters,
    });
  }

  /** A session on the same thread answers before `post` returns. */
  #post<Reply>(method: string, parameters?: object): Reply {
    let answer: { error: Error | null; reply: unknown } | undefined;
    this.#session.post(method, parameters, (error, reply) => (answer = { error, reply }));
    if (answer!.error) throw answer!.error;
    return answer!.reply as Reply;
  }

  #release(): void {
    this.#hatch.value = undefined;
    this.#post('Runtime.releaseObjectGroup', { objectGroup: OBJECT_GROUP });
    if (staysConnected) return;
    this.#session.disconnect();
    connected = undefined;
  }
}
