// Keys of different kinds, such as 7 and 7n, are never equal. Where no type says what two inputs' keys are, only the
// records can show that the inputs will never meet.
import { JobError } from '../api/job-error.js';
import { describeKeyKind } from '../state/keys.js';
import type { KeyOf } from './operator.js';

/** With this many keys from each input, one subtask's keys are taken to be representative. */
const SAMPLE_SIZE = 100;
const MAX_KINDS = 32;

/** For each of two inputs, the kinds of key that it has had, such as `number` or `{ id: string }`. */
export type KindsByInput = readonly [readonly string[], readonly string[]];

/** Watches the keys of one subtask of an operator with two inputs, until it finds a kind that both have. */
export class KeyKinds {
  readonly seen: [string[], string[]] = [[], []];
  private readonly counts = [0, 0];
  private canMeet = false;

  constructor(
    private readonly operator: string,
    private readonly isOnlySubtask: boolean,
  ) {}

  watch(input: number, keyOf: KeyOf): KeyOf {
    return (value) => {
      const key = keyOf(value);
      if (!this.canMeet) this.note(input, key);
      return key;
    };
  }

  /** For when event time has moved on, and a window may have closed without pairs. */
  checkIfConclusive(): void {
    if (!this.canMeet && (this.isOnlySubtask || Math.min(...this.counts) >= SAMPLE_SIZE))
      assertKeysCanMeet(this.operator, [this.seen]);
  }

  private note(input: number, key: unknown): void {
    const count = ++this.counts[input];
    // Outlining an object is slow, and one input may run far ahead of the other.
    if (count > 10 * SAMPLE_SIZE && typeof key === 'object') return;
    const [kind, kinds] = [describeKeyKind(key), this.seen[input]];
    if (!kinds.includes(kind)) {
      kinds.push(kinds.length < MAX_KINDS ? kind : '?');
      this.canMeet = haveCommonKind(...this.seen);
    }
    if (count === 10 * SAMPLE_SIZE) this.checkIfConclusive();
  }
}

export function assertKeysCanMeet(operator: string, bySubtask: readonly KindsByInput[]): void {
  const [first, second] = [0, 1].map((input) => [...new Set(bySubtask.flatMap((kinds) => kinds[input]))]);
  if (first.length === 0 || second.length === 0 || haveCommonKind(first, second)) return;
  throw new JobError(
    `The keys of "${operator}" can never be equal: its first input gives ${first.join(' or ')}, and its second gives ` +
      `${second.join(' or ')}. Convert one of them in its key selector. If keys of several kinds are meant, give the ` +
      'keys the type Types.GENERIC().',
  );
}

/** A `?` is a missing part of a key, which could be of any kind. */
function haveCommonKind(first: readonly string[], second: readonly string[]): boolean {
  return (
    [...first, ...second].some((kind) => kind.includes('?')) || first.some((kind) => second.includes(kind))
  );
}
