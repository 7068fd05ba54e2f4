import { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Worker } from 'node:worker_threads';
import { writeOutput } from '../support/output.js';

/** A worker thread. It boots at once, before there is a job to give it. */
export class Thread {
  readonly worker = new Worker(new URL('./worker.js', import.meta.url), {
    argv: process.argv.slice(2),
    // The caller's loaders, such as tsx, would only slow the start: user code arrives as JavaScript.
    execArgv: [],
  });
  /** Resolves with the reason when the thread ends. */
  readonly exited: Promise<Error>;
  private readonly output: Promise<void>;

  constructor() {
    // Node's own pipe would stop at a broken output, and leave the worker waiting to write.
    this.output = pipeline(
      this.worker.stdout.unpipe(),
      new Writable({ write: (chunk, _encoding, done) => void writeOutput(chunk).then(() => done()) }),
    ).catch(() => {});
    let crash: Error | undefined;
    this.worker.on('error', (error) => (crash ??= error));
    this.exited = new Promise((resolve) =>
      this.worker.on('exit', (code) => {
        const message = `A worker thread exited with code ${code} while the job was running. Functions must not call process.exit().`;
        resolve(crash ?? new Error(message));
      }),
    );
  }

  async terminate(): Promise<void> {
    await this.worker.terminate();
    await this.output;
  }
}
