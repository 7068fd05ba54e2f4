/**
 * The key of a method by which an object that holds generated code, or a library's internals, says how to make it
 * again on another thread.
 */
export const REBUILD: unique symbol = Symbol.for('drey.rebuild');

/** The object becomes `target[method](...parameters)`; the target and the parameters travel as any value does. */
export interface RebuildRecipe {
  readonly target: object;
  readonly method: string;
  readonly parameters: readonly unknown[];
}

/** Reads a variable that a function has captured, if there is one of that name. The `REBUILD` method is given this. */
export type VariableReader = (fn: object, name: string) => { readonly value: unknown } | undefined;
