// Captured data that a worker may change, because the caller is not waiting for it.
import { types } from 'node:util';
import type { AnyNode } from 'acorn';
import type { Closure } from './captures.js';
import { declarationOf, variablesAt } from './variables.js';

const MEMO_METHODS = ['get', 'set', 'has', 'size', 'delete'];

/** A map that nothing but this function can reach, and that it only looks up and fills. */
export function isMemo(name: string, value: unknown, { syntax, script, offset, source }: Closure): boolean {
  const { members } = syntax.freeVariables.get(name)!;
  if (!members?.has('get') || !members.has('set') || !types.isMap(value)) return false;
  const variable = variablesAt(script, offset).get(name);
  const node = variable && declarationOf(variable);
  if (node?.type !== 'VariableDeclarator' || !/\bnew Map\b/.test(script.text.slice(node.start, node.end)))
    return false;
  const isInside = ({ start }: AnyNode): boolean => offset <= start && start < offset + source.length;
  return (
    [...members].every((member) => MEMO_METHODS.includes(member)) &&
    !/\bexport\s+\w+\s*$/.test(script.text.slice(0, node.start).slice(-20)) &&
    variable!.references.every(
      ({ identifier, init }) => init === true || isInside(identifier as unknown as AnyNode),
    )
  );
}

export const COVERAGE_FUNCTION = /^cov_\w+$/;

/** Istanbul's code counts through a function such as `cov_2f1x`. A worker gets one that gives spare counters. */
export function dummyCoverageCounters(source: string): object {
  const branches = Array.from(source.matchAll(/\(\)\.b\[(\d+)\]/g), ([, branch]) => [branch, []]);
  return Object.bind(undefined, { s: {}, f: {}, b: Object.fromEntries(branches) as object });
}
