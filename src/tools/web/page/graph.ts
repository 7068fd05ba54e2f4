import { type Flow, type Step, type Stream, throughputOf } from '../flow.js';
import { asBytes, asPercent, counted, roughly } from '../units.js';
import type { WatchedJob } from '../watched-job.js';
import { type Box, type Layout, type Point, spreadOut, stackUp } from './layout.js';
import { type Content, markup, type Markup } from './markup.js';

/** Names are set in a fixed-width font, so that their size is known here. */
const NAME = { characterWidth: 7.9, lineHeight: 17 };
const LABEL = { characterWidth: 6.7, lineHeight: 15 };
const PADDING = 12;
/** What a box needs besides its name. */
const FIGURES_HEIGHT = 50;
/** The longest that the figures of a label get. */
const FIGURES_COLUMNS = '999.9K/s · 999.9 kB/s'.length;
const CORNER = 24;

/** The stylesheet has a rule for each of these, which shows the column where there is less room. */
export const BREAKPOINTS = Array.from({ length: 19 }, (_, step) => 300 + 50 * step);
const SMALLEST_SCALE = 0.85;
/** A tall graph that is no wider leaves room for other cards beside it. */
const NARROW_GRAPH_WIDTH = 640;

interface Drawing {
  readonly layout: Layout;
  /** The lines of each step's name, and of each stream's label but for its figures. */
  readonly names: readonly string[][];
  readonly labels: readonly string[][];
}

const drawings = new WeakMap<Flow, { spread: Drawing; column: Drawing }>();

export function graphPicture(job: WatchedJob): Markup {
  const { flow } = job;
  if (!drawings.has(flow))
    drawings.set(flow, { spread: spreadDrawing(flow), column: draw(flow, 29, stackUp) });
  const { spread, column } = drawings.get(flow)!;
  const room = BREAKPOINTS.find((room) => room >= spread.layout.width * SMALLEST_SCALE);
  const isSlim = spread.layout.width <= NARROW_GRAPH_WIDTH && spread.layout.height > NARROW_GRAPH_WIDTH / 2;
  return markup`<div class="needs-${room ?? BREAKPOINTS.at(-1)!} ${isSlim ? 'slim' : ''}">
    ${picture(job, spread, room === undefined ? 'spread' : 'spread shrinks')}${picture(job, column, 'stacked shrinks')}
  </div>${legend()}`;
}

/** From left to right if that fits a wide page, which it fills better. */
function spreadDrawing(flow: Flow): Drawing {
  const across = draw(flow, 21, (nodes, links) => spreadOut(nodes, links, 'LR'));
  if (across.layout.width * SMALLEST_SCALE <= BREAKPOINTS.at(-1)! - 100) return across;
  return draw(flow, 25, (nodes, links) => spreadOut(nodes, links, 'TB'));
}

function draw({ steps, streams }: Flow, columns: number, place: typeof stackUp): Drawing {
  const names = steps.map(({ name }) => wrapped(name, columns));
  const labels = streams.map((stream) => labelOf(stream).flatMap((line) => wrapped(line, columns + 3)));
  const sizes = names.map((lines) => ({
    width: Math.ceil(columns * NAME.characterWidth) + 2 * PADDING,
    height: lines.length * NAME.lineHeight + FIGURES_HEIGHT,
  }));
  const links = streams.map(({ from, to, exchange }, id) => {
    const widths = [...labels[id].map(columnsOf), ...(exchange ? [FIGURES_COLUMNS] : [])];
    const label = {
      width: Math.max(0, ...widths) * LABEL.characterWidth,
      height: widths.length && widths.length * LABEL.lineHeight + 4,
    };
    return { from: from.id, to: to.id, label };
  });
  return { layout: place(sizes, links), names, labels };
}

function labelOf({ sideOutput, exchange }: Stream): string[] {
  return [
    ...(sideOutput === undefined ? [] : [`side: ${sideOutput}`]),
    ...(exchange
      ? [`${exchange.partitioning}${exchange.isSecondInput ? ', 2nd' : ''} · ${exchange.serializer}`]
      : []),
  ];
}

function picture(job: WatchedJob, { layout, names, labels }: Drawing, classes: string): Markup {
  const { steps, streams } = job.flow;
  const [width, height] = [layout.width, layout.height].map(Math.ceil);
  return markup`<svg class="graph ${classes}" width="${width}" viewBox="0 0 ${width} ${height}" role="img" aria-label="The job graph">
    ${streams.map((stream, id) => route(stream, layout.links[id].points))}
    ${streams.map((stream, id) => label(job, stream, layout.links[id].label, labels[id]))}
    ${steps.map((step) => box(job, step, layout.nodes[step.id], names[step.id]))}
  </svg>`;
}

/** A line with round corners, and an arrowhead. */
function route({ from, to, sideOutput, exchange }: Stream, points: readonly Point[]): Markup {
  const turns = points.slice(1, -1).map((corner, index) => {
    const [before, after] = [points[index], points[index + 2]].map((other) =>
      formatPoint(towards(corner, other, CORNER)),
    );
    return `L${before} Q${formatPoint(corner)} ${after}`;
  });
  const [last, end] = points.slice(-2);
  const angle = (Math.atan2(end.y - last.y, end.x - last.x) * 180) / Math.PI;
  const classes = `route${exchange ? ' exchange' : ''}${sideOutput === undefined ? '' : ' side'}`;
  return markup`<g class="${classes}"><title>${from.name} → ${to.name}</title>
    <path d="M${formatPoint(points[0])} ${turns.join(' ')} L${formatPoint(end)}"/>
    <polygon points="0,0 -7,-3.5 -7,3.5" transform="translate(${formatPoint(end)}) rotate(${angle.toFixed(0)})"/></g>`;
}

/** At most half-way. */
function towards(from: Point, to: Point, distance: number): Point {
  const share = Math.min(0.5, distance / Math.hypot(to.x - from.x, to.y - from.y));
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

function formatPoint({ x, y }: Point): string {
  return `${x.toFixed(1)} ${y.toFixed(1)}`;
}

function label(job: WatchedJob, stream: Stream, place: Box, lines: readonly string[]): Content {
  if (lines.length === 0) return '';
  const { from, to, records, exchange, sideOutput } = stream;
  const figures =
    exchange &&
    (job.endTime === undefined
      ? `${roughly(records.perSecond)}/s · ${asBytes(exchange.bytes.perSecond)}/s`
      : `${roughly(records.total)} · ${asBytes(exchange.bytes.total)}`);
  const texts = [...lines, ...(figures ? [figures] : [])].map((line, index) => {
    const kind =
      index === lines.length
        ? 'rates'
        : exchange && index === lines.length - 1
          ? exchange.serializer
          : sideOutput
            ? 'side'
            : '';
    return markup`<text class="${kind}" y="${(index + 0.9) * LABEL.lineHeight}">${line}</text>`;
  });
  return markup`<g class="label" transform="translate(${formatPoint(place)})">
    <title>${from.name} → ${to.name}: ${counted(records.total, 'record')}${exchange ? ` of ${exchange.type}` : ''}</title>
    <rect width="${place.width.toFixed(0)}" height="${place.height}"/>
    <g class="lines" transform="translate(${(place.width / 2).toFixed(0)} 0)">${texts}</g></g>`;
}

function box(job: WatchedJob, step: Step, place: Box, lines: readonly string[]): Markup {
  const { width, height } = place;
  const { load, parallelism } = step;
  const records = throughputOf(step);
  const mark = markOf(job, step);
  const inner = width - 2 * PADDING;
  const [busy, heldBack] = [load?.busy ?? 0, load?.heldBack ?? 0].map((share) => Math.round(share * inner));
  const state =
    load && (load.heldBack > load.busy ? `held ${asPercent(load.heldBack)}` : `busy ${asPercent(load.busy)}`);
  return markup`<g class="step ${step.kind} ${mark ?? ''}" transform="translate(${formatPoint(place)})">
    <title>${step.name}</title>
    <rect class="frame" width="${width}" height="${height}" rx="8"/>
    <text class="name">${lines.map((line, index) => markup`<tspan x="${PADDING}" y="${24 + index * NAME.lineHeight}">${line}</tspan>`)}</text>
    <text class="facts" x="${PADDING}" y="${height - 23}">${job.endTime === undefined ? `${roughly(records.perSecond)}/s` : `${roughly(records.total)} ${step.kind === 'source' ? 'out' : 'in'}`} · ×${parallelism}</text>
    <text class="facts state" x="${width - PADDING}" y="${height - 23}">${state ?? ''}</text>
    <g transform="translate(${PADDING} ${height - 15})">
      <rect class="idle" width="${inner}" height="5"/><rect class="held" x="${busy}" width="${heldBack}" height="5"/><rect class="busy" width="${busy}" height="5"/>
    </g>
    ${mark ? markup`<g class="tag" transform="translate(${width - 48} -9)"><rect x="-40" width="80" height="17" rx="8.5"/><text y="12.5">${mark}</text></g>` : ''}
  </g>`;
}

export function markOf(
  { status, failures, flow, waits }: WatchedJob,
  step: Step,
): 'failed' | 'bottleneck' | 'waiting' | undefined {
  if (status === 'FAILED' || status === 'RESTARTING')
    return failures.at(-1)?.operator === step.name ? 'failed' : undefined;
  if (flow.bottleneck === step) return 'bottleneck';
  return waits.some((wait) => wait.step === step && wait.isStalled) ? 'waiting' : undefined;
}

function legend(): Markup {
  const keys = {
    busy: 'busy',
    held: 'held back',
    chained: 'chained',
    exchange: 'serialized',
    side: 'side output',
  };
  return markup`<p class="legend">${Object.entries(keys).map(([kind, text]) => markup`<span class="key-${kind}">${text}</span>`)}</p>`;
}

/** Nothing is cut off, so names that differ anywhere look different. It breaks after a separator where it can. */
export function wrapped(text: string, columns: number): string[] {
  const lines = [''];
  for (const word of text.split(/(?<=[\s\-_/.:])/)) {
    for (const piece of columnsOf(word.trimEnd()) > columns ? word : [word]) {
      if (columnsOf((lines.at(-1) + piece).trimEnd()) > columns) lines.push('');
      lines[lines.length - 1] += piece;
    }
  }
  return lines;
}

/** East Asian characters and emoji take two. */
function columnsOf(text: string): number {
  return text.replace(/[\u{1100}-\u{115f}\u{2600}-\u{10ffff}]/gu, '  ').length;
}
