import { Configuration, readOption } from '../config/index.js';
import { checkText, invalidArgument, JobError } from '../runtime/index.js';
import type { Transformation } from './transformation.js';

/**
 * An operator that takes records out of the job.
 *
 * @example
 * ```ts
 * env.fromElements('a').sinkTo(FileSink.text('out')).name('archive').uid('archive').setParallelism(1);
 * ```
 * @see docs/streams.md#sinks-and-results
 */
export class DataStreamSink {
  /** @internal */
  constructor(private readonly transformation: Transformation) {}

  /** Sets the name that errors and the web view show for the operator. */
  name(name: string): this {
    this.transformation.name = checkText('name', name);
    return this;
  }

  /** Sets the id by which a changed job finds this operator's stored state. */
  uid(uid: string): this {
    this.transformation.uid = checkText('uid', uid);
    return this;
  }

  /** Sets the number of subtasks. -1 means the job's default. */
  setParallelism(parallelism: number): this {
    const { transformation } = this;
    const checked = readOption('parallelism.default', parallelism, 'setParallelism');
    if (!transformation.isSerial) transformation.parallelism = checked === -1 ? undefined : checked;
    else if (checked > 1)
      throw new JobError(
        `"${transformation.name}" cannot run in parallel. Set the parallelism of the operators after it.`,
      );
    return this;
  }

  /**
   * Sets the configuration that a rich function receives in `open`.
   *
   * @example
   * ```ts
   * declare const post: RichSinkFunction<string>;
   * env.fromElements('a').addSink(post).withParameters(new Configuration({ url: 'https://example.com' }));
   * ```
   */
  withParameters(parameters: Configuration): this {
    if (!(parameters instanceof Configuration))
      throw invalidArgument('withParameters', 'a Configuration', parameters);
    this.transformation.parameters = parameters;
    return this;
  }
}
