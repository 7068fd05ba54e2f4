/** Counts reasons to wait. */
export class Latch {
  holds = 0;
  private waiters: (() => void)[] = [];

  constructor(private readonly onOpen?: () => void) {}

  hold(): void {
    this.holds++;
  }

  release(): void {
    if (--this.holds > 0) return;
    this.onOpen?.();
    if (this.waiters.length > 0) for (const resolve of this.waiters.splice(0)) resolve();
  }

  /** Resolves once nothing holds the latch. */
  async opened(): Promise<void> {
    while (this.holds > 0) await new Promise<void>((resolve) => this.waiters.push(resolve));
  }
}
