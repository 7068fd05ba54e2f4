const FASTEST_GROWTH = 4;

/** Learns how many records take about a given time. It starts low, since a record may take any time at all. */
export class Pace {
  limit: number;

  constructor(
    private readonly targetMillis: number,
    initial: number,
    private readonly highest: number,
  ) {
    this.limit = initial;
  }

  observe(count: number, millis: number): void {
    if (count === 0) return;
    const fitting = Math.ceil((count * this.targetMillis) / millis);
    if (millis > this.targetMillis) this.limit = Math.min(fitting, this.limit);
    else this.limit = Math.max(this.limit, Math.min(fitting, FASTEST_GROWTH * count, this.highest));
  }
}
