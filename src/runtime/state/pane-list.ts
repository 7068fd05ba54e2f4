const SMALL_PAGE_SIZE = 32;

/** One window of one key. */
export interface Pane {
  start: number;
  /** Must not change while the pane is in a list. */
  end: number;
  contents: unknown;
}

interface Page {
  readonly ends: number[];
  readonly panes: Pane[];
}

/** A key's windows in the order of their ends. They sit in pages, so that adding one moves few others. */
export class PaneList {
  size = 0;
  private readonly pages: Page[] = [];
  // The last two that were used. Records come in runs of similar times, from one producer and then another.
  private recent: Pane | undefined = undefined;
  private lessRecent: Pane | undefined = undefined;

  get first(): Pane | undefined {
    return this.pages.at(0)?.panes[0];
  }

  endingAt(end: number): Pane | undefined {
    if (this.recent?.end === end) return this.recent;
    const pane = this.lessRecent?.end === end ? this.lessRecent : this.firstEndingFrom(end);
    return pane?.end === end ? this.use(pane) : undefined;
  }

  /** The first that ends at that time or later. */
  firstEndingFrom(end: number): Pane | undefined {
    const page = this.pages.at(this.pageIndex(end));
    return page?.panes.at(lowerBound(page.ends, end));
  }

  /** No other pane may have the same end. */
  add(pane: Pane): void {
    const { end } = this.use(pane);
    if (this.size++ === 0) {
      this.pages[0] = { ends: [end], panes: [pane] };
      return;
    }
    const pageIndex = this.pageIndex(end);
    const { ends, panes } = this.pages[pageIndex];
    let index = ends.length;
    for (; index > 0 && ends[index - 1] > end; index--) {
      ends[index] = ends[index - 1];
      panes[index] = panes[index - 1];
    }
    ends[index] = end;
    panes[index] = pane;
    // Pages grow with the list, or moving the pages would take over.
    if (ends.length <= SMALL_PAGE_SIZE || ends.length ** 3 <= 8 * this.size) return;
    const half = ends.length >> 1;
    this.pages.splice(pageIndex + 1, 0, { ends: ends.splice(half), panes: panes.splice(half) });
  }

  remove(pane: Pane): void {
    this.size--;
    if (this.recent === pane) this.recent = undefined;
    if (this.lessRecent === pane) this.lessRecent = undefined;
    const pageIndex = this.pageIndex(pane.end);
    const { ends, panes } = this.pages[pageIndex];
    // Windows close from the front, so that is the short way.
    for (let index = lowerBound(ends, pane.end); index > 0; index--) {
      ends[index] = ends[index - 1];
      panes[index] = panes[index - 1];
    }
    ends.shift();
    panes.shift();
    if (ends.length === 0) this.pages.splice(pageIndex, 1);
  }

  all(): Pane[] {
    return this.pages.flatMap((page) => page.panes);
  }

  private use(pane: Pane): Pane {
    this.lessRecent = this.recent ?? this.lessRecent;
    return (this.recent = pane);
  }

  /** The first page that reaches the time, or else the last. */
  private pageIndex(end: number): number {
    const { pages } = this;
    if (pages.length < 2 || lastEnd(pages[0]) >= end) return 0;
    let low = 1;
    for (let high = pages.length - 1; low < high;) {
      const middle = (low + high) >> 1;
      if (lastEnd(pages[middle]) < end) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

function lastEnd({ ends }: Page): number {
  return ends[ends.length - 1];
}

function lowerBound(ends: readonly number[], end: number): number {
  let index = 0;
  while (index < ends.length && ends[index] < end) index++;
  return index;
}
