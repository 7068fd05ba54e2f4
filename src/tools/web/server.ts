import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type Executor, type Job, JobError, messageOf, type RunningJob } from '../../runtime/index.js';
import { SCRIPT, STYLES } from './page/assets.js';
import { page } from './page/page.js';
import { metricsOf, PROMETHEUS_TYPE } from './prometheus.js';
import { resourceAt } from './rest.js';
import { View } from './view.js';
import type { WatchedJob } from './watched-job.js';

const LOOPBACK = '127.0.0.1';
/** Checks the Host header against DNS rebinding. Any port is allowed, since a tunnel may change it. */
const LOOPBACK_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

const HEADERS = {
  allow: 'GET, HEAD',
  'cache-control': 'no-store',
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
};

interface Reply {
  readonly status: number;
  readonly type: string;
  /** A function writes a body that never ends. */
  readonly body: string | ((response: ServerResponse) => void);
}

/**
 * By `drey.web.port`, or undefined for jobs that only serve metrics. A program's jobs share a view, which lasts as long
 * as the process but never keeps it alive.
 */
const views = new Map<number | undefined, Promise<View>>();
/** By `drey.metrics.address`: the views whose jobs it serves. */
const metricsServers = new Map<string, Promise<Set<View>>>();

export async function runInView(job: Job, next: Executor): Promise<RunningJob> {
  const { config } = job.program;
  const port = config.getOption('drey.web.enabled') ? config.getOption('drey.web.port') : undefined;
  const view = await openOnce(views, port, async () => (port === undefined ? new View() : openView(port)));
  const address = config.getOption('drey.metrics.address');
  if (address !== undefined) (await openOnce(metricsServers, address, () => openMetrics(address))).add(view);
  return view.run(job, next);
}

/** A failure is not kept, so a later job tries again. */
function openOnce<Key, Value>(
  opened: Map<Key, Promise<Value>>,
  key: Key,
  open: () => Promise<Value>,
): Promise<Value> {
  if (!opened.has(key)) {
    const opening = open();
    opened.set(key, opening);
    opening.catch(() => opened.delete(key));
  }
  return opened.get(key)!;
}

async function openView(port: number): Promise<View> {
  const actualPort = await listen(LOOPBACK, port, (request) => replyTo(request, view)).catch((cause) => {
    throw new JobError(
      `Cannot serve the web view: ${messageOf(cause)}. Set drey.web.port to another port, or to 0 for a free one.`,
      { cause },
    );
  });
  const view: View = new View(`http://${LOOPBACK}:${actualPort}/`);
  return view;
}

/** Others can reach this address, so it has nothing of the view's but the figures: no parameters and no errors. */
async function openMetrics(address: string): Promise<Set<View>> {
  const served = new Set<View>();
  const reply = ({ method, url = '/' }: IncomingMessage): Reply => {
    if (method !== 'GET' && method !== 'HEAD') return refusal(405, 'The metrics are read-only.');
    if (url.split('?')[0] !== '/metrics') return refusal(404, 'This address serves only /metrics.');
    return metrics([...served].flatMap((view) => view.latestRuns));
  };
  const colon = address.lastIndexOf(':');
  const [host, port] = [address.slice(0, colon), Number(address.slice(colon + 1))];
  const actualPort = await listen(host.replace(/^\[|\]$/g, ''), port, reply).catch((cause) => {
    throw new JobError(
      `Cannot serve metrics: ${messageOf(cause)}. Set drey.metrics.address to another address.`,
      { cause },
    );
  });
  console.warn(`Metrics are served at http://${host}:${actualPort}/metrics`);
  return served;
}

/** Gives the port. */
async function listen(
  host: string,
  port: number,
  replyTo: (request: IncomingMessage) => Reply,
): Promise<number> {
  const server = createServer((request, response) => {
    const { status, type, body } = replyTo(request);
    response.writeHead(status, { ...HEADERS, 'content-type': `${type}; charset=utf-8` });
    if (typeof body === 'string') response.end(body);
    else if (request.method === 'HEAD') response.end();
    else body(response);
  });
  server.on('connection', (socket) => socket.unref());
  await once(server.listen(port, host).unref(), 'listening');
  return (server.address() as AddressInfo).port;
}

function replyTo({ method, headers, url = '/' }: IncomingMessage, view: View): Reply {
  if (!LOOPBACK_HOST.test(headers.host ?? ''))
    return refusal(403, `The web view answers only to the hosts localhost and ${LOOPBACK}.`);
  if (method !== 'GET' && method !== 'HEAD') return refusal(405, 'The web view is read-only.');
  const [path, search] = url.split('?');
  const query = new URLSearchParams(search);
  if (path === '/view.js') return { status: 200, type: 'text/javascript', body: SCRIPT };
  if (path === '/view.css') return { status: 200, type: 'text/css', body: STYLES };
  if (path === '/') return { status: 200, type: 'text/html', body: page(view.jobs, view.jobFor(query)) };
  if (path === '/events')
    return { status: 200, type: 'text/event-stream', body: (response) => view.subscribe(response, query) };
  if (path === '/metrics') return metrics(view.latestRuns);
  const resource = resourceAt(path, view.latestRuns);
  return resource === undefined ? refusal(404, `Not found: ${path}`) : json(200, resource);
}

function metrics(jobs: readonly WatchedJob[]): Reply {
  return { status: 200, type: PROMETHEUS_TYPE, body: metricsOf(jobs) };
}

function refusal(status: number, message: string): Reply {
  return json(status, { errors: [message] });
}

function json(status: number, data: object): Reply {
  return { status, type: 'application/json', body: JSON.stringify(data) };
}
