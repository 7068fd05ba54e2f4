// Names the record that an operator was handling when it failed.
import { inspect } from 'node:util';
import { masked } from '../../config/index.js';
import type { Culprit } from '../api/job-error.js';
import { upstreamInChain, type OperatorNode } from '../job/graph.js';
import type { Task } from './task.js';

const MAX_LENGTH = 300;

/** Says where a source read a record. It is called only after a failure. */
export type Locator = () => string | undefined;

export interface FailedRecord {
  readonly value: unknown;
  readonly locate: Locator | undefined;
}

/** Returns a function that locates the operator's current record, as long as the source is still emitting it. */
export function recordLocator(task: Task, node: OperatorNode): () => Locator | undefined {
  // An asyncMap emits its results later, when the source has moved on.
  const isDelayed = upstreamInChain(task.graph, node).some(({ kind }) => kind === 'asyncMap');
  return () => (isDelayed ? undefined : task.source?.locateCurrentRecord());
}

export function describeFailedRecord({ value, locate }: FailedRecord): Pick<Culprit, 'record' | 'origin'> {
  const options = {
    breakLength: Infinity,
    compact: true,
    maxArrayLength: 10,
    maxStringLength: 10 * MAX_LENGTH,
  };
  let text: string;
  try {
    text = masked(inspect(value, options)).replace(/\s*\n\s*/g, ' ');
  } catch {
    // The record's own way of printing itself must not hide the job's error.
    text = `of type ${typeof value}`;
  }
  return { record: text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH)}…` : text, origin: locate?.() };
}
