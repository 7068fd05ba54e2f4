import { setTimeout as sleep } from 'node:timers/promises';
import { deserialize } from 'node:v8';
import type { TypeSerializer } from '../../../serializers/core/index.js';
import { CollectedResults } from '../../runtime/index.js';
import type { ResultPacket } from '../result-packets.js';
import { bytesInAnswer, fetchRequest } from './java-objects.js';
import type { RestClient } from './rest-client.js';
import { type ResultBatch, ResultLedger } from './result-ledger.js';

const RECEIPT_SIZE = 8;
const RETRY_MILLIS = 50;
const FETCH_MILLIS = 30_000;

/** Fetches a job's collected results from ResultRelay.java, no faster than they are read. */
export class RemoteResults {
  /** Only committed records arrive here, so this queue does not wait for checkpoints. */
  readonly released: CollectedResults;
  private readonly ledger: ResultLedger;
  private currentFetch: AbortController | undefined;
  private hasEnded = false;

  constructor(serializer: () => TypeSerializer<unknown>, waitsForCheckpoints: boolean) {
    this.released = new CollectedResults(serializer, false);
    this.ledger = new ResultLedger(waitsForCheckpoints);
  }

  async fetchAll(rest: RestClient, jobId: string): Promise<void> {
    let receipt: Uint8Array = new Uint8Array();
    while (!this.hasEnded) {
      const answer = await this.fetchNext(rest, jobId, receipt);
      if (answer === undefined || answer.length === 0 || this.hasEnded) continue;
      receipt = answer.subarray(0, RECEIPT_SIZE);
      await this.release(this.ledger.add(deserialize(answer.subarray(RECEIPT_SIZE)) as ResultPacket));
    }
  }

  /** A job finishes only when all its packets have been confirmed. */
  end({ hasFinished }: { hasFinished: boolean }): void {
    this.hasEnded = true;
    this.currentFetch?.abort();
    if (hasFinished) void this.release(this.ledger.finish());
    this.released.end();
  }

  /** It fails while the job is starting or has ended. Whoever watches the job's status notices real trouble. */
  private async fetchNext(rest: RestClient, jobId: string, receipt: Uint8Array): Promise<Buffer | undefined> {
    const fetching = (this.currentFetch = new AbortController());
    const timer = setTimeout(() => fetching.abort(), FETCH_MILLIS);
    try {
      const answer = await rest.requestOnce<{ serializedCoordinationResult: string }>(
        'POST',
        `/jobs/${jobId}/coordinators/drey-results`,
        { serializedCoordinationRequest: fetchRequest(receipt) },
        fetching.signal,
      );
      return bytesInAnswer(answer.serializedCoordinationResult);
    } catch {
      return sleep(RETRY_MILLIS, undefined);
    } finally {
      clearTimeout(timer);
    }
  }

  /** Resolves when the reader wants more. */
  private async release(batches: readonly ResultBatch[]): Promise<void> {
    const credits = batches.map(
      (batch) =>
        new Promise((resolve) =>
          this.released.receive(0, { ...batch, watermark: NaN, idle: false }, resolve),
        ),
    );
    await Promise.all(credits);
  }
}
