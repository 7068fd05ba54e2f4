import type { AsyncMapSpec } from '../job/program.js';
import { Queue } from '../support/queue.js';
import { timerDelay } from '../support/timer-delay.js';
import { type Locator, recordLocator } from '../task/failed-record.js';
import type { Operator, OperatorContext } from '../task/operator.js';
import { callable, type Callable } from '../task/user-code.js';
import { retainer } from './retain.js';

interface Request {
  /** The input, and then the result. */
  value: unknown;
  readonly locate: Locator | undefined;
  readonly timestamp: number;
  /** The watermark when the record came. It must not pass a record that is still here. */
  readonly watermark: number;
  deadline: number;
  status: 'waiting' | 'running' | 'answered' | 'emitted';
}

export class AsyncMapOperator implements Operator {
  /** In arrival order, from the oldest that has not been emitted. */
  private readonly requests = new Queue<Request>();
  private readonly notStarted = new Queue<Request>();
  /** The requests that have started and not been emitted. */
  private inFlight = 0;
  private deadlineTimer: NodeJS.Timeout | undefined;
  private readonly map: Callable;
  private readonly locator: () => Locator | undefined;
  private readonly retain: (value: unknown) => unknown;

  constructor(
    private readonly context: OperatorContext,
    private readonly spec: AsyncMapSpec,
  ) {
    this.map = callable(spec.fn, 'map');
    this.retain = retainer(context);
    this.locator = recordLocator(context.task, context.node);
  }

  readonly process = (value: unknown): void => {
    const { timestamp, watermark } = this.context.inputTime;
    const request: Request = {
      value: this.retain(value),
      locate: this.locator(),
      timestamp,
      watermark,
      deadline: Infinity,
      status: 'waiting',
    };
    this.context.task.unfinishedWork.hold();
    this.requests.push(request);
    if (this.inFlight < this.spec.concurrency) this.begin(request);
    else this.notStarted.push(request);
  };

  propagate(): void {
    const { inputTime, outputTime } = this.context;
    const oldest = this.requests.first;
    outputTime.watermark = (oldest ?? inputTime).watermark;
    outputTime.idle = oldest === undefined && inputTime.idle;
  }

  close(): void {
    clearTimeout(this.deadlineTimer);
  }

  private begin(request: Request): void {
    const { task, node } = this.context;
    const { concurrency, timeout } = this.spec;
    request.status = 'running';
    if (++this.inFlight === concurrency) {
      task.pressure.hold();
      task.probe?.awaits(node, 1);
    }
    if (timeout !== undefined) {
      request.deadline = performance.now() + timeout;
      this.deadlineTimer ??= setTimeout(() => this.checkDeadline(), timerDelay(timeout));
    }
    const fail = (error: unknown): void => task.fail(error, node, request);
    try {
      Promise.resolve(this.map(request.value)).then((result) => {
        try {
          if (!task.signal.aborted) this.answer(request, result);
        } catch (error) {
          task.fail(error, node);
        }
      }, fail);
    } catch (error) {
      task.blame(error, node, request);
      throw error;
    }
  }

  private answer(request: Request, result: unknown): void {
    request.value = result;
    request.status = 'answered';
    if (!this.spec.ordered) this.emit(request);
    for (let oldest = this.requests.first; oldest !== undefined; oldest = this.requests.first) {
      if (oldest.status === 'answered') this.emit(oldest);
      if (oldest.status !== 'emitted') break;
      this.requests.shift();
    }
    this.context.task.host.wake();
  }

  private emit(request: Request): void {
    const { task, node, outputTime, emit } = this.context;
    this.propagate();
    outputTime.timestamp = request.timestamp;
    emit(request.value);
    request.value = undefined;
    request.status = 'emitted';
    if (this.inFlight-- === this.spec.concurrency) {
      task.probe?.awaits(node, -1);
      task.pressure.release();
    }
    if (this.notStarted.size > 0) this.begin(this.notStarted.shift());
    task.unfinishedWork.release();
  }

  /** Requests start in order, so the oldest has the first deadline. */
  private checkDeadline(): void {
    const { task, node } = this.context;
    const oldest = this.requests.first;
    this.deadlineTimer = undefined;
    if (oldest === undefined) return;
    const remaining = oldest.deadline - performance.now();
    if (remaining > 0) {
      this.deadlineTimer = setTimeout(() => this.checkDeadline(), timerDelay(remaining));
      return;
    }
    const message = `The function of "${node.name}" timed out after ${this.spec.timeout} ms. Raise the timeout of mapAsync.`;
    task.fail(Object.assign(new Error(message), { name: 'TimeoutError' }), node, oldest);
  }
}
