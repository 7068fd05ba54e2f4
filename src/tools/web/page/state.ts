// How much state each operator has, and how that has changed.
import type { Step } from '../flow.js';
import { asBytes, asDuration, asWhole } from '../units.js';
import type { WatchedJob } from '../watched-job.js';
import { type Content, markup, type Markup } from './markup.js';
import { none, sparkline, table } from './parts.js';

const HEADINGS = ['Operator', 'Keys', 'Size', 'Change', 'Trend'];

/** Undefined for a job without state. */
export function stateTable({ flow, checkpoints }: WatchedJob): Markup | undefined {
  const sizesOf = ({ id }: Step): number[] => checkpoints.flatMap(({ operators }) => operators[id] ?? []);
  const steps = flow.steps.filter(
    (step) => step.keys !== undefined || sizesOf(step).some((size) => size > 0),
  );
  if (steps.length === 0) return undefined;
  const largestFirst = steps.toSorted((a, b) => (sizesOf(b).at(-1) ?? 0) - (sizesOf(a).at(-1) ?? 0));
  const rows = largestFirst.map((step) => {
    const sizes = sizesOf(step);
    const cells: Content[] = [
      step.keys === undefined ? '' : asWhole(step.keys),
      sizes.length === 0 ? '' : asBytes(sizes.at(-1)!),
      sizes.length < 2 ? '' : asChange(sizes.at(-1)! - sizes[0]),
      sparkline(sizes),
    ];
    return markup`<tr><th scope="row">${step.name}</th>${cells.map(
      (cell, index) => markup`<td data-heading="${HEADINGS[index + 1]}">${cell}</td>`,
    )}</tr>`;
  });
  const note =
    checkpoints.length < 2
      ? 'Sizes are measured at checkpoints.'
      : `Sizes are measured at checkpoints. The change and the trend cover the last ${asDuration(checkpoints.at(-1)!.time - checkpoints[0].time)}.`;
  return markup`${table(HEADINGS, rows)}${none(note)}`;
}

function asChange(bytes: number): string {
  return bytes === 0 ? 'none' : `${bytes > 0 ? '+' : '−'}${asBytes(Math.abs(bytes))}`;
}
