/** Up to here, comparing with each entry is quicker than hashing. */
const LONGEST_SCAN = 128;
/** Up to here, a loop is quicker than a call of `indexOf`. */
const LONGEST_LOOP = 12;
const LAST = LONGEST_SCAN - 1;

/** Numbers objects in the order in which they first appear. */
export class IdentityTable {
  size = 0;
  /** Filled from the end, as `indexOf`, which is quicker than a loop, can be told only where to start. */
  private readonly first = Array.from<object | undefined>({ length: LONGEST_SCAN });
  private all: Map<object | undefined, number> | undefined = undefined;

  /** Returns the object's number. A new object gets the next number, and the result is then -1. */
  findOrAdd(entry: object): number {
    const { first, size } = this;
    if (size >= LONGEST_SCAN) return this.findOrAddHashed(entry);
    const found = size > LONGEST_LOOP ? first.indexOf(entry, LONGEST_SCAN - size) : this.findAmongFew(entry);
    if (found !== -1) return LAST - found;
    first[LAST - size] = entry;
    this.size = size + 1;
    return -1;
  }

  /** A quick test. It gives false for every number beyond the scanned entries, even if the number is right. */
  hasNumber(entry: object, number: number): boolean {
    return number < LONGEST_SCAN && this.first[LAST - number] === entry;
  }

  clear(): void {
    const { first } = this;
    for (let index = Math.max(0, LONGEST_SCAN - this.size); index < LONGEST_SCAN; index++)
      first[index] = undefined;
    this.size = 0;
    this.all = undefined;
  }

  private findAmongFew(entry: object): number {
    const { first } = this;
    for (let index = LONGEST_SCAN - this.size; index < LONGEST_SCAN; index++)
      if (first[index] === entry) return index;
    return -1;
  }

  private findOrAddHashed(entry: object): number {
    const all = (this.all ??= new Map(this.first.map((known, index) => [known, LAST - index])));
    const number = all.get(entry);
    if (number !== undefined) return number;
    all.set(entry, this.size++);
    return -1;
  }
}

const LONGEST_KEPT = 1024;

/** The objects of one record, by number. Clearing it keeps its memory, but none of the objects. */
export class ObjectList {
  size = 0;
  private entries: unknown[] = [undefined];

  add<T>(entry: T): T {
    this.entries[this.size++] = entry;
    return entry;
  }

  replace<T>(index: number, entry: T): T {
    return (this.entries[index] = entry);
  }

  at(index: number): unknown {
    return this.entries[index];
  }

  clear(): void {
    const { entries, size } = this;
    if (size > LONGEST_KEPT) this.entries = [undefined];
    else for (let index = 0; index < size; index++) entries[index] = undefined;
    this.size = 0;
  }
}
