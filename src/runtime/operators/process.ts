import { describeValue } from '../../../serializers/core/index.js';
import type { OnTimerContext, TimeDomain, TimerService } from '../api/functions.js';
import { JobError } from '../api/job-error.js';
import type { UserFunction } from '../job/program.js';
import type { KeyedStore } from '../state/keyed-store.js';
import { monomorphic } from '../task/monomorphic.js';
import { type Emit, forEachInput, type Operator, type OperatorContext } from '../task/operator.js';
import {
  type Callable,
  collecting,
  createCollector,
  createSideOutput,
  type ScopedCollector,
  synchronous,
} from '../task/user-code.js';
import { withKey } from './transforms.js';

export function createProcess(context: OperatorContext, fn: UserFunction): Operator {
  const { inputTime } = context;
  const out = createCollector(context.emit);
  const onTimer = 'onTimer' in fn ? synchronous(context, fn, 'onTimer') : undefined;
  const timerService = createTimerService(context, onTimer !== undefined);
  let firing: TimeDomain = 'EVENT_TIME';
  const userContext: OnTimerContext<unknown> = {
    timestamp: () => (Number.isNaN(inputTime.timestamp) ? undefined : inputTime.timestamp),
    timerService: () => timerService,
    output: createSideOutput(context, out),
    getCurrentKey: () => storeOf(context).requireCurrent().key,
    timeDomain: () => firing,
  };
  const handleTimer = onTimer && collecting(context, onTimer, out);
  return {
    ...forEachInput(context, (input) => {
      const handle = collecting(context, synchronous(context, fn, `processElement${input.suffix}`), out);
      return withKey(context, input, monomorphic(processing)(handle, userContext, out));
    }),
    onTimer(time, domain) {
      firing = domain;
      handleTimer?.(time, userContext, out);
    },
  };
}

function processing(handle: Callable, userContext: object, out: ScopedCollector): Emit {
  return (value) => handle(value, userContext, out);
}

function createTimerService(context: OperatorContext, hasOnTimer: boolean): TimerService {
  const register = (domain: TimeDomain, time: number): void => {
    const store = storeOf(context);
    if (!hasOnTimer) {
      throw new JobError(
        `"${context.node.name}" sets a timer, but has no onTimer. Extend KeyedProcessFunction.`,
      );
    }
    if (typeof time !== 'number' || Number.isNaN(time)) {
      throw new JobError(
        `A timer's time must be a number of milliseconds, got ${describeValue(time)}. ` +
          "If it comes from the record's timestamp, call assignTimestampsAndWatermarks before keyBy.",
      );
    }
    store.addTimer(domain, store.requireCurrent(), time);
  };
  const remove = (domain: TimeDomain, time: number): void => {
    const store = storeOf(context);
    store.removeTimer(domain, store.requireCurrent(), time);
  };
  return {
    currentProcessingTime: context.task.now,
    currentWatermark: () => (context.store ?? context.inputTime).watermark,
    registerEventTimeTimer: (time) => register('EVENT_TIME', time),
    registerProcessingTimeTimer: (time) => register('PROCESSING_TIME', time),
    deleteEventTimeTimer: (time) => remove('EVENT_TIME', time),
    deleteProcessingTimeTimer: (time) => remove('PROCESSING_TIME', time),
  };
}

function storeOf({ store, node }: OperatorContext): KeyedStore {
  if (store !== undefined) return store;
  throw new JobError(
    `"${node.name}" uses a key or a timer, but its input is not keyed. Call keyBy before it.`,
  );
}
