import { type Problem, SerializationError } from '../errors.js';
import { MAX_DEPTH, MAX_EMPTY_ELEMENTS } from '../limits.js';

export const TOO_DEEP: Problem = {
  expected: `at most ${MAX_DEPTH} levels of nesting`,
  received: 'more',
  remedy: 'Flatten the value. If it has a cycle, only the generic serializer can carry it.',
};

/** Counts one more level of nesting, for code that walks over values without a `DataOutput`. */
export function nextDepth(depth: number): number {
  if (depth >= MAX_DEPTH) throw new SerializationError(TOO_DEEP);
  return depth + 1;
}

export const TOO_MANY_EMPTY_ELEMENTS: Problem = {
  expected: `at most ${MAX_EMPTY_ELEMENTS} elements that take no bytes in one message`,
  received: 'more',
  remedy: 'Send their count instead.',
};

/** What a serializer remembers from one record of a message to the next. */
export interface MessageState {
  /** Called when the stream moves on to another message. */
  reset(): void;
}
