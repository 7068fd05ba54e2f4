// A program's jobs, and the open pages that are kept up to date with them.
import type { ServerResponse } from 'node:http';
import type { Executor, Job, RunningJob } from '../../runtime/index.js';
import { page } from './page/page.js';
import { WatchedJob } from './watched-job.js';

const ENDED_JOBS_KEPT = 20;
const UPDATE_MILLIS = 1000;

interface OpenPage {
  readonly response: ServerResponse;
  job: WatchedJob | undefined;
  /** Whether it moves on to each new job, until it shows one that has failed. */
  readonly follows: boolean;
}

export class View {
  /** The newest first. */
  jobs: WatchedJob[] = [];
  private readonly pages = new Set<OpenPage>();
  private started = 0;

  /** Without an address it has no pages, and only keeps the figures for `/metrics`. */
  constructor(readonly url?: string) {
    setInterval(() => this.update(), UPDATE_MILLIS).unref();
    process.on('exit', (code) => this.close(Number(process.exitCode ?? code)));
  }

  async run(job: Job, next: Executor): Promise<RunningJob> {
    const watched = new WatchedJob(job, ++this.started, () => this.update());
    try {
      const running = await next({ ...job, gauges: watched.flow.gauges });
      watched.follow(running);
      return running;
    } catch (error) {
      watched.fail(error);
      throw error;
    } finally {
      this.add(watched);
    }
  }

  /** The latest run of a job that was resumed stands for it. */
  get latestRuns(): WatchedJob[] {
    return this.jobs.filter((job) => job === this.jobs.find(({ id }) => id === job.id));
  }

  /** The job that `?job=` names, by its number or its id, or else the newest. */
  jobFor(query: URLSearchParams): WatchedJob | undefined {
    const name = query.get('job');
    return this.jobs.find(({ number, id }) => name === String(number) || name === id) ?? this.jobs.at(0);
  }

  /** Sends the page, as server-sent events, whenever it may have changed. */
  subscribe(response: ServerResponse, query: URLSearchParams): void {
    const open = { response, job: this.jobFor(query), follows: query.has('follow') };
    this.pages.add(open);
    response.on('close', () => this.pages.delete(open));
    this.show(open);
  }

  private add(job: WatchedJob): void {
    const isKept = ({ endTime }: WatchedJob, age: number): boolean =>
      endTime === undefined || age < ENDED_JOBS_KEPT;
    this.jobs = [job, ...this.jobs.filter(isKept)];
    for (const open of this.pages) if (open.follows && open.job?.status !== 'FAILED') open.job = job;
    this.update();
    if (this.url !== undefined) console.warn(`The job "${job.name}" is shown at ${this.url}`);
  }

  private update(): void {
    for (const open of this.pages) if (!open.response.writableNeedDrain) this.show(open);
  }

  private show({ response, job }: OpenPage): void {
    send(response, 'page', page(this.jobs, job));
  }

  private close(exitCode: number): void {
    for (const job of this.jobs) job.abandon();
    for (const open of this.pages) {
      this.show(open);
      send(open.response, 'ended', exitCode);
    }
  }
}

/** Node would hold the bytes until the next tick, which a process that is exiting does not have. */
function send(response: ServerResponse, event: string, data: unknown): void {
  response.socket?.cork();
  response.write(`event: ${event}\ndata: ${JSON.stringify(data)}\n\n`);
  response.socket?.uncork();
}
