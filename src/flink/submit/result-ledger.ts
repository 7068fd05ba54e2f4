import { deserialize } from 'node:v8';
import { JobError } from '../../runtime/index.js';
import type { ResultPacket, ResultEvent } from '../result-packets.js';

export type ResultBatch = Extract<ResultEvent, { kind: 'records' }>;

interface Account {
  readonly sender: string;
  nextSequence: number;
  parts: Uint8Array[];
  /** Records that a restart could still repeat, and the barriers between them. */
  held: ResultEvent[];
}

/** Decides which collected records are final, so that each is released once, whatever restarts. */
export class ResultLedger {
  /** By subtask. */
  private readonly accounts = new Map<number, Account>();

  constructor(private readonly waitsForCheckpoints: boolean) {}

  /** Gives the records that the packet releases. */
  add({ subtask, sender, sequence, part, isLastPart }: ResultPacket): ResultBatch[] {
    let account = this.accounts.get(subtask);
    if (account?.sender !== sender) {
      if (account !== undefined && !this.waitsForCheckpoints)
        throw new JobError(
          'The cluster restarted the job, which would repeat collected results. Turn restarts on.',
        );
      this.accounts.set(
        subtask,
        (account = { sender, nextSequence: 0, parts: [], held: account?.held ?? [] }),
      );
    }
    if (sequence < account.nextSequence) return [];
    account.nextSequence++;
    account.parts.push(part);
    if (!isLastPart) return [];
    const events = deserialize(Buffer.concat(account.parts.splice(0))) as ResultEvent[];
    return recordsIn(this.waitsForCheckpoints ? events.flatMap((event) => settle(account, event)) : events);
  }

  /** Gives what is left when the job has finished. */
  finish(): ResultBatch[] {
    return recordsIn([...this.accounts.values()].flatMap((account) => account.held.splice(0)));
  }
}

function settle(account: Account, event: ResultEvent): ResultEvent[] {
  const { held } = account;
  if (event.kind === 'records' || event.kind === 'barrier') {
    held.push(event);
    return [];
  }
  const lastCovered = held.findLastIndex(
    (each) => each.kind === 'barrier' && each.checkpointId <= event.checkpointId,
  );
  if (event.kind === 'start') account.held = [];
  return held.splice(0, lastCovered + 1);
}

function recordsIn(events: readonly ResultEvent[]): ResultBatch[] {
  return events.filter((event) => event.kind === 'records');
}
