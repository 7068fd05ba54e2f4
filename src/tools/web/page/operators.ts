import { type Step, throughputOf } from '../flow.js';
import { sum } from '../meter.js';
import { asMoment, asPercent, asWhole, roughly } from '../units.js';
import type { WatchedJob } from '../watched-job.js';
import { markOf } from './graph.js';
import { markup, type Markup } from './markup.js';
import { table } from './parts.js';

type Column = readonly [heading: string, textOf: (step: Step, job: WatchedJob) => string | undefined];

const SINKS: readonly Step['kind'][] = ['sink', 'sinkFunction', 'caller'];

const COLUMNS: readonly Column[] = [
  ['Records in', ({ kind, recordsIn }) => (kind === 'source' ? undefined : asWhole(recordsIn.total))],
  ['Records out', ({ kind, recordsOut }) => (SINKS.includes(kind) ? undefined : asWhole(recordsOut.total))],
  [
    'Rate',
    (step, { endTime }) => (endTime === undefined ? `${roughly(throughputOf(step).perSecond)}/s` : undefined),
  ],
  ['Busy', ({ load }) => load && asPercent(load.busy)],
  ['Held back', ({ load }) => load && asPercent(load.heldBack)],
  ['Lag', ({ lags }) => (lags.length === 0 ? undefined : asWhole(sum(lags.map(([, records]) => records))))],
  ['Late', ({ late }) => (late === 0 ? undefined : asWhole(late))],
  ['Watermark', ({ watermark }) => (Number.isFinite(watermark) ? asMoment(watermark!) : undefined)],
];

/** A column that is empty for every operator is left out. */
export function operatorTable(job: WatchedJob): Markup {
  const { steps } = job.flow;
  const columns = COLUMNS.filter(([, textOf]) => steps.some((step) => textOf(step, job) !== undefined));
  const rows = steps.map((step) => {
    const mark = markOf(job, step);
    const cells = columns.map(
      ([heading, textOf]) => markup`<td data-heading="${heading}">${textOf(step, job) ?? ''}</td>`,
    );
    return markup`<tr><th scope="row">${step.name}${mark ? markup` <span class="pill ${mark}">${mark}</span>` : ''}</th>${cells}</tr>`;
  });
  return table(['Operator', ...columns.map(([heading]) => heading)], rows);
}
