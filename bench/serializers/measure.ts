import { type ChildProcess, fork } from 'node:child_process';
import { compiledProcess } from '../compiled.js';
import { OPERATIONS, type Result, type Sizes, type Times } from './protocol.js';

export interface Contest {
  readonly workload: string;
  readonly contestants: readonly string[];
  readonly rounds: number;
  /** Whether each process first handles every other workload. */
  readonly history: 'fresh' | 'busy';
}

/** Rounds take turns among the contestants, so that a slow moment hits all alike. Each time is the best round's. */
export async function measure({ workload, contestants, rounds, history }: Contest): Promise<Result[]> {
  const entries: { contestant: string; child: ChildProcess; sizes: Sizes; rounds: Times[] }[] = [];
  for (const contestant of contestants) {
    const child = fork(compiledProcess('contestant-process'), [workload, contestant, history]);
    entries.push({ contestant, child, sizes: await answer<Sizes>(child), rounds: [] });
  }
  for (let round = 0; round < rounds; round++) {
    for (const entry of entries) entry.rounds.push(await answer<Times>(entry.child, 'round'));
  }
  await Promise.all(entries.map(({ child }) => answer(child, 'verify')));
  return entries.map((entry) => ({
    workload,
    contestant: entry.contestant,
    ...entry.sizes,
    ...best(entry.rounds),
  }));
}

function best(rounds: readonly Times[]): Times {
  const timed = OPERATIONS.filter((operation) => operation in rounds[0]);
  return Object.fromEntries(
    timed.map((operation) => [operation, Math.min(...rounds.map((times) => times[operation] ?? Infinity))]),
  );
}

function answer<T>(child: ChildProcess, request?: string): Promise<T> {
  return new Promise((resolve, reject) => {
    const fail = (): void =>
      reject(new Error(`${child.spawnargs.slice(-3).join(' ')} failed; its error is above.`));
    child.once('disconnect', fail);
    child.once('message', (message) => {
      child.off('disconnect', fail);
      resolve(message as T);
    });
    if (request) child.send(request);
  });
}
