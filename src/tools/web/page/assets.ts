import { BREAKPOINTS } from './graph.js';

// Only what has changed is touched, so that text can be selected and an open stack trace stays open.
export const SCRIPT = `
function morph(shown, wanted) {
  if (shown.isEqualNode(wanted)) return;
  if (shown.nodeName !== wanted.nodeName || !shown.attributes) return shown.replaceWith(wanted);
  for (const { name } of [...shown.attributes]) if (name !== 'open' && !wanted.hasAttribute(name)) shown.removeAttribute(name);
  for (const { name, value } of wanted.attributes) shown.setAttribute(name, value);
  const [old, fresh] = [shown, wanted].map((node) => [...node.childNodes]);
  old.slice(fresh.length).forEach((node) => node.remove());
  fresh.forEach((node, index) => (old[index] ? morph(old[index], node) : shown.append(node)));
}

function announce(kind, text) {
  Object.assign(document.getElementById('notice'), { className: kind, textContent: text, hidden: false });
}

let title = document.title;
let events;
function listen() {
  const follows = !new URLSearchParams(location.search).has('job');
  events = new EventSource('events?job=' + document.querySelector('main').dataset.job + (follows ? '&follow' : ''));
  events.addEventListener('page', ({ data }) => {
    const fresh = new DOMParser().parseFromString(JSON.parse(data), 'text/html');
    const { job, status } = fresh.querySelector('main').dataset;
    morph(document.body, fresh.body);
    document.title = title = fresh.title;
    if (status === 'FAILED') history.replaceState(null, '', '?job=' + job);
  });
  events.addEventListener('ended', ({ data }) => {
    events.close();
    announce('ended', 'The program has ended, with exit code ' + data + '. This is the last that it showed.');
  });
  events.addEventListener('error', () => {
    events.close();
    setTimeout(listen, 1000);
    announce('lost', 'The connection is lost, so this may be out of date: the program may still be running. Trying again.');
    for (const status of document.querySelectorAll('.status:is(.running, .restarting, .cancelling)'))
      Object.assign(status, { className: 'status', textContent: 'UNKNOWN' });
    document.title = title.replace(/^(RUNNING|RESTARTING|CANCELLING)/, 'No connection');
  });
}
listen();
`;

export const STYLES = `
:root {
  --page: #f6f5f2; --card: #fff; --line: #e2dfd8; --text: #23211d; --quiet: #6d685e; --wire: #8d877b;
  --accent: #b4501e; --wash: #fbeee6; --good: #1d7a4c; --warn: #8a5c00; --bad: #b3261e; --alarm: #fdeeed;
  --busy: #dd7335; --held: #7d9fc9; --side: #7550b8;
  --mono: ui-monospace, 'SF Mono', Menlo, Consolas, monospace;
  color-scheme: light dark;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #171614; --card: #211f1c; --line: #3b3832; --text: #ece9e2; --quiet: #a39d90; --wire: #878175;
    --accent: #f0955f; --wash: #38281e; --good: #5fcf95; --warn: #e6b84f; --bad: #f2867e; --alarm: #3a201e;
    --busy: #f0955f; --held: #5c7ca6; --side: #b99cf0;
  }
}
body { margin: 0; background: var(--page); color: var(--text); font: 14px/1.45 system-ui, sans-serif; }
nav { display: flex; gap: 8px; align-items: center; min-height: 36px; padding: 8px 24px; overflow-x: auto;
  background: var(--card); border-bottom: 1px solid var(--line); }
nav b { margin-right: 12px; color: var(--accent); font-size: 18px; }
nav a { flex: none; max-width: 240px; padding: 3px 12px; border: 1px solid transparent; border-radius: 8px;
  color: var(--text); text-decoration: none; overflow-wrap: anywhere; }
nav a:hover { background: var(--page); }
nav a[aria-current='true'] { background: var(--page); border-color: var(--line); }
nav small { display: block; font-size: 11px; }
#notice { position: sticky; top: 0; z-index: 1; margin: 0; padding: 8px 24px; background: var(--wash); }
#notice.lost ~ main { opacity: 0.6; }
main { display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px; max-width: 1280px; margin: 0 auto; padding: 24px; }
header { display: flex; flex-wrap: wrap; gap: 4px 14px; align-items: center; }
header code { margin-left: auto; color: var(--quiet); }
code, pre { font: 12px/1.5 var(--mono); overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 24px; overflow-wrap: anywhere; }
h2 { margin: 0 0 8px; color: var(--quiet); font-size: 13px; font-weight: 600; }
.status { color: var(--quiet); font-weight: 600; }
header .status { padding: 2px 10px; border: 1px solid; border-radius: 12px; font-size: 12px; }
.status:is(.running, .finished) { color: var(--good); }
.status:is(.restarting, .cancelling) { color: var(--warn); }
.status.failed { color: var(--bad); }
section { padding: 14px 18px; background: var(--card); border: 1px solid var(--line); border-radius: 10px; }
section[hidden] { display: none; }
.column { display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px; }
@media (min-width: 1100px) {
  main { grid-template-columns: repeat(10, minmax(0, 1fr)); grid-auto-flow: dense; }
  main > * { grid-column: 1 / -1; }
  .column, #config { grid-column: span 5; align-self: start; }
  main:has(.slim) #graph { grid-column: span 6; }
  main:has(.slim) .column { grid-column: span 4; }
  main:has(.slim) #config { grid-column: 1 / -1; }
}
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 16px; }
.figures section { position: relative; overflow: hidden; isolation: isolate; }
.figures h2 { margin: 0; }
.figures strong { display: block; font-size: 26px; font-variant-numeric: tabular-nums; white-space: nowrap; }
small, .none { margin: 0; color: var(--quiet); }
.sparkline { position: absolute; z-index: -1; inset: auto 0 0; width: 100%; height: 40%; fill: var(--wash); }

table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 5px 12px 5px 0; text-align: left; vertical-align: top; }
:is(th, td):last-child { padding-right: 0; }
thead th { color: var(--quiet); font-weight: 400; }
tbody tr { border-top: 1px solid var(--line); }
.pairs { table-layout: fixed; font: 12px/1.6 var(--mono); }
.pairs td { white-space: pre-wrap; overflow-wrap: anywhere; }
.pairs td:first-child { width: 42%; color: var(--quiet); }
.pill { padding: 1px 8px; border-radius: 9px; background: var(--accent); color: var(--card);
  font: 600 11px/1.5 system-ui, sans-serif; white-space: nowrap; }
.pill.failed { background: var(--bad); }
.pill:is(.restored, .waiting) { background: var(--warn); }
.restart { color: var(--warn); font-weight: 600; }
:is(#operators, #state) tbody th { font: 600 13px/1.55 var(--mono); overflow-wrap: anywhere; }
:is(#operators, #state) :is(td, thead th + th) { text-align: right; white-space: nowrap; }
#state .sparkline { position: static; width: 120px; height: 18px; vertical-align: middle; fill: var(--busy); }
#state .none { margin-top: 6px; font-size: 12px; }
.resumed { flex: 100%; margin: 0; color: var(--quiet); overflow-wrap: anywhere; }

article { margin-top: 8px; padding: 8px 14px; border-left: 3px solid var(--warn); border-radius: 4px; background: var(--page); }
article.fatal { border-color: var(--bad); background: var(--alarm); }
article.advancing { border-color: var(--line); }
.causes { margin: 0 0 4px; padding-left: 20px; overflow-wrap: anywhere; }
article p { margin: 0 0 2px; overflow-wrap: anywhere; }
.message { max-height: 12em; overflow-y: auto; font-weight: 600; white-space: pre-wrap; }
.place, summary { color: var(--quiet); }
.place :is(strong, code) { color: var(--text); }
summary { cursor: pointer; font-size: 12px; }
pre { margin: 6px 0 0; white-space: pre-wrap; }

#graph { container-type: inline-size; }
#graph > div { overflow-x: auto; }
.graph { display: block; margin: 0 auto; fill: var(--text); }
.shrinks { max-width: 100%; }
.stacked { display: none; }
${BREAKPOINTS.map((room) => `@container (width < ${room}px) { .needs-${room} .spread { display: none; } .needs-${room} .stacked { display: block; } }`).join('\n')}
.route { color: var(--wire); fill: currentColor; }
.route.side { color: var(--side); }
.route path { fill: none; stroke: currentColor; stroke-width: 1.5; }
.route.exchange path { stroke-dasharray: 5 3; }
.label { font: 11px var(--mono); text-anchor: middle; }
.label rect { fill: var(--card); }
.stacked .label { text-anchor: start; }
.stacked .lines { transform: none; }
.label .rates, .facts { fill: var(--quiet); }
.label .side { fill: var(--side); }
.label .generic { fill: var(--warn); }
.frame { fill: var(--page); stroke: var(--wire); stroke-opacity: 0.55; }
.caller .frame { fill: var(--card); }
.step.bottleneck { color: var(--accent); --tint: var(--wash); }
.step.failed { color: var(--bad); --tint: var(--alarm); }
.step.waiting { color: var(--warn); --tint: var(--page); }
.step:is(.bottleneck, .failed, .waiting) .frame { fill: var(--tint); stroke: currentColor; stroke-width: 2; stroke-opacity: 1; }
.name { font: 600 13px var(--mono); }
.facts { font-size: 12px; font-variant-numeric: tabular-nums; }
.state { text-anchor: end; }
.idle { fill: var(--line); }
.busy { fill: var(--busy); }
.held { fill: var(--held); }
.tag rect { fill: currentColor; }
.tag text { fill: var(--card); font-size: 11px; font-weight: 600; text-anchor: middle; }
.legend { display: flex; flex-wrap: wrap; gap: 2px 18px; justify-content: center; margin: 6px 0 0; color: var(--quiet); font-size: 12px; }
.legend span::before { content: ''; display: inline-block; width: 18px; margin-right: 6px; vertical-align: middle; border-top: 2px solid var(--wire); }
.legend .key-busy::before { border-top: 5px solid var(--busy); }
.legend .key-held::before { border-top: 5px solid var(--held); }
.legend .key-exchange::before { border-top-style: dashed; }
.legend .key-side::before { border-top-color: var(--side); }

@media (max-width: 800px) {
  main, .column, .figures { gap: 12px; }
  main { padding: 16px 12px; }
  nav, #notice { padding-inline: 12px; }
  section { padding: 12px 14px; }
  header code { margin-left: 0; }
  .figures strong { font-size: 22px; }
  .figures section:last-child { grid-column: 1 / -1; }
  :is(#operators, #state) :is(thead, td:empty) { display: none; }
  :is(#operators, #state) tbody tr { display: flex; flex-wrap: wrap; gap: 0 16px; padding: 6px 0; }
  :is(#operators, #state) tbody th { flex: 100%; padding: 0; }
  :is(#operators, #state) td { padding: 0; font-size: 13px; }
  :is(#operators, #state) td::before { content: attr(data-heading) ' '; color: var(--quiet); }
}
`;
