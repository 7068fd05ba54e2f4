import { describeValue } from '../../../serializers/errors.js';
import type { TypeSerializer } from '../../../serializers/index.js';
import type { TimeDomain } from '../functions.js';
import { JobError } from '../job-error.js';
import { hashString, identityOf } from './keys.js';
import type { StateLayout } from './layouts.js';
import { TimerQueue, type Timer } from './timer-queue.js';

const RECENT_SLOTS = 1 << 16;

/** Everything that one key has. */
export class KeyEntry {
  eventTimers: Map<number, Timer<KeyEntry>> | undefined = undefined;
  processingTimers: Map<number, Timer<KeyEntry>> | undefined = undefined;
  /** Whether it is among the store's changes. */
  isChanged = false;

  constructor(
    readonly key: unknown,
    readonly identity: unknown,
    readonly hash: number,
    /** One for each declared state; undefined where the key has none. */
    readonly values: unknown[],
  ) {}

  get isEmpty(): boolean {
    return !this.eventTimers && !this.processingTimers && this.values.every((value) => value === undefined);
  }

  timers(domain: TimeDomain): Map<number, Timer<KeyEntry>> | undefined {
    return domain === 'EVENT_TIME' ? this.eventTimers : this.processingTimers;
  }

  setTimers(domain: TimeDomain, timers: Map<number, Timer<KeyEntry>> | undefined): void {
    if (domain === 'EVENT_TIME') this.eventTimers = timers;
    else this.processingTimers = timers;
  }
}

export interface DeclaredState {
  readonly name: string;
  readonly layout: StateLayout;
  readonly serializers: readonly TypeSerializer<unknown>[];
}

/** How a store's keys behave. */
export interface KeyRules {
  readonly serializer: TypeSerializer<unknown>;
  hash(key: unknown): number;
  /** Whether keys of that hash belong to this subtask. */
  owns(hash: number): boolean;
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
  /** Text keys by their hash. A `Map` leaves compiled code to hash a string that has just been decoded. */
  private readonly recent = new Array<KeyEntry | undefined>(RECENT_SLOTS).fill(undefined);
  private changes: KeyEntry[] | undefined = undefined;
  private isSealed = false;

  constructor(readonly keys: KeyRules) {}

  /** Gives the state's place in each entry's values. */
  declare(name: string, layout: StateLayout, serializers: readonly TypeSerializer<unknown>[]): number {
    const slot = this.states.findIndex((state) => state.name === name);
    if (slot >= 0 && this.states[slot].layout !== layout) {
      throw new JobError(
        `The state "${name}" is declared twice, as different kinds. Give each its own name.`,
      );
    }
    if (slot >= 0) return slot;
    if (this.isSealed) {
      throw new JobError(
        `The state "${name}" was declared while records were running. Declare it in open(), so that it can be restored.`,
      );
    }
    return this.states.push({ name, layout, serializers }) - 1;
  }

  /** Ends the declaring of states. */
  seal(): void {
    this.isSealed = true;
  }

  /** Makes the key's entry the current one. Call `release` afterwards, unless the entry is sure to hold something. */
  select(key: unknown): KeyEntry {
    if (typeof key !== 'string') return this.enter(this.find(key));
    const slot = hashString(key) & (RECENT_SLOTS - 1);
    const recent = this.recent[slot];
    return this.enter(
      recent !== undefined && recent.key === key ? recent : (this.recent[slot] = this.find(key)),
    );
  }

  enter(entry: KeyEntry): KeyEntry {
    if (this.changes !== undefined && !entry.isChanged) {
      entry.isChanged = true;
      this.changes.push(entry);
    }
    return (this.current = entry);
  }

  /** Leaves the current entry, and forgets it if it holds nothing. */
  release(): void {
    const entry = this.current!;
    this.current = undefined;
    if (!entry.isEmpty) return;
    this.entries.delete(entry.identity);
    this.recent[entry.hash & (RECENT_SLOTS - 1)] = undefined;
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
    const entry = new KeyEntry(key, identity, hash, new Array<unknown>(this.states.length).fill(undefined));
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
    let timers = entry.timers(domain);
    if (timers === undefined) entry.setTimers(domain, (timers = new Map()));
    if (!timers.has(time)) timers.set(time, this.queue(domain).add(time, entry));
  }

  /** Returns whether there was such a timer. */
  removeTimer(domain: TimeDomain, entry: KeyEntry, time: number): boolean {
    const timers = entry.timers(domain);
    const timer = timers?.get(time);
    if (timers === undefined || timer === undefined) return false;
    this.queue(domain).remove(timer);
    if (timers.size === 1) entry.setTimers(domain, undefined);
    else timers.delete(time);
    return true;
  }

  private find(key: unknown): KeyEntry {
    const identity = identityOf(key);
    return this.entries.get(identity) ?? this.create(key, identity);
  }

  private create(key: unknown, identity: unknown): KeyEntry {
    const hash = this.keys.hash(key);
    if (!this.keys.owns(hash)) {
      throw new JobError(
        `A record's key changed to ${describeValue(key)} on its way between subtasks. ` +
          'A key selector must give the same key each time, from fields that serialization keeps exactly.',
      );
    }
    return this.insert(typeof key === 'object' ? this.keys.serializer.copy(key) : key, identity, hash);
  }
}
