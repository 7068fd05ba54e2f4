export interface Timer<Owner> {
  readonly time: number;
  readonly owner: Owner;
  /** Its place in the queue. */
  index: number;
}

/** A binary heap by time, from which any timer can be removed. */
export class TimerQueue<Owner> {
  /** The earliest timer's time; NaN without one, so that nothing is ever due. */
  nextTime = NaN;
  private readonly heap: Timer<Owner>[] = [];

  get size(): number {
    return this.heap.length;
  }

  get first(): Timer<Owner> {
    return this.heap[0];
  }

  all(): Timer<Owner>[] {
    return [...this.heap].sort((a, b) => a.time - b.time);
  }

  add(time: number, owner: Owner): Timer<Owner> {
    const timer = { time, owner, index: this.heap.length };
    this.heap.push(timer);
    this.settle(timer, timer.index);
    return timer;
  }

  remove(timer: Timer<Owner>): void {
    const last = this.heap.pop()!;
    if (last !== timer) this.settle(last, timer.index);
    if (this.heap.length === 0) this.nextTime = NaN;
  }

  /** Puts the timer where it belongs, above or below the vacant place. */
  private settle(timer: Timer<Owner>, vacancy: number): void {
    const { heap } = this;
    const { time } = timer;
    let index = vacancy;
    for (let parent = (index - 1) >> 1; index > 0 && heap[parent].time > time; parent = (index - 1) >> 1) {
      this.place(heap[parent], index);
      index = parent;
    }
    for (let child = 2 * index + 1; child < heap.length; child = 2 * index + 1) {
      if (child + 1 < heap.length && heap[child + 1].time < heap[child].time) child++;
      if (heap[child].time >= time) break;
      this.place(heap[child], index);
      index = child;
    }
    this.place(timer, index);
    this.nextTime = heap[0].time;
  }

  private place(timer: Timer<Owner>, index: number): void {
    this.heap[index] = timer;
    timer.index = index;
  }
}
