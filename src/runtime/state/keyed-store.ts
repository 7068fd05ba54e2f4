import { describeValue, type TypeSerializer } from '../../../serializers/core/index.js';
import { hashString } from '../../../serializers/model/index.js';
import type { TimeDomain } from '../api/functions.js';
import { CheckpointError, JobError } from '../api/job-error.js';
import { type KeyType, describeKeyKind } from './keys.js';
import type { Stamped, StateLayout } from './layouts.js';
import { type Timer, TimerQueue } from './timer-queue.js';

const MAX_RECENT_SLOTS = 2 ** 18;
const RECENT_SLOTS_PER_KEY = 16;

/** A key's timers on one clock, by time. Most keys have one, which needs no map. */
type Timers = Timer<KeyEntry> | Map<number, Timer<KeyEntry>> | undefined;

/** Everything that one key has. */
export class KeyEntry {
  eventTimers: Timers = undefined;
  processingTimers: Timers = undefined;
  /** When to look for its state that has outlived its time to live. */
  expiry: Timer<KeyEntry> | undefined = undefined;
  /** Whether it is among the store's changes. */
  isChanged = false;
  /** Most operators have one state. Holding it here saves a cache miss for each record. */
  private first: unknown = undefined;
  private others: unknown[] | undefined = undefined;

  constructor(
    readonly key: unknown,
    readonly identity: unknown,
    readonly hash: number,
  ) {}

  /** What the key holds of a state; undefined for nothing. */
  get(slot: number): unknown {
    return slot === 0 ? this.first : this.others?.[slot - 1];
  }

  set<Held>(slot: number, held: Held): Held {
    if (slot === 0) this.first = held;
    else (this.others ??= [])[slot - 1] = held;
    return held;
  }

  get isEmpty(): boolean {
    if (this.first !== undefined || this.eventTimers || this.processingTimers) return false;
    return this.others === undefined || this.others.every((held) => held === undefined);
  }

  timers(domain: TimeDomain): Timers {
    return domain === 'EVENT_TIME' ? this.eventTimers : this.processingTimers;
  }

  timerTimes(domain: TimeDomain): number[] {
    const timers = this.timers(domain);
    if (timers === undefined) return [];
    return timers instanceof Map ? [...timers.keys()] : [timers.time];
  }

  setTimers(domain: TimeDomain, timers: Timers): void {
    if (domain === 'EVENT_TIME') this.eventTimers = timers;
    else this.processingTimers = timers;
  }
}

export interface DeclaredState {
  readonly name: string;
  readonly layout: StateLayout;
  readonly serializers: readonly TypeSerializer<unknown>[];
  /** In milliseconds. With one, each value that the state holds is `Stamped`. */
  readonly timeToLive?: number;
}

/** One subtask's keyed state and timers, as live objects. */
export class KeyedStore {
  readonly states: DeclaredState[] = [];
  readonly eventTimers = new TimerQueue<KeyEntry>();
  readonly processingTimers = new TimerQueue<KeyEntry>();
  readonly entries = new Map<unknown, KeyEntry>();
  /** The entry of the record or timer at hand. */
  current: KeyEntry | undefined = undefined;
  /** Event-time timers up to here have fired. */
  watermark = -Infinity;
  /**
   * The id of the job that produced these keys. After a restore it is the earlier job's id, until a record shows that
   * the restored keys still have the right form.
   */
  keysJobId: string;
  /** Text keys by their hash. A `Map` leaves compiled code to hash a string that has just been decoded. */
  private recent: (KeyEntry | undefined)[] = [undefined];
  private readonly expiries = new TimerQueue<KeyEntry>();
  private changes: KeyEntry[] | undefined = undefined;
  private isSealed = false;

  constructor(
    readonly keys: KeyType,
    /** Whether keys of that hash belong to this subtask. */
    readonly owns: (hash: number) => boolean,
    readonly jobId: string,
    /** The processing time. */
    readonly now: () => number,
  ) {
    this.keysJobId = jobId;
  }

  /** Gives the state's slot in each entry. */
  declare(declared: DeclaredState): number {
    const { name, layout, timeToLive } = declared;
    const slot = this.states.findIndex((state) => state.name === name);
    if (
      slot >= 0 &&
      (this.states[slot].layout.kind !== layout.kind || this.states[slot].timeToLive !== timeToLive)
    ) {
      throw new JobError(
        `The state "${name}" is declared twice, as different kinds or with different times to live. Give each its own name.`,
      );
    }
    if (slot >= 0) return slot;
    if (this.isSealed) {
      throw new JobError(
        `The state "${name}" was declared while records were running. Declare it in open(), so that it can be restored.`,
      );
    }
    return this.states.push(declared) - 1;
  }

  /** Ends the declaring of states. */
  seal(): void {
    this.isSealed = true;
  }

  /** Makes the key's entry the current one. Call `release` afterwards, unless the entry is sure to hold something. */
  select(key: unknown): KeyEntry {
    const recent =
      typeof key === 'string' ? this.recent[hashString(key) & (this.recent.length - 1)] : undefined;
    return this.enter(recent !== undefined && recent.key === key ? recent : this.find(key));
  }

  enter(entry: KeyEntry): KeyEntry {
    if (this.changes !== undefined) noteChange(this.changes, entry);
    return (this.current = entry);
  }

  /** Leaves the current entry, and forgets it if it holds nothing. */
  release(): void {
    const entry = this.current!;
    this.current = undefined;
    if (!entry.isEmpty) return;
    this.entries.delete(entry.identity);
    if (entry.expiry !== undefined) this.expiries.remove(entry.expiry);
    entry.expiry = undefined;
    this.recent[entry.hash & (this.recent.length - 1)] = undefined;
  }

  /** The current entry, for user code. */
  requireCurrent(): KeyEntry {
    if (this.current !== undefined) return this.current;
    throw new JobError(
      'Keyed state and timers need a current key. Use them while handling a record or a timer.',
    );
  }

  /** Adds an entry without values. The key must not be shared with a record. */
  insert(key: unknown, identity: unknown, hash: number): KeyEntry {
    const entry = new KeyEntry(key, identity, hash);
    this.entries.set(identity, entry);
    return entry;
  }

  /** From now on, remembers which keys are touched. */
  trackChanges(): void {
    this.changes ??= [];
  }

  /** The entries touched since the last call, in order. An empty one was removed; its key may come again later. */
  takeChanges(): KeyEntry[] {
    const changes = this.changes?.splice(0) ?? [];
    for (const entry of changes) entry.isChanged = false;
    return changes;
  }

  queue(domain: TimeDomain): TimerQueue<KeyEntry> {
    return domain === 'EVENT_TIME' ? this.eventTimers : this.processingTimers;
  }

  addTimer(domain: TimeDomain, entry: KeyEntry, time: number): void {
    const timers = entry.timers(domain);
    if (timers === undefined) return entry.setTimers(domain, this.queue(domain).add(time, entry));
    if (timerAt(timers, time) !== undefined) return;
    const byTime = timers instanceof Map ? timers : new Map([[timers.time, timers]]);
    entry.setTimers(domain, byTime.set(time, this.queue(domain).add(time, entry)));
  }

  /** Returns whether there was such a timer. */
  removeTimer(domain: TimeDomain, entry: KeyEntry, time: number): boolean {
    const timers = entry.timers(domain);
    const timer = timerAt(timers, time);
    if (timer === undefined) return false;
    this.queue(domain).remove(timer);
    if (timers instanceof Map && timers.size > 1) timers.delete(time);
    else entry.setTimers(domain, undefined);
    return true;
  }

  /** For an operator that keeps one timer for each key: brings that timer forward to the time. */
  wakeBy(domain: TimeDomain, entry: KeyEntry, time: number): void {
    const timer = entry.timers(domain) as Timer<KeyEntry> | undefined;
    if (timer !== undefined && timer.time <= time) return;
    if (timer !== undefined) this.queue(domain).remove(timer);
    entry.setTimers(domain, this.queue(domain).add(time, entry));
  }

  /** Has `removeExpired` look at the entry at that time, or earlier. */
  expireBy(entry: KeyEntry, time: number): void {
    if (entry.expiry !== undefined && entry.expiry.time <= time) return;
    if (entry.expiry !== undefined) this.expiries.remove(entry.expiry);
    entry.expiry = this.expiries.add(time, entry);
  }

  /**
   * A key with unexpired values is checked again after a whole time to live, so scanning a large map costs no more than
   * writing it.
   */
  removeExpired(): void {
    const { expiries, states } = this;
    const now = expiries.size > 0 ? this.now() : NaN;
    while (expiries.nextTime <= now) {
      const entry = this.enter(expiries.first.owner);
      expiries.remove(expiries.first);
      entry.expiry = undefined;
      for (let slot = 0; slot < states.length; slot++) {
        const { layout, timeToLive } = states[slot];
        const held = entry.get(slot);
        if (timeToLive === undefined || held === undefined) continue;
        const kept = layout.filter!(held, (value) => (value as Stamped).time + timeToLive > now);
        if (entry.set(slot, kept) !== undefined) this.expireBy(entry, now + timeToLive);
      }
      this.release();
    }
  }

  private find(key: unknown): KeyEntry {
    const identity = this.keys.identity.of(key);
    if (this.keysJobId !== this.jobId) this.assertSameKindAsRestoredKeys(key);
    const entry = this.entries.get(identity) ?? this.create(key, identity);
    if (typeof key !== 'string') return entry;
    if (this.recent.length < Math.min(RECENT_SLOTS_PER_KEY * this.entries.size, MAX_RECENT_SLOTS)) {
      this.recent = new Array<undefined>(4 * this.recent.length).fill(undefined);
    }
    this.recent[entry.hash & (this.recent.length - 1)] = entry;
    return entry;
  }

  private create(key: unknown, identity: unknown): KeyEntry {
    const hash = this.keys.hash(key);
    if (!this.owns(hash)) {
      throw new JobError(
        `A record's key changed to ${describeValue(key)} on its way between subtasks. ` +
          'A key selector must give the same key each time, from fields that serialization keeps exactly.',
      );
    }
    return this.insert(this.keys.identity.normalize(key), identity, hash);
  }

  /** Keys without a type cannot migrate, so after a change of form every key would silently start with empty state. */
  private assertSameKindAsRestoredKeys(key: unknown): void {
    const outline = describeKeyKind(key);
    const restored = new Set<string>();
    for (const entry of this.entries.values()) if (restored.add(describeKeyKind(entry.key)).size > 1) break;
    const [only] = restored;
    if (restored.size === 1 && only !== outline && !(only + outline).includes('?')) {
      throw new CheckpointError(
        `The restored keys are all of the form ${only}, and the key selector now gives ${outline}. ` +
          'Give keyBy the type of the new keys, so that the stored ones migrate; or Types.GENERIC(), if both forms are meant.',
      );
    }
    this.keysJobId = this.jobId;
  }
}

function timerAt(timers: Timers, time: number): Timer<KeyEntry> | undefined {
  if (timers instanceof Map) return timers.get(time);
  return timers?.time === time ? timers : undefined;
}

function noteChange(changes: KeyEntry[], entry: KeyEntry): void {
  if (!entry.isChanged) changes.push(entry);
  entry.isChanged = true;
}
