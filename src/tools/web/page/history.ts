// What has happened to a job: its failures, restarts and checkpoints.
import { isAbsolute, relative } from 'node:path';
import { masked } from '../../../config/index.js';
import type { CheckpointSummary } from '../../../runtime/index.js';
import { asBytes, asDuration } from '../units.js';
import type { Failure, WatchedJob } from '../watched-job.js';
import { type Content, markup, type Markup } from './markup.js';
import { clockTime, none, table } from './parts.js';

const CHECKPOINTS_SHOWN = 5;
const FAILURES_SHOWN = 3;
/** These join a chain's operators, and say nothing. */
const GENERATED_FRAME = /\n +at .*\bdrey:\w+-\d+:\d+:\d+\)?/g;

export function failureList({ failures, status }: WatchedJob): Content {
  return failures
    .slice(-FAILURES_SHOWN)
    .reverse()
    .map((failure) => failureReport(failure, status === 'RESTARTING'));
}

function failureReport(failure: Failure, isJobWaiting: boolean): Markup {
  const { time, name, message, causes, operator, line, record, origin: readFrom, stack, restored } = failure;
  const causeList = causes.map((cause) => markup`<li>${cause}</li>`);
  return markup`<article class="${restored ? 'recovered' : 'fatal'}">
    <p class="message">${name}${message && `: ${message}`}</p>
    ${causes.length > 0 ? markup`<ul class="causes">${causeList}</ul>` : ''}
    <p class="place">${operator ? markup`In the operator <strong>${operator}</strong> · ` : ''}${line ? markup`<code>${shortPath(line)}</code> · ` : ''}${clockTime(time)} · ${outcomeOf(failure, isJobWaiting)}</p>
    ${record ? markup`<p class="record">On the record <code>${record}</code>${readFrom ? `, read from ${readFrom}` : ''}</p>` : ''}
    <details><summary>Stack trace</summary><pre>${stack.replace(GENERATED_FRAME, '')}</pre></details>
  </article>`;
}

function outcomeOf({ restored, pendingRestartAt }: Failure, isJobWaiting: boolean): string {
  if (restored === undefined) return 'ended the job';
  if (pendingRestartAt === undefined) return `restarted from ${origin(restored.id)}`;
  if (!isJobWaiting) return 'the job ended before it restarted';
  return `restarts from ${origin(restored.id)} in ${asDuration(Math.max(0, pendingRestartAt - Date.now()))}`;
}

/** The latest checkpoints. The latest restarts, and the checkpoints that they restored, stay among them. */
export function checkpointTable({ checkpoints, failures }: WatchedJob): Markup {
  const restarts = failures
    .filter(({ restored, pendingRestartAt }) => restored && !pendingRestartAt)
    .slice(-FAILURES_SHOWN);
  const shown = new Map(
    [...restarts.map(({ restored }) => restored!), ...checkpoints.slice(-CHECKPOINTS_SHOWN)].map((each) => [
      each.id,
      each,
    ]),
  );
  const rows = [...shown.values()]
    .sort((a, b) => b.id - a.id)
    .flatMap((checkpoint) => {
      const following = restarts.filter(({ restored }) => restored!.id === checkpoint.id).reverse();
      return [
        ...following.map(restartRow),
        checkpoint.id === 0 ? '' : checkpointRow(checkpoint, following.length > 0),
      ];
    });
  return rows.length === 0 ? none() : table(['Id', 'Time', 'Took', 'Size', 'Kept'], rows);
}

function restartRow({ time, restored }: Failure): Markup {
  return markup`<tr class="restart"><td>↻</td><td>${clockTime(time)}</td><td colspan="3">Restart from ${origin(restored!.id)}</td></tr>`;
}

/** Of one that an earlier run took, only the id is known. */
function checkpointRow(
  { id, time, duration, bytes, path, savepointPath }: Partial<CheckpointSummary>,
  isRestored: boolean,
): Markup {
  const cells =
    time === undefined
      ? ['', '', '', '']
      : [
          clockTime(time),
          asDuration(duration!),
          asBytes(bytes!),
          savepointPath === undefined
            ? path === undefined
              ? 'in memory'
              : 'on disk'
            : markup`<span title="${masked(savepointPath)}">savepoint</span>`,
        ];
  return markup`<tr><td>${id!}${isRestored ? markup` <span class="pill restored">restored</span>` : ''}</td>${cells.map((cell) => markup`<td>${cell}</td>`)}</tr>`;
}

function origin(checkpoint: number): string {
  return checkpoint === 0 ? 'the start' : `checkpoint ${checkpoint}`;
}

function shortPath(place: string): string {
  const path = relative('.', place);
  return path.startsWith('..') || isAbsolute(path) ? place : path;
}
