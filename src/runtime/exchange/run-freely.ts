import { setImmediate as nextTurn } from 'node:timers/promises';
import { Pace } from './pace.js';
import type { Subtask } from './subtask.js';

/** How long a task keeps the thread before the others, and messages, get a turn. */
const TURN_MILLIS = 1;
const MAX_RECORDS_PER_STEP = 1024;

/** How long a record or watermark waits for its frame to fill. */
const FLUSH_MILLIS = 10;

/** Runs a subtask whenever it has work, whatever the thread's other subtasks do. Returns the function that wakes it. */
export function runFreely(subtask: Subtask): () => void {
  const { signal } = subtask.task;
  const pace = new Pace(TURN_MILLIS, 1, MAX_RECORDS_PER_STEP);
  let awaken: (() => void) | undefined;
  let isFlushDue = false;

  const flush = (): void => {
    isFlushDue = false;
    subtask.flush();
  };

  const loop = async (): Promise<void> => {
    for (let turnStart = performance.now(); !signal.aborted;) {
      if (!isFlushDue && subtask.outputs.length > 0) setTimeout(flush, FLUSH_MILLIS);
      isFlushDue = true;
      const start = performance.now();
      const count = subtask.advance(pace.limit);
      if (count < 0) await new Promise<void>((resolve) => (awaken = resolve));
      else pace.observe(count, performance.now() - start);
      if (performance.now() - turnStart >= TURN_MILLIS) {
        await nextTurn();
        turnStart = performance.now();
      }
    }
  };

  void loop();
  return () => {
    awaken?.();
    awaken = undefined;
  };
}
