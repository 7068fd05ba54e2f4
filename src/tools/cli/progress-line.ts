import { fstatSync } from 'node:fs';
import type { Job, RunningJob } from '../../runtime/index.js';
import { asDuration, counted, Meter, roughly, sum } from '../web/index.js';

const REDRAW_MILLIS = 500;
const ERASE_LINE = '\r\x1b[2K';

/** The terminal's last line, which says how the running jobs are doing and gives way to any other output. */
export class ProgressLine {
  private readonly descriptions = new Set<() => string>();
  private readonly write = process.stderr.write.bind(process.stderr);
  private isDrawn = false;
  private isMidLine = false;

  /** Undefined without a terminal, and where a pipe's reader may be writing to it. */
  static forTerminal(): ProgressLine | undefined {
    const { stdout, stderr, env } = process;
    const isWanted = stderr.isTTY && env.TERM !== 'dumb' && !fstatSync(stdout.fd).isFIFO();
    return isWanted ? new ProgressLine() : undefined;
  }

  private constructor() {
    for (const stream of [process.stdout, process.stderr]) if (stream.isTTY) this.eraseBeforeWritesTo(stream);
    setInterval(() => this.draw(), REDRAW_MILLIS).unref();
    process.on('exit', () => this.erase());
  }

  follow(job: Job, running: RunningJob): void {
    const startedAt = performance.now();
    const elapsed = (): string => asDuration(performance.now() - startedAt);
    const read = new Meter();
    const describe = (): string => [job.name, elapsed(), ...progressFigures(running, read)].join(' · ');
    this.descriptions.add(describe);
    running.result
      .then(() =>
        console.warn([`${job.name} finished in ${elapsed()}`, ...progressFigures(running, read)].join(' · ')),
      )
      .catch(() => {})
      .finally(() => {
        this.descriptions.delete(describe);
        this.erase();
      });
  }

  private eraseBeforeWritesTo(stream: NodeJS.WriteStream): void {
    const write = stream.write;
    stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
      this.erase();
      if (chunk.length > 0) this.isMidLine = !['\n', 0x0a].includes(chunk.at(-1)!);
      return Reflect.apply(write, stream, [chunk, ...rest]) as boolean;
    };
  }

  private draw(): void {
    if (this.descriptions.size === 0 || this.isMidLine) return;
    const line = Array.from(this.descriptions, (describe) => describe()).join(' | ');
    // Without wrapping, a line of any width is one row to erase.
    this.write(`${ERASE_LINE}\x1b[?7l${line.replace(/\p{Cc}/gu, ' ')}\x1b[?7h`);
    this.isDrawn = true;
  }

  private erase(): void {
    if (this.isDrawn) this.write(ERASE_LINE);
    this.isDrawn = false;
  }
}

function progressFigures(running: RunningJob, read: Meter): string[] {
  const progress = running.progress?.();
  if (progress === undefined) return ['on the cluster'];
  const { status, recordsRead, completedCheckpoints, restarts } = progress;
  read.read(sum(recordsRead));
  return [
    `${counted(read.total, 'record')} read`,
    status === 'RUNNING' && `${roughly(read.perSecond)}/s`,
    completedCheckpoints > 0 && counted(completedCheckpoints, 'checkpoint'),
    restarts > 0 && counted(restarts, 'restart'),
    (status === 'RESTARTING' || status === 'CANCELLING') && status.toLowerCase(),
  ].filter((fact) => fact !== false);
}
