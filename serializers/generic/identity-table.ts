/** Up to here, comparing with each entry is quicker than hashing. */
const LONGEST_SCAN = 32;

/** Numbers objects in the order in which they first appear. */
export class IdentityTable {
  size = 0;
  private readonly first = new Array<object | undefined>(LONGEST_SCAN).fill(undefined);
  private all: Map<object | undefined, number> | undefined = undefined;

  /** The object's number. If it has none, the answer is -1 and it gets the next. */
  findOrAdd(entry: object): number {
    const { first, size } = this;
    if (size >= LONGEST_SCAN) return this.findOrAddHashed(entry);
    for (let index = 0; index < size; index++) if (first[index] === entry) return index;
    first[size] = entry;
    this.size = size + 1;
    return -1;
  }

  clear(): void {
    const { first } = this;
    for (let index = Math.min(this.size, LONGEST_SCAN) - 1; index >= 0; index--) first[index] = undefined;
    this.size = 0;
    this.all = undefined;
  }

  private findOrAddHashed(entry: object): number {
    const all = (this.all ??= new Map(this.first.map((known, index) => [known, index])));
    const index = all.get(entry);
    if (index !== undefined) return index;
    all.set(entry, this.size++);
    return -1;
  }
}
