// What a reader should know before the figures: where the job resumed from, and what it waits for.
import { asDuration, asExactDuration, asMoment } from '../units.js';
import type { WatchedJob } from '../watched-job.js';
import type { Wait } from '../watermarks.js';
import { type Content, markup, type Markup } from './markup.js';

export function resumption({ resumed }: WatchedJob): Content {
  if (resumed === undefined) return '';
  const changes = resumed.changes.length === 0 ? '' : ` The job has changed: ${resumed.changes.join('; ')}.`;
  return markup`<p class="resumed">Resumed from checkpoint ${resumed.checkpointId} in <code>${resumed.from}</code>.${changes}</p>`;
}

export function overdueCheckpoint(job: WatchedJob): Content {
  if (!job.isCheckpointOverdue) return '';
  return markup`<article class="overdue"><p><strong>A checkpoint is overdue.</strong> None has completed for ${asDuration(job.checkpointAge!)}, and the interval is ${asExactDuration(job.checkpointInterval!)}. Sinks commit nothing until one does.</p></article>`;
}

export function waitList({ waits }: WatchedJob): Markup[] {
  return waits.map(
    (wait) =>
      markup`<article class="${wait.isStalled ? 'stalled' : 'advancing'}"><p>${describeWait(wait)}</p></article>`,
  );
}

function describeWait({
  step,
  input,
  split,
  watermark,
  hasStrategy,
  isIdle,
  stillMillis,
  isStalled,
}: Wait): Markup {
  const operator = markup`<strong>${step.name}</strong>`;
  if (isIdle) return markup`All inputs of ${operator} are idle, so its event time stands still.`;
  const place = markup`<strong>${input.name}</strong>${split === undefined ? '' : markup` (${split})`}`;
  if (!hasStrategy) return markup`${operator} waits for ${place}, which has no watermark strategy.`;
  const advice = isStalled ? ' If that input may be quiet, give its strategy withIdleness.' : '';
  if (watermark === undefined)
    return markup`${operator} waits for ${place}, which has no watermark yet.${advice}`;
  return isStalled
    ? markup`${operator} waits for ${place}, whose watermark has stood at ${asMoment(watermark)} for ${asDuration(stillMillis)}.${advice}`
    : markup`${operator} follows ${place}, which has the lowest watermark: ${asMoment(watermark)}.`;
}
