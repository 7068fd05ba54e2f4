import { type Meter, sum } from '../meter.js';
import { asBytes, asDuration, counted, roughly } from '../units.js';
import type { WatchedJob } from '../watched-job.js';
import { overdueCheckpoint, resumption, waitList } from './alerts.js';
import { graphPicture } from './graph.js';
import { checkpointTable, failureList } from './history.js';
import { type Content, Markup, markup } from './markup.js';
import { operatorTable } from './operators.js';
import { card, clockTime, none, pairs, sparkline } from './parts.js';
import { stateTable } from './state.js';

// The bundler rewrites a tagged template that holds this end tag, with a helper that drey does not ship.
const SCRIPT_TAG = new Markup('<script type="module" src="view.js"></script>');
/** Keeps the place of a card that may come, so that the page's script can match the parts after it. */
const NO_CARD = new Markup('<section hidden></section>');

/** The page is sent repeatedly to the script in the browser, which updates only the parts that differ. */
export function page(jobs: readonly WatchedJob[], job: WatchedJob | undefined): string {
  const links = jobs.length > 1 ? jobs.map((each) => link(each, each === job)) : '';
  return markup`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${job ? `${job.status} · ${job.name}` : 'No job'} · drey</title>
  <link rel="icon" href="data:,">
  <link rel="stylesheet" href="view.css">
  ${SCRIPT_TAG}
</head>
<body>
  <nav><b>drey</b>${links}</nav>
  <p id="notice" role="status" hidden></p>
  <main data-job="${job?.number ?? ''}" data-status="${job?.status ?? ''}">${job ? sections(job) : 'No job has started yet.'}</main>
</body>
</html>`.text;
}

function link(job: WatchedJob, isShown: boolean): Markup {
  return markup`<a href="?job=${job.number}" aria-current="${String(isShown)}">${job.name} <small>${statusOf(job)} ${clockTime(job.startTime)}</small></a>`;
}

function statusOf({ status }: WatchedJob): Markup {
  return markup`<span class="status ${status.toLowerCase()}">${status}</span>`;
}

function sections(job: WatchedJob): Markup {
  const { parameters, options, problem } = job.settings;
  const restarts = options.get('restart-strategy')!.replaceAll(', ', '\n');
  const counters = Array.from(job.counters, ([name, count]) => [name, count.toLocaleString('en')] as const);
  const state = stateTable(job);
  const waits = waitList(job);
  const overdue = overdueCheckpoint(job);
  return markup`
    <header><h1>${job.name}</h1>${statusOf(job)}<code>${job.id}</code>${resumption(job)}</header>
    ${job.failures.length > 0 ? card('failures', 'Failures', failureList(job)) : NO_CARD}
    ${overdue === '' && waits.length === 0 ? NO_CARD : card('waits', 'Waiting for', [overdue, waits])}
    <div class="figures">${figures(job)}</div>
    ${card('graph', 'Job graph', graphPicture(job))}
    ${card('operators', 'Operators', operatorTable(job))}
    ${state ? card('state', 'State', state) : NO_CARD}
    <div class="column">
      ${card('checkpoints', 'Checkpoints', checkpointTable(job))}
      ${card('counters', 'Counters', pairs(counters))}
      ${card('parameters', 'Global job parameters', problem ? none(problem) : pairs(parameters))}
    </div>
    ${card('config', 'Execution config', pairs(new Map(options).set('restart-strategy', restarts)))}`;
}

/** While a job runs its rates come first, and afterwards its totals. */
function figures(job: WatchedJob): Markup[] {
  const { recordsRead } = job;
  const meters = job.flow.exchanges.map(({ exchange }) => exchange.bytes);
  const bytes = asBytes(sum(meters.map((meter) => meter.total)));
  const latest = job.checkpoints.at(-1);
  const traffic =
    job.endTime === undefined
      ? [
          figure(
            'Records read',
            `${roughly(recordsRead.perSecond)}/s`,
            counted(recordsRead.total, 'record'),
            recordsRead.history,
          ),
          figure(
            'Bytes exchanged',
            `${asBytes(sum(meters.map((meter) => meter.perSecond)))}/s`,
            bytes,
            ratesOf(meters),
          ),
        ]
      : [
          figure('Records read', roughly(recordsRead.total), counted(recordsRead.total, 'record')),
          figure('Bytes exchanged', bytes, ''),
        ];
  return [
    ...traffic,
    figure(
      'Checkpoints',
      job.completedCheckpoints,
      latest ? `latest ${asBytes(latest.bytes)}` : '',
      job.checkpoints.map((each) => each.bytes),
    ),
    figure('Restarts', job.restarts, ''),
    figure('Duration', asDuration(job.duration), `started at ${clockTime(job.startTime)}`),
  ];
}

function figure(title: string, value: Content, detail: string, trend: readonly number[] = []): Markup {
  return markup`<section><h2>${title}</h2><strong>${value}</strong><small>${detail}</small>${sparkline(trend)}</section>`;
}

/** The recent rates of the meters together. */
function ratesOf(meters: readonly Meter[]): number[] {
  return meters.at(0)?.history.map((_, index) => sum(meters.map(({ history }) => history[index]))) ?? [];
}
