const MAX_PAGE_SIZE = 256;

interface Page<V> {
  readonly keys: number[];
  readonly values: V[];
}

/** A map in the order of its number keys. Entries sit in pages, so that adding one moves few others. */
export class SortedMap<V> {
  size = 0;
  private readonly pages: Page<V>[] = [];

  get(key: number): V | undefined {
    const page = this.pages.at(this.pageIndex(key));
    if (page === undefined) return undefined;
    const index = lowerBound(page.keys, key);
    return page.keys[index] === key ? page.values[index] : undefined;
  }

  /** The value under the lowest key that is not below `key`. */
  ceiling(key: number): V | undefined {
    const page = this.pages.at(this.pageIndex(key));
    return page?.values.at(lowerBound(page.keys, key));
  }

  /** Adds an entry under a key that is not in the map. */
  set(key: number, value: V): void {
    this.size++;
    if (this.size === 1) {
      this.pages[0] = { keys: [key], values: [value] };
      return;
    }
    const pageIndex = this.pageIndex(key);
    const { keys, values } = this.pages[pageIndex];
    const index = lowerBound(keys, key);
    keys.splice(index, 0, key);
    values.splice(index, 0, value);
    if (keys.length <= MAX_PAGE_SIZE) return;
    const half = MAX_PAGE_SIZE / 2;
    this.pages.splice(pageIndex + 1, 0, { keys: keys.splice(half), values: values.splice(half) });
  }

  /** Removes the entry under a key that is in the map. */
  delete(key: number): void {
    this.size--;
    const pageIndex = this.pageIndex(key);
    const { keys, values } = this.pages[pageIndex];
    const index = lowerBound(keys, key);
    keys.splice(index, 1);
    values.splice(index, 1);
    if (keys.length === 0) this.pages.splice(pageIndex, 1);
  }

  values(): V[] {
    return this.pages.flatMap((page) => page.values);
  }

  /** The first page that reaches the key, or else the last. */
  private pageIndex(key: number): number {
    let low = 0;
    for (let high = this.pages.length - 1; low < high;) {
      const middle = (low + high) >> 1;
      if (this.pages[middle].keys.at(-1)! < key) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

function lowerBound(keys: readonly number[], key: number): number {
  let low = 0;
  for (let high = keys.length; low < high;) {
    const middle = (low + high) >> 1;
    if (keys[middle] < key) low = middle + 1;
    else high = middle;
  }
  return low;
}
