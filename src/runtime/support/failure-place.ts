import { fileURLToPath } from 'node:url';
import { type Culprit, culpritAsText } from '../api/job-error.js';

const OWN_FOLDER = new URL('.', import.meta.url);
const FRAME = /^\s+at (?:async )?(?:.*? \()?((?:file:|\/|[A-Za-z]:\\).*:\d+:\d+)\)?$/gm;
const CULPRIT = /\n {4}in the operator "(.*)"(?:\n {4}on the record (.*))?(?:\n {4}read from (.*))?$/;

export interface FailurePlace extends Partial<Culprit> {
  /** The innermost place in the user's own code, as `file:line:column`. */
  readonly line: string | undefined;
}

/** Where an error, or else one of its causes, came from. */
export function placeOf(error: Error): FailurePlace {
  const chain = new Set([error]);
  for (const { cause } of chain) if ((cause as Partial<Error> | undefined)?.stack) chain.add(cause as Error);
  const stacks = Array.from(chain, ({ stack }) => String(stack));
  const places = stacks.flatMap((stack) => Array.from(stack.matchAll(FRAME), ([, place]) => pathOf(place)));
  const [, operator, record, origin] = stacks.map((stack) => CULPRIT.exec(stack)).find(Boolean) ?? [];
  return {
    operator,
    record,
    origin,
    line: places.find(
      (place) => !place.startsWith(fileURLToPath(OWN_FOLDER)) && !/[\\/]node_modules[\\/]/.test(place),
    ),
  };
}

/** Lines in the manner of a stack, to follow the error's message. */
export function placeAsText({ line, ...culprit }: FailurePlace): string {
  return (line ? `\n    at ${line}` : '') + culpritAsText(culprit);
}

function pathOf(place: string): string {
  const [, file, position] = /^(.*)(:\d+:\d+)$/.exec(place)!;
  try {
    return fileURLToPath(file) + position;
  } catch {
    return place;
  }
}
