import type { Source, SourceContext, SplitPosition } from '../api/source.js';

const ASK_MILLIS = 5000;

/** Keeps a source's latest answer to `lagOf`. Nobody waits for the source, which may have to ask a server. */
export class LagMonitor {
  private lags = new Map<unknown, number>();
  private nextAskAt = 0;

  constructor(
    private readonly source: Source<unknown>,
    private readonly context: SourceContext,
  ) {}

  /** By split. It also asks the source again, if the answer is old. */
  read(positions: readonly SplitPosition[]): ReadonlyMap<unknown, number> {
    if (positions.length > 0 && Date.now() >= this.nextAskAt) void this.ask(positions);
    return this.lags;
  }

  private async ask(positions: readonly SplitPosition[]): Promise<void> {
    this.nextAskAt = Infinity;
    try {
      const lags = await this.source.lagOf!(positions, this.context);
      this.lags = new Map(positions.map(({ split }, index) => [split, lags[index]]));
    } catch {
      // Watching a job must not end it, and no figure is better than a stale one.
      this.lags = new Map();
    }
    this.nextAskAt = Date.now() + ASK_MILLIS;
  }
}
